import pytest

from tests.support.command_line import (
    GUARD,
)

pytestmark = pytest.mark.once


def test_with_nothing_wrong_it_says_so_and_changes_nothing(stage):
    done = stage.only(GUARD).cli("doctor")
    assert done.returncode == 0 and done.stdout.endswith("No problem found.\n")
    assert "not installed. No recipe runs here" in done.stdout and "\x1b" not in done.stdout
    assert "answered 4 events as it should" in done.stdout
    assert stage.git("status", "--porcelain", "--ignored") == ""
    assert "No problem found" in stage.slash("doctor")
