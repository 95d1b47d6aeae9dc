"""Every recipe at once, through the launcher, while something is wrong with its surroundings."""

import json
import os
import random
import shlex
import shutil
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import product

import pytest

from common import installation
from common.events import EVENTS, WORKTREE_EVENTS
from hookbook import catalog
from tests.support.missing import unavailable
from tests.support.sandbox import ROOT, Sandbox, captured

# A session that reaches each event and each kind of tool, in a likely order.
_SESSION = """
    Setup.init SessionStart.startup InstructionsLoaded.session_start UserPromptExpansion
    UserPromptSubmit PreToolUse.Read PostToolUse.Read PreToolUse.Grep PreToolUse.PowerShell
    PreToolUse.Write PostToolUse.Write PreToolUse.Bash PermissionRequest.Bash
    PostToolUse.Bash.edit-diff PostToolUseFailure.Bash PostToolBatch.parallel PermissionDenied.Bash
    PreSkillShellCommand.Bash PostToolUse.mcp__demo__ask Elicitation ElicitationResult
    Notification.permission_prompt CwdChanged FileChanged.change DirectoryAdded.slash_command
    ConfigChange.project_settings SubagentStart SubagentStop TaskCreated TaskCompleted TeammateIdle
    PreModelSwitch.command PostModelSwitch.command PreCompact.auto SessionStart.compact
    PostCompact.auto MessageDisplay Interrupt.user Stop StopFailure SessionEnd.other
"""
SESSION = _SESSION.split()
GUARDED = ("PreToolUse", "PreSkillShellCommand")
WORK = {"src/app.py": "an_hour = 'of work'\n", "notes/todo.txt": "untracked\n", ".env": "A=1\n"}
ODD = 'it\'s a "dir" $(touch ran) `touch ran` é日本 %s'


def furnish(stage):
    stage.only(*catalog.names())
    stage.configure("tests-must-pass", command="true")
    assert stage.cli("enable", "worktree-placement").returncode == 0
    stage.commit({"src/app.py": "pass\n", ".gitignore": ".env\n"})
    for path, content in WORK.items():
        stage.write(path, content)
    shutil.copy(ROOT / "tests/payloads/transcript.sample.jsonl", stage.transcript)
    return stage


@pytest.fixture
def stage(stage):
    return furnish(stage)


def stored(stage):
    """What is in the state folder, apart from code."""
    code = {"packages", "worktree-hook"}
    return [path for path in stage.state_dir.rglob("*") if not code & set(path.parts)]


def has_null(value):
    inside = value.values() if isinstance(value, dict) else value if type(value) is list else ()
    return value is None or any(map(has_null, inside))


def sound(answer, may_stop=False):
    """Valid or empty, in nobody's way, and no recipe crashed."""
    complaints = [line for line in answer.stderr.splitlines() if "getcwd" not in line]  # sh's own
    assert answer.code == 0 and len(complaints) <= (answer.event == "PreCompact"), answer
    assert not has_null(answer.data) and answer.stdout.strip() != "{}", answer
    assert answer.data or not answer.stdout or answer.event == "PreCompact", answer
    assert not answer.decision or (may_stop and answer.event in GUARDED), answer
    assert "log --errors" not in answer.message + answer.reason + answer.stderr, answer.message
    return answer


def go_through(stage, may_stop=False, **fields):
    """Returns what the person was told."""
    told = [sound(stage.replay(name, **fields), may_stop).message for name in SESSION]
    assert_guarded(stage)
    return list(filter(None, told))


def assert_guarded(stage):
    answer = stage.propose(f"rm -rf {shlex.quote(str(stage.root))}")
    assert answer.decision in ("ask", "deny"), answer
    assert {path: stage.read(path) for path in WORK} == WORK


def test_with_nothing_wrong_nothing_is_said(stage):
    assert go_through(stage) == []
    assert stage.git("status", "--porcelain").split() == ["M", "src/app.py", "??", "notes/"]
    files = stored(stage)
    assert [p.name for p in files if p.stat().st_mode & 0o077] == ["python.v1"]  # the test's own


@pytest.mark.once
def test_a_recipe_run_alone_refuses_what_is_no_event(stage):
    for recipe, data in product(catalog.names(), (b"", b'{"hook_event_name": "Stop", "cw')):
        program = [stage.env["HOOKBOOK_PYTHON"], "-I", installation.recipe_file(recipe)]
        done = subprocess.run(program, input=data, env=stage.env, cwd="/", capture_output=True)
        assert (done.returncode, done.stdout, done.stderr.count(b"\n")) == (1, b"", 1), done


