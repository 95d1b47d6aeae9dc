"""Why a worktree was not added or not removed."""

from __future__ import annotations


class CannotAddWorktree(Exception):
    """No worktree can be made as asked. The message says why."""


class WorktreeKept(Exception):
    """The worktree was not removed."""

    def __init__(self, *reasons: str) -> None:
        super().__init__("; ".join(reasons))
        self.reasons = list(reasons)
