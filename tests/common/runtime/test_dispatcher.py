import json
import os
import shutil
import time

import pytest

from tests.support import own_recipes

BASH = {"tool_name": "Bash", "tool_input": {"command": "ls"}}


def test_recipes_run_in_order_and_their_crashes_stay_inside(stage):
    own_recipes.write(stage, "a-late", "order=90", PreToolUse="return reply.context(event.command)")
    own_recipes.write(
        stage, "rewriter", PreToolUse="return reply.updated_input({'command': 'ls -l'})"
    )
    own_recipes.write(
        stage, "bad-guard", "guard=True", PreToolUse="1 / 0", PreSkillShellCommand="1 / 0"
    )
    own_recipes.write(stage, "quitter", Stop="sys.exit(2)")
    own_recipes.write(stage, "misfit", Stop="return reply.deny('x')", PreCompact="1 / 0")
    own_recipes.write(stage, "gate", "order=60", Stop="return reply.block('red')")
    own_recipes.register(stage)

    answer = stage.send("PreToolUse", **BASH)
    assert (answer.decision, answer.context) == ("ask", "ls -l")
    assert "bad-guard failed (ZeroDivisionError" in answer.reason
    assert stage.send("PreSkillShellCommand", **BASH).decision == "deny"

    answer = stage.stop()
    assert (answer.code, answer.reason, answer.stderr) == (0, "red", "")
    first, second = answer.message.splitlines()
    assert "misfit failed (ReplyError: Stop cannot take 'deny'" in first and "quitter" in second
    assert stage.stop().message == ""
    assert "Traceback" in (stage.state_dir / "log" / "log.jsonl").read_text()
    assert stage.send("PreCompact").stdout == ""

    own_recipes.write(stage, "bad-guard", "syntax error")
    assert stage.send("PreToolUse", **BASH).decision == "ask"


def test_a_print_in_a_recipe_cannot_void_the_reply(stage):
    own_recipes.write(stage, "chatty", PreToolUse="print('debug'); return reply.deny('no')")
    own_recipes.register(stage)
    answer = stage.send("PreToolUse", **BASH)
    assert (answer.decision, answer.stderr) == ("deny", "debug\n")


@pytest.mark.parametrize("data", [b"", b'{"hook_event_name": "Pre', b"\xff\xfe\x00"])
def test_bad_input_gets_one_line_and_a_guard_asks(stage, data):
    answer = stage.send_bytes("Stop", data)
    assert (answer.code, answer.stdout, len(answer.stderr.splitlines())) == (1, "", 1)
    answer = stage.send_bytes("PreToolUse", data)
    assert (answer.code, answer.decision, len(answer.stderr.splitlines())) == (0, "ask", 1)


def test_an_unknown_event_is_passed_over(stage):
    assert stage.send("Tomorrow").silent


def test_a_broken_config_is_told_once_and_the_guard_stays_on(stage):
    stage.write(
        ".claude/hookbook.json", '{"recipes": {\n"block-dangerous-commands": {"enabled": false},}}'
    )
    answer = stage.propose("rm -rf ~")
    assert answer.decision == "deny" and "hookbook.json, line 2" in answer.message
    assert stage.propose("ls").silent


def test_a_loosened_guard_is_told_at_the_start(stage):
    stage.configure("block-dangerous-commands", "project", enabled=False)
    assert "switches off the guard" in stage.send("SessionStart", source="startup").message


class TestLauncher:
    @pytest.fixture
    def counted(self, stage):
        """Returns how often the launcher has started Python."""
        python, tally = stage.env["HOOKBOOK_PYTHON"], stage.folder / "tally"
        wrapper = stage.write("../python", f"#!/bin/sh\necho >>'{tally}'\nexec '{python}' \"$@\"\n")
        wrapper.chmod(0o755)
        (stage.state_dir / "python.v1").write_text(f"{python}\n{wrapper}\n")
        return lambda: len(tally.read_text())

    def test_no_python_starts_for_an_event_that_nothing_wants(self, stage, counted):
        stage.only()
        time.sleep(
            1.1 if os.uname().sysname == "Darwin" else 0.05
        )  # older than the launcher's note
        for _ in range(3):
            assert stage.propose("rm -rf ~").silent
        assert counted() == 1
        stage.configure("block-dangerous-commands", "local", enabled=True)
        assert stage.propose("rm -rf ~").decision == "deny"
        stage.configure("block-dangerous-commands", "local", enabled=False)
        assert stage.propose("rm -rf ~").silent
        stage.configure("block-dangerous-commands", "local", enabled=True)
        assert stage.propose("rm -rf ~").decision == "deny"

    def test_deleting_the_config_brings_the_guard_back(self, stage):
        stage.only().propose("ls")
        (stage.config_dir / "hookbook.json").unlink()
        assert stage.propose("rm -rf ~").decision == "deny"

    def test_a_shim_is_asked_once_and_never_in_the_project(self, stage):
        python, tally = stage.env.pop("HOOKBOOK_PYTHON"), stage.folder / "tally"
        shim = f"#!/bin/sh\necho >>'{tally}'\n[ ! -f .python-version ] && exec '{python}' \"$@\"\n"
        stage.write("../shims/python3", shim).chmod(0o755)
        stage.write(".python-version", "2.7\n")
        stage.env["PATH"] = f"{stage.home}/shims:{stage.env['PATH']}"
        assert [stage.propose("rm -rf ~").decision for _ in range(2)] == ["deny", "deny"]
        assert len(tally.read_text()) == 1

    def test_a_stub_is_passed_over_and_a_vanished_python_replaced(self, stage):
        python = stage.env.pop("HOOKBOOK_PYTHON")
        stage.write("../shims/python3", "#!/bin/sh\necho 'See the Store'; exit 49\n").chmod(0o755)
        (stage.home / "shims" / "python").symlink_to(python)
        stage.env["PATH"] = f"{stage.home}/shims:{stage.env['PATH']}"
        (stage.state_dir / "python.v1").write_text("\n/gone/python3\n")
        assert stage.python == python

    def test_without_python_it_warns_at_the_start_and_blocks_nothing(self, stage):
        stage.env["HOOKBOOK_PYTHON"] = "/gone/python3"
        assert "no Python 3.9" in stage.send("SessionStart", source="startup").message
        assert stage.propose("ls").silent and stage.stop().silent

    def test_a_missing_dispatcher_is_not_exit_2(self, stage):
        stage.launcher = shutil.copy(stage.launcher, stage.folder)
        answer = stage.propose("ls")
        assert answer.code == 1 and "missing" in answer.stderr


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


def test_cached_bytecode_is_used_only_while_it_is_fresh(stage):
    def stop_says(word):
        said = f"return reply.message('{word} ' + type(__spec__.loader).__name__ + __file__)"
        return own_recipes.write(stage, "mine", Stop=said)

    file = stop_says("old")
    own_recipes.register(stage)
    assert stage.stop().message.startswith("old ")
    stop_says("newer")
    assert stage.stop().message == f"newer SourceFileLoader{file}"
    assert stage.stop().message == f"newer _Importer{file}"
