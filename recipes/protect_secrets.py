"""Keeps env files, private keys and credentials out of the conversation and git.

It refuses a read, a search or a shell command that would print one, `git add` of one, and a dump of
the environment. The agent gets the key names without their values. Using a secret without showing
it, as in `source .env`, passes.
"""

from __future__ import annotations

import os
import sys

if __name__ == "__main__":  # run alone, from any folder
    sys.path.insert(0, os.path.join(os.path.dirname(__file__), ".."))

from common import reply
from common.events import SHELL_TOOLS, PreSkillShellCommand, PreToolUse
from common.option import Option
from common.recipe import Recipe
from common.text import first_few, one_line
from recipes.engines.effects.effect import PRINT, STAGE
from recipes.engines.effects.text_search import TreeSearch
from recipes.engines.effects.tool_calls import effects_of_call, script_of
from recipes.engines.file_kinds import is_env_file
from recipes.engines.protect.env_keys import env_keys
from recipes.engines.protect.exposure import reaches_model
from recipes.engines.protect.printing import printed_secret
from recipes.engines.protect.project_paths import display, spellings
from recipes.engines.protect.secret_files import SecretFiles, start_of
from recipes.engines.protect.secret_variables import shown_secret_variable, shows_environment
from recipes.engines.protect.unreadable import READING_ERRORS, ask_about_unreadable
from recipes.engines.shell.unknown import is_known, shown

TYPE_CHECKING = False
if TYPE_CHECKING:
    from common.context import Context
    from common.events import ToolEvent
    from common.reply import Reply
    from common.stage import Stage
    from recipes.engines.effects.effect import Effect

recipe = Recipe(
    "protect-secrets",
    __doc__,
    default=True,
    guard=True,
    options={
        "action": Option(
            "deny",
            "Whether to refuse, so that the agent goes on without the secret, or to ask you.",
            choices=("deny", "ask"),
        ),
        "paths": Option(
            [],
            "More files that hold secrets, as globs.",
            loosens=lambda project, user: not set(user) <= set(project),
        ),
        "allow": Option(
            [],
            "Files that the agent may read and stage all the same, such as `.env.test`, as globs.",
            loosens=lambda project, user: not set(project) <= set(user),
        ),
    },
)

MAX_KEYS_SHOWN = 60
SAFER_ENVIRONMENT = (
    "Safer: Print the one variable that you need (`printenv PATH`), list the names alone"
    ' (`env | cut -d= -f1`), or test for one (`[ -n "$NAME" ] && echo set`).'
)
SAFER_STAGING = (
    "Safer: Add it to .gitignore first, or name the files to add. Commit an example without values."
)


@recipe.on(PreToolUse, tools=("Read", "Grep", *SHELL_TOOLS))
@recipe.on(PreSkillShellCommand, tools=SHELL_TOOLS)
def judge(event: ToolEvent, context: Context) -> Reply | None:
    try:
        return _refuse_files(event, context) or _refuse_variables(event, context)
    except READING_ERRORS as error:
        return ask_about_unreadable(error, context)


def _refuse(rule: str, text: str, context: Context) -> Reply:
    decide = reply.ask if context.options["action"] == "ask" else reply.deny
    return decide(f"Hookbook [{rule}] {text}", rule=rule)


def _refuse_files(event: ToolEvent, context: Context) -> Reply | None:
    secrets = SecretFiles(context.project, context.options["paths"], context.options["allow"])
    for effect in effects_of_call(event, context.project.cwd, context.shared):
        if effect.kind == PRINT:
            path = printed_secret(effect, secrets)
            if path and reaches_model(effect.command):
                return _refuse("secrets.read", _reading_text(path, effect, context), context)
        elif effect.kind == STAGE:
            from recipes.engines.protect.staging import staged_secrets  # it loads git

            if paths := staged_secrets(effect, secrets):
                names = first_few([display(path, context.project) for path in paths], 6)
                text = f"This would stage secrets, and git's history keeps them: {names}"
                return _refuse("secrets.stage", f"{text}\n{SAFER_STAGING}", context)
    return None


def _reading_text(path: str, effect: Effect, context: Context) -> str:
    """Why a file is not shown, with the keys of an env file in place of its content."""
    name = display(shown(path), context.project)
    is_here = effect.path is not None and is_known(path)
    lines = [f"{name} holds secrets, and what is read stays in the conversation."]
    advice = "Give its path to the program that needs it, or ask the user."
    if is_here and not os.path.lexists(path):
        lines = [f"{name} would hold secrets. There is no such file now."]
    elif is_here and any(map(is_env_file, spellings(path))):
        keys = [one_line(key, 80) for key in env_keys(start_of(path))]
        lines.append(f"Its keys, without values: {first_few(keys, MAX_KEYS_SHOWN) or 'none'}")
        advice = "Load it without printing it (`source`), or add a key with `>>`."
    if isinstance(effect, TreeSearch):
        advice = _narrowing_advice(os.path.basename(path), effect.command.name)
    lines.append(f"Safer: {advice}")
    lines.append(f"The user can list the file in the `allow` option of {recipe.name}.")
    return "\n".join(lines)


def _narrowing_advice(name: str, program: str) -> str:
    if program == "Grep":
        return "Narrow the search with `path` or `glob`, or list only the files that match."
    flag = "--exclude=" if program.endswith("grep") else "--glob=!"
    return f"Leave it out of the search with '{flag}{name}', or use -l."


def _refuse_variables(event: ToolEvent, context: Context) -> Reply | None:
    for command in script_of(event, context.project.cwd, context.shared).commands:
        if shows_environment(command):
            what = "the environment, with any tokens and passwords in it,"
        elif name := shown_secret_variable(command, event.command):
            what = "$" + one_line(shown(name), 80)
        else:
            continue
        text = f"`{command.name}` would print {what} into the conversation.\n{SAFER_ENVIRONMENT}"
        return _refuse("secrets.environment", text, context)
    return None


@recipe.scenario
def scenario(stage: Stage) -> None:
    file = stage.write(".env", "DATABASE_URL=postgres://localhost/shop\nMAIL_PASSWORD=swordfish\n")
    read = {"tool_name": "Read", "tool_input": {"file_path": str(file)}}
    reason = stage.send("PreToolUse", "the agent wants to read .env", **read).reason
    stage.expect("MAIL_PASSWORD" in reason and "swordfish" not in reason, "names, and no values")
    answer = stage.propose("git add -A")
    stage.expect(answer.decision == "deny", "a refusal, as .env is not ignored")
    answer = stage.propose("source .env && npm start")
    stage.expect(not answer.decision, "silence, as nothing is shown")


if __name__ == "__main__":
    recipe.main()
