"""Delete the checkpoints and their copies of files, secrets included.

It deletes those of all projects, unless --project is given. Nothing can then be undone. The values
that env-file has stored go in either case; an open session loads its own again. The log, compaction
notes and test output stay. In a terminal it asks first. Anywhere else it only shows, until you add
--yes.

examples:
  hookbook purge
  hookbook purge --project --yes
"""

from __future__ import annotations

import os
import shutil
from argparse import ArgumentParser, Namespace
from pathlib import Path

from common import state
from common.text import count
from hookbook.console import Console
from recipes.engines.changes import locations
from recipes.engines.client import exports

# Each of these keeps copies, whether or not checkpoints is on.
RECIPES = ("checkpoints", "format-on-edit", "lint-on-edit", "tests-must-pass", "env-file")
_MEGABYTE = 1_000_000


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--project", action="store_true", help="only this project's")
    parser.add_argument("-y", "--yes", action="store_true", help="do not ask")


def run(args: Namespace, console: Console) -> int:
    if args.project:
        owner = locations.outermost(console.project.root)
        folder = locations.project_folder(owner)
    else:
        owner = "all projects"
        folder = state.path(locations.FOLDER[0])
    files = _files_under(folder)
    env_scripts = exports.stored_scripts("env-file")
    parts = []
    if files:
        parts.append(f"the checkpoints of {owner} ({_describe_size(files)})")
    if env_scripts:
        parts.append("env-file's stored values")
    if not parts:
        console.say("Nothing is stored.")
        return 0

    description = " and ".join(parts)
    agreed = args.yes or console.confirm(f"Delete {description}?")
    if agreed is None:
        again = console.command("purge --yes --project" if args.project else "purge --yes")
        console.say(f"This would delete {description}. To do it: {again}")
        return 0 if console.in_session else 1  # a slash command is meant only to show
    if not agreed:
        return 1
    if files:
        shutil.rmtree(folder)
    for script in env_scripts:
        Path(script).unlink(missing_ok=True)
    console.say(f"Deleted {description}.")
    console.say(f"Any log, compaction notes and test output stay in {state.path()}.", "dim")
    return 0


def _files_under(folder: str) -> list[str]:
    files = []
    for parent, _, names in os.walk(folder):
        files += [os.path.join(parent, name) for name in names]
    return files


def _describe_size(files: list[str]) -> str:
    size = sum(os.path.getsize(file) for file in files if os.path.isfile(file))
    return f"{count(len(files), 'file')}, {size / _MEGABYTE:,.1f} MB"
