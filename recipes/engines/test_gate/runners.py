"""Test runners as table rows: how each is recognised in a folder, and how it is started.

Nothing here runs a program; call it only for a trusted project.
"""

from __future__ import annotations

import glob
import os
import re
import sys
from collections.abc import Callable, Mapping
from itertools import islice

from common import jsonfile, process
from recipes.engines.toolchain import locate, tool_config

MAKEFILES = ("GNUmakefile", "makefile", "Makefile")
JUSTFILES = ("justfile", "Justfile", ".justfile")
_MAX_MATCHES = 20


class Runner:
    """A way to run tests.

    `detect(folder, root)` gives the argv for a folder that uses this runner, else an empty list.
    `endings` are those of the files that it tests. If `is_workspace(folder)`, a run there covers
    the projects of the same kind below it. `env` is added to the environment.
    """

    def __init__(
        self,
        name: str,
        endings: str,
        detect: Callable[[str, str], list[str]],
        *,
        is_workspace: Callable[[str], bool] = lambda folder: False,
        env: Mapping[str, str] | None = None,
    ) -> None:
        self.name = name
        self.endings = tuple(endings.split())
        self.detect = detect
        self.is_workspace = is_workspace
        self.env = dict(env or {})


def _read(folder: str, *names: str) -> str:
    """The text of those of these files that exist. A name may be an absolute path."""
    return "\n".join(tool_config.read(os.path.join(folder, name)) for name in names)


def _has(folder: str, *names: str) -> bool:
    return any(os.path.isfile(os.path.join(folder, name)) for name in names)


def _find(folder: str, *patterns: str) -> list[str]:
    """The first few files of the first pattern that finds any."""
    for pattern in patterns:
        matches = glob.iglob(os.path.join(glob.escape(folder), pattern), recursive=True)
        if paths := list(islice(matches, _MAX_MATCHES)):
            return paths
    return []


# Python

_PYTHON_PROJECT_FILES = (
    *("pyproject.toml", "pytest.ini", "pytest.toml", "setup.cfg", "setup.py"),
    *("tox.ini", "requirements.txt", "Pipfile", "manage.py"),
)
_TESTS_IN_FOLDERS = ("test*/**/test*.py", "test*/**/*_test.py")
_TESTS_AT_TOP = ("test*.py", "*_test.py")
_TESTS_IN_PACKAGES = ("*/test*.py", "*/tests/test*.py", "src/*/test*.py", "src/*/tests/test*.py")
_PYTEST_CONFIGS = ("pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml")
_PYTEST_OPTIONS = ("-rfE", "--tb=short", "--continue-on-collection-errors")
_PYTHON_NAMES = ("python", "python3") if sys.platform == "win32" else ("python3", "python")


def _first_installed(names: tuple[str, ...], folder: str | None = None) -> str | None:
    """The first of these programs that is in the folder, or else on PATH."""
    for name in names:
        if program := process.which(name, folder):
            return program
    return None


def _python(folder: str, root: str) -> str:
    """The interpreter of the project's virtualenv, else the one on PATH, else this one."""
    venv = locate.virtualenv(folder, root)
    if venv:
        return _python_in(venv) or "python"
    return _first_installed(_PYTHON_NAMES) or sys.executable


def _python_in(venv: str) -> str | None:
    return _first_installed(("python", "python3"), locate.scripts_folder(venv))


def _python_for_pytest(folder: str, root: str) -> str | None:
    """Like `_python`, but without a virtualenv it is the one that PATH's pytest belongs to."""
    pytest = process.which("pytest")
    if not pytest:
        return _python(folder, root)
    venv = locate.virtualenv(folder, root)
    if venv:
        return _python_in(venv)
    # From pipx or Homebrew, pytest is a link into a virtualenv of its own.
    return _first_installed(_PYTHON_NAMES, os.path.dirname(os.path.realpath(pytest)))


def _python_tests(folder: str, root: str) -> list[str]:
    """Some test files, if the folder is the top or a Python project of its own."""
    if folder != root and not _has(folder, *_PYTHON_PROJECT_FILES):
        return []
    files = _find(folder, *_TESTS_IN_FOLDERS) + _find(folder, *_TESTS_AT_TOP)
    files = files or _find(folder, *_TESTS_IN_PACKAGES)
    return [file for file in files if re.search(r"def test|class \w*Test", _read(folder, file))]


