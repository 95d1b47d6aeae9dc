"""Test runners as table rows: how each is recognised in a folder, and how it is started.

Nothing here runs a program; call it only for a trusted project.
"""

from __future__ import annotations

import glob
import os
import re
import sys

from common import jsonfile, process
from recipes.engines.toolchain import locate

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping

    Command = Callable[[str, str], list[str]]

_PYTHON_PROJECT = ("pyproject.toml", "pytest.ini", "pytest.toml", "setup.cfg", "setup.py")
_PYTHON_PROJECT_TOO = ("tox.ini", "requirements.txt", "Pipfile", "manage.py")
_PYTHON_TESTS = ("test*.py", "*_test.py", "test*/**/test*.py", "test*/**/*_test.py")
_TESTS_IN_PACKAGES = ("*/test*.py", "*/tests/test*.py", "src/*/test*.py", "src/*/tests/test*.py")
_LOCKFILES = {
    "pnpm-lock.yaml": "pnpm",
    "pnpm-workspace.yaml": "pnpm",
    "yarn.lock": "yarn",
    "bun.lock": "bun",
    "bun.lockb": "bun",
    "package-lock.json": "npm",
}
MAKEFILES = ("GNUmakefile", "makefile", "Makefile")
JUSTFILES = ("justfile", "Justfile", ".justfile")


class Runner:
    """`command(folder, root)` is the argv for a folder that uses this runner, else empty.

    `endings` are the files that it tests. If `spans(folder)`, a run there covers the projects of
    the same kind below it.
    """

    def __init__(
        self,
        name: str,
        endings: str,
        command: Command,
        spans: Callable[[str], bool] = lambda folder: False,
        env: Mapping[str, str] | None = None,
    ) -> None:
        self.name, self.endings, self.command = name, tuple(endings.split()), command
        self.spans, self.env = spans, dict(env or {})


def _read(folder: str, *names: str) -> str:
    """The text of those of these files that exist."""
    texts = []
    for path in (os.path.join(folder, name) for name in names):
        if os.path.isfile(path) and os.access(path, os.R_OK):
            with open(path, encoding="utf-8-sig", errors="replace") as file:
                texts.append(file.read(1_000_000))
    return "\n".join(texts)


def _has(folder: str, *names: str) -> bool:
    return any(os.path.isfile(os.path.join(folder, name)) for name in names)


def _matching(folder: str, *patterns: str) -> list[str]:
    """The first few files that the first fruitful pattern finds."""
    for pattern in patterns:
        found = glob.iglob(os.path.join(glob.escape(folder), pattern), recursive=True)
        if some := [path for path, _ in zip(found, range(20))]:
            return some
    return []


def _python(folder: str, root: str, beside: str = "") -> str:
    """The virtualenv's interpreter, else the one installed beside a program, else any."""
    venv = locate.virtualenv(folder, root)
    place = locate.scripts_folder(venv) if venv else os.path.dirname(beside) if beside else None
    names = ("python", "python3") if venv or sys.platform == "win32" else ("python3", "python")
    found = next(filter(None, (process.which(name, place) for name in names)), "")
    return found or ("" if beside else names[0] if venv else sys.executable)


def _python_tests(folder: str, root: str) -> list[str]:
    if folder != root and not _has(folder, *_PYTHON_PROJECT, *_PYTHON_PROJECT_TOO):
        return []
    found = _matching(folder, *_PYTHON_TESTS[2:]) + _matching(folder, *_PYTHON_TESTS[:2])
    found = found or _matching(folder, *_TESTS_IN_PACKAGES)
    return [path for path in found if re.search(r"def test|class \w*Test", _read("", path))]


def _pytest(folder: str, root: str) -> list[str]:
    settings = _read(folder, "pyproject.toml", "setup.cfg", "tox.ini")
    configured = _has(folder, "pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml") or bool(
        re.search(r"^\[(?:tool[.:])?pytest\b", settings, re.M)
    )
    if not configured:
        tests = _python_tests(folder, root)
        settings += _read(folder, "Pipfile", "setup.py", *_matching(folder, "*requirements*.txt"))
        named = "pytest" in settings or _has(folder, "conftest.py", "tests/conftest.py")
        needed = re.search(r"^(?:async )?def test|^(?:import|from) pytest", _read("", *tests), re.M)
        if not tests or not (named or needed or "TestCase" not in _read("", *tests)):
            return []
    # `python -m` puts the folder on the import path, which projects without packaging rely on.
    on_path = process.which("pytest")  # from pipx or Homebrew, a link into its own virtualenv
    python = _python(folder, root, beside=os.path.realpath(on_path) if on_path else "")
    start = [python, "-m", "pytest"] if python else ["pytest"]
    return [*start, "-rfE", "--tb=short", "--continue-on-collection-errors"]


def _unittest(folder: str, root: str) -> list[str]:
    tests = _python_tests(folder, root)
    if not tests:
        return []
    if "DJANGO_SETTINGS_MODULE" in _read(folder, "manage.py"):
        return [_python(folder, root), "manage.py", "test", "--noinput"]
    top, separator, _ = os.path.relpath(tests[0], folder).partition(os.sep)
    not_a_package = separator and not _has(folder, f"{top}/__init__.py")  # discovery passes it by
    start = ["-s", top] if not_a_package else []
    return [_python(folder, root), "-m", "unittest", "discover", *start]


def _package(folder: str) -> dict[str, object]:
    try:
        return jsonfile.read(os.path.join(folder, "package.json"))
    except jsonfile.BadFile:  # the package manager will say what is wrong with it
        return (
            {"scripts": {"test": "unreadable"}} if '"test"' in _read(folder, "package.json") else {}
        )


