import pytest

from recipes.engines.changes import calls
from tests.recipes.engines.changes.session import Session


@pytest.fixture
def session(stage, monkeypatch):
    for name in ("GIT_CONFIG_NOSYSTEM", "CLAUDE_PROJECT_DIR"):
        monkeypatch.setenv(name, stage.env[name])
    monkeypatch.setattr(calls, "BRIEF_SECONDS", 60)  # however busy the machine is
    return Session(stage)
