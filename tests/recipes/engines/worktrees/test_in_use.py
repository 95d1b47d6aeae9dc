import pytest

from recipes.engines.worktrees import in_use
from tests.support.worktrees import create, prepare, process_in, remove


@pytest.fixture
def stage(stage):
    return prepare(stage)


def test_a_worktree_in_use_stays(stage):
    place = create(stage)
    with process_in(place / "app") as running:
        assert f"in use by cat (pid {running.pid})" in remove(stage, place).reason
    stage.cwd = place  # as the client starts the hook
    assert remove(stage, place).silent and not place.exists()


def test_lsof_is_understood():
    output = "p7\nczsh\nfcwd\nn/Users/a b\np12\ncnode\nfcwd\nn/\n"
    assert list(in_use.parse_lsof(output)) == [(7, "zsh", "/Users/a b"), (12, "node", "/")]