def _package_manager(folder: str, root: str) -> str:
    for place in locate.folders_up(folder, root):
        declared = str(_package(place).get("packageManager")).partition("@")[0]
        if declared in _LOCKFILES.values():
            return declared
        for lockfile, manager in _LOCKFILES.items():
            if _has(place, lockfile):
                return manager
    return "npm"


def _node(folder: str, root: str) -> list[str]:
    if not _has(folder, "package.json"):
        return []
    scripts, manager = _package(folder).get("scripts"), _package_manager(folder, root)
    script = scripts.get("test") if isinstance(scripts, dict) else None
    if isinstance(script, str) and script.strip() and "no test specified" not in script:
        return [manager, "run", "test"]  # `bun test` would be bun's own runner, not the script
    tests = manager == "bun" and _matching(folder, "*.test.*", "src/**/*.test.*", "test*/**/*.*s")
    return ["bun", "test"] if tests else []


def _node_workspace(folder: str) -> bool:
    return "workspaces" in _package(folder) or _has(folder, "pnpm-workspace.yaml")


def _cargo_workspace(folder: str) -> bool:
    return re.search(r"^\[workspace[].]", _read(folder, "Cargo.toml"), re.M) is not None


def _cargo(folder: str, root: str) -> list[str]:
    members = ["--workspace"] if _cargo_workspace(folder) else []
    return ["cargo", "test", *members, "--no-fail-fast"] if _has(folder, "Cargo.toml") else []


def _go(folder: str, root: str) -> list[str]:
    return ["go", "test", "-v", "./..."] if _has(folder, "go.mod") else []  # -v: tests are counted


def _wrapper(folder: str, name: str, program: str) -> list[str]:
    """A build tool's checked-in wrapper, which often arrives without its executable bit."""
    found = process.which(name, folder)
    if not found and _has(folder, name):
        return process.shell('sh "$@"', os.path.join(folder, name))
    return [found or program]


def _maven(folder: str, root: str) -> list[str]:
    if not _has(folder, "pom.xml"):
        return []
    return [*_wrapper(folder, "mvnw", "mvn"), "--batch-mode", "--fail-at-end", "test"]


def _gradle(folder: str, root: str) -> list[str]:
    if not _matching(folder, "build.gradle*", "settings.gradle*"):
        return []
    options = ["--no-daemon", "--console=plain", "--continue"]
    return [*_wrapper(folder, "gradlew", "gradle"), *options, "test"]


def _rspec(folder: str, root: str) -> list[str]:
    if not _has(folder, ".rspec") and not _matching(folder, "spec/**/*_spec.rb"):
        return []
    return ["bundle", "exec", "rspec"] if _has(folder, "Gemfile") else ["rspec"]


def _dotnet(folder: str, root: str) -> list[str]:
    solutions = sorted(_matching(folder, "*.sln", "*.slnx"))
    projects = [p for p in _matching(folder, "*.??proj") if re.search("Test|xunit", _read("", p))]
    if not solutions and not projects:
        return []
    target = [os.path.join(".", os.path.basename((solutions or sorted(projects))[0]))]
    if len(_matching(folder, "*.sln*") + _matching(folder, "*.*proj")) == 1:
        target = []  # needed only to choose, and the two test platforms spell it differently
    elif "Microsoft.Testing.Platform" in _read(folder, "global.json") + _read(root, "global.json"):
        target.insert(0, "--solution" if solutions else "--project")
    return ["dotnet", "test", *target]


def _target(program: str, files: tuple[str, ...], pattern: str) -> Command:
    def command(folder: str, root: str) -> list[str]:
        text = _read(folder, *files)
        names = [name for name in ("test", "tests", "check") if re.search(pattern % name, text)]
        return [program, names[0]] if names else []

    return command


_MAKE_RULE = r"(?m)^(?:[\w.-]+ +)*%s(?: +[\w.-]+)* *::?(?![:=])"
_JUST_RECIPE = r"(?m)^@?%s(?: +(?:\*\$?\w+|\+?\$?\w+=(?:\"[^\"]*\"|'[^']*'|\S+)))* *:(?!=)"
_DOTNET_ENV = {
    "DOTNET_CLI_UI_LANGUAGE": "en",
    "DOTNET_NOLOGO": "1",
    "MSBUILDDISABLENODEREUSE": "1",
    "UseSharedCompilation": "false",
}
_JAVASCRIPT = ".js .jsx .mjs .cjs .ts .tsx .mts .cts .vue .svelte package.json"
_JVM = ".java .kt .groovy .scala"

# In one folder, the earlier row wins.
RUNNERS = (
    Runner("pytest", ".py .pyi", _pytest),
    Runner("unittest", ".py .pyi", _unittest),
    Runner("package script", _JAVASCRIPT, _node, _node_workspace),
    Runner("cargo", ".rs Cargo.toml", _cargo, _cargo_workspace),
    Runner("go", ".go go.mod", _go),
    Runner("maven", f"{_JVM} pom.xml", _maven, lambda folder: True),
    Runner("gradle", f"{_JVM} .gradle .kts", _gradle, lambda folder: True),
    Runner("rspec", ".rb .erb", _rspec),
    Runner("dotnet", ".cs .fs .vb proj", _dotnet, lambda folder: True, _DOTNET_ENV),
    Runner("make", "", _target("make", MAKEFILES, _MAKE_RULE), lambda folder: True),
    Runner("just", "", _target("just", JUSTFILES, _JUST_RECIPE), lambda folder: True),
)
