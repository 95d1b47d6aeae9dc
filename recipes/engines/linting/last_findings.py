"""The lint findings that a project was left with at the last check, for `hookbook status`."""

from __future__ import annotations

import time
from collections.abc import Sequence
from typing import NamedTuple

from common import state

_NAME = "last-lint"
_VERSION = 1


class LintCheck(NamedTuple):
    """A check at the end of a turn. A finding is `file:line: message (linter)`; none is a pass."""

    time: float
    session_id: str
    findings: list[str]


def save(root: str, session_id: str, findings: Sequence[str]) -> None:
    """Store the findings for the checkout at `root`. Raises OSError if that cannot be done."""
    check = LintCheck(time.time(), session_id, list(findings))
    state.cache_store(root).save(_NAME, check._asdict(), _VERSION)


def load(root: str) -> LintCheck | None:
    """The last check of the checkout at `root`, or None if there was none."""
    stored = state.cache_store(root).load(_NAME, _VERSION)
    moment = stored.get("time")
    findings = stored.get("findings")
    if not isinstance(moment, (int, float)) or not isinstance(findings, list):
        return None
    return LintCheck(moment, str(stored.get("session_id", "")), list(map(str, findings)))
