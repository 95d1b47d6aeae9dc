"""A formatter or a linter as a project has it: its config file, its program, and running it."""

from __future__ import annotations

import os
import re
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Generic, TypeVar

from common import process
from common.text import one_line
from recipes.engines.toolchain import locate
from recipes.engines.toolchain.tool import Tool
from recipes.engines.toolchain.tool_job import (
    ToolError,
    ToolFailedError,
    ToolJob,
    ToolMissingError,
    ToolTimeoutError,
)

SomeTool = TypeVar("SomeTool", bound=Tool)

_MAX_COMMAND_LINE = 6000 if sys.platform == "win32" else 100_000
_ROOM_PER_FILE = 100  # on a command line, for the separator file that may follow each
_MAX_CAUSE = 400
_NOT_FOUND = 127  # the exit status of a shell, or of a version manager's shim
_CMD_SYNTAX = re.compile(r'[&|<>^%"]')
_OUTPUT_VARIABLES = ("FORCE_COLOR", "CLICOLOR_FORCE", "MYPY_FORCE_COLOR", "RUFF_OUTPUT_FORMAT")

_SYSTEM_INSTALLERS = {"darwin": "brew install", "win32": "scoop install"}
_DEFAULT_INSTALLERS = {"pip": "pip install", "npm": "npm install -D"}
_INSTALLERS_BY_LOCKFILE = {
    "pip": {"uv.lock": "uv add --dev", "poetry.lock": "poetry add --group dev"},
    "npm": {
        "pnpm-lock.yaml": "pnpm add -D",
        "yarn.lock": "yarn add -D",
        "bun.lock": "bun add -D",
        "bun.lockb": "bun add -D",
    },
}


