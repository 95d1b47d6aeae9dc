"""Take back what the agent changed, after showing what that would do.

With no ID it takes back the latest batch of tool calls that changed files in this project, and run
again, the one before. With an ID it goes back to before that checkpoint. PATHs limit it to some
files or folders. Changes that are or may be yours, the index and the branches stay as they are.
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
from hookbook.console import CommandError, Console, StyledText
from recipes.engines.changes import history, locations, steps, undo
from recipes.engines.changes.history import Checkpoint
from recipes.engines.changes.limits import Limits
from recipes.engines.changes.snapshot import Snapshot
from recipes.engines.changes.undo_plan import FORCEABLE, NO_COPY, Move, Plan, doubt_about, is_chosen

RECIPES = ("checkpoints",)
MAX_LISTED = 40
MAX_SKIPPED_LISTED = 3
SHORT_ID = 7
MAX_LABEL_LENGTH = 80


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("words", nargs="*", metavar="[ID] PATH", help="a checkpoint, then files")
    parser.add_argument("-y", "--yes", action="store_true", help="do not ask")
    parser.add_argument("-n", "--dry-run", action="store_true", help="only show what it would do")
    parser.add_argument("--diff", action="store_true", help="show the changes line by line")
    parser.add_argument("--only", action="store_true", help="leave the checkpoints after ID alone")
    parser.add_argument(
        "--force", action="store_true", help="also take back changes that are, or may be, yours"
    )


def run(args: Namespace, console: Console) -> int:
    trees = view.load_trees(console, args.words)
    everything = sorted((one for known in trees.values() for one in known), key=lambda c: c.time)
    words = list(args.words)
    named = None
    if words and _is_meant_as_id(words[0], everything, console.cwd):
        named = view.find(everything, words.pop(0), console)
    requests = _requests(trees, words, args, console)
    if not named:
        named = _latest(requests, console)
        args.only = True  # one batch is meant, even if there are more by the time of a second run
    if not named:
        root = next(iter(trees))
        console.say(f"Nothing to undo in {root}.")
        view.show_other_trees(console, root)
        return 0
    statuses = []
    for request in requests:
        if taken := request.select(named, only=args.only):
            _check_paths(taken, request.paths, f"Checkpoint {named.id}")
            statuses.append(_undo(request, taken, words, args, console))
    return max(statuses, default=0)


class _Request:
    """What is asked of one tree. Without `paths`, it is about all files."""

    def __init__(self, root: str, known: list[Checkpoint], console: Console, force: bool) -> None:
        self.root = root
        self.known = known
        self.paths: list[str] = []
        self._console = console
        self._force = force

    def plan(self, taken: list[Checkpoint]) -> Plan:
        chosen = [step for checkpoint in taken for step in checkpoint.steps]
        limits = Limits(self._console.config)
        trusts = self._console.project.trusts
        return Plan(self.root, chosen, limits, trusts, self.paths, force=self._force)

    def select(self, named: Checkpoint, *, only: bool) -> list[Checkpoint]:
        """This tree's part of a checkpoint, and unless `only` of those after it."""
        same = [one for one in self.known if one.id == named.id]
        if only:
            return same
        if same:
            return history.from_then_on(self.known, same[0])
        ordered = sorted([*self.known, named], key=lambda one: one.time)
        return history.from_then_on(ordered, named)[1:]

    def is_in_doubt(self, checkpoint: Checkpoint) -> bool:
        """Whether it has nothing that is taken back without `--force`."""
        doubts = (doubt_about(step, edit) for step in checkpoint.steps for edit in step.edits)
        return not self._force and all(doubts)


def _requests(
    trees: dict[str, list[Checkpoint]], words: list[str], args: Namespace, console: Console
) -> list[_Request]:
    """A request for each tree that holds one of the typed paths, or for all if there is none."""
    requests = [_Request(root, known, console, force=args.force) for root, known in trees.items()]
    for word in words:
        request, path = _locate(word, requests, console.cwd)
        request.paths.append(path)
    return [request for request in requests if request.paths or not words]


