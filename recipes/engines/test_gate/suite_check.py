"""The result for one suite: which of its tests to run, and what their run means."""

from __future__ import annotations

import re
import time
from collections.abc import Iterable
from dataclasses import dataclass

from common import credentials
from common.context import Context
from recipes.engines.test_gate import subsets
from recipes.engines.test_gate.diagnosis import QUICK_SECONDS, Diagnosis
from recipes.engines.test_gate.excerpt import excerpt
from recipes.engines.test_gate.past_runs import PastRuns, command_id
from recipes.engines.test_gate.runner_commands import may_run_tests
from recipes.engines.test_gate.session_changes import SessionChanges
from recipes.engines.test_gate.suite_run import NO_TESTS, SuiteRun, SuiteRunner
from recipes.engines.test_gate.suite_verdict import GateVerdict, SuiteResult
from recipes.engines.test_gate.suites import Suite

MAX_NAMES = 10_000
_EXCERPT_BYTES = 2_800  # which leaves room in 4 KB for the names and the log's path
_MAX_COMMAND_LENGTH = 200
_MAX_REASON_LENGTH = 400
_HANG_FACTOR = 2  # a suite hangs if it has had this many times what it used to need
_MIN_HANG_CHECK_SECONDS = 30
_MAX_REMEMBERED_COMMANDS = 50
_ONLY_CALLS_TEST = re.compile(r"\w+ (?:run )?(?:tests?|check)")  # whose steps are listed too
_STOPS_AT_FAILURE = re.compile(r"--bail|(?<!no-)fail-?fast|\bpnpm\b.* (?:-r|--recursive)|\bturbo\b")


@dataclass
class Circumstances:
    """What the checks for one verdict share."""

    context: Context
    verdict: GateVerdict  # the last one, until the checks are done
    changes: SessionChanges
    runner: SuiteRunner
    diagnosis: Diagnosis
    seconds_left: float  # for the suites' first runs
    written_tests: list[str]  # the tests that the agent has added or edited in the session
    just_written_tests: list[str]  # those of them in files that changed since the last verdict


