"""Which test commands a project has, and which of them a set of changed files calls for."""

from __future__ import annotations

import glob
import os
import shlex
from collections.abc import Iterable

from common import process
from common.paths import slashed
from common.project import Project
from recipes.engines.test_gate.runners import RUNNERS, Runner
from recipes.engines.toolchain import locate

_NOT_PROJECTS = {"node_modules", "vendor", "fixtures", "__fixtures__", "testdata", "templates"}
_MAX_FOLDERS = 500
_SHELL_SYNTAX = set(";&|()$`=\n")
_SHELL_BUILTINS = ("exit", "exec", "eval", "command", "time")


class Suite:
    """One test command, run in one folder.

    It is either a detected `runner`'s, or a `command_line` from config. `place` is the folder from
    the top of the project, and `key` names the suite in what is stored.
    """

    def __init__(
        self,
        folder: str,
        root: str,
        argv: list[str],
        runner: Runner | None = None,
        command_line: str = "",
    ) -> None:
        self.folder = folder
        self.root = root
        self.argv = argv
        self.runner = runner
        self.command_line = command_line
        self.place = slashed(os.path.relpath(folder, root))
        kind = runner.name if runner else "command"
        self.key = f"{kind} {self.place}"

    def __str__(self) -> str:
        """The command as its reader could type it at the top of the project."""
        if self.command_line:
            return self.command_line
        words = [word.replace(self.folder + os.sep, f".{os.sep}", 1) for word in self.argv]
        if process.which(os.path.basename(words[0])) == words[0]:
            words[0] = os.path.basename(words[0])
        if self.place == ".":
            return shlex.join(words)
        return f"cd {shlex.quote(self.place)} && {shlex.join(words)}"

    def tests_file(self, path: str) -> bool:
        """Whether the file is in the runner's language."""
        return self.runner is not None and path.endswith(self.runner.endings)

    def missing_program(self) -> str:
        """Why it cannot start, where that shows without starting it; else nothing."""
        program = self.argv[0]
        if self.command_line:
            program = _program_of(self.command_line)
        if not program or os.path.dirname(program):
            return ""
        if process.which(program, locate.environment(self.folder, self.root)["PATH"]):
            return ""
        return f"{program} is not installed"


def _program_of(command_line: str) -> str:
    """The program of a plain command. Nothing where the shell has a say: running it will tell."""
    if not _SHELL_SYNTAX.isdisjoint(command_line):
        return ""
    word = command_line.split()[0]
    if word.replace("-", "").isalnum() and word not in _SHELL_BUILTINS:
        return word
    return ""


def for_changes(project: Project, command: str, changed: Iterable[str]) -> list[Suite]:
    """The suites that test these files, given from the root. A `command` from config tests all."""
    if command.strip():
        return [Suite(project.root, project.root, process.shell(command), command_line=command)]
    finder = _SuiteFinder(project)
    chosen: dict[str, Suite] = {}
    for_other_files: list[Suite] = []  # such as data, which is in no runner's language
    for path in changed:
        above = finder.suites_above(path)
        in_its_language = [suite for suite in above if suite.tests_file(path)]
        if in_its_language:
            suite = _widest(in_its_language)
            chosen[suite.key] = suite
        elif above:
            for_other_files.append(_widest(above))
    for suite in for_other_files:  # they need no second runner in a folder that has one
        if all(suite.folder != other.folder for other in chosen.values()):
            chosen[suite.key] = suite
    return list(chosen.values())


def in_project(project: Project, command: str) -> list[Suite]:
    """Every suite at the top, or up to two folders down."""
    top = glob.escape(project.root)
    below = sorted(glob.glob(f"{top}/*/")) + sorted(glob.glob(f"{top}/*/*/"))
    names = [f"any{runner.endings[0]}" for runner in RUNNERS if runner.endings]
    imagined_files = []
    for folder in [project.root, *below[:_MAX_FOLDERS]]:
        imagined_files += [os.path.join(folder, name) for name in names]
    return for_changes(project, command, imagined_files)


class _SuiteFinder:
    """Looks for runners in each folder of a project once."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._by_folder: dict[str, list[Suite]] = {}

    def suites_above(self, path: str) -> list[Suite]:
        """The suites in a file's folder and in those above it, nearest first."""
        root = self._project.root
        suites = []
        for folder in locate.folders_up(os.path.dirname(os.path.join(root, path)), root):
            if folder not in self._by_folder:
                self._by_folder[folder] = self._detect(folder)
            suites += self._by_folder[folder]
        return suites

    def _detect(self, folder: str) -> list[Suite]:
        """A suite for each language that has a runner in this folder."""
        root = self._project.root
        parts = os.path.relpath(folder, root).split(os.sep)
        if _NOT_PROJECTS.intersection(parts) or not self._project.trusts(folder):
            return []
        by_language: dict[tuple[str, ...], Suite] = {}
        for runner in RUNNERS:
            if runner.endings not in by_language and (argv := runner.detect(folder, root)):
                by_language[runner.endings] = Suite(folder, root, argv, runner)
        return list(by_language.values())


def _widest(nearest_first: list[Suite]) -> Suite:
    """The nearest suite, or the outermost workspace that it is a part of."""
    nearest = nearest_first[0]
    runner = nearest.runner
    for suite in reversed(nearest_first):
        if runner and suite.runner is runner and runner.is_workspace(suite.folder):
            return suite
    return nearest
