"""Telling from a hook's input which host sent it. The environment cannot tell: agents nest."""

from __future__ import annotations

import os

from common.events import EVENTS, SHELL_TOOLS
from common.runtime.hosts.host import Host

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from common.runtime.hosts.unknown import UnknownHost

_SHELL_WORDS = ("bash", "shell", "terminal", "exec")


def host_of(payload: dict[str, Any], registered_for: str) -> Host:
    """The adapter for this input. `registered_for` is the launcher's event, if there is one."""
    is_known_event = str(payload.get("hook_event_name")) in EVENTS
    if not is_known_event or _has_foreign_shell_tool(payload):
        unknown = _unknown_host(payload, registered_for)
        if unknown.command or not is_known_event:
            return unknown
    if is_surely_from_claude_code(payload):
        return Host(payload)
    try:
        if "timestamp" in payload:
            from common.runtime.hosts.copilot import Copilot

            return Copilot(payload)
        if _is_from_codex(payload):
            from common.runtime.hosts.codex import Codex

            return Codex(payload)
    except ImportError:  # a copy has only the adapters of hosts that would run its recipes
        return _unknown_host(payload, registered_for)
    return Host(payload)


def is_surely_from_claude_code(payload: dict[str, Any]) -> bool:
    """Whether the transcript is named as only Claude Code does, whatever fields it may add."""
    return _transcript_name(payload) == f"{payload.get('session_id')}.jsonl"


def _unknown_host(payload: dict[str, Any], registered_for: str) -> UnknownHost:
    from common.runtime.hosts.unknown import UnknownHost

    return UnknownHost(payload, registered_for)


def _has_foreign_shell_tool(payload: dict[str, Any]) -> bool:
    """Whether the tool looks like a shell, but is not one of Claude Code's, with its input."""
    tool = str(payload.get("tool_name"))
    if tool in SHELL_TOOLS:
        tool_input = payload.get("tool_input")
        return not (isinstance(tool_input, dict) and isinstance(tool_input.get("command"), str))
    is_mcp = tool.startswith("mcp__") or "-" in tool
    return not is_mcp and any(word in tool.lower() for word in _SHELL_WORDS)


def _is_from_codex(payload: dict[str, Any]) -> bool:
    """Only its SessionStart has no turn. There, a session that is not saved has no transcript."""
    if "turn_id" in payload:
        return str(payload["hook_event_name"]) != "MessageDisplay"
    if payload.get("transcript_path", "") is None:
        return str(payload["hook_event_name"]) == "SessionStart"
    return _transcript_name(payload).startswith("rollout-")


def _transcript_name(payload: dict[str, Any]) -> str:
    return os.path.basename(str(payload.get("transcript_path")))
