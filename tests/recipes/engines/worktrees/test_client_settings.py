import json

import pytest

from tests.support.worktrees import (
    client_settings,
    create,
    prepare,
)


@pytest.fixture
def stage(stage):
    return prepare(stage)


@pytest.mark.once
def test_started_in_a_subfolder_it_reads_the_settings_that_the_client_does(stage):
    stage.commit({"docs/page": "", "lib/code": ""})
    client_settings(stage, sparsePaths=["docs"])
    stage.write(".claude/settings.local.json", json.dumps({"worktree": {"sparsePaths": ["lib"]}}))
    stage.env["CLAUDE_PROJECT_DIR"] = str(stage.root / "app")
    assert [folder.name for folder in create(stage).iterdir() if folder.is_dir()] == ["lib"]
