"""Finding, describing and ending the processes that carry a mark. Import this module late."""

from __future__ import annotations

import os
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase

import psutil

from common import credentials
from common.process import client_pid
from common.text import count, one_line
from recipes.engines.client import exports
from recipes.engines.leftovers.marks import VARIABLE, Mark

GRACE_SECONDS = 0.5
_CLOCK_SLACK = 2  # a process's start is reckoned from the boot time, which is in whole seconds
_MAX_LINES = 10
_CANNOT_LOOK = (psutil.Error, OSError)  # it has ended, or is someone else's


def client() -> tuple[int, float]:
    """The id and start time of the client that runs this hook; zeros if it does not say."""
    with suppress(*_CANNOT_LOOK):
        if client_pid():
            return client_pid(), psutil.Process(client_pid()).create_time()
    return 0, 0.0


def client_lives(mark: Mark) -> bool:
    with suppress(*_CANNOT_LOOK, OverflowError):
        if mark.client > 0:
            found = psutil.Process(mark.client)
            return abs(found.create_time() - mark.client_since) < _CLOCK_SLACK and _runs(found)
    return False


def find(marks: Sequence[Mark], keep: Sequence[str]) -> dict[str, list[psutil.Process]]:
    """By mark, the processes that carry it and are no older. Never this hook or what runs it."""
    found: dict[str, list[psutil.Process]] = {mark.value: [] for mark in marks}
    sound = [mark for mark in marks if mark.is_sound]
    if not sound:
        return found
    own = {os.getpid(), *(parent.pid for parent in psutil.Process().parents())}
    for process in psutil.process_iter():
        with suppress(*_CANNOT_LOOK):
            older = [mark for mark in sound if mark.since - _CLOCK_SLACK <= process.create_time()]
            if older and process.pid not in own:
                environment = process.environ()
                mark = next((m for m in older if _carries(process, environment, m)), None)
                if mark and _runs(process) and not _is_kept(process, mark, keep):
                    found[mark.value].append(process)
    return found


def describe(processes: Sequence[psutil.Process], seconds: float) -> list[str]:
    """A line for each process together with its descendants. Past `seconds`, without ports."""
    deadline, lines = time.monotonic() + seconds, []
    families = _families(processes)
    for family in families[:_MAX_LINES]:
        ports: set[int] = set()
        memory, command = 0, ""
        for member in family:
            with suppress(*_CANNOT_LOOK):
                memory += member.memory_info().rss
                words = member.cmdline()
                if not command and not _is_clients_shell(words):
                    command = " ".join([os.path.basename(words[0]), *words[1:]] if words else [])
                ports.update(_listening(member) if time.monotonic() < deadline else ())
        pids = " ".join(str(member.pid) for member in family[:20]) + " …" * (len(family) > 20)
        facts = [f"pid {pids}", *(f"port {port}" for port in sorted(ports)[:5])]
        shown = one_line(credentials.excerpt(command, 100), 100) or "a shell"
        lines.append(f"{shown} ({', '.join(facts)}, {memory / 1e6:.0f} MB)")
    rest = len(families) - len(lines)
    return lines + [f"and {count(rest, 'other')}"] * (rest > 0)


def end(processes: Sequence[psutil.Process]) -> None:
    """psutil compares start times before each signal, so a reused id is never hit."""
    for process in processes:
        with suppress(*_CANNOT_LOOK):
            process.terminate()
    deadline = time.monotonic() + GRACE_SECONDS
    while any(map(_runs, processes)) and time.monotonic() < deadline:
        time.sleep(0.02)
    for process in filter(_runs, processes):
        with suppress(*_CANNOT_LOOK):
            process.kill()


def _carries(process: psutil.Process, environment: dict[str, str], mark: Mark) -> bool:
    # Two windows on one session share its script, and so the later one's mark.
    if mark.client and environment.get("CLAUDE_PID", str(mark.client)) != str(mark.client):
        return False
    if VARIABLE in environment:
        return environment[VARIABLE] == mark.value
    # The system shows an environment as it was at exec. So `(while ...) &`, a mere fork of the
    # command's shell, shows no mark, only the line by which it read it.
    if environment.get("CLAUDE_CODE_SESSION_ID") != mark.session:
        return False
    words = process.cmdline()
    return _is_clients_shell(words) and exports.source_line(mark.session) in words[-1]


def _is_clients_shell(words: list[str]) -> bool:
    return "-c" in words[1:3] and exports.ENTRY in words[-1]


def _is_kept(process: psutil.Process, mark: Mark, keep: Sequence[str]) -> bool:
    """What the person has come to use, such as a tmux that a command started, and all inside it."""
    for one in (process, *process.parents()):
        if one.pid == mark.client or one.create_time() < mark.since - _CLOCK_SLACK:
            break
        if any(fnmatchcase(one.name().lower(), pattern.lower()) for pattern in keep):
            return True
    return False


def _runs(process: psutil.Process) -> bool:
    with suppress(*_CANNOT_LOOK):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def _families(processes: Sequence[psutil.Process]) -> list[list[psutil.Process]]:
    parents = {}
    for process in processes:
        with suppress(*_CANNOT_LOOK):
            parents[process.pid] = process.ppid()
    families: dict[int, list[psutil.Process]] = {}
    for process in processes:
        line = [process.pid]
        while parents.get(line[-1]) in parents and parents[line[-1]] not in line:
            line.append(parents[line[-1]])
        family = families.setdefault(line[-1], [])
        family.insert(0 if len(line) == 1 else len(family), process)
    return list(families.values())


def _listening(process: psutil.Process) -> Iterator[int]:
    ask = getattr(process, "net_connections", None) or process.connections  # before psutil 6
    return (one.laddr.port for one in ask("tcp") if one.status == psutil.CONN_LISTEN)
