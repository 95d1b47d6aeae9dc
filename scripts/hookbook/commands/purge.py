"""Delete the checkpoints and their copies of files, secrets included.

It deletes those of all projects, unless --project is given. Nothing can then be undone. The values
that env-file has stored go in either case; an open session loads its own again. The log, compaction
notes and test output stay. In a terminal it asks first, and as a slash command it only shows, until
you add --yes.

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


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--project", action="store_true", help="only this project's")
    parser.add_argument("-y", "--yes", action="store_true", help="do not ask")


def run(args: Namespace, console: Console) -> int:
    root = locations.outermost(console.project.root)
    folder = locations.project_folder(root) if args.project else state.path(locations.FOLDER[0])
    files = [os.path.join(top, name) for top, _, names in os.walk(folder) for name in names]
    values = exports.stored_scripts("env-file")
    if not (files or values):
        console.say("Nothing is stored.")
        return 0
    size = sum(map(os.path.getsize, filter(os.path.isfile, files))) / 1e6
    whose = root if args.project else "all projects"
    checkpoints = f"the checkpoints of {whose} ({count(len(files), 'file')}, {size:,.1f} MB)"
    what = " and ".join([checkpoints] * bool(files) + ["env-file's stored values"] * bool(values))
    if console.in_session and not args.yes:
        again = console.command("purge --yes" + " --project" * args.project)
        console.say(f"This would delete {what}. To do it: {again}")
        return 0
    if not args.yes and console.confirm(f"Delete {what}?") is False:
        return 1
    if files:
        shutil.rmtree(folder)
    for script in values:
        Path(script).unlink(missing_ok=True)
    console.say(f"Deleted {what}.")
    console.say(f"Any log, compaction notes and test output stay in {state.path()}.", "dim")
    return 0
