"""Making a new verdict: running the suites, and comparing each run with the earlier ones."""

from __future__ import annotations

import time
from typing import TYPE_CHECKING

from common import credentials
from common.context import Context
from common.text import count
from recipes.engines.changes import queries
from recipes.engines.changes.queries import Change
from recipes.engines.test_gate import suites, weakening
from recipes.engines.test_gate.excerpt import excerpt
from recipes.engines.test_gate.past_runs import MAX_NAMES, PastRuns, RunCount
from recipes.engines.test_gate.suite_run import SuiteRun, run_suite
from recipes.engines.test_gate.suite_verdict import GateVerdict, SuiteResult, session_start_time
from recipes.engines.test_gate.suites import Suite

if TYPE_CHECKING:
    from recipes.engines.toolchain.locate import VariableLoader

_EXCERPT_BYTES = 2_800  # which leaves room in 4 KB for the names and the log's path
_MAX_COMMAND_LENGTH = 200
_MAX_REASON_LENGTH = 400


def renew(verdict: GateVerdict, context: Context, load_variables: VariableLoader) -> None:
    """Replace the verdict's results and suspicions with those for the tree as it is now."""
    root = context.project.root
    changes = [change for change in queries.since_start(context, root) if change.root == root]
    chosen = _choose_suites(changes, verdict, context)
    verdict.suspicions = weakening.find_in(changes)
    verdict.questioned = [asked for asked in verdict.questioned if asked in verdict.suspicions]
    verdict.outcomes = []
    verdict.settled = False
    git_brought_changes = any(change.certain and not change.written for change in changes)
    deadline = time.monotonic() + context.options["timeout"]
    for suite in chosen:
        run = run_suite(suite, context, deadline, load_variables)
        past = PastRuns(context.project, suite.key)
        result = _judge(suite, run, past, session_start_time(context.event.session_id))
        if not run.unverified:
            past.record(run)
        fewer_tests = _compare_count(run, result, past, context)
        past.save()
        verdict.outcomes.append(result)
        # A checkout, or a skip that the agent is about to be asked about, explains a lower count.
        if fewer_tests and not git_brought_changes and not verdict.unquestioned:
            verdict.suspicions.append(fewer_tests)
    verdict.prompt_id = context.event.prompt_id
    verdict.time = time.time()


def _choose_suites(changes: list[Change], verdict: GateVerdict, context: Context) -> list[Suite]:
    """The suites for the changes.

    If they were taken back or are not recorded, those that ran last and those at the top.
    """
    command = context.options["command"]
    if changes:
        return suites.for_changes(context.project, command, [change.path for change in changes])
    ran_last = {outcome.key for outcome in verdict.outcomes}
    every = suites.in_project(context.project, command)
    return [suite for suite in every if suite.key in ran_last or suite.place == "."]


def _judge(suite: Suite, run: SuiteRun, past: PastRuns, session_start: float) -> SuiteResult:
    """The run's result, with the tests that failed before the session set apart."""
    report = run.report
    result = SuiteResult(
        {
            "key": suite.key,
            "command": credentials.excerpt(str(suite), _MAX_COMMAND_LENGTH),
            "unverified": credentials.excerpt(run.unverified, _MAX_REASON_LENGTH),
            "ran": report.ran,
            "log": run.log,
        }
    )
    if run.passed or run.unverified:
        return result
    for name in report.failed[:MAX_NAMES]:
        if past.was_failing_before(name, session_start):
            result.excused.append(name)
        else:
            result.blocking.append(name)
    all_excused = bool(result.excused) and not result.blocking and report.all_named
    result.red = not all_excused
    result.no_baseline = not past.has_run_before(session_start)
    result.excerpt = excerpt(run.output, result.blocking, _EXCERPT_BYTES)
    if all_excused and report.stopped_early:
        result.unverified = "it stopped at a test that was already failing"
    return result


def _compare_count(run: SuiteRun, result: SuiteResult, past: PastRuns, context: Context) -> str:
    """Note in `past` how many tests ran. Gives a sentence if they are fewer than last time."""
    if run.report.ran is None or not run.report.complete:
        return ""
    before = RunCount(past.count)
    now = RunCount.now(run.report.ran, result.command, context.event.session_id, context.project)
    is_lower = now.ran < before.ran and now.is_comparable_to(before)
    if is_lower and result.red:  # it may have been cut short, so the higher count stays
        return ""
    past.count = now.raw
    if is_lower:
        return f"`{result.command}` ran {count(now.ran, 'test')}, down from {before.ran:,}"
    return ""
