"""Matching a command against a pattern."""

import pytest

from recipes.engines.shell.call_patterns import PatternCall, fits
from tests.recipes.engines.shell.reading import commands


def call(text):
    return PatternCall(commands(text)[0])


def test_a_word_after_an_option_may_be_skipped():
    assert call("kubectl -n shop delete pod").after("delete") == ["pod"]
    assert not call("kubectl get delete").does("delete")


@pytest.mark.parametrize("text", ["git commit -m --force", "tool -- --force", "tool --force=false"])
def test_what_only_looks_like_an_option_is_none(text):
    assert not call(text).has("--force")


@pytest.mark.parametrize(
    "pattern, command, rest",
    [
        ("delete", "kubectl -n shop delete ns a", ["ns", "a"]),
        ("delete", "kubectl get delete", None),
        ("delete", "kubectl --context=a get delete", None),
        ("... delete", "gcloud beta sql instances delete a", ["a"]),
        ("* delete-*", "aws rds delete-db", []),
        ("down -v|--volumes", "compose down -tv", []),
        ("down -v", "compose down -- -v", None),
        ("rm --force", "tool rm --force=false", None),
        ("scale --replicas=0", "kubectl scale --replicas=10", None),
        ("sync !-n", "rclone sync -n a b", None),
    ],
)
def test_the_notation(pattern, command, rest):
    assert call(command).after(pattern) == rest


def test_wildcards():
    assert fits("a*b*c|x", "a-b-c") and fits("*", "") and not fits("ab*b", "ab")


@pytest.mark.parametrize(
    "text, skips_hooks",
    [
        ("git commit -nm x", True),
        ("git -C app commit -anmnote", True),
        ("git commit -mnote", False),
        ("git commit -m x -uno", False),
        ("git commit -am -n", False),
        ("git commit -m'no more'", False),
    ],
)
def test_an_attached_value_is_no_cluster(text, skips_hooks):
    assert call(text).does("commit --no-verify|-n") == skips_hooks


def test_a_sure_value_matches_only_after_its_option():
    assert call("git checkout -b main").does("checkout -b main")
    assert not call("kubectl -n delete get pods").does("delete")
