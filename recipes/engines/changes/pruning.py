"""Keeping the store within its age and its size."""

from __future__ import annotations

import os
import time

from common import state
from recipes.engines.changes import locations, steps
from recipes.engines.changes.limits import MB
from recipes.engines.changes.snapshot import Snapshot, lock
from recipes.engines.changes.versions import Copies

TYPE_CHECKING = False
if TYPE_CHECKING:
    from recipes.engines.changes.limits import Limits

MAX_COPIES = 50_000
MAX_SESSIONS = 200
LOG_BYTES = 10 * MB
_DAY = 86400
_STAMP = "pruned"


def prune_daily(root: str, limits: Limits) -> None:
    """Each project is held to the limits that were in force when it was last pruned."""
    stamp = os.path.join(locations.project_folder(root), f"{_STAMP}.json")
    if not os.path.exists(stamp) or os.path.getmtime(stamp) < time.time() - _DAY:
        with lock(root):
            prune_project(root, limits)
    for folder in _entries(state.path(*locations.FOLDER)):
        if folder.name == "calls":
            _remove_older(_entries(folder.path), state.KEEP_SESSIONS_DAYS * _DAY)
            continue
        kept = state.Store(*locations.FOLDER, folder.name).load(_STAMP).get("keep_seconds")
        oldest = time.time() - (kept if type(kept) is int else limits.keep_seconds)
        if all(part.stat().st_mtime < oldest for part in [folder, *_entries(folder.path)]):
            _remove_older([folder], 0)


def prune_project(root: str, limits: Limits) -> None:
    """Under the project's lock. What a live session's files now hold is the last to go."""
    now = time.time()
    in_use: set[str] = set()
    sessions = _newest_first(os.path.join(locations.project_folder(root), "sessions"))
    for rank, entry in enumerate(sessions):
        age = now - entry.stat().st_mtime
        if age > limits.keep_seconds or rank >= 2 * MAX_SESSIONS:
            os.unlink(entry.path)
        elif entry.name.endswith(steps.ENDING):
            _shorten(entry.path, now - limits.keep_seconds)
        elif entry.name.endswith(".json") and age < _DAY:
            for initial in (False, True):
                snapshot = Snapshot.load(root, entry.name.removesuffix(".json"), initial=initial)
                in_use.update(file.version.name for file in snapshot.files.values())
    _remove_older(
        _entries(os.path.join(locations.project_folder(root), "initial")), limits.keep_seconds
    )
    room = limits.store_bytes
    copies = sorted(_newest_first(Copies(root).folder), key=lambda copy: copy.name not in in_use)
    for rank, copy in enumerate(copies):
        expired = copy.name not in in_use and copy.stat().st_mtime < now - limits.keep_seconds
        if expired or copy.stat().st_size > room or rank >= MAX_COPIES:
            os.unlink(copy.path)
        else:
            room -= copy.stat().st_size
    project = state.Store(*locations.FOLDER, state.safe_name(root))
    project.save(_STAMP, {"keep_seconds": limits.keep_seconds})


def _shorten(log: str, oldest: float) -> None:
    info = os.stat(log)
    with open(log, "rb") as file:
        whole = file.read()
    lines = [line for line in whole[-LOG_BYTES:].split(b"\n") if line]
    recent = (i for i, step in enumerate(map(steps.parse, lines)) if step and step.time >= oldest)
    first = next(recent, len(lines))
    if first or len(whole) > LOG_BYTES:
        state.write_atomically(log, b"\n".join([*lines[first:], b""]))
        os.utime(log, ns=(info.st_atime_ns, info.st_mtime_ns))


def _entries(folder: str) -> list[os.DirEntry[str]]:
    return list(os.scandir(folder)) if os.path.isdir(folder) else []


def _newest_first(folder: str) -> list[os.DirEntry[str]]:
    dated = []
    for entry in _entries(folder):
        try:
            dated.append((entry.stat().st_mtime, entry))
        except FileNotFoundError:  # a draft that has just got its name
            continue
    return [entry for _, entry in sorted(dated, key=lambda pair: -pair[0])]


def _remove_older(entries: list[os.DirEntry[str]], seconds: int) -> None:
    for entry in entries:
        if entry.stat().st_mtime >= time.time() - seconds:
            continue
        if entry.is_dir():
            import shutil  # it imports `re`

            shutil.rmtree(entry.path, ignore_errors=True)
        else:
            os.unlink(entry.path)