def _uses_pytest(folder: str, root: str) -> bool:
    """Whether the project configures pytest, or has tests and names it or cannot do without it."""
    settings = _read(folder, "pyproject.toml", "setup.cfg", "tox.ini")
    if _has(folder, *_PYTEST_CONFIGS) or re.search(r"^\[(?:tool[.:])?pytest\b", settings, re.M):
        return True
    tests = _python_tests(folder, root)
    if not tests:
        return False
    requirements = _read(folder, "Pipfile", "setup.py", *_find(folder, "*requirements*.txt"))
    if "pytest" in settings + requirements or _has(folder, "conftest.py", "tests/conftest.py"):
        return True
    code = _read(folder, *tests)
    if re.search(r"^(?:async )?def test|^(?:import|from) pytest", code, re.M):
        return True
    return "TestCase" not in code


def _pytest(folder: str, root: str) -> list[str]:
    if not _uses_pytest(folder, root):
        return []
    python = _python_for_pytest(folder, root)
    if not python:
        return ["pytest", *_PYTEST_OPTIONS]
    # `python -m` puts the folder on the import path, which projects without packaging rely on.
    return [python, "-m", "pytest", *_PYTEST_OPTIONS]


def _unittest(folder: str, root: str) -> list[str]:
    tests = _python_tests(folder, root)
    if not tests:
        return []
    if "DJANGO_SETTINGS_MODULE" in _read(folder, "manage.py"):
        return [_python(folder, root), "manage.py", "test", "--noinput"]
    argv = [_python(folder, root), "-m", "unittest", "discover"]
    top, *below = os.path.relpath(tests[0], folder).split(os.sep)
    if below and not _has(folder, f"{top}/__init__.py"):  # discovery enters only packages
        argv += ["-s", top]
    return argv


# JavaScript

_PACKAGE_MANAGERS = {
    "pnpm-lock.yaml": "pnpm",
    "pnpm-workspace.yaml": "pnpm",
    "yarn.lock": "yarn",
    "bun.lock": "bun",
    "bun.lockb": "bun",
    "package-lock.json": "npm",
}


def _package_json(folder: str) -> dict[str, object]:
    try:
        return jsonfile.read(os.path.join(folder, "package.json"))
    except jsonfile.BadFile:
        if '"test"' in _read(folder, "package.json"):
            return {"scripts": {"test": "unreadable"}}  # the package manager will say what is wrong
        return {}


def _package_manager(folder: str, root: str) -> str:
    for above in locate.folders_up(folder, root):
        declared = str(_package_json(above).get("packageManager")).partition("@")[0]
        if declared in _PACKAGE_MANAGERS.values():
            return declared
        for lockfile, manager in _PACKAGE_MANAGERS.items():
            if _has(above, lockfile):
                return manager
    return "npm"


def _has_test_script(folder: str) -> bool:
    scripts = _package_json(folder).get("scripts")
    if not isinstance(scripts, dict):
        return False
    script = scripts.get("test")
    return isinstance(script, str) and script.strip() != "" and "no test specified" not in script


def _package_script(folder: str, root: str) -> list[str]:
    if not _has(folder, "package.json"):
        return []
    manager = _package_manager(folder, root)
    if _has_test_script(folder):
        return [manager, "run", "test"]  # `bun test` would be bun's own runner, not the script
    if manager == "bun" and _find(folder, "*.test.*", "src/**/*.test.*", "test*/**/*.*s"):
        return ["bun", "test"]
    return []


def _is_node_workspace(folder: str) -> bool:
    return "workspaces" in _package_json(folder) or _has(folder, "pnpm-workspace.yaml")


# Other languages


def _is_cargo_workspace(folder: str) -> bool:
    return re.search(r"^\[workspace[].]", _read(folder, "Cargo.toml"), re.M) is not None


def _cargo(folder: str, root: str) -> list[str]:
    if not _has(folder, "Cargo.toml"):
        return []
    if _is_cargo_workspace(folder):
        return ["cargo", "test", "--workspace", "--no-fail-fast"]
    return ["cargo", "test", "--no-fail-fast"]


def _go(folder: str, root: str) -> list[str]:
    if not _has(folder, "go.mod"):
        return []
    return ["go", "test", "-v", "./..."]  # with -v, the tests can be counted


