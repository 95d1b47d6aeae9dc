import pytest

from tests.support.command_line import GUARD


@pytest.fixture
def stage(stage):
    """With one recipe on, so that the doctor has only one scenario to play."""
    return stage.only(GUARD)
