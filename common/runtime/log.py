"""Writing the log: one JSON object a line, in the state folder, rotated by size."""

from __future__ import annotations

import os
import sys
import time

from common import fastjson, state
from common.credentials import excerpt

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from common.events import Event
    from common.reply import Reply

VERSION = 1
ROTATE_BYTES = 5_000_000
KEEP_FILES = 5
CURRENT = "log.jsonl"
#: The key in `context.shared` under which a recipe leaves details for the event's line.
DETAILS = "journal details"
MAX_NAME_LENGTH = 200
_MAX_PATH_LENGTH = 4096
_MAX_RULE_LENGTH = 100
_MAX_REASON_LENGTH = 500
_MAX_ERROR_LENGTH = 4000
_MAX_TRACEBACK_TO_MASK = 100_000


def outcome(name: str, seconds: float, reply: Reply, traceback: str = "") -> dict[str, Any]:
    """What one recipe did about one event, with credentials masked, as it goes into the log."""
    entry: dict[str, Any] = {"recipe": name, "ms": round(seconds * 1000, 1)}
    if not reply and not traceback:
        return entry
    parts = reply.parts
    logged_apart = (reply.decision, "rule", "message", "form")
    fields = {
        "decision": reply.decision or parts.get("form", {}).get("action"),
        "rule": excerpt(str(parts.get("rule", "")), _MAX_RULE_LENGTH),
        "reason": excerpt(reply.reason, _MAX_REASON_LENGTH),
        "message": excerpt(parts.get("message", ""), _MAX_REASON_LENGTH),
        "gave": [part for part in parts if part not in logged_apart],
        "error": _shorten_middle(excerpt(traceback, _MAX_TRACEBACK_TO_MASK)),
    }
    entry.update({key: value for key, value in fields.items() if value})
    return entry


def _shorten_middle(traceback: str) -> str:
    """Keep both ends of a long traceback: the cause comes last, but may have a long message."""
    if len(traceback) <= _MAX_ERROR_LENGTH:
        return traceback
    half = _MAX_ERROR_LENGTH // 2 - 1
    return f"{traceback[:half]}…{traceback[-half:]}"


def write(event: Event, root: str, fields: dict[str, Any]) -> None:
    """Append one line. Raises OSError if the state folder cannot be written."""
    line = {
        "version": VERSION,
        "time": round(time.time(), 3),
        "session": event.session_id[:MAX_NAME_LENGTH],
        "project": root[:_MAX_PATH_LENGTH],
        "event": event.hook_event_name[:MAX_NAME_LENGTH],
        **fields,
    }
    current = state.path("log", CURRENT)
    size = _append(current, fastjson.dumps(line).encode() + b"\n")
    if size > ROTATE_BYTES:
        _rotate(current)


def files() -> list[str]:
    """The log's files, oldest first."""
    folder = state.path("log")
    if not os.path.isdir(folder):
        return []
    names = sorted(name for name in os.listdir(folder) if name.endswith(".jsonl"))
    return [os.path.join(folder, name) for name in names]


def _append(current: str, line: bytes) -> int:
    if sys.platform != "win32":
        return state.append(current, line)
    with state.Lock(state.path("log", "append.lock"), timeout=2):  # there, O_APPEND is not atomic
        return state.append(current, line)


def _rotate(current: str) -> None:
    with state.Lock(state.path("log", "rotate.lock")):
        if not os.path.exists(current) or os.path.getsize(current) <= ROTATE_BYTES:
            return  # another process was first
        # A writer that still has the file open goes on writing to it under its new name.
        os.rename(current, state.path("log", f"log-{time.time_ns():020}.jsonl"))
        rotated = [file for file in files() if file != current]
        for file in rotated[:-KEEP_FILES]:
            os.unlink(file)
