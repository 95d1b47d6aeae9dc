"""What the record costs, what it leaves alone, its caps, and its faults."""

import json
import os
import shutil
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from recipes.engines.changes import survey
from tests.recipes.engines.changes.session import tree

WEEK = 7 * 86400


@pytest.fixture(autouse=True)
def project(stage):
    stage.commit({"a.py": "a\n", ".gitignore": ".env\ndata/\n"})


def stored(stage):
    return {copy.read_bytes() for copy in stage.state_dir.glob("changes/v1/*/copies/*")}


def age(folder, seconds):
    for path in [folder, *folder.rglob("*")]:
        os.utime(path, (time.time() - seconds,) * 2)


def test_one_status_for_a_batch_that_may_write_and_none_for_reads(stage):
    calls, shim = stage.folder / "calls", stage.folder / "bin" / "git"
    shim.parent.mkdir()
    shim.write_text(f'#!/bin/sh\necho "$@" >> "{calls}"\nexec "{shutil.which("git")}" "$@"\n')
    shim.chmod(0o755)
    stage.only("checkpoints", "format-on-edit").start()
    stage.env["PATH"] = f"{shim.parent}{os.pathsep}{stage.env['PATH']}"
    stage.call("Read", {"file_path": str(stage.root / "a.py")}, dict)
    stage.agent_runs("ls | wc -l")
    stage.stop()
    assert not calls.exists()
    stage.agent_runs("rm a.py")
    assert len(calls.read_text().splitlines()) == 1


def test_python_starts_after_a_call_only_if_the_person_was_asked(stage):
    stage.only("checkpoints").start()
    call = {"tool_name": "Bash", "tool_input": {"command": "make"}, "tool_use_id": "one"}

    def heard():
        return stage.send_bytes("PostToolUse", b"not JSON").code == 1

    stage.send("PreToolUse", **call)
    assert not heard()
    assert stage.send("PermissionRequest", **call).silent and heard()
    stage.send("PostToolBatch", tool_calls=[call])
    assert not heard()


def test_many_processes_record_one_batch_once(stage):
    stage.only("checkpoints").start()
    call = {"tool_name": "Bash", "tool_input": {"command": "make"}, "tool_use_id": "one"}
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: stage.send("PreToolUse", **call), range(4)))
        stage.write("a.py", "made\n")
        answers = list(pool.map(lambda _: stage.send("PostToolBatch", tool_calls=[call]), range(4)))
    stage.write("mine.py", "saved after the first process was done\n")
    answers.append(stage.alone("checkpoints", "PostToolBatch", tool_calls=[call]))
    assert all(answer.silent for answer in answers)
    batch, _ = json.loads(stage.cli("checkpoints", "--json").stdout)
    assert batch["files"] == [{"path": "a.py", "change": "changed", "kept": True, "certain": True}]


def test_git_is_not_touched_and_starts_nothing(stage, session):
    ran = stage.folder / "ran"
    stage.git("clone", "-q", ".", "../stranger")
    session.cwd = stranger = stage.home / "stranger"
    (stranger / ".gitattributes").write_text("* filter=x diff=x\n")
    for key in ("core.fsmonitor", "filter.x.clean", "filter.x.smudge", "diff.x.command"):
        stage.git("-C", str(stranger), "config", key, f"touch '{ran}'; cat")
    before = tree(stranger / ".git")
    session.prompt()
    assert session.runs("echo b | tee *.py")["a.py"].before() == b"a\n"
    stage.cwd = stranger
    stage.slash("undo --diff --yes")
    assert (stranger / "a.py").read_text() == "a\n"
    assert not ran.exists() and tree(stranger / ".git") == before


def test_no_secret_is_copied_while_checkpoints_is_off(stage, session):
    stage.configure("checkpoints", enabled=False)
    for path in (".env", "deploy.pem", "data/rows.csv"):
        stage.write(path, "secret")
    session.prompt()
    assert session.runs("cat .env deploy.pem | wc -c > a.py")["a.py"].before() == b"a\n"
    assert b"secret" not in stored(stage) and not session.said


def test_too_many_files_are_left_out_and_named(stage, session, monkeypatch):
    monkeypatch.setattr(survey, "MOST_UNTRACKED", 5)
    for number in range(9):
        stage.write(f"dump/{number}", "x")
    stage.write("notes", "mine")
    session.prompt()
    assert "dump/ (over 5 untracked files)" in session.cli("checkpoints")[1]
    session.runs("rm notes dump/0 dump/1")
    session.undo()
    assert stage.read("notes") == "mine" and len(os.listdir(stage.root / "dump")) == 9


def test_the_oldest_copies_go_when_the_store_is_full(stage, session):
    stage.configure("checkpoints", max_store_mb=1)
    stage.write("notes", "mine")
    session.prompt()
    for letter in "abcde":
        session.writes("big", letter * 400_000)
    assert {data[:1] for data in stored(stage)} == {b"m", b"d", b"e"}


def test_old_copies_go_and_so_do_projects_that_are_no_longer_used(stage, session):
    stage.write("notes", "old")
    session.prompt()
    stage.git("clone", "-q", ".", "../other")
    session.cwd = stage.home / "other"
    session.writes("x", "in the other project")
    age(stage.state_dir / "changes", WEEK + 60)
    session.cwd, session.id = stage.root, "a week later"
    stage.write("notes", "new")
    session.send("SessionStart", source="startup")
    assert stored(stage) == {b"new"}


@pytest.mark.parametrize(
    "damage", [b"", b"\xff{", b"[1]", b'{"version":2}', b'{"version":1,"looked":1,"files":3}']
)
def test_a_damaged_store_is_started_afresh(stage, session, damage):
    session.prompt()
    session.writes("a.py", "1\n")
    session.begin("Bash", command="make")
    for file in (stage.state_dir / "changes").rglob("*"):
        if file.is_file():
            file.write_bytes(damage)
    assert not session.owns("a.py") and session.token
    session.prompt()
    assert session.token
    session.writes("a.py", "2\n")
    session.undo()
    assert stage.read("a.py") == "1\n"


def test_a_store_that_cannot_be_written_is_named_once(stage, session):
    (stage.state_dir / "changes").write_text("not a folder")
    session.prompt()
    assert session.writes("a.py", "1\n") == {} and not session.owns("a.py")
    assert session.token != session.token
    assert len(session.said) == 1 and "not being recorded" in session.said[0]


def test_without_git_named_files_are_still_recorded(stage, session, monkeypatch):
    session.prompt()
    monkeypatch.setenv("PATH", str(stage.folder))
    assert session.writes("a.py", "1\n")["a.py"].before() == b"a\n"
    assert "git could not be started" in session.said[0]
