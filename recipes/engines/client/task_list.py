"""The client's task list, which it keeps as a folder with a JSON file for each task."""

from __future__ import annotations

import os

from common import jsonfile, state
from recipes.engines.client import transcript
from recipes.engines.client.transcript import Task

TYPE_CHECKING = False
if TYPE_CHECKING:
    from common.events import TaskCreated

_OPEN_STATUSES = ("pending", "in_progress")


def open_tasks(event: TaskCreated) -> list[Task]:
    """The open tasks on the list that the event is about.

    The folder comes first, since a team shares it and the transcript lags behind it.
    """
    folder = _folder(event)
    try:
        names = sorted(name for name in os.listdir(folder) if name.endswith(".json"))
    except OSError:
        return transcript.open_tasks(event.transcript_path)
    tasks = []
    for name in names:
        try:
            tasks.append(Task(jsonfile.read(os.path.join(folder, name))))
        except jsonfile.BadFile:  # the client is writing it
            continue
    return [task for task in tasks if task.status in _OPEN_STATUSES]


def _folder(event: TaskCreated) -> str:
    list_id = os.environ.get("CLAUDE_CODE_TASK_LIST_ID") or event.team_name or event.session_id
    name = "".join(char if _is_word_character(char) else "-" for char in list_id)
    return os.path.join(state.client_dir(), "tasks", name)


def _is_word_character(char: str) -> bool:
    return char == "_" or (char.isascii() and char.isalnum())
