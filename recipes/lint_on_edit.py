"""Tells the agent what its own changes made the project's linters find.

Findings that were there before are left out. Fast linters run after each batch of tool calls.
Slow ones, and findings of unused imports, wait until the agent wants to stop, and then send it
back. Nothing is fixed automatically.
"""

from __future__ import annotations

import os
import sys
import time

if __name__ == "__main__":  # run alone, from any folder
    sys.path.insert(0, os.path.join(os.path.dirname(__file__), ".."))

from common import reply
from common.events import PostToolBatch, Stop
from common.option import Option
from common.recipe import Recipe
from common.text import count
from recipes.engines.changes.tracking import track
from recipes.engines.envfile.tool_environment import LOAD_ENV
from recipes.engines.toolchain.batch import written_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from common.context import Context
    from common.reply import Reply
    from common.stage import Stage

CHECKED = "lint-checked"


def _unknown_linter(names: list[str]) -> str | None:
    from recipes.engines.linting import linters
    from recipes.engines.toolchain import tool

    return tool.unknown_among(names, linters.LINTERS)


OPTIONS = {
    "commands": Option(
        {},
        'Your own fast linters, such as `{"*.rb": "rubocop --format emacs"}`. The files are added '
        "as arguments. They must print `file:line: message`.",
    ),
    "slow_commands": Option(
        {}, "The same, for the end of a turn that changed such a file. They get no arguments."
    ),
    "skip": Option([], "Linters never to run, by name.", check=_unknown_linter),
    "max_findings": Option(20, "How many findings are shown at a time.", minimum=1, maximum=100),
    "max_blocks": Option(3, "How often in one turn the agent is sent back.", maximum=7),
    "timeout": Option(20, "Seconds for the fast linters after one batch.", minimum=1, maximum=30),
    "slow_timeout": Option(120, "Seconds for all at the end of a turn.", minimum=1, maximum=540),
    "load_env": LOAD_ENV,
}
recipe = Recipe("lint-on-edit", __doc__, order=40, options=OPTIONS)
track(recipe)


@recipe.on(PostToolBatch, timeout=120)
def lint_batch(event: PostToolBatch, context: Context) -> Reply | None:
    written = written_in(event, context)
    if not written:
        return None
    from recipes.engines.linting import lint_rounds

    findings, notices = lint_rounds.after_batch(context, written)
    told = findings and f"Your changes introduced lint findings:\n{_listed(findings, context)}"
    return reply.context(told or "") + reply.message(notices)


@recipe.on(Stop, timeout=600)
def lint_turn(event: Stop, context: Context) -> Reply | None:
    if event.permission_mode == "plan" or event.working_agents:
        return None
    from recipes.engines.changes import queries

    # Not since the prompt: a turn that Esc ended has had no Stop.
    checked = context.session.load(CHECKED).get("until")
    changes, now = queries.since(context, checked if type(checked) is float else 0), time.time()
    if not any(change.written for change in changes):
        return None
    from recipes.engines.linting import lint_rounds

    findings, notices = lint_rounds.at_stop(context, changes)
    what, listed = count(len(findings), "lint finding"), _listed(findings, context)
    if findings and context.may_block(context.options["max_blocks"]):
        reason = f"Your changes introduced {what}. Mend the code before you finish:\n{listed}"
        return reply.block(reason) + reply.message(notices)
    try:
        context.session.save(CHECKED, {"until": now})
    except OSError:  # the record of changes has told the person that nothing can be stored
        pass
    left = f"lint-on-edit: the agent left {what}:\n{listed}" if findings else ""
    return reply.message(left) + reply.message(notices)


def _listed(findings: list[str], context: Context) -> str:
    limit = context.options["max_findings"]
    rest = [f"and {len(findings) - limit:,} more"] if len(findings) > limit else []
    return "\n".join(findings[:limit] + rest)


@recipe.scenario
def scenario(stage: Stage) -> None:
    # grep stands in for a linter, so that this plays on any machine.
    stage.need("grep")
    stage.configure("lint-on-edit", commands={"*.js": "grep -Hn console.log"})
    old = "console.log('an old one');\n"
    stage.commit({"cart.js": old})
    stage.show("The project's lint rule forbids console.log, and cart.js already has one.")
    stage.start()
    answer = stage.agent_runs("echo 'console.log(total);' >> cart.js")
    stage.expect("cart.js:2: " in answer.context, "the new finding to be told")
    stage.expect("cart.js:1: " not in answer.context, "the old finding to be left out")
    stage.expect(stage.stop().decision == "block", "the agent to be sent back")
    stage.agent_writes("cart.js", old + "show(total);\n")
    stage.expect(not stage.stop(again=True).decision, "the agent to be let go")


if __name__ == "__main__":
    recipe.main()
