"""Who is at work in a worktree."""

from __future__ import annotations

import os
import re
import sys
import time
from collections.abc import Iterator

from common import process
from common.paths import is_within
from common.process import client_pid
from recipes.engines.worktrees.records import Record

_UNCONFIRMED_HOLD_SECONDS = 86400
_CLIENTS_LOCK = re.compile(r"claude .*\(pid (\d{1,9})\b")


def working_in(path: str, for_client: bool) -> list[str]:
    """The processes whose current folder is in the worktree, in words. Raises OSError.

    When the client asks, this hook does not count, nor do the client and its servers. What its
    commands started does: those have process groups of their own.
    """
    if sys.platform == "win32":  # it refuses to rename a folder that is in use
        try:
            os.rename(path, f"{path}.in-use")
        except PermissionError:
            return ["another program"]
        os.rename(f"{path}.in-use", path)
        return []
    inside = {pid: name for pid, name, cwd in _folders() if is_within(cwd, path)}
    own = (os.getpid(), os.getppid()) if for_client else ()
    clients_group = _group(client_pid()) if for_client and client_pid() else None
    return [
        f"{name} (pid {pid})"
        for pid, name in inside.items()
        if pid not in own and _group(pid) not in (clients_group, None)
    ]


def is_held(record: Record) -> bool:
    """A subagent that is thinking has no process in its worktree, so Hookbook keeps a note."""
    if record.holder > 0 and sys.platform != "win32":
        return _group(record.holder) is not None
    return time.time() - record.held < _UNCONFIRMED_HOLD_SECONDS


def is_stale(lock: str) -> bool:
    """Whether the lock is that of a client that has gone. A headless one leaves it behind."""
    holder = _CLIENTS_LOCK.match(lock)
    return sys.platform != "win32" and holder is not None and _group(int(holder[1])) is None


def _group(pid: int) -> int | None:
    """None if there is no such process."""
    try:
        return os.getpgid(pid)
    except (ProcessLookupError, OverflowError):
        return None


def _folders() -> Iterator[tuple[int, str, str]]:
    """The id, name and current folder of each process that this user may look at."""
    if not os.path.exists("/proc/self/cwd"):
        argv = [process.which("lsof") or "/usr/sbin/lsof", "-w", "-d", "cwd", "-Fpcn"]
        done = process.run(argv, timeout=20, cwd=os.sep)
        if done.timed_out or not done.stdout:
            raise OSError("lsof did not say which folders are in use")
        yield from parse_lsof(os.fsdecode(done.stdout))
        return
    for pid in filter(str.isdecimal, os.listdir("/proc")):
        try:
            with open(f"/proc/{pid}/comm", errors="replace") as name:
                yield int(pid), name.read().strip(), os.readlink(f"/proc/{pid}/cwd")
        except OSError:  # it has ended, or is someone else's
            continue


def parse_lsof(output: str) -> Iterator[tuple[int, str, str]]:
    fields: dict[str, str] = {}
    for line in output.splitlines():
        fields[line[:1]] = line[1:]
        if line.startswith("n"):
            yield int(fields["p"]), fields["c"], fields["n"]
