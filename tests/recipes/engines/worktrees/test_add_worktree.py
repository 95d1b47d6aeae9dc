import shutil

import pytest

from tests.support.worktrees import RECIPE, branches, create, git, prepare, remove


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


def test_a_filter_that_fails_in_the_worktree_does_not_stop_it(stage):
    """As with git-crypt, the filter's key lies in the main checkout's git folder."""
    stage.commit({".gitattributes": "*.locked filter=lock\n", "a.locked": "stored\n"})
    stage.write(".git/key", "made-up")
    stage.git("config", "filter.lock.smudge", 'test -f "$(git rev-parse --git-dir)/key" && cat')
    stage.git("config", "filter.lock.clean", "cat")
    stage.git("config", "filter.lock.required", "true")
    stage.cwd = create(stage)
    assert (stage.cwd / "a.locked").read_text() == "stored\n" and (stage.cwd / "app").is_dir()
    assert "A git filter failed" in stage.start().message


def test_where_the_folder_cannot_be_made_it_goes_where_the_client_would_put_it(stage):
    stage.write("../shop.worktrees", "a file is in the way")
    stage.cwd = create(stage)
    assert stage.cwd == stage.root / ".claude/worktrees/w" == create(stage)
    assert "cannot be written" in stage.start().message


def test_a_checkout_that_fails_leaves_no_folder_and_no_branch(stage):
    blob = stage.git("rev-parse", "HEAD:app/main.py")
    (stage.root / ".git/objects" / blob[:2] / blob[2:]).unlink()
    assert stage.send("WorktreeCreate", name="w").decision == "block"
    assert branches(stage) == ["main"] and not (stage.home / "shop.worktrees/w").exists()
    assert len(stage.git("worktree", "list").splitlines()) == 1
