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
from common.recipe import Recipe
from common.text import clip
from recipes.engines.client.exports import Exports
from recipes.engines.envfile.discovery import OPTIONS
from recipes.engines.envfile.following import Loaded, follow

TYPE_CHECKING = False
if TYPE_CHECKING:
    from common.context import Context
    from common.events import Event
    from common.reply import Reply
    from common.stage import Stage

recipe = Recipe("env-file", __doc__, options=OPTIONS)


@recipe.on(SessionStart)
def start(event: SessionStart, context: Context) -> Reply | None:
    if event.source != "compact" and not Exports(context).connect():
        return None
    loaded = follow(context, context.project.cwd)
    answer = reply.watch(loaded.sources) + _new_problems(loaded, context)
    if event.source in ("resume", "fork"):  # the model has been told
        return answer
    facts = [f"the virtualenv {loaded.virtualenv} active"] if loaded.virtualenv else []
    if loaded.names:
        facts.append(f"these variables set: {clip(', '.join(map(str, loaded.names)), 600)}")
    return answer + reply.context(f"Shell commands start with {' and '.join(facts)}." * bool(facts))


# A plugin's CwdChanged may never fire, so each command checks for itself. Stop is for the
# commands that the person then types with `!`, which no hook announces.
@recipe.on(PreToolUse, PreSkillShellCommand, Stop, tools=("Bash", "Monitor"))
def keep_up(event: Event, context: Context) -> Reply | None:
    loaded = follow(context, context.project.cwd)
    return None if isinstance(event, PreSkillShellCommand) else _new_problems(loaded, context)


@recipe.on(CwdChanged, FileChanged)
def watch_again(event: Event, context: Context) -> Reply:
    """Where CwdChanged does fire, the client drops its watch list on each `cd`."""
    return reply.watch(follow(context, context.project.cwd).sources)


@recipe.on(SessionEnd)
def forget_values(event: SessionEnd, context: Context) -> None:
    Exports(context).clear()


def _new_problems(loaded: Loaded, context: Context) -> Reply:
    new = [f"env-file: {problem}" for problem in loaded.problems if context.once(str(problem))]
    return reply.message("\n".join(new))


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
