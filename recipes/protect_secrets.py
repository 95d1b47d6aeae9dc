"""Keeps env files, private keys and credentials out of the conversation and git.

It masks the project's real secrets, and tokens of a sure shape, in what tools return. It refuses a
call that would print a secret file, the environment or a stored credential, and `git add` of a
secret. Using a secret without showing it, as in `source .env`, passes.
"""

from __future__ import annotations

import os
import sys

if __name__ == "__main__":  # run alone, from any folder
    sys.path.insert(0, os.path.join(os.path.dirname(__file__), ".."))

from common import reply
from common.assignments import start_of
from common.events import (
    EDIT_TOOLS,
    SHELL_TOOLS,
    PostToolUse,
    PostToolUseFailure,
    PreSkillShellCommand,
    PreToolUse,
    Stop,
    UserPromptSubmit,
)
from common.option import Option
from common.recipe import Recipe
from common.runtime import idle, quiet_call
from common.secret_names import is_env_file
from common.text import first_few, one_line
from recipes.engines.envfile import discovery
from recipes.engines.protect import secret_options
from recipes.engines.protect.env_keys import env_keys
from recipes.engines.protect.masking import (
    SEND_ANYWAY,
    Masker,
    claim_output,
    has_masked,
    was_file_masked,
)
from recipes.engines.protect.mentions import mentioned_files
from recipes.engines.protect.project_paths import display, spellings
from recipes.engines.protect.written_masks import refuse_written_mask
from recipes.engines.shell.unknown import is_known, shown

TYPE_CHECKING = False
if TYPE_CHECKING:
    from common.context import Context
    from common.events import ToolEvent
    from common.reply import Reply
    from common.stage import Stage
    from recipes.engines.protect.leaks import Leak, PrintedFile

recipe = Recipe(
    secret_options.FILES_RECIPE,
    __doc__,
    default=True,
    guard=True,
    options={
        "action": Option(
            "deny",
            "Whether to refuse, so that the agent goes on without the secret, or to ask you.",
            choices=("deny", "ask"),
        ),
        "mask": Option(
            True,
            "Mask secrets in what shell commands, Read, Grep and MCP tools return.",
            loosens=lambda project, user: user and not project,
        ),
        **secret_options.FILE_OPTIONS,
    },
)

MASKED_TOOLS = ("Bash", "PowerShell", "Grep", "mcp__*")
MAX_FILES_SHOWN = 6
MAX_KEYS_SHOWN = 60
SAFER_ENVIRONMENT = (
    "Safer: Print the one variable that you need (`printenv PATH`), list the names alone"
    ' (`env | cut -d= -f1`), or test for one (`[ -n "$NAME" ] && echo set`).'
)
SAFER_STAGING = (
    "Safer: Add it to .gitignore first, or name the files to add. Commit an example without values,"
    " or have the code read the secret from the environment."
)
SAFER_CREDENTIAL = (
    'Safer: Hand it straight to what needs it (`TOKEN="$(...)" program`, or a pipe), or test for it'
    " (`... >/dev/null && echo ok`)."
)


def _masker(context: Context) -> Masker:
    return Masker(context, discovery.env_files(context.config, context.project.cwd))


# Before a call: what masking cannot catch.

recipe.on(PreToolUse, tools=(*EDIT_TOOLS, *SHELL_TOOLS, "mcp__*"))(refuse_written_mask)


@recipe.on(PreToolUse, tools=("Read", "Grep", *SHELL_TOOLS, "mcp__*"))
@recipe.on(PreSkillShellCommand, tools=SHELL_TOOLS)
def judge(event: ToolEvent, context: Context) -> Reply | None:
    """Refuse a call that would print or stage a secret."""
    from recipes.engines.protect.unreadable import READING_ERRORS, ask_about_unreadable

    try:
        answer = _refuse_leak(event, context)
        if not (answer and answer.decision):
            answer = _refuse_unmasked_change(event, context) or answer
    except READING_ERRORS as error:
        return ask_about_unreadable(error, context)
    if event.tool_name == "Read" and not (answer and answer.decision == "deny"):
        _prepare_masking(event, context)
    elif isinstance(event, PreToolUse) and event.tool_name == "Bash" and not answer:
        _spare_masking(event, context)
    return answer


