import json
import shutil
import subprocess
import sys
import time

import pytest

from tests.support.missing import unavailable
from tests.support.sandbox import ROOT

pytestmark = pytest.mark.once

FILE_CLOCK_TICK = 1.1 if sys.platform == "darwin" else 0.05


@pytest.fixture
def python_starts(stage):
    """A function that says how often the launcher has started Python."""
    python = stage.env["HOOKBOOK_PYTHON"]
    tally = stage.folder / "tally"
    wrapper = stage.write("../python", f"#!/bin/sh\necho >>'{tally}'\nexec '{python}' \"$@\"\n")
    wrapper.chmod(0o755)
    (stage.state_dir / "python.v1").write_text(f"{python}\n{wrapper}\n")
    return lambda: len(tally.read_text())


def test_no_python_starts_for_an_event_that_nothing_wants(stage, python_starts):
    stage.only()
    time.sleep(FILE_CLOCK_TICK)  # so that the config is older than the launcher's note
    for _ in range(3):
        assert stage.propose("rm -rf ~").silent
    assert python_starts() == 1
    stage.configure("block-dangerous-commands", "local", enabled=True)
    assert stage.propose("rm -rf ~").decision == "deny"
    stage.configure("block-dangerous-commands", "local", enabled=False)
    assert stage.propose("rm -rf ~").silent
    stage.configure("block-dangerous-commands", "local", enabled=True)
    assert stage.propose("rm -rf ~").decision == "deny"


def test_deleting_the_config_brings_the_guard_back(stage):
    stage.only().propose("ls")
    (stage.config_dir / "hookbook.json").unlink()
    assert stage.propose("rm -rf ~").decision == "deny"


def test_a_shim_is_asked_once_and_never_in_the_project(stage):
    python = stage.env.pop("HOOKBOOK_PYTHON")
    tally = stage.folder / "tally"
    shim = f"#!/bin/sh\necho >>'{tally}'\n[ ! -f .python-version ] && exec '{python}' \"$@\"\n"
    stage.write("../shims/python3", shim).chmod(0o755)
    stage.write(".python-version", "2.7\n")
    stage.env["PATH"] = f"{stage.home}/shims:{stage.env['PATH']}"
    assert [stage.propose("rm -rf ~").decision for _ in range(2)] == ["deny", "deny"]
    assert len(tally.read_text()) == 1


def test_a_stub_is_skipped_and_a_vanished_python_replaced(stage):
    python = stage.env.pop("HOOKBOOK_PYTHON")
    stage.write("../shims/python3", "#!/bin/sh\necho 'See the Store'; exit 49\n").chmod(0o755)
    (stage.home / "shims" / "python").symlink_to(python)
    stage.env["PATH"] = f"{stage.home}/shims:{stage.env['PATH']}"
    (stage.state_dir / "python.v1").write_text("\n/gone/python3\n")
    assert stage.python == python


def before_command(stage, event="PreToolUse", **fields):
    """The answer of the slot for shell calls."""
    payload = stage.payload(event, tool_name="Bash", tool_input={"command": "ls"}, **fields)
    return stage.send_bytes(f"{event}:shell", json.dumps(payload).encode())


def before_read(stage):
    return stage.send("PreToolUse", tool_name="Read", tool_input={"file_path": "README.md"})


def test_without_python_a_person_is_asked_once_and_a_stub_is_not_started_again(stage):
    tally = stage.folder / "tally"
    stub = stage.write("../stub", f"#!/bin/sh\necho >>'{tally}'\nexit 1\n")
    stub.chmod(0o755)
    python = stage.env["HOOKBOOK_PYTHON"]
    stage.env["HOOKBOOK_PYTHON"] = str(stub)
    assert "no Python 3.9" in stage.send("SessionStart", source="startup").message
    assert before_read(stage).silent
    first = before_command(stage)
    assert first.decision == "ask" and "Install one" in first.reason
    assert before_command(stage).silent and stage.stop().silent
    assert before_command(stage, session_id="another").decision == "ask"
    assert len(tally.read_text()) == 1

    stub.write_text(f"#!/bin/sh\nexec '{python}' \"$@\"\n")
    assert stage.send("SessionStart", source="startup").silent
    assert stage.propose("rm -rf ~").decision == "deny"


@pytest.mark.parametrize(
    "env, fields, decision",
    [
        ({"CLAUDE_CODE_ENTRYPOINT": "sdk-cli"}, {}, "ask"),
        ({"COPILOT_CLI": "1"}, {}, "ask"),
        ({}, {"turn_id": "from Codex"}, "deny"),
        ({}, {"session_id": "../odd"}, "ask"),
        ({}, {"event": "PreSkillShellCommand"}, "deny"),
    ],
)
def test_without_python_and_a_person_each_command_is_held_back(stage, env, fields, decision):
    stage.env.update(env, HOOKBOOK_PYTHON="/gone/python3")
    assert [before_command(stage, **fields).decision for _ in range(2)] == [decision, decision]


@pytest.mark.parametrize("files", [["run-hook"], ["run-hook", "dispatch.py"]])
def test_a_broken_installation_stops_commands_and_no_reads(stage, files):
    for name in files:
        shutil.copy(ROOT / "scripts" / name, stage.folder)
    stage.launcher = str(stage.folder / "run-hook")
    answer = before_command(stage)
    assert answer.code == 2 and "again" in answer.stderr
    answer = before_read(stage)
    assert answer.code == 0 and not answer.decision
    assert stage.stop().code == 1


def plugin_command(event):
    """The first command that hooks.json has for the event."""
    groups = json.loads((ROOT / "hooks.json").read_text())["hooks"][event]
    return groups[0]["hooks"][0]["command"]


@pytest.mark.parametrize("shell", ["sh", "bash", "zsh"])
def test_any_shell_that_the_client_takes_can_read_the_launcher(stage, shell):
    if not shutil.which(shell):
        unavailable(f"needs {shell}")
    stage.env["CLAUDE_PLUGIN_ROOT"] = str(ROOT)
    payload = stage.payload("PreToolUse", tool_name="Bash", tool_input={"command": "rm -rf ~"})
    for _ in range(2):  # the second time, there is a note to read
        done = subprocess.run(
            [shell, "-c", plugin_command("PreToolUse")],
            input=json.dumps(payload).encode(),
            cwd=stage.root,
            env=stage.env,
            capture_output=True,
            check=True,
        )
        assert json.loads(done.stdout)["hookSpecificOutput"]["permissionDecision"] == "deny"


def test_a_missing_launcher_is_named_and_does_not_end_the_turn(stage):
    stage.env["CLAUDE_PLUGIN_ROOT"] = str(stage.folder / "gone")
    done = stage.run("sh", "-c", plugin_command("PostToolBatch"), check=False)
    assert done.code not in (0, 2) and "gone/scripts/run-hook" in done.text
