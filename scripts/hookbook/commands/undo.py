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
from collections.abc import Callable

from common.paths import is_within
from common.text import count
from hookbook import checkpoint_view as view
from hookbook.console import CommandError, Console, StyledText
from recipes.engines.changes import history, locations, steps, undo
from recipes.engines.changes.history import Checkpoint
from recipes.engines.changes.limits import Limits
from recipes.engines.changes.undo_plan import FORCEABLE, Move, Plan, is_chosen

RECIPES = ("checkpoints",)
MAX_LISTED = 40
MAX_LABEL_LENGTH = 80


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
    root = locations.outermost(console.project.root)
    limits = Limits(console.config)
    undo.catch_up(root, limits, console.project.trusts)
    known = history.load(root)
    words = list(args.words)
    named = None
    if words and _is_meant_as_id(words[0], known, console.cwd):
        named = view.find(known, words.pop(0), console)
    paths = [_project_path(root, console.cwd, word) for word in words]

    def plan_for(taken: list[Checkpoint]) -> Plan:
        chosen = [step for checkpoint in taken for step in checkpoint.steps]
        return Plan(root, chosen, limits, console.project.trusts, paths, force=args.force)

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
        taken, plan = _plan_latest(candidates, paths, plan_for)

    _preview(console, taken, plan, diff=args.diff)
    if args.dry_run:
        return 0
    if not plan.moves:
        return _finish_without_changes(console, taken, plan, named=bool(named), whole=not paths)
    # With no ID, one batch is meant, even if the agent has made more by the time of a second run.
    again = _command_to_confirm(taken[0], words, only=args.only or not named, force=args.force)
    if not args.yes and not _confirm(console, plan, again):
        return 0 if console.in_session else 1  # a slash command is meant only to show
    return _carry_out(console, taken, plan, whole=not paths)


def _plan_latest(
    candidates: list[Checkpoint], paths: list[str], plan_for: Callable[[list[Checkpoint]], Plan]
) -> tuple[list[Checkpoint], Plan]:
    """Plan to undo the latest batch; for named paths, the latest that they are not yet before."""
    for candidate in candidates:
        plan = plan_for([candidate])
        if plan.moves or plan.left or not paths:
            break
    return [candidate], plan


def _finish_without_changes(
    console: Console, taken: list[Checkpoint], plan: Plan, *, named: bool, whole: bool
) -> int:
    if plan.left:
        if not named:
            console.say(f"\nFor an earlier one, see {console.command('checkpoints')}")
        return 1
    if whole:  # mark them as undone, so that the next undo goes further back
        undo.carry_out(plan, "", [checkpoint.id for checkpoint in taken])
    return 0


def _command_to_confirm(first: Checkpoint, paths: list[str], *, only: bool, force: bool) -> str:
    words = ["undo", "--yes"]
    if only:
        words.append("--only")
    if force:
        words.append("--force")
    return shlex.join([*words, first.id, *paths])


def _confirm(console: Console, plan: Plan, command_to_confirm: str) -> bool:
    """Ask whether to go ahead. Where nobody can be asked, print the command that does."""
    agreed = console.confirm(f"Change {count(len(plan.moves), 'file')}?")
    if agreed is None:
        console.say(f"\nNothing was changed. To do it: {console.command(command_to_confirm)}")
    return bool(agreed)


def _is_meant_as_id(word: str, known: list[Checkpoint], cwd: str) -> bool:
    """Whether a word is a checkpoint's id, or looks like one and names no file past or present."""
    if not word or word.strip("0123456789abcdef"):
        return False
    if any(checkpoint.id == word for checkpoint in known):
        return True
    if os.path.lexists(os.path.join(cwd, word)):
        return False
    for checkpoint in known:
        if any(word in path.split("/") for path in checkpoint.paths):
            return False
    return True


def _project_path(root: str, cwd: str, word: str) -> str:
    """A typed path, relative to the project's root. A link that is named means the link itself."""
    folder, name = os.path.split(os.path.abspath(os.path.join(cwd, word)))
    link_itself = os.path.join(os.path.realpath(folder), name)
    for file in (link_itself, os.path.realpath(link_itself)):
        if is_within(file, root):
            return locations.relative(root, file)
    raise CommandError(f"{word} is outside the project, {root}.")


def _is_candidate(checkpoint: Checkpoint, paths: list[str]) -> bool:
    """Whether it is a batch of the agent's, not yet undone, that changed one of the paths."""
    if checkpoint.kind != steps.AGENT or checkpoint.undone:
        return False
    return any(is_chosen(path, paths) for path in checkpoint.paths)


def _check_paths(checkpoints: list[Checkpoint], paths: list[str], who: str) -> None:
    for path in paths:
        if not any(is_chosen(edit.path, [path]) for one in checkpoints for edit in one.edits):
            raise CommandError(
                f"{who} has no change to {view.format_path(path or '.')} to take back."
            )


def _preview(console: Console, taken: list[Checkpoint], plan: Plan, *, diff: bool) -> None:
    first = taken[0]
    batches = [one for one in taken if one.kind != steps.PROMPT]
    extent = f" ({count(len(batches), 'checkpoint')})" if len(batches) > 1 else ""
    console.line(
        "Back to before ",
        (first.id, "yellow"),
        f", {view.format_time(first)}{extent}: ",
        view.label(first, MAX_LABEL_LENGTH),
    )
    console.table(map(_row, plan.moves[:MAX_LISTED]))
    if len(plan.moves) > MAX_LISTED:
        console.say(f"  and {len(plan.moves) - MAX_LISTED:,} more; --diff shows all.")
    _show_left(console, plan.left)
    if not plan.moves and not plan.left:
        console.say("The files are already as they were.")
    if diff:
        for move in plan.moves:
            view.show_diff(console, plan, move)


def _row(move: Move) -> list[StyledText]:
    path = view.format_path(move.path)
    if move.partly:
        path += " (as far as the last change by others)"
    style = "red" if move.verb == "remove" else "green"
    return [(f"  {move.verb}", style), path]


def _show_left(console: Console, left: dict[str, str]) -> None:
    for path, reason in list(left.items())[:MAX_LISTED]:
        hint = " (--force takes it back)" if reason in FORCEABLE else ""
        console.line(("  leave  ", "yellow"), f"{view.format_path(path)}: {reason}{hint}")
    if len(left) > MAX_LISTED:
        console.say(f"  and {len(left) - MAX_LISTED:,} more are left as they are.")


def _carry_out(console: Console, taken: list[Checkpoint], plan: Plan, *, whole: bool) -> int:
    """Change the files. The checkpoints are marked as undone only if they are taken `whole`."""
    foreseen = set(plan.left)
    label = f"back to before {taken[0].id}"
    undone = [checkpoint.id for checkpoint in taken] if whole else []
    try:
        batch = undo.carry_out(plan, label, undone)
    except OSError as error:
        raise CommandError(
            f"nothing was changed, since undo could not first take its own checkpoint in "
            f"{locations.project_folder(plan.root)}: {error.strerror or error}"
        ) from None
    failed = {path: reason for path, reason in plan.left.items() if path not in foreseen}
    _show_left(console, failed)
    summary = f"\nChanged {count(len(plan.moves), 'file')}."
    if plan.moves:
        redo = console.command(f"undo {history.id_of(steps.UNDO_SESSION, batch)}")
        summary += f" To take this back: {redo}"
    console.say(summary)
    if failed:
        console.say("Nothing is lost. Fix the cause, and run the same undo again to finish.")
    return 1 if failed else 0