def _refuse_leak(event: ToolEvent, context: Context) -> Reply | None:
    from recipes.engines.protect import leaks  # masking needs none of the effects engine

    files = secret_options.secret_files(context.config)

    def find_leak(call: ToolEvent) -> Leak | None:
        return leaks.find_leak(call, context, files, lambda: _masker(context))

    leak = find_leak(event)
    if not (isinstance(leak, leaks.PrintedFile) and leak.is_searched):
        return _refusal(leak, context)
    from recipes.engines.protect.search_exclusions import narrow

    narrowed = narrow(event, leak, find_leak)
    refusal = _refusal(narrowed.still_leaks, context)
    if not narrowed.names or (refusal and refusal.decision == "deny"):
        return refusal
    names = first_few(list(dict.fromkeys(narrowed.names)), MAX_FILES_SHOWN)
    note = f"Hookbook left ignored files with secrets out of this search: {names}"
    return reply.updated_input(narrowed.event.tool_input) + reply.context(note) + refusal


def _refusal(leak: Leak | None, context: Context) -> Reply | None:
    from recipes.engines.protect import leaks

    if isinstance(leak, leaks.PrintedFile):
        return _refuse("secrets.read", _reading_text(leak, context), context)
    if isinstance(leak, leaks.StagedFiles):
        text = (
            f"This would stage secrets, and git's history keeps them: {_names(leak.paths, context)}"
        )
        return _refuse("secrets.stage", f"{text}\n{SAFER_STAGING}", context)
    if isinstance(leak, leaks.PrintedVariables):
        what = "the environment, with any tokens and passwords in it,"
        if leak.name:
            what = "$" + one_line(shown(leak.name), 80)
        text = _printing_text(leak.command.name, what)
        return _refuse("secrets.environment", f"{text}\n{SAFER_ENVIRONMENT}", context)
    if isinstance(leak, leaks.PrintedCredential):
        text = _printing_text(leak.command.name, leak.what)
        return _refuse("secrets.credential", f"{text}\n{SAFER_CREDENTIAL}", context)
    return None


def _refuse_unmasked_change(event: ToolEvent, context: Context) -> Reply | None:
    """Object once to a command that changes a masked file: the client would quote it unmasked."""
    if event.tool_name not in SHELL_TOOLS or not has_masked(context):
        return None
    from recipes.engines.protect.change_notes import files_changed_in_place

    for path in files_changed_in_place(event, context):
        is_masked = was_file_masked(path, context) and _masker(context).find_in_file(path)
        if is_masked and context.once(f"changes {path}"):
            text = (
                f"Hookbook [secrets.change] {display(path, context.project)} holds a secret. After "
                "a command changes it, the client may show you its lines unmasked.\n"
                "Safer: Use the Edit tool. If this command takes the secret out, run it again."
            )
            return reply.deny(text, rule="secrets.change")
    return None


def _refuse(rule: str, text: str, context: Context) -> Reply:
    decide = reply.ask if context.options["action"] == "ask" else reply.deny
    return decide(f"Hookbook [{rule}] {text}", rule=rule)


def _names(paths: list[str], context: Context) -> str:
    return first_few([display(path, context.project) for path in paths], MAX_FILES_SHOWN)


def _printing_text(program: str, what: str) -> str:
    return f"`{one_line(program, 80)}` would print {what} into the conversation."


def _reading_text(leak: PrintedFile, context: Context) -> str:
    """Why a file is not shown, with the keys of an env file in place of its content."""
    path = leak.path
    name = display(shown(path), context.project)
    is_here = leak.effect.path is not None and is_known(path)
    lines = [f"{name} holds secrets, and what is read stays in the conversation."]
    advice = "Give its path to the program that needs it, or ask the user."
    if is_here and not os.path.lexists(path):
        lines = [f"{name} would hold secrets. There is no such file now."]
    elif is_here and any(map(is_env_file, spellings(path))):
        keys = [one_line(key, 80) for key in env_keys(start_of(path))]
        lines.append(f"Its keys, without values: {first_few(keys, MAX_KEYS_SHOWN) or 'none'}")
        advice = "Load it without printing it (`source`), or add a key with `>>`."
    if location := leak.effect.command.location:
        file = display(location.file, context.project)
        lines.append(f"It is printed by {file}:{location.line}.")
    if leak.is_searched:
        advice = _narrowing_advice(os.path.basename(path), leak.effect.command.name)
    lines.append(f"Safer: {advice}")
    lines.append(f"The user can list the file in the `allow` option of {recipe.name}.")
    return "\n".join(lines)


