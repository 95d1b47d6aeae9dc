"""Which agents of a session have written which files since the last check of a whole turn."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from common.context import Context
from recipes.engines.linting.lint_output import LintFinding

_DOCUMENT = "lint-writers"
_MAIN_AGENT = "main"


def note_files(context: Context, files: Iterable[str]) -> None:
    """Note that the agent of this event wrote or deleted the files."""
    _add(context, f"files of {context.event.agent_id or _MAIN_AGENT}", files)


def own_files(context: Context) -> set[str]:
    """The files that the subagent of this event has written, and no other agent."""
    stored = context.session.load(_DOCUMENT)
    own = _strings(stored.pop(f"files of {context.event.agent_id}", None))
    for key, files in stored.items():
        if key.startswith("files of "):
            own -= _strings(files)
    return own


def note_left(context: Context, findings: Iterable[LintFinding]) -> None:
    """Note the findings that a subagent was let go with."""
    _add(context, "left", map(_identity, findings))


def not_left_by_subagents(context: Context, findings: Iterable[LintFinding]) -> list[LintFinding]:
    """The findings for which no subagent has been sent back already."""
    left = _strings(context.session.load(_DOCUMENT).get("left"))
    return [finding for finding in findings if _identity(finding) not in left]


def clear(context: Context) -> None:
    """Start afresh, after a whole turn was checked. Raises OSError."""
    context.session.delete(_DOCUMENT)


def _identity(finding: LintFinding) -> str:
    return f"{finding.path}: {finding.message}"


def _add(context: Context, key: str, values: Iterable[str]) -> None:
    # If nothing can be stored, the main agent gets all findings.
    with suppress(OSError), context.session.lock(_DOCUMENT):
        stored = context.session.load(_DOCUMENT)
        stored[key] = sorted(_strings(stored.get(key)).union(values))
        context.session.save(_DOCUMENT, stored)


def _strings(stored: Any) -> set[str]:
    if isinstance(stored, list):
        return set(map(str, stored))
    return set()
