"""Matching a command against a pattern."""

import pytest

from recipes.engines.shell.call_patterns import Call
from tests.recipes.engines.shell.reading import commands


def call(text):
    return Call(commands(text)[0])


def test_a_word_after_an_option_may_be_skipped():
    assert call("kubectl -n shop delete pod").after("delete") == ["pod"]
    assert not call("kubectl get delete").does("delete")


@pytest.mark.parametrize("text", ["git commit -m --force", "tool -- --force", "tool --force=false"])
def test_what_only_looks_like_an_option_is_none(text):
    assert not call(text).has("--force")
