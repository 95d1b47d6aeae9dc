"""Holds back a prompt with a credential in it, and masks more of a tool's output.

protect-secrets masks the project's real secrets and sure token shapes. This also masks a password
that only its place gives away, as in `mysql -pVALUE`. To send a prompt as it is, put
`[send anyway]` in it.
"""

from __future__ import annotations

import os
import sys

if __name__ == "__main__":  # run alone, from any folder
    sys.path.insert(0, os.path.join(os.path.dirname(__file__), ".."))

from common import reply
from common.events import (
    EDIT_TOOLS,
    SHELL_TOOLS,
    PostToolUse,
    PostToolUseFailure,
    PreToolUse,
    UserPromptSubmit,
)
from common.option import Option
from common.recipe import Recipe
from recipes.engines.envfile import discovery
from recipes.engines.protect import secret_options
from recipes.engines.protect.masking import SEND_ANYWAY, Masker, claim_output
from recipes.engines.protect.written_masks import refuse_written_mask

TYPE_CHECKING = False
if TYPE_CHECKING:
    from common.context import Context
    from common.reply import Reply
    from common.stage import Stage

recipe = Recipe(
    secret_options.NAMES_RECIPE,
    __doc__,
    order=8,  # before protect-secrets, which then leaves the same output alone
    options={
        "prompts": Option(True, "Hold back a prompt that contains a credential."),
        "output": Option(True, "Mask the output of shell and MCP tools."),
        "names": secret_options.NAMES,
    },
)

_MASKED_TOOLS = ("Bash", "PowerShell", "mcp__*")
_MAX_NAMED_CREDENTIALS = 5


def _masker(context: Context) -> Masker:
    env_files = discovery.env_files(context.config, context.project.cwd)
    return Masker(context, env_files, by_context=True)


@recipe.on(UserPromptSubmit)
def block_prompt(event: UserPromptSubmit, context: Context) -> Reply | None:
    """Block a prompt of the person's that holds a credential, and say where it is."""
    is_overridden = SEND_ANYWAY in event.prompt.lower()
    if not context.options["prompts"] or not event.from_person or is_overridden:
        return None
    spans = _masker(context).find(event.prompt)
    if not spans:
        return None
    places = []
    for span in spans[:_MAX_NAMED_CREDENTIALS]:
        line = event.prompt.count("\n", 0, span.start) + 1
        places.append(f"{span.kind} on line {line}")
    where = ", ".join(dict.fromkeys(places))
    reason = (
        f"Hookbook held this prompt back, as it seems to hold a credential ({where}).\n"
        f"Take that out, or add {SEND_ANYWAY} to send the prompt as it is."
    )
    return reply.block(reason, rule="secret-in-prompt") + reply.hide_prompt()


@recipe.on(PostToolUse, tools=_MASKED_TOOLS)
def mask_output(event: PostToolUse, context: Context) -> Reply | None:
    """Mask the credentials in a tool's response."""
    if context.options["output"] and claim_output(context):
        return _masker(context).mask_response(event)
    return None


@recipe.on(PostToolUseFailure, tools=_MASKED_TOOLS)
def report_leak(event: PostToolUseFailure, context: Context) -> Reply | None:
    """Tell the person of a credential in a failed call's output, which no hook can change."""
    if context.options["output"] and claim_output(context):
        return _masker(context).report_failure(event)
    return None


recipe.on(PreToolUse, tools=(*EDIT_TOOLS, *SHELL_TOOLS, "mcp__*"))(refuse_written_mask)


@recipe.scenario
def scenario(stage: Stage) -> None:
    made_up = "k3Vq9Lm2Xw7R" * 3
    answer = stage.prompt(f"Push with ghp_{made_up}", "you paste a GitHub token")
    stage.expect("GitHub token" in answer.reason, "the prompt held back")
    output = {"stdout": f"port 8080: mysql -p{made_up}", "stderr": ""}
    story = "a script prints a command with its password"
    answer = stage.send("PostToolUse", story, tool_name="Bash", tool_response=output)
    shown = answer.specific.get("updatedToolOutput", {}).get("stdout")
    stage.expect(shown == "port 8080: mysql -p[masked password]", "only the password masked")


if __name__ == "__main__":
    recipe.main()
