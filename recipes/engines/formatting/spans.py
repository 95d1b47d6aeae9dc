"""The lines that a formatter may change, and whether its output stayed within them."""

from __future__ import annotations

from collections.abc import Iterator

from recipes.engines.toolchain.file_edit import BOM, FileEdit, LineSpan, split_lines

_EDGE = b"\0"  # stands for the line above the first, and the line below the last


def editable_spans(edit: FileEdit) -> list[LineSpan]:
    """The lines that the agent wrote, with the blank lines around them. Neighbours are merged."""
    spans: list[LineSpan] = []
    previous_end = 0
    for hunk in edit.hunks:
        start, end = hunk.new
        while start > previous_end and not edit.lines[start - 1].strip():
            start -= 1
        end = max(end, previous_end)
        while end < len(edit.lines) and not edit.lines[end].strip():
            end += 1
        if spans and start <= previous_end:
            start, _ = spans.pop()
        spans.append((start, end))
        previous_end = end
    return spans


def trim_blank_lines(span: LineSpan, lines: list[bytes]) -> LineSpan | None:
    """The span without the blank lines at its ends, or None if it has no others."""
    filled = [number for number in range(*span) if lines[number].strip()]
    if not filled:
        return None
    return filled[0], filled[-1] + 1


def differs_only_in(spans: list[LineSpan], source: bytes, output: bytes) -> bool:
    """Whether every line of the source outside the spans is in the output, unchanged, in order."""
    if not spans:
        return source == output
    first, *inner, last = _outside(spans, source)
    text = _framed([output.removeprefix(BOM).removesuffix(b"\n")])
    if not text.startswith(first):
        return False
    position = len(first) - 1  # its last newline may be the first of the next stretch
    for stretch in inner:
        position = text.find(stretch, position)
        if position < 0:
            return False
        position += len(stretch) - 1
    return text[position:].endswith(last)


def _outside(spans: list[LineSpan], source: bytes) -> Iterator[bytes]:
    """The stretches of text before, between and after the spans. A CR counts as text here."""
    lines = source.removeprefix(BOM).split(b"\n")
    if not lines[-1]:
        lines.pop()
    previous_end = 0
    for start, end in spans:
        yield _framed(lines[previous_end:start])
        previous_end = end
    yield _framed(lines[previous_end:])


def changed_spans(spans: list[LineSpan], source: bytes, output: bytes) -> Iterator[LineSpan]:
    """The spans that, with the line above and the line below, are not in the output as they are."""
    lines = [_EDGE, *split_lines(source), _EDGE]
    text = _framed([_EDGE, *split_lines(output), _EDGE])
    position = 0
    for start, end in spans:
        with_neighbours = lines[start : end + 2]
        found = text.find(_framed(with_neighbours), position)
        if found < 0:
            yield start, end
        else:
            position = found


def _framed(lines: list[bytes]) -> bytes:
    """The lines with a newline before and after each, so that a search finds only whole ones."""
    return b"\n".join([b"", *lines, b""])
