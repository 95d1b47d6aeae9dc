"""The verdict on a tree as the agent left it, stored so that one test run serves every event.

The fields' names are the keys of the stored JSON.
"""

from __future__ import annotations

from common import state
from common.credentials import excerpt
from common.fields import Fields
from common.text import count, first_few, one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

VERSION = 1
_MAX_NAME_LENGTH = 160
_MAX_BLOCKING_BYTES = 500
_MAX_EXCUSED_BYTES = 300


class SuiteResult(Fields):
    """How one suite did. Without a `command`, it stands for changes that no suite tests."""

    key: str = ""
    command: str = ""
    command_id: str = ""
    files: list[str] = []  # the changed files that it ran for
    partial: bool = False  # only the tests related to them ran
    complete: bool = False  # every test of the command had its turn
    red: bool = False  # it may be so without any names, as after a compile error
    hangs: bool = False  # it is red because it no longer ends
    proven: bool = False  # something that fails is known to work without the agent's changes
    given_up: bool = False  # it is red, and the agent was let go
    culprits: list[str] = []  # the files that had changed when it turned red
    unverified: str = ""  # why it has neither passed nor failed
    too_slow: bool = False  # that is the reason
    blocking: list[str] = []  # failing tests that count against the agent
    excused: list[str] = []  # tests that were already failing, or that others have broken
    broken_since: dict[str, float] = {}  # for the latter: the time after which they did
    flaky: list[str] = []  # tests that failed, and passed at their second run
    reported: bool = False  # the person has been told of it
    time: float = 0.0
    ran: int = 0
    excerpt: str = ""
    log: str = ""

    def __init__(self, raw: object) -> None:
        super().__init__(raw)
        self.files = _only_strings(self.files)
        self.culprits = _only_strings(self.culprits)
        self.blocking = _only_strings(self.blocking)
        self.excused = _only_strings(self.excused)
        self.flaky = _only_strings(self.flaky)
        self.broken_since = _only_times(self.broken_since)

    @property
    def is_green(self) -> bool:
        """Whether the tests ran, and none counts against the agent."""
        return not self.red and not self.unverified

    @property
    def holds_agent(self) -> bool:
        return self.red and not self.given_up

    @property
    def already_failing(self) -> list[str]:
        """The excused tests that failed before the session too."""
        return [name for name in self.excused if name not in self.broken_since]

    @property
    def broken_by_others(self) -> list[str]:
        """The excused tests that the person or another session has broken."""
        return [name for name in self.excused if name in self.broken_since]

    def describe(self) -> str:
        """The result on one line."""
        command = f"`{self.command}`"
        if self.unverified:
            return self._describe_unverified()
        if self.hangs:
            return f"{command} hangs: it used to finish, and now runs out of time."
        if self.red and self.blocking:
            return f"{command} fails: {list_names(self.blocking, _MAX_BLOCKING_BYTES)}"
        if self.red:
            return f"{command} fails."
        if self.excused:
            return " ".join(filter(None, [self.describe_old(), self.describe_broken_by_others()]))
        if self.ran:
            return f"{command} passes ({count(self.ran, 'test')})."
        return f"{command} passes."

    def describe_old(self) -> str:
        """Empty if no test was already failing."""
        names = list_names(self.already_failing, _MAX_EXCUSED_BYTES)
        return names and f"Already failing, so not blocking: {names}"

    def describe_broken_by_others(self) -> str:
        """Empty if others have broken no test."""
        names = list_names(self.broken_by_others, _MAX_EXCUSED_BYTES)
        return names and f"Broken by changes that are not the agent's, so not blocking: {names}"

    def describe_flaky(self) -> str:
        names = list_names(self.flaky, _MAX_EXCUSED_BYTES)
        return f"Flaky, so not blocking: {names} failed, and passed at a second run."

    def _describe_unverified(self) -> str:
        if not self.command:
            return f"Not verified: {one_line(self.unverified, _MAX_BLOCKING_BYTES)}."
        sentence = f"Not verified by `{self.command}`: {self.unverified}."
        if self.log:
            return f"{sentence} Log: {self.log}"
        return sentence


