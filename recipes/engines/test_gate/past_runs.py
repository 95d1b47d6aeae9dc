"""What a project's earlier test runs showed, across sessions: how many tests, and how long."""

from __future__ import annotations

import time

from common import git, state
from common.fields import Fields
from common.project import Project

VERSION = 1
_MAX_COMMANDS = 20
_RETRY_AFTER_SECONDS = 24 * 60 * 60
_TIME_TOLERANCE = 1.2  # two runs under one `timeout` are never given quite the same time


class RunCount(Fields):
    """How many tests a command ran, and in which session, branch and commit."""

    ran: int = 0
    command: str = ""
    session: str = ""
    branch: str = ""
    head: str = ""

    @classmethod
    def now(cls, ran: int, command: str, session: str, project: Project) -> RunCount:
        """The count of a run on the project as it is checked out."""
        try:
            head = git.git(project.root, "rev-parse", "HEAD", trusted=True).decode().strip()
        except git.GitError:
            head = ""
        checkout = {"branch": project.branch, "head": head}
        return cls({"ran": ran, "command": command, "session": session, **checkout})

    def is_comparable_to(self, other: RunCount) -> bool:
        """Whether both are of one command and branch, in one session or at one commit.

        Between two sessions, other people's commits may have taken tests away.
        """
        if self.command != other.command or self.branch != other.branch:
            return False
        same_commit = bool(self.head) and self.head == other.head
        return self.session == other.session or same_commit


class _Timing(Fields):
    """How long a command took when it last ended, at most, and when it last ran out of time."""

    last: float = 0.0
    longest: float = 0.0
    exceeded: float = 0.0  # the seconds that were not enough
    exceeded_at: float = 0.0


class PastRuns(Fields):
    """What is remembered of one suite. A new worktree starts with what its main checkout knows.

    Which tests failed is not among it: the tree may have been fixed since, or be another branch.
    """

    count: dict[str, object] = {}  # the last RunCount
    timings: dict[str, object] = {}  # by a digest of the command

    def __init__(self, project: Project, suite_key: str) -> None:
        self._name = f"tests-{state.safe_name(suite_key)}"
        self._store = state.cache_store(project.root)
        own = self._store.load(self._name, VERSION)
        super().__init__(own or state.cache_store(project.main).load(self._name, VERSION))

    def last_seconds(self, command: str) -> float:
        """How long the command took, at least, when it last ran; 0 if it never has."""
        timing = self._timing(command)
        return timing.exceeded or timing.last

    def longest_seconds(self, command: str) -> float:
        """The longest that the command has taken to end; 0 if it never has."""
        return self._timing(command).longest

    def is_too_slow(self, command: str, seconds: float) -> bool:
        """Whether so much time was lately not enough for the command."""
        timing = self._timing(command)
        is_recent = time.time() - timing.exceeded_at < _RETRY_AFTER_SECONDS
        return is_recent and seconds <= timing.exceeded * _TIME_TOLERANCE

    def note_finished(self, command: str, seconds: float) -> None:
        longest = max(seconds, self.longest_seconds(command))
        self._set_timing(command, {"last": seconds, "longest": longest})

    def note_too_slow(self, command: str, seconds: float) -> None:
        self._set_timing(command, {"exceeded": seconds, "exceeded_at": time.time()})

    def save(self) -> None:
        """Store it, if that can be done."""
        try:
            self._store.save(self._name, {"count": self.count, "timings": self.timings}, VERSION)
        except OSError:  # the record of changes has told the person that nothing can be stored
            pass

    def _timing(self, command: str) -> _Timing:
        return _Timing(self.timings.get(command_id(command)))

    def _set_timing(self, command: str, timing: dict[str, float]) -> None:
        key = command_id(command)
        others = [item for item in self.timings.items() if item[0] != key]
        self.timings = dict([*others, (key, timing)][-_MAX_COMMANDS:])


def command_id(command: str) -> str:
    """What stands for a command in what is stored. The command itself may hold a secret."""
    return state.digest(command.encode(errors="replace"))
