"""Git aliases are read as the commands that they stand for."""

import subprocess

import pytest

from common.git import GitError
from tests.recipes.engines.shell.reading import commands


@pytest.fixture
def repository(tmp_path):
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    (tmp_path / "src").mkdir()
    with open(tmp_path / ".git/config", "a") as config:
        config.write("[alias]\nst = status -s\ntop = !probe\nlog = !probe\n")
    return tmp_path.resolve()


def test_a_git_alias_is_spelled_out(repository):
    _, inner = commands("git st a", repository)
    assert inner.argv == ["git", "status", "-s", "a"]
    assert inner.restates_via


def test_a_shell_alias_runs_at_the_top_of_the_repository(repository):
    _, inner = commands("git -C src top a", repository)
    assert (inner.argv, inner.cwd) == (["probe", "a"], str(repository))
    assert not inner.restates_via


def test_a_builtin_subcommand_is_never_an_alias(repository):
    assert len(commands("git log", repository)) == 1


def test_a_failing_git_is_recorded_and_the_rest_is_read(repository):
    (repository / ".git/config").write_text("[broken")
    alias, last = commands("git st; last", repository)
    assert isinstance(alias.lookup_error, GitError)
    assert last.script.gaps == ["git could not be asked for alias.st"]
