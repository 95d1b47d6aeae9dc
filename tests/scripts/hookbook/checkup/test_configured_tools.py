import os

import pytest

from common.project import Project
from hookbook.checkup import configured_tools
from tests.support.suites import suites_for
from tests.support.toolchain import FORMAT_OPTIONS, LINT_OPTIONS, count_calls, job_in, need

pytestmark = pytest.mark.once


def test_it_names_each_formatter_and_how_to_get_a_missing_one(stage, monkeypatch):
    stage.commit(
        {
            "ruff.toml": "",
            "a.py": "",
            "web/.prettierrc": "",
            "web/pnpm-lock.yaml": "",
            "web/a.ts": "",
        }
    )
    count_calls(stage, "ruff")
    monkeypatch.setenv("PATH", os.path.dirname(need("git")))
    prettier, ruff = configured_tools.formatters(job_in(stage).config, FORMAT_OPTIONS).used
    evidence = ".js: configured in web/.prettierrc"
    assert prettier == ("prettier", "web/.prettierrc", None, "pnpm add -D prettier", evidence)
    assert ruff.program == str(stage.root / "node_modules/.bin/ruff")


def test_it_says_why_a_kind_of_file_is_not_formatted(stage):
    stage.commit({"ruff.toml": "", "a.py": "a=1\n"})
    report = configured_tools.formatters(job_in(stage).config, FORMAT_OPTIONS)
    assert report == ([], [".py: 0 of 1 neighbours conform to ruff"])


def test_it_names_each_linter(stage):
    stage.commit({"pyproject.toml": "[tool.ruff]\n[tool.mypy]\n", "uv.lock": "", "src/a.py": ""})
    assert configured_tools.linters(job_in(stage).config, LINT_OPTIONS) == [
        ("mypy", "pyproject.toml", need("mypy"), "uv add --dev mypy", ""),
        ("ruff", "pyproject.toml", need("ruff"), "uv add --dev ruff", ""),
    ]


def test_what_the_doctor_is_told(tmp_path, monkeypatch):
    suites_for(tmp_path, {"api/go.mod": ""})
    monkeypatch.setenv("PATH", str(tmp_path))
    project = Project(str(tmp_path))
    lacking = "`cd api && go test -v ./...`, but go is not installed"
    assert configured_tools.suite_statuses(project) == [(False, lacking)]
    assert configured_tools.suite_statuses(project, "tox -q") == [
        (False, "`tox -q`, but tox is not installed")
    ]
    assert configured_tools.suite_statuses(project, "cd api && ./check") == [
        (True, "`cd api && ./check`")
    ]
