"""Finds the files in a build folder, such as `dist`, that the build does not account for.

A build accounts for a file if only tools write that type, if it is a copy of one of the project's
sources, or if it was written at the same time as other built files. The rest may be a person's.
"""

from __future__ import annotations

import bisect
import filecmp
import os

from recipes.engines import file_kinds

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

#: Of a build folder, and of the sources beside it. The nearest come first.
MAX_ENTRIES = 20_000
#: How far apart one step of a build writes its files.
_STEP_SECONDS = 2
#: The same in a subfolder that a tool fills, where people seldom put anything.
_BUILD_SECONDS = 60
#: Nobody writes a longer script or stylesheet by hand, or one with a longer line.
_MAX_HANDWRITTEN_BYTES = 200_000
_MAX_HANDWRITTEN_LINE = 1_000


def stray_files(folder: str, check_time: Callable[[], None]) -> list[str]:
    """The paths below an absolute folder that its build does not account for, nearest first.

    A repository, or a folder that cannot be read, is given as a whole, with a final "/".
    """
    if os.path.lexists(f"{folder}/{file_kinds.CACHE_TAG}"):
        return _notes_at_the_top(folder)
    build = _Build(folder, check_time)
    suspects = [path for path in build.times if not build.shows_as_output(path)]
    if suspects:
        sources = _Sources(os.path.dirname(folder), check_time)
        suspects = [path for path in suspects if not sources.explain(f"{folder}/{path}")]
    return suspects + build.closed_folders


def _notes_at_the_top(folder: str) -> list[str]:
    """In a folder that its tool has tagged as a cache, the tag accounts for all else."""
    try:
        names = sorted(os.listdir(folder))
    except OSError:
        return [""]
    notes = filter(file_kinds.is_handwritten, names)
    return [name for name in notes if not file_kinds.is_tools_file(name)]


def _walk(
    top: str, enters: Callable[[str], bool], check_time: Callable[[], None]
) -> Iterator[tuple[str, list[os.DirEntry[str]] | None]]:
    """Each folder with its entries, nearest first. They are None if it cannot be read.

    `enters` says of a subfolder, by its absolute path, whether to walk it.
    """
    folders = [""]
    room = MAX_ENTRIES
    for folder in folders:
        check_time()
        try:
            with os.scandir(f"{top}/{folder}") as listing:
                entries = list(listing)
        except FileNotFoundError:
            continue
        except OSError:
            yield folder, None
            continue
        yield folder, entries
        room -= len(entries)
        if room <= 0:
            return
        if not folder or not _is_repository(entries):
            inner = [entry for entry in entries if entry.is_dir(follow_symlinks=False)]
            folders += [f"{folder}{entry.name}/" for entry in inner if enters(entry.path)]


def _is_repository(entries: list[os.DirEntry[str]]) -> bool:
    return any(entry.name == ".git" for entry in entries)


def _is_tools_folder(folder: str) -> bool:
    name = os.path.basename(folder)
    return file_kinds.is_generated_name(name) or name in file_kinds.FOLDERS_IN_BUILDS


class _Build:
    """What a build folder itself shows of who wrote its files."""

    def __init__(self, folder: str, check_time: Callable[[], None]) -> None:
        self._folder = folder
        #: {each file whose name does not settle it: when it was written}
        self.times: dict[str, float] = {}
        self.closed_folders: list[str] = []
        self._built_times: list[float] = []
        self._filled_subfolders: set[str] = set()
        self._tools_folders: tuple[str, ...] = ()
        for inner, entries in _walk(folder, lambda path: not _is_tools_folder(path), check_time):
            if entries is None or _is_repository(entries):
                self.closed_folders.append(inner)
            elif any(entry.name in file_kinds.TOOL_FOLDER_MARKERS for entry in entries):
                self._tools_folders += (inner,)
            elif not inner.startswith(self._tools_folders):
                for entry in entries:
                    self._add(inner + entry.name, entry)
        self._built_times.sort()

    def _add(self, path: str, entry: os.DirEntry[str]) -> None:
        try:
            time = entry.stat(follow_symlinks=False).st_mtime
        except OSError:  # a running build has removed it
            return
        if entry.is_file(follow_symlinks=False):
            is_built = file_kinds.is_tools_file(entry.name)
            if not is_built:
                self.times[path] = time
        else:
            is_built = _is_tools_folder(entry.path)
        if is_built or file_kinds.is_web_file(entry.name):
            self._built_times.append(time)
            self._filled_subfolders.add(_subfolder_of(path))

    def shows_as_output(self, path: str) -> bool:
        if file_kinds.is_dataset(path):
            return False
        subfolder = _subfolder_of(path)
        is_in_filled = bool(subfolder) and subfolder in self._filled_subfolders
        has_page = _stem(path) + ".html" in self.times  # a site's text form of that page
        if file_kinds.is_handwritten(path) and not is_in_filled and not has_page:
            return False
        seconds = _BUILD_SECONDS if is_in_filled else _STEP_SECONDS
        first = bisect.bisect_left(self._built_times, self.times[path] - seconds)
        last = bisect.bisect_right(self._built_times, self.times[path] + seconds)
        if not file_kinds.is_web_file(path):
            return last > first
        has_company = last - first > 1  # its own time is among them
        is_only_product = len(self._built_times) == 1
        return has_company or is_only_product or _is_bundle(f"{self._folder}/{path}")


def _subfolder_of(path: str) -> str:
    """The first folder of a path, with its "/"; or nothing."""
    return path[: path.find("/") + 1]


def _is_bundle(file: str) -> bool:
    try:
        with open(file, "rb") as opened:
            data = opened.read(_MAX_HANDWRITTEN_BYTES + 1)
    except OSError:
        return False
    longest_line = max(map(len, data.split(b"\n")))
    return len(data) > _MAX_HANDWRITTEN_BYTES or longest_line > _MAX_HANDWRITTEN_LINE


class _Sources:
    """The files of the project that a build folder lies in, without any output."""

    def __init__(self, project: str, check_time: Callable[[], None]) -> None:
        self._check_time = check_time
        self._by_stem: dict[str, list[str]] = {}
        for _, entries in _walk(project, _may_hold_sources, check_time):
            for entry in entries or ():
                if entry.is_file(follow_symlinks=False):
                    self._by_stem.setdefault(_stem(entry.name), []).append(entry.path)

    def explain(self, file: str) -> bool:
        """Whether a build has copied or compiled one of them into this file."""
        self._check_time()
        name = os.path.basename(file)
        for source in self._by_stem.get(_stem(name), ()):
            if os.path.basename(source) != name:
                if file_kinds.is_compiled_from(name, source):
                    return True
            elif _is_mirrored(file, source) or _has_same_bytes(file, source):
                return True
        return False


def _may_hold_sources(folder: str) -> bool:
    name = os.path.basename(folder)
    if name == ".git" or file_kinds.is_generated_name(name):
        return False
    is_build = file_kinds.is_beside_its_manifest(folder)
    return not is_build and not file_kinds.may_hold_output(name, ignored=False)


def _stem(name: str) -> str:
    return os.path.splitext(name)[0]


def _is_mirrored(file: str, source: str) -> bool:
    """Whether their folders have one name, as with `build/lib/app/a.py` and `src/app/a.py`."""
    folders = {os.path.basename(os.path.dirname(path)) for path in (file, source)}
    return len(folders) == 1 and not file_kinds.is_dataset(file)


def _has_same_bytes(first: str, second: str) -> bool:
    try:
        return filecmp.cmp(first, second, shallow=False)
    except OSError:
        return False