class GateVerdict(Fields):
    """The results of the last test run for one session and tree, and who has been told what."""

    token: str = ""  # the state of the tree that it holds for: see `changes.queries.token`
    stamps: dict[str, str] = {}  # the changed files as they were then: see `session_changes`
    prompt_id: str = ""
    time: float = 0.0
    settled: bool = False  # the agent has been let go
    blocked: list[str] = []  # who has been sent back since the tests last ran
    outcomes: list[SuiteResult] = []
    always_failing: dict[str, list[str]] = {}  # by command: what failed at each of its runs
    fewer_tests: list[str] = []  # the suspicions that come from a run's count
    suspicions: list[str] = []  # a sentence for each way in which the tests check less
    questioned: list[str] = []  # the suspicions that the agent has been asked about
    notices: list[str] = []  # they wait for an event at which the person sees them
    told: list[str] = []  # the notices that are not to be repeated

    def __init__(self, session_id: str, root: str) -> None:
        self._store = state.session_store(session_id)
        self._name = f"tests-{state.safe_name(root)}"
        super().__init__(self._store.load(self._name, VERSION))
        self.outcomes = [SuiteResult(stored) for stored in self.outcomes]
        self.blocked = _only_strings(self.blocked)
        self.always_failing = _only_lists(self.always_failing)
        self.fewer_tests = _only_strings(self.fewer_tests)
        self.suspicions = _only_strings(self.suspicions)
        self.questioned = _only_strings(self.questioned)
        self.notices = _only_strings(self.notices)
        self.told = _only_strings(self.told)

    @property
    def red(self) -> list[SuiteResult]:
        """The results that count against the agent."""
        return [outcome for outcome in self.outcomes if outcome.red]

    @property
    def holding(self) -> list[SuiteResult]:
        """The red results that have not been given up on."""
        return [outcome for outcome in self.outcomes if outcome.holds_agent]

    @property
    def unquestioned(self) -> list[str]:
        """The suspicions that the agent has not been asked about."""
        return [suspicion for suspicion in self.suspicions if suspicion not in self.questioned]

    def outcome_for(self, key: str) -> SuiteResult:
        """A suite's result; an empty one if it has not run."""
        for outcome in self.outcomes:
            if outcome.key == key:
                return outcome
        return SuiteResult({})

    def tell(self, notice: str, *, once: bool = False) -> None:
        """Queue a notice for the person. With `once`, the session gets it no second time."""
        if once:
            if notice in self.told:
                return
            self.told.append(notice)
        if notice not in self.notices:
            self.notices.append(notice)

    def take_notices(self) -> list[str]:
        """Empty the queue of notices, and give what it held."""
        notices = self.notices
        self.notices = []
        return notices

    def save(self) -> None:
        """Store the verdict, if that can be done."""
        document = _declared_fields(self)
        document["outcomes"] = [_declared_fields(outcome) for outcome in self.outcomes]
        try:
            self._store.save(self._name, document, VERSION)
        except OSError:  # the record of changes has told the person that nothing can be stored
            pass


def list_names(tests: list[str], max_bytes: int) -> str:
    """'a, b and 2 more': as many of the tests' names as fit, and at least one; masked."""
    fitting = 0
    for name in tests:
        max_bytes -= len(f"{_shown(name)}, ".encode(errors="replace"))
        if max_bytes < 0:
            break
        fitting += 1
    return first_few(tests, max(fitting, 1), _shown)


def _shown(name: str) -> str:
    return excerpt(name, _MAX_NAME_LENGTH)


def _declared_fields(fields: Fields) -> dict[str, object]:
    return {name: value for name, value in vars(fields).items() if name in vars(type(fields))}


def _only_strings(values: list[Any]) -> list[str]:
    return [value for value in values if isinstance(value, str)]


def _only_lists(values: dict[str, Any]) -> dict[str, list[str]]:
    return {key: _only_strings(value) for key, value in values.items() if isinstance(value, list)}


def _only_times(values: dict[str, Any]) -> dict[str, float]:
    return {key: value for key, value in values.items() if isinstance(value, (int, float))}