def _wrapper_or(folder: str, wrapper: str, program: str) -> list[str]:
    """How to start a build tool: by its checked-in wrapper, which may lack its executable bit."""
    if executable := process.which(wrapper, folder):
        return [executable]
    if _has(folder, wrapper):
        return process.shell('sh "$@"', os.path.join(folder, wrapper))
    return [program]


def _maven(folder: str, root: str) -> list[str]:
    if not _has(folder, "pom.xml"):
        return []
    return [*_wrapper_or(folder, "mvnw", "mvn"), "--batch-mode", "--fail-at-end", "test"]


def _gradle(folder: str, root: str) -> list[str]:
    if not _find(folder, "build.gradle*", "settings.gradle*"):
        return []
    options = ["--no-daemon", "--console=plain", "--continue"]
    return [*_wrapper_or(folder, "gradlew", "gradle"), *options, "test"]


def _rspec(folder: str, root: str) -> list[str]:
    if not _has(folder, ".rspec") and not _find(folder, "spec/**/*_spec.rb"):
        return []
    if _has(folder, "Gemfile"):
        return ["bundle", "exec", "rspec"]
    return ["rspec"]


def _dotnet(folder: str, root: str) -> list[str]:
    solutions = _find(folder, "*.sln", "*.slnx")
    projects = _find(folder, "*.??proj")
    test_projects = [file for file in projects if re.search("Test|xunit", _read(folder, file))]
    if not solutions and not test_projects:
        return []
    # A target is named only where there is a choice: the two test platforms spell it differently.
    if len(_find(folder, "*.sln*") + _find(folder, "*.*proj")) == 1:
        return ["dotnet", "test"]
    target = os.path.join(".", os.path.basename(min(solutions or test_projects)))
    if "Microsoft.Testing.Platform" in _read(folder, "global.json") + _read(root, "global.json"):
        option = "--solution" if solutions else "--project"
        return ["dotnet", "test", option, target]
    return ["dotnet", "test", target]


# make and just. In each pattern, %s is the target's name.

_MAKE_RULE = r"(?m)^(?:[\w.-]+ +)*%s(?: +[\w.-]+)* *::?(?![:=])"
_JUST_RECIPE = r"(?m)^@?%s(?: +(?:\*\$?\w+|\+?\$?\w+=(?:\"[^\"]*\"|'[^']*'|\S+)))* *:(?!=)"


def _with_test_target(program: str, text: str, pattern: str) -> list[str]:
    for target in ("test", "tests", "check"):
        if re.search(pattern % target, text):
            return [program, target]
    return []


def _make(folder: str, root: str) -> list[str]:
    return _with_test_target("make", _read(folder, *MAKEFILES), _MAKE_RULE)


def _just(folder: str, root: str) -> list[str]:
    return _with_test_target("just", _read(folder, *JUSTFILES), _JUST_RECIPE)


def _always(folder: str) -> bool:
    return True


_DOTNET_ENV = {
    "DOTNET_CLI_UI_LANGUAGE": "en",
    "DOTNET_NOLOGO": "1",
    "MSBUILDDISABLENODEREUSE": "1",
    "UseSharedCompilation": "false",
}
_JAVASCRIPT = ".js .jsx .mjs .cjs .ts .tsx .mts .cts .vue .svelte package.json"
_JVM = ".java .kt .groovy .scala"

# Of two rows with the same endings in one folder, the earlier wins.
RUNNERS = (
    Runner("pytest", ".py .pyi", _pytest),
    Runner("unittest", ".py .pyi", _unittest),
    Runner("package script", _JAVASCRIPT, _package_script, is_workspace=_is_node_workspace),
    Runner("cargo", ".rs Cargo.toml", _cargo, is_workspace=_is_cargo_workspace),
    Runner("go", ".go go.mod", _go),
    Runner("maven", f"{_JVM} pom.xml", _maven, is_workspace=_always),
    Runner("gradle", f"{_JVM} .gradle .kts", _gradle, is_workspace=_always),
    Runner("rspec", ".rb .erb", _rspec),
    Runner("dotnet", ".cs .fs .vb proj", _dotnet, is_workspace=_always, env=_DOTNET_ENV),
    Runner("make", "", _make, is_workspace=_always),
    Runner("just", "", _just, is_workspace=_always),
)
