"""A small project with tests, in a session where tests-must-pass is on."""

import uuid

import pytest

RECIPE = "tests-must-pass"
GOOD = "total = sum\n"
BAD = "total = max\n"
WORSE = "total = min\n"
TESTS = """\
import unittest
import cart

class Cart(unittest.TestCase):
    def test_total(self):
        self.assertEqual(cart.total([2, 3]), 5)

    def test_currency(self):
        self.assertEqual(getattr(cart, "currency", "EUR"), "EUR")
"""


@pytest.fixture
def shop(stage):
    """A started session. `runs()` is how often the tests have been run."""
    tally = stage.folder / "runs"
    tally.touch()
    counted = f"{TESTS}\nwith open({str(tally)!r}, 'a') as tally:\n    tally.write('x')\n"
    stage.runs = lambda: len(tally.read_text())
    return started(stage, {"cart.py": GOOD, "test_cart.py": counted})


def started(stage, files, **options):
    """Commit the files, and start a session."""
    stage.only(RECIPE, **options).commit(files)
    stage.start()
    return stage


def changed(stage, **options):
    """The answer to Stop after a harmless change."""
    stage.configure(RECIPE, **options)
    stage.agent_writes("cart.py", f"{GOOD}# {uuid.uuid4()}\n")
    return stage.stop()


def new_session(stage):
    stage.session_id = str(uuid.uuid4())
    stage.start()


def stops(stage):
    """The answers to the agent's stops, until it is let go."""
    answers = [stage.stop()]
    while answers[-1].decision:
        answers.append(stage.stop(again=True))
    return answers
