"""Registering the worktree events, which replace the client's behaviour by merely being there.

They go in the user's settings, never in hooks.json, and point at a copy in the state folder that
outlives plugin updates and uninstalls.
"""

from __future__ import annotations

import shlex
from pathlib import Path

from common import config, installation, jsonfile, state
from hookbook import hook_entries, wiring
from hookbook.console import CommandError
from hookbook.copied_tree import CopiedTree

RECIPE = "worktree-placement"


def hook_tree() -> CopiedTree:
    return CopiedTree(Path(state.path(installation.WORKTREE_HOOK_DIR)))


def is_registered() -> bool:
    return any(
        installation.WORKTREE_LAUNCHER in line
        for _, line in hook_entries.commands(hook_entries.user_file())
    )


def refuse_rivals(folder: str) -> None:
    """Two hooks would each make a worktree, and the client would orphan one."""
    for path in hook_entries.all_files(folder):
        for event, command in hook_entries.commands(path):
            ours = (
                installation.WORKTREE_LAUNCHER in command or installation.COPY_LAUNCHER in command
            )
            if event == "WorktreeCreate" and not ours:
                raise CommandError(
                    f"{path} already has a WorktreeCreate hook, and two would each make a "
                    f"worktree. Remove that one to use {RECIPE}."
                )


def register(wanted_by: str) -> bool:
    """For the config file that switches the recipe on, once its package is installed."""
    _remember([*_wanted_by(), wanted_by])
    copy = hook_tree()
    copy.copied, copy.own = [RECIPE], []
    plan = copy.plan()
    copy.apply(plan, plan.edited)
    declared = copy.declared()
    copy.write_index(wiring.index_source(declared, []))
    command = f"sh {shlex.quote(Path(copy.launcher).as_posix())} "
    entries = wiring.hook_entries(wiring.worktree_slots(declared), lambda slot: command + slot)
    return hook_entries.register(hook_entries.user_file(), installation.WORKTREE_LAUNCHER, entries)


def still_wanted_by() -> list[str]:
    """The config files, of any project, that have the recipe on."""
    return list(filter(_switches_on, dict.fromkeys([config.user_file(), *_wanted_by()])))


def unregister_if_unwanted() -> bool:
    if still_wanted_by():
        return False
    # The copy stays: a running session may still hold the registration.
    return hook_entries.register(hook_entries.user_file(), installation.WORKTREE_LAUNCHER, {})


def _wanted_by() -> list[str]:
    files = state.Store().load("worktree-hook").get("wanted_by")
    return list(map(str, files)) if isinstance(files, list) else []


def _remember(files: list[str]) -> None:
    state.Store().save("worktree-hook", {"wanted_by": sorted(set(files))})


def _switches_on(path: str) -> bool:
    try:
        return jsonfile.read(path)["recipes"][RECIPE]["enabled"] is True
    except (jsonfile.BadFile, KeyError, TypeError):
        return False
