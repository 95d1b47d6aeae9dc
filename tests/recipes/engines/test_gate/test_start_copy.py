"""Evidence from the tree as it was when the session began."""

import pytest

from tests.support.gate import BAD, GOOD, TESTS, started, stops
from tests.support.suites import package
from tests.support.toolchain import need

pytestmark = pytest.mark.once


def test_a_test_that_fails_in_the_copy_for_another_reason_is_not_old(stage):
    needs_git = TESTS.replace("(self):\n", "(self):\n        open('.git/HEAD').close()\n", 1)
    started(stage, {"cart.py": GOOD, "test_cart.py": needs_git})
    stage.agent_writes("cart.py", BAD)
    first, _ = stops(stage)
    assert "cannot tell" in first.reason
    assert not list((stage.folder / "tmp").iterdir())


def test_a_command_that_installs_is_not_run_in_a_copy(stage):
    need("make")
    places = stage.folder / "places"
    makefile = f"test: deps\n\tpython3 -m unittest\ndeps:\n\techo install in $$PWD >> '{places}'\n"
    files = {"cart.py": GOOD, "test_cart.py": TESTS, "Makefile": makefile}
    started(stage, files, command="make test")
    stage.agent_writes("cart.py", BAD)
    assert "cannot tell" in stage.stop().reason
    assert set(places.read_text().splitlines()) == {f"install in {stage.root}"}


def test_a_workspaces_links_lead_into_the_copy(stage):
    need("node")
    test = "require('node:test')('x', () => require('assert').equal(require('@shop/api'), 1))"
    files = {
        ".gitignore": "node_modules\n",
        "package.json": package("top"),
        "api/package.json": package("@shop/api"),
        "api/index.js": "module.exports = 1",
        "a.test.js": test,
    }
    stage.write("node_modules/@shop/.keep", "")
    (stage.root / "node_modules" / "@shop" / "api").symlink_to("../../api")
    started(stage, files, command="node --test a.test.js | cat")
    stage.agent_writes("api/index.js", "module.exports = 2")
    reason = stage.stop().reason
    assert "fails: x" in reason and "cannot tell" not in reason


def test_a_resumed_session_keeps_its_start(shop):
    shop.agent_writes("cart.py", BAD)
    shop.send("SessionStart", source="resume")
    shop.prompt("Go on.")
    reason = shop.stop().reason
    assert "test_total" in reason and "cannot tell" not in reason


@pytest.mark.parametrize(("author", "blocks"), [("write", 0), ("agent_writes", 3)])
def test_the_start_is_known_when_the_recipe_is_switched_on_later(stage, author, blocks):
    stage.only("checkpoints").commit({"cart.py": GOOD, "test_cart.py": TESTS})
    stage.start()
    stage.configure("tests-must-pass", enabled=True)
    stage.prompt("Go on.")
    getattr(stage, author)("cart.py", BAD)
    stage.agent_writes("other.py", "")
    assert len(stops(stage)) == blocks + 1
