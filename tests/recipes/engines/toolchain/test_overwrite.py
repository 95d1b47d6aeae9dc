import os

import pytest

from recipes.engines.toolchain.overwrite import overwrite


@pytest.fixture
def file(tmp_path):
    path = tmp_path / "a.py"
    path.write_bytes(b"old text")
    return path


def test_the_owner_the_group_and_the_mode_stay(file):
    other_groups = set(os.getgroups()) - {os.getegid()}
    try:
        os.chown(file, 1234, 5678)
    except OSError:  # only root can give a file away
        os.chown(file, -1, max(other_groups, default=-1))
    file.chmod(0o750)
    before = file.stat()
    assert overwrite(str(file), b"new", expected=b"old text")
    after = file.stat()
    assert (after.st_uid, after.st_gid) == (before.st_uid, before.st_gid)
    assert (after.st_mode, file.read_bytes()) == (before.st_mode, b"new")


def test_a_hard_link_stays_one(file):
    link = file.with_name("link.py")
    os.link(file, link)
    overwrite(str(file), b"new", expected=b"old text")
    assert link.read_bytes() == b"new"


def test_a_file_that_was_saved_meanwhile_is_left(file):
    assert not overwrite(str(file), b"new", expected=b"older text")
    assert file.read_bytes() == b"old text" and os.listdir(file.parent) == ["a.py"]
