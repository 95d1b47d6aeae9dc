"""Asking the record. The recipe must have called `tracking.track`, except for `changed_files`.

    for change in queries.in_batch(context):
        if change.written and change.exists and context.project.trusts(change.file):
            old = change.before()

None of these raises for a missing or damaged store.
"""

from __future__ import annotations

import os
import time

from common import state
from common.events import PostToolBatch
from common.paths import is_within, real_path
from recipes.engines.changes import calls, locations, net_changes, steps
from recipes.engines.changes.net_changes import Change as Change
from recipes.engines.changes.snapshot import Snapshot
from recipes.engines.changes.steps import AGENT, PROMPT, Step

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import Any

    from common.context import Context
    from recipes.engines.changes.versions import Version

_REWRITE_SECONDS = 120


def in_batch(context: Context) -> list[Change]:
    """On PostToolBatch: what this batch changed, in any tree, a formatter's rewrite included."""
    event = context.event
    if not isinstance(event, PostToolBatch):
        return []
    ids = [calls.id_of(call) for call in event.calls]
    return _changes(context, "", lambda log: steps.read(log, ids))


def since_prompt(context: Context, within: str = "") -> list[Change]:
    """Since the person's last prompt, by any agent of the session. `within` is a real folder."""
    return _changes(context, within, lambda log: steps.read_back(log, lambda s: s.by == PROMPT))


def since_start(context: Context, within: str = "") -> list[Change]:
    """Since the session began, whether or not the changes have been committed."""
    return _changes(context, within, steps.read)


def since(context: Context, moment: float) -> list[Change]:
    """What was recorded after a `time.time()`."""
    return _changes(context, "", lambda log: steps.read_back(log, lambda s: s.time <= moment))


def has_record(session_id: str) -> bool:
    """False if no earlier event of the session was seen, or none could be stored."""
    return bool(locations.roots_of(session_id))


def changed_files(session_id: str, within: str = "") -> list[Change]:
    """The files that the agent wrote or deleted in a session, latest last. It only reads."""
    changes = _session_changes(session_id, within, lambda _: False, steps.read)
    return [change for change in changes if change.written]


def token(context: Context) -> str:
    """Empty until the project's tree changes during a writing call, then new after each change.

    It does not matter who is credited. Calls in the background, in flight and of subagents count,
    and for them it takes a snapshot. If the record cannot be kept, the token is new every time.
    """
    session_id = context.event.session_id
    root = locations.outermost(context.project.root)
    try:
        is_writing = any(call.state != calls.OVER for call in calls.load(session_id))
        if is_writing and calls.RECORDER in context.shared:
            with context.shared[calls.RECORDER](context) as recorder:
                recorder.snapshot([root])
        snapshot = Snapshot.load(root, session_id)
        is_purged = not snapshot.looked and root in locations.roots_of(session_id)
        # A store that takes no write now may have missed a change.
        state.write_atomically(os.path.join(locations.project_folder(root), "writable"), b"\n")
        if not is_purged and calls.FAILED not in context.shared:
            nested = [Snapshot.load(inner, session_id) for inner in snapshot.nested]
            return "".join(one.token for one in (snapshot, *nested))
    except OSError:
        pass
    return os.urandom(8).hex()


def changed_during_calls(context: Context, moment: float = 0) -> list[str] | None:
    """The paths behind `token`: those of the project's tree that changed during a writing call.

    They count from the top of the tree, and from the session's start or after a `time.time()`.
    Call `token` first. None if the list is not known in full, so that anything may have changed.
    """
    session_id = context.event.session_id
    root = locations.outermost(context.project.root)
    initial = Snapshot.load(root, session_id, initial=True)
    if not initial.looked or calls.FAILED in context.shared:
        return None
    paths: set[str] = set()
    for tree in (root, *initial.nested):
        log = steps.read_back(steps.file_of(tree, session_id), lambda step: step.time <= moment)
        for step in filter(lambda step: step.during_call, log):
            if step.partial:
                return None
            files = (locations.absolute(tree, delta.path) for delta in step.edits)
            paths.update(locations.relative(root, file) for file in files)
    return sorted(paths)


def start_time(context: Context) -> float:
    """The `time.time()` at which the project's tree was as `lay_out_initial_tree` gives it."""
    root = locations.outermost(context.project.root)
    return Snapshot.load(root, context.event.session_id, initial=True).looked / 1e9


def lay_out_initial_tree(context: Context, folder: str) -> bool:
    """Fill an empty folder with the project's tree as it was when the session began.

    That is its commit, its uncommitted work and its small ignored files, without `.git`, output or
    dependencies. False if that state is not known, or a file of it that is not ignored has no copy.
    """
    from recipes.engines.changes import initial_tree

    root = locations.outermost(context.project.root)
    initial = Snapshot.load(root, context.event.session_id, initial=True)
    return initial_tree.lay_out(initial, folder, context.project.trusts)


def record_latest(context: Context) -> None:
    """Take a snapshot, so that the record has what the person changed after the last tool call."""
    root = locations.outermost(context.project.root)
    _with_recorder(context, lambda recorder: recorder.snapshot([root]))


class Rewriting:
    """What happens to these files within `with` is the agent's, as part of its last change to them.

    with queries.Rewriting(context, [change.file]):
        write_formatted(change.file)
    """

    def __init__(self, context: Context, files: Iterable[str]) -> None:
        self._context = context
        call = calls.WritingCall({"id": "rewrite", "is_edit": True, "timeout": _REWRITE_SECONDS})
        call.named = dict.fromkeys(map(real_path, files), calls.FILE)
        call.roots = list({locations.root_of(file, context.project.root) for file in call.named})
        self._call = call

    def __enter__(self) -> None:
        self._call.batch = self._last_batch()
        self._call.started = time.time()
        self._record(has_run=False)

    def __exit__(self, *exception: object) -> None:
        self._record(has_run=True)

    def _record(self, *, has_run: bool) -> None:
        _with_recorder(
            self._context, lambda recorder: recorder.snapshot_named(self._call, has_run=has_run)
        )

    def _last_batch(self) -> str:
        for root in self._call.roots:
            paths = [locations.relative(root, file) for file in self._call.named]
            log = steps.file_of(root, self._context.event.session_id)
            for step in steps.newest_first(log, paths):
                if step.by == AGENT:
                    return step.batch
        return f"rewrite-{time.time_ns()}"


def _with_recorder(context: Context, action: Callable[[Any], None]) -> None:
    """Do something with the session's `Recorder`, if the record can be kept."""
    try:
        with context.shared[calls.RECORDER](context) as recorder:
            action(recorder)
    except (KeyError, OSError):  # the person has been told that nothing is recorded
        pass


def _changes(context: Context, within: str, read: Callable[[str], list[Step]]) -> list[Change]:
    return _session_changes(context.event.session_id, within, context.project.trusts, read)


def _session_changes(
    session_id: str, within: str, trusts: Callable[[str], bool], read: Callable[[str], list[Step]]
) -> list[Change]:
    def read_content(root: str, path: str, version: Version) -> bytes | None:
        from recipes.engines.changes.contents import Contents

        return Contents(root, trusts).read(path, version)

    changes = net_changes.of_session(session_id, read, read_content)
    return [change for change in changes if is_within(change.file, within or change.root)]
