"""Comparing paths, and spelling them as the disk does.

Most disks on macOS and Windows find `Docs` under the name `docs`, and those on macOS also ignore
whether `é` is one character or two. A path that comes from outside is spelled here once. After
that, two paths of one file are equal strings. Only the disk is asked, never the platform: Linux
mounts such disks too, in WSL and in containers.
"""

from __future__ import annotations

import os
import sys

#: A folder -> (the time of its last change, its names, those names by their folded form).
_listings: dict[str, tuple[int, frozenset[str], dict[str, str]]] = {}
_ignoring_case: dict[str, bool] = {}
#: The folders that have a name in one case and not in the other, as most do on Linux.
_minding_case: set[str] = set()


def slashed(path: str) -> str:
    """The path with `/` between its names, on Windows too."""
    return path.replace(os.sep, "/")


def is_within(path: str, folder: str) -> bool:
    """Whether a normalised path is the folder or lies below it. Either separator will do."""
    path = slashed(path)
    folder = slashed(folder)
    return path == folder or path.startswith(folder.rstrip("/") + "/")


def moved(path: str, old_top: str, new_top: str) -> str:
    """The path that has the same place under `new_top` as this one has under `old_top`."""
    return new_top + path[len(old_top) :]


def real_path(path: str) -> str:
    """The one name of a file: absolute, with its links resolved, and spelled as on the disk."""
    return as_on_disk(os.path.realpath(native(path)))


def as_on_disk(path: str) -> str:
    """A normalised absolute path with each name that exists spelled as its folder lists it."""
    drive, rest = os.path.splitdrive(slashed(path))
    if not rest.startswith("/"):
        return path
    spelled = drive.upper() if drive.endswith(":") else drive
    for name in rest.split("/")[1:]:
        spelled += "/" + listed_name(spelled + "/", name)
    if "/" in path:
        return spelled
    return spelled.replace("/", os.sep)


def listed_name(folder: str, name: str) -> str:
    """The entry of a folder that the disk finds under a name; or that name, if it finds none."""
    start = folder.rstrip("/") + "/"
    if name.isascii() and (name == name.swapcase() or start in _minding_case):
        return name
    if not os.path.lexists(start + name):
        return name
    if name.isascii() and not os.path.lexists(start + name.swapcase()):
        if os.path.lexists(start + name):  # it was not deleted just now
            _minding_case.add(start)
        return name
    names, by_folded = _listing(start)
    if name in names:
        return name
    return by_folded.get(folded(name), name)


def _listing(folder: str) -> tuple[frozenset[str], dict[str, str]]:
    """A folder's names, and those by their folded form. It is read again once it has changed."""
    try:
        changed_at = os.stat(folder).st_mtime_ns
        if folder not in _listings or _listings[folder][0] != changed_at:
            names = frozenset(os.listdir(folder))
            _listings[folder] = (changed_at, names, {folded(name): name for name in names})
    except OSError:
        return frozenset(), {}
    return _listings[folder][1:]


def folded(text: str) -> str:
    """What is left of a name or a path where neither case nor Unicode form counts."""
    if text.isascii():
        return text.lower()
    import unicodedata

    return unicodedata.normalize("NFC", text.casefold())


def ignores_case(folder: str) -> bool:
    """Whether the disk ignores the case of names in a folder, which need not exist yet."""
    while folder not in _ignoring_case:
        if name := _name_with_letters(folder):
            _ignoring_case[folder] = listed_name(folder, name.swapcase()) == name
        elif folder == os.path.dirname(folder):
            return False
        else:
            folder = os.path.dirname(folder)
    return _ignoring_case[folder]


def _name_with_letters(folder: str) -> str | None:
    try:
        with os.scandir(folder) as entries:
            names = (entry.name for entry in entries)
            return next(
                (name for name in names if name.isascii() and name != name.swapcase()), None
            )
    except (OSError, ValueError):
        return None


def comparable(path: str) -> str:
    """What is equal for two absolute paths that name one file, even before that file exists."""
    if ignores_case(os.path.dirname(path)):
        return folded(path)
    return path


def would_be_within(path: str, folder: str) -> bool:
    """Like `is_within`, where the folder need not exist, so that the disk cannot spell it."""
    if is_within(path, folder):
        return True
    return is_within(folded(path), folded(folder)) and ignores_case(os.path.dirname(folder))


def native(path: str) -> str:
    """The path as this system's programs take it. On Windows it may come in Git Bash's form."""
    if sys.platform != "win32":
        return path
    return from_git_bash(path, os.environ.get("TEMP", ""))


def from_git_bash(path: str, temp_folder: str) -> str:
    """A Windows path with forward slashes: `/c/work` is `C:/work`, and `/tmp` the temp folder."""
    path = path.replace("\\", "/")
    if not path.startswith("/"):
        return path
    top, _, rest = path.removeprefix("/cygdrive")[1:].partition("/")
    if len(top) == 1 and top.isascii() and top.isalpha():
        return f"{top.upper()}:/{rest}"
    if top == "tmp" and temp_folder:
        return temp_folder.replace("\\", "/").rstrip("/") + path.removeprefix("/tmp")
    return path
