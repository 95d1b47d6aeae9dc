"""Can these bytes be had back? The guard, the record and worktree removal all ask here.

They can if git holds those very bytes, if there is evidence that they are a tool's output, or if
they are the agent's own and the store has a copy. That git ignores a file is no evidence.
"""

from __future__ import annotations

import os

from common import git_objects
from common.file_tree import FileTree
from recipes.engines import file_kinds
from recipes.engines.changes import locations
from recipes.engines.changes.limits import MB

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

# What the evidence says of a path that git does not track.
WORK = "work"
EITHER = "either"  # it lies in a folder with a name such as `out` or `bin`, and that is all
BUILT = "built"  # the folder also lies beside the manifest of a tool that fills it
OUTPUT = "output"

SMALL_BYTES = MB


def never(path: str) -> bool:
    return False


class Recovery:
    """Judges the untracked and ignored paths of one tree. A folder's path ends in "/".

    tracks:       whether git tracks anything in a folder, which then is no output.
    agent_owns:   whether a file, by its absolute path, is the agent's own and in the store.
    store_holds:  whether the store has its present bytes.
    check_time:   raises when the search has taken too long.
    """

    def __init__(
        self,
        root: str,
        *,
        tracks: Callable[[str], bool] = never,
        agent_owns: Callable[[str], bool] = never,
        store_holds: Callable[[str], bool] = never,
        check_time: Callable[[], None] = lambda: None,
    ) -> None:
        self.root = root
        self._tracks = tracks
        self._agent_owns = agent_owns
        self._store_holds = store_holds
        self._check_time = check_time
        self._folder_kinds: dict[tuple[str, bool], str] = {}
        self._stray_files: dict[str, dict[str, None]] = {}

    def lost_with(self, path: str, *, ignored: bool) -> Iterator[str]:
        """The files at or below a path that nothing could give back.

        A repository, or a folder that cannot be read, is given as a whole.
        """
        kind = self.kind_of(path, ignored=ignored)
        if kind == OUTPUT:
            yield from self._editable_clones(path)
            return
        if kind == BUILT:
            for stray in self.stray_files(path, ignored=ignored):
                self._check_time()
                if stray.endswith("/") or self._is_lost(stray, kind, ignored=ignored):
                    yield stray
            return
        if path and not path.endswith("/"):
            if self._is_lost(path, kind, ignored=ignored):
                yield path
            return
        self._check_time()
        children = self.children(path)
        if children is None:
            yield path
        for child in children or ():
            yield from self.lost_with(child, ignored=ignored)

    def stray_files(self, path: str, *, ignored: bool) -> list[str]:
        """What no build accounts for, at or below a path whose kind is BUILT."""
        from recipes.engines.changes import build_folders

        top = path
        while self.kind_of(locations.folder_of(top), ignored=ignored) == BUILT:
            top = locations.folder_of(top)
        if top not in self._stray_files:
            folder = locations.absolute(self.root, top.rstrip("/"))
            found = build_folders.stray_files(folder, self._check_time)
            self._stray_files[top] = dict.fromkeys(top + stray for stray in found)
        if path.endswith("/"):
            return [stray for stray in self._stray_files[top] if stray.startswith(path)]
        return [path] if path in self._stray_files[top] else []

    def _editable_clones(self, path: str) -> list[str]:
        """The repositories that `pip install -e` has cloned into a virtual environment."""
        if not os.path.isfile(locations.absolute(self.root, path + "pyvenv.cfg")):
            return []
        return [one for one in self.children(path + "src/") or () if self.children(one) is None]

    def children(self, folder: str) -> list[str] | None:
        """The paths in a folder. None if it is a repository, or cannot be read."""
        try:
            with os.scandir(locations.absolute(self.root, folder)) as entries:
                names = [e.name + ("/" if e.is_dir(follow_symlinks=False) else "") for e in entries]
        except (FileNotFoundError, NotADirectoryError):
            return []
        except OSError:
            return None
        if folder and (".git" in names or ".git/" in names):
            return None
        return sorted(folder + name for name in names)

    def kind_of(self, path: str, *, ignored: bool) -> str:
        """WORK, EITHER, BUILT or OUTPUT."""
        if path.endswith("/") or not path:
            if (path, ignored) not in self._folder_kinds:
                self._folder_kinds[path, ignored] = self._kind_of_folder(path, ignored=ignored)
            return self._folder_kinds[path, ignored]
        if file_kinds.is_output_file(os.path.basename(path), ignored=ignored):
            return OUTPUT
        return self.kind_of(locations.folder_of(path), ignored=ignored)

    def _kind_of_folder(self, folder: str, *, ignored: bool) -> str:
        if not folder:
            return WORK
        outer = self.kind_of(locations.folder_of(folder), ignored=ignored)
        place = locations.absolute(self.root, folder.rstrip("/"))
        name = os.path.basename(place)
        if outer == OUTPUT or file_kinds.is_generated_name(name):
            return OUTPUT
        if any(os.path.lexists(os.path.join(place, m)) for m in file_kinds.TOOL_FOLDER_MARKERS):
            return BUILT if _is_tagged_build(place) else OUTPUT
        if outer == BUILT or not file_kinds.may_hold_output(name, ignored=ignored):
            return outer
        if self._tracks(folder):
            return outer
        if file_kinds.holds_packages(place):
            return OUTPUT
        return BUILT if file_kinds.is_beside_its_manifest(place) else EITHER

    def _is_lost(self, path: str, kind: str, *, ignored: bool) -> bool:
        file = locations.absolute(self.root, path)
        if not file_kinds.has_content(file, ignored=ignored) or self._agent_owns(file):
            return False
        if kind == BUILT:
            return file_kinds.is_dataset(path) or not self._store_holds(file)
        if kind == WORK or file_kinds.is_data_name(os.path.basename(path)):
            return True
        if file_kinds.is_build_product(path):
            return False
        return os.path.getsize(file) > SMALL_BYTES or not self._store_holds(file)


def _is_tagged_build(folder: str) -> bool:
    """Whether it is one like Cargo's `target`: tagged as a cache, yet a place where people work."""
    is_tagged = os.path.lexists(os.path.join(folder, file_kinds.CACHE_TAG))
    return is_tagged and file_kinds.is_beside_its_manifest(folder)


def hidden_edits(root: str, paths: list[str], *, trusted: bool) -> list[str]:
    """The files under `paths`, or anywhere, that `git status` may take for clean though a checkout
    would not give their bytes back. Raises GitError."""
    suspects = git_objects.overlooked_files(root, paths)
    if not suspects:
        return []
    tree = FileTree(root)
    blobs = git_objects.Blobs(root, trusted=trusted)
    edited = suspects[git_objects.MAX_PATHSPECS :]  # too many to check
    for path, (_, blob_id) in git_objects.staged(root, suspects[: git_objects.MAX_PATHSPECS]):
        info = tree.stat(path)
        stored = blobs.read(path, blob_id, is_link=os.path.islink(os.path.join(root, path)))
        if info and (stored is None or stored != tree.read(path, info, len(stored))):
            edited.append(path)
    return edited
