"""A JSON file with named scripts in it: package.json, composer.json or deno.json."""

from __future__ import annotations

import os

from common import fastjson
from recipes.engines.shell.command import Command, Location
from recipes.engines.shell.tasks.step import TaskStep, UnreadableFile, read_file
from recipes.engines.shell.wrappers.wrapped import quote

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class ScriptManifest:
    """The file at `path`, whose scripts are under the key `section`. Raises UnreadableFile."""

    def __init__(self, path: str, command: Command, section: str = "scripts") -> None:
        self.path = path
        self.folder = os.path.dirname(path)
        self._text = read_file(path, command)
        self._section = section
        self.fields = _parse(self._text, path)
        self.scripts = self.table(section)

    def table(self, key: str) -> dict[str, Any]:
        """The object under a top-level key; an empty one if there is none."""
        value = self.fields.get(key)
        return value if isinstance(value, dict) else {}

    def step(self, name: str, code: str, args: list[str]) -> TaskStep:
        """The step that runs `code`, of the script `name`, with the arguments added to its end."""
        section_start = max(self._text.find(f'"{self._section}"'), 0)
        start = max(self._text.find(f'"{name}":', section_start), section_start)
        location = Location(self.path, self._text.count("\n", 0, start) + 1)
        return TaskStep(" ".join([code, *map(quote, args)]), location, self.folder)


def _parse(text: str, path: str) -> dict[str, Any]:
    if os.path.basename(path).startswith("deno."):
        text = _without_comments(text)
    try:
        fields = fastjson.loads(text.encode())
    except (ValueError, RecursionError) as error:
        raise UnreadableFile(f"{path} is no JSON") from error
    if not isinstance(fields, dict):
        raise UnreadableFile(f"{path} holds no object")
    return fields


def _without_comments(text: str) -> str:
    """Plain JSON from the kind that may have comments and trailing commas."""
    import re

    string = r'("(?:[^"\\\n]|\\.)*")'
    text = re.sub(rf"{string}|//[^\n]*|/\*(?s:.*?)(?:\*/|\Z)", r"\1", text)
    return re.sub(rf"{string}|,(?=\s*[\]}}])", r"\1", text)
