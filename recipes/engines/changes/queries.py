"""Asking the record. The recipe must have called `tracking.track`, except for `changed_files`.

    for change in queries.in_batch(context):
        if change.written and change.exists and context.project.trusts(change.file):
            old = change.before()

None of these raises for a missing or damaged store. Only `token` may run `git status`, when calls
are in flight.
"""

from __future__ import annotations

import os

from common import state
from common.events import PostToolBatch
from common.paths import is_within
from recipes.engines.changes import calls, early, locations, steps
from recipes.engines.changes.limits import Limits
from recipes.engines.changes.snapshot import Snapshot
from recipes.engines.changes.steps import AGENT, AGENTS_DOING, GIT, PROMPT
from recipes.engines.changes.versions import ABSENT

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

    from common.context import Context
    from recipes.engines.changes.steps import Edit, Step


class Change:
    """The net effect of the agent's calls on one file. A rename is a delete and an add.

    file, root, path   the real absolute path; the top of its tree; the path from there, with `/`.
                       It may be a worktree or another repository: ask `project.trusts(file)`.
    existed, exists    whether it was there before, and after. `is_link`: it is a symbolic link.
    written            the agent wrote it. False if a checkout, pull, merge or stash brought it in.
    certain            False if the call was cut short, so that the person may have made the change.
                       `written` is then false too.
    had_persons_work   before, the file held uncommitted changes of the person's.
    touched_since      the person, or another session, changed it after the agent first did.
    """

    def __init__(self, root: str, first: Edit, trusts: Callable[[str], bool]) -> None:
        self.root, self.path, self.file = root, first.path, locations.absolute(root, first.path)
        self.old, self.new = first.before, first.after
        self.had_persons_work, self.touched_since = first.shared, False
        self.by, self._trusts = AGENT, trusts

    def __repr__(self) -> str:
        return f"Change({self.path!r}, by {self.by})"

    @property
    def existed(self) -> bool:
        return self.old is not ABSENT

    @property
    def exists(self) -> bool:
        return self.new is not ABSENT

    @property
    def is_link(self) -> bool:
        return self.new.is_link

    @property
    def written(self) -> bool:
        return self.by == AGENT

    @property
    def certain(self) -> bool:
        return self.by in (AGENT, GIT)

    def before(self) -> bytes | None:
        """What it held. None if it is new, or (with `existed`) if no copy could be kept."""
        from recipes.engines.changes import contents

        return contents.Contents(self.root, self._trusts).read(self.path, self.old)


def in_batch(context: Context) -> list[Change]:
    """On PostToolBatch: what this batch changed, in any tree, a formatter's rewrite included."""
    event = context.event
    if not isinstance(event, PostToolBatch) or calls.RECORDER not in context.shared:
        return []
    batches = [calls.id_of(call) for call in event.calls]
    return _changes(event.session_id, "", context.project.trusts, batches=batches)


def since_prompt(context: Context, within: str = "") -> list[Change]:
    """Since the person's last prompt, by any agent of the session. `within` is a real folder."""
    return _changes(context.event.session_id, within, context.project.trusts, from_prompt=True)


def since_start(context: Context, within: str = "") -> list[Change]:
    """Since the session began, whether or not the changes have been committed."""
    return _changes(context.event.session_id, within, context.project.trusts)


def since(context: Context, moment: float) -> list[Change]:
    """What was recorded after a `time.time()`."""
    return _changes(context.event.session_id, "", context.project.trusts, after=moment)


def has_record(session_id: str) -> bool:
    """False if no earlier event of the session was seen, or none could be stored."""
    return bool(_roots(session_id))


def changed_files(session_id: str, within: str = "") -> list[Change]:
    """The files that the agent wrote or deleted in a session, latest last. It only reads."""
    return [change for change in _changes(session_id, within, lambda _: False) if change.written]


