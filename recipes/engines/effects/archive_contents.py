"""What unpacking an archive does to each file, found by reading the archive.

It reads zip files, and tar files with any compression that this Python knows.
"""

from __future__ import annotations

import io
import os
import tarfile
import time
import zipfile
from collections.abc import Callable, Iterator
from functools import partial
from typing import IO, NamedTuple

from recipes.engines.effects.archives import tar_arguments
from recipes.engines.effects.deadline import Deadline, OutOfTime
from recipes.engines.effects.effect import CREATE, OVERWRITE, Effect, Extraction
from recipes.engines.file_kinds import GENERATED_FOLDERS
from recipes.engines.shell.arguments import words
from recipes.engines.shell.command import Command, join_path
from recipes.engines.shell.pathname_expansion import matches
from recipes.engines.shell.unknown import is_known

MAX_SECONDS = 1.5
_READ_BYTES = 1 << 20
#: What they print is the archive that they are given, at most with its compression taken off.
_PASS_ON = words("cat pv zcat gzcat gzip gunzip pigz bzcat bzip2 bunzip2 xzcat xz unxz")


class _Member(NamedTuple):
    """A file or a link in an archive. `open` gives None for a link."""

    name: str
    size: int
    modified: float
    open: Callable[[], IO[bytes] | None]


class Unpacked:
    """What an extraction comes to.

    effects:  one for each file that it would make, or replace with other bytes. A new folder at
              the top has one for all its files, and generated folders are left out.
    unread:   if the time ran out, the folders that it was seen to fill. More may change in them.
    """

    def __init__(self) -> None:
        self.effects: list[Effect] = []
        self.unread: list[str] = []


def unpack(extraction: Extraction) -> Unpacked:
    """Compare an archive with the folder that it goes to, once for all recipes."""
    command = extraction.command
    key = ("unpacked", (command.index, command.cwd, *command.argv))
    if key not in command.script.cache:
        command.script.cache[key] = _compare(extraction)
    unpacked: Unpacked = command.script.cache[key]
    return unpacked


def _compare(extraction: Extraction) -> Unpacked:
    unpacked = Unpacked()
    folder = extraction.path
    if folder is None or not os.path.isdir(folder):
        return unpacked
    deadline = Deadline(MAX_SECONDS)
    kinds: dict[str, str] = {}  # of two members with one name, the later stays
    try:
        for member in _members(extraction, deadline):
            deadline.check()
            name = _name_on_disk(member.name, extraction)
            parts = name.split("/")
            if not os.path.lexists(f"{folder}/{parts[0]}"):
                kinds[parts[0]] = CREATE
            elif name and GENERATED_FOLDERS.isdisjoint(parts):
                kinds[name] = OVERWRITE  # until it is seen to be harmless
                kinds[name] = _effect_on(f"{folder}/{name}", member, extraction)
    except OutOfTime:
        tops = {name.partition("/")[0] for name in kinds if "/" in name}
        unpacked.unread = [join_path(folder, "./" + top) for top in sorted(tops)]
    except Exception:  # each format has its own errors. The program stops at the damage too
        pass
    for name, kind in kinds.items():
        if kind:
            effect = Effect(kind, f"{extraction.name}/{name}", extraction.command)
            effect.replaces_link = extraction.replaces_link
            unpacked.effects.append(effect)
    return unpacked


def _effect_on(file: str, member: _Member, extraction: Extraction) -> str:
    """CREATE, OVERWRITE, or nothing if the file's bytes stay."""
    if not os.path.lexists(file):
        return CREATE
    if not os.path.isfile(file):
        return ""
    if extraction.only_newer and os.path.getmtime(file) >= member.modified:
        return ""
    return "" if _has_same_bytes(file, member) else OVERWRITE


def _has_same_bytes(file: str, member: _Member) -> bool:
    if os.path.getsize(file) != member.size or not os.access(file, os.R_OK):
        return False
    packed = member.open()
    if packed is None:
        return False
    with packed, open(file, "rb") as present:
        while chunk := present.read(_READ_BYTES):
            if chunk != packed.read(len(chunk)):
                return False
    return True


