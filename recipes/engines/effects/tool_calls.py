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

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from common.events import ToolCall

#: In `context.shared`: a guard has had its say on a command that cannot be read.
UNREADABLE_IS_JUDGED = "unreadable commands are judged"

_FILE_TOOLS = {
    "Read": PRINT,
    "Write": OVERWRITE,
    "Edit": EDIT,
    "MultiEdit": EDIT,
    "NotebookEdit": EDIT,
}
_MCP_PATH_FIELDS = ("file_path", "notebook_path", "path", "relative_path", "source", "destination")
#: The verbs that an MCP tool's name starts with when it only reads.
_MCP_READERS = ("describe", "fetch", "find", "get", "list", "query", "read", "search", "view")
#: What it does to its paths when its name holds one of these. The first that fits counts.
_MCP_WRITERS = {
    "delete": DELETE,
    "remove": DELETE,
    "move": MOVE,
    "rename": MOVE,
    "write": OVERWRITE,
    "create": OVERWRITE,
    "edit": EDIT,
    "replace": EDIT,
}


def effects_of_call(call: ToolCall, cwd: str, shared: dict[str, Any]) -> list[Effect]:
    """Everything that the call does to files. Raises ShellError for an unreadable command.

    `shared` is `context.shared`, so that a command is read once for all recipes.
    """
    if call.tool_name in SHELL_TOOLS:
        return _effects_of_shell_tool(call, cwd, shared)
    # The tool stands in for a program, so that every effect has a command.
    command = Command(Script({}), [call.tool_name], join_path("/", cwd))
    if call.tool_name in _FILE_TOOLS:
        if not call.file_path:
            return []
        kind = _FILE_TOOLS[call.tool_name]
        return [Effect(kind, _expanded(call.file_path), command, is_rewrite=kind == OVERWRITE)]
    if call.tool_name == "Grep":
        return _effects_of_grep_tool(call.tool_input, command)
    if call.tool_name.startswith("mcp__"):
        return _effects_of_mcp_tool(call, command)
    return []


def script_of(call: ToolCall, cwd: str, shared: dict[str, Any]) -> Script:
    """The commands that a shell tool would run. Raises ShellError.

    There are none for any other tool, or for a Monitor that watches a socket.
    """
    if call.tool_name not in SHELL_TOOLS or not call.command:
        return Script({})
    from recipes.engines.shell.walk import read_once

    return read_once(call.command, cwd, shared, powershell=call.tool_name == "PowerShell")


def _effects_of_shell_tool(call: ToolCall, cwd: str, shared: dict[str, Any]) -> list[Effect]:
    from recipes.engines.effects.commands import effects_of

    script = script_of(call, cwd, shared)
    return [effect for command in script.commands for effect in effects_of(command)]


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


def _effects_of_mcp_tool(call: ToolCall, command: Command) -> list[Effect]:
    """As far as the tool's name and the usual names for a path tell."""
    name = call.tool_name.rpartition("__")[2].lower()
    given = [call.tool_input.get(field) for field in _MCP_PATH_FIELDS]
    paths = [_expanded(path) for path in given if isinstance(path, str) and path]
    words = name.replace("-", "_").split("_")
    if words[0] in _MCP_READERS and "and" not in words and "or" not in words:
        return [Effect(PRINT, path, command) for path in paths]
    effects = [unknown_effect(command)]
    kind = next((kind for verb, kind in _MCP_WRITERS.items() if verb in name), None)
    if kind == MOVE and len(paths) == 2:
        effects.append(Effect(MOVE, paths[0], command, recursive=True, destination=paths[1]))
        effects.append(Effect(OVERWRITE, paths[1], command, source=paths[0]))
    elif kind:
        recursive = kind in (DELETE, MOVE)
        effects += [Effect(kind, path, command, recursive=recursive) for path in paths]
    return effects