def _latest(requests: list[_Request], console: Console) -> Checkpoint | None:
    """The agent's latest batch that is not undone; for paths, that they are not yet before."""
    candidates = []
    for request in requests:
        own = [one for one in request.known if _is_candidate(one, request.paths)]
        _check_paths(own, request.paths, "The agent")
        candidates += [(request, checkpoint) for checkpoint in own]
    candidates.sort(key=lambda pair: -pair[1].time)
    skipped = []
    found = None
    for request, checkpoint in candidates:
        if not request.paths and request.is_in_doubt(checkpoint):
            skipped.append(checkpoint)
            continue
        found = checkpoint
        plan = request.plan([checkpoint]) if request.paths else None
        if plan is None or plan.moves or plan.left:
            break
    for checkpoint in skipped[:MAX_SKIPPED_LISTED]:
        console.say(
            f"Left alone, as the work may be yours: {view.format_paths(checkpoint.paths)} "
            f"(--force --only {checkpoint.id} takes it back)"
        )
    return found


def _undo(
    request: _Request, taken: list[Checkpoint], words: list[str], args: Namespace, console: Console
) -> int:
    plan = request.plan(taken)
    whole = not request.paths
    _preview(console, taken, plan, diff=args.diff)
    _show_what_git_keeps(console, request, taken)
    if args.dry_run:
        return 0
    if not plan.moves:
        return _finish_without_changes(console, taken, plan, whole=whole)
    again = _command_to_confirm(taken[0], words, only=args.only, force=args.force)
    if not args.yes and not _confirm(console, plan, again):
        return 0 if console.in_session else 1  # a slash command is meant only to show
    return _carry_out(console, taken, plan, whole=whole)


def _show_what_git_keeps(console: Console, request: _Request, taken: list[Checkpoint]) -> None:
    """Say that HEAD and the index do not go back with the files, if they have changed."""
    then = taken[0].steps[0].head or taken[0].steps[-1].head
    sessions = locations.sessions(request.root)
    now = Snapshot.load(request.root, sessions[0]).heads.get("") if sessions else None
    if then and now and then != now:
        console.say(
            f"HEAD has moved since, from {then[:SHORT_ID]} to {now[:SHORT_ID]}. Undo takes back "
            "neither commits nor a change of branch, nor the files that came with them: "
            "see `git reflog`.",
            "yellow",
        )
    for one in request.known:
        if one.kind == steps.STAGED and one.time >= taken[0].time:
            console.say(
                f"The index stays as it is. What was staged of {view.format_paths(one.paths)} is "
                f"checkpoint {one.id} (--force writes it to the file)."
            )


def _finish_without_changes(
    console: Console, taken: list[Checkpoint], plan: Plan, *, whole: bool
) -> int:
    if plan.left:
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


def _locate(word: str, requests: list[_Request], cwd: str) -> tuple[_Request, str]:
    """The tree of a typed path, and the path in it. A link that is named means the link itself."""
    folder, name = os.path.split(os.path.abspath(os.path.join(cwd, word)))
    link_itself = os.path.join(os.path.realpath(folder), name)
    for file in (link_itself, os.path.realpath(link_itself)):
        for request in reversed(requests):  # the project's own comes first, and holds the others
            path = locations.relative(request.root, file)
            is_recorded = any(path in checkpoint.paths for checkpoint in request.known)
            if is_recorded or is_within(file, request.root):
                return request, path
    raise CommandError(f"{word} is outside the project, {requests[0].root}.")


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
    batches = [one for one in taken if one.kind not in (steps.PROMPT, history.CALL)]
    extent = f" ({count(len(batches), 'checkpoint')})" if len(batches) > 1 else ""
    console.line(
        "Back to before ",
        (first.id, "yellow"),
        f", {view.format_time(first)}{extent}: ",
        view.label(first, MAX_LABEL_LENGTH),
    )
    if plan.root != locations.outermost(console.project.root):
        console.say(f"In {view.format_path(plan.root)}:")
    console.table(map(_row, plan.moves[:MAX_LISTED]))
    if len(plan.moves) > MAX_LISTED:
        console.say(f"  and {len(plan.moves) - MAX_LISTED:,} more; --diff shows all.")
    _show_left(console, plan.left)
    if not plan.moves and not plan.left:
        console.say("There is no file to change.")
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
    if failed or NO_COPY in plan.left.values():
        return 1
    return 0
