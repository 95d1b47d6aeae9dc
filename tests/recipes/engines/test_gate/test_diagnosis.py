"""Tests that fail while the person works beside the agent."""

import pytest

from tests.support.gate import BAD, GOOD, TESTS, WORSE, started

pytestmark = pytest.mark.once

NOT_THE_AGENTS = "Broken by changes that are not the agent's, so not blocking: "
GAP = "\n\n\n"  # between two changes that are to merge
TAX_TEST = TESTS.replace("import cart", "import tax as cart").replace("test_total", "test_tax")


def next_turn(stage, path, text):
    """The answer to Stop, in a turn in which the agent writes a file."""
    stage.prompt("Go on.")
    stage.agent_writes(path, text)
    return stage.stop()


def test_the_person_hears_once_of_what_they_broke_and_the_agent_of_its_own(shop):
    shop.agent_writes("cart.py", f"{GOOD}{GAP}# the agent's\n")
    shop.write("cart.py", f"{BAD}{GAP}# the agent's\n")  # after the turn's last call
    answer = shop.stop()
    assert not answer.decision and f"{NOT_THE_AGENTS}test_cart.Cart.test_total" in answer.message
    shop.write("cart.py", f"{WORSE}{GAP}# the agent's\n")
    hides_it = f"{WORSE}{GAP}total = sum\ncurrency = 'USD'\n"
    assert next_turn(shop, "cart.py", hides_it).reason.endswith(": test_cart.Cart.test_currency")
    assert next_turn(shop, "cart.py", f"{WORSE}{GAP}# more\n").silent
    shop.write("cart.py", GOOD)
    assert "test_total" in next_turn(shop, "cart.py", BAD).reason


def test_the_person_may_break_what_the_agent_has_added(shop):
    shop.agent_writes("test_tax.py", TAX_TEST)
    assert next_turn(shop, "tax.py", GOOD).silent
    (shop.root / "tax.py").rename(shop.root / "duty.py")
    answer = next_turn(shop, "other.py", "")
    assert not answer.decision and NOT_THE_AGENTS in answer.message


def test_a_failure_without_names_can_be_the_persons_too(stage):
    started(stage, {"a.txt": "ok", "b.txt": "ok"}, command="grep -q ok a.txt && grep -q ok b.txt")
    stage.write("a.txt", "")
    answer = next_turn(stage, "c.txt", "")
    assert not answer.decision and NOT_THE_AGENTS in answer.message
    assert next_turn(stage, "b.txt", "").decision == "block"


def test_the_persons_syntax_error_hides_nothing_of_the_agents(stage):
    started(stage, {"cart.py": GOOD, "tax.py": GOOD, "test_tax.py": f"import cart\n{TAX_TEST}"})
    stage.write("cart.py", "total = (\n")
    assert next_turn(stage, "tax.py", BAD).decision == "block"


def test_the_persons_new_test_may_show_a_fault_of_the_agents(shop):
    assert next_turn(shop, "tax.py", BAD).silent
    shop.write("test_tax.py", TAX_TEST)
    assert "test_tax" in next_turn(shop, "tax.py", WORSE).reason


def test_the_persons_harmless_edit_of_the_same_file_excuses_nothing(shop):
    shop.agent_writes("cart.py", BAD)
    shop.write("cart.py", f"{BAD}{GAP}# the person's\n")
    assert shop.stop().decision == "block"
