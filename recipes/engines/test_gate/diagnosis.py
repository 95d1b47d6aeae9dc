"""Why tests fail: by chance, since before the session, or by the agent's or others' changes."""

from __future__ import annotations

import re
import time

from recipes.engines.changes.steps import AGENT, IN_AGENTS_BATCH
from recipes.engines.test_gate import subsets, weakening
from recipes.engines.test_gate.excerpt import details
from recipes.engines.test_gate.partial_tree import OTHERS, Without
from recipes.engines.test_gate.session_changes import SessionChanges
from recipes.engines.test_gate.start_copy import StartCopy
from recipes.engines.test_gate.suite_run import SuiteRun, SuiteRunner
from recipes.engines.test_gate.suites import Suite

#: Up to this, the same command is run again, since a test may behave otherwise on its own.
QUICK_SECONDS = 10
_MIN_COPY_SECONDS = 30  # a copy has nothing built yet
_COPY_SLOWDOWN = 3
_MAX_COMPARED = 50
_ERROR_KIND = re.compile(r"\b\w+(?:Error|Exception)\b|ENOENT|[Nn]o such file|Cannot find|NotFound")


class StartEvidence:
    """What runs without the agent's changes show.

    `old` tests failed there too, in the same way, and `passed` ones did not fail. `suite_passed`
    says that nothing failed there.
    """

    def __init__(self) -> None:
        self.old: list[str] = []
        self.passed: list[str] = []
        self.suite_passed = False


class Diagnosis:
    """Further runs that explain a failed one. Together they may take `seconds`."""

    def __init__(
        self, runner: SuiteRunner, copy: StartCopy, changes: SessionChanges, seconds: float
    ) -> None:
        self._changes = changes
        self._runner = runner
        self._copy = copy
        self._seconds_left = seconds

    def second_run(self, suite: Suite, first: SuiteRun) -> SuiteRun | None:
        """Run the failing tests again. None if that gives no result to compare."""
        if self._seconds_left <= 0:
            return None
        started = time.monotonic()
        again = _narrowed(suite, first, first.report.failed)
        run = self._runner.run(again, self._seconds_left, keep_log=False)
        self._seconds_left -= time.monotonic() - started
        return None if run.unverified else run

    def at_start(self, suite: Suite, failed: SuiteRun, names: list[str]) -> StartEvidence:
        """Run these failing tests without the agent's changes; with no names, the suite."""
        again, run = self._repeat_in_copy(suite, failed, names, None)
        evidence = _compared(run, failed, names)
        if self._copy.has_others_changes():
            # They may have fixed a test since the start, or broken one.
            run = self._run_in_copy(again, _copy_seconds(failed), Without((AGENT,)))
            old_at_start = set(evidence.old)
            evidence = _compared(run, failed, names)
            evidence.old = [name for name in evidence.old if name in old_at_start]
        return evidence

    def broken_by_others(
        self, suite: Suite, failed: SuiteRun, names: list[str], since: float
    ) -> list[str]:
        """Those of the failing tests that others have broken after a `time.time()`.

        Such a test fails in the same way with only their changes, and not with only the agent's.
        If the run does not name what failed, it is all of `names` or none.
        """
        edits = self._changes.edits_by(OTHERS, since)
        paths = [delta.path for delta in edits if self._changes.matters(delta.path)]
        if not paths:
            return []
        # A test that they have just written may show a fault in the agent's earlier work.
        agents_since = 0 if any(map(weakening.may_hold_tests, paths)) else since
        without_agent = Without(IN_AGENTS_BATCH, agents_since)
        wanted = names if failed.report.names_all_failures else []
        again, theirs = self._repeat_in_copy(suite, failed, wanted, without_agent)
        if wanted:
            names = _compared(theirs, failed, names).old
        if not names or not _fails(theirs):
            return []
        agents = self._run_in_copy(again, _copy_seconds(failed), Without(OTHERS, since))
        if agents is None or agents.unverified:
            return []
        if agents.passed:
            return names
        # Their mistake, such as a syntax error, may hide a test that the agent has broken.
        hides_nothing = set(agents.report.failed) <= set(failed.report.failed)
        if wanted and hides_nothing and agents.report.all_named:
            return _compared(agents, failed, names).passed
        return []

    def run_at_start(self, suite: Suite, seconds: float) -> SuiteRun | None:
        """Run a suite on the tree as it was when the session began, if that can be done."""
        return self._run_in_copy(suite, seconds, None)

    def _repeat_in_copy(
        self, suite: Suite, failed: SuiteRun, names: list[str], without: Without | None
    ) -> tuple[Suite, SuiteRun | None]:
        """Run failing tests in a copy. Gives the command that was used, and its run."""
        again = _narrowed(suite, failed, names)
        run = self._run_in_copy(again, _copy_seconds(failed), without)
        if again is suite and run and not run.passed and not run.report.ran:
            # The copy has no build output, which other tests than these may need in order to load.
            again = subsets.only(suite, names)
            if again is not suite:
                run = self._run_in_copy(again, _copy_seconds(failed), without)
        return again, run

    def _run_in_copy(
        self, suite: Suite, seconds: float, without: Without | None
    ) -> SuiteRun | None:
        started = time.monotonic()
        run = self._copy.run(suite, min(seconds, self._seconds_left), without)
        self._seconds_left -= time.monotonic() - started
        return run


def _copy_seconds(failed: SuiteRun) -> float:
    return max(_MIN_COPY_SECONDS, _COPY_SLOWDOWN * failed.seconds)


def _fails(run: SuiteRun | None) -> bool:
    return run is not None and not run.passed and not run.unverified


def _narrowed(suite: Suite, failed: SuiteRun, names: list[str]) -> Suite:
    if failed.seconds <= QUICK_SECONDS or not failed.report.all_named:
        return suite
    return subsets.only(suite, names)


def _compared(earlier: SuiteRun | None, now: SuiteRun, names: list[str]) -> StartEvidence:
    evidence = StartEvidence()
    if earlier is None or earlier.unverified:
        return evidence
    evidence.suite_passed = earlier.passed
    failed_there = set(earlier.report.failed)
    is_alike = _error_kinds(earlier.output) == _error_kinds(now.output)
    for number, name in enumerate(names):
        if name in failed_there:
            if is_alike or (number < _MAX_COMPARED and _fails_alike(name, earlier, now)):
                evidence.old.append(name)
        elif earlier.passed or (failed_there and earlier.report.complete):
            evidence.passed.append(name)
    return evidence


def _fails_alike(name: str, earlier: SuiteRun, now: SuiteRun) -> bool:
    """Whether a test raised the same kinds of error. In a copy it may fail for want of a file."""
    before = details(earlier.output, name)
    after = details(now.output, name)
    if before and after:
        return _error_kinds(before) == _error_kinds(after)
    return _error_kinds(earlier.output) <= _error_kinds(now.output)


def _error_kinds(text: str) -> set[str]:
    return set(_ERROR_KIND.findall(text))
