"""Sends the agent back to work while its changes leave tests failing.

When the agent says it is done, or completes a task, after changing the project, this runs the
project's tests. Flaky tests, old failures and tests that you broke do not block. Tests that went
green by being skipped or deleted are questioned, and you are told. It never holds the agent for
ever, and asks you before red work is pushed.
"""

from __future__ import annotations

import os
import sys
import time

if __name__ == "__main__":  # run alone, from any folder
    sys.path.insert(0, os.path.join(os.path.dirname(__file__), ".."))

from common import reply
from common.events import (
    SHELL_TOOLS,
    PostToolBatch,
    PreToolUse,
    Stop,
    SubagentStop,
    TaskCompleted,
    TeammateIdle,
)
from common.option import Option
from common.recipe import Recipe
from common.runtime import asking
from recipes.engines.changes.tracking import track
from recipes.engines.envfile import tool_environment
from recipes.engines.test_gate.runner_commands import is_test_command, may_run_tests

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
# Explaining a failure may take as long again as the tests, and one agent may wait for another.
HOOK_TIMEOUT = 4 * MAX_TIMEOUT + 600
SPINNER = "Running tests, if any are due"
READ_ONLY_AGENTS = ("Explore", "Plan")
MAX_SUITES_SHOWN = 3
MAX_SUSPICIONS_SHOWN = 8
MAX_SUSPICION_LENGTH = 240
MAX_OLD_FAILURES_BYTES = 150
NO_RUNNER = 'no test runner was found. Name one in the option "command" of tests-must-pass'
TOO_SLOW = (
    'The whole suite is not tried again for a day. Raise the option "timeout" of tests-must-pass, '
    'or name a quicker one in "command".'
)
PROSE = [
    *("*.md", "*.markdown", "*.rst", "*.adoc", "docs/*.txt", "README", "README.txt"),
    *("LICENSE", "LICENSE.txt", "COPYING", "NOTICE", "AUTHORS", "CHANGELOG", "CHANGES"),
]
PUSH_HINTS = ("git", "gh")  # a command without any of these is not parsed
AGENTS_RUN = "tests-agent-started"  # in the session's store: the agent's latest test command

OPTIONS = {
    "command": Option("", "A shell command to run at the project's top. Empty: detect the runner."),
    "timeout": Option(300.0, "Seconds that the tests may take.", minimum=0.1, maximum=MAX_TIMEOUT),
    "slow_after": Option(30.0, "A suite that takes more seconds runs whole only before a push."),
    "ignore": Option(PROSE, "Globs for the files whose changes need no tests."),
    "max_blocks": Option(3, "How often in a turn failing tests send the agent back.", maximum=7),
    "subagents": Option(False, "Also check when a subagent finishes."),
    "junit": Option("", "A glob for the JUnit XML files that the command writes."),
    "load_env": tool_environment.LOAD_ENV,
}

recipe = Recipe("tests-must-pass", __doc__, order=60, options=OPTIONS)
track(recipe)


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
            if context.once(f"{tree} {event.prompt_id}"):
                verdict.tell(notice)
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


@recipe.on(PreToolUse, tools=SHELL_TOOLS, timeout=HOOK_TIMEOUT)
def check_before_push(event: PreToolUse, context: Context) -> Reply | None:
    """Run the whole suites, and ask if the agent's changes leave them red."""
    if context.earlier.decision == "deny" or not any(hint in event.command for hint in PUSH_HINTS):
        return None
    from recipes.engines.test_gate.push_commands import pushed_contexts

    answer = reply.Reply()
    for pushed in pushed_contexts(event, context):
        with _open_gate(pushed) as gate:
            gate.update(whole=True)
            answer += _reply_to_push(gate.verdict)
    return asking.deny_if_nobody_answers(answer, event.hook_event_name, context.config)


@recipe.on(PreToolUse, tools=("Bash",))
def note_start_of_agents_run(event: PreToolUse, context: Context) -> None:
    """The agent's own full, green run saves one at Stop, if nothing has changed since it began."""
    if not may_run_tests(event.command):
        return
    from recipes.engines.effects.tool_calls import script_of
    from recipes.engines.shell.syntax import ShellError

    try:
        commands = script_of(event, context.project.cwd, context.shared).commands
    except ShellError:
        return
    if any(is_test_command(command.name, command.args) for command in commands):
        started = {"id": event.tool_use_id, "time": time.time(), "cwd": context.project.cwd}
        try:
            context.session.save(AGENTS_RUN, started)
        except OSError:  # then the tests run at Stop
            pass


@recipe.on(PostToolBatch, on_demand=True)
def note_result_of_agents_run(event: PostToolBatch, context: Context) -> None:
    for call in event.calls:
        started = context.session.load(AGENTS_RUN) if may_run_tests(call.command) else {}
        if started.get("id") == call.tool_use_id and context.project.trusted:
            from recipes.engines.test_gate import agent_runs

            agent_runs.note_result(call, str(started.get("cwd")), started.get("time", 0), context)


def _checks_subagent(event: SubagentStop, context: Context) -> bool:
    return context.options["subagents"] and not event.is_compaction and not event.working_agents


