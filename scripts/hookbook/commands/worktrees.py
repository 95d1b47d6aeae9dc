"""List this repository's worktrees, and remove those with nothing to lose.

--prune removes only what a session made, such as the worktrees that subagents
leave behind. One that is in use, or holds anything found nowhere else, stays.
So does a branch with commits of its own.

examples:
  hookbook worktrees
  hookbook worktrees --prune
  hookbook worktrees --json
"""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace
from importlib.util import find_spec
from typing import Any

from common import installation
from common.runtime import packages
from common.text import count
from hookbook import installer
from hookbook.console import CommandError, Console
from recipes.engines.worktrees import naming
from recipes.engines.worktrees.records import Records

RECIPES = (naming.RECIPE,)


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--prune", action="store_true", help="remove those with nothing to lose")
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(args: Namespace, console: Console) -> int:
    if not console.project.in_git:
        raise CommandError(f"{console.project.root} is not in a git repository.")
    _find_gitpython(console)
    rows = _survey(console, args.prune)
    if args.json:
        console.json(rows)
    elif not rows:
        console.say(f"{console.project.main} has no linked worktree.")
    else:
        head = [(title, "dim") for title in ("Worktree", "Branch", "Ports", "")]
        console.table([head, *map(_cells, rows)])
        spare = sum(row["made_by_session"] and not row["keep"] for row in rows)
        if spare and not args.prune:
            prune = console.command("worktrees --prune")
            console.say(f"\n{count(spare, 'worktree')} can go: {prune}", "dim")
    return 0


def _find_gitpython(console: Console) -> None:
    """It is installed for the hooks' Python, which need not be the one that runs this."""
    if not find_spec("git"):
        sys.path += map(
            installer.folder_for, packages.required(installation.recipe_file(naming.RECIPE))
        )
    if not find_spec("git"):
        fix = console.command("setup" if installation.is_copy() else f"enable {naming.RECIPE}")
        raise CommandError(f"this needs GitPython, which comes with: {fix}")


def _survey(console: Console, prune: bool) -> list[dict[str, Any]]:
    from recipes.engines.gitpython import Repo
    from recipes.engines.worktrees import listing, removal

    main, records = Repo(console.project, console.project.main), Records(console.project.main)
    step = console.config.options(naming.RECIPE, naming.OPTIONS)["port_step"]
    known, slots, rows = records.all(), records.slots(), []
    for worktree in listing.linked(main):
        console.progress(f"Checking {worktree.path} ...")
        path, branch, removed = worktree.path, worktree.branch, False
        name = known[path].name if path in known else ""
        by_session = bool(name) or naming.is_in_clients_folder(path, main.root)
        try:
            if prune and by_session:
                removal.remove(main, worktree)
                removed = True
            keep = [] if removed else removal.reasons_to_keep(main, worktree)
        except removal.Kept as kept:
            keep = list(kept.args)
        has_branch = bool(branch and main.commit_id(f"refs/heads/{branch}"))
        rows.append(
            {
                "path": path,
                "name": name or None,
                "branch": branch or None,
                "port_offset": slots[path] * step if path in slots and step else None,
                "made_by_session": by_session,
                "keep": keep,
                "own_commits": has_branch and removal.has_own_commits(main, branch),
                "removed": removed,
            }
        )
    console.progress("")
    return rows


def _cells(row: dict[str, Any]) -> list[str | tuple[str, str]]:
    commits = "; its branch has commits of its own, and stays" if row["own_commits"] else ""
    if row["removed"]:
        verdict = (f"removed{commits}", "green")
    elif row["keep"]:
        verdict = (f"stays: {'; '.join(row['keep'])}", "yellow")
    elif row["made_by_session"]:
        verdict = (f"nothing to lose{commits}", "green")
    else:
        verdict = ("stays: no session made it", "dim")
    offset = "" if row["port_offset"] is None else f"+{row['port_offset']}"
    return [(row["path"], "bold"), row["branch"] or "(detached)", offset, verdict]
