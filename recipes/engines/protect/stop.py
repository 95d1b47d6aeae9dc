"""From a tool call to an objection and its reply. The checks load only when a call needs them."""

from __future__ import annotations

import os

from common import reply
from common.option import Option
from common.runtime.runner import can_ask

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from common.context import Context
    from common.events import ToolEvent
    from common.reply import Reply
    from recipes.engines.shell.command import Script

SHELL_TOOLS = ("Bash", "Monitor", "PowerShell")
SECRETS = "protect-secrets"
SECRETS_OPTIONS = {
    "action": Option(
        "deny",
        "Whether to refuse, so that the agent goes on without the secret, or to ask you.",
        choices=("deny", "ask"),
    ),
    "paths": Option(
        [],
        "More files that hold secrets, as globs.",
        loosens=lambda value, users: not set(users) <= set(value),
    ),
    "allow": Option(
        [],
        "Files that the agent may read and stage all the same, such as `.env.test`, as globs.",
        loosens=lambda value, users: not set(value) <= set(users),
    ),
}
PATHS = "protect-paths"
PATHS_OPTIONS = {
    "paths": Option({}, "More files to ask about: each glob with the message that the agent gets."),
}
_PATH_FIELDS = ("file_path", "notebook_path", "path", "source", "destination", "relative_path")
_WRITING_WORDS = ("write", "edit", "create", "move", "rename", "delete", "remove", "replace")


class Stop:
    """An objection to a tool call. `rule` is its stable id."""

    def __init__(self, rule: str, text: str, action: str = "ask") -> None:
        self.rule, self.text, self.action = rule, text, action


def stop_in_command(
    event: ToolEvent, context: Context, find: Callable[[Script], Stop | None]
) -> Stop | None:
    """What `find` objects to in a shell tool's command, which is read once for all recipes."""
    from recipes.engines.shell.syntax import ShellError
    from recipes.engines.shell.walk import read_once

    text = event.tool_input.get("command")
    if not isinstance(text, str):  # a Monitor can watch a socket instead
        return None
    try:
        if event.tool_name == "PowerShell":
            from recipes.engines.shell.powershell.translation import as_bash

            text = as_bash(text)
        return find(read_once(text, context.project.cwd, context.shared))
    except ShellError as error:
        # The command guard has a rule for this, which its user may have switched off.
        if context.earlier.decision or "guard.judged" in context.shared:
            return None
        return Stop("guard.unreadable", f"The command could not be checked: {error}")


def secrets_stop(event: ToolEvent, context: Context) -> Stop | None:
    if event.tool_name in SHELL_TOOLS:
        return stop_in_command(event, context, lambda script: _secrets_in(script, context))
    from recipes.engines.protect.secrets import Secrets

    secrets = Secrets(context)
    if event.tool_name == "Grep":
        from recipes.engines.protect.searches import stop_in_grep_tool

        return stop_in_grep_tool(event.tool_input, secrets)
    paths = filter(secrets.holds, _named_paths(event, context))
    return next(map(secrets.refuse_reading, paths), None)


def paths_stop(event: ToolEvent, context: Context) -> Stop | None:
    if event.tool_name in SHELL_TOOLS:
        return stop_in_command(event, context, lambda script: _paths_in(script, context))
    if not any(word in event.tool_name.rpartition("__")[2].lower() for word in _WRITING_WORDS):
        return None
    from recipes.engines.protect.paths import Protected

    return next(filter(None, map(Protected(context).stop_for, _named_paths(event, context))), None)


def _named_paths(event: ToolEvent, context: Context) -> list[str]:
    given = [path for path in map(event.tool_input.get, _PATH_FIELDS) if isinstance(path, str)]
    return [os.path.join(context.project.cwd, os.path.expanduser(path)) for path in given if path]


def _secrets_in(script: Script, context: Context) -> Stop | None:
    from recipes.engines.protect.programs import may_show_secrets

    commands = [c for c in script.commands if not c.wraps and may_show_secrets(c)]
    if not commands:
        return None
    from recipes.engines.protect.reads import stop_in
    from recipes.engines.protect.secrets import Secrets

    secrets = Secrets(context)
    return next(filter(None, (stop_in(command, secrets) for command in commands)), None)


def _paths_in(script: Script, context: Context) -> Stop | None:
    from recipes.engines.protect.programs import may_change_files

    commands = list(filter(may_change_files, script.commands))
    if not commands:
        return None
    from recipes.engines.protect.paths import Protected
    from recipes.engines.protect.writes import stop_in

    protected = Protected(context)
    return next(filter(None, (stop_in(command, protected) for command in commands)), None)


def answer(stop: Stop | None, event: ToolEvent, context: Context) -> Reply | None:
    if stop is None:
        return None
    asks = stop.action == "ask" and can_ask(event.hook_event_name, context.config)
    return (reply.ask if asks else reply.deny)(
        f"Hookbook [{stop.rule}] {stop.text}", rule=stop.rule
    )
