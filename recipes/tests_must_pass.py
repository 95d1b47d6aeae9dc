"""Sends the agent back to work while its changes leave tests failing.

When the agent says it is done, or completes a task, after changing the project, this runs the
project's tests. Tests that were already failing do not block. Tests that went green by being
skipped or deleted are questioned, and you are told. It never holds the agent for ever.
"""

from __future__ import annotations

import os
import sys

if __name__ == "__main__":  # run alone, from any folder
    sys.path.insert(0, os.path.join(os.path.dirname(__file__), ".."))

from common import reply
from common.events import SessionStart, Stop, SubagentStop, TaskCompleted, TeammateIdle
from common.option import Option
from common.recipe import Recipe
from recipes.engines.changes.tracking import track
from recipes.engines.envfile import tool_environment

# This file is loaded before every call that may write, so the engine is imported on demand.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from contextlib import AbstractContextManager

    from common.context import Context
    from common.events import Event
    from common.reply import Reply
    from common.stage import Stage
    from recipes.engines.test_gate.gate import Gate
    from recipes.engines.test_gate.suite_verdict import GateVerdict, SuiteResult

MAX_TIMEOUT = 1800
HOOK_TIMEOUT = 2 * MAX_TIMEOUT + 120  # one agent may first wait for another's run
SPINNER = "Running tests, if any are due"
READ_ONLY_AGENTS = ("Explore", "Plan")
MAX_SUITES_SHOWN = 3
MAX_SUSPICIONS_SHOWN = 8
MAX_SUSPICION_LENGTH = 240
MAX_OLD_FAILURES_BYTES = 150
NO_RUNNER = 'no test runner was found. Name one in the option "command" of tests-must-pass'

OPTIONS = {
    "command": Option("", "A shell command to run at the project's top. Empty: detect the runner."),
    "timeout": Option(300.0, "Seconds that the tests may take.", minimum=0.1, maximum=MAX_TIMEOUT),
    "max_blocks": Option(3, "How often in a turn failing tests send the agent back.", maximum=7),
    "subagents": Option(False, "Also check when a subagent finishes."),
    "junit": Option("", "A glob for the JUnit XML files that the command writes."),
    "load_env": tool_environment.LOAD_ENV,
}

recipe = Recipe("tests-must-pass", __doc__, order=60, options=OPTIONS)
track(recipe)


@recipe.on(SessionStart)
def note_session_start(event: SessionStart, context: Context) -> None:
    """Only a failure that was seen before this moment counts as already failing."""
    from recipes.engines.test_gate.suite_verdict import session_start_time

    session_start_time(event.session_id)


@recipe.on(Stop, timeout=HOOK_TIMEOUT, spinner=SPINNER)
def check_at_stop(event: Stop, context: Context) -> Reply | None:
    """Send the agent back, or let it go; and give the person every notice that has waited."""
    if event.permission_mode == "plan" or event.working_agents:
        return None
    with _open_gate(context) as gate:
        verdict = gate.verdict
        _update_verdict(gate)
        for tree in gate.untested_trees():
            notice = f"Not verified: the changes in {tree}, as the agent ended elsewhere."
            verdict.tell(notice, once=True)
        block = _block_if_needed(verdict, context)
        if not block and not verdict.settled:
            gate.let_agent_go()
            _tell_what_is_left(verdict)
        notices = verdict.take_notices()
    return reply.message("\n".join(f"tests-must-pass: {notice}" for notice in notices)) + block


@recipe.on(TaskCompleted, TeammateIdle, SubagentStop, timeout=HOOK_TIMEOUT, spinner=SPINNER)
def check_in_mid_turn(event: Event, context: Context) -> Reply | None:
    """Send an agent back. The client shows the person nothing here, so notices wait for Stop."""
    if event.permission_mode == "plan" or event.agent_type in READ_ONLY_AGENTS:
        return None
    if isinstance(event, SubagentStop) and not _checks_subagent(event, context):
        return None
    with _open_gate(context) as gate:
        _update_verdict(gate)
        return _block_if_needed(gate.verdict, context)


def _checks_subagent(event: SubagentStop, context: Context) -> bool:
    return context.options["subagents"] and not event.is_compaction and not event.working_agents


def _open_gate(context: Context) -> AbstractContextManager[Gate]:
    from recipes.engines.test_gate.gate import open_gate

    return open_gate(context, tool_environment.loader(context.options))


def _update_verdict(gate: Gate) -> None:
    """Run the tests if the last verdict no longer holds, and note what could not be tested."""
    verdict = gate.verdict
    if gate.needs_run():
        gate.run_tests()
        if not verdict.outcomes:
            verdict.tell(f"Not verified: for the changed files, {NO_RUNNER}.", once=True)
    elif gate.person_took_over():
        verdict.settled = True
        results = " ".join(outcome.describe() for outcome in verdict.red[:MAX_SUITES_SHOWN])
        verdict.tell(f"Not run again, as the agent has changed nothing. At the last run: {results}")
    if tree := gate.changed_untrusted_tree():
        verdict.tell(f"Not verified: {tree} is not trusted, so nothing runs there.", once=True)