def token(context: Context) -> str:
    """Empty until the agent changes the project's tree, and then new after each change.

    Calls that were cut short or are still in flight count, as do subagents'. If the record cannot
    be kept, the token is new every time.
    """
    event = context.event
    try:
        root = locations.outermost(context.project.root)
        limits = Limits(context.config, context.recipe.name)
        if calls.RECORDER in context.shared:
            recorder = context.shared[calls.RECORDER]()
            recorder.catch_up(event.session_id, root, limits, context.project.trusts)
        snapshot = Snapshot.load(root, event.session_id)
        purged = not snapshot.looked and root in _roots(event.session_id)
        # A store that takes no write now may have missed a change.
        state.write_atomically(os.path.join(locations.project_folder(root), "writable"), b"\n")
        if not purged and calls.FAILED not in context.shared:
            return snapshot.token
    except OSError:
        pass
    return os.urandom(8).hex()


class Rewriting:
    """What happens to these files within `with` is the agent's, as part of its last change to them.

    with queries.Rewriting(context, [change.file]):
        write_formatted(change.file)
    """

    def __init__(self, context: Context, files: Iterable[str]) -> None:
        self._context, self._files = context, [os.path.realpath(file) for file in files]
        self._by_root: dict[str, list[str]] = {}
        self._marks = ""

    def __enter__(self) -> None:
        if calls.RECORDER not in self._context.shared:
            return
        context, session_id = self._context, self._context.event.session_id
        try:
            for file in self._files:
                self._by_root.setdefault(locations.root_of(file, context.project.root), []).append(
                    file
                )
            self._by_root.pop("", None)
            mark = {"id": "rewrite", "edits": self._files, "roots": list(self._by_root)}
            held = early.copies(context, mark, self._files)
            self._marks = calls.file_of(session_id, f"rewrite-{os.getpid()}")
            batch = self._last_batch()
            calls.write_mark(
                self._marks, "start", **mark, held=held, batch=batch, timeout_ms=60_000
            )
        except OSError:  # `track` has told the person that nothing is recorded
            self._marks = ""

    def __exit__(self, *exception: object) -> None:
        try:
            if self._marks:
                recorder = self._context.shared[calls.RECORDER]()
                with recorder.Session.of(self._context) as session:
                    for root, files in self._by_root.items():
                        session.look_at_edits(root, files)
                    os.unlink(self._marks)
        except OSError:
            pass

    def _last_batch(self) -> str:
        for root, files in self._by_root.items():
            paths = {locations.relative(root, file) for file in files}
            for step in reversed(steps.read(steps.file_of(root, self._context.event.session_id))):
                if step.by in AGENTS_DOING and any(edit.path in paths for edit in step.edits):
                    return step.batch
        return f"rewrite-{os.urandom(4).hex()}"


def _roots(session_id: str) -> list[str]:
    roots = state.session_store(locations.session_name(session_id)).load("changes").get("roots")
    return [root for root in roots if isinstance(root, str)] if isinstance(roots, list) else []


def _changes(
    session_id: str,
    within: str,
    trusts: Callable[[str], bool],
    batches: list[str] | None = None,
    from_prompt: bool = False,
    after: float = 0,
) -> list[Change]:
    changes = []
    for root in _roots(session_id):
        log = steps.read(steps.file_of(root, session_id), batches)
        if from_prompt:
            log = log[max((i for i, step in enumerate(log) if step.by == PROMPT), default=0) :]
        changes += _net(root, [step for step in log if step.time > after], trusts)
    return [c for c in changes if not within or is_within(c.file, within)]


def _net(root: str, log: list[Step], trusts: Callable[[str], bool]) -> list[Change]:
    changes: dict[str, Change] = {}
    written: dict[tuple[str, str], Change] = {}
    for step in log:
        for edit in step.edits:
            change = changes.pop(edit.path, None)
            if step.by not in AGENTS_DOING:
                if change:
                    change.new, change.touched_since = edit.after, True
            elif step.by == GIT and (edit.path, edit.after.name) in written:
                change = written[edit.path, edit.after.name]  # back from a stash or another branch
                change.new, change.by = edit.after, AGENT
            else:
                if change is None or (step.by == AGENT and change.by == GIT):
                    change = Change(root, edit, trusts)
                change.new, change.by = edit.after, step.by
                if step.by == AGENT:
                    written[edit.path, edit.after.name] = change
            if change:
                changes[edit.path] = change
    return [change for change in changes.values() if not change.new.matches(change.old)]
