"""Gives the agent a hint when it keeps failing the same way, or lacks a program.

The third identical failure of a call gets one hint to change approach. "command not found" gets the
path of the project's own copy, if there is one. Calls that auto mode denies go to the log.
"""

from __future__ import annotations

import os
import sys

if __name__ == "__main__":  # run alone, from any folder
    sys.path.insert(0, os.path.join(os.path.dirname(__file__), ".."))

from common import reply
from common.events import SHELL_TOOLS, PermissionDenied, PostToolUseFailure
from common.option import Option
from common.recipe import Recipe
from common.runtime import log
from recipes.engines import audit, failures

TYPE_CHECKING = False
if TYPE_CHECKING:
    from common.context import Context
    from common.reply import Reply
    from common.stage import Stage

recipe = Recipe(
    "failure-hints",
    __doc__,
    default=True,
    options={
        "repeats": Option(3, "Which identical failure gets the hint.", minimum=2),
        "retry_unavailable": Option(
            False, "Let the agent try a call once more if auto mode's classifier was unavailable."
        ),
    },
)


@recipe.on(PostToolUseFailure, tools=SHELL_TOOLS)
def own_copies(event: PostToolUseFailure, context: Context) -> Reply | None:
    hints = [
        f"Hookbook: `{name}` is not on PATH, but this project has its own: run {copy} instead."
        for name in failures.missing_programs(event.error)
        if (copy := failures.own_copy(name, context.project))
    ]
    return reply.context("\n".join(hints))


@recipe.on(PostToolUseFailure)
def going_in_circles(event: PostToolUseFailure, context: Context) -> Reply | None:
    repeats = context.options["repeats"]
    if event.is_interrupt or failures.count(event, event.error) != repeats:
        return None
    return reply.context(
        f"Hookbook: this {event.tool_name} call has failed {repeats} times with the same error. "
        "Change approach before you try it again: check the assumption that the error "
        "contradicts, find another way, or tell the user what is blocking you."
    )


@recipe.on(PermissionDenied)
def denied(event: PermissionDenied, context: Context) -> Reply | None:
    context.shared[log.DETAILS] = audit.describe(event)
    # The whole reason: a real refusal may well say that something else is unavailable.
    unavailable = event.reason.strip(" .").lower() == "classifier unavailable"
    if unavailable and context.options["retry_unavailable"] and failures.count(event, "") == 1:
        return reply.retry()
    return None


@recipe.scenario
def scenario(stage: Stage) -> None:
    def fail(command: str, error: str, story: str) -> str:
        call = {"tool_name": "Bash", "tool_input": {"command": command}, "error": error}
        return stage.send("PostToolUseFailure", f"`{command}` {story}", **call).context

    stage.write("node_modules/.bin/tsc", "#!/bin/sh\n").chmod(0o755)
    hint = fail("tsc", "Exit code 127\nbash: line 1: tsc: command not found", "is not found")
    stage.expect("node_modules/.bin/tsc" in hint, "the project's own copy")
    refused = "Exit code 1\nError: connection refused"
    hints = [
        fail("make migrate", refused, story) for story in ("fails", "fails again", "and again")
    ]
    stage.expect(hints[2] and not hints[0] + hints[1], "a hint on the third failure only")


if __name__ == "__main__":
    recipe.main()
