"""Who made the changes between two snapshots. A change is the agent's only on evidence."""

from __future__ import annotations

import os
import time

from common import secret_names
from common.file_tree import changed_at
from recipes.engines import file_kinds
from recipes.engines.changes import calls, locations, steps
from recipes.engines.changes.calls import WritingCall
from recipes.engines.changes.scan import Scan
from recipes.engines.changes.snapshot import AGENTS, CLEAN, PERSONS
from recipes.engines.changes.steps import AGENT, CHECKOUT, GIT, OTHER, PERSON, UNSURE, Delta, Step
from recipes.engines.changes.versions import ABSENT, UNCOPIED, blob_id

# How much speaks for a call having made a change.
_NOTHING, _WAS_OPEN, _WAS_BRIEF, _NAMES_IT = range(4)
#: When HEAD moves, so many of the files that merely follow it are logged.
MAX_FOLLOWERS = 100
_EMPTY = blob_id(b"")


class Attribution:
    """Turns a scan's deltas into steps, and notes in its snapshot whose work each file holds.

    `open_calls` are those that may have run since the last snapshot, the likeliest first.
    """

    def __init__(self, scan: Scan, open_calls: list[WritingCall], now: float) -> None:
        self._scan = scan
        self._snapshot = scan.snapshot
        self._calls = open_calls
        self._now = now
        self._steps: dict[tuple[str, str, bool], Step] = {}
        self._followers = 0
        self._elsewhere = _logged_elsewhere(scan) if scan.deltas else set()
        self._deltas = {delta.path: delta for delta in scan.deltas}
        #: {path: blob id} of the person's uncommitted work at the last snapshot, and the reverse.
        self._persons = {delta.path: delta.before.name for delta in scan.deltas if delta.shared}
        for path, file in self._snapshot.files.items():
            if file.work == PERSONS and path not in self._deltas:
                self._persons[path] = file.version.name
        self._holders = {name: path for path, name in self._persons.items() if name != _EMPTY}
        self._arrived = {delta.after.name for delta in scan.deltas}
        self._took_work = any(delta.shared and delta.after is ABSENT for delta in scan.deltas)

    def make_steps(self) -> list[Step]:
        scan = self._scan
        for delta in scan.deltas:
            self._credit(delta)
        commands = [call for call in self._calls if not call.is_edit]
        if commands and not scan.is_complete:
            self._step(UNSURE, commands[0], during_call=True).partial = True
        if commands and commands[0].state == calls.RUNNING:
            gone = [path for path in scan.vanished_unseen() if not scan.survey.is_in_build(path)]
            self._step(AGENT, commands[0], during_call=False).uncopied += gone
        self._step(PERSON, None, during_call=False).caps = scan.new_caps
        self._step(steps.STAGED, None, during_call=False).edits = scan.unstaged
        return [s for s in self._steps.values() if s.edits or s.partial or s.uncopied or s.caps]

    def _credit(self, delta: Delta) -> None:
        evidence, call = self._best_evidence(delta)
        by = self._author(delta, evidence, call)
        origin = None
        if call and by in (AGENT, GIT) and delta.after is not ABSENT:
            origin = self._trace(delta, call)
            if origin and origin[1] == delta.after.name and not call.is_edit:
                by = GIT
        step = self._step(by, call, during_call=self._affects_tests(delta, call))
        if self._is_worth_logging(delta, step):
            step.edits.append(delta)
        if origin and origin[0]:
            step.origins[delta.path] = origin
        self._set_work(delta, by, is_derived=bool(origin))
        if call and by != OTHER:
            self._note_loss(delta, step, call, is_named=evidence == _NAMES_IT)

    def _affects_tests(self, delta: Delta, call: WritingCall | None) -> bool:
        """Whether it came during a call, and is no ignored by-product like a test's database."""
        if not self._calls or os.path.isabs(delta.path):
            return False
        if secret_names.is_env_file(delta.path) or (call and call.is_edit):
            return True
        return not self._scan.survey.is_ignored(delta.path)

    def _is_worth_logging(self, delta: Delta, step: Step) -> bool:
        """False for a build's new file, and for the bulk of those that follow HEAD."""
        is_new = step.by == UNSURE and delta.before is ABSENT
        if is_new and self._scan.survey.may_be_output(delta.path):
            return False
        if step.by == AGENT or delta.path in self._snapshot.files:
            return True
        self._followers += 1
        step.partial = step.partial or self._followers > MAX_FOLLOWERS
        return self._followers <= MAX_FOLLOWERS

    def _best_evidence(self, delta: Delta) -> tuple[int, WritingCall | None]:
        ranked = [(self._evidence(call, delta), call) for call in self._calls]
        evidence, call = max(ranked, key=lambda pair: pair[0], default=(_NOTHING, None))
        return evidence, call if evidence else None

    def _evidence(self, call: WritingCall, delta: Delta) -> int:
        file = locations.absolute(self._snapshot.root, delta.path)
        is_deleted = delta.after is ABSENT
        is_named = call.names(file, deleted=is_deleted)
        if not is_named and (call.is_edit or os.path.isabs(delta.path)):
            return _NOTHING
        if call.state in (calls.WAITING, calls.BACKGROUND):
            return _WAS_OPEN
        if call.is_inline:
            return _evidence_by_time(call, file, is_named=is_named)
        if call.state == calls.DOUBTFUL:  # to take a deletion back can overwrite nothing
            return _NAMES_IT if is_named and is_deleted else _WAS_OPEN
        if is_named:
            return _NAMES_IT
        if call.is_job or self._now - call.started > calls.BRIEF_SECONDS:
            return _WAS_OPEN
        return _WAS_OPEN if call.not_before and _time_of(file) < call.not_before else _WAS_BRIEF

    def _author(self, delta: Delta, evidence: int, call: WritingCall | None) -> str:
        sides = {(delta.path, "from", delta.before.name), (delta.path, "to", delta.after.name)}
        if evidence != _NAMES_IT and sides <= self._elsewhere:
            return OTHER
        if call is None:
            return PERSON
        checks_out = call.checks_out and call.state == calls.RUNNING
        if evidence == _WAS_OPEN and not (checks_out and self._is_restored(delta)):
            return UNSURE
        if evidence != _NAMES_IT and self._is_restored(delta) and self._follows_head(delta):
            return CHECKOUT
        if delta.after is ABSENT or call.is_edit:
            return UNSURE if evidence == _WAS_OPEN else AGENT
        return GIT if self._is_brought_in(delta, call, is_named=evidence == _NAMES_IT) else AGENT

    def _is_brought_in(self, delta: Delta, call: WritingCall, *, is_named: bool) -> bool:
        """Whether a command's change took its content from git, a patch or the person."""
        survey = self._scan.survey
        name = delta.after.name
        if name != _EMPTY and self._snapshot.departed.get(name) == PERSONS:
            return True
        if call.named.get(locations.absolute(self._snapshot.root, delta.path)) == calls.RESTORED:
            return True
        if call.applies_saved_work or (delta.path in survey.moved and not survey.only_committed):
            return True
        if is_named:
            return call.checks_out and self._is_restored(delta)
        return self._is_restored(delta) or (call.checks_out and not self._was_committed_now(delta))

    def _is_restored(self, delta: Delta) -> bool:
        """Whether the file is now as in a commit that is older than the change."""
        return self._scan.is_committed(delta.path) and not self._was_committed_now(delta)

    def _follows_head(self, delta: Delta) -> bool:
        """Whether the file was as committed, and the new HEAD has it otherwise."""
        file = self._snapshot.files.get(delta.path)
        return delta.path in self._scan.survey.moved and (file is None or file.work == CLEAN)

    def _was_committed_now(self, delta: Delta) -> bool:
        return delta.path in self._scan.survey.moved and self._scan.survey.only_committed

    def _trace(self, delta: Delta, call: WritingCall) -> list[str] | None:
        """The path and blob id of the person's work that has come into this file, if any has.

        The path is empty if that work was not in the tree, so that this may be the only copy.
        """
        if self._is_restored(delta):
            return None
        root = self._snapshot.root
        name = delta.after.name
        files = call.sources_of(locations.absolute(root, delta.path))
        for path in [self._holders.get(name), *(locations.relative(root, file) for file in files)]:
            if path in self._persons and path != delta.path:
                return [path, self._persons[path]]
        earlier_owner = self._snapshot.departed.get(name) if name != _EMPTY else None
        if earlier_owner == AGENTS:
            return None
        is_moved_in = delta.before is ABSENT and any(map(self._has_vanished, files))
        if call.applies_saved_work or is_moved_in or (earlier_owner and not delta.shared):
            delta.guessed = True
            return ["", name]
        return None

    def _has_vanished(self, file: str) -> bool:
        is_recorded = locations.relative(self._snapshot.root, file) in self._deltas
        return not is_recorded and not os.path.lexists(file)

    def _set_work(self, delta: Delta, by: str, *, is_derived: bool) -> None:
        file = self._snapshot.files.get(delta.path)
        if file is None:
            return
        departed = self._snapshot.departed
        if file.work != CLEAN and by != OTHER:
            departed[delta.before.name] = file.work
        may_be_renamed = self._took_work and delta.before is ABSENT
        is_mixed = is_derived or delta.shared or delta.guessed or may_be_renamed
        is_back = departed.get(delta.after.name) == AGENTS and delta.after.name not in self._holders
        file.work = AGENTS if is_back or (by == AGENT and not is_mixed) else PERSONS

    def _note_loss(self, delta: Delta, step: Step, call: WritingCall, *, is_named: bool) -> None:
        """Note content with no copy, and the person's work if it was deleted or reverted."""
        survey = self._scan.survey
        is_note = survey.is_in_build(delta.path) and file_kinds.is_handwritten(delta.path)
        if call.state != calls.RUNNING or (survey.may_be_output(delta.path) and not is_note):
            return
        is_gone = delta.after is ABSENT or self._is_restored(delta)
        is_moved = call.stashes or delta.before.name in self._arrived
        is_lost = delta.shared and is_gone and not is_moved and not is_named
        if delta.before.source == UNCOPIED and (is_lost or step.by != UNSURE):
            step.uncopied.append(delta.path)
        elif is_lost:
            step.lost.append(delta.path)

    def _step(self, by: str, call: WritingCall | None, *, during_call: bool) -> Step:
        if by == OTHER:
            call = None
        key = (by, call.id if call else "", during_call)
        if key not in self._steps:
            step = Step(by, call.batch, call.label) if call else Step(by, f"{by}-{time.time_ns()}")
            step.head = self._snapshot.heads.get("", "")
            step.during_call = during_call
            self._steps[key] = step
        return self._steps[key]


