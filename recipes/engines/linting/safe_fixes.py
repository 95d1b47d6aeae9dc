"""Applying a linter's safe fixes to the lines that the agent wrote, and to no others."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from itertools import accumulate

from recipes.engines.linting import new_findings
from recipes.engines.linting.lint_output import LintFinding
from recipes.engines.linting.linters import Linter
from recipes.engines.toolchain.file_edit import BOM, FileEdit, split_lines
from recipes.engines.toolchain.project_tool import ProjectTool

_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)")


def fixed_contents(groups: Mapping[ProjectTool[Linter], Sequence[FileEdit]]) -> dict[str, bytes]:
    """What some of the files are to hold, by path, with the findings fixed that are new in them.

    Fixes that overlap are left for another round.
    """
    edits = {edit.path: edit for group in groups.values() for edit in group}
    findings = new_findings.introduced(groups, list(edits.values()))
    contents = {}
    for path, edit in edits.items():
        fixable = [finding for finding in findings if finding.path == path and finding.fix]
        content = _apply(edit, fixable) if fixable else edit.after
        if content != edit.after:
            contents[path] = content
    return contents


def _apply(edit: FileEdit, findings: list[LintFinding]) -> bytes:
    try:
        text = edit.after.decode("utf-8-sig")
    except UnicodeDecodeError:
        return edit.after
    line_starts = [0, *accumulate(map(len, _LINE.findall(text))), len(text)]
    untouched_until = len(text) + 1
    # From the end, so that the positions of the earlier fixes stay true.
    for finding in sorted(findings, key=lambda finding: min(finding.fix), reverse=True):
        fixed = text
        limit = untouched_until
        for start, end, replacement in sorted(finding.fix, reverse=True):
            first = line_starts[start.line] + start.column
            last = line_starts[end.line] + end.column
            if last >= untouched_until:
                break
            fixed = fixed[:first] + replacement + fixed[last:]
            limit = first
        else:
            if _keeps_other_lines(edit, fixed.encode()):
                text = fixed
                untouched_until = limit
    if edit.after.startswith(BOM):
        return BOM + text.encode()
    return text.encode()


def _keeps_other_lines(edit: FileEdit, content: bytes) -> bool:
    """Whether each line that the agent did not write is still there, in order. Blanks may go."""
    remaining = iter(split_lines(content))
    others = [line for number, line in enumerate(edit.lines) if number not in edit.written_lines]
    return all(line in remaining for line in others if line.strip())
