"""What a project's own hooks and scripts say about formatting a file with a tool."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator

from common.paths import is_within, slashed
from recipes.engines.formatting.formatters import Formatter
from recipes.engines.shell.arguments import Arguments
from recipes.engines.toolchain import tool_config
from recipes.engines.toolchain.project_commands import UNKNOWN, ProjectCommand

_EXCLUDE_OPTIONS = ("--exclude", "--extend-exclude", "--force-exclude")
_FILE_OPTIONS = ("--config", "--config-path", "--ignore-path")
_GLOB_CHARACTERS = re.compile(r"[*?\[{(]")


class FormatCommand:
    """A command of the project's that runs a formatter."""

    def __init__(self, command: ProjectCommand, formatter: Formatter, words: list[str]) -> None:
        self.formatter = formatter
        self.source = command.source
        self.cwd = command.cwd
        self.is_hook = command.selects is not None
        self._command = command
        self._style_options = formatter.style_options.replace("=", "").split()
        options = f"{formatter.style_options} {formatter.other_options}".split()
        self._valued = [name.removesuffix("=") for name in options if name.endswith("=")]
        self._valued += _EXCLUDE_OPTIONS
        self._arguments = Arguments(words, " ".join(self._valued), clusters=formatter.has_clusters)
        self._is_bare = not words and len(command.argv) == 1
        operands = self._arguments.operands
        self._targets = [word.removesuffix("...") for word in operands if not word.startswith("!")]

    @property
    def is_real(self) -> bool:
        """Whether it formats anything. A task file also names tools in prose and dependencies."""
        if self.is_hook:
            return True
        if self._is_bare or self._arguments.has("--version", "--help"):
            return False
        return not self._targets or any(map(self._may_name_files, self._targets))

    @property
    def has_known_scope(self) -> bool:
        """Whether it can be told which files it formats."""
        if self.is_hook:
            return True
        return bool(self._targets) and UNKNOWN not in "".join([self.cwd, *self._targets])

    def covers(self, path: str) -> bool:
        """Whether it is known to format the file."""
        if not self.has_known_scope or self.excludes(path):
            return False
        if self.is_hook:
            return self._command.is_given(path)
        return any(self._target_covers(target, path) for target in self._targets)

    def excludes(self, path: str) -> bool:
        """Whether it expressly leaves the file out."""
        if self._command.excluded and self._command.excluded(path):
            return True
        if UNKNOWN in self.cwd:
            return False
        negated = [word[1:] for word in self._arguments.operands if word.startswith("!")]
        if any(self._target_covers(target, path) for target in negated):
            return True
        names = tool_config.path_and_parents(path, self.cwd)
        patterns = self._arguments.values(*_EXCLUDE_OPTIONS)
        return any(self.formatter.exclude_option_matches(pattern, names) for pattern in patterns)

    def style_arguments(self) -> tuple[str, ...]:
        """Its arguments that decide how the code will look."""
        words = []
        for name, value in self._arguments.options:
            if name not in self._style_options or UNKNOWN in value:
                continue
            if name in _FILE_OPTIONS and self._exists(value):
                value = os.path.join(self.cwd, value)
            if not value and name not in self._valued:
                words.append(name)
            elif value and name.startswith("--"):
                words.append(f"{name}={value}")
            elif value:
                words += [name, value]
        return tuple(words)

    def _may_name_files(self, target: str) -> bool:
        if UNKNOWN in target + self.cwd or _GLOB_CHARACTERS.search(target):
            return True
        return self._exists(target)

    def _exists(self, name: str) -> bool:
        return os.path.exists(os.path.join(self.cwd, name))

    def _target_covers(self, target: str, path: str) -> bool:
        if is_within(path, os.path.normpath(os.path.join(self.cwd, target))):
            return True
        glob = slashed(target).removeprefix(f"{slashed(self.cwd)}/").removeprefix("./")
        names = tool_config.path_and_parents(path, self.cwd)
        return is_within(path, self.cwd) and tool_config.glob_matches(glob, names)


def format_commands_among(
    formatters: Iterable[Formatter], commands: Iterable[ProjectCommand]
) -> list[FormatCommand]:
    """Of a project's commands, those that run one of the formatters. Hooks come first."""
    found: list[FormatCommand] = []
    for command in commands:
        for formatter in formatters:
            found += _as_format_commands(command, formatter)
    return sorted(found, key=lambda candidate: not candidate.is_hook)


def _as_format_commands(command: ProjectCommand, formatter: Formatter) -> Iterator[FormatCommand]:
    for invocation in formatter.invocations:
        words = command.arguments_after(invocation)
        if words is not None:
            candidate = FormatCommand(command, formatter, words)
            if candidate.is_real:
                yield candidate
