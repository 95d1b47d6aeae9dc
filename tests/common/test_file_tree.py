import pytest

from common.file_tree import FileTree


def test_nothing_is_read_or_written_through_a_link(tmp_path):
    root = tmp_path.resolve()
    FileTree(str(root)).write("real/a", b"1", 0o100640)
    (root / "link").symlink_to("real")
    tree = FileTree(str(root))
    assert tree.stat("real/a").st_mode == 0o100640 and tree.stat("link/a") is None
    assert tree.read("link", tree.stat("link"), limit=0) == b"real"
    with pytest.raises(OSError, match="no longer a folder"):
        tree.write("link/new/b", b"2", 0o100644)
    tree.remove("real/a")
    assert [path.name for path in root.iterdir()] == ["link"]
