import pytest

from recipes.engines.worktrees.errors import CannotAddWorktree
from tests.support.worktrees import (
    RECIPE,
    branches,
    create,
    create_in_process,
    git,
    prepare,
    remove,
)


@pytest.fixture
def stage(stage):
    return prepare(stage)


def test_names_do_not_collide_and_a_repeated_one_is_reused(stage):
    names = ["feat/login", "feat-login", "feat"]
    places = [create(stage, name) for name in names]
    beside = stage.home / "shop.worktrees"
    assert places == [beside / "feat+login", beside / "feat-login", beside / "feat"]
    assert git(stage, places[0], "status", "--short", "--branch") == "## worktree-feat+login"
    (places[0] / "app/main.py").write_text("edited\n")
    stage.configure(RECIPE, path="../elsewhere/{name}", branch="x-{name}")
    assert create(stage, "feat/login") == places[0]
    assert (places[0] / "app/main.py").read_text() == "edited\n"


def test_templates_are_anchored_at_the_main_checkout(stage):
    stage.configure(RECIPE, path="../trees/{repo} it's $HOME/{name}", branch="me/{name}")
    stage.cwd = create(stage, "one") / "app"
    place = create(stage, "fix/two")
    assert place == stage.home / "trees/shop it's $HOME/fix+two"
    assert git(stage, place, "branch", "--show-current") == "me/fix/two"
    assert remove(stage, place).silent and not place.exists()


def test_a_bad_name_is_refused(stage):
    for name in ("/x", "a/../b", "", "a+b", "$(x)", ".git"):
        with pytest.raises(CannotAddWorktree, match="cannot name a worktree"):
            create_in_process(stage, name)
    for name in ("../x", "a.lock", 5):
        answer = stage.send("WorktreeCreate", name=name)
        assert answer.code == 1 and not answer.stdout and "name" in answer.reason
    assert branches(stage) == ["main"] and not (stage.home / "shop.worktrees").exists()
