"""Checks of the installed plugin, and of the settings that can silence it."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from common import jsonfile, state
from common.paths import is_within
from hookbook import catalog, hook_entries
from hookbook.checkup.check_result import CheckResult, edit, note, ok, problem
from hookbook.console import Console

PLUGIN_ID = "hookbook@hookbook"
INSTALL = f"claude plugin install {PLUGIN_ID}"
REINSTALL = f"claude plugin uninstall {PLUGIN_ID} && {INSTALL}"
UPDATE = f"claude plugin update {PLUGIN_ID}"


def root(console: Console) -> Path | None:
    """The tree that the client runs as the plugin here, according to the client's own records."""
    if console.in_session:
        return catalog.ROOT
    for entry in _client_record("installed_plugins.json", "plugins", PLUGIN_ID) or []:
        if isinstance(entry, dict) and _applies_here(entry, console):
            return _marketplace_folder() or Path(str(entry.get("installPath")))
    return None


def check(console: Console) -> Iterator[CheckResult]:
    """Report whether the plugin is installed, switched on and allowed to run hooks."""
    yield _check_installation(console)
    disabled, file = _setting(console, "disableAllHooks")
    if disabled:
        yield problem("settings", f"{file} has disableAllHooks, so no hook runs.", edit(file))


def _check_installation(console: Console) -> CheckResult:
    plugin_root = root(console)
    if plugin_root is None:
        effect = "Only the copied recipes run" if console.copied_recipes() else "No recipe runs"
        fix = f"claude plugin marketplace add REPOSITORY && {INSTALL}"
        return note("plugin", f"not installed. {effect} here.", fix)

    launcher = catalog.launcher(plugin_root)
    if not os.access(launcher, os.X_OK):
        text = f"{launcher} is missing or not executable, so no hook runs."
        return problem("plugin", text, REINSTALL)

    enabled, file = _setting(console, "enabledPlugins", PLUGIN_ID)
    if enabled is False:
        scope = hook_entries.SCOPES[hook_entries.all_files(console.settings_folder).index(file)]
        fix = f"claude plugin enable {PLUGIN_ID} --scope {scope}"
        return problem("plugin", f"{file} switches the plugin off.", fix)

    version = str(_json_value(str(plugin_root / ".claude-plugin" / "plugin.json"), "version"))
    if version != catalog.version():
        text = f"version {version} in {plugin_root}, while this command is {catalog.version()}."
        return note("plugin", text, UPDATE)
    return ok("plugin", f"version {version}, {plugin_root}")


def _applies_here(installation: dict[str, Any], console: Console) -> bool:
    project = str(installation.get("projectPath") or "")
    return not project or is_within(console.project.cwd, os.path.realpath(project))


def _marketplace_folder() -> Path | None:
    """The marketplace, if it is a folder. The client caches its plugin, but runs it from there."""
    folder = _client_record("known_marketplaces.json", "hookbook", "source", "path")
    if folder and Path(str(folder), ".claude-plugin", "plugin.json").exists():
        return Path(str(folder))
    return None


def _client_record(file_name: str, *keys: str) -> Any:
    return _json_value(os.path.join(state.client_dir(), "plugins", file_name), *keys)


def _setting(console: Console, *keys: str) -> tuple[Any, str]:
    """The value of a setting, and the file that decides it."""
    for file in reversed(hook_entries.all_files(console.settings_folder)):
        value = _json_value(file, *keys)
        if value is not None:
            return value, file
    return None, ""


def _json_value(path: str, *keys: str) -> Any:
    """The value under these nested keys in a JSON file, or None."""
    try:
        value: Any = jsonfile.read(path)
    except jsonfile.BadFile:  # the check of the settings files reports it
        return None
    for key in keys:
        if not isinstance(value, dict):
            return None
        value = value.get(key)
    return value
