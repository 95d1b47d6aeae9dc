"""A time limit for looking at the disk and at git."""

from __future__ import annotations

import time

from recipes.engines.shell.syntax import MAX_SECONDS


class OutOfTime(Exception):
    """The time for judging one call has run out."""


class Deadline:
    def __init__(self, seconds: float = MAX_SECONDS) -> None:
        self._seconds = seconds
        self._end = time.monotonic() + seconds

    @property
    def has_passed(self) -> bool:
        return time.monotonic() >= self._end

    def check(self) -> None:
        """Raise OutOfTime if the deadline has passed."""
        if self.has_passed:
            raise OutOfTime(f"no answer within {self._seconds:g} s")

    def git_timeout(self) -> float:
        """The seconds that are left, rounded up for a message. Raises OutOfTime like `check`."""
        self.check()
        return round(self._end - time.monotonic() + 0.05, 1)
