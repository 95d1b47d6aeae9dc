"""Keeping a session's record: which snapshots each event calls for."""

from __future__ import annotations

import os
import time

from common import state
from common.paths import is_within
from recipes.engines import file_kinds
from recipes.engines.changes import calls, history, locations, pruning, steps
from recipes.engines.changes.attribution import Attribution
from recipes.engines.changes.calls import BACKGROUND, DOUBTFUL, OVER, RUNNING, WritingCall
from recipes.engines.changes.limits import Limits
from recipes.engines.changes.scan import Scan
from recipes.engines.changes.snapshot import Snapshot, lock
from recipes.engines.changes.versions import UNCOPIED

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from common.config import Config

_REMEMBERED_EVENTS = 40
_MAX_NEWS = 20
_MAX_PATHS_IN_NEWS = 100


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
        self.roots: list[str] = _items(stored.get("roots"), str)
        self._done: list[str] = _items(stored.get("done"), str)
        #: What the person has yet to be told. See `_note_news`.
        self.news: list[dict[str, Any]] = _items(stored.get("news"), dict)
        self.calls = calls.load(self.session_id)
        return self

    def __exit__(self, failure: object, *details: object) -> None:
        try:
            calls.save(self.session_id, self.calls)
            if failure is None:
                done = self._done[-_REMEMBERED_EVENTS:]
                document = {"roots": self.roots, "done": done, "news": self.news[-_MAX_NEWS:]}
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
        roots = [root for call in (*ended, upcoming) if call for root in call.roots]
        self.calls.sort(key=lambda call: call not in ended)
        self.snapshot(roots, upcoming)
        for call in ended:
            call.state = BACKGROUND if call.goes_on and call.state != BACKGROUND else OVER

    def snapshot(
        self, roots: list[str], upcoming: WritingCall | None = None, *, thorough: bool = False
    ) -> None:
        """Record what has changed in these trees, and in the repositories of one outside git."""
        roots = list(filter(os.path.isdir, dict.fromkeys(roots)))
        for call in self.calls:
            if call.state == RUNNING and call.is_overdue and not call.is_reported:
                call.state = DOUBTFUL
        for root in roots:
            with lock(root):
                scan = Scan(Snapshot.load(root, self.session_id), self.limits, self.project.trusts)
                scan.list_tree(thorough=thorough)
                open_calls = [c for c in self.calls if c.state != OVER and root in c.roots]
                for call in filter(None, [*open_calls, upcoming]):
                    scan.watch(self._worth_watching(call, root))
                scan.compare()
                self._save(scan, open_calls)
            nested = [inner for inner in scan.snapshot.nested if inner not in roots]
            roots += nested
            for call in filter(None, [*self.calls, upcoming]):
                if root in call.roots and not call.is_edit:
                    call.roots = list(dict.fromkeys([*call.roots, *scan.snapshot.nested]))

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
        if not os.path.exists(locations.snapshot_file(root, self.session_id)):
            named = [file for call in open_calls for file in call.named]
            scan.assume_written([locations.relative(root, file) for file in named])
        attribution = Attribution(scan, open_calls, self._now)
        made = attribution.steps()
        if scan.unstaged:
            made.append(steps.Step(steps.STAGED, f"staged-{time.time_ns()}"))
            made[-1].edits = scan.unstaged
        was_lost = not snapshot.looked and (root in self.roots or bool(open_calls))
        if was_lost or any(step.during_call for step in made):
            snapshot.renew_token()
        self._note_news(scan, attribution, made)
        scan.finish()
        # The log comes first: a kill between the two repeats a step, and loses none.
        steps.append(steps.file_of(root, self.session_id), made)
        needs_pruning = snapshot.unpruned_bytes > self.limits.store_bytes // 10
        if needs_pruning:
            snapshot.unpruned_bytes = 0
        snapshot.save()
        if root not in self.roots:
            self.roots.append(root)
            if not open_calls:
                snapshot.save(initial=True)
        if needs_pruning:
            pruning.prune_project(root, self.limits)

    def _worth_watching(self, call: WritingCall, root: str) -> list[str]:
        """Those of the paths that a call names whose snapshots are this tree's to keep."""
        files = []
        owners: dict[str, str] = {}
        for file, how in call.named.items():
            folder = os.path.dirname(file)
            if folder not in owners:
                owners[folder] = locations.root_of(file, self.project.root)
            path = locations.relative(root, file)
            if owners[folder] != root or ".git" in path.lower().split("/") or not path:
                continue
            if os.path.isdir(file) and how == calls.FILE:
                continue
            if os.path.isabs(path):
                is_wanted = os.path.lexists(file) and not _is_transient(file)
            else:
                is_wanted = call.is_edit or not file_kinds.is_generated(path)
            if is_wanted and not is_within(file, os.path.realpath(state.path())):
                files.append(file)
        return files

    def _note_news(self, scan: Scan, attribution: Attribution, made: list[steps.Step]) -> None:
        """Note the work that calls have destroyed, and the caps that were reached."""
        root = scan.snapshot.root
        for step in made:
            lost = [delta for one, delta in attribution.lost if one is step]
            paths = [delta.path for delta in lost if delta.before.source != UNCOPIED]
            if paths:
                checkpoint = history.id_of(self.session_id, step.batch)
                is_sure = step.by != steps.UNSURE
                self._add_news("lost", root, paths, checkpoint=checkpoint, is_sure=is_sure)
            if step.by in (steps.AGENT, steps.GIT) or lost:
                uncopied = [delta.path for delta in step.edits if delta.before.source == UNCOPIED]
                self._add_news(
                    "uncopied", root, [p for p in uncopied if not scan.survey.may_be_output(p)]
                )
        if any(call.state == RUNNING for call in self.calls):
            self._add_news("uncopied", root, scan.vanished_unseen())
        project = state.Store(*locations.FOLDER, state.safe_name(root))
        self._add_news("capped", root, list(filter(project.claim, scan.snapshot.left_out)))

    def _add_news(self, kind: str, root: str, paths: list[str], **details: object) -> None:
        if paths and self.limits.for_undo:
            news = {"kind": kind, "root": root, "count": len(paths), **details}
            self.news.append({**news, "paths": paths[:_MAX_PATHS_IN_NEWS]})


def _items(value: object, kind: type) -> list[Any]:
    return [item for item in value if isinstance(item, kind)] if isinstance(value, list) else []


def _is_transient(file: str) -> bool:
    """Whether a file outside the project is the system's, or lies in a temp folder."""
    if is_within(file, os.path.realpath(os.path.expanduser("~"))):
        return False
    temp_folders = ["/tmp", "/var/tmp", os.environ.get("TMPDIR") or os.environ.get("TEMP", "/tmp")]
    folders = ["/dev", "/proc", "/sys", *map(os.path.realpath, temp_folders)]
    return any(is_within(file, folder) for folder in folders)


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
