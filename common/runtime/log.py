"""The log: one JSON object a line, in the state folder, rotated."""

from __future__ import annotations

import os
import sys
import time

from common import fastjson, state

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from common.events import Event
    from common.reply import Reply

VERSION = 1
ROTATE_BYTES = 5_000_000
KEEP_FILES = 5
CURRENT = "log.jsonl"
DETAILS = "journal details"  # in `context.shared`: what the event's line is to say about the event
REASON_LIMIT = 500
ERROR_LIMIT = 4000


def outcome(name: str, seconds: float, reply: Reply, traceback: str = "") -> dict[str, Any]:
    """What one recipe did about one event."""
    entry: dict[str, Any] = {"recipe": name, "ms": round(seconds * 1000, 1)}
    if not reply and not traceback:
        return entry
    from common.credentials import excerpt

    parts = reply.parts
    said = {
        "decision": reply.decision or parts.get("form", {}).get("action"),
        "rule": excerpt(str(parts.get("rule", "")), 100),
        "reason": excerpt(reply.reason, REASON_LIMIT),
        "message": excerpt(parts.get("message", ""), REASON_LIMIT),
        "gave": [part for part in parts if part not in (reply.decision, "rule", "message", "form")],
        "error": _both_ends(excerpt(traceback, 100_000)),
    }
    return {**entry, **{key: value for key, value in said.items() if value}}


def _both_ends(traceback: str) -> str:
    """The cause comes last, but a long message may follow it."""
    half = ERROR_LIMIT // 2 - 1
    return traceback if len(traceback) <= ERROR_LIMIT else f"{traceback[:half]}…{traceback[-half:]}"


def write(event: Event, root: str, fields: dict[str, Any]) -> None:
    """Append one line. Raises OSError if the state folder cannot be written."""
    line = {
        "version": VERSION,
        "time": round(time.time(), 3),
        "session": event.session_id[:200],
        "project": root[:4096],
        "event": event.hook_event_name[:200],
        **fields,
    }
    current = state.path("log", CURRENT)
    if _append(current, fastjson.dumps(line).encode() + b"\n") > ROTATE_BYTES:
        _rotate(current)


def files() -> list[str]:
    """The log's files, oldest first."""
    folder = state.path("log")
    names = os.listdir(folder) if os.path.isdir(folder) else []
    return [os.path.join(folder, name) for name in sorted(names) if name.endswith(".jsonl")]


def _append(current: str, line: bytes) -> int:
    if sys.platform != "win32":
        return state.append(current, line)
    with state.Lock(state.path("log", "append.lock"), timeout=2):  # there, O_APPEND is not atomic
        return state.append(current, line)


def _rotate(current: str) -> None:
    with state.Lock(state.path("log", "rotate.lock")):
        if os.path.exists(current) and os.path.getsize(current) > ROTATE_BYTES:
            # A writer that still has the file open goes on writing to it under its new name.
            os.rename(current, state.path("log", f"log-{time.time_ns():020}.jsonl"))
            for old in [file for file in files() if file != current][:-KEEP_FILES]:
                os.unlink(old)
