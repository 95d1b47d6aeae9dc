"""Which changes call for a run."""

import pytest

from tests.support.gate import BAD, GOOD, TESTS, changed, started

pytestmark = pytest.mark.once


def test_prose_runs_nothing_unless_tests_may_read_it(shop):
    shop.agent_writes("README.md", "# Carts\n")
    assert shop.stop().silent and shop.runs() == 0
    shop.agent_writes("tests/expected.md", "")
    assert shop.stop().silent and shop.runs() == 1
    assert changed(shop, ignore=["cart.py"]).silent and shop.runs() == 1


def test_what_a_background_command_changes_is_tested(shop):
    call = {"command": "python3 codemod.py", "run_in_background": True}
    shop.call("Bash", call, lambda: {"stdout": "", "backgroundTaskId": "a"})
    shop.write("cart.py", BAD)
    shop.prompt("<task-notification>codemod is done</task-notification>")
    assert "test_total" in shop.stop().reason


def test_a_green_suite_does_not_replace_a_red_one(stage):
    files = {}
    for name in ("api", "web"):
        files.update({f"{name}/setup.py": "", f"{name}/{name}_cart.py": GOOD})
        files[f"{name}/test_cart.py"] = TESTS.replace("import cart", f"import {name}_cart as cart")
    started(stage, files, max_blocks=0)
    stage.agent_writes("api/api_cart.py", BAD)
    stage.stop()
    stage.agent_writes("web/web_cart.py", f"{GOOD}# more\n")
    assert "cd api" in stage.stop().message
    stage.agent_writes("api/api_cart.py", GOOD)
    assert stage.stop().silent
