"""What a project's earlier test runs showed, across sessions."""

from __future__ import annotations

import time
from typing import TYPE_CHECKING

from common import git, state
from common.fields import Fields
from common.project import Project

if TYPE_CHECKING:
    from recipes.engines.test_gate.suite_run import SuiteRun

VERSION = 1
MAX_NAMES = 10_000
_GIVEN_UP = 0  # in place of a time: before any session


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


class PastRuns(Fields):
    """What is remembered of one suite. A new worktree starts with what its main checkout knows."""

    first_run: float = 0.0
    failing: dict[str, object] = {}  # by name: the time since when a test has failed at every run
    count: dict[str, object] = {}  # the last RunCount

    def __init__(self, project: Project, suite_key: str) -> None:
        self._name = f"tests-{state.safe_name(suite_key)}"
        self._store = state.cache_store(project.root)
        own = self._store.load(self._name, VERSION)
        super().__init__(own or state.cache_store(project.main).load(self._name, VERSION))

    def has_run_before(self, moment: float) -> bool:
        """Whether any run was recorded before a `time.time()`."""
        return bool(self.first_run) and self.first_run < moment

    def was_failing_before(self, name: str, moment: float) -> bool:
        """Whether a test has failed at every run since before a `time.time()`, or was given up."""
        since = self.failing.get(name)
        return isinstance(since, (int, float)) and since < moment

    def record(self, run: SuiteRun) -> None:
        """Add a run's failures, and forget the earlier ones that it shows to have passed."""
        now = time.time()
        failing = {name: self.failing.get(name, now) for name in run.report.failed[:MAX_NAMES]}
        if run.passed:
            self.failing = {}
        elif self._shows_all_failures(run):
            self.failing = failing
        else:
            self.failing.update(failing)
        self.first_run = self.first_run or now

    def _shows_all_failures(self, run: SuiteRun) -> bool:
        """Whether a test that this failed run does not name has passed."""
        report = run.report
        if not report.failed or not report.all_named or report.stopped_early:
            return False
        if report.complete:
            return True
        # A file did not load. If that is new, its tests are yet to be seen.
        return all(name in self.failing for name in report.failed[:MAX_NAMES])

    def give_up(self, names: list[str]) -> None:
        """Count these tests as already failing, in this session too."""
        self.failing.update(dict.fromkeys(names, _GIVEN_UP))

    def save(self) -> None:
        """Store it, if that can be done."""
        document = {"first_run": self.first_run, "failing": self.failing, "count": self.count}
        try:
            self._store.save(self._name, document, VERSION)
        except OSError:  # the record of changes has told the person that nothing can be stored
            pass
