"""What git says of a tree and its submodules: the files that are in no commit, and what the
commits since the last look changed."""

from __future__ import annotations

import os
import stat

from common import git, repository, state
from common.paths import is_within
from recipes.engines import file_kinds
from recipes.engines.changes import locations
from recipes.engines.changes.versions import ABSENT, Tree, Version, checkout_mode

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

MOST_UNTRACKED = 10_000
MOST_IGNORED = 1_000
MOST_IN_IGNORED_FOLDER = 200
MOST_SPECIAL = 200
MOST_MODES_CHECKED = 5_000
GIT_SECONDS = 10
_SUBMODULE = "160000"
_EMPTY_TREES = {
    40: "4b825dc642cb6eb9a060e54bf8d69288fbee4904",
    64: "6ef19b41225c5369f1c104d45d8d85efa9b057b53b14b4b9b939dd74decc5321",
}


class Survey:
    """`dirty` has each file that is not as committed, with what HEAD holds. `moved` has what the
    old and the new HEAD hold where they differ. `left_out` names what was too much to list.
    `special`, at a first look, has the tracked files that git could not bring back as they are."""

    def __init__(self, root: str, trusts: Callable[[str], bool]) -> None:
        self.root, self.trusts = root, trusts
        self.heads: dict[str, str] = {}
        self.dirty: dict[str, Version] = {}
        self.moved: dict[str, tuple[Version, Version]] = {}
        self.unmerged: set[str] = set()
        self.ignored: set[str] = set()
        self.unseen: set[str] = set()
        self.left_out: list[str] = []
        self.special: list[str] = []
        self._old_heads: dict[str, str] = {}
        self._untracked: list[str] = []
        self._ignored: list[str] = []

    def take(self, old_heads: dict[str, str], keep_ignored: bool) -> None:
        """Raises GitError."""
        self._old_heads = old_heads
        self._repository("", old_heads.get(""))
        own_state = os.path.realpath(state.path())
        if is_within(own_state, self.root):  # a home folder under git
            inside = locations.relative(self.root, own_state) + "/"
            self.unseen.add(inside)
            self._untracked = [path for path in self._untracked if not path.startswith(inside)]
            self._ignored = [path for path in self._ignored if not path.startswith(inside)]
        self._add_untracked()
        for path in sorted(self._ignored, key=lambda path: (path.endswith("/"), len(path))):
            if keep_ignored:
                self._add_ignored(path)
            else:
                self.unseen.add(path)
        if keep_ignored and not old_heads:
            self._add_special()

    def _add_special(self) -> None:
        """Those whose changes `git status` is told to hide, and those with a mode of their own."""
        try:
            listing = git.git(self.root, "ls-files", "-vz", trusted=True, timeout=GIT_SECONDS)
        except git.GitError:
            return
        tree, usual = Tree(self.root), (checkout_mode(False), checkout_mode(True))
        found = []
        for rank, entry in enumerate(listing.split(b"\0")):
            hidden = entry[:1] in (b"h", b"s", b"S")  # assume-unchanged, skip-worktree
            if hidden or (rank < MOST_MODES_CHECKED and os.name != "nt"):
                path = os.fsdecode(entry[2:])
                info = tree.stat(path)
                odd = info and stat.S_ISREG(info.st_mode) and info.st_mode & 0o7777 not in usual
                if info and (hidden or odd):
                    found.append((not hidden, info.st_mode & 0o77, path))
        self.special = [path for _, _, path in sorted(found)[:MOST_SPECIAL]]

    def _repository(self, prefix: str, old_head: str | None) -> None:
        folder = locations.absolute(self.root, prefix).rstrip(os.sep) or os.sep
        trusted = self.trusts(folder)
        status = git.status(folder, ignored="matching", trusted=trusted, timeout=GIT_SECONDS)
        self.heads[prefix] = status.head
        submodules: dict[str, str] = {}
        for entry in status.entries:
            path = prefix + entry.path
            if entry.kind == "untracked":
                self._untracked.append(path)
            elif entry.kind == "ignored":
                self._ignored.append(path)
            elif entry.submodule:
                submodules[f"{path}/"] = entry.head_id if entry.head_mode == _SUBMODULE else ""
            else:
                self.dirty[path] = Version.in_git(entry.head_mode, entry.head_id)
                if entry.kind == "unmerged":
                    self.unmerged.add(path)
        if old_head is not None and old_head != status.head:
            for path, modes, ids in self.differences(folder, old_head, status.head):
                old, new = map(Version.in_git, modes, ids)
                self.moved[prefix + path] = old, new
                if _SUBMODULE in modes:
                    submodules[f"{prefix}{path}/"] = ids[0] if modes[0] == _SUBMODULE else ""
        for inner, head in self._old_heads.items():
            if not prefix and inner:
                submodules[inner] = head
        for inner, head in submodules.items():
            place = locations.absolute(self.root, inner).rstrip(os.sep)
            ours = repository.git_dir(place) and locations.outermost(place) == self.root
            if ours and inner not in self.heads:
                self._repository(inner, self._old_heads.get(inner, head) or None)

    def differences(
        self, folder: str, old: str, new: str
    ) -> list[tuple[str, list[str], list[str]]]:
        """Each path that differs between two commits, with its two modes and its two ids."""
        empty = _EMPTY_TREES.get(len(old or new), "")
        query = ("-r", "-z", "--raw", "--no-renames", "--no-abbrev", old or empty, new or empty)
        try:
            output = git.git(folder, "diff-tree", *query, "--", trusted=True, timeout=GIT_SECONDS)
        except git.GitTimeout:
            raise
        except git.GitError:  # the old commit is gone
            return []
        fields = os.fsdecode(output).split("\0")
        described = [(about[1:].split(), path) for about, path in zip(fields[::2], fields[1::2])]
        return [(path, about[:2], about[2:4]) for about, path in described]

    def _add_untracked(self) -> None:
        files = []
        for path in self._untracked:
            cache = file_kinds.cache_in(path)
            if cache or path.endswith("/"):  # git lists a repository inside this one as a folder
                self.unseen.add(cache or path)
            else:
                files.append(path)
        if len(files) > MOST_UNTRACKED:
            crowd: dict[str, int] = {}
            for path in files:
                crowd[_top_folder(path)] = crowd.get(_top_folder(path), 0) + 1
            files.sort(key=lambda path: crowd[_top_folder(path)])
            passed_over = {_top_folder(path) for path in files[MOST_UNTRACKED:]}
            self.unseen |= passed_over
            self.left_out += [
                f"{folder or './'} (over {MOST_UNTRACKED:,} untracked files)"
                for folder in sorted(passed_over)
            ]
        for path in files[:MOST_UNTRACKED]:
            self.dirty.setdefault(path, ABSENT)

    def _add_ignored(self, top: str) -> None:
        pending, room = [top], MOST_IN_IGNORED_FOLDER
        while pending:
            path = pending.pop(0)
            place = locations.absolute(self.root, path)
            if file_kinds.is_rebuildable(path) or path in self.unseen:
                self.unseen.add(path)
            elif room <= 0 or len(self.ignored) >= MOST_IGNORED:
                self.unseen.add(top)
                self.left_out.append(f"{top} (too many ignored files)")
                return
            elif not path.endswith("/"):
                self.dirty.setdefault(path, ABSENT)
                self.ignored.add(path)
            elif os.path.lexists(os.path.join(place, ".git")):
                self.unseen.add(path)
            else:
                pending += _entries(place, path, room + 1)
            room -= 1


def _entries(folder: str, prefix: str, most: int) -> list[str]:
    try:
        with os.scandir(folder) as entries:
            return sorted(
                prefix + entry.name + ("/" if entry.is_dir(follow_symlinks=False) else "")
                for _, entry in zip(range(most), entries)
            )
    except OSError:
        return []


def _top_folder(path: str) -> str:
    return path[: path.find("/") + 1]
