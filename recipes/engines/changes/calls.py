"""Notes on the tool calls in flight: when each began, and what the files that it names held.

Each agent has one file of marks, which goes when its batch has been recorded. A mark is one
append, without a lock, since this runs before every tool call that may write.
"""

from __future__ import annotations

import os
import time

from common import fastjson, state
from common.paths import is_within
from common.runtime import idle
from recipes.engines.changes import locations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from common.context import Context
    from common.events import (
        Event,
        PostToolUse,
        PostToolUseFailure,
        ToolCall,
        ToolEvent,
        UserPromptSubmit,
    )

MAIN_AGENT = "main"
LABEL_LENGTH = 400
#: In `context.shared`: a function that loads the recorder, and whether recording failed.
RECORDER = "changes.recorder"
FAILED = "changes.failed"
_ON_DEMAND = ("PostToolUse", "PostToolUseFailure")


def file_of(session_id: str, agent_id: str) -> str:
    return os.path.join(locations.calls_folder(session_id), state.safe_name(agent_id or MAIN_AGENT))


def write_mark(file: str, kind: str, **fields: Any) -> None:
    mark = {"mark": kind, "at": time.time_ns(), **fields}
    state.append(file, f"\n{fastjson.dumps(mark)}\n".encode())


def forget(file: str) -> None:
    os.unlink(file)
    idle.wake(_ON_DEMAND, file, awake=False)


def in_flight(event: Event) -> bool:
    return os.path.exists(file_of(event.session_id, event.agent_id))


def id_of(call: ToolCall) -> str:
    return call.tool_use_id[:100] or state.digest(ascii(call.tool_input).encode())


def label_of(call: ToolCall, root: str) -> str:
    file = call.file_path
    shown = locations.relative(root, file) if is_within(file, root) else file
    return (call.command or f"{call.tool_name} {shown}").strip()[:LABEL_LENGTH]


def note_wait(event: ToolEvent, context: Context, *, may_write: bool) -> None:
    """The agent waits for a subagent, or for the person to allow a call.

    Only the hook after that call hears how long it really ran, so now that one is worth its cost.
    """
    file = file_of(event.session_id, event.agent_id)
    if os.path.exists(file):
        asked = label_of(event, context.project.root) if may_write else ""
        write_mark(file, "wait", label=asked)
        if asked:
            idle.wake(_ON_DEMAND, file)


def note_end(event: PostToolUse | PostToolUseFailure) -> None:
    file = file_of(event.session_id, event.agent_id)
    if os.path.exists(file):
        response = event.tool_response if isinstance(event.tool_response, dict) else {}
        diff = response.get("bashEditDiff")
        named = diff.get("changedFiles") if isinstance(diff, dict) else None
        took = min(event.duration_ms, 1e9) if "duration_ms" in event.raw else -1.0
        write_mark(file, "end", id=id_of(event), took_ms=took, named=named or [])


def note_reader(event: ToolEvent) -> None:
    """Remember that a call only reads, so that its command need not be parsed again."""
    state.append(_readers_file(event), f"{id_of(event)}\n".encode())


def take_readers(event: Event) -> list[str]:
    """The ids of the calls that `note_reader` was told of since the agent's last batch."""
    try:
        with open(_readers_file(event), "rb") as file:
            noted = file.read()
        os.unlink(_readers_file(event))
    except OSError:
        return []
    return noted.decode(errors="replace").split("\n")


def _readers_file(event: Event) -> str:
    return file_of(event.session_id, event.agent_id) + ".readers"


def starts_turn(event: UserPromptSubmit) -> bool:
    """The client also reports its own turns, and the slash commands that Hookbook answers."""
    return event.from_person and not event.prompt.startswith("/hookbook:")
