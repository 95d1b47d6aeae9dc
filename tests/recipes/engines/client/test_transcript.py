import json
import os

import pytest

from recipes.engines.client import transcript
from recipes.engines.notes.session_history import History
from tests.support.sandbox import PAYLOADS, captured

SAMPLE = str(PAYLOADS / "transcript.sample.jsonl")


def user(content, **fields):
    return {"type": "user", "message": {"role": "user", "content": content}, **fields}


@pytest.fixture
def written(tmp_path):
    def write(*rows):
        lines = [row if isinstance(row, bytes) else json.dumps(row).encode() for row in rows]
        (tmp_path / "t.jsonl").write_bytes(b"\n".join(lines))
        return str(tmp_path / "t.jsonl")

    return write


def test_the_captured_transcript():
    assert History(SAMPLE).prompts == ["Add a greeting to app.py", "carry on"]
    names = [call.tool_name for _, call in transcript.tool_calls(SAMPLE)]
    assert names == ["TaskCreate", "TaskUpdate", "Write", "Edit", "Bash"]
    (task,) = transcript.open_tasks(SAMPLE)
    assert (task.id, task.subject, task.status) == ("1", "Add greeting", "in_progress")


def test_only_what_the_person_typed_is_a_prompt(written):
    skill = "<command-message>fix</command-message><command-name>/fix</command-name>"
    queued = {"type": "queued_command", "prompt": "and be quick", "commandMode": "prompt"}
    path = written(
        user([{"type": "image"}, {"type": "text", "text": "like this"}]),
        user("<task-notification>done</task-notification>"),
        user("[Request interrupted by user]"),
        user("Stop hook feedback", isMeta=True),
        user("a subagent's brief", isSidechain=True),
        user("Another Claude session sent a message:\n<teammate-message>idle</teammate-message>"),
        user("from a channel", origin={"kind": "channel"}),
        user(skill),
        user(skill + "<command-args>the login</command-args>"),
        {"type": "attachment", "attachment": queued},
        {"type": "attachment", "attachment": {**queued, "commandMode": "task-notification"}},
    )
    assert History(path).prompts == ["like this", "/fix the login", "and be quick"]


def test_tasks_follow_results(written):
    def result(**fields):
        return user([{"type": "tool_result"}], toolUseResult=fields)

    def update(**fields):
        call = {"type": "tool_use", "id": "x", "name": "TaskUpdate", "input": fields}
        return {"type": "assistant", "message": {"content": [call]}}

    path = written(
        *(result(task={"id": str(n), "subject": f"task {n}"}) for n in (1, 2, 3)),
        result(taskId="1", statusChange={"to": "completed"}),
        result(taskId="2", statusChange={"to": "deleted"}),
        update(taskId="3", subject="renamed"),
        update(taskId="3", status="completed"),  # refused, so no result follows
        result(**captured("PostToolUse.TodoWrite")["tool_response"]),
    )
    assert [task.subject for task in transcript.open_tasks(path)] == ["renamed", "Write tests"]


def test_damage_costs_only_the_damaged_row(written):
    odd = [b"\xff\xfe", b"[1]", b"", b"[" * 100_000, {"type": "user", "message": 3}, user([7])]
    too_long = user("word " * (transcript.MAX_ROW_BYTES // 4))
    path = written(*odd, too_long, user("kept"), b'{"type": "user", "mess')
    assert History(path).prompts == ["kept"]


def test_a_prompt_with_a_large_image_is_kept(written):
    image = {"type": "image", "source": {"data": "iVBO" * transcript.MAX_ROW_BYTES}}
    path = written(user([image, {"type": "text", "text": "like this"}]))
    assert History(path).prompts == ["like this"]


def test_what_is_no_file_is_empty(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    for path in ("", "a\0b", tmp_path, tmp_path / "pipe", tmp_path / "missing"):
        assert list(transcript.rows(str(path))) == []
