"""Real formatters and linters, run on edits in a scratch project."""

import os
import shutil
from pathlib import Path

import pytest

from common.config import Config
from recipes.engines.toolchain.edits import Edit
from recipes.engines.toolchain.tool import Workshop
from tests.support.missing import unavailable

_TOO_LARGE_FOR_CI = ("cargo", "go", "gofmt", "rustfmt", "terraform")
# Taken before a test replaces HOME.
_HOMES = {
    "RUSTUP_HOME": os.environ.get("RUSTUP_HOME") or str(Path.home() / ".rustup"),
    "GOCACHE": os.environ.get("GOCACHE") or str(Path.home() / ".cache" / "go-build"),
}


def need(program, monkeypatch=None):
    found = shutil.which(program)
    if not found:
        (pytest.skip if program in _TOO_LARGE_FOR_CI else unavailable)(f"needs {program}")
    for name, value in _HOMES.items() if monkeypatch else ():
        monkeypatch.setenv(name, value)
    return found


def workshop(stage, seconds=120):
    return Workshop(Config(str(stage.root)), seconds)


def edits(stage, files):
    """Write files, and give the edits. A content of None deletes the file."""
    made = []
    for name, content in files.items():
        file = stage.root / name
        before = file.read_bytes() if file.exists() else None
        if content is None:
            file.unlink()
        after = b"" if content is None else stage.write(name, content).read_bytes()
        made.append(Edit(str(file), lambda before=before: before, after))
    return made


def counted(stage, program):
    """Give the project its own copy of a real program, which notes each call in the result."""
    log = stage.folder / f"{program}.calls"
    log.touch()
    script = f'#!/bin/sh\necho "$1" >> "{log}"\nexec "{need(program)}" "$@"\n'
    stage.write(f"node_modules/.bin/{program}", script).chmod(0o755)
    return lambda: len(log.read_text().splitlines())
