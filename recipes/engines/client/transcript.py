"""Reading the client's transcript: JSON lines of any size, with no stable schema.

Everything streams. Rows that are damaged, of an unknown type or wrongly typed are passed over, and
a missing file is an empty one.
"""

from __future__ import annotations

import os

from common import fastjson
from common.events import ToolCall
from common.fields import Fields

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence
    from typing import IO, Any

MAX_ROW_BYTES = 4_000_000  # not counting pasted images
CALL_MARKS = (b'"tool_use"',)
TASK_MARKS = (b'"task"', b'"taskId"', b'"newTodos"')
_PIECE = 1 << 16
_BASE64 = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/="
_NOT_TYPED = (
    "<bash-",
    "<command-",
    "<local-command-",
    "<task-notification",
    "<teammate-message",
    "Another Claude session sent a message:",
    "[Request interrupted",
)


class ToolResult(Fields):
    tool_use_id: str = ""
    is_error: bool = False

    @property
    def text(self) -> str:
        return _text(self.raw.get("content"))


class Row(Fields):
    """One line of the transcript. `toolUseResult` is the structured form of its tool result."""

    type: str = ""
    uuid: str = ""
    parentUuid: str = ""
    timestamp: str = ""
    cwd: str = ""
    gitBranch: str = ""
    promptSource: str = ""
    isMeta: bool = False
    isSidechain: bool = False
    isCompactSummary: bool = False
    message: dict[str, Any] = {}
    attachment: dict[str, Any] = {}
    toolUseResult: dict[str, Any] = {}

    @property
    def text(self) -> str:
        """What the message says, without its tool calls and results."""
        return _text(self.message.get("content"))

    @property
    def prompt(self) -> str:
        """What the person typed, if this row is that. A skill counts when it has arguments."""
        if self.isMeta or self.isSidechain or self.isCompactSummary:
            return ""
        origin = self.raw.get("origin") or self.attachment.get("origin")
        if isinstance(origin, dict) and origin.get("kind") != "human":
            return ""
        if self.attachment.get("type") == "queued_command":  # typed while the agent was working
            queued = self.attachment
            by_person = queued.get("commandMode", "prompt") == "prompt" and not queued.get("isMeta")
            text = _text(queued.get("prompt")) if by_person else ""
        elif self.type == "user" and not self.results:
            text = self.text if self.promptSource in ("", "typed", "sdk", "queued") else ""
        else:
            return ""
        if text.startswith("<command-message>") and _tagged(text, "command-args"):
            return f"{_tagged(text, 'command-name')} {_tagged(text, 'command-args')}"
        return "" if text.startswith(_NOT_TYPED) or text.isspace() else text

    @property
    def calls(self) -> list[ToolCall]:
        return [
            ToolCall(
                {"tool_name": b.get("name"), "tool_input": b.get("input"), "tool_use_id": b["id"]}
            )
            for b in _blocks(self.message.get("content"), "tool_use")
            if self.type == "assistant" and "id" in b
        ]

    @property
    def results(self) -> list[ToolResult]:
        found = _blocks(self.message.get("content"), "tool_result") if self.type == "user" else []
        return [ToolResult(block) for block in found]


class Task(Fields):
    """`id` is empty for an item of the older to-do list."""

    id: str = ""
    subject: str = ""
    description: str = ""
    status: str = "pending"


class TaskList:
    """The session's tasks, as the rows given to `read` leave them."""

    def __init__(self) -> None:
        self._tasks: dict[str, dict[str, Any]] = {}
        self._todos: list[Task] = []

    def read(self, row: Row) -> None:
        """Results count, not calls: a hook may have refused the call."""
        result = row.toolUseResult
        made, change, todos = result.get("task"), result.get("statusChange"), result.get("newTodos")
        if isinstance(made, dict) and "subject" in made:
            self._tasks.setdefault(Task(made).id, {}).update(made)
        elif isinstance(change, dict) and str(result.get("taskId")) in self._tasks:
            self._tasks[str(result["taskId"])]["status"] = change.get("to")
        elif isinstance(todos, list):
            items = [todo for todo in todos if isinstance(todo, dict)]
            self._todos = [Task({**todo, "subject": todo.get("content")}) for todo in items]
        for call in row.calls:  # a new wording is only in the call
            task = self._tasks.get(str(call.tool_input.get("taskId")))
            if call.tool_name == "TaskUpdate" and task:
                task.update(
                    (k, v) for k, v in call.tool_input.items() if k in ("subject", "description")
                )

    @property
    def open(self) -> list[Task]:
        tasks = [*map(Task, self._tasks.values()), *self._todos]
        return [
            task for task in tasks if task.subject and task.status in ("pending", "in_progress")
        ]


def lines(path: str) -> Iterator[bytes]:
    """The raw rows, for a reader that picks its own before it pays for `parse`."""
    try:
        if not os.path.isfile(path):  # a pipe would hang
            return
        with open(path, "rb", buffering=1 << 20) as file:
            while line := file.readline(_PIECE):
                yield line if line.endswith(b"\n") else _long_line(line, file)
    except OSError:
        return


def parse(line: bytes) -> Row:
    """A damaged line, such as one that is still being written, gives an empty row."""
    try:
        return Row(fastjson.loads(line))
    except (ValueError, RecursionError):
        return Row(None)


def rows(path: str, containing: Sequence[bytes] = ()) -> Iterator[Row]:
    """Every row; or, much faster, only those whose line holds one of these byte strings."""
    for line in lines(path):
        if not containing or any(mark in line for mark in containing):
            row = parse(line)
            if row.type:
                yield row


def tool_calls(path: str) -> Iterator[tuple[Row, ToolCall]]:
    """Each call, with its row, which has `cwd` and `timestamp`."""
    return ((row, call) for row in rows(path, CALL_MARKS) for call in row.calls)


def open_tasks(path: str) -> list[Task]:
    """The tasks and to-do items that are pending or in progress."""
    tasks = TaskList()
    for row in rows(path, TASK_MARKS):
        tasks.read(row)
    return tasks.open


def _long_line(start: bytes, file: IO[bytes]) -> bytes:
    """The rest of a line, less the bulk of its images. Nothing, if it is too long even so."""
    pieces, piece = [start], start
    while piece and not piece.endswith(b"\n"):
        piece = file.readline(_PIECE)
        in_image = len(piece) == _PIECE and not piece.translate(None, _BASE64)
        if not in_image and len(pieces) * _PIECE <= MAX_ROW_BYTES:
            pieces.append(piece)
    return b"".join(pieces) if len(pieces) * _PIECE <= MAX_ROW_BYTES else b""


def _blocks(content: object, kind: str) -> list[dict[str, Any]]:
    listed = content if isinstance(content, list) else []
    return [block for block in listed if isinstance(block, dict) and block.get("type") == kind]


def _text(content: object) -> str:
    if isinstance(content, str):
        return content
    return "\n".join(b["text"] for b in _blocks(content, "text") if isinstance(b.get("text"), str))


def _tagged(text: str, tag: str) -> str:
    return text.partition(f"<{tag}>")[2].rpartition(f"</{tag}>")[0].strip()
