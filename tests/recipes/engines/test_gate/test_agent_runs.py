"""Which of the agent's own test runs save one at Stop."""

import os
import time

import pytest

from common.config import Config
from common.context import Context
from common.events import from_payload
from recipes.engines.test_gate import agent_runs, project_files, suites
from recipes.engines.test_gate.session_changes import SessionChanges
from recipes.engines.test_gate.suite_run import SuiteRunner
from recipes.tests_must_pass import recipe
from tests.support.suites import choice_for, package

PYTEST = {"pytest.ini": "[pytest]\ntestpaths = tests", "tests/unit/test_a.py": ""}
NPM = {"package.json": package("a", "node --test")}
PASSED = "3 passed in 0.10s"


def counts(folder, files, command, output, meanwhile=lambda: None):
    choice_for(folder, files)
    call = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": "1"}
    batch = {"hook_event_name": "PostToolBatch", "tool_calls": [{**call, "tool_response": output}]}
    event = from_payload({**batch, "session_id": "a"})
    context = Context(recipe, event, Config(str(folder)))
    agent_runs.note_result(event.calls[0], str(folder), time.time(), context)
    meanwhile()
    project_files.listed.cache_clear()
    (suite,) = suites.in_project(context.project, "")
    runner = SuiteRunner(context, lambda config, folder: {})
    return agent_runs.green_run(context, suite, SessionChanges(context), runner) is not None


@pytest.mark.parametrize(
    ("files", "command", "output"),
    [
        (PYTEST, "pytest", PASSED),
        (PYTEST, "cd . && uv run python -m pytest -xq tests/ 2>&1 | tail -3", PASSED),
        (NPM, "npm test", "# pass 1\n# fail 0"),
        ({"go.mod": ""}, "go test ./...", "ok  \tshop\t0.1s"),
        ({"Cargo.toml": ""}, "cargo test", "test result: ok. 1 passed; 0 failed"),
    ],
)
def test_a_full_green_run_counts(tmp_path, files, command, output):
    assert counts(tmp_path / "shop", files, command, output)


@pytest.mark.parametrize(
    ("files", "command", "output"),
    [
        (PYTEST, "pytest tests/unit", PASSED),
        (PYTEST, "pytest -k fast", PASSED),
        (PYTEST, "pytest --lf", PASSED),
        (PYTEST, "PYTEST_ADDOPTS='-k a' pytest", PASSED),
        (PYTEST, "cd tests && pytest", PASSED),
        (PYTEST, "git stash && pytest; git stash pop", PASSED),
        (PYTEST, "pytest | tail -1", "1 failed, 2 passed in 0.10s"),
        (PYTEST, "pytest", f"Exit code 1\nCoverage is too low\n{PASSED}"),
        (PYTEST, "pytest", "Command running in background"),
        (NPM, "npm test -- a.test.js", "# pass 1\n# fail 0"),
        (NPM, "npm test | tail", "# pass 1\n# fail 0"),
        ({"Cargo.toml": "[workspace]"}, "cargo test", "test result: ok. 1 passed; 0 failed"),
    ],
)
def test_any_other_run_does_not(tmp_path, files, command, output):
    assert not counts(tmp_path / "shop", files, command, output)


def test_nor_does_one_from_before_a_change(tmp_path):
    def edit():
        file = tmp_path / "shop" / "cart.py"
        file.touch()
        os.utime(file, (time.time() + 1,) * 2)

    assert not counts(tmp_path / "shop", PYTEST, "pytest", PASSED, edit)
