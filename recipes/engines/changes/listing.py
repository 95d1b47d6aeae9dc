"""The `git status` of a snapshot, which a hook can start before it loads the code that reads it."""

from __future__ import annotations

import time

from common import git

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_GIT_SECONDS = 10
#: A listing that has waited longer, as for a lock, would miss what was saved meanwhile.
_MAX_AGE_NS = 100_000_000

#: By repository: when its listing was started, and the run of git.
_started: dict[str, tuple[int, git.GitRun]] = {}


class EarlyListing:
    """Within `with`, git lists a trusted repository in the background, for the next `status`."""

    def __init__(self, root: str) -> None:
        self._root = root

    def __enter__(self) -> None:
        try:
            _started[self._root] = (time.time_ns(), _start(self._root, trusted=True))
        except git.GitError:  # `status` raises it again
            pass

    def __exit__(self, *exception: object) -> None:
        if self._root in _started:
            _, unused = _started.pop(self._root)
            unused.cancel()


def status(
    root: str, each: Callable[[git.Entry], None], *, trusted: bool, since: int
) -> git.Status:
    """Give `each` what differs from HEAD, and what is ignored. Raises GitError.

    `since` is the time of the last snapshot. A listing from before that is not used.
    """
    started_at, run = _started.pop(root, (0, None))
    if run and started_at < max(since, time.time_ns() - _MAX_AGE_NS):
        run.cancel()
        run = None
    run = run or _start(root, trusted=trusted)
    return git.parse_status(root, run.output(), each)


def _start(root: str, *, trusted: bool) -> git.GitRun:
    arguments = git.status_arguments(ignored="matching")
    return git.GitRun(root, arguments, trusted=trusted, timeout=_GIT_SECONDS)
