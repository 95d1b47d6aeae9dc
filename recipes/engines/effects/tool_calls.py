"""The effects of a tool call: a shell command, one of the client's file tools, or an MCP tool."""

from __future__ import annotations

import os

from common.events import SHELL_TOOLS
from recipes.engines.effects.effect import (
    DELETE,
    EDIT,
    MOVE,
    OVERWRITE,
    PRINT,
    READ,
    Effect,
    unknown_effect,
)
from recipes.engines.shell.command import Command, Script, join_path
from recipes.engines.shell.syntax import LimitError, ShellError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from common.events import ToolCall
    from recipes.engines.effects.mcp_calls import McpCall

#: In `context.shared`: a guard has had its say on a command that cannot be read.
UNREADABLE_IS_JUDGED = "unreadable commands are judged"

_FILE_TOOLS = {
    "Read": PRINT,
    "Write": OVERWRITE,
    "Edit": EDIT,
    "MultiEdit": EDIT,
    "NotebookEdit": EDIT,
}


def effects_of_call(call: ToolCall, cwd: str, shared: dict[str, Any]) -> list[Effect]:
    """Everything that the call does to files. Raises ShellError for an unreadable command.

    `shared` is `context.shared`, so that a command is read once for all recipes.
    """
    if call.tool_name in SHELL_TOOLS:
        return _effects_of_commands(call, cwd, shared)
    command = _as_command(call.tool_name, cwd)
    if call.tool_name in _FILE_TOOLS:
        if not call.file_path:
            return []
        kind = _FILE_TOOLS[call.tool_name]
        return [Effect(kind, _expanded(call.file_path), command, is_rewrite=kind == OVERWRITE)]
    if call.tool_name == "Grep":
        return _effects_of_grep_tool(call.tool_input, command)
    if call.tool_name.startswith("mcp__"):
        from recipes.engines.effects.mcp_calls import McpCall

        own = _effects_of_mcp_tool(McpCall(call), command)
        return own + _effects_of_commands(call, cwd, shared)
    return []


def script_of(call: ToolCall, cwd: str, shared: dict[str, Any]) -> Script:
    """The commands that a shell tool or an MCP tool would run. Raises ShellError.

    There are none for any other tool, or for a Monitor that watches a socket.
    """
    is_mcp = call.tool_name.startswith("mcp__")
    if is_mcp:
        from recipes.engines.effects.mcp_calls import McpCall

        text = McpCall(call).commands()
    else:
        text = call.command if call.tool_name in SHELL_TOOLS else ""
    if not text:
        return Script({})
    from recipes.engines.shell.walk import read_once

    try:
        return read_once(text, cwd, shared, powershell=call.tool_name == "PowerShell")
    except ShellError as error:
        if is_mcp and not isinstance(error, LimitError):  # then it was no shell command after all
            return Script({})
        raise


def _as_command(tool_name: str, cwd: str) -> Command:
    """A tool in the place of a program, so that every effect has a command.

    It keeps its own name: as a program, `Grep` would be `grep` on a disk that ignores case.
    """
    command = Command(Script({}), [], join_path("/", cwd))
    command.argv = [tool_name]
    command.name = tool_name
    return command


def _effects_of_commands(call: ToolCall, cwd: str, shared: dict[str, Any]) -> list[Effect]:
    from recipes.engines.effects.commands import effects_of

    script = script_of(call, cwd, shared)
    known: dict[Command, list[Effect]] = shared.setdefault("effects of commands", {})
    effects = []
    for command in script.commands:
        if command not in known:
            known[command] = effects_of(command)
        effects += known[command]
    return effects


def _expanded(path: str) -> str:
    """A path from a tool's input, with `~` expanded and with only what a file name can hold."""
    return os.path.expanduser(path.replace("\0", "?").encode(errors="replace").decode())


def _effects_of_grep_tool(tool_input: dict[str, Any], command: Command) -> list[Effect]:
    from recipes.engines.effects.line_pattern import LinePattern
    from recipes.engines.effects.text_search import TreeSearch, selects_by_name

    texts = {key: value for key, value in tool_input.items() if isinstance(value, str)}
    top = _expanded(texts.get("path") or ".")
    mode = texts.get("output_mode")
    if mode in ("count", "files_with_matches"):
        return [Effect(READ, top, command, recursive=True)]
    if mode != "content" or texts.get("type"):
        return [Effect(PRINT, top, command)]
    pattern = LinePattern([texts.get("pattern", "")])
    pattern.ignores_case = tool_input.get("-i") is True
    pattern.with_context = any(map(tool_input.get, ("-A", "-B", "-C", "context")))
    search = TreeSearch(top, command, pattern, texts.get("glob", "").split())
    search.sees_ignored = selects_by_name(search.globs)
    return [Effect(PRINT, top, command), search]


def _effects_of_mcp_tool(mcp: McpCall, command: Command) -> list[Effect]:
    """The effects on the paths that it is given. Unless it only reads, it may do more."""
    paths = list(map(_expanded, mcp.paths))
    if mcp.kind == PRINT:
        return [Effect(PRINT, path, command) for path in paths]
    effects = [unknown_effect(command)]
    if mcp.kind == MOVE and len(paths) == 2:
        effects.append(Effect(MOVE, paths[0], command, recursive=True, destination=paths[1]))
        effects.append(Effect(OVERWRITE, paths[1], command, source=paths[0]))
    elif mcp.kind:
        recursive = mcp.kind in (DELETE, MOVE)
        effects += [Effect(mcp.kind, path, command, recursive=recursive) for path in paths]
    return effects
