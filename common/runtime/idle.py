"""Telling the launcher which slots are idle, so that it starts no Python for them.

A *slot* is one of Hookbook's entries in the client's hook settings. It is named after its event,
such as `Stop`. `PreToolUse:other` is a second entry, for the tools that no default recipe wants.
`PostToolUse:on-demand` has those that they want only on demand, and wakes with `PostToolUse`.
A slot is *idle* while none of the recipes that it serves is enabled.

The launcher is a shell script and cannot read config, so the dispatcher leaves it a *note*:

    /plugin/scripts /code/shop /code/shop    the stamp: the launcher's folder, $PWD, the project
     Setup SessionEnd                        the idle slots, with a space on both sides of each
    +/home/me/.claude/hookbook.json          a file that the answer depends on, and that exists
    -/code/shop/.claude/hookbook.json        one that does not exist
    end

The launcher believes a note only if it has the same stamp, and none of those files has appeared,
vanished or changed since. A *wake file* makes it start Python for an idle slot all the same.
"""

from __future__ import annotations

import os
import time

from common import installation, state

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from common.config import Config

NOTES_FOLDER = "idle.v1"
_WAKE_FOLDER = "awake.v1"
_MAX_WAKE_SECONDS = 24 * 60 * 60
LAUNCHER_ARGUMENTS = 3


def publish(
    from_launcher: Sequence[str],
    slots: list[str],
    config: Config,
    own_files: Sequence[str],
    read_at: float,
) -> None:
    """Write the note that says that `slots` are idle, going by the files as they were at `read_at`.

    Those are the config, and `own_files`: the folders for own recipes, and what those depend on.
    `from_launcher` is the note's file name, the stamp, and "fresh" if the launcher believed the
    existing note. A launcher that reads no notes, as outside a session, passes nothing.
    """
    if len(from_launcher) != LAUNCHER_ARGUMENTS:
        return
    name, stamp, freshness = from_launcher
    lines = [stamp, f" {' '.join(slots)} ", *_dependency_lines(config, own_files), "end"]
    if any("\n" in line for line in lines):
        return
    note = os.fsencode("\n".join(lines) + "\n")
    try:
        target = state.path(NOTES_FOLDER, os.path.basename(name))
        if freshness == "fresh":
            with open(target, "rb") as file:
                if file.read() == note:
                    return
        state.write_atomically(target, note)
        # Dated to before config was read, so that an edit made since then outdates it.
        os.utime(target, (read_at, read_at - state.FILE_CLOCK_LAG_SECONDS))
    except OSError:  # then Python starts, and finds nothing to do
        pass


def _dependency_lines(config: Config, own_files: Sequence[str]) -> list[str]:
    files = [layer.path for layer in config.layers]
    files += own_files
    # A worktree that borrows the main checkout's local file may get one of its own.
    files.append(os.path.join(config.project.root, ".claude", "hookbook.local.json"))
    files.append(os.path.join(installation.ROOT, "scripts", "recipe_index.py"))
    return [("+" if os.path.exists(file) else "-") + file for file in dict.fromkeys(files)]


def wake(slots: Sequence[str], key: str, awake: bool = True) -> None:
    """Have the launcher start Python for these slots even if they are idle, or no longer.

    It is for handlers that are `on_demand`. `key` tells this request from others, such as another
    session's. Raises OSError if the state folder cannot be written.
    """
    for slot in slots:
        wake_file = state.path(_WAKE_FOLDER, f"{slot}.{state.digest(os.fsencode(key))}")
        if awake:
            state.append(wake_file, b"\n")
        elif os.path.exists(wake_file):
            os.unlink(wake_file)


def prune_wake_files() -> None:
    """Delete the wake files that are over a day old, which killed sessions have left behind."""
    folder = state.path(_WAKE_FOLDER)
    if not os.path.isdir(folder):
        return
    for entry in os.scandir(folder):
        if entry.stat().st_mtime < time.time() - _MAX_WAKE_SECONDS:
            os.unlink(entry.path)
