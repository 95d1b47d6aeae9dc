"""One state of one file, and the folder of copies that such states refer to."""

from __future__ import annotations

import os
import stat

from common import cpython, state
from recipes.engines.changes import locations

# Where the bytes of a version are.
COPIED = "copy"
IN_GIT = "git"
UNCOPIED = "stat"


class Version:
    """`source` says where the bytes are. `name` is their git blob id, or else size and time."""

    __slots__ = ("mode", "name", "source")

    def __init__(self, source: str, mode: int = 0, name: str = "") -> None:
        self.source = source
        self.mode = mode
        self.name = name

    @classmethod
    def parse(cls, text: str) -> Version:
        """Raises ValueError for what `str` did not write."""
        if text in (ABSENT.source, UNKNOWN.source):
            return UNKNOWN if text else ABSENT
        source, mode, name = str(text).split(" ")
        if source not in (COPIED, IN_GIT, UNCOPIED) or name.strip("0123456789abcdef-") or not name:
            raise ValueError(f"{text!r} is no version of a file")
        return cls(source, int(mode, 8), name)

    @classmethod
    def in_git(cls, mode: str, blob: str) -> Version:
        """From the mode and id that git prints. A submodule is no file."""
        return cls(IN_GIT, int(mode, 8), blob) if mode[:2] in ("10", "12") else ABSENT

    @classmethod
    def uncopied(cls, info: os.stat_result) -> Version:
        return cls(UNCOPIED, info.st_mode, f"{info.st_size}-{info.st_mtime_ns}")

    def __str__(self) -> str:
        return f"{self.source} {self.mode:o} {self.name}" if self.name else self.source

    @property
    def is_link(self) -> bool:
        return stat.S_ISLNK(self.mode)

    def same_mode(self, other: Version) -> bool:
        """git knows only whether a file is executable, and Windows not even that."""
        if self.is_link or other.is_link:
            return self.is_link == other.is_link
        if IN_GIT in (self.source, other.source):
            return os.name == "nt" or not (self.mode ^ other.mode) & stat.S_IXUSR
        return self.mode == other.mode

    def matches(self, other: Version) -> bool:
        """True if the two are known to be the same without reading either."""
        return UNKNOWN not in (self, other) and self.name == other.name and self.same_mode(other)


ABSENT = Version("")
UNKNOWN = Version("?")


def blob_id(data: bytes) -> str:
    """Named as git names it, so that a copy and a committed file compare without being read."""
    digest = cpython.sha1(b"blob %d\0" % len(data))
    digest.update(data)
    return digest.hexdigest()


class Copies:
    """The contents kept for one project, by id. A copy's time is when it was last of use."""

    def __init__(self, root: str) -> None:
        self.folder = os.path.join(locations.project_folder(root), "copies")
        self.added_bytes = 0

    def file(self, name: str) -> str:
        return os.path.join(self.folder, name)

    def keep(self, data: bytes, mode: int) -> Version:
        name = blob_id(data)
        if not self.renew(name) or self.read(name) is None:
            state.write_atomically(self.file(name), data)
            self.added_bytes += len(data)
        return Version(COPIED, mode, name)

    def renew(self, name: str) -> bool:
        try:
            os.utime(self.file(name))
        except FileNotFoundError:
            return False
        return True

    def read(self, name: str) -> bytes | None:
        """None if the copy is gone or damaged."""
        try:
            with open(self.file(name), "rb") as file:
                data = file.read()
        except OSError:
            return None
        return data if blob_id(data) == name else None
