# /// script
# dependencies = ["python-dotenv>=1.0"]
# ///
"""Gives the agent's commands the project's .env values and virtualenv.

Values arrive exactly as written and nothing in the file is executed. They stay out of the model's
context, the logs and `ps`. It follows edits, `cd` and worktrees, and applies an .envrc that you
have already allowed in direnv.
"""

from __future__ import annotations

import os
import sys

if __name__ == "__main__":  # run alone, from any folder
    sys.path.insert(0, os.path.join(os.path.dirname(__file__), ".."))

from common import reply
from common.events import (
    CwdChanged,
    FileChanged,
    PreSkillShellCommand,
    PreToolUse,
    SessionEnd,
    SessionStart,
    Stop,
)
from common.option import Option
from common.recipe import Recipe
from common.text import clip
from recipes.engines.client.exports import Exports
from recipes.engines.envfile import discovery, shell_sync

TYPE_CHECKING = False
if TYPE_CHECKING:
    from common.context import Context
    from common.events import Event
    from common.reply import Reply
    from common.stage import Stage
    from recipes.engines.envfile.shell_sync import SyncResult

recipe = Recipe(
    discovery.RECIPE,
    __doc__,
    options={
        **discovery.LOADING_OPTIONS,  # files, include, exclude, allow, expand: others read them too
        "virtualenv": Option(True, "Activate the nearest virtualenv of the project."),
        "direnv": Option(True, "Apply the nearest `.envrc`, if you have allowed it in direnv."),
    },
)

_MAX_NAME_LIST_CHARS = 600


@recipe.on(SessionStart)
def connect_shell(event: SessionStart, context: Context) -> Reply | None:
    """Connect the session's shell, and tell the model what its commands start with."""
    if event.source != "compact":
        connected = Exports(context).connect()
        if not connected:
            return None
    result = shell_sync.sync(context)
    answer = reply.watch(result.sources) + _report_new_problems(result, context)
    if event.source in ("resume", "fork"):  # the model has been told
        return answer
    return answer + reply.context(_describe(result))


@recipe.on(PreToolUse, PreSkillShellCommand, Stop, tools=("Bash", "Monitor"))
def sync_before_command(event: Event, context: Context) -> Reply | None:
    """Bring the variables up to date before each command: a plugin's CwdChanged may never fire.

    Stop is for the commands that the person then types with `!`, which no hook announces.
    """
    result = shell_sync.sync(context)
    if isinstance(event, PreSkillShellCommand):
        return None
    return _report_new_problems(result, context)


@recipe.on(CwdChanged, FileChanged)
def sync_and_watch(event: Event, context: Context) -> Reply:
    """Update the variables and renew the watch list, which the client drops on each `cd`."""
    return reply.watch(shell_sync.sync(context).sources)


@recipe.on(SessionEnd)
def delete_values(event: SessionEnd, context: Context) -> None:
    Exports(context).clear()


def _describe(result: SyncResult) -> str:
    """Name the virtualenv and the variables, but no value. Empty if there are none."""
    facts = []
    if result.virtualenv:
        facts.append(f"the virtualenv {result.virtualenv} active")
    if result.names:
        facts.append(f"these variables set: {clip(', '.join(result.names), _MAX_NAME_LIST_CHARS)}")
    if not facts:
        return ""
    return f"Shell commands start with {' and '.join(facts)}."


def _report_new_problems(result: SyncResult, context: Context) -> Reply:
    lines = [f"env-file: {problem}" for problem in result.problems if context.once(problem)]
    return reply.message("\n".join(lines))


@recipe.scenario
def scenario(stage: Stage) -> None:
    stage.write(".env", 'GREETING="it\'s $(not run)"\nthis line is broken\nPORT=3000\n')
    answer = stage.send(
        "SessionStart", "a session starts in a project with a .env", source="startup"
    )
    stage.expect("line 2" in answer.message, "the broken line to be named")
    seen = stage.shell_output('echo "$GREETING" "$PORT"')
    stage.expect(seen == "it's $(not run) 3000", "the values, exactly")
    stage.write(".env", "PORT=4000\n")
    stage.show("You change PORT and delete GREETING.")
    seen = stage.shell_output('echo "${GREETING-(unset)}" "$PORT"')
    stage.expect(seen == "(unset) 4000", "the edit to take effect")


if __name__ == "__main__":
    recipe.main()
