"""Whether a Python project tests with pytest or unittest, and in which environment."""

from __future__ import annotations

import os
import re
import sys

from common import process
from recipes.engines.test_gate.project_files import find, has, read
from recipes.engines.toolchain import locate, tool_config

PACKAGING_FILES = ("pyproject.toml", "setup.py", "setup.cfg")
PROJECT_FILES = (
    *PACKAGING_FILES,
    *("pytest.ini", "pytest.toml", "tox.ini", "requirements.txt", "Pipfile", "manage.py"),
)
_PYTEST_CONFIGS = ("pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml")
_SHARED_CONFIGS = ("pyproject.toml", "setup.cfg", "tox.ini")
_PYTEST_OPTIONS = ("-rfE", "--tb=short", "--continue-on-collection-errors")
_TESTS_IN_FOLDERS = ("test*/**/test*.py", "test*/**/*_test.py")
_TESTS_AT_TOP = ("test*.py", "*_test.py")
_TESTS_IN_PACKAGES = ("*/test*.py", "*/tests/test*.py", "src/*/test*.py", "src/*/tests/test*.py")
_PYTHON_NAMES = ("python", "python3") if sys.platform == "win32" else ("python3", "python")
_TABLE = re.compile(r"(?ms)^\[([^]\n]+)\](.*?)(?=^\[|\Z)")
# The tables of pyproject.toml, setup.cfg and tox.ini that name what is installed or run.
_REQUIREMENT_TABLES = re.compile(
    r"project\b|dependency-groups|options\b|testenv\b"
    r"|tool\.(?:poetry\..*dependencies|uv$|pdm\.dev|rye$|hatch\.envs|tox\b)"
)
_PYTEST_REQUIREMENT = re.compile(r"""(?:^\s*|["']|= *|-m )(pytest(?:-[\w-]+)?)(?![\w./])""", re.M)
_LOCKFILE_LAUNCHERS = {
    "uv.lock": ("uv", "run", "--frozen"),
    "poetry.lock": ("poetry", "run"),
    "pdm.lock": ("pdm", "run"),
}


def pytest_command(folder: str, root: str) -> list[str]:
    """The argv that runs pytest in the project's own environment; empty if it uses no pytest."""
    if not _uses_pytest(folder, root):
        return []
    python = _python(folder, root)
    if _has_pytest(python, folder, root):
        return _with_pytest(python)
    return _hatch(folder) or _tox(folder) or _with_pytest(python)


def unittest_command(folder: str, root: str) -> list[str]:
    """The argv for unittest's discovery or Django's runner; empty if the folder has no tests."""
    tests = _test_files(folder, root)
    if not tests:
        return []
    if _is_django(folder):
        return [*_python(folder, root), "manage.py", "test", "--noinput"]
    argv = [*_python(folder, root), "-m", "unittest", "discover"]
    top, *below = os.path.relpath(tests[0], folder).split(os.sep)
    if below and not has(folder, f"{top}/__init__.py"):  # discovery enters only packages
        argv += ["-s", top]
    return argv


def is_test_file(path: str) -> bool:
    """Whether pytest or unittest would collect a file of this name by default."""
    return re.fullmatch(r"test.*\.py|.*_test\.py", os.path.basename(path)) is not None


def pytest_settings(folder: str) -> str:
    """The lines of the folder's pytest config."""
    tables = _TABLE.findall(read(folder, *_PYTEST_CONFIGS, *_SHARED_CONFIGS))
    own = [f"[{name}]{body}" for name, body in tables if re.match(r"(?:tool[.:])?pytest\b", name)]
    return "\n".join(own)


def collected_folders(folder: str) -> list[str]:
    """Where a plain `pytest` looks for tests: its `testpaths`, else the folder itself."""
    settings = pytest_settings(folder)
    paths = tool_config.strings(settings, "testpaths")
    if not paths and (value := re.search(r"(?m)^testpaths *=(.*(?:\n[ \t]+\S.*)*)", settings)):
        paths = value[1].split()
    found: list[str] = []
    for path in paths:
        found += map(os.path.normpath, find(folder, path))
    return found or [folder]


# Which runner


def _test_files(folder: str, root: str) -> list[str]:
    """Some test files, if the folder is the top or a Python project of its own."""
    if folder != root and not has(folder, *PROJECT_FILES):
        return []
    files = find(folder, *_TESTS_IN_FOLDERS) + find(folder, *_TESTS_AT_TOP)
    files = files or find(folder, *_TESTS_IN_PACKAGES)
    return [file for file in files if re.search(r"def test|class \w*Test", read(folder, file))]


