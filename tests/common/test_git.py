import os

import pytest

from common import git


def test_status_of_each_kind_of_path(stage):
    stage.commit({".gitignore": "out/\n", "a b.txt": "1", "gone": "1"})
    stage.write("a b.txt", "2")
    stage.write("new\nline é", "")
    stage.write("out/x", "")
    stage.git("mv", "gone", "moved")
    found = git.status(str(stage.root), ignored="matching")
    assert (found.head, found.branch) == (stage.git("rev-parse", "HEAD"), "main")
    assert {e.path: (e.kind, e.staged + e.unstaged, e.head_mode) for e in found.entries} == {
        "a b.txt": ("changed", ".M", "100644"),
        "gone": ("changed", "D.", "100644"),
        "moved": ("changed", "A.", ""),
        "new\nline é": ("untracked", "..", ""),
        "out/": ("ignored", "..", ""),
    }


def test_asking_runs_nothing_and_writes_nothing(stage):
    stage.commit({".gitattributes": "*.txt filter=x diff=x\n", "a.txt": "1\n"})
    marker = stage.folder / "ran"
    for key in ("core.fsmonitor", "filter.x.clean", "diff.x.textconv", "diff.external"):
        stage.git("config", key, f"touch '{marker}'; cat")
    stage.write("a.txt", "2\n")
    os.utime(stage.root / "README.md", (1, 1))
    index = (stage.root / ".git" / "index").read_bytes()
    assert [entry.path for entry in git.status(str(stage.root)).entries] == ["a.txt"]
    assert b"+2" in git.git(str(stage.root), "diff")
    assert not marker.exists()
    assert (stage.root / ".git" / "index").read_bytes() == index
    git.status(str(stage.root), trusted=True)
    assert marker.exists()


def test_a_missing_git_is_an_error_that_says_so(stage, monkeypatch):
    monkeypatch.setenv("PATH", str(stage.folder))
    with pytest.raises(git.GitError, match="could not be started"):
        git.status(str(stage.root))


def test_a_conflict_gives_our_side_as_head(stage):
    stage.git("switch", "-qc", "theirs")
    stage.commit({"README.md": "theirs\n"})
    stage.git("switch", "-q", "main")
    stage.commit({"README.md": "ours\n"})
    stage.run("git", "merge", "theirs", check=False)
    (entry,) = git.status(str(stage.root)).entries
    assert (entry.kind, entry.path, entry.staged + entry.unstaged) == (
        "unmerged",
        "README.md",
        "UU",
    )
    assert (entry.head_mode, entry.index_id) == ("100644", "")
    assert entry.head_id == stage.git("rev-parse", "HEAD:README.md")
