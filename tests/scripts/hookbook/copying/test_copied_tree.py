"""An update replaces the tree whole or not at all."""

import errno
from pathlib import Path

import pytest

from common import state
from hookbook.console import CommandError
from hookbook.copying import copied_tree
from hookbook.copying.copied_tree import CopiedTree
from tests.support.command_line import files_in

pytestmark = pytest.mark.once


def update(tree, register=lambda: None, meanwhile=lambda: None):
    plan = tree.plan()
    with tree.draft(plan) as draft:
        draft.write_index("")
        meanwhile()
        tree.install(draft, plan, register)


def disk_full(*arguments):
    raise OSError(errno.ENOSPC, "No space left on device")


@pytest.fixture
def tree(tmp_path):
    """A tree that holds one recipe, and is about to get a second."""
    tree = CopiedTree(tmp_path / "hooks" / "hookbook")
    tree.copied = ["audit-log"]
    update(tree)
    tree.copied = ["audit-log", "protect-secrets"]
    return tree


def fail_on_call(number, function):
    calls = []

    def wrapper(*arguments):
        calls.append(arguments)
        if len(calls) == number:
            disk_full()
        return function(*arguments)

    return wrapper


@pytest.mark.parametrize(
    "owner, function, call",
    [(state, "write_atomically", 3), (Path, "rename", 1), (Path, "rename", 2)],
)
def test_a_failure_half_way_leaves_the_old_tree(tree, monkeypatch, owner, function, call):
    before = files_in(tree.root.parent)
    monkeypatch.setattr(owner, function, fail_on_call(call, getattr(owner, function)))
    with pytest.raises(OSError, match="No space"):
        update(tree)
    assert files_in(tree.root.parent) == before


def test_settings_that_cannot_be_written_bring_the_old_tree_back(tree):
    before = files_in(tree.root.parent)
    with pytest.raises(OSError, match="No space"):
        update(tree, register=disk_full)
    assert files_in(tree.root.parent) == before


def test_a_tree_is_recovered_after_a_kill_between_the_renames(tree):
    before = files_in(tree.root.parent)
    tree.root.rename(tree.root.with_name(".hookbook.old"))
    copied_tree.recover(tree.root)
    assert files_in(tree.root.parent) == before


def test_an_edit_made_during_the_update_is_not_lost(tree):
    file = tree.recipe_file("audit-log")
    with pytest.raises(CommandError, match="changed in the meantime"):
        update(tree, meanwhile=lambda: file.write_text("# mine\n"))
    assert file.read_text() == "# mine\n"


def test_other_files_and_links_survive_an_update(tree):
    (tree.root / "README.md").write_text("Ours.\n")
    (tree.root / "notes").symlink_to("README.md")
    link = tree.root.with_name("linked")
    link.symlink_to(tree.root)
    linked = CopiedTree(link)
    linked.copied = tree.copied
    update(linked)
    assert link.is_symlink()
    assert tree.recipe_file("protect-secrets").exists()
    assert (tree.root / "notes").is_symlink()
    assert (tree.root / "notes").read_text() == "Ours.\n"


def test_with_nothing_to_write_the_folder_is_not_replaced(tree):
    update(tree)
    folder = tree.root.stat().st_ino
    update(tree)
    assert tree.root.stat().st_ino == folder
