"""Listing the files of a tree that no commit holds, and those that new commits have changed."""

from __future__ import annotations

import os

from common import git, git_objects, repository, state
from common.git_objects import SUBMODULE_MODE
from common.paths import real_path
from recipes.engines import file_kinds
from recipes.engines.changes import listing, locations, recovery
from recipes.engines.changes.locations import is_listed
from recipes.engines.changes.snapshot import Snapshot
from recipes.engines.changes.versions import ABSENT, Version

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

MAX_LISTED = 10_000
MAX_IGNORED = 1_000
MAX_IN_IGNORED_FOLDER = 200
MAX_OUTSIDE_GIT = 5_000
MAX_NESTED = 20


class Survey:
    """One listing of a tree. The attributes that a `Snapshot` has too mean the same here."""

    def __init__(self, previous: Snapshot, trusts: Callable[[str], bool]) -> None:
        self.root = previous.root
        self._previous = previous
        self._trusts = trusts
        #: {each file that is not as committed: what HEAD holds}
        self.dirty: dict[str, Version] = {}
        #: {each file in which the previous HEAD and this one differ: what the two hold}
        self.moved: dict[str, tuple[Version, Version]] = {}
        #: If HEAD has moved, it was by `git commit` alone.
        self.only_committed = True
        #: Places that the previous listing did not cover, so that nothing in them counts as new.
        self.newly_seen: set[str] = set()
        self.heads: dict[str, str] = {}
        self.unseen: set[str] = set()
        self.overflowed = False
        self.nested: list[str] = []
        self.staged: dict[str, Version] = {}
        self.left_out: list[str] = []
        self.ignored: set[str] = set()
        self._own_state = real_path(state.path()) + os.sep  # it may lie in the tree
        self._recovery = recovery.Recovery(self.root, tracks=self._may_be_tracked)
        self._searched_at = previous.looked

    def take(self, *, with_ignored: bool, thorough: bool) -> None:
        """`thorough` also searches the build folders that seem unchanged. Raises GitError."""
        if thorough:
            self._searched_at = 0
        if repository.git_dir(self.root):
            self._add_repository("", self._previous.heads.get(""))
            self._apply_cap()
            self._add_ignored(wanted=with_ignored)
        elif locations.holds_home(self.root):
            self.unseen.add("")
            self.left_out.append("files that no call names (a home folder is not searched)")
        else:
            self._add_files("", MAX_OUTSIDE_GIT, ignored=False)
        if bool(self.heads) != bool(self._previous.heads):
            self.newly_seen.add("")

    def _add_repository(self, prefix: str, old_head: str | None) -> None:
        folder = os.path.normpath(locations.absolute(self.root, prefix))
        submodules = {} if prefix else {p: head for p, head in self._previous.heads.items() if p}

        def add(entry: git.Entry) -> None:
            if entry.submodule:
                head = entry.head_id if entry.head_mode == SUBMODULE_MODE else ""
                submodules.setdefault(f"{prefix}{entry.path}/", head)
            else:
                self._add_entry(prefix + entry.path, entry)

        trusted = self._trusts(folder)
        status = listing.status(folder, add, trusted=trusted, since=self._previous.looked)
        self.heads[prefix] = status.head
        if old_head is not None and old_head != status.head:
            if not git_objects.only_committed_since(folder, old_head):
                self.only_committed = False
            submodules = {**self._add_moved(prefix, old_head, status.head), **submodules}
        for inner, head in submodules.items():
            place = os.path.normpath(locations.absolute(self.root, inner))
            is_ours = repository.git_dir(place) and locations.outermost(place) == self.root
            if is_ours and inner not in self.heads:
                self._add_repository(inner, self._previous.heads.get(inner, head) or None)
        if prefix not in self._previous.heads:
            self.newly_seen.update(e for e in self.ignored if e.startswith(prefix))

    def _add_entry(self, path: str, entry: git.Entry) -> None:
        if entry.kind == "ignored":
            self.ignored.add(path)
        elif entry.kind != "untracked":
            self.dirty[path] = Version.in_git(entry.head_mode, entry.head_id)
            if entry.index_id and "." not in (entry.staged, entry.unstaged):
                self.staged[path] = Version.in_git(entry.head_mode or "100644", entry.index_id)
        elif path.endswith("/") or file_kinds.cache_in(path):  # a folder is another repository
            self.unseen.add(file_kinds.cache_in(path) or path)
        elif not locations.absolute(self.root, path).startswith(self._own_state):
            self.dirty.setdefault(path, ABSENT)

    def _add_moved(self, prefix: str, old: str, new: str) -> dict[str, str]:
        """Note the files in which two commits differ. Returns the submodules, with old commits."""
        submodules = {}
        try:
            for name, was, now in git_objects.differences(
                locations.absolute(self.root, prefix), old, new
            ):
                path = prefix + name
                if SUBMODULE_MODE in (was[0], now[0]):
                    submodules[f"{path}/"] = was[1] if was[0] == SUBMODULE_MODE else ""
                if (
                    len(self.moved) < MAX_LISTED
                    or path in self.dirty
                    or path in self._previous.files
                ):
                    self.moved[path] = Version.in_git(*was), Version.in_git(*now)
        except git.GitError:  # the old commit is gone
            self.newly_seen.add(prefix)
        return submodules

    def _apply_cap(self) -> None:
        """Known files stay listed, then tracked ones, then those of the least crowded folders."""
        if len(self.dirty) <= MAX_LISTED:
            return
        crowds: dict[str, int] = {}
        for path in self.dirty:
            crowds[_top_folder(path)] = crowds.get(_top_folder(path), 0) + 1
        paths = sorted(self.dirty, key=lambda path: crowds[_top_folder(path)])
        paths.sort(key=lambda path: self.dirty[path] is ABSENT)
        paths.sort(key=lambda path: path not in self._previous.files)
        for path in paths[MAX_LISTED:]:
            self.overflowed = self.dirty.pop(path) is not ABSENT or self.overflowed
            self.unseen.add(locations.folder_of(path))
        for folder in sorted(set(map(_top_folder, paths[MAX_LISTED:]))):
            self.left_out.append(f"some of {folder or './'} (over {MAX_LISTED:,} changed files)")

    def _add_ignored(self, *, wanted: bool) -> None:
        limit = len(self.dirty) + MAX_IGNORED
        for path in sorted(self.ignored, key=lambda path: (path.endswith("/"), path)):
            if wanted:
                room = min(MAX_IN_IGNORED_FOLDER, limit - len(self.dirty))
                self._add_files(path, room, ignored=True)
            else:
                self.unseen.add(path)

    def _add_files(self, top: str, room: int, *, ignored: bool) -> None:
        files, skipped, unreached = self._walk(self._recovery, top, room, ignored=ignored)
        builds = _builds_among(skipped, self._recovery, ignored=ignored)
        changed = list(filter(self._has_new_entries, builds))
        files += _strays_in(changed, self._recovery, ignored=ignored)[:MAX_IN_IGNORED_FOLDER]
        for path in files:
            self.dirty.setdefault(path, ABSENT)
        self.unseen.update(skipped)
        self.unseen.update(path if path == top else locations.folder_of(path) for path in unreached)
        if unreached and self._recovery.kind_of(top, ignored=ignored) == recovery.WORK:
            self.left_out.append(f"some of {top or './'} (too many files that git does not track)")
        if not ignored:
            places = (os.path.normpath(locations.absolute(self.root, path)) for path in skipped)
            self.nested = list(filter(repository.git_dir, places))[:MAX_NESTED]

    def _has_new_entries(self, path: str) -> bool:
        """Whether something was put into a folder itself since the last listing."""
        try:
            modified = os.stat(locations.absolute(self.root, path)).st_mtime_ns
        except OSError:
            return False
        return modified > self._searched_at - int(state.FILE_CLOCK_LAG_SECONDS * 1e9)

    def unlisted_in(self, folder: str, room: int) -> list[str]:
        """The files in an absolute folder that the listing has not reached; but for output."""
        path = locations.relative(self.root, folder)
        prefix = path + "/" if path else ""
        tops = [top for top in self.unseen if top.startswith(prefix)]
        if os.path.isabs(prefix) or not prefix:
            room = min(room, MAX_IN_IGNORED_FOLDER)
        if os.path.isabs(prefix) or is_listed(self.unseen, prefix):
            tops = [prefix]
        files: list[str] = []
        for top in tops:
            above = locations.folder_of(top) if os.path.isabs(top) else ""
            judge = recovery.Recovery(above) if above else self._recovery
            ignored = self.is_ignored(top)
            left = room - len(files)
            found, skipped, _ = self._walk(judge, top[len(above) :], left, ignored=ignored)
            builds = _builds_among(skipped, judge, ignored=ignored)
            found += _strays_in(builds, judge, ignored=ignored)[: max(left - len(found), 0)]
            files += [above + path for path in found]
        return files

    def _walk(
        self, judge: recovery.Recovery, top: str, room: int, *, ignored: bool
    ) -> tuple[list[str], list[str], list[str]]:
        """Nearest first: the files; the output and repositories; and what there is no room for."""
        files: list[str] = []
        skipped = []
        paths = [top]
        for visited, path in enumerate(paths):
            is_output = judge.kind_of(path, ignored=ignored) in (recovery.OUTPUT, recovery.BUILT)
            if is_output or locations.absolute(judge.root, path).startswith(self._own_state):
                skipped.append(path)
            elif visited - len(skipped) >= room:
                return files, skipped, paths[visited:]
            elif path and not path.endswith("/"):
                files.append(path)
            elif (children := judge.children(path)) is None:
                skipped.append(path)
            else:
                paths += children
        return files, skipped, []

    def is_ignored(self, path: str) -> bool:
        """Whether git ignores a path, or did before it went."""
        return is_listed(self.ignored, path) or is_listed(self._previous.ignored, path)

    def may_be_output(self, path: str) -> bool:
        """Whether a path that is ignored, or outside git, is or lies in a folder such as `out`."""
        if os.path.isabs(path) or self._may_be_tracked(path):
            return False
        return self._recovery.kind_of(path, ignored=bool(self.heads)) != recovery.WORK

    def is_in_build(self, path: str) -> bool:
        """Whether such a path is or lies in a build folder that is beside its manifest."""
        if not self.may_be_output(path):
            return False
        return self._recovery.kind_of(path, ignored=bool(self.heads)) == recovery.BUILT

    def _may_be_tracked(self, path: str) -> bool:
        """git lists an ignored folder as a whole only if it tracks nothing in it."""
        return bool(self.heads) and not self.is_ignored(path)


def _builds_among(paths: list[str], judge: recovery.Recovery, *, ignored: bool) -> list[str]:
    return [path for path in paths if judge.kind_of(path, ignored=ignored) == recovery.BUILT]


def _strays_in(builds: list[str], judge: recovery.Recovery, *, ignored: bool) -> list[str]:
    """The files in these build folders that may be a person's, notes and scripts first."""
    strays = [stray for folder in builds for stray in judge.stray_files(folder, ignored=ignored)]
    files = [stray for stray in strays if not stray.endswith("/")]
    return sorted(files, key=lambda path: not file_kinds.is_handwritten(path))


def _top_folder(path: str) -> str:
    return path[: path.find("/") + 1]
