"""Taking a snapshot: comparing a tree with the session's last one, and copying what is new."""

from __future__ import annotations

import os
import time

from common import git, git_objects, secret_names
from common.file_tree import FileTree, changed_at, signature
from common.paths import folded, ignores_case
from recipes.engines import file_kinds
from recipes.engines.changes import locations, recovery
from recipes.engines.changes.contents import Contents
from recipes.engines.changes.limits import MB, Limits
from recipes.engines.changes.locations import is_listed
from recipes.engines.changes.snapshot import CLEAN, PERSONS, FileState, Snapshot
from recipes.engines.changes.steps import Delta
from recipes.engines.changes.survey import Survey
from recipes.engines.changes.versions import ABSENT, COPIED, UNCOPIED, UNKNOWN, Copies, Version

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

MAX_COPIES = 5_000
MAX_COPIED_BYTES = 100 * MB
MAX_COPY_SECONDS = 8
#: Files that git does not list as changed, and that are kept for their exact bytes and modes.
MAX_UNLISTED = 1_000
MAX_MODES_CHECKED = 5_000
MAX_MODES_KEPT = 200
_TOO_MUCH = "some files (too much to copy at once)"
_SECOND = 10**9
_GIT_REST = 600 * _SECOND


class Scan:
    """Brings a snapshot up to date. Use it once, under the tree's lock.

    Afterwards `deltas` has what changed, with nobody credited yet.
    """

    def __init__(self, snapshot: Snapshot, limits: Limits, trusts: Callable[[str], bool]) -> None:
        self.snapshot = snapshot
        self.survey = Survey(snapshot, trusts)
        self.tree = FileTree(snapshot.root)
        self.copies = Copies(snapshot.root)
        self.deltas: list[Delta] = []
        #: The deltas of content that has left the index, which alone held it.
        self.unstaged: list[Delta] = []
        #: Whether the whole tree was listed. If not, only known and named files are compared.
        self.is_whole = False
        self._limits = limits
        self._trusts = trusts
        self._began = time.time_ns()
        self._named: set[str] = set()
        self._renamed: set[str] = set()  # new names that differ from the old only in case
        self._copy_count = 0
        self._is_late = False  # a call has run before the first snapshot
        self._earlier_caps = list(snapshot.left_out)

    @property
    def new_caps(self) -> list[str]:
        return [text for text in self.snapshot.left_out if text not in self._earlier_caps]

    @property
    def is_complete(self) -> bool:
        """Whether every change to a file that is no output would have been found."""
        return self.is_whole and not self.survey.overflowed and "" not in self.survey.unseen

    def list_tree(self, *, thorough: bool) -> None:
        """`thorough` also finds what `git status` overlooks, and copies that have gone."""
        snapshot = self.snapshot
        if self._began < snapshot.git_rests_until:
            return
        try:
            self.survey.take(with_ignored=self._limits.for_undo, thorough=thorough)
            if self.survey.heads and (thorough or not snapshot.looked):
                overlooked = git_objects.overlooked_files(snapshot.root, [])
                snapshot.overlooked = set(overlooked[:MAX_UNLISTED])
            if self.survey.heads and not snapshot.looked and self._limits.for_undo:
                unusual = git_objects.with_unusual_modes(snapshot.root, MAX_MODES_CHECKED)
                self._named.update(unusual[:MAX_MODES_KEPT])
        except git.GitError as error:
            if isinstance(error, git.GitTimeout):
                snapshot.git_rests_until = self._began + _GIT_REST
            self.survey = Survey(snapshot, self._trusts)
            snapshot.left_out = [f"files that no call names ({error})"]
            return
        self.is_whole = True
        snapshot.left_out = self.survey.left_out
        if thorough:
            self._forget_lost_copies()

    def _forget_lost_copies(self) -> None:
        """Have them made again. Secrets count too, as none is copied while checkpoints is off."""
        kept = set(os.listdir(self.copies.folder)) if os.path.isdir(self.copies.folder) else set()
        for path, file in self.snapshot.files.items():
            is_lost = file.version.source == COPIED and file.version.name not in kept
            if is_lost or (file.version.source == UNCOPIED and secret_names.is_secret(path)):
                file.signature = ""

    def watch(self, files: list[str], *, have_changed: bool = False) -> None:
        """Compare these files too, listed or not. A folder stands for its unlisted files."""
        self._is_late = self._is_late or (have_changed and not self.snapshot.looked)
        committed = []
        for file in files:
            path = locations.relative(self.tree.root, file)
            if os.path.isdir(file) and not os.path.islink(file):
                self._named.update(self.survey.unlisted_in(file, MAX_COPIES - len(self._named)))
            elif self.is_committed(path):
                committed.append(path)
            else:
                self._named.add(path)
        self._named.update(committed[:MAX_UNLISTED])

    def compare(self, *, only_watched: bool = False) -> None:
        """Find the deltas, and update the snapshot's files."""
        snapshot = self.snapshot
        survey = self.survey
        paths = set(self._named)
        if not only_watched:
            self._match_deleted_to_known()
            paths.update(snapshot.files, snapshot.overlooked, survey.dirty, survey.moved)
        paths.update(self._find_renamed(paths))
        infos = self.tree.stat_all(list(paths))
        # A file may change again within the clock tick of its last change, and keep its
        # signature. It has settled once another file's time shows that the tick is over.
        newest = max(map(changed_at, filter(None, infos.values())), default=0)
        stale = [path for path, info in infos.items() if not self._is_current(path, info)]
        for path in sorted(stale, key=lambda path: self._rank(path, infos[path])):
            info = infos[path]
            self._compare_file(path, info, is_settled=not info or changed_at(info) < newest)
        if self.is_whole:
            self._compare_index()

    def _match_deleted_to_known(self) -> None:
        """List a deleted file under the name that it had on the disk, if git has it by another."""
        files = self.snapshot.files
        if not ignores_case(self.tree.root):
            return
        dirty = self.survey.dirty
        known = {folded(path): path for path in files if path not in dirty}
        for path in dirty.keys() - files.keys():
            if folded(path) in known and not self.tree.stat(path):
                dirty[known[folded(path)]] = dirty.pop(path)

    def _find_renamed(self, paths: set[str]) -> set[str]:
        """Note the new names of known files that the disk now spells otherwise, and return them."""
        for path in paths.intersection(self.snapshot.files):
            spelled = self.tree.spelled(path)
            if spelled != path:
                self._renamed.add(spelled)
        return self._renamed

    def _is_current(self, path: str, info: os.stat_result | None) -> bool:
        known = self.snapshot.files.get(path)
        if known is None or info is None:
            return known is not None and known.version is ABSENT
        wants_copy = path in self._named and known.version.source == UNCOPIED
        return known.signature == signature(info) and not wants_copy

    def _rank(self, path: str, info: os.stat_result | None) -> tuple[bool, bool, int, str]:
        """If a cap is reached, what is tracked or secret has been copied, and the small files."""
        is_urgent = self.survey.dirty.get(path) is not ABSENT or secret_names.is_secret(path)
        return self.is_committed(path), not is_urgent, info.st_size if info else 0, path

    def _compare_file(self, path: str, info: os.stat_result | None, *, is_settled: bool) -> None:
        known = self.snapshot.files.get(path)
        moved = self.survey.moved.get(path)
        if moved and not known and self.is_committed(path) and path not in self._named:
            if info or moved[1] is ABSENT:  # else it lies outside a sparse checkout
                self._add_delta(path, *moved, shared=False)
            return
        now = self._copy(path, info)
        if known is None:
            before = self._earlier_version(path) or now
        elif info and known.version.matches(Version.uncopied(info)):
            before = now
        else:
            before = known.version
        work = known.work if known else CLEAN
        if now.matches(before) and work == CLEAN and not self.is_committed(path):
            work = PERSONS
        self._add_delta(path, before, now, shared=work == PERSONS and before is not ABSENT)
        proof = signature(info) if is_settled else ""
        self.snapshot.files[path] = FileState(now, proof, work, self._began)

    def _add_delta(self, path: str, before: Version, after: Version, *, shared: bool) -> None:
        if not after.matches(before):
            delta = Delta(path, before, after)
            delta.shared = shared
            delta.guessed = self._is_late
            self.deltas.append(delta)
            if before.source == COPIED:
                self.copies.renew(before.name)

    def _earlier_version(self, path: str) -> Version | None:
        """What a file that the snapshot lacks held then. None if it has only come into view."""
        survey = self.survey
        if path in self._renamed:
            return ABSENT
        committed = survey.moved[path][0] if path in survey.moved else survey.dirty.get(path)
        if self._is_late and path in self._named:
            return committed if survey.heads else UNKNOWN
        if not self.snapshot.looked or is_listed(survey.newly_seen, path):
            return None
        if is_listed(self.snapshot.unseen, path):
            return None if committed is ABSENT or self.snapshot.overflowed else committed
        return committed

    def is_committed(self, path: str) -> bool:
        """Whether git holds the file as it is now."""
        if not self.survey.heads or path in self.survey.dirty or path in self.snapshot.overlooked:
            return False
        return not os.path.isabs(path) and not is_listed(self.survey.unseen, path)

    def _copy(self, path: str, info: os.stat_result | None) -> Version:
        if info is None:
            return ABSENT
        is_slow = time.time_ns() - self._began > MAX_COPY_SECONDS * _SECOND
        if is_slow or self._copy_count >= MAX_COPIES or self.copies.added_bytes >= MAX_COPIED_BYTES:
            self.snapshot.left_out = list(dict.fromkeys([*self.snapshot.left_out, _TOO_MUCH]))
            return Version.uncopied(info)
        if not self._limits.for_undo and secret_names.is_secret(path):
            return Version.uncopied(info)
        largest = self._limits.file_bytes
        is_large = info.st_size > recovery.SMALL_BYTES
        if is_large and path not in self._named and self.survey.may_be_output(path):
            largest = recovery.SMALL_BYTES
        data = self.tree.read(path, info, largest)
        if data is None:
            return Version.uncopied(info)
        self._copy_count += 1
        return self.copies.keep(data, info.st_mode)

    def _compare_index(self) -> None:
        """Copy content that only the index holds, and note such content that has left it."""
        staged = {}
        for path, version in list(self.survey.staged.items())[:MAX_UNLISTED]:
            staged[path] = str(self._copy_staged(path, version))
            self.snapshot.departed.setdefault(version.name, PERSONS)
        for path, text in self.snapshot.staged.items():
            file = self.snapshot.files.get(path)
            has_left = staged.get(path) != text and path not in self.survey.moved
            if has_left and file and (file.version is ABSENT or file.version.name not in text):
                self.unstaged.append(Delta(path, Version.parse(text), file.version))
        self.snapshot.staged = staged

    def _copy_staged(self, path: str, version: Version) -> Version:
        if self.copies.renew(version.name):
            return Version(COPIED, version.mode, version.name)
        data = self._limits.for_undo and Contents(self.tree.root, self._trusts).read(path, version)
        if data and len(data) <= self._limits.file_bytes:
            return self.copies.keep(data, version.mode)
        return version

    def vanished_unseen(self) -> list[str]:
        """What was never listed, such as a nested clone, and is gone now; but for output."""
        paths = self.snapshot.unseen - self.survey.unseen if self.is_whole else ()
        gone = [p for p in paths if not os.path.lexists(locations.absolute(self.tree.root, p))]
        return [path for path in gone if not file_kinds.is_rebuildable(path)]

    def finish(self) -> None:
        """Once the deltas are credited: take over the listing, and drop what need not be kept."""
        snapshot = self.snapshot
        snapshot.unpruned_bytes += self.copies.added_bytes
        snapshot.departed = dict(list(snapshot.departed.items())[-MAX_UNLISTED:])
        if self.is_whole:
            self._drop_unneeded()
            snapshot.looked = self._began
            for key in ("heads", "unseen", "ignored", "overflowed", "nested"):
                setattr(snapshot, key, getattr(self.survey, key))

    def _drop_unneeded(self) -> None:
        """Also settle whose work each file holds, now that it is known which are committed."""
        snapshot = self.snapshot
        unlisted = []
        for path, file in list(snapshot.files.items()):
            if file.version is ABSENT or self.is_committed(path):
                file.work = CLEAN
            elif file.work == CLEAN:
                file.work = PERSONS
            is_needed = path in self._named or path in snapshot.overlooked
            if file.work == CLEAN and file.version.source == UNCOPIED:
                del snapshot.files[path]  # git has it
            elif path in self.survey.dirty or is_needed:
                continue
            elif file.version is ABSENT or os.path.isabs(path):
                del snapshot.files[path]
            else:
                unlisted.append((file.work != CLEAN, file.at, path))
        for *_, path in sorted(unlisted)[:-MAX_UNLISTED]:
            del snapshot.files[path]
