"""One look at a tree: what differs from the session's snapshot becomes steps in its log."""

from __future__ import annotations

import os
import time

from common import git, repository
from common.paths import is_within
from recipes.engines import file_kinds
from recipes.engines.changes import locations, steps
from recipes.engines.changes.attribution import Finding, credit_git, doubt_arrivals, settle_work
from recipes.engines.changes.authors import Authors
from recipes.engines.changes.limits import MB
from recipes.engines.changes.snapshot import CLEAN, CLOCK_LAG, PERSONS, Seen, covers
from recipes.engines.changes.steps import AGENT, AGENTS_DOING, Edit, Step
from recipes.engines.changes.survey import Survey
from recipes.engines.changes.versions import (
    ABSENT,
    COPIED,
    IN_GIT,
    UNCOPIED,
    UNKNOWN,
    Copies,
    Tree,
    Version,
    changed_at,
    signature,
    uncopied,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from recipes.engines.changes.call_times import Window
    from recipes.engines.changes.limits import Limits
    from recipes.engines.changes.snapshot import Snapshot

MOST_COPIES = 5_000
MOST_COPIED_BYTES = 100 * MB
COPY_SECONDS = 8
IGNORED_BYTES = MB
MOST_COPIED_FROM_COMMITS = 200
MOST_WATCHED = 1_000
GIT_RESTS = 600 * 10**9
_COARSEST_CLOCK = 2 * 10**9


class Look:
    """Use it once, under the project's lock. `left_out` then says what could not be kept."""

    def __init__(
        self, snapshot: Snapshot, calls: list[Window], limits: Limits, trusts: Callable[[str], bool]
    ) -> None:
        self.snapshot, self.limits, self.root = snapshot, limits, snapshot.root
        self.calls = [call for call in calls if self.root in call.roots]
        self.tree, self.copies = Tree(self.root), Copies(self.root)
        self.survey = Survey(self.root, trusts)
        self.authors = Authors(snapshot, self.survey, self.calls)
        self.left_out: list[str] = []
        self._began = time.time_ns()
        self._since = snapshot.looked - CLOCK_LAG
        self._signatures = {seen.signature for seen in snapshot.files.values()}
        self._surveyed = False
        self._copied = self._copied_bytes = 0
        self._held: dict[str, list[tuple[Version, int, int]]] = {}
        self._found: list[Finding] = []
        self._now: dict[str, Seen] = {}

    def whole(self, verify: bool = False) -> None:
        """`verify` copies again whatever has gone from the store."""
        snapshot = self.snapshot
        self._ask_git()
        self._gather_early_copies()
        if self._surveyed or self.left_out:
            snapshot.left_out = list(self.left_out)
        if verify:
            self._forget_lost_copies()
        paths = [*snapshot.files, *self._held, *self._edited(), *self.survey.dirty]
        self._compare([*paths, *self.survey.moved, *self.survey.special])
        if self._surveyed:
            self._name_what_went_unseen()
            snapshot.heads, snapshot.unseen = self.survey.heads, self.survey.unseen
        elif any(not call.edits for call in self.calls):
            snapshot.renew_token()  # without git, a command may have changed anything
        if not snapshot.heads:
            snapshot.unseen = {""}
        if self._surveyed or not snapshot.heads:
            snapshot.looked = self._began
        self._forget_the_oldest()
        self._save()

    def only(self, paths: list[str]) -> None:
        """Look at some files that calls have named, without git."""
        self._gather_early_copies()
        self._compare(paths)
        self._save()

    def _ask_git(self) -> None:
        snapshot = self.snapshot
        if not repository.git_dir(self.root) or self._began < snapshot.git_rests_until:
            return
        try:
            self.survey.take(snapshot.heads, self.limits.for_undo)
        except git.GitError as error:
            if isinstance(error, git.GitTimeout):
                snapshot.git_rests_until = self._began + GIT_RESTS
            self.left_out.append(f"files that no call names ({error})")
            self.survey = Survey(self.root, self.survey.trusts)
            return
        self._surveyed = True
        self.left_out += self.survey.left_out

    def _name_what_went_unseen(self) -> None:
        """Such as a nested clone, whose own record cannot bring it back."""
        named = {file for call in self.calls for file in call.named}
        for path in sorted(self.snapshot.unseen):
            place = locations.absolute(self.root, path).rstrip(os.sep)
            gone = any(is_within(place, f) for f in named) and not os.path.lexists(place)
            if gone and not file_kinds.is_rebuildable(path):
                self.left_out.append(f"{path} (now deleted)")

    def _edited(self) -> list[str]:
        files = [file for call in self.calls for file in call.edits]
        return [locations.relative(self.root, f) for f in files if is_within(f, self.root)]

    def _gather_early_copies(self) -> None:
        """For each path, oldest first: version, when it changed, when it was copied."""
        unseen = self.snapshot.unseen | self.survey.unseen
        for call in sorted(self.calls, key=lambda call: call.noted):
            for file, copy in call.held.items():
                try:
                    row = Version.parse(copy[0]), int(copy[1]), call.noted
                except (LookupError, TypeError, ValueError):
                    continue
                path = locations.relative(self.root, file)
                built = covers(unseen, path) and file_kinds.is_rebuildable(path)
                if locations.root_of(file, self.root) == self.root and (call.edits or not built):
                    self._held.setdefault(path, []).append(row)

    def _forget_lost_copies(self) -> None:
        kept = set(os.listdir(self.copies.folder)) if os.path.isdir(self.copies.folder) else set()
        for path, seen in self.snapshot.files.items():
            lost = seen.version.source == COPIED and seen.version.name not in kept
            withheld = seen.version.source == UNCOPIED and file_kinds.is_secret(path)
            if lost or withheld:  # secrets are not copied while checkpoints is off
                seen.signature = ""

    def _compare(self, paths: list[str]) -> None:
        infos = self.tree.stat_all(list(dict.fromkeys(paths)))
        for path in sorted(infos, key=lambda path: self._rank(path, infos[path])):
            self._compare_file(path, infos[path])
        commands = [call for call in self.calls if not call.edits]
        if self._surveyed and commands:
            importing = any(call.imports for call in commands)
            self._found = credit_git(self._found, self.survey, self.authors, importing)
        doubt_arrivals(self._found)
        settle_work(self._found, self.snapshot.files, self._now, self.survey)

    def _rank(self, path: str, info: os.stat_result | None) -> tuple[bool, int]:
        """If a cap is reached, what is tracked or secret has been copied, and the small files."""
        tracked = self.survey.dirty.get(path) is not ABSENT
        first = tracked or (path in self.survey.ignored and file_kinds.is_secret(path))
        return not first, info.st_size if info else 0

    def _compare_file(self, path: str, info: os.stat_result | None) -> None:
        known = self.snapshot.files.get(path)
        held = [row for row in self._held.get(path, ()) if not known or row[2] > known.at]
        if known and not held and known.signature == signature(info) and _had_settled(known, info):
            self._now[path] = known
            return
        if not known and self.survey.dirty.get(path, ABSENT) is not ABSENT:  # git has what it held
            held = [row for row in held if row[0].source != UNCOPIED or row[1] >= self._since]
        moved = self.survey.moved.get(path)
        if known or held or path in self.survey.dirty or not moved:
            now = self._copy(path, info)
        elif moved[1] is not ABSENT and info is None:  # outside a sparse checkout
            return
        elif self.calls and len(self.survey.moved) <= MOST_COPIED_FROM_COMMITS:
            now = self._copy(path, info)  # a commit may have converted what the agent wrote
        else:
            now = moved[1]
        when = self._time_of_change(path, info)
        states = [(version, at or self._time_of_change(path, None)) for version, at, _ in held]
        states.append((now, when))
        before = known.version if known else self._earlier(path, states)
        shared = known.work == PERSONS if known else self._was_persons(path)
        if known and known.version.source == UNCOPIED and info:
            before = now if known.version.matches(uncopied(info)) else before
        for after, at in states:
            if not after.matches(before):
                by, call = self.authors.of(path, after, at)
                guessed = not self.snapshot.looked and not known and not held
                carried = bool(info and call and info.st_mtime_ns < call.start - _COARSEST_CLOCK)
                edit = Edit(path, before, after, shared, guessed)
                self._found.append(Finding(edit, by, call, carried))
                shared = shared or by != AGENT
            before = after
        work = known.work if known else PERSONS if self._was_persons(path) else CLEAN
        if now.source != IN_GIT:
            self._now[path] = Seen(now, signature(info), work, self._began)

    def _was_persons(self, path: str) -> bool:
        """For a file that was not in the snapshot: whether it may have held work that git lacks."""
        held = self._held.get(path)
        if held and held[0][0] is ABSENT:
            return False
        return not self.snapshot.heads or covers(self.snapshot.unseen, path)

    def _earlier(self, path: str, states: list[tuple[Version, int]]) -> Version:
        """What a file that is not in the snapshot held at the last look."""
        survey, (first, when) = self.survey, states[0]
        if when < self._since:
            return first
        committed = survey.moved[path][0] if path in survey.moved else survey.dirty.get(path)
        unseen = covers(self.snapshot.unseen, path)
        if len(states) > 1 and (unseen or not self.snapshot.heads):
            return first
        if committed is not None:
            return UNKNOWN if unseen and committed is ABSENT else committed
        if self._surveyed and not unseen and not covers(survey.unseen, path):
            return states[-1][0]  # it is as committed, and so it was
        if len(states) > 1:
            return ABSENT if first is ABSENT else UNKNOWN
        return UNKNOWN

    def _time_of_change(self, path: str, info: os.stat_result | None) -> int:
        """A file that is gone, or that came with its folder, has only the times of folders."""
        own, known = changed_at(info) if info else 0, self.snapshot.files.get(path)
        if known:
            replaced = known.signature not in ("", signature(info))
        else:
            listed = path in self.survey.dirty or path in self.survey.moved
            replaced = listed and not covers(self.snapshot.unseen, path)
        if info and not (replaced and self.snapshot.looked):
            return own
        folders = self.tree.folders_above(path)
        if info is None:
            file = locations.absolute(self.root, path)
            there = path in self._held and any(row[0] is not ABSENT for row in self._held[path])
            gone = [] if there else [call.gone_by(file) for call in self.calls]
            return min([changed_at(folders[0]) if folders else 0, *gone])
        # Renaming a folder moves its status time alone. Adding a file to it moves both.
        times = [changed_at(f) for f in folders[:-1] if f.st_ctime_ns > f.st_mtime_ns]
        if max([own, *times]) < self._since or signature(info) in self._signatures:
            times += map(changed_at, folders[:-1])
        return max([own, *times])

    def _copy(self, path: str, info: os.stat_result | None) -> Version:
        if info is None:
            return ABSENT
        if not self.limits.for_undo and file_kinds.is_secret(path):
            return uncopied(info)
        largest = self.limits.file_bytes
        if path in self.survey.ignored and not file_kinds.is_database(path):
            largest = largest if path in self._held else IGNORED_BYTES
        late = time.time_ns() - self._began > COPY_SECONDS * 10**9
        if info.st_size > largest:
            why = f"over {largest // MB} MB"
        elif late or self._copied >= MOST_COPIES or self._copied_bytes >= MOST_COPIED_BYTES:
            why = "too much at once"
        else:
            data, why = self.tree.read(path, info, largest), "cannot be read"
            if data is not None:
                self._copied, self._copied_bytes = self._copied + 1, self._copied_bytes + len(data)
                return self.copies.keep(data, info.st_mode)
        self.left_out.append(f"{path} ({why})")
        return uncopied(info)

    def _forget_the_oldest(self) -> None:
        """Files that git no longer lists are still watched, for their exact bytes and modes."""
        if self._surveyed or not self.snapshot.heads:
            unlisted = [path for path in self._now if path not in self.survey.dirty]
            unlisted.sort(key=lambda path: self._now[path].at)
            better_in_git = [
                path
                for path in unlisted
                if self._now[path].version.source == UNCOPIED and self._now[path].work == CLEAN
            ]
            for path in {*unlisted[:-MOST_WATCHED], *better_in_git}:
                del self._now[path]
                self.snapshot.files.pop(path, None)

    def _save(self) -> None:
        """The log before the snapshot: a kill between them repeats a step, and loses none."""
        made: list[Step] = []
        latest: dict[tuple[str, str, str], int] = {}
        last_of_path: dict[str, int] = {}
        for finding in self._found:
            edit, by, call = finding.edit, finding.by, finding.call
            if edit.before.source == COPIED:
                self.copies.renew(edit.before.name)
            elif edit.before.source == UNCOPIED and edit.after is ABSENT and by in AGENTS_DOING:
                self.left_out.append(f"{edit.path} (now deleted)")
            if by in AGENTS_DOING and self._matters(edit.path, call):
                self.snapshot.renew_token()
            if by in AGENTS_DOING or not edit.guessed:
                key = (by, call.batch, call.label) if call else (by, f"{by}-{self._began}", "")
                if latest.get(key, -1) < last_of_path.get(edit.path, 0):
                    latest[key] = len(made)
                    made.append(Step(*key))
                made[latest[key]].edits.append(edit)
                last_of_path[edit.path] = latest[key]
        steps.append(steps.file_of(self.root, self.snapshot.session_id), made)
        self.snapshot.files.update(self._now)
        self.snapshot.unpruned_bytes += self.copies.added_bytes
        self.snapshot.save()

    def _matters(self, path: str, call: Window | None) -> bool:
        """An ignored file that a program wrote, such as a test's database, needs no new verdict."""
        named = call is not None and bool(call.edits)
        return named or path not in self.survey.ignored or file_kinds.is_env_file(path)


def _had_settled(known: Seen, info: os.stat_result | None) -> bool:
    """A file read within a clock tick of its change may have changed again in that tick."""
    if info is None:
        return known.version is ABSENT
    when = changed_at(info)
    return when < known.at - (_COARSEST_CLOCK if when % 10**9 == 0 else CLOCK_LAG)
