"""The bytes of a version: from the store, or from git as a checkout would write them."""

from __future__ import annotations

import os

from common import git, repository
from recipes.engines.changes import locations
from recipes.engines.changes.limits import MB
from recipes.engines.changes.versions import COPIED, IN_GIT, Copies, blob_id

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

    from recipes.engines.changes.versions import Version

_SECONDS = 60
_AT_ONCE = 20 * MB
_CONVERTING = ("filter", "ident", "working-tree-encoding", "eol")


class Contents:
    """Reads one tree's versions. After `expect`, many files cost a few git calls, not one each."""

    def __init__(self, root: str, trusts: Callable[[str], bool]) -> None:
        self._root = root
        self._trusts = trusts
        self._copies = Copies(root)
        self._holders: dict[str, str] = {}
        self._sizes: dict[str, dict[str, int]] = {}
        self._plain: set[str] = set()
        self._fetched: dict[str, bytes] = {}

    def expect(self, wanted: Iterable[tuple[str, Version]]) -> None:
        by_holder: dict[str, list[tuple[str, Version]]] = {}
        for path, version in wanted:
            if version.source == IN_GIT:
                by_holder.setdefault(self._holder(path), []).append((path, version))
        self._plain.clear()
        for holder, versions in by_holder.items():
            names = "".join(f"{version.name}\n" for _, version in versions).encode()
            try:
                rows = self._git(holder, "cat-file", "--batch-check", stdin=names).splitlines()
                self._plain |= self._unconverted(holder, [path for path, _ in versions])
            except git.GitError:
                continue
            found = (row.decode().split() for row in rows)
            self._sizes[holder] = {row[0]: int(row[2]) for row in found if row[1] == "blob"}

    def has(self, path: str, version: Version) -> bool:
        """For a version that is expected."""
        if version.source == IN_GIT:
            return version.name in self._sizes.get(self._holder(path), ())
        return version.source == COPIED and self._copies.read(version.name) is not None

    def read(self, path: str, version: Version) -> bytes | None:
        """None if there is no such file, or its bytes are not to be had."""
        if version.source != IN_GIT:
            return self._copies.read(version.name) if version.source == COPIED else None
        holder = self._holder(path)
        try:
            if path in self._plain and self.has(path, version):
                return self._fetch(holder, version.name)
            converted = ["--filters", f"--path={self._inside(holder, path)}"]
            how = ["blob"] if version.is_link else converted
            return self._git(holder, "cat-file", *how, version.name)
        except git.GitError:
            return None

    def same(self, path: str, one: Version, other: Version) -> bool:
        """A file on disk and its blob differ where a checkout converts it."""
        if one.matches(other):
            return True
        if {one.source, other.source} != {COPIED, IN_GIT} or not one.same_mode(other):
            return False
        if path in self._plain and len(one.name) == len(other.name):
            return False
        committed, copy = (one, other) if one.source == IN_GIT else (other, one)
        data = self.read(path, committed)
        return data is not None and blob_id(data) == copy.name

    def _fetch(self, holder: str, name: str) -> bytes | None:
        """This blob, and with it those that are expected next."""
        if name not in self._fetched:
            sizes = self._sizes[holder]
            room = _AT_ONCE
            batch: list[str] = []
            names = list(sizes)
            for coming in names[names.index(name) :]:
                room -= sizes[coming]
                if batch and room < 0:
                    break
                batch.append(coming)
            output = self._git(holder, "cat-file", "--batch", stdin="\n".join(batch).encode())
            self._fetched = {}
            position = 0
            for coming in batch:
                start = output.index(b"\n", position) + 1
                if output[position:start].split()[1] == b"blob":
                    self._fetched[coming] = output[start : start + sizes[coming]]
                    start += sizes[coming] + 1
                position = start
        return self._fetched.get(name)

    def _unconverted(self, holder: str, paths: list[str]) -> set[str]:
        query = ("config", "--get-regexp", r"^core\.(autocrlf|eol)$")
        values = set(self._git(holder, *query, ok=(0, 1)).lower().split())
        if os.name == "nt" or values - {b"core.autocrlf", b"core.eol", b"false", b"input", b"lf"}:
            return set()
        inside = {self._inside(holder, path): path for path in paths}
        listed = os.fsencode("\0".join(inside))
        output = self._git(holder, "check-attr", "-z", "--stdin", *_CONVERTING, stdin=listed)
        fields = os.fsdecode(output).split("\0")
        plain = ("unspecified", "unset", "lf")
        converted = {path for path, value in zip(fields[::3], fields[2::3]) if value not in plain}
        return {path for name, path in inside.items() if name not in converted}

    def _git(
        self, holder: str, *arguments: str, stdin: bytes = b"", ok: tuple[int, ...] = (0,)
    ) -> bytes:
        trusted = self._trusts(holder)
        return git.git(holder, *arguments, trusted=trusted, timeout=_SECONDS, stdin=stdin, ok=ok)

    def _holder(self, path: str) -> str:
        """The repository whose objects hold the file: the root, or a submodule."""
        folder = path.rpartition("/")[0]
        if folder not in self._holders:
            found = repository.find_root(locations.absolute(self._root, folder))
            inner = found and locations.outermost(found) == self._root
            self._holders[folder] = found if found and inner else self._root
        return self._holders[folder]

    def _inside(self, holder: str, path: str) -> str:
        return locations.relative(holder, locations.absolute(self._root, path))
