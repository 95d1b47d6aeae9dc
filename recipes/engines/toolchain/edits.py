"""A file before and after the agent's change, and which of its lines the change touched."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property

from recipes.engines.file_kinds import is_own_source

BOM = b"\xef\xbb\xbf"
_MAX_DIFFED_LINES = 3000  # difflib is quadratic at worst

Span = tuple[int, int]  # lines from 0, the end not included

_GENERATED = re.compile(rb"(?im)^\W+.*(?:@generated\b|generated .*\bdo not (?:edit|modify))")


class Edit:
    """`path` is absolute. A moved file was at `origin`. A deleted one has an empty `after`."""

    def __init__(
        self, path: str, fetch_before: Callable[[], bytes | None], after: bytes, origin: str = ""
    ) -> None:
        self.path, self.after, self.origin = path, after, origin or path
        self._fetch_before = fetch_before

    @cached_property
    def before(self) -> bytes | None:
        """None for a new file. It may cost a git call, and most edits never need it."""
        return self._fetch_before()

    @cached_property
    def old_lines(self) -> list[bytes]:
        return lines_of(self.before or b"")

    @cached_property
    def lines(self) -> list[bytes]:
        return lines_of(self.after)

    @cached_property
    def hunks(self) -> list[tuple[Span, Span]]:
        """Each stretch of earlier lines, with the stretch that replaced it. Either may be empty."""
        from difflib import SequenceMatcher

        old, new = self.old_lines, self.lines
        head = _shared_length(old, new)
        tail = _shared_length(reversed(old[head:]), reversed(new[head:]))
        old, new = old[head : len(old) - tail], new[head : len(new) - tail]
        if min(len(old), len(new)) > _MAX_DIFFED_LINES:
            known = set(old)
            fresh = [head + at for at, line in enumerate(new) if line not in known]
            return [((at, at), (at, at + 1)) for at in fresh]
        return [
            ((head + old_start, head + old_end), (head + start, head + end))
            for kind, old_start, old_end, start, end in SequenceMatcher(
                None, old, new
            ).get_opcodes()
            if kind != "equal"
        ]

    @cached_property
    def written(self) -> set[int]:
        """The lines that the agent wrote."""
        return {line for _, span in self.hunks for line in range(*span)}

    @cached_property
    def spans(self) -> list[Span]:
        """Where a formatter may work: the written lines, and the blank lines around them."""
        spans: list[Span] = []
        for _, (start, end) in self.hunks:
            floor = spans[-1][1] if spans else 0
            while start > floor and not self.lines[start - 1].strip():
                start -= 1
            end = max(end, floor)
            while end < len(self.lines) and not self.lines[end].strip():
                end += 1
            if spans and start <= floor:
                start = spans.pop()[0]
            spans.append((start, end))
        return spans


def unchanged(path: str) -> Edit:
    content = content_of(path) or b""
    return Edit(path, lambda: content, content)


def is_source(name: str, content: bytes = b"") -> bool:
    """Not a dependency, a lockfile, generated code or binary. `name` is relative, with `/`."""
    if not is_own_source(name):
        return False
    return b"\0" not in content[:8000] and not _GENERATED.search(content[:1000])


def content_of(path: str) -> bytes | None:
    try:
        with open(path, "rb") as file:
            return file.read()
    except OSError:
        return None


def lines_of(content: bytes) -> list[bytes]:
    """Without line ends or a BOM, so that neither counts as a change."""
    lines = content.removeprefix(BOM).replace(b"\r\n", b"\n").split(b"\n")
    return lines if lines[-1] else lines[:-1]


def saved_like(original: bytes, content: bytes) -> bytes:
    """The content with the original's BOM, and with CRLF if the original has it throughout."""
    if original.count(b"\r\n") == original.count(b"\n") > 0:
        content = content.replace(b"\r\n", b"\n").replace(b"\n", b"\r\n")
    elif b"\r\n" not in original and content.count(b"\r\n") < content.count(b"\n"):
        content = content.replace(b"\r\n", b"\n")  # a range in a style that the rest lacks
    return (BOM if original.startswith(BOM) else b"") + content.removeprefix(BOM)


def differs_only_in(spans: list[Span], source: bytes, output: bytes) -> bool:
    """Whether every line of the source outside the spans is in the output, unchanged, in order."""
    if not spans:
        return source == output
    lines = source.removeprefix(BOM).split(b"\n")
    lines = lines if lines[-1] else lines[:-1]
    edges = [0, *(edge for span in spans for edge in span), len(lines)]
    first, *inner, last = (_framed(lines[a:b]) for a, b in zip(edges[::2], edges[1::2]))
    text = b"\n" + output.removeprefix(BOM).removesuffix(b"\n") + b"\n"
    if not text.startswith(first):
        return False
    position = len(first) - 1
    for stretch in inner:
        position = text.find(stretch, position)
        if position < 0:
            return False
        position += len(stretch) - 1
    return text[position:].endswith(last)


def restyled(spans: list[Span], source: bytes, output: bytes) -> Iterator[Span]:
    """The spans that, with the line above and the line below, are not in the output as they are."""
    edge = b"\0"
    lines, text = [edge, *lines_of(source), edge], _framed([edge, *lines_of(output), edge])
    position = 0
    for start, end in spans:
        found = text.find(_framed(lines[start : end + 2]), position)
        position = max(position, found)
        if found < 0:
            yield start, end


def _framed(lines: list[bytes]) -> bytes:
    return b"\n".join([b"", *lines, b""])


def _shared_length(one: Iterable[bytes], other: Iterable[bytes]) -> int:
    length = 0
    for left, right in zip(one, other):
        if left != right:
            break
        length += 1
    return length
