"""Stops a shell command that would lose something for good, and says what.

It parses the command and looks at the real files and git state, so `git reset --hard` passes on a
clean tree and stops on a dirty one. It denies the catastrophic, asks about the rest, and never
approves anything. It is there for accidents: it is not a sandbox.
"""

from __future__ import annotations

import os
import sys

if __name__ == "__main__":  # run alone, from any folder
    sys.path.insert(0, os.path.join(os.path.dirname(__file__), ".."))

from common import reply
from common.events import PreSkillShellCommand, PreToolUse
from common.recipe import Recipe
from common.runtime.runner import unjudged
from recipes.engines.guard.judge import judge_text
from recipes.engines.guard.options import OPTIONS, configured_settings
from recipes.engines.guard.rules import ASK

TYPE_CHECKING = False
if TYPE_CHECKING:
    from common.context import Context
    from common.events import ToolEvent
    from common.reply import Reply
    from common.stage import Stage

recipe = Recipe("block-dangerous-commands", __doc__, default=True, guard=True, options=OPTIONS)


@recipe.on(PreToolUse, PreSkillShellCommand, tools=("Bash", "Monitor", "PowerShell"))
def judge(event: ToolEvent, context: Context) -> Reply | None:
    command = event.tool_input.get("command")
    if command is None and event.tool_name == "Monitor":  # it can watch a socket instead
        return None
    if not isinstance(command, str):
        cause = "it has no command, or one that is not text."
        return unjudged(event.hook_event_name, cause, context.config)
    settings = configured_settings(context.config, event.session_id)
    powershell = event.tool_name == "PowerShell"
    verdict = judge_text(command, context.project.cwd, settings, context.shared, powershell)
    if verdict.action is None:
        return None
    # On an inline skill command only deny is known to work.
    asks = verdict.action == ASK and isinstance(event, PreToolUse)
    decide = reply.ask if asks else reply.deny
    return decide(f"Hookbook {verdict.reason}", rule=verdict.findings[0].rule.id)


@recipe.scenario
def scenario(stage: Stage) -> None:
    stage.commit({"src/app.py": "print('hello')\n"})
    answer = stage.propose("git reset --hard")
    stage.expect(not answer.decision, "silence, as there is nothing to lose")
    stage.write("src/app.py", "print('hello')\nprint('an hour of work')\n")
    stage.show("You edit src/app.py.")
    answer = stage.propose("git reset --hard")
    stage.expect("src/app.py, +1 -0" in answer.reason, "a stop that names the edit")
    answer = stage.propose("git stash && git reset --hard")
    stage.expect(not answer.decision, "silence, as the stash keeps the edit")
    answer = stage.propose("rm -rf dist/ ~/")
    stage.expect(answer.decision == "deny", "a refusal")


if __name__ == "__main__":
    recipe.main()