class ProjectTool(Generic[SomeTool]):
    """A tool as it applies to the file `path`. Files whose tools are equal go into one call.

    `config_file` is empty for a tool that has none. `program` is None if it is not installed. It
    runs in `folder`, by default its config's, and every call gets the `arguments`.
    """

    def __init__(
        self,
        job: ToolJob,
        tool: SomeTool,
        path: str,
        config_file: str = "",
        *,
        folder: str = "",
        arguments: tuple[str, ...] = (),
    ) -> None:
        self.job = job
        self.tool = tool
        self.name = tool.name
        self.config_file = config_file
        self.folder = folder or os.path.dirname(config_file) or job.root
        self._file_folder = os.path.dirname(path)
        self.program = self._find_program()
        self.arguments = tool.arguments(path, self.folder, job.root) + arguments
        self._key = (tool.name, tool.command, self.folder, self.program, self.arguments)

    def __hash__(self) -> int:
        return hash(self._key)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, ProjectTool) and self._key == other._key

    def excludes(self, path: str) -> bool:
        """Whether the tool's own config leaves the file out."""
        return self.tool.excludes(path, self.folder, self.job.root)

    @property
    def install_command(self) -> str:
        """The command that installs the tool, with this project's package manager."""
        source, _, package = self.tool.install.partition(" ")
        if source == "system":
            installer = _SYSTEM_INSTALLERS.get(sys.platform, "sudo apt install")
            return f"{installer} {package}"
        if source not in _DEFAULT_INSTALLERS:
            return self.tool.install
        by_lockfile = _INSTALLERS_BY_LOCKFILE[source]
        lockfile = locate.nearest(tuple(by_lockfile), self.folder, self.job.root)
        if lockfile:
            return f"{by_lockfile[os.path.basename(lockfile)]} {package}"
        return f"{_DEFAULT_INSTALLERS[source]} {package}"

    def file_argument(self, path: str) -> str:
        """A file as an argument that no tool takes for an option."""
        return os.path.join(os.curdir, os.path.relpath(path, self.folder))

    def fill_in_file(self, arguments: Sequence[str], path: str) -> list[str]:
        """A row's arguments, with the file in the place of `{file}`."""
        return [word.replace("{file}", self.file_argument(path)) for word in arguments]

    def run(self, arguments: Sequence[str], stdin: bytes = b"", cwd: str = "") -> process.Result:
        """Run the tool. Raises ToolError if it is missing, cannot start, or passes the deadline."""
        argv = self._argv(arguments)
        seconds_left = self.job.deadline - time.monotonic()
        try:
            env = self._environment
            if seconds_left <= 0:
                raise self._timeout()
            result = process.run(
                argv, timeout=seconds_left, cwd=cwd or self.folder, env=env, stdin=stdin
            )
        except OSError as error:
            raise self.failure(str(error)) from None
        if result.timed_out:
            raise self._timeout()
        if result.code == _NOT_FOUND:
            if self.tool.command:
                raise self.failure(result.text)
            raise self._missing()
        return result

    @contextmanager
    def reporting_errors(self) -> Iterator[None]:
        """Turn this tool's errors into notices, so that the other tools still run."""
        try:
            yield
        except ToolError as error:
            self.job.report(error)
        except OSError as error:
            self.job.report(self.failure(str(error)))

    def failure(self, cause: str) -> ToolFailedError:
        """The error that says that this tool failed, and why."""
        cause = one_line(strip_colours(cause), _MAX_CAUSE) or "it gave no reason"
        return ToolFailedError(self.name, f"{self.name} failed: {cause}")

    def _timeout(self) -> ToolTimeoutError:
        return ToolTimeoutError(
            self.name,
            f"{self.name} did not finish within {self.job.seconds:g} s. "
            "An option of the recipe can give it longer.",
        )

    def _missing(self) -> ToolMissingError:
        subject = self.name
        if self.config_file:
            subject = f"{self.job.relative(self.config_file)} calls for {self.name}, which"
        text = f"{subject} is not installed. Install it: {self.install_command}"
        return ToolMissingError(self.name, text)

    def _find_program(self) -> str | None:
        for name in self.tool.programs:
            program = locate.program(name, self._file_folder, self.job.root, self.job.project.main)
            if program:
                return program
        return None

    def _argv(self, arguments: Sequence[str]) -> list[str]:
        if self.tool.command and arguments:
            argv = process.shell(f'{self.tool.command} "$@"', *arguments)
        elif self.tool.command:
            argv = process.shell(self.tool.command)
        elif self.program:
            argv = [self.program, *arguments]
        else:
            raise self._missing()
        runs_in_cmd = argv[0].lower().endswith((".cmd", ".bat"))  # as npm's wrappers do
        if runs_in_cmd and _CMD_SYNTAX.search("".join(arguments)):
            raise self.failure("a file name holds a character that cmd.exe cannot pass on")
        return argv

    @cached_property
    def _environment(self) -> dict[str, str]:
        job = self.job
        app_variables = job.load_variables(job.config, self._file_folder)
        env = locate.environment(self._file_folder, job.root, job.project.main, app_variables)
        for name in _OUTPUT_VARIABLES:
            env.pop(name, None)
        return {**env, **locate.NO_DOWNLOADS, "NO_COLOR": "1", "PYTHONUTF8": "1"}


def find_nearest(
    job: ToolJob, tools: Sequence[SomeTool], path: str
) -> ProjectTool[SomeTool] | None:
    """Of these tools, the one whose config is nearest to the file; else one that needs none.

    In one folder, the earlier tool wins.
    """
    if not tools:
        return None
    for folder in locate.folders_up(os.path.dirname(path), job.root):
        for tool in tools:
            config_file = tool.config_in(folder)
            if config_file:
                return ProjectTool(job, tool, path, config_file)
    for tool in tools:
        if not tool.needs_config:
            return ProjectTool(job, tool, path)
    return None


def partition(paths: Sequence[str]) -> Iterator[list[str]]:
    """Split the paths into as few lists as fit on a command line each."""
    chunk: list[str] = []
    length = 0
    for path in paths:
        needed = len(path) + _ROOM_PER_FILE
        if chunk and length + needed > _MAX_COMMAND_LINE:
            yield chunk
            chunk = []
            length = 0
        chunk.append(path)
        length += needed
    if chunk:
        yield chunk


def strip_colours(output: str) -> str:
    """A tool's output without colour codes, which a config file can force."""
    return re.sub(r"\x1b\[[0-9;]*[A-Za-z]", "", output)
