"""Keeps one JSON line for every event: tools, outcomes, denials, model switches.

Secrets are masked, fields are capped and old files are rotated away. A tool's output, a file's
contents and a form's answers are never written. Read it with `/hookbook:log`.
"""

from __future__ import annotations

import os
import sys

if __name__ == "__main__":  # run alone, from any folder
    sys.path.insert(0, os.path.join(os.path.dirname(__file__), ".."))

from common.events import EVENTS, WORKTREE_EVENTS
from common.option import Option
from common.recipe import Recipe
from common.runtime import log
from recipes.engines import audit

TYPE_CHECKING = False
if TYPE_CHECKING:
    from common.context import Context
    from common.events import Event
    from common.stage import Stage

recipe = Recipe(
    "audit-log",
    __doc__,
    order=90,
    options={
        "prompts": Option(True, "Keep the start of each prompt. If false, only its length."),
        "max_chars": Option(500, "Where a field's text is cut.", minimum=40, maximum=10_000),
    },
)

# A hook on the worktree events would replace the client's worktrees; MessageDisplay slows output.
_LOGGED = [
    kind for name, kind in EVENTS.items() if name not in (*WORKTREE_EVENTS, "MessageDisplay")
]


@recipe.on(*_LOGGED)
def record(event: Event, context: Context) -> None:
    """The runner writes the line, with what each recipe did about the event."""
    held_back = context.earlier.decision and event.hook_event_name == "UserPromptSubmit"
    prompts = context.options["prompts"] and not held_back  # perhaps for a secret of no known shape
    context.shared[log.DETAILS] = audit.describe(event, context.options["max_chars"], prompts)


@recipe.scenario
def scenario(stage: Stage) -> None:
    command = "psql postgres://shop:" + "x7Rq2LmV9" + "@db"
    call = {"tool_name": "Bash", "tool_input": {"command": command}, "duration_ms": 40}
    stage.send("PostToolUseFailure", **call, error="Exit code 2")
    stage.send("PostModelSwitch", from_model="large", to_model="small")
    stage.show("A command with a password in it fails, and you change the model.")
    lines = stage.hookbook("log").splitlines()
    stage.show("`hookbook log` then shows:")
    for line in lines:
        stage.show(f"  {line.partition('  ')[2]}")  # without the time
    stage.expect(len(lines) == 2, "a line for each event")
    stage.expect("shop:[masked password]@" in lines[0], "a masked password")


if __name__ == "__main__":
    recipe.main()
