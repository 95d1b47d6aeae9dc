import pytest

from tests.support.worktrees import client_settings, create, git, prepare, remove


@pytest.fixture
def stage(stage):
    return prepare(stage)


def test_worktreeinclude_copies_ignored_files_only(stage):
    stage.write(".worktreeinclude", "\ufeff.env\r\n\r\ndata/\r\n!data/big\r\nplain\r\nbuild/k\r\n")
    for name in ("app/.env", "data/é a", "plain", "node_modules/m/.env", "build/k", "other.db"):
        stage.write(name, "1").chmod(0o600)
    place = create(stage)
    copied = git(stage, place, "ls-files", "-z", "--others").strip("\0").split("\0")
    assert copied == [".env", "app/.env", "build/k", "data/é a"]
    assert (place / "app/.env").stat().st_mode & 0o777 == 0o600


def test_a_shared_folder_is_linked_and_survives_removal(stage):
    shared = stage.write("node_modules/m/index.js", "1")
    client_settings(stage, symlinkDirectories=["node_modules", "../home", "absent"])
    place = create(stage)
    assert (place / "node_modules").readlink() == stage.root / "node_modules"
    assert remove(stage, place).silent and not place.exists() and shared.exists()
