"""Scratch projects with a session under way, and the default recipes on."""

from __future__ import annotations

import os
import sys
import tempfile
from pathlib import Path

from common.stage import Stage

# git reads a file again at every status if it is as new as the index.
_LONG_AGO = 1e9


def project(scratch: Path, files: int = 50, python_folder: str = "") -> Stage:
    """A new project with so many source files, of which one has an uncommitted edit.

    The launcher finds its Python in `python_folder`; by default, the one that is running.
    """
    stage = Stage(Path(tempfile.mkdtemp(dir=scratch)))
    python_folder = python_folder or os.path.dirname(os.path.realpath(sys.executable))
    stage.env["PATH"] = python_folder + os.pathsep + stage.env["PATH"]
    stage.env.pop("HOOKBOOK_PYTHON", None)
    stage.git("config", "gc.auto", "0")
    for number in range(files):
        file = stage.write(source_file(number), f"value = {number}\n")
        os.utime(file, (_LONG_AGO, _LONG_AGO))
    stage.commit({".gitignore": ".env\nnode_modules/\n"})
    stage.write(".env", "PORT=3000\n")
    stage.write(source_file(0), "value = 'edited'\n")
    stage.start()
    return stage


def source_file(number: int) -> str:
    """The path of a project's source file, with a hundred to a folder."""
    return f"src/part{number // 100}/module{number}.py"
