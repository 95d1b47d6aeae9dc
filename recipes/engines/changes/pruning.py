"""Keeping the store within its age and its size."""

from __future__ import annotations

import os
import time

from common import state
from recipes.engines.changes import locations, steps
from recipes.engines.changes.limits import MB, Limits
from recipes.engines.changes.snapshot import Snapshot, lock
from recipes.engines.changes.versions import Copies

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
    for folder in state.newest_first(state.path(*locations.FOLDER)):
        if folder.name == "calls":
            state.remove_older(state.newest_first(folder.path), state.KEEP_SESSIONS_DAYS * _DAY)
            continue
        kept = state.Store(*locations.FOLDER, folder.name).load(_STAMP).get("keep_seconds")
        oldest = time.time() - (kept if type(kept) is int else limits.keep_seconds)
        if all(
            part.stat().st_mtime < oldest for part in [folder, *state.newest_first(folder.path)]
        ):
            state.remove_older([folder], 0)


def prune_project(root: str, limits: Limits) -> None:
    """Under the project's lock. What a live session's files hold, or first held, goes last."""
    folder = locations.project_folder(root)
    oldest = time.time() - limits.keep_seconds
    state.remove_older(state.newest_first(os.path.join(folder, "initial")), limits.keep_seconds)
    in_use: set[str] = set()
    for rank, entry in enumerate(state.newest_first(os.path.join(folder, "sessions"))):
        if entry.stat().st_mtime < oldest or rank >= 2 * MAX_SESSIONS:
            os.unlink(entry.path)
        elif entry.name.endswith(steps.ENDING):
            _shorten(entry.path, oldest)
        elif entry.stat().st_mtime > time.time() - _DAY:
            for initial in (False, True):
                snapshot = Snapshot.load(root, entry.name.removesuffix(".json"), initial=initial)
                in_use.update(file.version.name for file in snapshot.files.values())
    room = limits.store_bytes
    copies = state.newest_first(Copies(root).folder)
    for rank, copy in enumerate(sorted(copies, key=lambda copy: copy.name not in in_use)):
        is_expired = copy.name not in in_use and copy.stat().st_mtime < oldest
        if is_expired or copy.stat().st_size > room or rank >= MAX_COPIES:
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
