"""After which calls the launcher starts no Python, and that it does after all others."""

import pytest

from common import fastjson
from common.config import Config
from common.context import Context
from common.events import from_payload
from recipes import protect_secrets
from recipes.engines.protect.masking import Masker
from recipes.engines.protect.plain_output import is_plain
from tests.support.harness import tool
from tests.support.made_up import github_token, noise

PASSWORD = noise(14)


@pytest.fixture
def project(stage):
    stage.commit({".gitignore": ".env\n", "src/app.py": "a = 1\n"})
    stage.write(".env", f"DB_PASSWORD={PASSWORD}\n")
    stage.write("app.log", f"signed in with {PASSWORD}\n")
    stage.write("token.txt", github_token())
    return stage


PLAIN = [
    "ls -la src | head -3",
    "cd src && cat app.py | grep a | wc -l",
    "find . -name '*.py' | sort | tail -5",
    "mkdir -p out && echo hello > out/a.txt",
    "cat > a.txt <<'END'\ntext\nEND",
]
MAY_HOLD_SECRETS = [
    "cat app.log",
    "cat token.txt",
    "cat *.log",
    "cat < app.log",
    "cat missing.txt",
    "head src/app.py app.log",
    "tail src/app.py",
    "grep -r signed .",
    "find . -name '*.log' -exec cat {} +",
    "cp app.log src/app.py; cat src/app.py",
    "cat app.log > /dev/stderr",
    "cat app.log >&2",
    "cp app.log /dev/stdout",
    "cp app.log /dev/fd/2",
    "sort -o /dev/stdout app.log",
    "uniq app.log /dev/stderr",
    "cut -c1- app.log",
    "nl app.log",
    "sort app.log",
    "uniq app.log",
    "grep -h -e signed app.log",
    "grep -A1 nothing app.log",
    "cat app.log > /dev/fd/2",
    "cat app.log > copy.txt; cat copy.txt",
    "{ cat; } < app.log",
    "find . -name app.log -exec cp {} /dev/stdout ';'",
    "wc --files0-from=app.log",
    "wc --files=app.log",
    "find -files0-from app.log",
    "echo hello",
    "ls $DB_PASSWORD",
    "git diff",
    "env",
    "./ls",
    "ls; npm start",
]


def test_only_output_that_is_known_to_be_plain_goes_unchecked(project):
    def judge(command):
        call = {"tool_name": "Bash", "tool_input": {"command": command}}
        event = from_payload(project.payload("PreToolUse", **call))
        context = Context(protect_secrets.recipe, event, Config(str(project.root)))
        return is_plain(event, context, lambda: Masker(context))

    assert list(filter(judge, PLAIN + MAY_HOLD_SECRETS)) == PLAIN


def events_answered(stage):
    """The event of each line in the log, which only Python writes."""
    lines = (stage.state_dir / "log" / "log.jsonl").read_bytes().splitlines()
    return [fastjson.loads(line)["event"] for line in lines]


def test_in_the_client_a_reading_call_starts_python_once(project, client):
    client.run("Hello.")  # the launcher has its note from here on
    before = len(events_answered(project))
    run = client.run(
        tool("Read", file_path=str(project.root / "src/app.py")),
        tool("Bash", command="ls src | head -3"),
        tool("Bash", command="cat app.log"),
        tool("Bash", command="echo 1 > new.txt"),
        "Done.",
    )
    assert [name for name in events_answered(project)[before:] if "Tool" in name] == [
        "PreToolUse",
        "PreToolUse",
        *("PreToolUse", "PostToolUse"),
        *("PreToolUse", "PostToolBatch"),
    ]
    assert not run.model_saw(PASSWORD)


@pytest.mark.once
def test_in_the_client_a_file_copied_to_standard_output_is_masked(project, client):
    run = client.run(
        tool("Bash", command="ls"),  # the launcher has its note from here on
        tool("Bash", command="cp app.log /dev/stdout"),
        "Done.",
    )
    assert run.model_saw("signed in with")
    assert not run.model_saw(PASSWORD)


def test_the_note_covers_one_call_as_it_was_announced(project):
    def send(event, **fields):
        """Whether Python was started. The client's JSON has no spaces."""
        before = len(events_answered(project))
        project.send_bytes(event, fastjson.dumps(project.payload(event, **fields)).encode())
        return len(events_answered(project)) > before

    def bash(command="ls", call_id="one"):
        return {"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": call_id}

    project.start()
    assert send("PreToolUse", **bash())
    assert not send("PostToolUse", **bash())
    assert not send("PostToolBatch", tool_calls=[bash()])
    assert send("PostToolUse", **bash("ls; cat app.log"))  # another hook has rewritten it
    assert send("PostToolUse", **bash(call_id="two"))
    assert send("PostToolBatch", tool_calls=[bash("make", "two"), bash()])
    for writer in ("Edit", "MultiEdit", "NotebookEdit", "Write", "Monitor", "PowerShell", "mcp__a"):
        assert send("PostToolBatch", tool_calls=[{"tool_name": writer}]), writer

    project.configure("audit-log", enabled=True)
    assert send("PreToolUse", **bash())
    assert send("PostToolUse", **bash()) and send("PostToolBatch", tool_calls=[bash()])
