import pytest

from tests.support.transcripts import restored, user

RECIPE = "compaction-notes"


@pytest.fixture(autouse=True)
def only_this(stage):
    stage.only(RECIPE)


def test_the_command_shows_what_would_be_restored(stage):
    assert "seen no session" in stage.cli("notes").stderr
    stage.start()
    notes = restored(stage, user("Never touch billing."))
    assert stage.cli("notes").stdout == f"{notes}\n" and notes in stage.slash("notes")
    assert stage.cli("notes", "--transcript", stage.transcript).stdout == f"{notes}\n"
    assert "is not a file" in stage.cli("notes", "--transcript", "missing").stderr
