"""The installed plugin, and the settings that can silence it."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from common import jsonfile, state
from common.paths import is_within
from hookbook import catalog, hook_entries
from hookbook.checkup.finding import Finding, edit, note, ok, problem
from hookbook.console import Console

ID = "hookbook@hookbook"
INSTALL = f"claude plugin install {ID}"


def root(console: Console) -> Path | None:
    """The tree that the client runs as the plugin here, by the client's own records."""
    if console.in_session:
        return catalog.ROOT
    for entry in _record("installed_plugins.json", "plugins", ID) or []:
        if not isinstance(entry, dict):
            continue
        project = str(entry.get("projectPath") or "")
        if not project or is_within(console.project.cwd, os.path.realpath(project)):
            # A marketplace that is a folder is copied to the cache, yet runs from the folder.
            folder = _record("known_marketplaces.json", "hookbook", "source", "path")
            in_folder = folder and Path(str(folder), ".claude-plugin", "plugin.json").exists()
            return Path(str(folder if in_folder else entry.get("installPath")))
    return None


def launcher(tree_root: Path) -> Path:
    return tree_root / "scripts" / "run-hook"


def check(console: Console) -> Iterator[Finding]:
    found = root(console)
    switched_on, source = _setting(console, "enabledPlugins", ID)
    if found is None:
        what = "Only the copied recipes run" if console.copied_recipes() else "No recipe runs"
        add = "claude plugin marketplace add REPOSITORY"
        yield note("plugin", f"not installed. {what} here.", f"{add} && {INSTALL}")
    elif not os.access(launcher(found), os.X_OK):
        text = f"{launcher(found)} is missing or not executable, so no hook runs."
        yield problem("plugin", text, f"claude plugin uninstall {ID} && {INSTALL}")
    elif switched_on is False:
        scope = hook_entries.SCOPES[hook_entries.all_files(console.settings_folder).index(source)]
        fix = f"claude plugin enable {ID} --scope {scope}"
        yield problem("plugin", f"{source} switches the plugin off.", fix)
    elif _version(found) != catalog.version():
        text = f"version {_version(found)} in {found}, while this command is {catalog.version()}."
        yield note("plugin", text, f"claude plugin update {ID}")
    else:
        yield ok("plugin", f"version {catalog.version()}, {found}")
    disabled, source = _setting(console, "disableAllHooks")
    if disabled:
        yield problem("settings", f"{source} has disableAllHooks, so no hook runs.", edit(source))


def _version(tree_root: Path) -> str:
    return str(_dig(str(tree_root / ".claude-plugin" / "plugin.json"), "version"))


def _record(name: str, *keys: str) -> Any:
    return _dig(os.path.join(state.client_dir(), "plugins", name), *keys)


def _setting(console: Console, *keys: str) -> tuple[Any, str]:
    """The value that wins, and its file."""
    found = [(_dig(path, *keys), path) for path in hook_entries.all_files(console.settings_folder)]
    return next(((value, path) for value, path in reversed(found) if value is not None), (None, ""))


def _dig(path: str, *keys: str) -> Any:
    try:
        value: Any = jsonfile.read(path)
    except jsonfile.BadFile:  # a settings file's own check reports it
        return None
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value
