"""Telling the launcher which events no enabled recipe wants, so that it starts no Python for them.

The note's lines: the launcher's own stamp (where it ran, for which project), the idle slots, and
each file that the answer depends on, marked `+` if it exists and `-` if not. The launcher believes
the note only while it is newer than all of those files.
"""

from __future__ import annotations

import os
import time

from common import installation, state

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from common.config import Config

_AWAKE = "awake.v1"
_LONGEST_AWAKE = 86400
_FILE_CLOCK_LAG = 0.02  # a file's time may be a clock tick behind


def publish(from_launcher: Sequence[str], slots: list[str], config: Config, read_at: float) -> None:
    """`from_launcher` is the note's name, the stamp, and "fresh" if the launcher believed it."""
    name, stamp, verdict = from_launcher
    sources = [layer.path for layer in config.layers]
    sources.append(os.path.join(config.project.root, ".claude", "hookbook.local.json"))
    sources.append(os.path.join(installation.ROOT, "scripts", "recipe_index.py"))
    lines = [stamp, f" {' '.join(slots)} "]
    lines += [("+" if os.path.exists(file) else "-") + file for file in dict.fromkeys(sources)]
    if any("\n" in line for line in lines):
        return
    note = os.fsencode("\n".join([*lines, "end", ""]))
    try:
        target = state.path("idle.v1", os.path.basename(name))
        if verdict == "fresh":
            with open(target, "rb") as file:
                if file.read() == note:
                    return
        state.write_atomically(target, note)
        # Dated to before config was read, so that an edit made since then outdates it.
        os.utime(target, (read_at, read_at - _FILE_CLOCK_LAG))
    except OSError:  # then Python starts, and finds nothing to do
        pass


def wake(slots: Sequence[str], key: str, awake: bool = True) -> None:
    """Have the launcher start Python for these slots even if they are idle, or no longer.

    It is for handlers that are `on_demand`. Raises OSError if the state folder cannot be written.
    """
    for slot in slots:
        call = state.path(_AWAKE, f"{slot}.{state.digest(os.fsencode(key))}")
        if awake:
            state.append(call, b"\n")
        elif os.path.exists(call):
            os.unlink(call)


def forget_old_calls() -> None:
    """Those of sessions that were killed."""
    for call in os.scandir(state.path(_AWAKE)) if os.path.isdir(state.path(_AWAKE)) else ():
        if call.stat().st_mtime < time.time() - _LONGEST_AWAKE:
            os.unlink(call.path)
