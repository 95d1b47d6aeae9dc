"""Notes on the tool calls in flight: when each began, and what the files that it names held.

Each agent has one file of marks, which goes when its batch has been recorded. A mark is one
append, without a lock, since this runs before every tool call that may write.
"""

from __future__ import annotations

import os
import time

from common import fastjson, repository, state
from common.events import EDIT_TOOLS
from common.paths import is_within
from common.runtime import idle
from recipes.engines.changes import intent, locations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from common.context import Context
    from common.events import Event, PostToolUse, PostToolUseFailure, ToolCall, ToolEvent

MAIN_AGENT = "main"
LABEL_LENGTH = 400
_ON_DEMAND = ("PostToolUse", "PostToolUseFailure")
_MOST_WORDS = 60
_MOST_FOLDERS = 6
_MOST_LISTED = 1000
_USUAL_TIMEOUT_MS = 120_000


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


def describe(call: ToolCall, context: Context) -> tuple[dict[str, Any], list[str]]:
    """A call's mark, without the earlier contents; and the paths that exist among its words."""
    project = context.project
    mark: dict[str, Any] = {"id": id_of(call), "label": label_of(call, project.root)}
    if call.tool_name in EDIT_TOOLS:
        file = _resolve(project.cwd, call.file_path)
        root = file and locations.root_of(file, project.root)
        return {**mark, "edits": [file], "roots": [root] if root else []}, [file] if root else []
    commands = intent.steps(call.command)
    folder, roots, named = project.cwd, [locations.outermost(project.root)], []
    folders: list[str] = []
    pairs = [pair for words in commands for pair in zip(["", *words], words)]
    for before, word in pairs[:_MOST_WORDS]:
        found = _resolve(folder, word, if_present=True)
        if found and before in ("cd", "pushd", "-C"):
            other = repository.find_root(found)
            folder = folder if before == "-C" else found
            roots += [locations.outermost(other)] if other else []
        elif found:
            named.append(found)
        elif "/" in word:
            folders.append(_resolve(folder, os.path.dirname(word), if_present=True))
    inside = [file for file in named if is_within(file, project.root)]
    roots += filter(
        None, (locations.root_of(file, project.root) for file in inside)
    )  # nested clones
    timeout = call.tool_input.get("timeout")
    mark.update(
        roots=list(dict.fromkeys(roots)),
        folders=[folder, project.root, *folders, *map(os.path.dirname, named)],
        imports=intent.imports(commands),
        sweeps=intent.sweeps(call),
        moves=any("mv" in words for words in commands),
        timeout_ms=timeout if type(timeout) is int else _USUAL_TIMEOUT_MS,
    )
    return mark, list(dict.fromkeys(named))


def _resolve(folder: str, name: str, if_present: bool = False) -> str:
    try:
        path = os.path.join(folder, os.path.expanduser(name))
        if not name or len(name) > 4096 or (if_present and not os.path.lexists(path)):
            return ""
        return os.path.realpath(path)
    except ValueError:  # a NUL, or a character that no file name can hold
        return ""


def note_wait(event: ToolEvent, context: Context) -> None:
    """The agent waits for a subagent, or for the person to allow a call.

    Only the hook after that call hears how long it really ran, so now that one is worth its cost.
    """
    file = file_of(event.session_id, event.agent_id)
    if os.path.exists(file):
        asked = label_of(event, context.project.root) if intent.may_write(event) else ""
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


def note_start(event: ToolEvent, context: Context) -> None:
    file = file_of(event.session_id, event.agent_id)
    if context.earlier.decision == "deny":
        write_mark(file, "start", id=id_of(event), roots=[])
        return
    mark, named = describe(event, context)
    for root in mark["roots"]:
        if not os.path.exists(locations.snapshot_file(root, event.session_id)):
            from recipes.engines.changes import recorder

            recorder.take_baseline(context, root)
    if mark.get("sweeps", named):
        from recipes.engines.changes import early

        mark["held"] = early.copies(context, mark, named)
    listed = _listings(mark.pop("folders", []), mark["roots"], event.session_id)
    write_mark(file, "start", **mark, named=named, listed=listed)


def _listings(folders: list[str], roots: list[str], session_id: str) -> dict[str, list[str]]:
    """What is in those folders that gained or lost a file since the last look.

    A deletion leaves only its folder's time, which the call is likely to overwrite in these.
    """
    listed = {}
    for folder in list(dict.fromkeys(filter(None, folders)))[:_MOST_FOLDERS]:
        try:
            looked = os.stat(locations.snapshot_file(roots[0], session_id)).st_mtime_ns
            if os.stat(folder).st_mtime_ns >= looked:
                with os.scandir(folder) as entries:
                    names = [entry.name for _, entry in zip(range(_MOST_LISTED), entries)]
                listed.update({folder: names} if len(names) < _MOST_LISTED else {})
        except OSError:
            continue
    return listed
