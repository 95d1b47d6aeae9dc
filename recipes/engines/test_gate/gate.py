"""Bringing the verdict up to date: the tests run only if the agent has changed the tree."""

from __future__ import annotations

import os
import time
from contextlib import ExitStack, contextmanager

from common import state
from common.config import Config
from common.context import Context
from common.events import Stop, TaskCompleted
from common.text import count
from recipes.engines.changes import calls, intent, locations, queries
from recipes.engines.test_gate import wording
from recipes.engines.test_gate.suite_verdict import Outcome, Verdict, session_began

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from recipes.engines.test_gate.suite_run import Trial
    from recipes.engines.test_gate.suites import Suite

EXCERPT_BYTES = 2_800  # which leaves room in 4 KB for the names and the log's path


@contextmanager
def current(context: Context) -> Iterator[Verdict]:
    """The verdict for now. What is done to it within `with` is kept. Other agents wait for it."""
    stranger = "" if context.project.trusted else context.project.root
    context = at_home(context)
    event, root = context.event, context.project.root
    recorded = queries.has_record(event.session_id)
    with ExitStack() as held:
        try:
            lock = f"tests-{state.safe_name(root)}"
            held.enter_context(context.session.lock(lock, context.options["timeout"] + 5))
        except TimeoutError:  # two runs at once are better than none
            pass
        except OSError:
            recorded = False
        verdict, token = Verdict(event.session_id, root), queries.token(context)
        if not recorded:  # installed in mid-turn, or nothing can be stored
            token = "" if _only_talked(event.transcript_path) else os.urandom(8).hex()
        elif isinstance(event, TaskCompleted) and calls.in_flight(event):
            token = os.urandom(8).hex()  # an edit in the same batch, which is not recorded yet
        if token and (token != verdict.token or _may_have_healed(verdict, context)):
            _renew(verdict, context)
            verdict.token = token
        elif _has_lapsed(verdict, context):
            verdict.settled = True
            verdict.tell(wording.lapsed(verdict.red))
        if stranger and queries.since_start(context, stranger):
            verdict.tell(f"Not verified: {stranger} is not trusted, so nothing runs there.", True)
        for tree in _untested_trees(context) if isinstance(event, Stop) else ():
            verdict.tell(
                f"Not verified: the changes in {tree}, as the agent ended elsewhere.", True
            )
        yield verdict
        if verdict.token or verdict.told:
            verdict.save()


def at_home(context: Context) -> Context:
    """An agent that ends its turn in someone else's repository still answers for its own."""
    if context.project.trusted:
        return context
    home = context.project.launch_dir
    return Context(context.recipe, context.event, Config(home, home), shared=context.shared)


def settle(verdict: Verdict, context: Context) -> None:
    """Let the agent go. Tests that still fail block no more, until they have passed once."""
    from recipes.engines.test_gate.past_runs import Memory

    verdict.settled = True
    verdict.questioned = list(dict.fromkeys(verdict.questioned + verdict.suspicions))
    for outcome in verdict.red:
        memory = Memory(at_home(context).project, outcome.key)
        memory.give_up(outcome.blocking)
        memory.save()


def _untested_trees(context: Context) -> list[str]:
    """Other trusted trees, such as worktrees, where this turn wrote and the gate never ran."""
    project, session = context.project, context.event.session_id
    roots = {change.root for change in queries.since_prompt(context) if change.written}
    others = roots - {locations.outermost(project.root), project.root}
    return sorted(r for r in others if project.trusts(r) and not Verdict(session, r).token)


def _only_talked(transcript_path: str) -> bool:
    """Whether the transcript shows no call that may write since the person's last prompt."""
    from recipes.engines.client import transcript

    talked = False
    for row in transcript.rows(transcript_path, (b'"user"', *transcript.CALL_MARKS)):
        prompted = row.type == "user" and bool(row.prompt)
        talked = prompted or (talked and not any(map(intent.may_write, row.calls)))
    return talked


