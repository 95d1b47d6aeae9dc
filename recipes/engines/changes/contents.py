"""The bytes of a version: from the store, or from git as a checkout would write them."""

from __future__ import annotations

from common import git, repository
from common.git_objects import Blobs
from recipes.engines.changes import locations
from recipes.engines.changes.versions import COPIED, IN_GIT, Copies, Version, blob_id

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable


class Contents:
    """Reads one tree's versions. After `expect`, many files cost a few git calls, not one each."""

    def __init__(self, root: str, trusts: Callable[[str], bool]) -> None:
        self._root = root
        self._trusts = trusts
        self._copies = Copies(root)
        self._holders: dict[str, Blobs] = {}

    def expect(self, wanted: Iterable[tuple[str, Version]]) -> None:
        by_holder: dict[Blobs, list[tuple[str, str]]] = {}
        for path, version in wanted:
            if version.source == IN_GIT:
                blobs, inside = self._locate(path)
                by_holder.setdefault(blobs, []).append((inside, version.name))
        for blobs, pairs in by_holder.items():
            try:
                blobs.expect(pairs)
            except git.GitError:  # then `has` says no
                continue

    def has(self, path: str, version: Version) -> bool:
        """For a version that is expected."""
        if version.source == IN_GIT:
            return version.name in self._locate(path)[0].sizes
        return self.read(path, version) is not None

    def read(self, path: str, version: Version) -> bytes | None:
        """None if there is no such file, or its bytes are not to be had."""
        if version.source != IN_GIT:
            return self._copies.read(version.name) if version.source == COPIED else None
        blobs, inside = self._locate(path)
        try:
            return blobs.read(inside, version.name, is_link=version.is_link)
        except git.GitError:
            return None

    def same(self, path: str, one: Version, other: Version) -> bool:
        """Unlike `Version.matches`, it allows for a checkout's filters and line ends."""
        if {one.source, other.source} != {COPIED, IN_GIT} or one.name == other.name:
            return one.matches(other)
        blobs, inside = self._locate(path)
        if inside in blobs.unconverted and len(one.name) == len(other.name):
            return False
        committed, copy = (one, other) if one.source == IN_GIT else (other, one)
        data = self.read(path, committed)
        return data is not None and blob_id(data) == copy.name and one.same_mode(other)

    def _locate(self, path: str) -> tuple[Blobs, str]:
        """The repository whose objects hold a file, the root or a submodule; and its path there."""
        folder = locations.absolute(self._root, locations.folder_of(path))
        if folder not in self._holders:
            found = repository.find_root(folder)
            top = found if found and locations.outermost(found) == self._root else self._root
            if top not in self._holders:
                self._holders[top] = Blobs(top, trusted=self._trusts(top))
            self._holders[folder] = self._holders[top]
        blobs = self._holders[folder]
        return blobs, locations.relative(blobs.root, locations.absolute(self._root, path))
