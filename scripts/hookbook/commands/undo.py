"""Take back what the agent changed, after showing what that would do.

With no ID it takes back the latest batch of tool calls that changed files in this project, and run
again, the one before. With an ID it goes back to before that checkpoint. PATHs limit it to some
files or folders. Your own changes, the index and the branches stay as they are.
As a slash command it only shows, until you add --yes.

examples:
  hookbook undo
  hookbook undo --dry-run --diff
  hookbook undo 3fa91c src/app.py
  hookbook undo --yes .env
"""

from __future__ import annotations

import os
import shlex
from argparse import ArgumentParser, Namespace

from common.paths import is_within
from common.text import count
from hookbook import checkpoint_view as view
from hookbook.console import CommandError, Console
from recipes.engines.changes import history, locations, steps, undo
from recipes.engines.changes.history import Checkpoint
from recipes.engines.changes.limits import Limits
from recipes.engines.changes.undo_plan import FORCEABLE, Plan, is_chosen

RECIPES = ("checkpoints",)
_MOST_LISTED = 40


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("words", nargs="*", metavar="[ID] PATH", help="a checkpoint, then files")
    parser.add_argument("-y", "--yes", action="store_true", help="do not ask")
    parser.add_argument("-n", "--dry-run", action="store_true", help="only show what it would do")
    parser.add_argument("--diff", action="store_true", help="show the changes line by line")
    parser.add_argument("--only", action="store_true", help="leave the checkpoints after ID alone")
    parser.add_argument(
        "--force", action="store_true", help="also take back later changes to the same files"
    )


def run(args: Namespace, console: Console) -> int:
    root, limits = locations.outermost(console.project.root), Limits(console.config)
    undo.catch_up(root, limits, console.project.trusts)
    known, words = history.load(root), list(args.words)
    named = (
        view.find(known, words.pop(0), console) if _starts_with_id(words, known, console) else None
    )
    paths = [_in_project(root, console.cwd, word) for word in words]

    def plan_for(taken: list[Checkpoint]) -> Plan:
        chosen = [step for checkpoint in taken for step in checkpoint.steps]
        return Plan(root, chosen, limits, console.project.trusts, paths, args.force)

    if named:
        taken = [named] if args.only else history.from_then_on(known, named)
        _check_paths(taken, paths, f"Checkpoint {named.id}")
        plan = plan_for(taken)
    else:
        candidates = [one for one in reversed(known) if _is_candidate(one, paths)]
        _check_paths(candidates, paths, "The agent")
        if not candidates:
            console.say(f"Nothing to undo in {root}.")
            view.show_other_trees(console, root)
            return 0
        for candidate in candidates:  # a file that was taken back alone goes further back
            taken = [candidate]
            plan = plan_for(taken)
            if plan.moves or plan.left or not paths:
                break
    _preview(console, taken, plan, args.diff)
    if args.dry_run:
        return 0
    if not plan.moves:
        if not plan.left and not paths:  # so that the next undo goes further back
            undo.carry_out(plan, "", [one.id for one in taken])
        if plan.left and not named:
            console.say(f"\nFor an earlier one, see {console.command('checkpoints')}")
        return 1 if plan.left else 0
    agreed = args.yes or console.confirm(f"Change {count(len(plan.moves), 'file')}?")
    if agreed is None:
        flags = [flag for flag in ("only", "force") if getattr(args, flag)]
        flags = flags if named or "only" in flags else [*flags, "only"]
        again = ["undo", "--yes", *(f"--{flag}" for flag in flags), taken[0].id, *words]
        console.say(f"\nNothing was changed. To do it: {console.command(shlex.join(again))}")
        return 0 if console.in_session else 1
    return _act(console, taken, plan, whole=not paths) if agreed else 1


def _starts_with_id(words: list[str], known: list[Checkpoint], console: Console) -> bool:
    if not words or not words[0] or words[0].strip("0123456789abcdef"):
        return False
    if any(one.id == words[0] for one in known):
        return True
    a_path = os.path.lexists(os.path.join(console.cwd, words[0]))
    return not a_path and not any(words[0] in p.split("/") for one in known for p in one.paths)


def _in_project(root: str, cwd: str, word: str) -> str:
    """A link that is named means the link itself."""
    folder, name = os.path.split(os.path.abspath(os.path.join(cwd, word)))
    for file in (
        os.path.join(os.path.realpath(folder), name),
        os.path.realpath(folder + os.sep + name),
    ):
        if is_within(file, root):
            return locations.relative(root, file)
    raise CommandError(f"{word} is outside the project, {root}.")


def _is_candidate(checkpoint: Checkpoint, paths: list[str]) -> bool:
    open_batch = checkpoint.kind == steps.AGENT and not checkpoint.undone
    return open_batch and any(is_chosen(path, paths) for path in checkpoint.paths)


def _check_paths(checkpoints: list[Checkpoint], paths: list[str], who: str) -> None:
    for path in paths:
        if not any(is_chosen(edit.path, [path]) for one in checkpoints for edit in one.edits):
            raise CommandError(f"{who} has no change to {view.shown(path or '.')} to take back.")


def _preview(console: Console, taken: list[Checkpoint], plan: Plan, diff: bool) -> None:
    first = taken[0]
    batches = [one for one in taken if one.kind != steps.PROMPT]
    extent = f" ({count(len(batches), 'checkpoint')})" if len(batches) > 1 else ""
    console.line(
        "Back to before ",
        (first.id, "yellow"),
        f", {view.when(first)}{extent}: ",
        view.label(first, 80),
    )
    console.table(
        [
            (f"  {move.verb}", "red" if move.verb == "remove" else "green"),
            view.shown(move.path) + (" (as far as the last change by others)" * move.partly),
        ]
        for move in plan.moves[:_MOST_LISTED]
    )
    if len(plan.moves) > _MOST_LISTED:
        console.say(f"  and {len(plan.moves) - _MOST_LISTED:,} more; --diff shows all.")
    _show_left(console, plan.left)
    if not plan.moves and not plan.left:
        console.say("The files are already as they were.")
    for move in plan.moves if diff else []:
        view.show_diff(console, plan, move)


def _show_left(console: Console, left: dict[str, str]) -> None:
    for path, reason in list(left.items())[:_MOST_LISTED]:
        hint = " (--force takes it back)" if reason in FORCEABLE else ""
        console.line(("  leave  ", "yellow"), f"{view.shown(path)}: {reason}{hint}")
    if len(left) > _MOST_LISTED:
        console.say(f"  and {len(left) - _MOST_LISTED:,} more are left as they are.")


def _act(console: Console, taken: list[Checkpoint], plan: Plan, whole: bool) -> int:
    foreseen = set(plan.left)
    label = f"back to before {taken[0].id}"
    try:
        batch = undo.carry_out(plan, label, [one.id for one in taken] if whole else [])
    except OSError as error:
        raise CommandError(
            f"nothing was changed, since undo could not first take its own checkpoint in "
            f"{locations.project_folder(plan.root)}: {error.strerror or error}"
        ) from None
    failed = {path: reason for path, reason in plan.left.items() if path not in foreseen}
    _show_left(console, failed)
    back = console.command(f"undo {history.id_of(steps.UNDO_SESSION, batch)}")
    way_back = f" To take this back: {back}" if plan.moves else ""
    console.say(f"\nChanged {count(len(plan.moves), 'file')}.{way_back}")
    if failed:
        console.say("Nothing is lost. Mend the cause, and run the same undo again to finish.")
    return 1 if failed else 0
