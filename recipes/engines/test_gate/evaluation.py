"""Making a new verdict: choosing the suites that the latest changes call for, and checking each."""

from __future__ import annotations

import time
from contextlib import closing
from typing import TYPE_CHECKING

from common.context import Context
from common.text import count, first_few
from recipes.engines.changes import queries
from recipes.engines.test_gate import agent_runs, session_changes, suites, weakening
from recipes.engines.test_gate.diagnosis import Diagnosis
from recipes.engines.test_gate.past_runs import PastRuns, RunCount
from recipes.engines.test_gate.session_changes import SessionChanges
from recipes.engines.test_gate.start_copy import StartCopy
from recipes.engines.test_gate.suite_check import Circumstances, SuiteCheck
from recipes.engines.test_gate.suite_run import SuiteRun, SuiteRunner
from recipes.engines.test_gate.suite_verdict import GateVerdict, SuiteResult
from recipes.engines.test_gate.suites import Suite, SuiteChoice

if TYPE_CHECKING:
    from recipes.engines.toolchain.locate import VariableLoader


class Evaluation:
    """Brings a verdict up to date. The results of suites that no new change concerns stay."""

    def __init__(
        self, verdict: GateVerdict, context: Context, load_variables: VariableLoader
    ) -> None:
        self._verdict = verdict
        self._context = context
        self._runner = SuiteRunner(context, load_variables)
        self._changes = SessionChanges(context)
        root = context.project.root
        self._stamps = session_changes.stamps(root, [*verdict.stamps, *self._changes.paths])
        new = [path for path, stamp in self._stamps.items() if stamp != verdict.stamps.get(path)]
        self._new_paths = list(filter(self._changes.matters, new))

    def renew(self, *, in_doubt: bool = False, retry: bool = False, whole: bool = False) -> None:
        """Run what is due.

        `in_doubt`: the record may lack changes. `retry`: failing tests may have been cured without
        a change. `whole`: related tests are not enough.
        """
        verdict = self._verdict
        verdict.suspicions = weakening.find_in(self._changes.recorded) + verdict.fewer_tests
        in_doubt = in_doubt or not self._changes.is_complete
        choice = self._choose(in_doubt=in_doubt, retry=retry, whole=whole)
        if choice.suites or choice.untested:
            self._check_all(choice, whole=whole)
        verdict.questioned = [asked for asked in verdict.questioned if asked in verdict.suspicions]
        verdict.settled = verdict.settled and not verdict.unquestioned
        verdict.stamps = self._stamps

    def _choose(self, *, in_doubt: bool, retry: bool, whole: bool) -> SuiteChoice:
        """The suites for the new changes, and for the earlier ones that are not yet proved good."""
        called_for = {suite.key for suite in self._for_paths(self._new_paths).suites}
        may_be_cured = in_doubt or retry or bool(self._new_paths)
        again = []
        for last in self._verdict.outcomes:
            is_open = last.key in called_for and not last.is_green
            is_due = whole and self._is_due_before_push(last)
            if is_open or is_due or (may_be_cured and last.holds_agent):
                again.append(last)
        paths = list(self._new_paths)
        for last in again:
            paths += last.files
        choice = self._for_paths(list(dict.fromkeys(paths)))
        if in_doubt or any(not last.files for last in again):
            self._add_suites_without_known_changes(choice)
        return choice

    def _is_due_before_push(self, last: SuiteResult) -> bool:
        """Whether a result may not hold for the whole suite on the tree as it is now."""
        if last.hangs and last.given_up:  # it has been skipped since
            return True
        if last.red:  # the person may have fixed it
            return self._changes.others_changed_since(self._verdict.time)
        return last.partial or bool(last.unverified and last.command)

    def _for_paths(self, paths: list[str]) -> SuiteChoice:
        if not paths:
            return SuiteChoice(self._context.project)
        return suites.for_changes(self._context.project, self._context.options["command"], paths)

    def _add_suites_without_known_changes(self, choice: SuiteChoice) -> None:
        """Add the suites that ran last, and those at the top."""
        chosen = {suite.key for suite in choice.suites}
        ran_last = {outcome.key for outcome in self._verdict.outcomes}
        for suite in suites.in_project(self._context.project, self._context.options["command"]):
            if suite.key not in chosen and (suite.key in ran_last or suite.place == "."):
                choice.suites.append(suite)

    def _check_all(self, choice: SuiteChoice, *, whole: bool) -> None:
        verdict = self._verdict
        verdict.suspicions = [
            text for text in verdict.suspicions if text not in verdict.fewer_tests
        ]
        verdict.fewer_tests = []
        if self._changes.is_complete:  # or this might pass for the session's first snapshot
            queries.record_latest(self._context)
        with closing(StartCopy(self._context, self._runner, self._changes)) as copy:
            circumstances = self._circumstances(copy)
            results = [self._check(suite, circumstances, whole=whole) for suite in choice.suites]
        results += [self._untested(place, files) for place, files in choice.untested.items()]
        verdict.outcomes = _not_replaced(verdict.outcomes, results) + results
        verdict.suspicions += verdict.fewer_tests
        verdict.settled = False
        verdict.blocked = []
        verdict.prompt_id = self._context.event.prompt_id
        verdict.time = time.time()
        for result in results:
            result.time = result.time or verdict.time

    def _circumstances(self, copy: StartCopy) -> Circumstances:
        timeout = self._context.options["timeout"]
        written = weakening.written_tests(self._changes.recorded)
        return Circumstances(
            context=self._context,
            verdict=self._verdict,
            changes=self._changes,
            runner=self._runner,
            diagnosis=Diagnosis(self._runner, copy, self._changes, timeout),
            seconds_left=timeout,
            written_tests=[name for _, name in written],
            just_written_tests=[name for path, name in written if path in self._new_paths],
        )

    def _check(self, suite: Suite, circumstances: Circumstances, *, whole: bool) -> SuiteResult:
        last = self._verdict.outcome_for(suite.key)
        returned = not set(last.culprits).isdisjoint(self._new_paths)
        past = PastRuns(self._context.project, suite.key)
        check = SuiteCheck(suite, past, circumstances)
        if own_run := agent_runs.green_run(self._context, suite, self._changes, self._runner):
            result = check.accept(own_run)
        elif last.hangs and last.given_up and not returned and not whole:
            return last
        else:
            result = check.whole() if whole else check.quickest()
        result.files = list(map(self._changes.relative, suite.changed))
        if result.red:
            self._assign_blame(result, last, returned=returned)
        if check.whole_run:
            self._compare_count(check.whole_run, result, past)
        past.save()
        return result

    def _assign_blame(self, result: SuiteResult, last: SuiteResult, *, returned: bool) -> None:
        """Note the files that broke the tests. What was given up on stays so until they change."""
        if result.blocking:
            is_same = set(result.blocking) <= set(last.blocking)
        else:
            is_same = last.red and not last.blocking and result.hangs == last.hangs
        result.given_up = last.given_up and is_same and not returned
        result.culprits = list(last.culprits)
        if not is_same:
            latest = [path for path in self._new_paths if path in result.files]
            result.culprits += latest or filter(self._changes.matters, self._changes.paths)

    def _untested(self, place: str, files: list[str]) -> SuiteResult:
        result = SuiteResult({"key": f"untested {place}"})
        result.files = list(map(self._changes.relative, files))
        result.unverified = f"no test covers {first_few(result.files)}"
        return result

    def _compare_count(self, run: SuiteRun, result: SuiteResult, past: PastRuns) -> None:
        """Note in `past` how many tests ran, and in the verdict if they are fewer than before."""
        if run.report.ran is None or not run.report.complete:
            return
        context = self._context
        before = RunCount(past.count)
        now = RunCount.now(
            run.report.ran, result.command, context.event.session_id, context.project
        )
        is_lower = now.ran < before.ran and now.is_comparable_to(before)
        if is_lower and result.red:  # it may have been cut short, so the higher count stays
            return
        past.count = now.raw
        # A checkout, or a skip that the agent is about to be asked about, explains a lower count.
        if is_lower and not self._changes.git_brought_changes and not self._verdict.unquestioned:
            sentence = f"`{result.command}` ran {count(now.ran, 'test')}, down from {before.ran:,}"
            self._verdict.fewer_tests.append(sentence)


def _not_replaced(earlier: list[SuiteResult], new: list[SuiteResult]) -> list[SuiteResult]:
    """The earlier results that still hold.

    One that was not green also goes when other suites have taken over its files, as after a change
    of runner.
    """
    keys = {result.key for result in new}
    checked: set[str] = set()
    for result in new:
        checked.update(result.files)
    kept = []
    for last in earlier:
        is_taken_over = not last.is_green and checked.issuperset(last.files)
        if last.key not in keys and not is_taken_over:
            kept.append(last)
    return kept
