"""Picks the reader for the script or task that a command starts, and loads only that one."""

from __future__ import annotations

from recipes.engines.shell.interpreters import TASK_RUNNERS, may_start_file
from recipes.engines.shell.tasks.step import UnreadableFile

TYPE_CHECKING = False
if TYPE_CHECKING:
    from recipes.engines.shell.command import Command
    from recipes.engines.shell.tasks.step import TaskStep


def steps_of(command: Command) -> list[TaskStep] | None:
    """What the command would run from files, in order. None if it starts no script or task.

    Raises UnreadableFile if it starts one that cannot be read.
    """
    if not may_start_file(command):
        return None
    if command.place is not None:
        raise UnreadableFile("its files are on another machine")
    steps = _steps_of_task(command)
    if steps is not None:
        return steps
    from recipes.engines.shell.tasks.program_files import program_steps

    return program_steps(command)


def _steps_of_task(command: Command) -> list[TaskStep] | None:
    kind = TASK_RUNNERS.get(command.name)
    if kind == "package" or command.argv[:2] == ["node", "--run"]:
        from recipes.engines.shell.tasks.package_scripts import package_steps

        return package_steps(command)
    if kind == "composer":
        from recipes.engines.shell.tasks.composer import composer_steps

        return composer_steps(command)
    if kind == "deno":
        from recipes.engines.shell.tasks.deno import deno_steps

        return deno_steps(command)
    if kind == "make":
        from recipes.engines.shell.tasks.make import make_steps

        return make_steps(command)
    if kind == "just":
        from recipes.engines.shell.tasks.just import just_steps

        return just_steps(command)
    if kind == "task":
        from recipes.engines.shell.tasks.taskfile import task_steps

        return task_steps(command)
    return None
