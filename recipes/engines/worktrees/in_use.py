"""Whether a process, a subagent or a client is still at work in a worktree."""

from __future__ import annotations

import os
import re
import sys
import time
from collections.abc import Iterator
from typing import NamedTuple

from common import process
from common.paths import is_within
from recipes.engines.worktrees.worktree_registry import WorktreeRecord

_UNCONFIRMED_HOLD_SECONDS = 24 * 3600
_LSOF_TIMEOUT = 20
_CLIENT_LOCK_REASON = re.compile(r"claude .*\(pid (\d{1,9})\b")


class ProcessCwd(NamedTuple):
    """A running process and its current folder."""

    pid: int
    name: str
    cwd: str


def processes_in(path: str, *, for_client: bool) -> list[str]:
    """Name each process whose current folder is in the worktree. Raises OSError.

    When the client asks, this hook does not count, nor do the client and its servers. What its
    commands started does: those have process groups of their own.
    """
    if sys.platform == "win32":
        return [] if _can_rename(path) else ["another program"]
    own_pids: tuple[int, ...] = ()
    client_group = None
    if for_client:
        own_pids = (os.getpid(), os.getppid())
        if process.client_pid():
            client_group = _process_group(process.client_pid())
    names = []
    for found in _all_processes():
        if found.pid in own_pids or not is_within(found.cwd, path):
            continue
        group = _process_group(found.pid)
        if group is not None and group != client_group:
            names.append(f"{found.name} (pid {found.pid})")
    return names


def is_held(record: WorktreeRecord) -> bool:
    """Whether the record says that a client is making the worktree, or has a subagent in it.

    A subagent that is thinking has no process there, so only the record can tell. Where the
    client's process cannot be checked, the hold lasts a day.
    """
    if record.holder > 0 and sys.platform != "win32":
        return _is_running(record.holder)
    return time.time() - record.held < _UNCONFIRMED_HOLD_SECONDS


def is_stale_lock(lock_reason: str) -> bool:
    """Whether git's lock is that of a client that has exited. A headless one leaves it behind."""
    match = _CLIENT_LOCK_REASON.match(lock_reason)
    if match is None or sys.platform == "win32":
        return False
    return not _is_running(int(match[1]))


def _can_rename(path: str) -> bool:
    """Try it, and put the folder back. Windows refuses to rename a folder that is in use."""
    other_name = f"{path}.in-use"
    try:
        os.rename(path, other_name)
    except PermissionError:
        return False
    os.rename(other_name, path)
    return True


def _is_running(pid: int) -> bool:
    return _process_group(pid) is not None


def _process_group(pid: int) -> int | None:
    """The id of a process's group. None if there is no such process."""
    try:
        return os.getpgid(pid)
    except (ProcessLookupError, OverflowError):
        return None


def _all_processes() -> Iterator[ProcessCwd]:
    """Each process that this user may look at."""
    if os.path.exists("/proc/self/cwd"):
        return _read_proc()
    argv = [process.which("lsof") or "/usr/sbin/lsof", "-w", "-d", "cwd", "-Fpcn"]
    result = process.run(argv, timeout=_LSOF_TIMEOUT, cwd=os.sep)
    if result.timed_out or not result.stdout:
        raise OSError("lsof did not say which folders are in use")
    return parse_lsof(os.fsdecode(result.stdout))


def _read_proc() -> Iterator[ProcessCwd]:
    for pid in filter(str.isdecimal, os.listdir("/proc")):
        try:
            with open(f"/proc/{pid}/comm", errors="replace") as file:
                name = file.read().strip()
            cwd = os.readlink(f"/proc/{pid}/cwd")
        except OSError:  # it has ended, or is someone else's
            continue
        yield ProcessCwd(int(pid), name, cwd)


def parse_lsof(output: str) -> Iterator[ProcessCwd]:
    """Read `lsof -Fpcn`: each line is a letter and a value, and `n`, the path, comes last."""
    fields: dict[str, str] = {}
    for line in output.splitlines():
        letter = line[:1]
        fields[letter] = line[1:]
        if letter == "n":
            yield ProcessCwd(int(fields["p"]), fields["c"], fields["n"])
