"""What a tool call may do to files, according to its effects. In doubt, a call may write."""

from __future__ import annotations

import os

from common.events import EDIT_TOOLS, SHELL_TOOLS, PreSkillShellCommand
from common.paths import is_within, real_path
from recipes.engines.changes import calls, locations
from recipes.engines.effects import activities
from recipes.engines.effects.effect import CHANGES, CHMOD, DELETE, MOVE, OVERWRITE, Extraction
from recipes.engines.effects.tool_calls import effects_of_call, script_of
from recipes.engines.shell.git_call import GitCall
from recipes.engines.shell.syntax import ShellError
from recipes.engines.shell.unknown import is_known

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from common.context import Context
    from common.events import ToolCall
    from recipes.engines.effects.effect import Effect
    from recipes.engines.shell.command import Command

_USUAL_TIMEOUT_MS = 120_000
_GRACE_SECONDS = 5


def may_write(call: ToolCall, cwd: str = "/", shared: dict[str, Any] | None = None) -> bool:
    """Whether the call may change a file. With `context.shared`, a command is read only once."""
    if call.tool_name not in SHELL_TOOLS and not call.tool_name.startswith("mcp__"):
        return call.tool_name in EDIT_TOOLS
    shared = {} if shared is None else shared
    try:
        has_gaps = bool(script_of(call, cwd, shared).gaps)
        return has_gaps or not all(one.only_reads for one in effects_of_call(call, cwd, shared))
    except ShellError:
        return True


def describe(call: ToolCall, context: Context) -> calls.WritingCall:
    """All that the record needs to know of a call that is about to run."""
    project = context.project
    try:
        commands = script_of(call, project.cwd, context.shared).commands
        effects = effects_of_call(call, project.cwd, context.shared)
    except ShellError:
        commands = []
        effects = []
    writer = calls.WritingCall({"id": calls.id_of(call), "agent": context.event.agent_id})
    writer.label = label_of(call, project.root)
    timeout = call.tool_input.get("timeout")
    writer.timeout = (
        timeout if type(timeout) is int else _USUAL_TIMEOUT_MS
    ) / 1000 + _GRACE_SECONDS
    writer.is_edit = call.tool_name in EDIT_TOOLS
    writer.is_inline = isinstance(call, PreSkillShellCommand)
    writer.goes_on = _goes_on(call, commands)
    writer.is_job = any(map(activities.is_job, commands))
    writer.checks_out = any(map(activities.checks_out, commands))
    writer.stashes = any(map(activities.stashes, commands))
    writer.applies_saved_work = any(map(activities.applies_saved_work, commands))
    _add_names(writer, [one for effect in effects for one in _for_each_file(effect)])
    writer.roots = _roots(writer, commands, project.root)
    return writer


def label_of(call: ToolCall, root: str) -> str:
    file = call.file_path
    shown = locations.relative(root, file) if is_within(file, root) else file
    if call.command:
        return calls.masked_label(call.command.strip())
    return f"{call.tool_name} {shown}".strip()[: calls.MAX_LABEL_LENGTH]


def _goes_on(call: ToolCall, commands: list[Command]) -> bool:
    if call.tool_name == "Monitor" or call.tool_input.get("run_in_background") is True:
        return True
    return any(command.background for command in commands)


def _for_each_file(effect: Effect) -> list[Effect]:
    """The effect itself, or for an archive, its effects on the files that it replaces."""
    if not isinstance(effect, Extraction):
        return [effect]
    from recipes.engines.effects.archive_contents import unpack

    return [one for one in unpack(effect).effects if one.kind == OVERWRITE]


def _add_names(writer: calls.WritingCall, effects: list[Effect]) -> None:
    inputs: dict[Command, list[str]] = {}
    for effect in effects:
        if effect.only_reads and (file := _real_path(effect.path)):
            inputs.setdefault(effect.command, []).append(file)
    for effect in effects:
        file = _real_path(
            effect.path, of_link=effect.kind in (DELETE, MOVE) or effect.replaces_link
        )
        if not file or effect.kind not in CHANGES:
            continue
        writer.named[file] = _how_it_names(effect)
        if effect.source:
            sources = [_real_path(effect.command.path(effect.source), of_link=True)]
        else:
            pipeline = [effect.command, *effect.command.upstream()]
            sources = [source for step in pipeline for source in inputs.get(step, ())]
        if sources := list(filter(os.path.lexists, sources)):
            writer.sources.setdefault(file, []).extend(sources)


def _how_it_names(effect: Effect) -> str:
    """A folder that git is given says little: git changes only some of its files."""
    if effect.by_git and effect.kind == OVERWRITE:
        return calls.RESTORED
    if effect.by_git or not effect.recursive or effect.kind == CHMOD:
        return calls.FILE
    return calls.REMOVED if effect.kind in (DELETE, MOVE) else calls.FILLED


def _real_path(path: str | None, *, of_link: bool = False) -> str:
    """The real path, or with `of_link` that of a link itself. Empty if it is not known."""
    if not path or not is_known(path):
        return ""
    if of_link:
        return os.path.join(real_path(os.path.dirname(path)), os.path.basename(path))
    return real_path(path)


def _roots(writer: calls.WritingCall, commands: list[Command], project_root: str) -> list[str]:
    """The trees of the files that it names; for a command, also those that it runs in."""
    folders = [os.path.dirname(file) for file in writer.named]
    for command in commands:
        folder = GitCall(command).directory if command.name == "git" else command.path(".")
        folders.append(_real_path(folder))
    roots = [] if writer.is_edit else [locations.outermost(project_root)]
    for folder in filter(None, dict.fromkeys(folders)):
        roots.append(locations.root_of(folder + os.sep, project_root))
    return list(dict.fromkeys(roots))