def _has_lapsed(verdict: Verdict, context: Context) -> bool:
    """The person cut in on a red verdict, and may have mended it. The agent has only talked."""
    event = context.event
    stale = bool(verdict.red) and not verdict.settled and verdict.prompt_id != event.prompt_id
    return stale and isinstance(event, Stop) and not queries.since_prompt(context)


def _may_have_healed(verdict: Verdict, context: Context) -> bool:
    """The agent's own run has passed since a red verdict, as after installing a package."""
    if verdict.settled or not verdict.red:
        return False
    from recipes.engines.notes.session_history import History
    from recipes.engines.test_gate import reports

    own = History(context.event.transcript_path).last_test
    if not own or own.failed or not own.is_after(verdict.time):
        return False
    return not reports.read(reports.plain(own.output)).failed


def _renew(verdict: Verdict, context: Context) -> None:
    from recipes.engines.test_gate import cheating, suite_run, suites

    project = context.project
    changes = queries.since_start(context, project.root)
    changes = [change for change in changes if change.root == project.root]
    command = context.options["command"]
    found = suites.for_changes(project, command, [change.path for change in changes])
    if not changes:  # they were taken back, or are not recorded
        tested = {outcome.key for outcome in verdict.outcomes}
        every = suites.in_project(project, command)
        found = [suite for suite in every if suite.key in tested or suite.place == "."]
    verdict.suspicions = cheating.in_changes(changes)
    verdict.questioned = [sign for sign in verdict.questioned if sign in verdict.suspicions]
    verdict.outcomes, verdict.settled = [], False
    brought_in = any(change.certain and not change.written for change in changes)
    deadline = time.monotonic() + context.options["timeout"]
    for suite in found:
        done = suite_run.run(suite, context, deadline)
        outcome, fall = _weigh(suite, done, context)
        verdict.outcomes.append(outcome)
        explained = brought_in or any(s not in verdict.questioned for s in verdict.suspicions)
        verdict.suspicions += [fall] if fall and not explained else []
    if not found:
        verdict.tell(f"Not verified: for the changed files, {suites.NONE_FOUND}.", once=True)
    verdict.prompt_id, verdict.time = context.event.prompt_id, time.time()


def _weigh(suite: Suite, done: Trial, context: Context) -> tuple[Outcome, str]:
    """The outcome in the light of earlier runs, and a sentence if fewer tests ran than before."""
    from common.credentials import excerpt as masked
    from recipes.engines.test_gate.excerpt import excerpt
    from recipes.engines.test_gate.past_runs import MAX_NAMES, Count, Memory

    session, report = context.event.session_id, done.report
    command = masked(str(suite), 200)
    outcome = Outcome({"key": suite.key, "command": command, "log": done.log, "ran": report.ran})
    outcome.unverified = masked(done.unverified, 400)
    memory, began = Memory(context.project, suite.key), session_began(session)
    if not done.passed and not done.unverified:
        for name in report.failed[:MAX_NAMES]:
            (outcome.excused if memory.excuses(name, began) else outcome.blocking).append(name)
        outcome.red = bool(outcome.blocking) or not outcome.excused or not report.named
        outcome.no_baseline = not memory.first_run or memory.first_run >= began
        outcome.excerpt = excerpt(done.output, outcome.blocking, EXCERPT_BYTES)
        if report.stopped and not outcome.red:
            outcome.unverified = "it stopped at a test that was already failing"
    if not done.unverified:
        memory.note(done)
    fall = ""
    if report.ran is not None and report.whole:
        before, now = Count(memory.count), Count.now(report.ran, command, session, context.project)
        fewer = now.ran < before.ran and now.compares_with(before)
        if fewer and not outcome.red:
            fall = f"`{command}` ran {count(now.ran, 'test')}, down from {before.ran:,}"
        if fall or not fewer:  # a red run may have been cut short, so it only raises the count
            memory.count = now.raw
    memory.save()
    return outcome, fall
