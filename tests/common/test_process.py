import os
import stat
import time

import psutil
import pytest

from common import process


def has_ended(pid):
    try:
        child = psutil.Process(pid)
        return child.status() == psutil.STATUS_ZOMBIE or not child.wait(5)
    except psutil.NoSuchProcess:
        return True


def test_streams_status_and_closed_stdin():
    done = process.run(
        process.shell('cat; printf %s "$1"; echo e >&2; exit 3', "$(x) y"), timeout=30
    )
    assert (done.code, done.stdout, done.stderr) == (3, b"$(x) y", b"e\n")
    assert process.run(["cat"], timeout=30, stdin=b"given").stdout == b"given"


def test_a_timeout_ends_the_whole_group_even_if_it_ignores_sigterm():
    done = process.run(process.shell("trap '' TERM; sleep 300 & echo $!; wait"), timeout=1)
    assert done.timed_out
    assert has_ended(int(done.stdout))


@pytest.mark.parametrize("cwd", [None, "/"])  # posix_spawn, and subprocess
def test_a_program_that_timed_out_leaves_no_zombie(cwd):
    done = process.run(process.shell("echo $$; exec sleep 300"), timeout=1, cwd=cwd)
    assert done.timed_out
    assert not psutil.pid_exists(int(done.stdout))


@pytest.mark.parametrize("folder", [".", "missing"])
def test_without_memfd_the_output_leaves_no_file(tmp_path, monkeypatch, folder):
    monkeypatch.delattr(os, "memfd_create", raising=False)
    monkeypatch.setenv("TMPDIR", str(tmp_path / folder))
    assert process.run(["cat"], timeout=30, stdin=b"given").stdout == b"given"
    assert not list(tmp_path.iterdir())


def test_a_child_left_behind_holds_nothing_up():
    done = process.run(process.shell("sleep 300 & echo $!"), timeout=60, end_leftovers=True)
    assert done.code == 0
    assert has_ended(int(done.stdout))


def test_the_log_is_private_and_whole(tmp_path):
    log = tmp_path / "logs" / "run.log"
    done = process.run(process.shell("echo one; echo two >&2"), timeout=30, log=str(log), limit=4)
    assert (done.stdout, done.cut, log.read_text()) == (b"two\n", True, "one\ntwo\n")
    assert stat.S_IMODE(log.stat().st_mode) == 0o600


def test_a_relative_path_entry_finds_nothing(tmp_path, monkeypatch):
    (tmp_path / "planted").write_text("#!/bin/sh\n")
    (tmp_path / "planted").chmod(0o755)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", os.pathsep.join([".", ""]))
    with pytest.raises(FileNotFoundError):
        process.run(["planted"], timeout=30)


def test_a_program_that_nobody_waits_for_is_ended(tmp_path):
    note = tmp_path / "pid"
    with process.Running(["sh", "-c", 'echo $$ >"$0"; exec sleep 60', str(note)]):
        while not (note.exists() and note.read_text()):
            time.sleep(0.001)
    with pytest.raises(ProcessLookupError):
        os.kill(int(note.read_text()), 0)
