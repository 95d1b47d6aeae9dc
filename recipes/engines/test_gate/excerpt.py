"""The part of a test run's output that says why tests failed."""

from __future__ import annotations

import re

from common.credentials import mask
from common.text import printable

_CUT = "\n[...]\n"
_MAX_SECTIONS = 5
_MAX_LINES = 200  # of one section
_NOISE = re.compile(
    r" *(?:[✓✔√]|\(pass\)|PASS\b|--- PASS|ok +\S|test .* \.\.\. ok$|\[INFO\]|Compiling |[~^]+$"
    r"|> Task \S+(?: [A-Z-]+)?$|-{20,}$|={20,}$|\d+: (?:core|std|__rustc)::|at /rustc/)"
    r"|.* PASSED\b|\s+at .*(?:node_modules|node:|org\.junit|java\.base|org\.apache\.maven)"
)
# Where a runner starts on one failure's details.
_HEADING = re.compile(
    r"_+ .* _+$|(?:FAIL|ERROR): |  ● | FAIL  |=== (?:RUN|CONT|NAME) |--- FAIL: |---- .* ----$"
    r"|  \d+\) | *not ok |✖ |\[ERROR\] .* <<< |\S+ > .* FAILED$|  Failed |failed |# \S+ \["
)
_END = re.compile(
    r"=+ .* =+$|failures:$|Finished in |Test Suites: |Ran \d+ test|FAIL \S"
    r"| *# Subtest|\[ERROR\] Failures:"
)
_TROUBLE = re.compile(r"(?i)\b(?:error|fail(?:ed|ure)?|exception|panic|traceback)\b|\wError\b")


def excerpt(text: str, names: list[str], limit: int) -> str:
    """At most `limit` bytes, masked: these tests' sections, else the first error; and the end."""
    lines = [line for line in printable(text).split("\n") if line and not _NOISE.match(line)]
    lines = [a for a, b in zip(lines, [*lines[1:], ""]) if not _ran_quietly(a, b)]
    if sum(map(len, lines)) + len(lines) <= limit // 2:
        return _fit(lines, limit)
    sections = _sections(lines, names)
    if not sections:
        first = next((n for n, line in enumerate(lines) if _TROUBLE.search(line)), 0)
        return _fit(lines[max(first - 3, 0) :], limit)
    ending = _fit(lines[-4:], limit // 6)
    share = (limit - len(ending.encode())) // len(sections) - len(_CUT)
    return _CUT.join([*(_fit(section, share) for section in sections), ending])


def _ran_quietly(line: str, following: str) -> bool:
    return line.startswith("=== ") and following.startswith(("=== ", "ok ", "--- "))


def _sections(lines: list[str], names: list[str]) -> list[list[str]]:
    """For each of the first names, the longest section whose heading has its last part."""
    starts = [n for n, line in enumerate(lines) if _HEADING.match(line) or _END.match(line)]
    spans = [(a, b) for a, b in zip(starts, [*starts[1:], len(lines)]) if not _END.match(lines[a])]
    chosen: dict[tuple[int, int], None] = {}
    for name in names[:_MAX_SECTIONS]:
        last = re.split(r"::| > ", name)[-1]
        if last == name and " " not in name.partition("(")[0].strip():
            last = name.partition("(")[0].strip().rpartition(".")[2]
        own = re.compile(rf"(?<!\w){re.escape(last)}(?![\w/])")
        found = [span for span in spans if own.search(lines[span[0]]) and span not in chosen]
        if found:
            chosen[max(found, key=lambda span: span[1] - span[0])] = None
    return [lines[start:end] for start, end in sorted(chosen)]


def _fit(lines: list[str], limit: int) -> str:
    if len(lines) > _MAX_LINES:
        lines = [*lines[: _MAX_LINES // 2], _CUT.strip(), *lines[-_MAX_LINES // 2 :]]
    data = mask("\n".join(lines)).encode(errors="replace")
    if len(data) > limit:
        half = (limit - len(_CUT)) // 2
        head, tail = data[:half], data[-half:]
        data = (head.rpartition(b"\n")[0] or head) + _CUT.encode() + tail.split(b"\n", 1)[-1]
    return data.decode(errors="ignore")
