import pytest

from tests.recipes.engines.changes.session import Session


@pytest.fixture
def session(stage, monkeypatch):
    for name in ("GIT_CONFIG_NOSYSTEM", "CLAUDE_PROJECT_DIR"):
        monkeypatch.setenv(name, stage.env[name])
    return Session(stage)
