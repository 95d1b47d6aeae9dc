"""An event as the `details` of a log line: a few fields, with secrets masked and text capped."""

from __future__ import annotations

from common.credentials import excerpt
from common.events import ToolEvent

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

    from common.events import Event

DEFAULT_MAX_CHARS = 500
_MAX_ITEMS = 20
_MAX_ITEM_CHARS = 100
_MAX_NUMBER = 1e18
_COMMON_FIELDS = ("prompt_id", "agent_id", "agent_type", "permission_mode")
_OUTCOMES = {"PostToolUse": "ok", "PostToolUseFailure": "failed", "PermissionDenied": "denied"}
# The first of these arguments that a built-in tool has says what the call is about.
_MAIN_ARGUMENTS = "command file_path notebook_path url pattern query skill subject description"


def summarize(
    event: Event, fields: Mapping[str, object], max_chars: int = DEFAULT_MAX_CHARS
) -> dict[str, Any]:
    """Return `fields`, with the event's ids and, for a tool call, its subject and outcome.

    Values that are empty, or of a type that the log does not take, are left out.
    """
    summary = dict(fields)
    for name in _COMMON_FIELDS:
        summary[name] = event.raw.get(name)
    if isinstance(event, ToolEvent):
        summary = {**_subject(event), "outcome": _outcome(event), **summary}
        summary["tool_use_id"] = event.tool_use_id
    capped = {name: _capped(value, max_chars) for name, value in summary.items()}
    return {name: value for name, value in capped.items() if value not in (None, "", [])}


def _subject(event: ToolEvent) -> dict[str, object]:
    """The call's main argument, or else the names of its arguments.

    Only an MCP server knows which of its tool's arguments are secret, so those are just named.
    """
    if not event.tool_name.startswith("mcp__"):
        for name in _MAIN_ARGUMENTS.split():
            if event.tool_input.get(name):
                return {"input": event.tool_input[name]}
    return {"arguments": list(event.tool_input)}


def _outcome(event: ToolEvent) -> str | None:
    if event.raw.get("is_interrupt") is True:
        return "interrupted"
    return _OUTCOMES.get(event.hook_event_name)


def _capped(value: object, max_chars: int) -> object:
    """Text and lists of text masked and cut, a finite number as it is, and None for the rest."""
    if isinstance(value, str):
        return excerpt(value, max_chars)
    if isinstance(value, list):
        texts = [item for item in value[:_MAX_ITEMS] if isinstance(item, str)]
        return [excerpt(text, _MAX_ITEM_CHARS) for text in texts]
    if isinstance(value, (int, float)) and abs(value) < _MAX_NUMBER:
        return value
    return None
