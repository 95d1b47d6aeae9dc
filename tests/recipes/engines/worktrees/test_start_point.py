import os
import shutil

import pytest

from tests.support.worktrees import RECIPE, client_settings, create, git, prepare


@pytest.fixture
def stage(stage):
    return prepare(stage)


@pytest.mark.once
def test_the_base_is_the_clients_unless_configured(stage):
    origin = str(stage.home / "origin.git")
    stage.git("clone", "--quiet", "--bare", ".", origin)
    stage.git("remote", "add", "origin", origin)
    stage.git("fetch", "--quiet")
    for subject, ref in [("pushed", "main"), ("proposed", "refs/pull/7/head"), ("local", "")]:
        stage.commit(message=subject)
        if ref:
            stage.git("push", "--quiet", "../origin.git", f"HEAD:{ref}")

    def start_of(name):
        return git(stage, create(stage, name), "log", "-1", "--format=%s")

    assert start_of("recently-fetched") == "Work"
    os.utime(stage.root / ".git/FETCH_HEAD", (0, 0))
    assert [start_of(name) for name in ("a", "pr-7", "pr-8")] == ["pushed", "proposed", "pushed"]
    assert "branch" not in stage.read(".git/config")  # so that no push goes to main
    client_settings(stage, baseRef="head")
    assert start_of("b") == "local"
    stage.configure(RECIPE, base="main~1")
    assert start_of("c") == "proposed"
    shutil.rmtree(origin)
    assert "could not be fetched" in stage.send("WorktreeCreate", name="pr-9").reason
