"""The formatters, linters and test commands that a project has, for `hookbook doctor`."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from typing import Any, NamedTuple

from common import git, process
from common.config import Config
from common.project import Project
from recipes.engines.formatting.formatters import FORMATTERS, formatter_for
from recipes.engines.linting.linters import LINTERS, linters_for
from recipes.engines.test_gate import suites
from recipes.engines.toolchain.file_edit import is_source
from recipes.engines.toolchain.project_tool import ProjectTool
from recipes.engines.toolchain.tool_job import ToolJob
from recipes.tests_must_pass import NO_RUNNER

MAX_FILES = 50_000


class ToolStatus(NamedTuple):
    """A formatter or a linter that the project uses.

    `configured_in` is relative to the top, and empty for a tool that needs no config. If `program`
    is None the tool is missing, and `install` gets it. A command line from Hookbook's config is its
    own program.
    """

    name: str
    configured_in: str
    program: str | None
    install: str


class SuiteStatus(NamedTuple):
    """Whether a test command can run, and a sentence that says which it is or what it lacks."""

    usable: bool
    text: str


def formatters(config: Config, options: Mapping[str, Any]) -> list[ToolStatus]:
    """The formatters that would take a file of this project. `options` are format-on-edit's."""
    job = ToolJob(config)
    paths = _sample_files(job, options["commands"])
    return _statuses(formatter_for(job, path, b"", options) for path in paths)


def linters(config: Config, options: Mapping[str, Any]) -> list[ToolStatus]:
    """The linters that would check a file of this project. `options` are lint-on-edit's."""
    job = ToolJob(config)
    tools = []
    for path in _sample_files(job, {**options["commands"], **options["slow_commands"]}):
        tools += linters_for(job, path, b"", options)
    return _statuses(tools)


def suite_statuses(project: Project, command: str = "") -> list[SuiteStatus]:
    """The test commands of a trusted project, without running any. `command` is the option."""
    statuses = []
    for suite in suites.in_project(project, command):
        if lack := suite.missing_program() or _missing_pytest(suite):
            statuses.append(SuiteStatus(usable=False, text=f"`{suite}`, but {lack}"))
        else:
            statuses.append(SuiteStatus(usable=True, text=f"`{suite}`"))
    return statuses or [SuiteStatus(usable=False, text=NO_RUNNER)]


def _missing_pytest(suite: suites.Suite) -> str:
    python = suite.argv[0]
    beside_python = os.path.dirname(python) or None
    if suite.argv[1:3] == ["-m", "pytest"] and not process.which("pytest", beside_python):
        return f"pytest is not installed for {python}"
    return ""


def _statuses(tools: Iterable[ProjectTool[Any] | None]) -> list[ToolStatus]:
    statuses = {_status(tool) for tool in tools if tool}
    return sorted(statuses, key=lambda tool: (tool.name, tool.configured_in, tool.program or ""))


def _status(tool: ProjectTool[Any]) -> ToolStatus:
    configured_in = tool.job.relative(tool.config_file) if tool.config_file else ""
    program = tool.tool.command or tool.program
    return ToolStatus(tool.name, configured_in, program, tool.install_command)


def _sample_files(job: ToolJob, commands: Mapping[str, str]) -> list[str]:
    """One file of each kind in each folder. Nothing, in a project that is not trusted."""
    if not job.project.trusted:
        return []
    suffixes: set[str] = set()
    for row in (*FORMATTERS, *LINTERS):
        suffixes.update(row.suffixes)
    samples = {}
    for path in islice(_project_files(job.root), MAX_FILES):
        suffix = os.path.splitext(path)[1]
        own_commands = tuple(job.commands_for(path, commands))
        if (suffix in suffixes or own_commands) and is_source(job.relative(path)):
            samples[os.path.dirname(path), suffix, own_commands] = path
    return list(samples.values())


def _project_files(root: str) -> Iterator[str]:
    """The files that git does not ignore; outside git, those that are in no hidden folder."""
    try:
        listed = git.git(root, "ls-files", "-zco", "--exclude-standard", trusted=True)
    except git.GitError:
        yield from _walk(root)
        return
    for name in filter(None, os.fsdecode(listed).split("\0")):
        yield os.path.normpath(os.path.join(root, name))


def _walk(root: str) -> Iterator[str]:
    for folder, subfolders, names in os.walk(root):
        visible = [name for name in subfolders if not name.startswith(".")]
        subfolders[:] = [name for name in visible if is_source(f"{name}/")]
        for name in names:
            yield os.path.join(folder, name)
