"""List the points that this project's files can be taken back to.

There is one before each batch of tool calls that changed files, one at each prompt that led to
changes, and one before each undo. With an ID, it lists that checkpoint's files.

examples:
  hookbook checkpoints
  hookbook checkpoints 3fa91c
  hookbook checkpoints --all --json
"""

from __future__ import annotations

import os
from argparse import ArgumentParser, Namespace
from datetime import datetime
from typing import Any

from common.text import count, one_line
from hookbook import checkpoint_view as view
from hookbook.console import Console
from recipes.engines.changes import history, locations, steps, undo
from recipes.engines.changes.history import Checkpoint
from recipes.engines.changes.limits import Limits
from recipes.engines.changes.snapshot import Snapshot
from recipes.engines.changes.versions import ABSENT, COPIED, IN_GIT, UNCOPIED, Copies

RECIPES = ("checkpoints",)
_LATEST = 20


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("id", nargs="?", metavar="ID", help="a checkpoint")
    parser.add_argument("--all", action="store_true", help="older ones too, and your own changes")
    parser.add_argument("--json", action="store_true", help="print JSON, with older ones too")


def run(args: Namespace, console: Console) -> int:
    root = locations.outermost(console.project.root)
    undo.catch_up(root, Limits(console.config), console.project.trusts)
    known = history.load(root)
    listed = [one for one in known if args.all or one.kind != steps.PERSON]
    if args.id:
        listed = [view.find(known, args.id, console)]
    if args.json:
        console.json([_described(root, one) for one in reversed(listed)])
    elif args.id:
        _show_one(console, root, listed[0])
    else:
        _show_list(console, listed if args.all else listed[-_LATEST:], len(listed))
        _show_left_out(console, root)
        view.show_other_trees(console, root)
    return 0


def _show_list(console: Console, listed: list[Checkpoint], total: int) -> None:
    if not listed:
        console.say(f"No checkpoints in {console.project.root} yet.")
        if not console.config.enabled("checkpoints", True):
            console.say(f"They are off. To keep them: {console.command('enable checkpoints')}")
        return
    console.table(
        [
            (one.id, "yellow"),
            (view.when(one), "dim"),
            view.KINDS.get(one.kind, one.kind),
            (view.label(one, 44), "bold" if one.kind == steps.PROMPT else ""),
            (("undone: " if one.undone else "") + view.files(one), "dim"),
        ]
        for one in reversed(listed)
    )
    if total > len(listed):
        console.say(f"and {count(total - len(listed), 'older one')}; --all lists them.", "dim")
    console.say(f"\nGo back to before one: {console.command('undo ID')}", "dim")


def _show_one(console: Console, root: str, checkpoint: Checkpoint) -> None:
    console.line(
        (checkpoint.id, "yellow"), f" {view.when(checkpoint)} ", view.label(checkpoint, 400)
    )
    console.table(
        [
            f"  {file['change']}",
            view.shown(file["path"]) + ("" if file["certain"] else " (maybe yours)"),
            ("" if file["kept"] else "no copy", "red"),
        ]
        for file in _files(root, checkpoint)
    )


def _show_left_out(console: Console, root: str) -> None:
    for session_id in locations.sessions(root)[:1]:
        snapshot = Snapshot.load(root, session_id)
        files = [path for path, seen in snapshot.files.items() if seen.version.source == UNCOPIED]
        if files or snapshot.left_out:
            parts = [*map(one_line, snapshot.left_out[:10]), view.some(sorted(files), 10)]
            console.say(f"Too much to keep a copy of: {', '.join(filter(None, parts))}", "yellow")


def _described(root: str, checkpoint: Checkpoint) -> dict[str, Any]:
    return {
        "id": checkpoint.id,
        "time": datetime.fromtimestamp(checkpoint.time).astimezone().isoformat(timespec="seconds"),
        "kind": checkpoint.kind,
        "session": None if checkpoint.kind == steps.UNDO else checkpoint.session,
        "label": view.label(checkpoint, 400),
        "undone": checkpoint.undone,
        "files": _files(root, checkpoint),
    }


def _files(root: str, checkpoint: Checkpoint) -> list[dict[str, Any]]:
    copies, edits = Copies(root), checkpoint.edits
    before = {edit.path: edit.before for edit in reversed(edits)}
    files, unsure = [], checkpoint.unsure_paths
    for path, after in sorted({edit.path: edit.after for edit in edits}.items()):
        old = before[path]
        copied = old.source == COPIED and os.path.exists(copies.file(old.name))
        change = "deleted" if after is ABSENT else "added" if old is ABSENT else "changed"
        kept = copied or old is ABSENT or old.source == IN_GIT
        files.append({"path": path, "change": change, "kept": kept, "certain": path not in unsure})
    return files
