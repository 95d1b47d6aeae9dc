"""Reads the files that tell what a command is aimed at: SQL scripts, env files, Compose files."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from recipes.engines.shell.command import Command

MAX_READ_BYTES = 1 << 20


def read_start(file: str, command: Command) -> str:
    """The start of a file as the command would find it; nothing if it cannot be read."""
    path = command.path(file) or ""
    if path in command.script.files:
        return command.script.files[path]
    if not os.path.isfile(path):
        return ""
    try:
        with open(path, "rb") as opened:
            return opened.read(MAX_READ_BYTES).decode("utf-8-sig", "replace")
    except OSError:
        return ""


def read_settings(file: str, command: Command) -> dict[str, str]:
    """The plain `NAME=value` lines of an env file."""
    settings = {}
    for line in read_start(file, command).splitlines():
        name, equals, value = line.strip().removeprefix("export ").partition("=")
        if equals:
            settings[name.strip()] = value.partition(" #")[0].strip().strip("'\"")
    return settings
