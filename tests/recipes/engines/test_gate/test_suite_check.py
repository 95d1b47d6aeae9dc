"""Flaky tests, old failures, hangs and slow suites."""

import pytest

from tests.support.gate import BAD, GOOD, TESTS, WORSE, changed, new_session, started, stops
from tests.support.suites import package
from tests.support.toolchain import need

pytestmark = pytest.mark.once

SLEEPS = f"{GOOD}import time\ntime.sleep(600)\n"


def test_a_flaky_test_is_reported_and_does_not_block(shop):
    marker = str(shop.folder / "warm")
    cold = f"import os\ntotal = sum if os.path.exists({marker!r}) else max\nopen({marker!r}, 'w')\n"
    shop.agent_writes("cart.py", cold)
    answer = shop.stop()
    assert not answer.decision and "Flaky, so not blocking: test_cart.Cart" in answer.message
    assert shop.runs() == 2


def test_a_failure_on_another_branch_excuses_nothing(stage):
    stage.commit({"cart.py": GOOD, "test_cart.py": TESTS})
    stage.git("switch", "--quiet", "--create", "spike")
    started(stage, {"cart.py": BAD})
    stage.agent_runs("git switch --quiet main")
    stage.agent_writes("cart.py", WORSE)
    answer = stage.stop()
    assert answer.decision == "block" and "already failing" not in answer.reason


@pytest.mark.parametrize("fixer", ["agent", "person"])
def test_a_failure_from_before_a_fix_excuses_nothing(stage, fixer):
    started(stage, {"cart.py": BAD, "test_cart.py": TESTS})
    stage.agent_writes("other.py", "")
    assert "Already failing" in stage.stop().message
    if fixer == "agent":
        assert changed(stage).silent
    else:
        stage.write("cart.py", GOOD)
    stage.prompt("Go on.")
    stage.agent_writes("cart.py", WORSE)
    assert stage.stop().decision == "block"


def test_a_suite_that_used_to_finish_and_hangs_is_red(shop):
    shop.configure("tests-must-pass", timeout=3)
    shop.agent_writes("cart.py", SLEEPS)
    answers = stops(shop)
    assert "hangs" in answers[0].reason and len(answers) == 4
    shop.agent_writes("other.py", "")
    assert "hangs" in shop.stop().message and shop.runs() == 1  # only the copy got that far


def test_a_suite_that_cannot_finish_is_paid_for_once(shop):
    tally = shop.folder / "starts"
    first = changed(shop, command=f"test -d .git && printf x >> '{tally}'; sleep 60", timeout=0.3)
    assert not first.decision and 'Raise the option "timeout"' in first.message
    second = changed(shop)
    assert "Not verified" in second.message and "Raise" not in second.message
    new_session(shop)
    assert "Raise" in changed(shop).message and tally.read_text() == "x"
    changed(shop, timeout=0.5)
    assert tally.read_text() == "xx"


def test_a_slow_suite_runs_whole_only_before_a_push(stage):
    hidden_use = "def test_max():\n    assert 'max' not in open('cart' + '.py').read()\n"
    files = {"cart.py": GOOD, "test_cart.py": TESTS, "test_text.py": hidden_use, "pytest.ini": ""}
    assert changed(started(stage, files, slow_after=0)).silent
    stage.agent_writes("cart.py", f"{GOOD}# max\n")
    assert stage.stop().silent
    assert "./test_cart.py` passes" in stage.cli("status").stdout
    answer = stage.propose("git push")
    assert answer.decision == "ask" and "test_max" in answer.reason


def test_related_tests_that_do_not_load_get_their_scripts_earlier_steps(stage):
    need("node")
    script = "node prepare.js && node slow.js && vitest run && node a.js build && node b.js build"
    files = {
        ".gitignore": "node_modules\nready\n",
        "package.json": package("shop", script),
        "prepare.js": "require('fs').writeFileSync('ready', '')",
        "slow.js": "process.exit(1)",
    }
    vitest = "#!/bin/sh\ntest -e ready && test $1 = related && echo '  Tests  1 passed (1)'\n"
    stage.write("node_modules/.bin/vitest", vitest).chmod(0o755)
    started(stage, files).agent_writes("cart.js", "")
    assert stage.stop().silent and (stage.root / "ready").exists()
