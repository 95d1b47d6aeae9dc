import json

import pytest

from tests.support.harness import tool


@pytest.fixture
def on(stage):
    return stage.only("task-rules")


def listed(stage, number, subject, status="pending", name=""):
    task = json.dumps({"id": str(number), "subject": subject, "status": status})
    stage.write(stage.config_dir / "tasks" / (name or stage.session_id) / f"{number}.json", task)


def create(stage, subject, number=10, **fields):
    return stage.replay("TaskCreated", task_id=str(number), task_subject=subject, **fields)


def test_a_duplicate_is_refused_by_name(on):
    listed(on, 9, "Port the parser to C++")
    assert '#9, "Port the parser to C++"' in create(on, " port `parser`  to c++.").reason
    assert create(on, "Port the parser to C#").silent


def test_finished_damaged_and_newer_tasks_do_not_count(on):
    listed(on, 1, "Run the tests", "completed")
    listed(on, 2, "Run the tests")
    listed(on, 3, "Run the tests")
    on.write(on.config_dir / "tasks" / on.session_id / "0.json", "{")
    assert create(on, "Run the tests", 2).silent
    assert "#2" in create(on, "Run the tests", 3).reason


def test_a_team_shares_its_list(on):
    listed(on, 1, "Write tests", name="the-team")
    assert "#1" in create(on, "Write tests", team_name="the team").reason


def test_without_a_list_the_transcript_is_read(on):
    row = {"type": "user", "toolUseResult": {"task": {"id": "1", "subject": "Write tests"}}}
    on.transcript.write_text(json.dumps(row) + "\n")
    assert "#1" in create(on, "Write tests").reason


def test_in_the_client(client, on):
    def add(subject):
        return tool("TaskCreate", subject=subject, description="Cover app.py")

    done = tool("TaskUpdate", taskId="1", status="completed")
    turns = [[add("Write tests"), add("write the tests")], done, add("Write tests"), "Done."]
    run = client.run(*turns, env={"CLAUDE_CODE_ENABLE_TODO_TOOLS": "1"})
    results = run.tool_results()
    assert [result["is_error"] for result in results].count(True) == 1
    assert run.model_saw("is already open (pending)") and not results[-1]["is_error"]