class SuiteCheck:
    """Runs one suite, or a part of it, and judges the run."""

    def __init__(self, suite: Suite, past: PastRuns, circumstances: Circumstances) -> None:
        self.whole_run: SuiteRun | None = None  # if the whole suite has run
        self._suite = suite
        self._past = past
        self._now = circumstances
        self._options = circumstances.context.options
        self._last = circumstances.verdict.outcome_for(suite.key)
        has_run = bool(self._last.key)
        others_changed_since = circumstances.changes.others_changed_since
        self._others_changed_tree = has_run and others_changed_since(self._last.time)

    def whole(self) -> SuiteResult:
        """Run all the tests. If they are known not to end in time, the related ones."""
        if self._past.is_too_slow(str(self._suite), self._now.seconds_left):
            return self._related() or self._too_slow(self._suite)
        result = self._check(self._suite)
        if result.too_slow:
            self._now.seconds_left = self._options["slow_after"]
            return self._related() or result
        return result

    def quickest(self) -> SuiteResult:
        """Run all the tests, unless that is slow and the related ones can be told."""
        seconds = self._past.last_seconds(str(self._suite))
        is_slow = seconds > self._options["slow_after"]
        if is_slow or (not seconds and subsets.is_probably_slow(self._suite)):
            return self._related() or self.whole()
        return self.whole()

    def accept(self, run: SuiteRun) -> SuiteResult:
        """The result for a green run of the whole suite that the agent has made itself."""
        self.whole_run = run
        self._remember_failures(self._suite, [])
        return self._result(self._suite, run)

    def _related(self) -> SuiteResult | None:
        """The worst result among the related tests; None if there are none."""
        results = []
        for part in subsets.related(self._suite):
            if self._past.is_too_slow(str(part), self._now.seconds_left):
                result = self._too_slow(part)
            else:
                result = self._check(part)
            result.partial = True
            if result.red:
                return result
            if result.unverified != NO_TESTS:
                results.append(result)
        if not results:
            return None
        return max(results, key=lambda result: (result.unverified, result.flaky, result.excused))

    def _check(self, command: Suite) -> SuiteResult:
        allowed = self._now.seconds_left
        run = self._run_prepared(command)
        if run.timed_out:
            return self._judge_timeout(command, run, allowed)
        result = self._result(command, run)
        if run.unverified:
            return result
        if command is self._suite:
            self.whole_run = run
        if run.has_finished:
            self._past.note_finished(str(command), run.seconds)
        if not run.passed:
            self._judge_failure(command, run, result)
        if result.complete:
            self._remember_failures(command, result.blocking + result.excused)
        return result

    def _run_prepared(self, command: Suite) -> SuiteRun:
        """Run a command. While its tests do not load, add the steps that it has skipped."""
        run = self._run(command)
        for step in subsets.preparation(command):
            has_loaded = run.report.complete and run.report.ran
            if has_loaded or run.passed or run.unverified:
                break
            if not self._run(step, keep_log=False).passed:
                break
            run = self._run(command)
        return run

    def _run(self, command: Suite, *, keep_log: bool = True) -> SuiteRun:
        started = time.monotonic()
        run = self._now.runner.run(command, self._now.seconds_left, keep_log=keep_log)
        self._now.seconds_left -= time.monotonic() - started
        return run

    def _result(self, command: Suite, run: SuiteRun) -> SuiteResult:
        result = SuiteResult({"key": self._suite.key, "ran": run.report.ran, "log": run.log})
        result.command = credentials.excerpt(str(command), _MAX_COMMAND_LENGTH)
        result.command_id = command_id(str(command))
        result.unverified = credentials.excerpt(run.unverified, _MAX_REASON_LENGTH)
        result.complete = run.has_finished
        return result

    # Out of time

    def _too_slow(self, command: Suite, log: str = "") -> SuiteResult:
        run = SuiteRun(unverified=f"it needs more than {self._options['timeout']:g} s")
        run.log = log
        result = self._result(command, run)
        result.too_slow = True
        return result

    def _judge_timeout(self, command: Suite, run: SuiteRun, allowed: float) -> SuiteResult:
        """A suite that used to end in good time hangs. Any other is too slow."""
        usual = self._past.longest_seconds(str(command))
        usual = usual or self._past.longest_seconds(str(self._suite))
        hangs = 0 < usual * _HANG_FACTOR <= allowed
        proven = hangs and (self._last_result_stands(command) or self._last.proven)
        if not proven and (hangs or not usual):
            earlier = self._time_at_start(command, usual, allowed)
            if earlier and earlier.timed_out:
                hangs = False
            elif earlier and earlier.has_finished:
                hangs = True
                proven = True
                self._past.note_finished(str(command), earlier.seconds)
        if not hangs:
            self._past.note_too_slow(str(command), allowed)
            return self._too_slow(command, run.log)
        result = self._result(command, run)
        result.unverified = ""
        result.red = True
        result.hangs = True
        result.proven = proven
        result.excerpt = excerpt(run.output, [], _EXCERPT_BYTES)
        return result

    def _time_at_start(self, command: Suite, usual: float, allowed: float) -> SuiteRun | None:
        """Run a command on the start copy, for no longer than it takes to tell a hang."""
        seconds = max(_MIN_HANG_CHECK_SECONDS, usual * _HANG_FACTOR)
        return self._now.diagnosis.run_at_start(command, min(seconds, allowed / _HANG_FACTOR))

    # Failures

    def _judge_failure(self, command: Suite, run: SuiteRun, result: SuiteResult) -> None:
        """Sort the failing tests into flaky ones, old ones, others', and those that block."""
        report = run.report
        failing = report.failed[:MAX_NAMES]
        if not self._failed_last_time(failing):
            second = self._now.diagnosis.second_run(command, run)
            if second and second.passed:
                result.flaky = failing or [result.command]
                return
            result.flaky = _not_failing_again(failing, second)
        failing = _without(failing, result.flaky)
        theirs = self._broken_by_others(command, run, failing, result)
        if theirs and not report.names_all_failures:
            result.excused = theirs
        else:
            self._sort_by_age(command, run, _without(failing, theirs), result)
            result.excused += theirs
            result.red = bool(result.blocking) or not report.names_all_failures
        if result.red:  # the agent's fault may hide theirs until it is fixed
            result.broken_since = {**self._last.broken_since, **result.broken_since}
        if not set(theirs) <= set(self._last.broken_since):
            self._now.verdict.tell(result.describe_broken_by_others())
        result.excerpt = excerpt(run.output, result.blocking, _EXCERPT_BYTES)
        if not result.red and report.names_all_failures and result.excused:
            result.unverified = _why_incomplete(command, run)

    def _failed_last_time(self, failing: list[str]) -> bool:
        """Whether these failures have had their second run already."""
        if not failing:
            return self._last.red and not self._last.blocking
        return set(failing) <= {*self._last.blocking, *self._last.excused}

    def _broken_by_others(
        self, command: Suite, run: SuiteRun, failing: list[str], result: SuiteResult
    ) -> list[str]:
        """The failing tests that others have broken, or the command if the run does not name them.

        What was theirs is checked anew each time, as the agent may have broken it too since.
        """
        last = self._last
        failed_before = last.blocking + last.excused
        if not run.report.names_all_failures:
            failing = [result.command]
            failed_before = failing if last.red else []
        result.broken_since = {
            name: since for name, since in last.broken_since.items() if name in failing
        }
        last_ran = last.time
        if not last.complete:  # their earlier mistake may have kept these tests from running
            last_ran = min(last.broken_since.values(), default=last.time)
        suspects = dict.fromkeys(_without(failing, failed_before), last_ran)
        suspects.update(result.broken_since)
        theirs = []
        for since in sorted(set(suspects.values())):
            names = [name for name in suspects if suspects[name] == since]
            theirs += self._now.diagnosis.broken_by_others(command, run, names, since)
        result.broken_since.update((name, suspects[name]) for name in theirs)
        return theirs

    def _sort_by_age(
        self, command: Suite, run: SuiteRun, failing: list[str], result: SuiteResult
    ) -> None:
        """Fill in `excused`, `blocking` and `proven`, from the last verdict or the start copy."""
        last = self._last
        is_undisturbed = not self._others_changed_tree
        result.blocking = _without(failing, last.already_failing) if is_undisturbed else failing
        is_as_before = last.red and is_undisturbed and self._failed_last_time(failing)
        if self._last_result_stands(command):
            passed = _without(result.blocking, last.blocking + last.flaky + last.excused)
            written = self._now.just_written_tests
            result.proven = _is_regression(run, passed, written, suite_passed=last.is_green)
        elif not is_as_before:
            self._consult_start_copy(command, run, result)
        result.excused = _without(failing, result.blocking)
        is_same_failure = not last.blocking or not set(last.blocking).isdisjoint(result.blocking)
        if last.proven and is_same_failure:
            result.proven = True

    def _consult_start_copy(self, command: Suite, run: SuiteRun, result: SuiteResult) -> None:
        written = self._now.written_tests
        names = result.blocking
        if run.seconds > QUICK_SECONDS:  # they are asked for by name, and a new one is not there
            names = [name for name in names if not _is_among(name, written)]
        if not names and run.report.names_all_failures:
            return
        evidence = self._now.diagnosis.at_start(command, run, names)
        result.blocking = _without(result.blocking, self._never_passed(command, evidence.old))
        result.proven = _is_regression(
            run, evidence.passed, written, suite_passed=evidence.suite_passed
        )

    def _last_result_stands(self, command: Suite) -> bool:
        """Whether the last verdict ran all these tests, and only the agent has worked since."""
        last = self._last
        ran_them = not last.partial or last.command_id == command_id(str(command))
        return last.complete and ran_them and not self._others_changed_tree

    def _remember_failures(self, command: Suite, failing: list[str]) -> None:
        """Keep the tests that have failed at every run of a command in this session."""
        always_failing = self._now.verdict.always_failing
        key = command_id(str(command))
        earlier = always_failing.pop(key, failing)
        always_failing[key] = sorted(set(failing).intersection(earlier))
        if len(always_failing) > _MAX_REMEMBERED_COMMANDS:
            del always_failing[next(iter(always_failing))]

    def _never_passed(self, command: Suite, names: list[str]) -> set[str]:
        """Those of the tests that have not been seen to pass in this session."""
        remaining = set(names)
        for suite in (command, self._suite):
            key = command_id(str(suite))
            remaining.intersection_update(self._now.verdict.always_failing.get(key, names))
        return remaining


