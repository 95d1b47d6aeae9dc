import os
import stat
from concurrent.futures import ThreadPoolExecutor

import pytest

from common import state


def test_state_is_private_whatever_the_umask():
    before = os.umask(0)
    try:
        state.session_store("s").save("doc", {"a": 1})
    finally:
        os.umask(before)
    for folder, _, files in os.walk(state.path()):
        assert stat.S_IMODE(os.stat(folder).st_mode) == 0o700
        assert all(stat.S_IMODE(os.stat(f"{folder}/{f}").st_mode) == 0o600 for f in files)
    assert state.session_store("s").load("doc") == {"a": 1}


@pytest.mark.parametrize("content", [b"", b"{", b"[]", b"\xff", b'{"version": 2, "a": 1}'])
def test_a_damaged_or_foreign_document_reads_as_empty(content):
    store = state.session_store("s")
    state.write_atomically(store.path("doc.json"), content)
    assert store.load("doc") == {}


def test_any_session_id_is_one_name_of_its_own():
    ids = ["", ".", "..", "../../x", "a/b", "a_b", "a\0b", "\udc80", "x" * 5000, "x" * 5001]
    for session in ids:
        state.session_store(session).save("doc", {})
    assert len(os.listdir(state.path("sessions"))) == len(ids)
    assert sorted(os.listdir(state.path())) == [".gitignore", "sessions"]


def test_a_lock_loses_no_update_and_a_claim_has_one_winner():
    store = state.session_store("s")

    def work(_):
        with store.lock("doc", timeout=60):
            store.save("doc", {"n": store.load("doc").get("n", 0) + 1})
        return store.claim("first")

    with ThreadPoolExecutor(20) as pool:
        assert sum(pool.map(work, range(20))) == 1
    assert store.load("doc") == {"n": 20}


def test_only_long_unused_sessions_and_caches_are_pruned():
    for session in ("old", "recent", "resumed"):
        state.session_store(session).save("doc", {})
    for session in ("old", "resumed"):
        os.utime(state.session_store(session).path(), (1, 1))
    for project in ("left", "live"):
        state.cache_store(project).save("doc", {})
    os.utime(state.cache_store("left").path(), (1, 1))
    state.prune_sessions("resumed")
    assert os.listdir(state.path("cache")) == ["live"]
    assert sorted(os.listdir(state.path("sessions"))) == ["recent", "resumed"]
