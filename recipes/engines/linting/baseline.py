"""Subtracting the findings that a linter had before some edits from those that it has now."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping

from recipes.engines.linting.lint_output import LintFinding
from recipes.engines.toolchain.file_edit import FileEdit, LineSpan


def subtract(
    now: list[LintFinding], baseline: list[LintFinding] | None, edits: Mapping[str, FileEdit]
) -> list[LintFinding]:
    """The findings of now that are new. `edits` are by path.

    A finding is old if the baseline has a like one on a line with the same text, or in the same
    hunk. If the baseline is unknown (None) or incomplete, only the agent's own lines count.
    """
    old = baseline or []
    files = _EditedFiles(edits, [*now, *old])
    # Of two alike, the one on a line that was there before is paired off first.
    new = sorted(now, key=files.is_on_written_line)
    new, old = _pair_off(new, old, files.text_now, files.text_before)
    new, _ = _pair_off(new, old, files.hunk_now, files.hunk_before)
    if baseline is None or any(finding.fatal for finding in baseline):
        return list(filter(files.is_on_written_line, new))
    return new


class _EditedFiles:
    """Says where findings lie, in ways that survive a change of line numbers."""

    def __init__(self, edits: Mapping[str, FileEdit], findings: Iterable[LintFinding]) -> None:
        self._edits = dict(edits)
        for finding in findings:
            if finding.path not in self._edits:
                self._edits[finding.path] = FileEdit.unchanged(finding.path)

    def is_on_written_line(self, finding: LintFinding) -> bool:
        edit = self._edits[finding.path]
        return edit.before is None or finding.line - 1 in edit.written_lines

    def text_now(self, finding: LintFinding) -> Hashable:
        return _line_text(finding, self._edits[finding.path].lines)

    def text_before(self, finding: LintFinding) -> Hashable:
        return _line_text(finding, self._edits[finding.path].old_lines)

    def hunk_now(self, finding: LintFinding) -> Hashable:
        return _span_index(finding, (hunk.new for hunk in self._edits[finding.path].hunks))

    def hunk_before(self, finding: LintFinding) -> Hashable:
        return _span_index(finding, (hunk.old for hunk in self._edits[finding.path].hunks))


def _line_text(finding: LintFinding, lines: list[bytes]) -> bytes:
    if 1 <= finding.line <= len(lines):
        return lines[finding.line - 1].strip()
    return b""


def _span_index(finding: LintFinding, spans: Iterable[LineSpan]) -> Hashable:
    """Which span holds the finding's line. If none does, a value that equals no other."""
    for index, (start, end) in enumerate(spans):
        if start < finding.line <= end:
            return index
    return object()


def _pair_off(
    new: list[LintFinding],
    old: list[LintFinding],
    place_now: Callable[[LintFinding], Hashable],
    place_before: Callable[[LintFinding], Hashable],
) -> tuple[list[LintFinding], list[LintFinding]]:
    """What is left of each list when like findings in the same place cancel each other."""
    new_keys = [_key(finding, place_now(finding)) for finding in new]
    old_keys = [_key(finding, place_before(finding)) for finding in old]
    return _unpaired(new, new_keys, old_keys), _unpaired(old, old_keys, new_keys)


def _key(finding: LintFinding, place: Hashable) -> Hashable:
    """What like findings share. Numbers are left out: a message may quote a line or a length."""
    return finding.path, re.sub(r"\b\d+\b", "", finding.message), place


def _unpaired(
    findings: list[LintFinding], keys: list[Hashable], other_keys: list[Hashable]
) -> list[LintFinding]:
    partners = Counter(other_keys)
    left = []
    for finding, key in zip(findings, keys):
        if partners[key]:
            partners[key] -= 1
        else:
            left.append(finding)
    return left