def _open_gate(context: Context) -> AbstractContextManager[Gate]:
    from recipes.engines.test_gate.gate import open_gate

    return open_gate(context, tool_environment.loader(context.options))


def _update_verdict(gate: Gate) -> None:
    """Run the tests if the last verdict no longer holds, and note what could not be tested."""
    verdict = gate.verdict
    if not gate.update() and gate.person_took_over():
        verdict.settled = True
        results = " ".join(outcome.describe() for outcome in verdict.holding[:MAX_SUITES_SHOWN])
        verdict.tell(f"Not run again, as the agent has changed nothing. At the last run: {results}")
    if tree := gate.changed_untrusted_tree():
        verdict.tell(f"Not verified: {tree} is not trusted, so nothing runs there.", once=True)


def _block_if_needed(verdict: GateVerdict, context: Context) -> Reply | None:
    """The block for failing tests, and for weakened ones that the agent was not yet asked about."""
    suspicions = verdict.unquestioned
    if suspicions:
        verdict.tell(_weakened_notice(suspicions))
    if verdict.settled:
        return None
    sender = _subject(context.event)
    failing = verdict.holding
    # Only a proven regression is worth a second block with nothing changed.
    is_due = any(outcome.proven or sender not in verdict.blocked for outcome in failing)
    if not (suspicions or is_due) or not _may_block(context, has_question=bool(suspicions)):
        return None
    verdict.questioned += suspicions
    verdict.blocked.append(sender)
    reasons = []
    if suspicions:
        reasons.append(_weakened_question(suspicions))
    if failing:
        reasons.append(_failure_reason(failing))
    rule = "tests.weakened" if suspicions else "tests.failing"
    return reply.block("\n\n".join(reasons), rule=rule)


def _subject(event: Event) -> str:
    """The agent or the task that an event is about."""
    return f"{event.hook_event_name} {event.agent_id} {event.raw.get('task_id', '')}"


def _may_block(context: Context, *, has_question: bool) -> bool:
    """Count one more block, if any is left. A teammate gets a single one in a session."""
    event = context.event
    if isinstance(event, TeammateIdle):
        return context.session.try_claim(f"{recipe.name} nudged {event.teammate_name}")
    limit = context.options["max_blocks"]
    if has_question:  # skipping a test is likeliest at the last try, so it has a block of its own
        limit += 1
    return context.may_block(limit)


# What the agent is told.


def _failure_reason(red: list[SuiteResult]) -> str:
    """Which tests fail. Only the first suite's output is shown, so that the size does not grow.

    The person sees this text too, and only its end stays on the screen, so the results come last.
    """
    from recipes.engines.test_gate.suite_verdict import list_names

    results = []
    for outcome in red[:MAX_SUITES_SHOWN]:
        if outcome.log:
            results.append(f"Full output: {outcome.log}")
        results.append(outcome.describe())
        if outcome.excused:
            names = list_names(outcome.excused, MAX_OLD_FAILURES_BYTES)
            results.append(f"Leave these, which were already failing: {names}")
    if not any(outcome.proven for outcome in red):
        results.append(
            "Hookbook cannot tell whether your work is the cause. If it is not, or they are meant "
            "to fail for now, say so and stop."
        )
    demand = "Tests must pass before you finish. Do not skip or delete them."
    return "\n\n".join(filter(None, [demand, red[0].excerpt, "\n".join(results)]))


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
        elif not outcome.reported:
            _tell_doubts(outcome, verdict)
        if outcome.flaky and not outcome.reported:
            verdict.tell(outcome.describe_flaky())
        outcome.reported = True
    if verdict.suspicions:
        verdict.tell(_weakened_notice(verdict.suspicions), once=True)


def _tell_doubts(outcome: SuiteResult, verdict: GateVerdict) -> None:
    """Note why a result that is not red is no plain pass either."""
    if not any(other.command for other in verdict.outcomes):
        verdict.tell(f"Not verified: for the changed files, {NO_RUNNER}.", once=True)
    elif outcome.unverified:
        verdict.tell(outcome.describe(), once=bool(outcome.broken_by_others))
    elif outcome.already_failing:
        verdict.tell(outcome.describe_old(), once=True)
    if outcome.too_slow:
        verdict.tell(TOO_SLOW, once=True)


def _still_failing_notice(outcome: SuiteResult) -> str:
    lines = [f"Tests still fail. {outcome.describe()}"]
    if not outcome.proven:
        lines.append("Hookbook cannot tell whether the agent is the cause.")
    if outcome.log:
        lines.append(f"Log: {outcome.log}")
    return "\n".join(lines)


def _reply_to_push(verdict: GateVerdict) -> Reply:
    """A question if the tests are red; a word if they have not all run."""
    if verdict.red:
        results = "\n".join(outcome.describe() for outcome in verdict.red[:MAX_SUITES_SHOWN])
        return reply.ask(f"The agent's changes leave tests failing.\n{results}", rule="tests.push")
    lines = []
    for outcome in verdict.outcomes:
        if outcome.unverified and outcome.command:
            lines.append(outcome.describe())
        elif outcome.partial:
            lines.append(f"Only related tests ran before this push: {outcome.describe()}")
    return reply.message("\n".join(f"tests-must-pass: {line}" for line in lines))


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
