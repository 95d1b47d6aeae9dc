"""Which formatter a file gets: one that the project is seen to use for that kind of file, or none.

The evidence, from the strongest:

1. A hook or a script of the project's runs the tool on the file.
2. One runs it on files unknown, or the config has a format section. Neighbours can refute these.
3. The committed neighbours already conform.
4. There is nothing to compare, and the project has some config for the tool.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, NamedTuple

from common import git
from recipes.engines.formatting import dialects
from recipes.engines.formatting.format_commands import FormatCommand, format_commands_among
from recipes.engines.formatting.formatters import (
    FORMATTERS,
    CustomFormatter,
    Formatter,
    suffixes_like,
)
from recipes.engines.formatting.neighbours import Conformity, Neighbours, Originals
from recipes.engines.toolchain import locate
from recipes.engines.toolchain.project_commands import UNKNOWN, ProjectCommands
from recipes.engines.toolchain.project_tool import ProjectTool
from recipes.engines.toolchain.tool_job import ToolError, ToolJob

# Neighbours conform if this share of them does. A few may stem from another version of the tool.
_CONFORMING_SHARE = 0.75
# They refute a format section if there are enough of them, and no more than this share conforms.
_REFUTING_SHARE = 0.5
_MIN_TO_REFUTE = 4
# With no config, or beyond the files that a script names, it takes this many of some length.
_MIN_FOR_FIRM_EVIDENCE = 3


class FormatterChoice(NamedTuple):
    """A file's formatter with the evidence for it; or None, with the reason if there is one."""

    formatter: ProjectTool[Formatter] | None
    evidence: str = ""


