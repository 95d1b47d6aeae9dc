"""Refuses a new task that repeats an open one, and names that one.

Agents add a task again after a compaction, and teammates add each other's. Two tasks are the same
if their subjects differ only in case, spacing, quotes, articles or closing punctuation.
"""

from __future__ import annotations

import os
import sys

if __name__ == "__main__":  # run alone, from any folder
    sys.path.insert(0, os.path.join(os.path.dirname(__file__), ".."))

from common import jsonfile, reply, state
from common.events import TaskCreated
from common.recipe import Recipe
from common.text import one_line
from recipes.engines.client import transcript
from recipes.engines.client.transcript import Task

TYPE_CHECKING = False
if TYPE_CHECKING:
    from common.context import Context
    from common.reply import Reply
    from common.stage import Stage

recipe = Recipe("task-rules", __doc__)

_ARTICLES = ("a", "an", "the")
_QUOTES = dict.fromkeys(map(ord, "\"'`“”‘’"))


@recipe.on(TaskCreated)
def refuse_duplicate(event: TaskCreated, context: Context) -> Reply | None:
    words = _words(event.task_subject)
    for task in _open_tasks(event) if words else ():
        if _is_older(task.id, event.task_id) and _words(task.subject) == words:
            return reply.block(
                f'Task #{task.id}, "{one_line(task.subject)}", is already open '
                f"({task.status.replace('_', ' ')}). Use or update it. If this is other work, "
                "give it a subject that says how it differs.",
                rule="duplicate-task",
            )
    return None


def _words(subject: str) -> list[str]:
    """An article is one only before another word: "Try plan A" keeps its "a"."""
    words = subject.casefold().translate(_QUOTES).rstrip(".!:; \t\r\n").split()
    return [word for word in words[:-1] if word not in _ARTICLES] + words[-1:]


def _is_older(other: str, new: str) -> bool:
    """The new task is on the list already, and of two made at once the first must stay."""
    return bool(other) and (len(other), other) < (len(new), new)


def _open_tasks(event: TaskCreated) -> list[Task]:
    """From the client's list, which a team shares and which the transcript lags behind."""
    name = os.environ.get("CLAUDE_CODE_TASK_LIST_ID") or event.team_name or event.session_id
    plain = "".join(c if c.isascii() and (c.isalnum() or c == "_") else "-" for c in name)
    folder = os.path.join(state.client_dir(), "tasks", plain)
    try:
        files = sorted(file for file in os.listdir(folder) if file.endswith(".json"))
    except OSError:
        return transcript.open_tasks(event.transcript_path)
    tasks = []
    for file in files:
        try:
            tasks.append(Task(jsonfile.read(os.path.join(folder, file))))
        except jsonfile.BadFile:  # the client is writing it
            continue
    return [task for task in tasks if task.status in ("pending", "in_progress")]


@recipe.scenario
def scenario(stage: Stage) -> None:
    def create(subject: str) -> str:
        story = f'the agent adds "{subject}"'
        return stage.send("TaskCreated", story, task_id="2", task_subject=subject).reason

    task = '{"id": "1", "subject": "Add tests for the cart", "status": "in_progress"}'
    stage.write(str(stage.config_dir / "tasks" / stage.session_id / "1.json"), task)
    stage.show('Task 1, "Add tests for the cart", is in progress.')
    stage.expect("#1" in create("add tests for cart."), "a refusal that names task 1")
    stage.expect(not create("Add tests for the checkout"), "silence")


if __name__ == "__main__":
    recipe.main()
