"""Commands that run a part of a suite: the tests related to a change, or just the failing ones."""

from __future__ import annotations

import os
import re

from common.paths import is_within, slashed
from recipes.engines.shell.arguments import Arguments
from recipes.engines.shell.command import Command
from recipes.engines.shell.unknown import is_known
from recipes.engines.test_gate import (
    javascript_package,
    project_files,
    python_runners,
    source_imports,
)
from recipes.engines.test_gate.package_graph import MAX_SOURCES, crate_name
from recipes.engines.test_gate.suites import Suite
from recipes.engines.toolchain import locate

MAX_ARGUMENTS = 200
_JAVASCRIPT_RUNNERS = ("vitest", "jest")
_JAVASCRIPT_VALUED = (
    "-c --config --env --environment --project --selectProjects -r --root --rootDir --dir --mode"
    " --reporter --reporters --pool --maxWorkers -w --testTimeout"
)
_JAVASCRIPT_MODES = re.compile(r"run|watch|dev|--run|--watch\w*|--coverage\S*|--collectCoverage\S*")
_JAVASCRIPT_CONFIG = re.compile(r"\.config\.\w+$|^package\.json$|\.workspace\.\w+$|(?i:setup)")
_PREPARE_NOTHING = ("echo", "eslint", "prettier", "rm", "rimraf")
# Coverage is off, as a part of the suite would miss its thresholds.
_JAVASCRIPT_OPTIONS = {
    "vitest": ("--run", "--coverage.enabled=false"),
    "jest": ("--coverage=false",),
}


def is_probably_slow(suite: Suite) -> bool:
    """Whether a suite that has never been timed shows by its command that it is slow."""
    return _kind(suite) == "package script" and javascript_package.builds_repeatedly(suite.folder)


def related(suite: Suite) -> list[Suite]:
    """Commands for the tests that its changed files concern. Empty where that cannot be told."""
    if not suite.changed or len(suite.changed) > MAX_ARGUMENTS:
        return []
    if not all(map(suite.tests_file, suite.changed)):  # any test may read a data file
        return []
    select = _RELATED.get(_kind(suite))
    return select(suite) if select else []


def preparation(command: Suite) -> list[Suite]:
    """The steps that come before a run of related tests in its script, and that it skips."""
    if command.argv[0] not in _JAVASCRIPT_RUNNERS:
        return []
    earlier = []
    for step in javascript_package.steps(command.folder):
        if step.name in _JAVASCRIPT_RUNNERS or not _is_plain(step, command):
            break
        if step.name not in _PREPARE_NOTHING:
            earlier.append(command.with_argv(step.argv))
            earlier[-1].env.update(step.env)
    return earlier


def only(suite: Suite, names: list[str]) -> Suite:
    """A command for just these failing tests, or their files; else the suite itself."""
    select = _ONLY.get(_kind(suite))
    if not select or not 0 < len(names) <= MAX_ARGUMENTS:
        return suite
    return select(suite, names) or suite


def _kind(suite: Suite) -> str:
    return suite.runner.name if suite.runner else ""


def _sources(folder: str, root: str, ending: str) -> list[str]:
    files = project_files.listed(root)
    return [file for file in files if file.endswith(ending) and is_within(file, folder)]


def _from_folder(suite: Suite, path: str) -> str:
    """A path as an operand, which no program can take for an option."""
    return "./" + slashed(os.path.relpath(path, suite.folder))


# pytest


