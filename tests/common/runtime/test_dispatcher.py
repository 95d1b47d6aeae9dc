import json
import os

BASH = {"tool_name": "Bash", "tool_input": {"command": "ls"}}


def test_an_unknown_event_is_ignored(stage):
    assert stage.send("Tomorrow").silent


def test_a_harmless_call_imports_nothing_slow(stage):
    stage.start()
    dispatch = os.path.join(os.path.dirname(stage.launcher), "dispatch.py")
    read = {"tool_name": "Read", "tool_input": {"file_path": str(stage.root / "README.md")}}
    for event, fields in [
        ("PreToolUse", {**BASH, "tool_input": {"command": "npm test 2>&1 | tail -5"}}),
        ("PreToolUse", read),
        ("PostToolUse", BASH),
        ("PostToolBatch", {"tool_calls": [read]}),
    ]:
        payload = stage.write("../payload.json", json.dumps(stage.payload(event, **fields)))
        line = '"$1" -I -S -X importtime "$2" <"$3"'
        trace = stage.run(
            "sh", "-c", line, "sh", stage.env["HOOKBOOK_PYTHON"], dispatch, str(payload)
        )
        imported = {row.split("|")[-1].strip() for row in trace.text.splitlines()}
        assert "common.runtime.runner" in imported
        assert not imported & {"re", "json", "typing", "subprocess", "enum", "hashlib"}, event
