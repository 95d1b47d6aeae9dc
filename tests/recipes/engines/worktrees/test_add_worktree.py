import shutil

import pytest

from tests.support.worktrees import RECIPE, create, git, prepare, remove


@pytest.fixture
def stage(stage):
    return prepare(stage)


@pytest.mark.once
def test_refusals_name_the_cause(stage):
    mine = stage.write("../shop.worktrees/taken/notes", "mine")
    assert "is no worktree of" in stage.send("WorktreeCreate", name="taken").reason
    assert mine.read_text() == "mine"
    stage.configure(RECIPE, base="nowhere")
    assert '"nowhere" is no branch' in stage.send("WorktreeCreate", name="w").reason
    stage.configure(RECIPE, base="")
    stage.git("checkout", "--quiet", "--orphan", "new")
    assert "no commit yet" in stage.send("WorktreeCreate", name="w").reason
    stage.cwd = stage.home
    assert "not in a git repository" in stage.send("WorktreeCreate", name="w").reason


def test_a_creation_that_was_cut_short_is_finished(stage):
    stage.git("worktree", "add", "--quiet", "--no-checkout", "../shop.worktrees/w")
    place = create(stage)
    assert git(stage, place, "status", "--short") == "" and (place / ".env").exists()
    shutil.rmtree(place)
    assert (create(stage) / "app/main.py").exists()


@pytest.mark.once
def test_a_bare_repository_with_worktrees(stage):
    stage.git("clone", "--quiet", "--bare", ".", "../store.git")
    git(stage, "../store.git", "worktree", "add", "--quiet", "../main", "main")
    stage.cwd = stage.home / "main"
    stage.env["CLAUDE_PROJECT_DIR"] = str(stage.cwd)
    stage.write("../main/.env", "KEY=1\n")
    place = create(stage)
    assert place == stage.home / "store.worktrees/w" and (place / ".env").exists()
    assert remove(stage, place).silent and not place.exists()
