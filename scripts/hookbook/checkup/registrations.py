"""Hook entries in settings, and the copied trees that they point at."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Iterator

from common import config, installation, jsonfile
from common.text import first_few
from hookbook import hook_entries, worktree_hook
from hookbook.checkup.finding import Finding, edit, note, ok, problem
from hookbook.console import CommandError, Console
from hookbook.project_copy import ProjectCopy

_SCRIPT = re.compile(r"\.(py|sh|bash|js|mjs|cjs|ts|rb)$")


def check(console: Console) -> Iterator[Finding]:
    unreadable = False
    for path in hook_entries.all_files(console.settings_folder):
        try:
            yield from _dangling(path, console.settings_folder)
        except jsonfile.BadFile as error:
            unreadable = True
            yield problem("settings", f"{error}. The client ignores its hooks.", edit(path))
    if not unreadable:
        yield from _project_copy(console)
        yield from _worktree_hook(console)


def _dangling(path: str, folder: str) -> Iterator[Finding]:
    """Anyone's hooks: `python3 missing.py` exits 2, which blocks every call that it matches."""
    absent = {
        script: event
        for event, command in hook_entries.commands(path)
        for script in _scripts(command, folder)
        if not os.path.exists(script)
    }
    for script, event in absent.items():
        text = f"{path} has a {event} hook that runs {script}, which does not exist."
        yield problem("settings", text, edit(path))


def _scripts(command: str, folder: str) -> list[str]:
    if re.search(r"\btest\b|\[ |\|\|", command):  # it allows for the file's absence
        return []
    try:
        words = shlex.split(command)
    except ValueError:
        return []
    words = [re.sub(r"\$\{?CLAUDE_PROJECT_DIR\}?", lambda _: folder, word) for word in words]
    paths = [os.path.expanduser(os.path.expandvars(word)) for word in words[:3]]
    return [path for path in paths if os.path.isabs(path) and _SCRIPT.search(path)]


def _project_copy(console: Console) -> Iterator[Finding]:
    if not console.project.trusted:
        return
    update = console.command("copy")
    try:
        copy = ProjectCopy(console)
        registered = hook_entries.entries_of(copy.settings_file, installation.COPY_LAUNCHER)
        if not copy.copied and not copy.own:
            if registered:
                folder = installation.COPY_DIR
                text = f"{copy.settings_file} registers {folder}, which holds no recipe."
                yield problem("copy", text, update)
            return
        plan = copy.plan()
        stale = [*plan.write, *plan.delete]
        index, entries = ("", {}) if stale else copy.wiring()
    except (CommandError, jsonfile.BadFile) as error:
        yield problem("copy", str(error), edit(console.copy_root))
        return
    if stale:
        yield problem(
            "copy", f"{installation.COPY_DIR} is out of date: {first_few(stale)}.", update
        )
    elif registered != entries or not copy.index_is(index):
        yield problem(
            "copy", f"{installation.COPY_DIR} is not registered as its recipes need.", update
        )
    else:
        yield ok("copy", f"{', '.join(copy.copied + copy.own)}, up to date")
    if plan.edited:
        newer = " Hookbook has a newer version." if plan.conflicts else ""
        yield note("copy", f"edited in this project: {first_few(plan.edited)}.{newer}")


def _worktree_hook(console: Console) -> Iterator[Finding]:
    name, setup = worktree_hook.RECIPE, console.command("setup")
    wanted = console.config.lookup(name, "enabled", config.ENABLED)[0]
    if not worktree_hook.is_registered():
        if wanted and name not in console.copied_recipes():
            yield problem(name, "it is on, but its hooks are not registered.", setup)
        return
    copy = worktree_hook.hook_tree()
    copy.copied = [name]
    if not os.path.isfile(copy.launcher):
        text = f"its hooks point at {copy.launcher}, which is gone, so no worktree can be made."
        yield problem(name, text, setup)
    elif copy.plan().write:
        yield problem(name, f"its hooks run an outdated copy, {copy.root}.", setup)
