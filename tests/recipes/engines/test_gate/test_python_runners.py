"""Choosing between pytest and unittest, and the environment that they run in."""

import pytest

from tests.support.suites import install, suites_for

CASE = "class A(TestCase):\n    def test_a(self): pass\n"
DJANGO = {"shop/tests.py": CASE, "manage.py": "DJANGO_SETTINGS_MODULE"}
PYTEST = "[tool.pytest.ini_options]\n"
NEEDS_PYTEST = f'{PYTEST}[dependency-groups]\ndev = ["pytest>=8"]\n'
HATCH = f'{PYTEST}[tool.hatch.envs.unit]\ndependencies = ["pytest"]\n'
TOX = {"pyproject.toml": PYTEST, "tox.ini": "[testenv]\ndeps = pytest\n"}


@pytest.fixture
def path(tmp_path, monkeypatch):
    """The only folder on PATH. It has a Python, and a pytest that belongs to another."""
    install(tmp_path / "bin", "python3")
    install(tmp_path / "pipx", "python3", "pytest")
    (tmp_path / "bin" / "pytest").symlink_to(tmp_path / "pipx" / "pytest")
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.delenv("VIRTUAL_ENV", raising=False)
    return tmp_path / "bin"


@pytest.mark.parametrize(
    ("files", "runner"),
    [
        ({**DJANGO, "pyproject.toml": '[tool.ruff]\nexclude = [".pytest_cache"]'}, "unittest"),
        ({**DJANGO, "requirements.txt": "pytest==8"}, "unittest"),
        ({**DJANGO, "requirements/dev.txt": "pytest-django==4"}, "pytest"),
        ({"test_a.py": CASE, "pyproject.toml": '[tool.isort]\nknown = ["pytest"]'}, "unittest"),
        ({"test_a.py": CASE, "pyproject.toml": '[project]\nkeywords = ["pytest"]'}, "unittest"),
        ({"test_a.py": CASE, "requirements.txt": "# pytest\nflake8-pytest-style"}, "unittest"),
        ({"test_a.py": CASE, "pyproject.toml": '[dependency-groups]\na = ["pytest"]'}, "pytest"),
        ({"test_a.py": CASE, "tox.ini": "[testenv]\ndeps =\n    pytest\n"}, "pytest"),
    ],
)
def test_only_a_requirement_chooses_pytest(tmp_path, files, runner):
    (suite,) = suites_for(tmp_path, files)
    assert suite.runner.name == runner


@pytest.mark.parametrize(
    ("tool", "files", "command"),
    [
        ("", {"pyproject.toml": NEEDS_PYTEST, "uv.lock": ""}, "python3 -m pytest"),
        ("uv", {"pyproject.toml": NEEDS_PYTEST, "uv.lock": ""}, "uv run --frozen python -m pytest"),
        ("poetry", {"pyproject.toml": NEEDS_PYTEST, "poetry.lock": ""}, "poetry run python -m"),
        ("hatch", {"pyproject.toml": HATCH}, "hatch run unit:python -m pytest"),
        ("hatch", {"pyproject.toml": f"{PYTEST}[tool.hatch.envs.hatch-test]"}, "hatch test"),
        ("hatch", {"pyproject.toml": f"{PYTEST}[tool.hatch.build]"}, "python3 -m pytest"),
        ("tox", TOX, "tox -e py"),
    ],
)
def test_without_a_virtualenv_the_projects_own_tool_runs_them(tmp_path, path, tool, files, command):
    install(path, *tool.split())
    (suite,) = suites_for(tmp_path / "shop", files)
    assert str(suite).startswith(command)


@pytest.mark.parametrize(("venv", "tools"), [(".venv", ["tox", "uv"]), (".tox/py313", [])])
def test_an_environment_that_has_pytest_is_used_as_it_is(tmp_path, path, venv, tools):
    install(path, *tools)
    install(tmp_path / "shop" / venv / "bin", "python", "pytest")
    (suite,) = suites_for(tmp_path / "shop", {**TOX, "uv.lock": "", f"{venv}/pyvenv.cfg": ""})
    assert str(suite).startswith(f"./{venv}/bin/python -m pytest")