def _is_django(folder: str) -> bool:
    return "DJANGO_SETTINGS_MODULE" in read(folder, "manage.py")


def _uses_pytest(folder: str, root: str) -> bool:
    """Whether the project configures pytest, or has tests and requires it or cannot do without."""
    if has(folder, *_PYTEST_CONFIGS) or pytest_settings(folder):
        return True
    tests = _test_files(folder, root)
    if not tests:
        return False
    # Without its plugin, pytest cannot run Django's tests.
    needed = "pytest-django" if _is_django(folder) else "pytest"
    if any(name.startswith(needed) for name in _pytest_requirements(folder)):
        return True
    if has(folder, "conftest.py", "tests/conftest.py"):
        return True
    code = read(folder, *tests)
    if re.search(r"^(?:async )?def test|^(?:import|from) pytest", code, re.M):
        return True
    return "TestCase" not in code and not _is_django(folder)


def _pytest_requirements(folder: str) -> list[str]:
    """The names of pytest and its plugins among the project's requirements."""
    files = find(folder, "*requirements*.txt") + find(folder, "requirements/*.txt")
    texts = [read(folder, "Pipfile", "setup.py", *files)]
    for name, body in _TABLE.findall(read(folder, *_SHARED_CONFIGS)):
        if _REQUIREMENT_TABLES.match(name):
            texts.append(re.sub(r"(?ms)^keywords *=.*?(?:\]|\n(?=\S))", "", body))
    return _PYTEST_REQUIREMENT.findall(re.sub(r"#.*", "", "\n".join(texts)))


# Which environment


def _with_pytest(python: list[str]) -> list[str]:
    # `python -m` puts the folder on the import path, which projects without packaging rely on,
    # and never finds the pytest of another environment.
    return [*python, "-m", "pytest", *_PYTEST_OPTIONS]


def _python(folder: str, root: str) -> list[str]:
    """How to start Python: in the project's virtualenv, by its lockfile's tool, or from PATH."""
    if venv := locate.virtualenv(folder, root):
        return [_python_in(venv)]
    lockfile = locate.nearest(tuple(_LOCKFILE_LAUNCHERS), folder, root)
    if lockfile:
        launcher = _LOCKFILE_LAUNCHERS[os.path.basename(lockfile)]
        if process.which(launcher[0]):
            return [*launcher, "python"]
    return [_first_installed(_PYTHON_NAMES) or sys.executable]


def _python_in(venv: str) -> str:
    return _first_installed(("python", "python3"), locate.scripts_folder(venv)) or "python"


def _first_installed(names: tuple[str, ...], folder: str | None = None) -> str | None:
    """The first of these programs that is in the folder, or else on PATH."""
    for name in names:
        if program := process.which(name, folder):
            return program
    return None


def _has_pytest(python: list[str], folder: str, root: str) -> bool:
    """Whether this is an environment of the project's, or an activated one, with pytest in it."""
    if len(python) > 1:
        return "pytest" in _pytest_requirements(folder)
    is_chosen = locate.virtualenv(folder, root) or os.environ.get("VIRTUAL_ENV")
    return bool(is_chosen and process.which("pytest", os.path.dirname(python[0])))


def _hatch(folder: str) -> list[str]:
    """The argv for the Hatch environment that the project tests in, if Hatch is installed."""
    if not process.which("hatch"):
        return []
    for name, body in _TABLE.findall(read(folder, "hatch.toml", "pyproject.toml")):
        environment = re.match(r"(?:tool\.hatch\.)?envs\.([\w-]+)", name)
        if environment and environment[1] == "hatch-test":
            return ["hatch", "test"]
        if environment and _PYTEST_REQUIREMENT.search(body):
            return _with_pytest(["hatch", "run", f"{environment[1]}:python"])
    return []


def _tox(folder: str) -> list[str]:
    """The argv for tox, or where that is not installed, for an environment that it has made."""
    is_configured = has(folder, "tox.toml") or re.search(
        r"(?m)^\[(?:testenv\]|tool\.tox\b)", read(folder, *_SHARED_CONFIGS)
    )
    if not is_configured:
        return []
    if tox := locate.program("tox", folder, folder):
        return [tox, "-e", "py"]
    for marker in sorted(find(folder, ".tox/py*/pyvenv.cfg"), key=os.path.getmtime, reverse=True):
        venv = os.path.dirname(marker)
        if process.which("pytest", locate.scripts_folder(venv)):
            return _with_pytest([_python_in(venv)])
    return []