def _name_on_disk(name: str, extraction: Extraction) -> str:
    """Where a member goes, from the extraction's folder. Empty if it is left out."""
    parts = [part for part in name.split("/") if part not in ("", "..")]
    plain = _plain(name)
    if extraction.wanted and not any(_selects(one, plain) for one in extraction.wanted):
        return ""
    if _is_excluded(plain, extraction.excluded):
        return ""
    if extraction.flattens:
        parts = parts[-1:]
    return _plain("/".join(parts[extraction.stripped :]))


def _plain(name: str) -> str:
    return "/".join(part for part in name.split("/") if part not in ("", "."))


def _selects(pattern: str, name: str) -> bool:
    """Whether a name or a pattern stands for this member, or for a folder that it lies in."""
    pattern = _plain(pattern) or "*"
    return pattern == name or matches(pattern, name) or matches(pattern + "/*", name)


def _is_excluded(name: str, patterns: tuple[str, ...]) -> bool:
    """A pattern may start at any folder."""
    return any(_selects(one, name) or _selects("*/" + one, name) for one in patterns)


def _members(extraction: Extraction, deadline: Deadline) -> Iterator[_Member]:
    """Of an archive that cannot be seen, such as a download, those that the command names."""
    command = extraction.command
    feeders = command.upstream() if extraction.archive == "-" else []
    if feeders and feeders[0].name in ("tar", "bsdtar"):
        return _members_packed_by(feeders[0])
    file = _archive_file(extraction, feeders)
    if file and os.path.isfile(file):
        return _members_in(file, deadline)
    return (_Member(name, -1, time.time(), lambda: None) for name in extraction.wanted)


def _archive_file(extraction: Extraction, feeders: list[Command]) -> str | None:
    """The archive's path: as an argument, after `<`, or at the start of a pipeline."""
    if extraction.archive != "-":
        return extraction.command.path(extraction.archive)
    if any(feeder.name not in _PASS_ON for feeder in feeders):
        return None
    first = [extraction.command, *feeders][-1]
    names = [word for word in first.args if not word.startswith("-")] if feeders else []
    if first.stdin and first.stdin.file:
        names.append(first.stdin.file)
    return first.path(names[0]) if names else None


class _TimedFile(io.FileIO):
    """Skipping one member of a compressed archive can take long, so each read checks the time."""

    def __init__(self, file: str, deadline: Deadline) -> None:
        super().__init__(file)
        self._deadline = deadline

    def read(self, size: int | None = -1, /) -> bytes:
        self._deadline.check()
        return super().read(size)


def _members_in(file: str, deadline: Deadline) -> Iterator[_Member]:
    with _TimedFile(file, deadline) as opened:
        try:
            tar = tarfile.open(fileobj=opened)  # noqa: SIM115 (it owns no file)
        except tarfile.TarError:  # tar comes first, as one that ends with a zip file passes for it
            yield from _members_of_zip(zipfile.ZipFile(opened))
        else:
            yield from _members_of_tar(tar)


def _members_of_tar(tar: tarfile.TarFile) -> Iterator[_Member]:
    for info in tar:
        if info.isfile():
            yield _Member(info.name, info.size, info.mtime, partial(tar.extractfile, info))
        elif not info.isdir():
            yield _Member(info.name, -1, info.mtime, lambda: None)


def _members_of_zip(archive: zipfile.ZipFile) -> Iterator[_Member]:
    for info in archive.infolist():
        if not info.is_dir():
            modified = time.mktime((*info.date_time, 0, 0, -1))
            yield _Member(info.filename, info.file_size, modified, partial(_open, archive, info))


def _open(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> IO[bytes] | None:
    try:
        return archive.open(info)
    except RuntimeError:  # it is encrypted, or its compression is unknown
        return None


def _members_packed_by(packer: Command) -> Iterator[_Member]:
    """The files that `tar c` sends down a pipe."""
    arguments = tar_arguments(packer)
    folder = packer.path(os.path.join(".", *arguments.values("-C", "--directory")))
    if folder is None or not is_known(folder) or not arguments.has("-c", "--create"):
        return
    excluded = tuple(arguments.values("--exclude"))
    names = list(arguments.operands)
    for name in names:
        file = os.path.join(folder, name)
        if _is_excluded(_plain(name), excluded):
            continue
        if os.path.isdir(file) and not os.path.islink(file):
            names += [f"{name}/{inner}" for inner in os.listdir(file)]
        elif os.path.isfile(file):
            info = os.stat(file)
            yield _Member(name, info.st_size, info.st_mtime, partial(io.FileIO, file))
