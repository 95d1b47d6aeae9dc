import re

import pytest

from common.project import Project
from recipes.engines.worktrees import remove_worktree
from recipes.engines.worktrees.errors import WorktreeKept
from tests.support.worktrees import (
    RECIPE,
    branches,
    create,
    create_in_process,
    git,
    prepare,
    remove,
)

CONFLICT_WITHOUT_AN_OPERATION = (
    "echo a > README.md; git stash -q; echo b > README.md; git commit -qam b; ! git stash pop -q"
)


@pytest.fixture
def stage(stage):
    return prepare(stage)


@pytest.mark.once
@pytest.mark.parametrize(
    ("work", "reason"),
    [
        ("echo 2 > app/main.py", "uncommitted changes in app/main.py"),
        ("git config status.showUntrackedFiles no; touch new", "uncommitted changes in new"),
        ("git update-index --assume-unchanged README.md; echo > README.md", "in README.md"),
        ("git update-index --skip-worktree README.md; echo > README.md", "in README.md"),
        ("echo 2 > app/main.py; git add app; echo 1 > app/main.py", "changes in app/main.py"),
        ("git mv README.md 'read me'", "uncommitted changes in README.md, read me"),
        ("touch new; git add -N new", "uncommitted changes in new"),
        ("touch a b c d e", "uncommitted changes in a, b, c and 2 more"),
        (CONFLICT_WITHOUT_AN_OPERATION, "uncommitted changes in README.md"),
        ("echo KEY=2 > .env", "cannot be rebuilt: .env"),
        ("rm ../../shop/.env", "cannot be rebuilt: .env"),
        ("mkdir build; echo 1 | tee build/a.js build/dev.db", "cannot be rebuilt: build/dev.db"),
        ("mkdir data; echo 1 > data/upload.csv", "cannot be rebuilt: data/upload.csv"),
        ("mkdir -p data/target; echo 1 > data/target/y.csv", "rebuilt: data/target/y.csv"),
        (
            "mkdir bin; echo 1 | tee bin/a bin/a.local; git add bin; git commit -qm x",
            ": bin/a.local",
        ),
        ("mkdir build; echo 1 > build/model.pt", "cannot be rebuilt: build/model.pt"),
        (
            "touch setup.py; git add .; git commit -qm x; mkdir build; echo 1 > build/notes.md",
            "cannot be rebuilt: build/notes.md",
        ),
        ("git init -q build/clone", "cannot be rebuilt: build/clone/"),
        ("git init -q build/src/lib; touch build/pyvenv.cfg", "rebuilt: build/src/lib/"),
        ("git checkout -q --detach; git commit -qm x --allow-empty", "detached HEAD"),
        ("git bisect start", "bisect is in progress"),
        ("git worktree lock --reason mine .", "locked (mine)"),
        ("git clone -q . lib; git add lib; git commit -qm x", "submodules"),
        ("echo damaged > $(git rev-parse --git-dir)/index", "could not be checked"),
    ],
)
def test_removal_keeps_work(stage, work, reason):
    place = create_in_process(stage)
    stage.run("sh", "-ec", f'cd "$0"; {work}', str(place))
    before = sorted(place.rglob("*"))
    with pytest.raises(WorktreeKept, match=re.escape(reason)):
        remove_worktree.remove_for_client(Project(str(stage.root)), str(place))
    assert sorted(place.rglob("*")) == before and "worktree-w" in branches(stage)


def test_build_output_and_an_outdated_copy_are_no_reason_to_stay(stage):
    place = create(stage)
    stage.write(".env", "KEY=newer\n")
    for name in ("build/a.js", "node_modules/m/test.key", "build/c/CACHEDIR.TAG", "build/c/x.db"):
        stage.write(str(place / name), "built")
    for name in ("app/build/lib/a.js", "removed-package/build/a.js", "data/.ruff_cache/a"):
        stage.write(str(place / name), "built")
    assert remove(stage, place).silent and not place.exists() and branches(stage) == ["main"]
    assert remove(stage, place).silent


def test_a_branch_with_its_own_commits_stays_and_is_picked_up_again(stage):
    place = create(stage)
    git(stage, place, "commit", "--quiet", "--allow-empty", "--message", "only here")
    assert remove(stage, place).silent and not place.exists()
    assert git(stage, create(stage), "log", "-1", "--format=%s") == "only here"


def test_only_a_branch_that_it_made_is_deleted(stage):
    stage.git("branch", "release")
    stage.configure(RECIPE, branch="{name}")
    assert remove(stage, create(stage, "release")).silent
    assert branches(stage) == ["main", "release"]


def test_nothing_but_a_linked_worktree_is_removed(stage):
    for path in (stage.root, stage.root / "app", stage.home, "", "app"):
        assert remove(stage, path).code == 1
    assert (stage.root / "app/main.py").exists()
