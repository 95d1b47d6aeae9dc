"""Keeping a session's record: which snapshots each event calls for."""

from __future__ import annotations

import os
import time

from common import state
from common.config import Config
from common.paths import is_within
from recipes.engines import file_kinds
from recipes.engines.changes import calls, locations, pruning, steps
from recipes.engines.changes.attribution import Attribution
from recipes.engines.changes.calls import BACKGROUND, DOUBTFUL, OVER, RUNNING, WritingCall
from recipes.engines.changes.limits import Limits
from recipes.engines.changes.scan import Scan
from recipes.engines.changes.snapshot import Snapshot, lock

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

_REMEMBERED_EVENTS = 40


class Recorder:
    """A session's open calls, and the trees that it has snapshots of.

    Within `with`, no other process works on this session's record: a plugin and a copied tree may
    both be handling the same event.
    """

    def __init__(self, session_id: str, config: Config, asked_by: str = "") -> None:
        self.session_id = locations.session_name(session_id)
        self.project = config.project
        self.limits = Limits(config, asked_by)
        self._store = state.session_store(self.session_id)
        self._lock = self._store.lock("changes", timeout=25)

    def __enter__(self) -> Recorder:
        self._now = time.time()
        self._lock.__enter__()
        stored = self._store.load("changes")
        self.roots = locations.texts(stored.get("roots"))
        self._done = locations.texts(stored.get("done"))
        self._stored = {"roots": list(self.roots), "done": list(self._done)}
        self.calls = calls.load(self.session_id)
        return self

    def __exit__(self, failure: object, *details: object) -> None:
        try:
            calls.save(self.session_id, self.calls)
            document = {"roots": self.roots, "done": self._done[-_REMEMBERED_EVENTS:]}
            if failure is None and document != self._stored:
                self._store.save("changes", document)
        finally:
            self._lock.__exit__()

    def is_first_with(self, event_key: str) -> bool:
        """False if another process has handled this event. An event with no key is always new."""
        is_first = not event_key or event_key not in self._done
        self._done.append(event_key)
        return is_first

    def calls_of(self, agent: str) -> list[WritingCall]:
        """Those of its batch that has not ended."""
        return [call for call in self.calls if call.agent == agent and call.state != BACKGROUND]

    def end(self, ended: list[WritingCall], upcoming: WritingCall | None = None) -> None:
        """Take the snapshot after some calls, which is also the one before the `upcoming` call."""
        ended = [call for call in ended if call.state != OVER]
        coming = [upcoming] if upcoming else []
        self.snapshot([root for call in ended + coming for root in call.roots], coming, ended)
        for call in ended:
            call.state = BACKGROUND if call.goes_on and call.state != BACKGROUND else OVER

    def snapshot(
        self,
        roots: list[str],
        upcoming: Sequence[WritingCall] = (),
        likeliest: Sequence[WritingCall] = (),
        *,
        thorough: bool = False,
    ) -> None:
        """Record what has changed in these trees, and in the repositories of one outside git."""
        for call in self.calls:
            if call.state == RUNNING and call.is_overdue and not call.is_reported:
                call.state = DOUBTFUL
        ranked = sorted(self.calls, key=lambda call: call not in likeliest)
        roots = list(filter(os.path.isdir, dict.fromkeys(roots)))
        for root in roots:
            open_calls = [call for call in ranked if call.state != OVER and root in call.roots]
            with lock(root):
                scan = Scan(Snapshot.load(root, self.session_id), self.limits, self.project.trusts)
                scan.list_tree(thorough=thorough)
                for call in (*open_calls, *upcoming):
                    scan.watch(self._worth_watching(call, root), have_changed=call.is_reported)
                scan.compare()
                self._save(scan, open_calls)
            roots += [inner for inner in scan.snapshot.nested if inner not in roots]
            for call in (*open_calls, *upcoming):
                if not call.is_edit:
                    call.roots = list(dict.fromkeys(call.roots + scan.snapshot.nested))

    def snapshot_named(self, call: WritingCall, *, has_run: bool) -> None:
        """Record only the files that a call names, without git."""
        for root in call.roots:
            with lock(root):
                scan = Scan(Snapshot.load(root, self.session_id), self.limits, self.project.trusts)
                scan.watch(list(call.named))
                scan.compare(only_watched=True)
                self._save(scan, [call] if has_run else [])

    def _save(self, scan: Scan, open_calls: list[WritingCall]) -> None:
        """Credit and log the scan's deltas, and store its snapshot."""
        snapshot = scan.snapshot
        root = snapshot.root
        made = Attribution(scan, open_calls, self._now).make_steps()
        was_lost = not snapshot.looked and (root in self.roots or bool(open_calls))
        if was_lost or any(step.during_call for step in made):
            snapshot.token = os.urandom(8).hex()
        scan.finish()
        # The log comes first: a kill between the two repeats a step, and loses none.
        steps.append(steps.file_of(root, self.session_id), made)
        snapshot.save()
        if root not in self.roots:
            self.roots.append(root)
            if not open_calls:
                snapshot.save(initial=True)
        if snapshot.unpruned_bytes > self.limits.store_bytes // 10:
            pruning.prune_project(root, self.limits)
            snapshot.unpruned_bytes = 0
            snapshot.save()

    def _worth_watching(self, call: WritingCall, root: str) -> list[str]:
        """Those of the paths that a call names whose snapshots are this tree's to keep."""
        folders = set(map(os.path.dirname, call.named))
        ours = {f for f in folders if locations.root_of(f + os.sep, self.project.root) == root}
        files = []
        for file, how in call.named.items():
            path = locations.relative(root, file)
            covers_folder = how in (calls.REMOVED, calls.FILLED)
            if os.path.dirname(file) not in ours or (os.path.isdir(file) and not covers_folder):
                continue
            if os.path.isabs(path):
                is_wanted = os.path.lexists(file) and not file_kinds.is_transient(file)
            else:
                is_wanted = call.is_edit or not file_kinds.is_generated(path)
            is_internal = ".git" in path.split("/") or is_within(file, state.path())
            if is_wanted and not is_internal:
                files.append(file)
        return files


def catch_up(root: str, config: Config, but: str = "") -> None:
    """Record what has happened that no hook reported, as when a client was killed.

    With `but`, the id of a session that is starting, only for others that have calls open.
    """
    for rank, session_id in enumerate(locations.sessions(root)):
        has_open_calls = any(call.state in (RUNNING, DOUBTFUL) for call in calls.load(session_id))
        if session_id == but or not (has_open_calls or (rank == 0 and not but)):
            continue
        with Recorder(session_id, config) as recorder:
            running = [call for call in recorder.calls if call.state == RUNNING]
            for call in running:
                call.state = DOUBTFUL
            recorder.snapshot([root])
            for call in running:
                call.state = RUNNING
            recorder.calls = [call for call in recorder.calls if not call.is_overdue]
