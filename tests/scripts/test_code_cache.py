"""Hooks import from one file of compiled code, which must never make them run stale code."""

import os
import shutil

import pytest

from tests.support import own_recipes

TREE = ".claude/hooks/hookbook"


@pytest.fixture
def tree(stage):
    """A copy whose one recipe says "first", and has done so once."""
    own_recipes.write(stage, "speaker", "", Stop='return reply.message("first")')
    own_recipes.register(stage)
    assert stage.stop().message == "first"
    return stage.root / TREE


def cache_of(tree):
    [file] = tree.glob("scripts/__pycache__/hooks.*")
    return file


def reword(tree, word):
    recipe = tree / "recipes/speaker.py"
    later = recipe.stat().st_mtime + 1
    recipe.write_text(recipe.read_text().replace("first", word))
    os.utime(recipe, (later, later))


def test_it_is_used_until_the_source_changes(stage, tree):
    written = cache_of(tree).stat()
    shutil.rmtree(tree / "recipes/__pycache__")
    assert stage.stop().message == "first"
    assert not (tree / "recipes/__pycache__").exists()
    assert cache_of(tree).stat().st_ino == written.st_ino

    reword(tree, "again")
    assert [stage.stop().message for _ in range(2)] == ["again", "again"]

    (tree / "recipes/speaker.py").unlink()
    assert "No module named 'recipes.speaker'" in stage.stop().message


def test_a_copied_tree_does_not_run_the_code_of_the_original(stage, tree):
    other = shutil.copytree(tree, stage.folder / "other")
    reword(other, "other")
    (stage.root / ".claude/settings.json").unlink()  # or the other would leave it to the first
    stage.launcher = str(other / "scripts/run-hook")
    assert stage.stop().message == "other"


def test_a_damaged_file_is_made_anew(stage, tree):
    whole = cache_of(tree).read_bytes()
    half = len(whole) // 2
    for damaged in (b"", whole[:half], bytes(len(whole)), bytes(half) + whole[half:]):
        cache_of(tree).write_bytes(damaged)
        assert stage.stop().message == "first"
        assert cache_of(tree).read_bytes() != damaged


def test_a_hook_answers_where_it_cannot_be_written(stage, tree):
    cache = cache_of(tree)
    cache.unlink()
    cache.mkdir()
    assert stage.stop().message == "first"
    assert cache_of(tree) == cache, "no temporary file is left"