class FormatterChooser:
    """Chooses formatters in one checkout. `options` are format-on-edit's."""

    def __init__(
        self, job: ToolJob, options: Mapping[str, Any], originals: Originals | None = None
    ) -> None:
        self._job = job
        self._options = options
        programs = []
        for row in FORMATTERS:
            programs += [invocation.split()[0] for invocation in row.invocations]
        self._commands = ProjectCommands(job, programs)
        self._neighbours = Neighbours(job, originals or {})
        self._inferred: dict[object, FormatterChoice] = {}

    def choose(self, path: str, content: bytes) -> FormatterChoice:
        """The formatter for a file. The last of the `commands` that covers it comes first."""
        if not _is_utf8(content):  # prettier would write U+FFFD for each letter that it cannot read
            return FormatterChoice(None)
        if own := self._job.commands_for(path, self._options["commands"]):
            if not own[-1].strip():
                return FormatterChoice(None)
            formatter: Formatter = CustomFormatter(own[-1])
            return FormatterChoice(ProjectTool(self._job, formatter, path), "set in `commands`")
        rows = [row for row in FORMATTERS if row.handles(path, content)]
        if not rows or dialects.is_foreign(path, content):
            return FormatterChoice(None)
        choice = self._by_evidence(rows, path)
        chosen = choice.formatter
        if chosen and (chosen.name in self._options["skip"] or chosen.excludes(path)):
            return FormatterChoice(None)
        return choice

    def _by_evidence(self, rows: list[Formatter], path: str) -> FormatterChoice:
        rows = [row for row in rows if not self._find_above(path, row.switched_off_in)]
        commands = format_commands_among(rows, self._commands.around(path))
        covering = [command for command in commands if command.covers(path)]
        is_hooked = any(command.is_hook for command in covering)
        if not is_hooked and any(command.excludes(path) for command in commands):
            return FormatterChoice(None)
        if covering:
            return self._as_run_by(covering[0], path)
        key = (os.path.dirname(path), suffixes_like(path), tuple(rows))
        if key not in self._inferred:
            self._inferred[key] = self._infer(rows, commands, path)
        return self._inferred[key]

    def _as_run_by(self, command: FormatCommand, path: str) -> FormatterChoice:
        formatter = self._project_tool(command.formatter, path, command)
        source = self._job.relative(command.source)
        if not formatter.program and not formatter.config_file and command.is_hook:
            # pre-commit keeps its own copies, so nobody is asked to install one.
            return FormatterChoice(None, f"{source} runs {formatter.name}, which is not installed")
        return FormatterChoice(formatter, f"{source} runs it")

    def _infer(
        self, rows: list[Formatter], commands: list[FormatCommand], path: str
    ) -> FormatterChoice:
        """The choice for a file that no command is known to cover."""
        # A tool that the project runs on certain files only needs evidence from the others.
        scoped = [command for command in commands if command.has_known_scope]
        unscoped = [row for row in rows if all(command.formatter is not row for command in scoped)]
        stated = [
            self._as_run_by(command, path) for command in commands if not command.has_known_scope
        ]
        stated += self._with_format_sections(unscoped, path)
        refuted = FormatterChoice(None)
        for choice in stated:
            if not choice.formatter:
                continue
            against = self._refutation(choice.formatter, path, scoped)
            if not against:
                return choice
            refuted = FormatterChoice(None, _describe(against, choice.formatter))
        if stated:
            return refuted
        return self._by_neighbours(rows, scoped, path)

    def _refutation(
        self, formatter: ProjectTool[Formatter], path: str, scoped: list[FormatCommand]
    ) -> Conformity | None:
        """The count that shows that the tool is not in use: in the project, or in this folder."""
        for widely in (True, False):
            found = self._conformity(formatter, path, scoped, widely=widely)
            if found and _refutes(found):
                return found
        return None

    def _with_format_sections(self, rows: list[Formatter], path: str) -> list[FormatterChoice]:
        """A choice for each tool that has a format section above the file, nearest first."""
        choices = []
        for folder in locate.folders_up(os.path.dirname(path), self._job.root):
            for row in rows:
                if row.is_made_for(path) and (section := row.format_section_in(folder)):
                    evidence = f"configured in {self._job.relative(section)}"
                    choices.append(FormatterChoice(self._project_tool(row, path), evidence))
        return choices

    def _by_neighbours(
        self, rows: list[Formatter], scoped: list[FormatCommand], path: str
    ) -> FormatterChoice:
        reason = ""
        for formatter, command in self._candidates(rows, scoped, path):
            is_named = _is_named(formatter, command)
            # The answer is the same in every folder, so a project that uses no tool pays once.
            overall = self._conformity(formatter, path, scoped, widely=True)
            if overall is None or not (is_named or _confirms(overall, firmly=True)):
                continue
            found = overall if _refutes(overall) else self._conformity(formatter, path, scoped)
            if found is None:
                continue
            if _confirms(found, firmly=command is not None):
                return FormatterChoice(formatter, _describe(found, formatter))
            if not found.compared and is_named and not command:
                return FormatterChoice(formatter, "nothing to compare, so its config decides")
            if found.compared:
                reason = reason or _describe(found, formatter)
        return FormatterChoice(None, reason)

    def _candidates(
        self, rows: list[Formatter], scoped: list[FormatCommand], path: str
    ) -> list[tuple[ProjectTool[Formatter], FormatCommand | None]]:
        """The tools that neighbours may speak for, likeliest first, each with any command.

        Tools that are merely installed are tried only if the project names none.
        """
        named = []
        installed = []
        for row in rows:
            if self._find_above(path, row.rival_in):
                continue
            command = next((command for command in scoped if command.formatter is row), None)
            formatter = self._project_tool(row, path, command)
            if _is_named(formatter, command):
                named.append((formatter, command))
            elif formatter.program and row.has_default_style and row.is_made_for(path):
                installed.append((formatter, command))
        return sorted(named or installed, key=lambda pair: _likelihood(*pair), reverse=True)

    def _conformity(
        self,
        formatter: ProjectTool[Formatter],
        path: str,
        scoped: list[FormatCommand],
        *,
        widely: bool = False,
    ) -> Conformity | None:
        """How the file's neighbours fare with the formatter. None if that cannot be found out."""
        if formatter.name in self._options["skip"]:
            return None
        try:
            skip = partial(_is_decided_by, scoped)
            samples = self._neighbours.sample(formatter, path, skip, widely=widely)
            if samples and not formatter.program:
                return None
            return self._neighbours.conformity(formatter, samples)
        except ToolError as error:
            if formatter.config_file:
                self._job.report(error)
        except (git.GitError, OSError):
            pass
        return None

    def _project_tool(
        self, row: Formatter, path: str, command: FormatCommand | None = None
    ) -> ProjectTool[Formatter]:
        config_file = self._find_above(path, row.config_in)
        if command is None:
            return ProjectTool(self._job, row, path, config_file)
        folder = "" if config_file or UNKNOWN in command.cwd else command.cwd
        style = command.style_arguments()
        return ProjectTool(self._job, row, path, config_file, folder=folder, arguments=style)

    def _find_above(self, path: str, find_in: Callable[[str], str | None]) -> str:
        """What `find_in` gives for the nearest folder above the file in which it finds a file."""
        for folder in locate.folders_up(os.path.dirname(path), self._job.root):
            if found := find_in(folder):
                return found
        return ""


def _is_named(formatter: ProjectTool[Formatter], command: FormatCommand | None) -> bool:
    """Whether the project has config or a command for the tool, or its language implies it."""
    return bool(formatter.config_file or command or not formatter.tool.needs_config)


def _likelihood(formatter: ProjectTool[Formatter], command: FormatCommand | None) -> list[int]:
    """Higher for a tool that the project runs, has a nearer config for, or has its own copy of."""
    config_depth = formatter.config_file.count(os.sep)
    is_own = (formatter.program or "").startswith(formatter.job.project.main + os.sep)
    return [command is not None, config_depth, is_own]


def _is_decided_by(commands: list[FormatCommand], path: str) -> bool:
    return any(command.covers(path) or command.excludes(path) for command in commands)


def _confirms(found: Conformity, *, firmly: bool) -> bool:
    if firmly and found.telling < _MIN_FOR_FIRM_EVIDENCE:
        return False
    return found.compared > 0 and found.conforming >= found.compared * _CONFORMING_SHARE


def _refutes(found: Conformity) -> bool:
    return found.compared >= _MIN_TO_REFUTE and found.conforming <= found.compared * _REFUTING_SHARE


def _describe(found: Conformity, formatter: ProjectTool[Formatter]) -> str:
    return f"{found.conforming} of {found.compared} neighbours conform to {formatter.name}"


def _is_utf8(content: bytes) -> bool:
    try:
        content.decode()
    except UnicodeDecodeError:
        return False
    return True
