"""Which test commands a project has, and which of them a set of changed files calls for."""

from __future__ import annotations

import copy
import glob
import os
import re
import shlex
from collections.abc import Iterable

from common import process
from common.paths import slashed
from common.project import Project
from recipes.engines.test_gate import javascript_package, source_imports
from recipes.engines.test_gate.package_graph import NOT_PROJECTS, PackageGraph, graph_for
from recipes.engines.test_gate.project_files import read
from recipes.engines.test_gate.runners import RUNNERS, Runner
from recipes.engines.test_gate.task_files import JUSTFILES, MAKEFILES, TaskFile
from recipes.engines.toolchain import locate

_MAX_FOLDERS = 500
_SHELL_SYNTAX = set(";&|()$`=\n")
_SHELL_BUILTINS = ("exit", "exec", "eval", "command", "time")


class Suite:
    """One test command, run in one folder.

    It is either a detected `runner`'s, or a `command_line` from config. `place` is the folder from
    the top of the project, and `key` names the suite in what is stored. `changed` are the files
    that call for it, and `members` the suites that it includes and that those files affect.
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
        self.env = dict(runner.env) if runner else {}
        self.changed: list[str] = []
        self.members: list[Suite] = []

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

    def with_argv(self, argv: list[str]) -> Suite:
        """The same suite, run by another command line."""
        other = copy.copy(self)
        other.argv = argv
        other.env = dict(self.env)
        return other

    def steps(self) -> list[str]:
        """What a command from config, a package script or a make target comes down to."""
        words = re.findall(r"[\w:.-]+", self.command_line) or self.argv
        steps = list(filter(None, self.command_line.split("&&")))
        if not set(javascript_package.MANAGERS).isdisjoint(words):
            for part in (self, *self.members):
                steps += map(str, javascript_package.steps(part.folder))
        if "make" in words or "just" in words:
            tasks = TaskFile(read(self.folder, *MAKEFILES, *JUSTFILES))
            for word in words:
                steps += tasks.steps(word)
        return steps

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


class SuiteChoice:
    """The suites that some changed files call for.

    `untested` has the packages that no suite tests, by their folders from the top, each with the
    changed files in it.
    """

    def __init__(self, project: Project) -> None:
        self.suites: list[Suite] = []
        self.untested: dict[str, list[str]] = {}
        self._project = project
        self._by_folder: dict[str, list[Suite]] = {}
        self._graphs: dict[tuple[str, ...], PackageGraph] = {}

    def add_files(self, files: list[str]) -> None:
        """Choose the suites for these absolute paths."""
        by_folder: dict[tuple[Runner, str], list[str]] = {}
        others = []
        for file in files:
            if runner := self._runner_for(file):
                by_folder.setdefault((runner, os.path.dirname(file)), []).append(file)
            else:
                others.append(file)
        for (runner, folder), inside in by_folder.items():
            self._add_folder(runner, folder, inside)
        for file in others:
            self._add_other_file(file)

    def _runner_for(self, file: str) -> Runner | None:
        """The runner for a source file: that of a suite above it, or of one that depends on it."""
        for suite in self._suites_above(os.path.dirname(file)):
            if suite.tests_file(file):
                return suite.runner
        for runner in RUNNERS:
            if file.endswith(runner.endings):
                graph = self._graph(runner)
                dependents = graph.with_dependents(graph.owner(os.path.dirname(file)))[1:]
                if any(self._in_language(runner, folder) for folder in dependents):
                    return runner
        return None

    def _add_folder(self, runner: Runner, folder: str, files: list[str]) -> None:
        """Choose the suites for a folder's package, and for the packages that depend on that."""
        graph = self._graph(runner)
        package, *dependents = graph.with_dependents(graph.owner(folder))
        self._add_chain(self._in_language(runner, folder), files)
        for dependent in dependents:
            chain = self._in_language(runner, dependent)
            if runner.name == "cargo" and len(chain) > 1:
                # What is no default member often does not build here, so only a change runs it.
                chain = [suite for suite in chain if self._outermost(suite, chain) is chain[-1]]
            self._add_chain(chain, files)
        if not any(self._is_tested(runner, affected) for affected in [package, *dependents]):
            self._add_untested(package, files)
        elif runner.name == "go" and not dependents and not self._has_go_tests(graph, folder):
            self._add_untested(folder, files)

    def _add_chain(self, nearest_first: list[Suite], files: list[str]) -> None:
        """Choose the nearest suite, or the outermost one that includes it."""
        if not nearest_first:
            return
        nearest = nearest_first[0]
        chosen = self._outermost(nearest, nearest_first)
        if chosen is not nearest and nearest not in chosen.members:
            chosen.members.append(nearest)
        running = [chosen, *(outer for outer in nearest_first if _is_shared_runner(outer, nearest))]
        for suite in running:
            if suite not in self.suites:
                self.suites.append(suite)
        for suite in (*running, nearest):
            suite.changed = list(dict.fromkeys(suite.changed + files))

    def _add_other_file(self, file: str) -> None:
        """For a file in no runner's language, such as data: the suite nearest to it."""
        above = self._suites_above(os.path.dirname(file))
        runs_anything = any(suite.runner and not suite.runner.endings for suite in above)
        if not above or (self._is_source(file) and not runs_anything):
            self._add_untested(os.path.dirname(file), [file])
        if not above:
            return
        beside = [suite for suite in above if suite.folder == above[0].folder]
        running = [suite for suite in beside if self._outermost(suite, above) in self.suites]
        runner = (running or beside)[0].runner  # a folder needs no second runner
        if runner and runner.name != "go":
            self._add_folder(runner, os.path.dirname(file), [file])
        elif runner:  # any package of the module may read it
            self._add_chain(self._in_language(runner, os.path.dirname(file)), [file])

    def _is_source(self, file: str) -> bool:
        """Whether a file is code in some runner's language, and no fixture or template."""
        parts = os.path.relpath(file, self._project.root).split(os.sep)
        suffix = os.path.splitext(file)[1]
        return NOT_PROJECTS.isdisjoint(parts) and any(suffix in row.endings for row in RUNNERS)

    def _add_untested(self, folder: str, files: list[str]) -> None:
        place = slashed(os.path.relpath(folder, self._project.root))
        self.untested.setdefault(place, []).extend(files)

    def _is_tested(self, runner: Runner, package: str) -> bool:
        if not self._graph(runner).manifests:
            return True
        chain = self._in_language(runner, package)
        return any(runner.may_test(suite.folder, package) for suite in chain)

    def _has_go_tests(self, graph: PackageGraph, folder: str) -> bool:
        """Whether a Go package, or one of its module that imports it, has tests."""
        module = graph.owner(folder)
        files = graph.sources(module)
        tested = {os.path.dirname(file) for file in files if file.endswith("_test.go")}
        is_package = any(file.endswith(".go") and os.path.dirname(file) == folder for file in files)
        if folder in tested or not is_package:
            return True
        return not tested.isdisjoint(source_imports.go_dependents(module, [folder], files))

    def _outermost(self, suite: Suite, nearest_first: list[Suite]) -> Suite:
        runner = suite.runner
        for outer in reversed(nearest_first[nearest_first.index(suite) + 1 :]):
            if runner and outer.runner is runner and runner.includes(outer.folder, suite.folder):
                return outer
        return suite

    def _graph(self, runner: Runner) -> PackageGraph:
        if runner.endings not in self._graphs:
            self._graphs[runner.endings] = graph_for(runner, self._project.root)
        return self._graphs[runner.endings]

    def _in_language(self, runner: Runner, folder: str) -> list[Suite]:
        above = self._suites_above(folder)
        return [suite for suite in above if suite.runner and suite.runner.endings == runner.endings]

    def _suites_above(self, start: str) -> list[Suite]:
        """The suites in a folder and in those above it, nearest first."""
        suites = []
        for folder in locate.folders_up(start, self._project.root):
            if folder not in self._by_folder:
                self._by_folder[folder] = _detect(self._project, folder)
            suites += self._by_folder[folder]
        return suites


