import json

import pytest

from common import state
from recipes.engines.linting import last_findings
from tests.support.gate import BAD, changed, new_session, stops

pytestmark = pytest.mark.once


def status(stage):
    done = stage.cli("status", "--json")
    return done.returncode, json.loads(done.stdout)


def test_it_fails_a_job_that_left_tests_red(shop):
    assert changed(shop).silent
    code, report = status(shop)
    assert code == 0 and report["tests"]["state"] == "green"
    shop.agent_writes("cart.py", BAD)
    assert "Tests: not verified" in shop.slash("status")
    stops(shop)
    done = shop.cli("status")
    assert done.returncode == 1 and "fails: test_cart.Cart.test_total" in done.stdout
    new_session(shop)
    code, report = status(shop)
    assert code == 0 and report["tests"]["state"] == "none"


def test_lint_findings_and_a_verdict_in_the_first_format(stage):
    assert stage.cli("status").stdout == "Tests: no verdict\nLint: no verdict\n"
    stage.start()
    last_findings.save(str(stage.root), stage.session_id, ["a.py:1: unused (ruff)"])
    outcome = {"key": "pytest .", "command": "pytest", "excused": ["a"], "no_baseline": False}
    name = f"tests-{state.safe_name(str(stage.root))}"
    state.session_store(stage.session_id).save(name, {"token": "a", "outcomes": [outcome]})
    code, report = status(stage)
    assert code == 1 and report["lint"]["findings"] == ["a.py:1: unused (ruff)"]
    assert report["tests"]["suites"][0]["already_failing"] == ["a"]
    assert "Tests: failing, but not by the agent's changes" in stage.cli("status").stdout
