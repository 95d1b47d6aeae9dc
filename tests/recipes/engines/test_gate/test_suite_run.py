"""What one run of a command amounts to."""

import pytest

from common.config import Config
from common.context import Context
from common.events import from_payload
from recipes.engines.test_gate import suites
from recipes.engines.test_gate.suite_run import SuiteRunner
from recipes.tests_must_pass import recipe

NO_TESTS = "No test files found, exiting with code"


def run_of(folder, command, **options):
    event = from_payload({"hook_event_name": "Stop", "session_id": "a"})
    context = Context(recipe, event, Config(str(folder)))
    (suite,) = suites.in_project(context.project, command)
    return SuiteRunner(context, lambda config, folder: {}).run(suite, 60, **options)


@pytest.mark.parametrize(
    ("output", "status", "outcome"),
    [
        ("# pass 2\n# fail 0", 0, "passed"),
        ("not ok 1 - total\n# pass 1\n# fail 1", 0, "failed"),
        ("1 failed, 2 passed in 0.10s", 0, "failed"),
        ("error: could not compile `shop`", 0, "failed"),
        ("sh: 1: jest: not found", 0, "unverified"),
        (f"{NO_TESTS} 1\n ELIFECYCLE  Test failed.", 1, "unverified"),
        (f"{NO_TESTS} 0\nexpected 5, got 3", 1, "failed"),
        (f"{NO_TESTS} 1\nAssertionError: 3 == 5", 1, "failed"),
    ],
)
def test_the_output_counts_beside_the_exit_status(tmp_path, output, status, outcome):
    (tmp_path / "output").write_text(f"{output}\n")
    run = run_of(tmp_path, f"cat output; exit {status}")
    assert (run.passed, bool(run.unverified)) == (outcome == "passed", outcome == "unverified")


def test_each_run_keeps_both_streams_in_order(tmp_path):
    """Cargo names a test's file on one stream, and the test on the other."""
    command = (
        "echo '  Running src/lib.rs' >&2; echo 'test a ... FAILED'; "
        "echo 'test result: FAILED. 0 passed; 1 failed'"
    )
    for keep_log in (True, False):
        assert run_of(tmp_path, command, keep_log=keep_log).report.failed == ["src/lib.rs > a"]