def _without(names: list[str], others: Iterable[str]) -> list[str]:
    unwanted = set(others)
    return [name for name in names if name not in unwanted]


def _not_failing_again(failing: list[str], second: SuiteRun | None) -> list[str]:
    """The tests that passed at a second run, where others failed again."""
    if not second or not second.report.complete or not second.report.failed:
        return []
    is_comparable = set(second.report.failed) <= set(failing)
    if not is_comparable:
        return []
    return _without(failing, second.report.failed)


def _is_regression(
    run: SuiteRun, passed_before: list[str], written: list[str], *, suite_passed: bool
) -> bool:
    """Whether something that worked is broken. A test written to fail first never worked."""
    if written and not run.report.complete:  # a new test may use what does not exist yet
        return False
    if not run.report.failed:
        return suite_passed
    return any(not _is_among(name, written) for name in passed_before)


def _why_incomplete(command: Suite, run: SuiteRun) -> str:
    """Why a run with only old failures says too little; nothing if the other tests ran."""
    steps = filter(may_run_tests, command.steps())
    test_steps = [step for step in steps if not _ONLY_CALLS_TEST.fullmatch(step.strip())]
    may_stop = len(test_steps) > 1 or _STOPS_AT_FAILURE.search(" ".join(test_steps))
    if run.report.stopped_early or may_stop:
        return "it stopped at a test that was already failing"
    if not run.report.complete and (run.report.ran or 0) <= len(run.report.failed):
        return "its tests do not load without the agent's changes either"
    return ""


def _is_among(failing_test: str, definitions: list[str]) -> bool:
    """Whether a test, as its runner names it, is one of these, as the source names them."""
    return any(
        re.search(rf"(?<!\w){re.escape(name)}(?![\w.])", failing_test) for name in definitions
    )