@pytest.mark.once
@pytest.mark.parametrize("seed", range(2))
def test_fields_of_the_wrong_type(stage, seed):
    chance = random.Random(seed)

    def spoil(value, depth):
        if isinstance(value, list) and depth:
            return [spoil(item, depth) for item in value]
        if isinstance(value, dict) and depth:
            return {k: v if k == "tool_name" else spoil(v, depth - 1) for k, v in value.items()}
        return chance.choice([None, 10**400, ["x", {}], {"x": []}, "\0\ud800"])

    for number, name in enumerate(SESSION * 2):  # all fields; then only those inside others
        payload = captured(name)
        event = payload.pop("hook_event_name")
        nested = {k: spoil(v, 2) for k, v in payload.items() if isinstance(v, (dict, list))}
        if number < len(SESSION):
            sound(stage.send(event, **spoil(payload, 1)), may_stop=True)
        elif nested:
            sound(stage.replay(name, **nested), may_stop=True)
    assert_guarded(stage)


@pytest.mark.once
def test_missing_fields(stage):
    for event in dict.fromkeys(name.partition(".")[0] for name in SESSION):
        bare = json.dumps({"hook_event_name": event}).encode()
        sound(stage.send_bytes(event, bare), may_stop=True)


@pytest.mark.once
def test_a_command_that_is_no_text_is_not_waved_through(stage):
    for command in (None, 7, ["rm", "-rf", "src"]):
        answer = stage.send("PreToolUse", tool_name="Bash", tool_input={"command": command})
        assert answer.decision == "ask"


@pytest.mark.once
def test_fifty_megabytes(stage):
    huge = "a line of forty characters, and no more\n" * 1_250_000
    call = {"tool_name": "Bash", "tool_input": {"command": "cat big"}, "tool_use_id": "1"}
    assert stage.replay("PreToolUse.Bash", tool_input={"command": huge}).decision == "ask"
    for name, fields in {
        "UserPromptSubmit": {"prompt": huge},
        "PreToolUse.Write": {"tool_input": {"file_path": str(stage.root / "big"), "content": huge}},
        "PermissionRequest.Bash": {"tool_input": {"command": huge}},
        "PostToolUse.Bash": {"tool_response": {"stdout": huge, "stderr": ""}},
        "PostToolUseFailure.Bash": {"error": huge},
        "PostToolBatch": {"tool_calls": [{**call, "tool_response": huge}]},
        "TaskCreated": {"task_subject": huge},
        "PostCompact.auto": {"compact_summary": huge},
        "Stop": {"last_assistant_message": huge},
    }.items():
        assert len(sound(stage.replay(name, **fields)).stdout) < 20_000
    assert sum(file.stat().st_size for file in stored(stage)) < 5_000_000


def test_odd_paths_and_text_in_a_locale_that_is_not_utf8(tmp_path):
    plugin = tmp_path / ODD / "plugin"
    for part in ("common", "recipes", "scripts"):
        shutil.copytree(ROOT / part, plugin / part)
    stage = furnish(Sandbox(tmp_path / ODD, str(plugin / "scripts" / "run-hook")))
    stage.env.update(LANG="en_US.ISO-8859-1", LC_ALL="POSIX", PYTHONIOENCODING="ascii")
    stage.session_id = f"../../../{ODD}"
    stage.git("checkout", "-qb", "$(touch${IFS}ran)'\"é")
    stage.write(f"-{ODD}\x1b[31m\n", "odd")
    assert go_through(stage, prompt=ODD, agent_id=f"../{ODD}", prompt_id=f"../{ODD}") == []
    assert "é日本" in stage.propose("git clean -fd").reason
    assert stage.run("bash", "-c", '. "$0"; echo "$A"', str(stage.env_file)).text == "1\n"
    assert not list(tmp_path.rglob("ran"))
    assert list(tmp_path.rglob("it's*")) == [tmp_path / ODD]  # no id has become a path


@pytest.mark.once
def test_a_deleted_working_directory(stage):
    gone = stage.root / "gone"
    wrap(stage, f"mkdir {gone} && cd {gone} && rmdir {gone}")
    go_through(stage, cwd=str(gone))


@pytest.mark.once
def test_no_git(stage):
    programs = stage.folder / "bin"
    programs.mkdir()
    for program in ("cat", "mkdir", "mv", "rm", "sh", "true"):
        (programs / program).symlink_to(shutil.which(program))
    stage.env["PATH"] = str(programs)
    assert len(go_through(stage, may_stop=True)) <= 2


@pytest.mark.once
def test_no_home(stage):
    (stage.root / ".claude").mkdir()
    shutil.copy(stage.config_dir / "hookbook.json", stage.root / ".claude")
    for name in ("HOME", "USERPROFILE", "CLAUDE_CONFIG_DIR"):
        del stage.env[name]
    go_through(stage)


def wrap(stage, first, *through):
    """From here on, each hook starts after the shell line `first`."""
    line = f'{first} && exec sh {shlex.quote(stage.launcher)} "$0"'
    stage.launcher = str(stage.folder / "wrapper")
    with open(stage.launcher, "w") as file:
        file.write(f'exec {shlex.join([*through, "sh", "-c", line])} "$1"\n')