def for_changes(project: Project, command: str, changed: Iterable[str]) -> SuiteChoice:
    """The suites that test these files, given from the root. A `command` from config tests all."""
    files = [os.path.normpath(os.path.join(project.root, path)) for path in changed]
    choice = SuiteChoice(project)
    if command.strip():
        suite = Suite(project.root, project.root, process.shell(command), command_line=command)
        suite.changed = files
        choice.suites.append(suite)
    else:
        choice.add_files(files)
    return choice


def in_project(project: Project, command: str) -> list[Suite]:
    """Every suite at the top, or up to two folders down."""
    top = glob.escape(project.root)
    below = sorted(glob.glob(f"{top}/*/")) + sorted(glob.glob(f"{top}/*/*/"))
    names = [f"any{runner.endings[0]}" for runner in RUNNERS if runner.endings]
    imagined_files = []
    for folder in [project.root, *below[:_MAX_FOLDERS]]:
        imagined_files += [os.path.join(folder, name) for name in names]
    found = for_changes(project, command, imagined_files).suites
    for suite in found:
        suite.changed = []
    return found


def _detect(project: Project, folder: str) -> list[Suite]:
    """A suite for each language that has a runner in this folder."""
    parts = os.path.relpath(folder, project.root).split(os.sep)
    if NOT_PROJECTS.intersection(parts) or not project.trusts(folder):
        return []
    by_language: dict[tuple[str, ...], Suite] = {}
    for runner in RUNNERS:
        if runner.endings not in by_language and (argv := runner.detect(folder, project.root)):
            by_language[runner.endings] = Suite(folder, project.root, argv, runner)
    return list(by_language.values())


def _is_shared_runner(top: Suite, member: Suite) -> bool:
    """Whether the top of a JavaScript workspace has a runner of its own that may test a member."""
    if top is member or not top.key.startswith("package script"):
        return False
    is_workspace = javascript_package.is_workspace(top.folder)
    return is_workspace and javascript_package.may_test(top.folder, member.folder)
