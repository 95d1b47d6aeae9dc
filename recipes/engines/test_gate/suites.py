"""Which test commands a project has, and which of them a set of changed files calls for."""

from __future__ import annotations

import glob
import os
import shlex

from common import process
from recipes.engines.test_gate.runners import RUNNERS, Runner
from recipes.engines.toolchain import locate

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from common.project import Project

_NOT_PROJECTS = {"node_modules", "vendor", "fixtures", "__fixtures__", "testdata", "templates"}
_MAX_FOLDERS = 500
NONE_FOUND = 'no test runner was found. Name one in the option "command" of tests-must-pass'


class Suite:
    """One command, run in one folder. `runner` is None for a command from config."""

    def __init__(self, folder: str, root: str, argv: list[str], runner: Runner | None) -> None:
        self.folder, self.root, self.argv, self.runner = folder, root, argv, runner
        self.place = os.path.relpath(folder, root).replace(os.sep, "/")
        self.key = f"{runner.name if runner else 'command'} {self.place}"

    def __str__(self) -> str:
        """As its reader could type it at the top of the project."""
        if not self.runner:
            return self.argv[2]
        words = [word.replace(self.folder + os.sep, f".{os.sep}", 1) for word in self.argv]
        if process.which(os.path.basename(words[0])) == words[0]:
            words[0] = os.path.basename(words[0])
        return ("" if self.place == "." else f"cd {shlex.quote(self.place)} && ") + shlex.join(
            words
        )

    @property
    def missing(self) -> str:
        """Why it cannot start, where that shows without starting it."""
        program = self.argv[0] if self.runner else _first_program(self.argv[2])
        path = locate.environment(self.folder, self.root)["PATH"]
        if program and not os.path.dirname(program) and not process.which(program, path):
            return f"{program} is not installed"
        return ""


def _first_program(command: str) -> str:
    """Only of a plain command. Where the shell has a say, running it will tell."""
    word = (command.split() or [""])[0]
    plain = not set(command) & set(";&|()$`=\n") and word.replace("-", "").isalnum()
    return word if plain and word not in ("exit", "exec", "eval", "command", "time") else ""


def for_changes(project: Project, command: str, changed: Iterable[str]) -> list[Suite]:
    """The suites that test these files, given relative to the root."""
    root = project.root
    if command.strip():
        return [Suite(root, root, process.shell(command), None)]
    in_folder: dict[str, list[Suite]] = {}
    chosen: dict[str, Suite] = {}
    unclaimed: list[Suite] = []
    for path in changed:
        above: list[Suite] = []
        for folder in locate.folders_up(os.path.dirname(os.path.join(root, path)), root):
            if folder not in in_folder:
                in_folder[folder] = _in_folder(project, folder)
            above += in_folder[folder]
        own = [suite for suite in above if suite.runner and path.endswith(suite.runner.endings)]
        if own:
            suite = _widest(own)
            chosen[suite.key] = suite
        elif above:
            unclaimed.append(_widest(above))
    for suite in unclaimed:  # a data file needs no second runner in a folder that has one
        if all(suite.folder != other.folder for other in chosen.values()):
            chosen[suite.key] = suite
    return list(chosen.values())


def in_project(project: Project, command: str) -> list[Suite]:
    """Every suite at the top, or up to two folders down."""
    top = glob.escape(project.root)
    below = [*sorted(glob.glob(f"{top}/*/")), *sorted(glob.glob(f"{top}/*/*/"))][:_MAX_FOLDERS]
    endings = [runner.endings[0] for runner in RUNNERS if runner.endings]
    samples = [os.path.join(f, f"any{e}") for f in (project.root, *below) for e in endings]
    return for_changes(project, command, samples)


def _in_folder(project: Project, folder: str) -> list[Suite]:
    parts = os.path.relpath(folder, project.root).split(os.sep)
    if _NOT_PROJECTS.intersection(parts) or not project.trusts(folder):
        return []
    found: dict[tuple[str, ...], Suite] = {}
    for runner in RUNNERS:
        if runner.endings not in found and (argv := runner.command(folder, project.root)):
            found[runner.endings] = Suite(folder, project.root, argv, runner)
    return list(found.values())


def _widest(nearest_first: list[Suite]) -> Suite:
    """The nearest suite, or the workspace that it is a part of."""
    runner = nearest_first[0].runner
    spanning = [
        s for s in nearest_first if runner and s.runner is runner and runner.spans(s.folder)
    ]
    return spanning[-1] if spanning else nearest_first[0]


def describe(project: Project, command: str = "") -> list[tuple[bool, str]]:
    """For the doctor: (whether it is usable, a sentence) for each test command of the project.

    `command` is the option's value. Nothing is run.
    """
    if not project.trusted:
        return [(False, f"{project.root} is not trusted, so no tests are run in it")]
    lines = []
    for suite in in_project(project, command):
        problem = suite.missing or _lacks_pytest(suite)
        lines.append((not problem, f"`{suite}`" + (f", but {problem}" if problem else "")))
    return lines or [(False, NONE_FOUND)]


def _lacks_pytest(suite: Suite) -> str:
    folder = os.path.dirname(suite.argv[0])
    if suite.argv[1:3] == ["-m", "pytest"] and not process.which("pytest", folder or None):
        return f"pytest is not installed for {suite.argv[0]}"
    return ""
