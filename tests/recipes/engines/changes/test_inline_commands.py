"""A skill's inline commands, whose end no event reports."""

import time
import uuid

from recipes.engines.changes import calls


def announce(session, command):
    fields = {"tool_name": "Bash", "tool_input": {"command": command}}
    session.send("PreSkillShellCommand", tool_use_id=f"{uuid.uuid4()}:preamble-0", **fields)


def test_commands_that_run_at_once_are_one_checkpoint_apart_from_the_next_batch(stage, session):
    session.prompt("/reset")
    stage.write("a", "mine\n")
    announce(session, "echo new > a")
    announce(session, "touch b")
    session.shell("echo new > a; touch b")
    assert set(session.runs("touch c")) == {"c"}
    session.undo()
    assert (stage.root / "b").exists() and not (stage.root / "c").exists()
    session.undo()
    assert stage.read("a") == "mine\n" and not (stage.root / "b").exists()


def test_a_save_while_the_model_answers_is_not_the_commands(stage, session, monkeypatch):
    session.prompt("/reset")
    announce(session, "touch made; echo new > a")
    session.shell("touch made; echo new > a")
    (call,) = calls.load(session.id)
    monkeypatch.setattr(calls, "BRIEF_SECONDS", time.time() - call.started)
    time.sleep(0.05)
    stage.write("a", "saved afterwards\n")
    session.send("Stop")
    assert session.owns("made") and not session.owns("a")


def test_a_command_that_only_reads_takes_no_snapshot(session):
    announce(session, "git status")
    assert calls.load(session.id) == []
