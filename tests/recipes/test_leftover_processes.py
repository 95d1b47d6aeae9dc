"""Every process here is the test's own, and only the test's random marker selects it."""

import json
import os
import shlex
import signal
import subprocess
import sys
import time

import psutil
import pytest

from recipes.engines.leftovers import session_markers, session_processes
from tests.support import made_up
from tests.support.client import told_user
from tests.support.harness import tool

RECIPE = "leftover-processes"
SERVER = """\
import os, signal, socket, sys, time
if "stubborn" in sys.argv:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
listening = socket.create_server(("127.0.0.1", 0))
print(os.getpid(), listening.getsockname()[1], flush=True)
time.sleep(120)
"""
SERVE = f"{shlex.quote(sys.executable)} -IS server.py"


@pytest.fixture
def stage(stage):
    stage.write("server.py", SERVER)
    return stage.only(RECIPE)


@pytest.fixture
def own():
    """Takes the id of a process that the test started, and ends it afterwards."""
    started = []

    def adopt(pid):
        process = psutil.Process(int(pid))
        started.append(process)
        return process

    yield adopt
    for process in filter(runs, started):
        process.kill()


@pytest.fixture
def serve(stage, own):
    def start_server(command=SERVE, marked=True, **env):
        before = stage.env_file.read_text() if marked else ""
        argv = ["sh", "-c", f"{before}exec {command}"]
        child = subprocess.Popen(argv, cwd=stage.root, env=stage.env | env, stdout=subprocess.PIPE)
        own(child.pid)
        with child.stdout:
            pid, child.port = map(int, child.stdout.readline().split())
        child.server = own(pid)
        return child

    return start_server


def runs(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def start(stage, session=""):
    stage.session_id = session or stage.session_id
    return stage.send("SessionStart", source="startup")


def end(stage, reason="prompt_input_exit"):
    assert stage.send("SessionEnd", reason=reason).silent


def change_markers(stage, **fields):
    file = stage.state_dir / "process-marks.json"
    stored = json.loads(file.read_text())
    for key, marker in stored.items():
        if key != "version":
            marker.update(fields)
    file.write_text(json.dumps(stored))


def test_with_nothing_left_it_says_and_keeps_nothing(stage):
    assert start(stage).silent
    end(stage)
    assert session_markers.load() == [] and start(stage, "next").silent


def test_a_server_is_reported_once_with_its_port_and_left_alone(stage, serve):
    start(stage)
    token = made_up.github_token()
    left = serve(f"sh -c '{SERVE}; :' {token}")
    stranger = serve(marked=False)
    assert start(stage, "at-the-same-time").silent
    change_markers(stage, over=True)
    answer = start(stage, "next")
    [_, line] = answer.message.splitlines()
    assert f"pid {left.pid} {left.server.pid}, port {left.port}, " in line and " MB)" in line
    assert token not in answer.stdout and answer.context == answer.message
    assert start(stage, "later").silent and left.poll() is None and stranger.poll() is None


def test_what_ended_in_between_is_not_reported(stage, serve):
    start(stage)
    left = serve()
    end(stage)
    assert left.poll() is None
    left.kill()
    assert start(stage, "next").silent


def test_terminate_ends_this_sessions_processes_and_no_others(stage, serve):
    stage.configure(RECIPE, terminate=True)
    start(stage, "other")
    others = [serve(), serve(marked=False), serve(marked=False, **{session_markers.VARIABLE: ""})]
    start(stage, "this")
    stage.env_file.write_text(stage.env_file.read_text().splitlines(keepends=True)[-1])
    polite = serve()
    stubborn = serve(f"{SERVE} stubborn")
    end(stage)
    assert (polite.wait(5), stubborn.wait(5)) == (-signal.SIGTERM, -signal.SIGKILL)
    assert [other.poll() for other in others] == [None] * 3
    told = start(stage, "next").message
    assert "Hookbook ended" in told and f"port {polite.port}" in told and "Still" not in told


@pytest.mark.parametrize("damage", [{"value": ""}, {"value": None}, {"since": 0}, {"session": ""}])
def test_an_empty_or_damaged_marker_matches_nothing(stage, serve, damage):
    start(stage)
    serve()
    serve(marked=False, **{session_markers.VARIABLE: ""})
    serve(marked=False)
    [marker] = session_markers.load()
    assert len(session_processes.find([marker], [])[marker.value]) == 1
    assert list(
        session_processes.find([session_markers.SessionMarker(marker.raw | damage)], []).values()
    ) == [[]]


def test_a_process_older_than_the_session_is_not_its_own(stage, serve):
    stage.configure(RECIPE, terminate=True)
    start(stage)
    older = serve()
    change_markers(stage, since=time.time() + 60)
    end(stage)
    assert older.poll() is None


def test_a_kept_program_stays_with_all_that_it_started(stage, serve):
    (stage.root / "tmux").symlink_to("/bin/sh")
    stage.configure(RECIPE, terminate=True)
    start(stage)
    kept = serve(f"./tmux -c '{SERVE}; :'")
    end(stage)
    assert runs(kept.server) and start(stage, "next").silent


def test_a_server_outlives_clear_but_not_the_client(stage, serve):
    stage.configure(RECIPE, terminate=True)
    stage.env["CLAUDE_PID"] = str(os.getpid())
    start(stage)
    left = serve()
    other_window = serve(CLAUDE_PID="1")
    end(stage, "clear")
    assert f"port {left.port}" in start(stage, "cleared").context and left.poll() is None
    end(stage)
    assert left.wait(5) == -signal.SIGTERM and other_window.poll() is None


def test_a_crashed_sessions_server_is_reported_and_not_ended(stage, serve):
    stage.configure(RECIPE, terminate=True)
    client = serve(marked=False)
    stage.env["CLAUDE_PID"] = str(client.pid)
    start(stage)
    left = serve()
    del stage.env["CLAUDE_PID"]
    assert start(stage, "at-the-same-time").silent
    client.kill()
    client.wait()
    stage.cwd = stage.home
    answer = start(stage, "in-another-project")
    assert f"port {left.port}" in answer.message and not answer.context and left.poll() is None


def test_in_the_client_beside_env_file(stage, client, own):
    stage.only(RECIPE, "env-file")
    stage.write(".env", "OUT=started\n")
    wait = "until [ -s $OUT ]; do sleep 0.05; done; cat $OUT"
    launch = tool("Bash", command=f"rm -f $OUT; nohup {SERVE} > $OUT 2>&1 & {wait}")
    loop = tool("Bash", command="(for n in $(seq 120); do sleep 1; done) >/dev/null 2>&1 & echo $!")

    pid, port = client.run(launch, "Done.").tool_results()[0]["text"].split()
    first = own(pid)
    stage.configure(RECIPE, terminate=True)
    run = client.run(launch, loop, "Done.")
    assert f"(pid {pid}, port {port}, " in told_user(run) and run.model_saw(f"port {port}")
    pids = [int(result["text"].split()[0]) for result in run.tool_results()]
    assert not [pid for pid in pids if psutil.pid_exists(pid) and runs(own(pid))] and runs(first)
    told = told_user(client.run("Done."))
    assert "Hookbook ended" in told and all(f"pid {pid}" in told for pid in pids)
