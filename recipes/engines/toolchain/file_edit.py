"""A file before and after the agent's change, and which of its lines the change touched."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import NamedTuple

from recipes.engines.file_kinds import is_own_source

BOM = b"\xef\xbb\xbf"
_MAX_DIFFED_LINES = 3000  # difflib is quadratic at worst
_BINARY_SNIFF_BYTES = 8000
_HEADER_BYTES = 1000
_GENERATED = re.compile(rb"(?im)^\W+.*(?:@generated\b|generated .*\bdo not (?:edit|modify))")

LineSpan = tuple[int, int]  # lines from 0, the end not included


class ChangedLines(NamedTuple):
    """Some earlier lines, and the lines that replaced them. Either span may be empty."""

    old: LineSpan
    new: LineSpan


class FileEdit:
    """The agent's change to one file.

    `path` is absolute. A moved file was at `origin`. A deleted one has an empty `after`.
    """

    def __init__(
        self, path: str, fetch_before: Callable[[], bytes | None], after: bytes, origin: str = ""
    ) -> None:
        self.path = path
        self.after = after
        self.origin = origin or path
        self._fetch_before = fetch_before

    @classmethod
    def unchanged(cls, path: str) -> FileEdit:
        """The edit that leaves a file as it is now."""
        content = read_bytes(path) or b""
        return cls(path, lambda: content, content)

    def with_content(self, content: bytes) -> FileEdit:
        """The edit from the same earlier content to another new one."""
        return FileEdit(self.path, lambda: self.before, content, self.origin)

    @cached_property
    def before(self) -> bytes | None:
        """What the file held, or None if it is new. It is fetched late, as it may take git."""
        return self._fetch_before()

    @cached_property
    def old_lines(self) -> list[bytes]:
        return split_lines(self.before or b"")

    @cached_property
    def lines(self) -> list[bytes]:
        return split_lines(self.after)

    @cached_property
    def hunks(self) -> list[ChangedLines]:
        """The places where the lines differ, in order."""
        head = _common_length(self.old_lines, self.lines)
        tail = _common_length(reversed(self.old_lines[head:]), reversed(self.lines[head:]))
        old = self.old_lines[head : len(self.old_lines) - tail]
        new = self.lines[head : len(self.lines) - tail]
        if min(len(old), len(new)) > _MAX_DIFFED_LINES:
            return _rough_diff(old, new, offset=head)
        return _diff(old, new, offset=head)

    @cached_property
    def written_lines(self) -> set[int]:
        """The numbers, from 0, of the lines that the agent wrote."""
        numbers: set[int] = set()
        for hunk in self.hunks:
            numbers.update(range(*hunk.new))
        return numbers


def is_source(name: str, content: bytes = b"") -> bool:
    """Whether a file is no dependency, lockfile, generated code or binary.

    `name` is its path from the top of the project, with `/`.
    """
    if not is_own_source(name):
        return False
    is_binary = b"\0" in content[:_BINARY_SNIFF_BYTES]
    return not is_binary and not _GENERATED.search(content[:_HEADER_BYTES])


def read_bytes(path: str) -> bytes | None:
    """A file's content, or None if it cannot be read."""
    try:
        with open(path, "rb") as file:
            return file.read()
    except OSError:
        return None


def split_lines(content: bytes) -> list[bytes]:
    """The lines, without their ends or a BOM, so that neither counts as a change."""
    lines = content.removeprefix(BOM).replace(b"\r\n", b"\n").split(b"\n")
    if not lines[-1]:
        lines.pop()
    return lines


def _diff(old: list[bytes], new: list[bytes], offset: int) -> list[ChangedLines]:
    from difflib import SequenceMatcher  # slow to import, and most edits are never compared

    hunks = []
    for kind, old_start, old_end, start, end in SequenceMatcher(None, old, new).get_opcodes():
        if kind != "equal":
            old_span = (offset + old_start, offset + old_end)
            hunks.append(ChangedLines(old_span, (offset + start, offset + end)))
    return hunks


def _rough_diff(old: list[bytes], new: list[bytes], offset: int) -> list[ChangedLines]:
    """In linear time: each line that occurs nowhere in `old` counts as inserted."""
    known = set(old)
    return [
        ChangedLines((number, number), (number, number + 1))
        for number, line in enumerate(new, offset)
        if line not in known
    ]


def _common_length(one: Iterable[bytes], other: Iterable[bytes]) -> int:
    """How many lines the two start with in common."""
    length = 0
    for left, right in zip(one, other):
        if left != right:
            break
        length += 1
    return length
