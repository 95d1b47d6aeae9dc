"""What a project's earlier test runs showed, across sessions."""

from __future__ import annotations

import time

from common import git, state
from common.fields import Fields

TYPE_CHECKING = False
if TYPE_CHECKING:
    from common.project import Project
    from recipes.engines.test_gate.suite_run import Trial

VERSION = 1
MAX_NAMES = 10_000
GIVEN_UP = 0  # in place of a time: before any session


class Count(Fields):
    """How many tests a command ran, and on what."""

    ran: int = 0
    command: str = ""
    session: str = ""
    branch: str = ""
    head: str = ""

    @classmethod
    def now(cls, ran: int, command: str, session: str, project: Project) -> Count:
        try:
            head = git.git(project.root, "rev-parse", "HEAD", trusted=True).decode().strip()
        except git.GitError:
            head = ""
        where = {"branch": project.branch, "head": head}
        return cls({"ran": ran, "command": command, "session": session, **where})

    def compares_with(self, other: Count) -> bool:
        """Between two sessions, other people's commits may have taken tests away."""
        same_work = self.session == other.session or (self.head and self.head == other.head)
        return bool(same_work) and (self.command, self.branch) == (other.command, other.branch)


class Memory(Fields):
    """Of one suite. `failing` has the time since when each test has failed at every run."""

    first_run: float = 0.0
    failing: dict[str, object] = {}
    count: dict[str, object] = {}

    def __init__(self, project: Project, suite_key: str) -> None:
        """A new worktree starts with what is known of its main checkout."""
        self._name = f"tests-{state.safe_name(suite_key)}"
        self._store = state.cache_store(project.root)
        inherited = state.cache_store(project.main).load(self._name, VERSION)
        super().__init__(self._store.load(self._name, VERSION) or inherited)

    def excuses(self, name: str, session_began: float) -> bool:
        since = self.failing.get(name)
        return isinstance(since, (int, float)) and since < session_began

    def note(self, trial: Trial) -> None:
        """A test that is not named has passed, unless the run did not get to them all."""
        now, report = time.time(), trial.report
        failing = {name: self.failing.get(name, now) for name in report.failed[:MAX_NAMES]}
        if trial.passed:
            failing = {}
        elif not report.failed or not report.named or report.stopped:
            failing = {**self.failing, **failing}
        elif not report.whole:  # a file did not load; were that new, its tests are yet to be seen
            failing = failing if set(failing) <= set(self.failing) else {**self.failing, **failing}
        self.failing, self.first_run = failing, self.first_run or now

    def give_up(self, names: list[str]) -> None:
        self.failing.update(dict.fromkeys(names, GIVEN_UP))

    def save(self) -> None:
        document = {"first_run": self.first_run, "failing": self.failing, "count": self.count}
        try:
            self._store.save(self._name, document, VERSION)
        except OSError:  # the record of changes has told the person that nothing can be stored
            pass
