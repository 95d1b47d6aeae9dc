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
from recipes.engines.envfile.tool_environment import LOAD_ENV

TYPE_CHECKING = False
if TYPE_CHECKING:
    from common.context import Context
    from common.events import Event
    from common.reply import Reply
    from common.stage import Stage
    from recipes.engines.test_gate.suite_verdict import Verdict

LONGEST = 1800
ALLOWANCE = 2 * LONGEST + 120  # one agent may first wait for another's run
READ_ONLY_AGENTS = ("Explore", "Plan")
OPTIONS = {
    "command": Option("", "A shell command to run at the project's top. Empty: detect the runner."),
    "timeout": Option(300.0, "Seconds that the tests may take.", minimum=0.1, maximum=LONGEST),
    "max_blocks": Option(3, "How often in a turn failing tests send the agent back.", maximum=7),
    "subagents": Option(False, "Also check when a subagent finishes."),
    "junit": Option("", "A glob for the JUnit XML files that the command writes."),
    "load_env": LOAD_ENV,
}

recipe = Recipe("tests-must-pass", __doc__, order=60, options=OPTIONS)
track(recipe)


@recipe.on(SessionStart)
def begin(event: SessionStart, context: Context) -> None:
    from recipes.engines.test_gate.suite_verdict import session_began

    session_began(event.session_id)


@recipe.on(Stop, timeout=ALLOWANCE)
def at_stop(event: Stop, context: Context) -> Reply | None:
    if event.permission_mode == "plan" or event.working_agents:
        return None
    from recipes.engines.test_gate import gate, wording

    with gate.current(context) as verdict:
        objection = object_to(verdict, context)
        if not objection and not verdict.settled:
            gate.settle(verdict, context)
            for notice, once in wording.on_letting_go(verdict):
                verdict.tell(notice, once)
        notices, verdict.notices = verdict.notices, []
    return reply.message("\n".join(f"tests-must-pass: {line}" for line in notices)) + objection


@recipe.on(TaskCompleted, TeammateIdle, SubagentStop, timeout=ALLOWANCE)
def on_the_way(event: Event, context: Context) -> Reply | None:
    """The client shows the person nothing here, so the notices wait for Stop."""
    if event.permission_mode == "plan" or event.agent_type in READ_ONLY_AGENTS:
        return None
    if isinstance(event, SubagentStop) and (
        event.is_compaction or not context.options["subagents"] or event.working_agents
    ):
        return None
    from recipes.engines.test_gate import gate

    with gate.current(context) as verdict:
        return object_to(verdict, context)


def object_to(verdict: Verdict, context: Context) -> Reply | None:
    from recipes.engines.test_gate import wording

    new = [sign for sign in verdict.suspicions if sign not in verdict.questioned]
    if new:
        verdict.tell(wording.weakened(new))
    if verdict.settled or not (new or verdict.red) or not may_block(context, bool(new)):
        return None
    verdict.questioned += new
    reasons = [wording.question(new)] if new else []
    reasons += [wording.failure(verdict.red)] if verdict.red else []
    return reply.block("\n\n".join(reasons), rule="tests.weakened" if new else "tests.failing")


def may_block(context: Context, questioning: bool) -> bool:
    event = context.event
    if isinstance(event, TeammateIdle):
        try:
            return context.session.claim(f"{recipe.name} nudged {event.teammate_name}")
        except OSError:
            return False
    # Skipping a test is likeliest at the last try, so the question has a block of its own.
    return context.may_block(context.options["max_blocks"] + questioning)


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
