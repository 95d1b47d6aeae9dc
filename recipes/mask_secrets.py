# /// script
# dependencies = ["python-dotenv>=1.0"]
# ///
"""Keeps credentials from the model: holds back a prompt, masks a tool's output.

It knows tokens by their shape, passwords by what stands before them, and the secret values of the
project's env files. Hashes, UUIDs and placeholders are left alone. To send a prompt as it is, put
`[send anyway]` in it.
"""

from __future__ import annotations

import os
import sys

if __name__ == "__main__":  # run alone, from any folder
    sys.path.insert(0, os.path.join(os.path.dirname(__file__), ".."))

from common import credentials, reply
from common.events import PostToolUse, PostToolUseFailure, UserPromptSubmit
from common.option import Option
from common.recipe import Recipe
from recipes.engines import masking
from recipes.engines.envfile import discovery

TYPE_CHECKING = False
if TYPE_CHECKING:
    from common.context import Context
    from common.reply import Reply
    from common.stage import Stage

recipe = Recipe(
    "mask-secrets",
    __doc__,
    order=15,
    options={
        "prompts": Option(True, "Hold back a prompt that contains a credential."),
        "output": Option(True, "Mask the output of shell and MCP tools."),
        "names": Option([], "More names in env files whose values are secret. `*` is any text."),
    },
)

OVERRIDE = "[send anyway]"
_TOOLS = ("Bash", "PowerShell", "mcp__*")
_EXPLANATION = (
    "Hookbook put [masked ...] in place of credentials in this output. Files and variables still "
    "hold the real values: refer to them by name, and never write a mask into a file."
)


@recipe.on(UserPromptSubmit)
def hold_back(event: UserPromptSubmit, context: Context) -> Reply | None:
    if not context.options["prompts"] or not event.from_person or OVERRIDE in event.prompt.lower():
        return None
    values, notice = _env_values(context)
    found = credentials.find(event.prompt, values)
    if not found:
        return notice
    places = dict.fromkeys(
        f"{finding.kind} on line {event.prompt.count(chr(10), 0, finding.start) + 1}"
        for finding in found[:5]
    )
    reason = (
        f"Hookbook held this prompt back, as it seems to hold a credential ({', '.join(places)}).\n"
        f"Take that out, or add {OVERRIDE} to send the prompt as it is."
    )
    return reply.block(reason, rule="secret-in-prompt") + reply.hide_prompt() + notice


@recipe.on(PostToolUse, tools=_TOOLS)
def mask_output(event: PostToolUse, context: Context) -> Reply | None:
    if not context.options["output"]:
        return None
    values, notice = _env_values(context)
    masked = masking.in_response(event.tool_response, values)
    if masked == event.tool_response:
        return notice
    explain = context.once(f"explained {event.agent_id}")
    return reply.updated_output(masked) + reply.context(_EXPLANATION if explain else "") + notice


@recipe.on(PostToolUseFailure, tools=_TOOLS)
def own_up(event: PostToolUseFailure, context: Context) -> Reply | None:
    if not context.options["output"]:
        return None
    values, notice = _env_values(context)
    kinds = ", ".join(sorted({finding.kind for finding in credentials.find(event.error, values)}))
    if not kinds or not context.once(f"seen {kinds}"):
        return notice
    seen = f"hookbook: the model has seen a credential ({kinds}): a failed call cannot be masked."
    return reply.message(seen) + notice


def _env_values(context: Context) -> tuple[list[str], Reply | None]:
    """Without its package, it still masks what it knows by shape."""
    project, names = (
        context.project,
        context.config.options(discovery.RECIPE, discovery.OPTIONS)["files"],
    )
    files = discovery.candidates(project, discovery.trusted_folder(project, project.cwd), names)
    if not any(map(os.path.isfile, files)):  # the package is slow to load
        return [], None
    try:
        from recipes.engines.envfile.variables import all_variables
    except ModuleNotFoundError as error:
        lack = f"hookbook: mask-secrets lacks the Python package '{error.name}', so env files' "
        fix = f"values go unmasked. Install it with: {context.command('setup')}"
        return [], reply.message(lack + fix) if context.once("lacks") else None
    variables = all_variables(context.config, project.cwd)
    return masking.secret_values(variables, context.options["names"]), None


@recipe.scenario
def scenario(stage: Stage) -> None:
    made_up = "k3Vq9Lm2Xw7R" * 3
    answer = stage.prompt(f"Push with ghp_{made_up}", "you paste a GitHub token")
    stage.expect("GitHub token" in answer.reason, "the prompt held back")
    stage.write(".env", "PORT=8080\nMAIL_PASSWORD=blue-heron-dances\n")
    output = {"stdout": "port 8080: signing in with blue-heron-dances", "stderr": ""}
    story = "a script prints a password from .env"
    answer = stage.send("PostToolUse", story, tool_name="Bash", tool_response=output)
    shown = answer.specific.get("updatedToolOutput", {}).get("stdout")
    stage.expect(shown == "port 8080: signing in with [masked secret]", "only the password masked")


if __name__ == "__main__":
    recipe.main()