def _related_pytest(suite: Suite) -> list[Suite]:
    """The test files that import a changed file, or lie under a conftest.py that does."""
    sources = _sources(suite.root, suite.root, ".py")
    settings = python_runners.pytest_settings(suite.folder)
    # With these, pytest collects other files than those that are named as tests.
    if len(sources) > MAX_SOURCES or re.search(r"python_files|doctest|--ignore", settings):
        return []
    folders = python_runners.collected_folders(suite.folder)
    tests = [file for file in sources if python_runners.is_test_file(file)]
    tests = [file for file in tests if any(is_within(file, folder) for folder in folders)]
    imports = source_imports.PythonImports(sources)
    chosen: set[str] = set()
    for changed in suite.changed:
        for_file = _tests_among(imports.with_dependents(changed), tests)
        if not for_file:  # it may be loaded by name, or run as a program
            return []
        chosen.update(for_file)
    if len(chosen) == len(tests):
        return []
    subset = _pytest_with(suite, [_from_folder(suite, file) for file in sorted(chosen)])
    return [subset] if subset else []


def _tests_among(dependents: list[str], tests: list[str]) -> set[str]:
    found = set(dependents).intersection(tests)
    for file in dependents:
        folder, name = os.path.split(file)
        if name == "conftest.py":
            found.update(test for test in tests if is_within(test, folder))
    return found


def _only_pytest(suite: Suite, names: list[str]) -> Suite | None:
    ids = list(dict.fromkeys(name.partition("[")[0] for name in names))  # parameters may vary
    if not all(project_files.has(suite.folder, test.partition("::")[0]) for test in ids):
        return None
    return _pytest_with(suite, [f"./{test}" for test in ids])


def _pytest_with(suite: Suite, operands: list[str]) -> Suite | None:
    if "pytest" not in suite.argv or len(operands) > MAX_ARGUMENTS:  # tox or Hatch decides
        return None
    start = suite.argv.index("pytest") + 1
    options = [word for word in suite.argv[start:] if word.startswith("-") and word != "--no-cov"]
    if "--cov" in python_runners.pytest_settings(suite.folder):
        options.append("--no-cov")
    return suite.with_argv([*suite.argv[:start], *options, *operands])


# Vitest and Jest


def _related_scripts(suite: Suite) -> list[Suite]:
    """By the runner's own means where there is one, and for a workspace, by package too."""
    commands = _related_by_runner(suite)
    if not commands and javascript_package.own_test_steps(suite.folder):
        return []
    has_own_runner = bool(commands)
    for member in suite.members:
        only_builds = is_probably_slow(member) and not _runner_steps(member)
        if not (has_own_runner and only_builds):
            commands += _related_by_runner(member) or [member]
    return commands


def _related_by_runner(suite: Suite) -> list[Suite]:
    for file in suite.changed:
        is_config = _JAVASCRIPT_CONFIG.search(os.path.basename(file))
        if is_config or not is_within(file, suite.folder) or not os.path.isfile(file):
            return []
    files = [_from_folder(suite, file) for file in suite.changed]
    commands = []
    for step in _runner_steps(suite):
        if step.name == "vitest":
            commands.append(_from_step(suite, step, ["related"], files))
        else:
            commands.append(_from_step(suite, step, [], ["--findRelatedTests", *files]))
    return commands


def _runner_steps(suite: Suite) -> list[Command]:
    """The script's calls of Vitest and Jest, if each can be made on its own; else none."""
    steps = javascript_package.own_test_steps(suite.folder)
    if any(_is_other_runner(step) for step in steps):
        return []
    runs = [step for step in steps if step.name in _JAVASCRIPT_RUNNERS]
    for step in runs:
        operands = Arguments(_plain_options(step), _JAVASCRIPT_VALUED, clusters=False).operands
        is_installed = not suite.with_argv([step.name]).missing_program()
        if operands or not _is_plain(step, suite) or not is_installed:
            return []
    return runs


def _is_plain(step: Command, suite: Suite) -> bool:
    """Whether a step means the same when it is started on its own, in the suite's folder."""
    uses_shell = step.redirects or step.stdin or step.background
    words = " ".join([*step.argv, *step.env.values()])
    return is_known(words) and step.cwd == slashed(suite.folder) and not uses_shell


