"""The tasks of deno.json."""

from __future__ import annotations

from recipes.engines.shell.arguments import Arguments
from recipes.engines.shell.command import Command, join_path
from recipes.engines.shell.tasks.script_manifest import ScriptManifest
from recipes.engines.shell.tasks.step import TaskStep, check_step_count, find_file

_FILES = ("deno.json", "deno.jsonc", "package.json")


def deno_steps(command: Command) -> list[TaskStep] | None:
    """The steps of `deno task NAME`. None for Deno's other commands."""
    if command.args[:1] != ["task"]:
        return None
    arguments = Arguments(command.args[1:], "-c --config --cwd -f --filter", permute=False)
    if not arguments.operands or arguments.has("-f", "--filter", "-r", "--recursive", "--eval"):
        return None
    if config := arguments.value("-c", "--config"):
        path = join_path(command.cwd, config)
    else:
        path = find_file(_FILES, command.cwd, command, upwards=True)
    section = "tasks"
    if path.endswith("/package.json"):
        section = "scripts"
    name, *args = arguments.operands
    steps = _with_dependencies(ScriptManifest(path, command, section), name, args, set())
    if folder := arguments.value("--cwd"):
        for step in steps:
            step.cwd = join_path(command.cwd, folder)
    return steps or None


def _with_dependencies(
    manifest: ScriptManifest, name: str, args: list[str], done: set[str]
) -> list[TaskStep]:
    """A task is a line, or an object with a `command` and `dependencies`. Each runs once."""
    if name in done:
        return []
    done.add(name)
    task = manifest.scripts.get(name)
    if not isinstance(task, dict):
        task = {"command": task}
    steps = []
    if isinstance(task.get("dependencies"), list):
        for dependency in task["dependencies"]:
            steps += _with_dependencies(manifest, str(dependency), [], done)
    if isinstance(task.get("command"), str):
        steps.append(manifest.step(name, task["command"], args))
    check_step_count(steps)
    return steps
