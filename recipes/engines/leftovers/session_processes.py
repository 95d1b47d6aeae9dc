"""Finding, inspecting and ending the processes that have a session's marker. It loads psutil."""

from __future__ import annotations

import os
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from fnmatch import fnmatchcase

import psutil

from common.process import client_pid
from recipes.engines.client import exports
from recipes.engines.leftovers.session_markers import VARIABLE, SessionMarker

_GRACE_SECONDS = 0.5
_POLL_SECONDS = 0.02
_CLOCK_SLACK_SECONDS = 2  # a process's start is reckoned from the boot time, in whole seconds
_INACCESSIBLE = (psutil.Error, OSError)  # the process has ended, or is someone else's


@dataclass
class ProcessTreeInfo:
    """The totals of one process and its descendants."""

    pids: list[int]
    command: str = ""  # the first that is not the client's own shell; it may hold a secret
    ports: set[int] = field(default_factory=set)  # listening TCP ports
    memory_bytes: int = 0


def current_client() -> tuple[int, float]:
    """The id and start time of the client that runs this hook. Zeros if it does not say."""
    pid = client_pid()
    if pid:
        with suppress(*_INACCESSIBLE):
            return pid, psutil.Process(pid).create_time()
    return 0, 0.0


def client_is_running(marker: SessionMarker) -> bool:
    """Whether the client that started the marker's session is known to be running."""
    if marker.client <= 0:
        return False
    try:
        client = psutil.Process(marker.client)
        is_same_process = abs(client.create_time() - marker.client_since) < _CLOCK_SLACK_SECONDS
    except (*_INACCESSIBLE, OverflowError):
        return False
    return is_same_process and _is_running(client)


def find(markers: Sequence[SessionMarker], keep: Sequence[str]) -> dict[str, list[psutil.Process]]:
    """For each marker's value, the running processes that have it and are no older than it.

    This hook and its ancestors are never among them, nor are the programs that match a pattern
    in `keep` and their descendants.
    """
    found: dict[str, list[psutil.Process]] = {marker.value: [] for marker in markers}
    valid = [marker for marker in markers if marker.is_valid]
    if not valid:
        return found
    own_pids = {os.getpid(), *(parent.pid for parent in psutil.Process().parents())}
    for process in psutil.process_iter():
        if process.pid in own_pids:
            continue
        with suppress(*_INACCESSIBLE):
            marker = _marker_of(process, valid)
            if marker and _is_running(process) and not _is_kept(process, marker, keep):
                found[marker.value].append(process)
    return found


def _marker_of(process: psutil.Process, markers: Sequence[SessionMarker]) -> SessionMarker | None:
    possible = [marker for marker in markers if not _is_older(process, marker)]
    if not possible:
        return None
    environment = process.environ()
    for marker in possible:
        if _has_marker(process, environment, marker):
            return marker
    return None


def _is_older(process: psutil.Process, marker: SessionMarker) -> bool:
    return process.create_time() < marker.since - _CLOCK_SLACK_SECONDS


def _has_marker(
    process: psutil.Process, environment: dict[str, str], marker: SessionMarker
) -> bool:
    # Two windows on one session share its script, and so the later one's marker.
    its_client = environment.get("CLAUDE_PID")
    if marker.client and its_client not in (None, str(marker.client)):
        return False
    if VARIABLE in environment:
        return environment[VARIABLE] == marker.value
    # The system shows an environment as it was at exec. So `(while ...) &`, a mere fork of the
    # command's shell, shows no marker, only the line by which it read it.
    if environment.get("CLAUDE_CODE_SESSION_ID") != marker.session:
        return False
    argv = process.cmdline()
    return _is_clients_shell(argv) and exports.source_line(marker.session) in argv[-1]


def _is_clients_shell(argv: list[str]) -> bool:
    """Whether this is the shell that the client starts for a command."""
    return "-c" in argv[1:3] and exports.ENTRY_SCRIPT in argv[-1]


def _is_kept(process: psutil.Process, marker: SessionMarker, keep: Sequence[str]) -> bool:
    """Whether the process, or an ancestor that the session started, matches a pattern in `keep`."""
    for ancestor in (process, *process.parents()):
        if ancestor.pid == marker.client or _is_older(ancestor, marker):
            break
        if any(fnmatchcase(ancestor.name().lower(), pattern.lower()) for pattern in keep):
            return True
    return False


def _is_running(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except _INACCESSIBLE:
        return False


def group_into_trees(processes: Sequence[psutil.Process]) -> list[list[psutil.Process]]:
    """Group the processes by their highest ancestor among them, which comes first in its group."""
    parent_of = {}
    for process in processes:
        with suppress(*_INACCESSIBLE):
            parent_of[process.pid] = process.ppid()
    trees: dict[int, list[psutil.Process]] = {}
    for process in processes:
        root = _highest_ancestor(process.pid, parent_of)
        tree = trees.setdefault(root, [])
        if process.pid == root:
            tree.insert(0, process)
        else:
            tree.append(process)
    return list(trees.values())


def _highest_ancestor(pid: int, parent_of: dict[int, int]) -> int:
    seen = {pid}  # reused ids can make a circle
    while True:
        parent = parent_of.get(pid)
        if parent is None or parent not in parent_of or parent in seen:
            return pid
        seen.add(parent)
        pid = parent


def inspect_tree(tree: Sequence[psutil.Process], deadline: float) -> ProcessTreeInfo:
    """Sum up a tree. Ports are slow to find, and are left out past the monotonic `deadline`."""
    info = ProcessTreeInfo(pids=[process.pid for process in tree])
    for process in tree:
        with suppress(*_INACCESSIBLE):
            info.memory_bytes += process.memory_info().rss
            argv = process.cmdline()
            if argv and not info.command and not _is_clients_shell(argv):
                info.command = " ".join([os.path.basename(argv[0]), *argv[1:]])
            if time.monotonic() < deadline:
                info.ports.update(_listening_ports(process))
    return info


def _listening_ports(process: psutil.Process) -> list[int]:
    # Before psutil 6 it is called `connections`.
    connections = getattr(process, "net_connections", None) or process.connections
    return [tcp.laddr.port for tcp in connections("tcp") if tcp.status == psutil.CONN_LISTEN]


def terminate(processes: Sequence[psutil.Process]) -> None:
    """Send SIGTERM, and SIGKILL to those that outlast a short grace period.

    psutil compares start times before each signal, so a reused id is never hit.
    """
    for process in processes:
        with suppress(*_INACCESSIBLE):
            process.terminate()
    deadline = time.monotonic() + _GRACE_SECONDS
    while any(map(_is_running, processes)) and time.monotonic() < deadline:
        time.sleep(_POLL_SECONDS)
    for process in filter(_is_running, processes):
        with suppress(*_INACCESSIBLE):
            process.kill()