def _is_other_runner(step: Command) -> bool:
    if step.name in _JAVASCRIPT_RUNNERS:
        return False
    return re.search(r"\b(?:test|mocha|ava|tap|uvu|cypress|karma)\b", str(step)) is not None


def _plain_options(step: Command) -> list[str]:
    return [word for word in step.args if not _JAVASCRIPT_MODES.fullmatch(word)]


def _from_step(suite: Suite, step: Command, mode: list[str], operands: list[str]) -> Suite:
    options = [*_plain_options(step), *_JAVASCRIPT_OPTIONS[step.name]]
    command = suite.with_argv([step.name, *mode, *options, *operands])
    command.env.update(step.env)
    return command


def _only_scripts(suite: Suite, names: list[str]) -> Suite | None:
    """The files of the failing tests, each of which starts its test's name."""
    files = list(dict.fromkeys(f"./{name.partition(' > ')[0]}" for name in names))
    if not all(project_files.has(suite.folder, file) for file in files):
        return None
    if suite.argv[0] in _JAVASCRIPT_RUNNERS:  # it is a run of related tests
        kept = [word for word in suite.argv if word not in ("related", "--findRelatedTests")]
        return suite.with_argv([*kept[: -len(suite.changed)], *files])
    steps = _runner_steps(suite)
    is_whole_script = len(steps) == 1 and steps == javascript_package.steps(suite.folder)
    if not is_whole_script:
        return None
    return _from_step(suite, steps[0], [], files)


# Go and Cargo


def _related_go(suite: Suite) -> list[Suite]:
    if not all(file.endswith(".go") and is_within(file, suite.folder) for file in suite.changed):
        return []
    sources = _sources(suite.folder, suite.root, ".go")
    changed = [os.path.dirname(file) for file in suite.changed]
    folders = source_imports.go_dependents(suite.folder, changed, sources)
    packages = [folder for folder in folders if _is_go_package(folder, suite.folder)]
    if not 0 < len(packages) <= MAX_ARGUMENTS:
        return []
    operands = [_from_folder(suite, folder) for folder in sorted(packages)]
    return [suite.with_argv(["go", "test", "-v", *operands])]


def _is_go_package(folder: str, module: str) -> bool:
    """Whether `./...` in the module would take in this folder."""
    parts = os.path.relpath(folder, module).split(os.sep)
    if {"testdata", "vendor"}.intersection(parts) or not project_files.find(folder, "*.go"):
        return False
    return locate.nearest(("go.mod",), folder, module) == os.path.join(module, "go.mod")


def _only_go(suite: Suite, names: list[str]) -> Suite | None:
    if not all(" > " in name for name in names):  # a package that does not build
        return None
    packages = sorted({name.partition(" > ")[0] for name in names})
    tests = sorted({name.partition(" > ")[2].partition("/")[0] for name in names})
    return suite.with_argv(["go", "test", "-v", "-run", f"^({'|'.join(tests)})$", *packages])


def _related_cargo(suite: Suite) -> list[Suite]:
    """The changed crates of a workspace and those that depend on them, and the top's own."""
    if not suite.members or not all(file.endswith(".rs") for file in suite.changed):
        return []
    argv = ["cargo", "test", "--no-fail-fast"]
    for member in [suite, *suite.members]:
        if name := crate_name(member.folder):
            argv += ["--package", name]
    return [suite.with_argv(argv)]


def _only_cargo(suite: Suite, names: list[str]) -> Suite | None:
    tests = [name.rpartition(" > ")[2] for name in names]
    if not all(re.fullmatch(r"[\w:]+", test) for test in tests):  # a doc test
        return None
    return suite.with_argv([*suite.argv, "--", "--exact", *tests])


_RELATED = {
    "pytest": _related_pytest,
    "package script": _related_scripts,
    "go": _related_go,
    "cargo": _related_cargo,
}
_ONLY = {
    "pytest": _only_pytest,
    "package script": _only_scripts,
    "go": _only_go,
    "cargo": _only_cargo,
}
