"""Made-up transcripts."""

import json
import uuid


def user(content, **fields):
    """A user's row."""
    return {"type": "user", "message": {"role": "user", "content": content}, **fields}


def used(name, tool_input, output="", error=False, **structured):
    """The two rows of a tool call and its result."""
    call = {"type": "tool_use", "id": uuid.uuid4().hex, "name": name, "input": tool_input}
    result = {"tool_use_id": call["id"], "type": "tool_result", "content": output}
    return [
        {"type": "assistant", "message": {"content": [call]}},
        user([{**result, "is_error": error}], toolUseResult=structured),
    ]


def save(stage, *rows):
    """Make the rows the session's transcript."""
    stage.transcript.write_text("".join(f"{json.dumps(row)}\n" for row in rows))


def restored(stage, *rows):
    """The notes after a compaction, from these rows or the transcript as it is."""
    if rows:
        save(stage, *rows)
    answer = stage.send("SessionStart", source="compact")
    assert not answer.stderr and not answer.message
    return answer.context


def write_rows(folder, *rows):
    """Write a transcript without a last line end, and give its path. A row may be raw bytes."""
    lines = [row if isinstance(row, bytes) else json.dumps(row).encode() for row in rows]
    file = folder / "transcript.jsonl"
    file.write_bytes(b"\n".join(lines))
    return str(file)