def _narrowing_advice(name: str, program: str) -> str:
    if program == "Grep":
        return "Narrow the search with `path` or `glob`, or list only the files that match."
    import shlex

    flag = "--exclude=" if program.endswith("grep") else "--glob=!"
    return f"Leave it out of the search with {shlex.quote(flag + one_line(name))}, or use -l."


@recipe.on(UserPromptSubmit)
def check_mentions(event: UserPromptSubmit, context: Context) -> Reply | None:
    """Hold back a prompt that attaches a secret with `@`, which no hook could mask."""
    if not event.from_person or SEND_ANYWAY in event.prompt.lower():
        return None
    mentioned = mentioned_files(event.prompt, context.project.cwd)
    if not mentioned:
        return None
    masker = _masker(context)
    paths = [path for path in mentioned if masker.files.holds(path) or masker.find_in_file(path)]
    if not paths:
        return None
    reason = (
        f"Hookbook held this prompt back, as @ would attach secrets: {_names(paths, context)}\n"
        f"Name the file without the @, or add {SEND_ANYWAY} to send the prompt as it is."
    )
    return reply.block(reason, rule="secrets.mention")


# After a call: masking.


def _prepare_masking(read: ToolEvent, context: Context) -> None:
    """Have Python started after a Read only if its file has something to mask. Few have."""
    path = os.path.join(context.project.cwd, read.file_path)
    if context.options["mask"] and os.path.exists(path) and _masker(context).may_find_in_file(path):
        _wake_after(read, awake=True)


def _spare_masking(call: ToolEvent, context: Context) -> None:
    """Have no Python started after a command that cannot print a secret."""
    from recipes.engines.protect.plain_output import is_plain

    if not context.options["mask"] or is_plain(call, context, lambda: _masker(context)):
        quiet_call.declare(context, "PostToolUse")


def _wake_after(read: ToolEvent, *, awake: bool) -> None:
    try:
        idle.wake(["PostToolUse"], ascii([read.session_id, read.tool_use_id]), awake=awake)
    except OSError:  # then no slot could be noted as idle either
        pass


@recipe.on(PostToolUse, tools=MASKED_TOOLS)
@recipe.on(PostToolUse, tools=("Read",), on_demand=True)
def mask_output(event: PostToolUse, context: Context) -> Reply | None:
    """Mask the secrets in what a tool has returned."""
    if event.tool_name == "Read":
        _wake_after(event, awake=False)
    if context.options["mask"] and claim_output(context):
        return _masker(context).mask_response(event)
    return None


@recipe.on(PostToolUseFailure, tools=(*MASKED_TOOLS, "Read"))
def report_leak(event: PostToolUseFailure, context: Context) -> Reply | None:
    """Tell the person which key to rotate, if a failed call has shown one."""
    if event.tool_name == "Read":
        _wake_after(event, awake=False)
    if context.options["mask"] and claim_output(context):
        return _masker(context).report_failure(event)
    return None


@recipe.on(Stop)
def report_quoted_secrets(event: Stop, context: Context) -> Reply | None:
    """Tell the person which key to rotate, if the client has quoted a file that was masked."""
    if not has_masked(context):
        return None
    from recipes.engines.protect.change_notes import quoted_text

    cause = "the client quoted a file that had changed"
    return _masker(context).report_seen(quoted_text(event.transcript_path), cause)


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
    output = {"stdout": "signing in with swordfish", "stderr": ""}
    story = "the app prints its password"
    answer = stage.send("PostToolUse", story, tool_name="Bash", tool_response=output)
    seen = answer.specific.get("updatedToolOutput", {}).get("stdout")
    stage.expect(seen == "signing in with [masked MAIL_PASSWORD]", "the password masked")


if __name__ == "__main__":
    recipe.main()