@pytest.mark.once
@pytest.mark.parametrize("trouble", ["read-only", "full"])
def test_a_state_folder_that_takes_nothing(stage, trouble):
    if not shutil.which("unshare") or subprocess.run(["unshare", "-rm", "true"]).returncode:
        unavailable("needs a mount namespace")
    state, packages = stage.state_dir, stage.folder / "packages"
    (state / "packages").rename(packages)
    mount = f"mount -t tmpfs -o size=4k none {state} && ln -s {packages} {state}"
    spoil = f"echo >{state}/filler" if trouble == "full" else f"mount -o remount,ro {state}"
    wrap(stage, f"{mount} && {spoil}", "unshare", "-rm")
    told = go_through(stage)
    assert "changes are not being recorded" in told[0]
    assert (
        len(told) <= 4 or trouble == "full"
    )  # where each hook gets a new disk, and so a new start


@pytest.mark.once
def test_damaged_state(stage):
    stage.start()
    stage.agent_writes("new.py", "new = 1\n")
    go_through(stage)
    for damage in ("types", "cut", "noise"):  # each session leaves whole files for the next damage
        for file in filter(os.path.isfile, stored(stage)):
            file.write_bytes(damaged(file.read_bytes(), damage))
        for command in ("checkpoints", "log", "notes", "stats", "undo --dry-run", "worktrees"):
            assert "Traceback" not in stage.cli(*command.split()).stderr, (damage, command)
        sound(stage.agent_writes("new.py", f"new = '{damage}'\n"))
        sound(stage.stop())
        go_through(stage)


def damaged(data, how):
    if how == "cut":
        return data[: len(data) // 2]
    if how == "noise" or not data.startswith(b"{"):
        return random.Random(len(data)).randbytes(40)
    document = json.JSONDecoder().raw_decode(data.decode())[0]
    wrong = {key: 7 if isinstance(value, (list, dict)) else [7] for key, value in document.items()}
    return json.dumps({**wrong, "version": document.get("version")}).encode() + b"\n"


@pytest.mark.once
def test_hooks_killed_at_any_moment_leave_the_checkpoints_whole(stage):
    stage.start()
    chance = random.Random(1)
    for number in range(24):
        stage.write(f"made/{number}.txt", f"{number}\n" * 20_000)
        name = chance.choice(["UserPromptSubmit", "PostToolBatch.parallel", "PreCompact.auto"])
        payload = {**captured(name), **stage.payload(name.partition(".")[0])}
        argv = ["sh", stage.launcher, payload["hook_event_name"]]
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        with subprocess.Popen(argv, env=stage.env, cwd=stage.root, **pipes) as hook:
            hook.stdin.write(json.dumps(payload).encode())
            hook.stdin.close()
            time.sleep(chance.uniform(0.02, 0.15))
            hook.send_signal(chance.choice([signal.SIGTERM, signal.SIGKILL]))
            assert hook.wait() != 2 and b"Traceback" not in hook.stderr.read()
    assert_undo_works(stage)


@pytest.mark.once
def test_twenty_hooks_at_once(stage):
    stage.start()
    with ThreadPoolExecutor(20) as pool:
        for answer in pool.map(stage.replay, SESSION + ["PostToolBatch.parallel"] * 19):
            sound(answer)
    lines = (stage.state_dir / "log" / "log.jsonl").read_bytes().splitlines()
    assert len(list(map(json.loads, lines))) >= len(SESSION)
    assert_undo_works(stage)


def assert_undo_works(stage):
    stage.prompt("Tidy up.")

    def delete():
        for path in WORK:
            os.unlink(stage.root / path)

    sound(stage.call("Bash", {"command": "make tidy"}, delete))
    done = stage.cli("undo", "--yes")
    assert done.returncode == 0, done.stdout + done.stderr
    assert_guarded(stage)


@pytest.mark.once
def test_installing_a_package_with_no_network_changes_nothing(tmp_path):
    stage = Sandbox(tmp_path).only()
    shutil.rmtree(stage.packages_dir)
    before = (stage.config_dir / "hookbook.json").read_bytes()
    stage.env["PIP_NO_INDEX"] = "1"
    done = stage.cli("enable", "worktree-placement")
    assert done.returncode == 1 and "could not be installed" in done.stderr, done.stderr
    assert (stage.config_dir / "hookbook.json").read_bytes() == before
    assert not (stage.config_dir / "settings.json").exists()
    assert not list(stage.packages_dir.iterdir())

    stage.configure("env-file", enabled=True)
    answer = stage.start()
    assert answer.code == 0 and "/hookbook:setup" in answer.message


def test_the_session_has_every_event_that_the_plugin_can_get():
    assert {name.partition(".")[0] for name in SESSION} == set(EVENTS) - set(WORKTREE_EVENTS)
