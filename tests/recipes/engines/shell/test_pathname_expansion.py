"""Braces and globs."""

from recipes.engines.shell.pathname_expansion import expand_braces, expand_glob, mask, matches
from tests.recipes.engines.shell.reading import probes


def test_two_stars_reach_any_depth_as_in_zsh(folder):
    assert probes("probe **/*.py", folder)[0].args == ["src/x.py", "src/deep/y.py"]


def test_a_quoted_wildcard_matches_only_itself():
    assert matches(mask("*"), "*")
    assert not matches(mask("*"), "a")


def test_too_many_words_are_not_listed():
    assert expand_braces("{1..5000}") is None


def test_too_many_entries_are_not_listed(folder, monkeypatch):
    monkeypatch.setattr("recipes.engines.shell.pathname_expansion.MAX_ENTRIES", 2)
    assert expand_glob("*", str(folder)) is None
