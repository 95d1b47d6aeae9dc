"""What has changed in a tree during a session, as far as its tests are concerned."""

from __future__ import annotations

import os
from collections.abc import Iterable

from common import globs, state
from common.context import Context
from common.paths import is_within, slashed
from recipes.engines import file_kinds
from recipes.engines.changes import locations, queries, steps
from recipes.engines.test_gate import project_files
from recipes.engines.test_gate.suite_verdict import GateVerdict

_TEST_DATA_FOLDERS = {"test", "tests", "__tests__", "spec", "fixtures", "testdata", "__snapshots__"}
_MAX_HASHED_FILES = 2_000
_MAX_HASHED_BYTES = 1_000_000


class SessionChanges:
    """The files that need a verdict. Paths are given from the top of the tree, with `/`.

    `recorded` are the agent's changes. `paths` also has all else that changed while it had a
    writing call, whoever is credited. If the record may lack some, `is_complete` is false.
    """

    def __init__(self, context: Context) -> None:
        self.root = context.project.root
        self._session_id = context.event.session_id
        self._ignore = context.options["ignore"]
        recorded = queries.since_start(context, self.root)
        self.recorded = [change for change in recorded if change.root == self.root]
        during_calls = queries.changed_during_calls(context)
        self.is_complete = during_calls is not None
        outermost = locations.outermost(self.root)
        files = [change.file for change in self.recorded]
        files += [locations.absolute(outermost, path) for path in during_calls or []]
        inside = [file for file in dict.fromkeys(files) if is_within(file, self.root)]
        self.paths = list(map(self.relative, inside))
        self._agents_alone = {
            change.file for change in self.recorded if change.written and not change.touched_since
        }

    @property
    def git_brought_changes(self) -> bool:
        """Whether a checkout, a pull or the like has changed the tree."""
        return any(change.certain and not change.written for change in self.recorded)

    def matters(self, path: str) -> bool:
        """Whether a change to a file calls for tests: it is no prose and no tool's output."""
        if file_kinds.is_generated(path) or file_kinds.cache_in(path):
            return False
        patterns = self._ignore
        if not _TEST_DATA_FOLDERS.isdisjoint(path.split("/")[:-1]):
            # Prose among the tests may be their input, so only a glob with a folder covers it.
            patterns = [pattern for pattern in patterns if "/" in pattern]
        file = os.path.join(self.root, path)
        return not any(globs.covers(pattern, file, [self.root]) for pattern in patterns)

    def written_after(self, moment: float) -> list[str]:
        """The absolute paths of the files that matter and were written after a `time.time()`."""
        later = [file for file in project_files.listed(self.root) if _written_at(file) > moment]
        return [file for file in later if self.matters(self.relative(file))]

    def others_changed_since(self, moment: float) -> bool:
        """Whether the person, or git, has changed a file that matters after a `time.time()`."""
        outermost = locations.outermost(self.root)
        for step in steps.newest_first(steps.file_of(outermost, self._session_id)):
            if step.time <= moment:
                break
            is_others = step.by not in (steps.AGENT, steps.STAGED)
            if is_others and any(self.matters(delta.path) for delta in step.edits):
                return True
        return not self._agents_alone.issuperset(self.written_after(moment))

    def edits_by(self, authors: tuple[str, ...], moment: float) -> list[steps.Delta]:
        """Their changes that were recorded after a `time.time()`, newest first.

        The paths are given from the top of the outermost repository.
        """
        log = steps.file_of(locations.outermost(self.root), self._session_id)
        later = steps.read_back(log, lambda step: step.time <= moment)
        edits = [delta for step in later if step.by in authors for delta in step.edits]
        return [delta for delta in reversed(edits) if not os.path.isabs(delta.path)]

    def relative(self, file: str) -> str:
        return slashed(os.path.relpath(file, self.root))


def unseen_by(verdict: GateVerdict, session_id: str, root: str) -> list[str]:
    """The changed files that a verdict has not seen as they are now."""
    if verdict.outcomes and not verdict.stamps:  # it does not say what it has seen
        return []
    changes = queries.changed_files(session_id, root)
    now = stamps(root, [*verdict.stamps, *(each.path for each in changes if each.root == root)])
    return [path for path, stamp in now.items() if stamp != verdict.stamps.get(path)]


def stamps(root: str, paths: Iterable[str]) -> dict[str, str]:
    """For each path, a text that changes when the file does."""
    found = {}
    for number, path in enumerate(dict.fromkeys(paths)):
        found[path] = _stamp(os.path.join(root, path), may_hash=number < _MAX_HASHED_FILES)
    return found


def _stamp(file: str, *, may_hash: bool) -> str:
    try:
        status = os.lstat(file)
        if not may_hash or status.st_size > _MAX_HASHED_BYTES or not os.path.isfile(file):
            return f"{status.st_mode} {status.st_size} {status.st_mtime_ns}"
        with open(file, "rb") as opened:
            return f"{status.st_mode} {state.digest(opened.read())}"
    except OSError:
        return "absent"


def _written_at(file: str) -> float:
    try:
        return os.lstat(file).st_mtime
    except OSError:
        return 0