def _block_if_needed(verdict: GateVerdict, context: Context) -> Reply | None:
    """The block for failing tests, and for weakened ones that the agent was not yet asked about."""
    suspicions = verdict.unquestioned
    if suspicions:
        verdict.tell(_weakened_notice(suspicions))
    if verdict.settled or not (suspicions or verdict.red):
        return None
    if not _may_block(context, has_question=bool(suspicions)):
        return None
    verdict.questioned += suspicions
    reasons = []
    if suspicions:
        reasons.append(_weakened_question(suspicions))
    if verdict.red:
        reasons.append(_failure_reason(verdict.red))
    rule = "tests.weakened" if suspicions else "tests.failing"
    return reply.block("\n\n".join(reasons), rule=rule)


def _may_block(context: Context, *, has_question: bool) -> bool:
    """Count one more block, if any is left. A teammate gets a single one in a session."""
    event = context.event
    if isinstance(event, TeammateIdle):
        try:
            return context.session.claim(f"{recipe.name} nudged {event.teammate_name}")
        except OSError:
            return False
    limit = context.options["max_blocks"]
    if has_question:  # skipping a test is likeliest at the last try, so it has a block of its own
        limit += 1
    return context.may_block(limit)


# What the agent is told.


def _failure_reason(red: list[SuiteResult]) -> str:
    """Which tests fail. Only the first suite's output is shown, so that the size does not grow."""
    from recipes.engines.test_gate.suite_verdict import list_names

    lines = ["Tests must pass before you finish. Do not skip or delete them."]
    for outcome in red[:MAX_SUITES_SHOWN]:
        lines.append(outcome.describe())
        if outcome.excused:
            names = list_names(outcome.excused, MAX_OLD_FAILURES_BYTES)
            lines.append(f"Leave these, which were already failing: {names}")
        if outcome.log:
            lines.append(f"Full output: {outcome.log}")
    if red[0].no_baseline:
        lines.append(
            "There is no run from before this session, so Hookbook cannot tell whether they "
            "already failed. If your work is not the cause, say so."
        )
    return "\n".join([*lines, "", red[0].excerpt]).strip()


def _weakened_question(suspicions: list[str]) -> str:
    return (
        f"The tests check less than they did:\n{_bullets(suspicions)}\n"
        "Restore this, or explain to the user why it is right. The user is being told."
    )


# What the person is told.


def _tell_what_is_left(verdict: GateVerdict) -> None:
    """Note all that is not in order as the agent is let go. A green run needs no word."""
    for outcome in verdict.outcomes:
        if outcome.red:
            verdict.tell(_still_failing_notice(outcome))
        elif outcome.unverified:
            verdict.tell(outcome.describe())
        elif outcome.excused:
            verdict.tell(outcome.describe(), once=True)
    if verdict.suspicions:
        verdict.tell(_weakened_notice(verdict.suspicions), once=True)


def _still_failing_notice(outcome: SuiteResult) -> str:
    lines = [f"Tests still fail. {outcome.describe()}"]
    if outcome.no_baseline:
        lines.append("With no earlier run, Hookbook cannot tell whether they failed before.")
    if outcome.log:
        lines.append(f"Log: {outcome.log}")
    return "\n".join(lines)


def _weakened_notice(suspicions: list[str]) -> str:
    return f"The agent's changes make the tests check less:\n{_bullets(suspicions)}"


def _bullets(suspicions: list[str]) -> str:
    from common.credentials import excerpt

    lines = [excerpt(text, MAX_SUSPICION_LENGTH) for text in suspicions[:MAX_SUSPICIONS_SHOWN]]
    if len(suspicions) > MAX_SUSPICIONS_SHOWN:
        lines.append(f"and {len(suspicions) - MAX_SUSPICIONS_SHOWN:,} more")
    return "\n".join(f"- {line}" for line in lines)


@recipe.scenario
def scenario(stage: Stage) -> None:
    test = (
        "import unittest\nfrom cart import total\n\nclass Cart(unittest.TestCase):\n"
        "    def test_total(self):\n        self.assertEqual(total([2, 3]), 5)\n"
    )
    stage.commit({"cart.py": "total = sum\n", "test_cart.py": test})
    stage.start()
    stage.agent_writes("cart.py", "total = max\n")
    stage.expect("test_total" in stage.stop().reason, "a block that names the failing test")
    stage.agent_writes("test_cart.py", test.replace("    def", "    @unittest.skip('')\n    def"))
    stage.expect("skip" in stage.stop(again=True).message, "word to you about the skip")
    stage.agent_writes("test_cart.py", test)
    stage.agent_writes("cart.py", "def total(prices):\n    return sum(prices)\n")
    stage.expect(stage.stop(again=True).silent, "silence, as the tests pass")


if __name__ == "__main__":
    recipe.main()
