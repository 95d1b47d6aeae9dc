"""The commands that a call of Task would run, from its Taskfile and those that it includes."""

from __future__ import annotations

import os

from recipes.engines.shell.arguments import Arguments, words
from recipes.engines.shell.command import Command, Location, join_path
from recipes.engines.shell.tasks.step import (
    TaskStep,
    UnreadableFile,
    check_step_count,
    env_file_variables,
    find_file,
    read_file,
)
from recipes.engines.shell.tasks.task_templates import UNKNOWN, render
from recipes.engines.shell.wrappers.wrapped import quote
from recipes.engines.simple_yaml import YamlText, parse_yaml

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_FILES = words("""
    Taskfile.yml taskfile.yml Taskfile.yaml taskfile.yaml Taskfile.dist.yml Taskfile.dist.yaml
""")
_VALUED = "-t -d -o -C -I --taskfile --dir --output --concurrency --interval --sort"
_RUNS_NOTHING = words(
    "-n --dry -l --list -a --list-all --summary --status -i --init -h --help --version"
)
_MAX_CHAIN = 20


class _TaskStops(Exception):
    """Task ends here, since nobody answers its prompt."""


class _Taskfile:
    """One file. Its tasks run in `folder`, and `parent` is the file that includes it."""

    def __init__(self, path: str, command: Command, parent: _Taskfile | None = None) -> None:
        self.path = path
        fields = parse_yaml(read_file(path, command))
        if fields is None:
            raise UnreadableFile("its YAML is not understood")
        self.fields = fields
        self.parent = parent
        self.folder: str = parent.folder if parent else os.path.dirname(path)
        #: The `vars` of the `includes` entry that leads here.
        self.given: dict[str, Any] = {}

    def lineage(self) -> list[_Taskfile]:
        """The files from the top one down to this one."""
        if self.parent:
            return [*self.parent.lineage(), self]
        return [self]


def task_steps(command: Command) -> list[TaskStep]:
    """The commands that Task would hand to the shell. Raises UnreadableFile."""
    arguments = Arguments(command.args, _VALUED)
    if arguments.has(*_RUNS_NOTHING):
        return []
    folder = join_path(command.cwd, arguments.value("-d", "--dir") or ".")
    path = _find(join_path(folder, arguments.value("-t", "--taskfile") or "."), command)
    run = _TaskRun(_Taskfile(path, command), command, arguments)
    try:
        for name in run.goals or ["default"]:
            run.run(name, run.root, {}, 0)
    except _TaskStops:
        pass
    return run.steps


def _find(path: str, command: Command) -> str:
    if os.path.isdir(path):
        return find_file(_FILES, path, command, upwards=True)
    return path


def _map(fields: dict[str, Any], key: str) -> dict[str, Any]:
    value = fields.get(key)
    return value if isinstance(value, dict) else {}


def _as_map(entry: Any, key: str) -> dict[str, Any]:
    """An entry in its long form. The short one is only the value of this key."""
    if isinstance(entry, dict):
        return entry
    return {key: entry}


def _own_entries(task: dict[str, Any]) -> list[dict[str, Any]]:
    """A task's preconditions, its commands, and what those defer."""
    tests = [{"cmd": _as_map(test, "sh").get("sh")} for test in _list(task, "preconditions")]
    commands = [_as_map(entry, "cmd") for entry in _list(task, "cmds") + _list(task, "cmd")]
    deferred = [_as_map(entry["defer"], "cmd") for entry in commands if "defer" in entry]
    return tests + commands + deferred[::-1]


def _list(fields: dict[str, Any], key: str) -> list[Any]:
    value = fields.get(key)
    if isinstance(value, list):
        return value
    return [value] if value else []