def _evidence_by_time(call: WritingCall, file: str, *, is_named: bool) -> int:
    """For a call whose end nobody reports: only a change soon after its start is surely its own."""
    if _time_of(file) / 1e9 > call.started + calls.BRIEF_SECONDS:
        return _WAS_OPEN
    if is_named:
        return _NAMES_IT
    return _WAS_OPEN if call.is_job else _WAS_BRIEF


def _time_of(file: str) -> int:
    """When the file changed. For one that is gone, the nearest folder's time stands in."""
    while not os.path.lexists(file):
        file = os.path.dirname(file)
    return changed_at(os.lstat(file))


def _logged_elsewhere(scan: Scan) -> set[tuple[str, str, str]]:
    """Both sides of each change that an undo or another agent has made since the last snapshot."""
    snapshot = scan.snapshot
    own_log = steps.file_of(snapshot.root, snapshot.session_id)
    saved = locations.snapshot_file(snapshot.root, snapshot.session_id)
    sides = set()
    for log in steps.files(snapshot.root) if snapshot.looked else ():
        if log == own_log or os.path.getmtime(log) < os.path.getmtime(saved):
            continue
        for step in steps.read_back(log, lambda step: step.time < snapshot.looked / 1e9):
            for delta in step.edits if step.by in (AGENT, GIT, CHECKOUT, steps.UNDO) else ():
                sides.add((delta.path, "from", delta.before.name))
                sides.add((delta.path, "to", delta.after.name))
    return sides
