"""What the record costs, what it leaves alone, its caps, and its faults."""

import json
import os
import shlex
import shutil
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from recipes.engines.changes import survey
from recipes.engines.changes.snapshot import Snapshot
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


def test_two_git_calls_for_a_call_that_may_write_and_none_for_reads(stage):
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
    assert len(calls.read_text().splitlines()) == 2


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
    call = {"tool_name": "Bash", "tool_input": {"command": "touch a.py"}, "tool_use_id": "one"}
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
    monkeypatch.setattr(survey, "MAX_LISTED", 5)
    for number in range(9):
        stage.write(f"dump/{number}", "x")
    stage.write("notes", "mine")
    session.prompt()
    assert "some of dump/ (over 5 changed files)" in session.cli("checkpoints")[1]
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


@pytest.mark.parametrize("command", ["./tidy", "make test"])
def test_work_that_a_program_takes_is_announced_with_a_command_that_works(stage, session, command):
    stage.write("my draft.md", "a week of thinking\n")
    stage.write("a.py", "an hour\n")
    session.prompt()
    session.runs("echo more >> a.py")
    assert not session.said
    before = tree(stage.root)
    call = session.begin("Bash", command=command)
    session.shell("git clean -fdq && git checkout -q .")
    session.end(call)
    assert "my draft.md" in session.said[0] and "a.py" in session.told_model
    for line in session.said[0].splitlines():
        words = shlex.split(line.partition("To bring it back: ")[2])
        session.undo(*words[words.index("undo") + 1 :])
    assert tree(stage.root) == before


def test_moving_stashing_or_naming_the_persons_work_is_no_news(stage, session):
    stage.write("draft.md", "mine\n")
    session.prompt()
    for command in (
        "git stash -qu",
        "git stash pop -q",
        "ls d* | xargs -I% mv % moved",
        "rm moved",
    ):
        session.runs(command)
    assert not session.said


def test_overwriting_a_file_that_has_no_copy_is_said(stage, session):
    stage.configure("checkpoints", max_file_mb=1)
    stage.write("labels.csv", "1,labelled\n" * 100_000)
    session.prompt()
    assert session.is_stopped("cat > labels.csv <<EOF\na\nEOF")
    assert session.is_stopped(tool="Write", file_path=str(stage.root / "labels.csv"))
    session.runs("sed -i '2,$d' labels.csv")
    assert len(session.said) == 1 and "labels.csv was replaced" in session.said[0]


def test_writing_over_a_secret_asks_unless_the_agent_made_it(stage, session):
    session.prompt()
    session.writes(".env", "A=made-up\n")
    assert not session.is_stopped(tool="Write", file_path=str(stage.root / ".env"))
    stage.write(".env", "A=mine\n")
    assert session.is_stopped(tool="Write", file_path=str(stage.root / ".env"))


def test_what_the_guard_lets_go_from_a_doubtful_folder_comes_back(stage, session):
    stage.commit({".gitignore": "/out/\n/bin/\n"})
    for number in range(survey.MAX_IN_IGNORED_FOLDER + 10):
        stage.write(f"out/{number}.json", f"[{number}]\n")
    stage.write("bin/deploy.sh", "echo\n")
    before = tree(stage.root)
    session.prompt()
    assert session.is_stopped("git clean -fdx") and not session.is_stopped("rm -rf out bin")
    session.runs("rm -rf out bin")
    session.undo()
    assert tree(stage.root) == before


def test_a_copy_onto_the_top_of_the_project_records_nothing_outside_it(stage, session):
    stage.write("../template/new.txt", "new\n")
    session.prompt()
    session.runs("cp -R ../template/. .")
    assert list(Snapshot.load(str(stage.root), session.id).files) == ["new.txt"]
