import time

import pytest

from common.config import Config
from recipes.engines.changes import listing
from tests.recipes.engines.changes.session import Session


@pytest.fixture
def root(stage):
    stage.commit({"app.py": "1\n"})
    return str(stage.root)


@pytest.fixture
def early_answer(stage, monkeypatch):
    """A git whose first run lists only early.txt, and is the real one from then on."""
    flag = stage.folder / "has-run"
    real = stage.need("git")
    script = f"""#!/bin/sh
[ ! -e '{flag}' ] || exec '{real}' "$@"
printf '? early.txt\\0'
: >'{flag}'
"""
    stage.write("../bin/git", script).chmod(0o755)
    monkeypatch.setenv("PATH", str(stage.home / "bin"), prepend=":")
    return flag


def listed(root, since=0):
    entries = []
    listing.status(root, entries.append, trusted=True, since=since)
    return [entry.path for entry in entries]


def wait_for(file):
    while not file.exists():
        time.sleep(0.001)


def test_an_early_listing_is_used_once(root, early_answer, monkeypatch):
    monkeypatch.setattr(listing, "_MAX_AGE_NS", 10**12)
    with listing.EarlyListing(root):
        assert [listed(root), listed(root)] == [["early.txt"], []]


def test_one_from_before_the_last_snapshot_is_not_used(stage, root, early_answer, monkeypatch):
    monkeypatch.setattr(listing, "_MAX_AGE_NS", 10**12)
    with listing.EarlyListing(root):
        wait_for(early_answer)
        stage.write("app.py", "2\n")
        assert listed(root, since=time.time_ns()) == ["app.py"]


def test_one_that_had_to_wait_misses_no_save(stage, root, early_answer):
    with listing.EarlyListing(root):
        wait_for(early_answer)
        time.sleep(0.1)
        stage.write("app.py", "2\n")
        assert listed(root) == ["app.py"]


def test_one_that_is_not_used_is_not_left_for_a_later_snapshot(root, early_answer):
    with listing.EarlyListing(root):
        wait_for(early_answer)
    assert listed(root) == []


def test_a_session_in_a_submodule_runs_no_filter_of_the_repository_around_it(stage, monkeypatch):
    stage.commit({".gitattributes": "*.txt filter=mark\n", "notes.txt": "1\n"})
    stage.git("clone", "-q", ".", "../library")
    stage.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", "../library", "lib")
    mark = stage.folder / "filter-ran"
    stage.git("config", "filter.mark.clean", f": >'{mark}'; cat")
    stage.write("notes.txt", "2\n")
    inner = str(stage.root / "lib")
    monkeypatch.setattr(listing, "_MAX_AGE_NS", 10**12)
    monkeypatch.setattr(Session, "config", Config(inner, inner))
    session = Session(stage)
    session.cwd = stage.root / "lib"
    assert list(session.writes("new.py", "1\n")) and not mark.exists()