class _TaskRun:
    """Collects the steps of one call."""

    def __init__(self, root: _Taskfile, command: Command, arguments: Arguments) -> None:
        self.root = root
        self.steps: list[TaskStep] = []
        self.goals = []
        self._command = command
        self._arguments = arguments
        own = arguments.operands[: arguments.separator]
        self._overrides = {"CLI_ARGS": " ".join(map(quote, arguments.operands[len(own) :]))}
        for operand in own:
            name, equals, value = operand.partition("=")
            if equals:
                self._overrides[name] = value
            else:
                self.goals.append(operand)

    def run(self, name: str, file: _Taskfile, given: dict[str, str], depth: int) -> None:
        """Add the steps of a task that `file` names, called with these variables."""
        if depth > _MAX_CHAIN:
            raise UnreadableFile("its tasks call each other without end")
        self._command.script.seconds_left()  # raises when the time is up
        if name.startswith(":"):
            file = self.root
        file, task = self._look_up(name.removeprefix(":"), file)
        if task.get("prompt") and not self._arguments.has("-y", "--yes"):
            raise _TaskStops
        variables = self._variables(file, task, {"TASK": name, **given})
        entries = [_as_map(entry, "task") for entry in _list(task, "deps")]
        # With `status`, a command decides whether the task runs at all.
        if "status" not in task or self._arguments.has("-f", "--force"):
            entries += _own_entries(task)
        for entry in entries:
            self._entry(entry, file, task, variables, depth)

    def _look_up(self, name: str, file: _Taskfile) -> tuple[_Taskfile, dict[str, Any]]:
        """A task by its name or an alias, with the file that it is in."""
        tasks = _map(file.fields, "tasks")
        for key, task in tasks.items():
            task = _as_map(task, "cmds")
            if name == key or name in _list(task, "aliases"):
                return file, task
        namespace, _, rest = name.partition(":")
        entry = _map(file.fields, "includes").get(namespace)
        if entry is None:
            raise UnreadableFile(f"the Taskfile has no task {name}")
        return self._look_up(rest or "default", self._included(_as_map(entry, "taskfile"), file))

    def _included(self, entry: dict[str, Any], parent: _Taskfile) -> _Taskfile:
        folder = os.path.dirname(parent.path)
        path = _find(join_path(folder, str(entry.get("taskfile"))), self._command)
        file = _Taskfile(path, self._command, parent)
        file.given = _map(entry, "vars")
        if "dir" in entry:
            file.folder = join_path(folder, str(entry["dir"]))
        return file

    def _variables(
        self, file: _Taskfile, task: dict[str, Any], given: dict[str, str]
    ) -> dict[str, str]:
        """The variables of a task. Its own come last, and so they win."""
        variables = {
            "ROOT_DIR": os.path.dirname(self.root.path),
            "TASKFILE_DIR": os.path.dirname(file.path),
            "USER_WORKING_DIR": self._command.cwd,
            **self._dotenv(self.root.fields, self.root.folder),
            **self._overrides,
        }
        for one in file.lineage():
            for table in (_map(one.fields, "env"), _map(one.fields, "vars"), one.given):
                variables.update(self._values(table, variables))
            variables.update(self._overrides)
        variables.update(given)
        return {**variables, **self._values(_map(task, "vars"), variables)}

    def _values(self, table: dict[str, Any], variables: dict[str, str]) -> dict[str, str]:
        """The values of a `vars` or an `env`. One that a command gives is not known."""
        values: dict[str, str] = {}
        for name, value in table.items():
            if not isinstance(value, str):
                value = UNKNOWN
            try:
                values[name] = self._render(value, {**variables, **values})
            except UnreadableFile:
                values[name] = UNKNOWN
        return values

    def _dotenv(self, fields: dict[str, Any], folder: str) -> dict[str, str]:
        variables = {}
        for name in _list(fields, "dotenv"):
            variables.update(env_file_variables(join_path(folder, str(name)), self._command))
        return variables

    def _render(self, template: str, variables: dict[str, str]) -> str:
        return render(template, variables, self._command)

    def _entry(
        self,
        entry: dict[str, Any],
        file: _Taskfile,
        task: dict[str, Any],
        variables: dict[str, str],
        depth: int,
    ) -> None:
        """Add one item of `cmds`: a command or the call of a task, maybe for each of a list."""
        items = entry.get("for")
        if not isinstance(items, list):
            items = [UNKNOWN]
        for item in items:
            scope = {**variables, "ITEM": str(item)}
            if isinstance(entry.get("task"), str):
                given = self._values(_map(entry, "vars"), scope)
                self.run(self._render(entry["task"], scope), file, given, depth + 1)
            elif isinstance(entry.get("cmd"), YamlText):
                step = self._step(entry["cmd"], file, task, scope)
                step.may_fail = "true" in (entry.get("ignore_error"), task.get("ignore_error"))
                self.steps.append(step)
            check_step_count(self.steps)

    def _step(
        self, code: YamlText, file: _Taskfile, task: dict[str, Any], variables: dict[str, str]
    ) -> TaskStep:
        cwd = join_path(file.folder, self._render(str(task.get("dir", ".")), variables))
        step = TaskStep(self._render(code, variables), Location(file.path, code.line), cwd)
        step.exits_on_error = True
        env = {**self._dotenv(self.root.fields, self.root.folder), **self._dotenv(task, cwd)}
        for fields in (*(one.fields for one in file.lineage()), task):
            env.update(self._values(_map(fields, "env"), variables))
        step.env = {**env, **self._command.env}  # what is set already wins
        return step
