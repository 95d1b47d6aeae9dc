"""Hook entries in the client's settings files."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import Any

from common import jsonfile, state
from hookbook import jsonedit

SCOPES = ("user", "project", "local")  # the client's names for `all_files`


def user_file() -> str:
    return os.path.join(state.client_dir(), "settings.json")


def project_file(folder: str) -> str:
    return os.path.join(folder, ".claude", "settings.json")


def all_files(folder: str) -> list[str]:
    """Later files win."""
    local = os.path.join(folder, ".claude", "settings.local.json")
    return list(dict.fromkeys([user_file(), project_file(folder), local]))


def read_hooks(path: str) -> dict[str, list[dict[str, Any]]]:
    """Raises BadFile unless the file can be parsed and its hooks have the client's shape."""
    hooks = jsonfile.read(path).get("hooks", {})
    if isinstance(hooks, dict) and all(
        isinstance(groups, list)
        and all(isinstance(g, dict) and isinstance(g.get("hooks", []), list) for g in groups)
        for groups in hooks.values()
    ):
        return hooks
    raise jsonfile.BadFile(f'{path}: "hooks" must give each event a list of {{"hooks": [...]}}')


def commands(path: str) -> Iterator[tuple[str, str]]:
    """(event, command) for each handler; a handler of another type has an empty command."""
    for event, groups in read_hooks(path).items():
        for group in groups:
            for handler in group.get("hooks", []):
                yield event, _command(handler)


def entries_of(path: str, launcher: str) -> dict[str, list[Any]]:
    """What `register` last wrote for this launcher."""
    found = {
        event: [group for group in groups if _without(group, launcher) != group]
        for event, groups in read_hooks(path).items()
    }
    return {event: groups for event, groups in found.items() if groups}


def register(path: str, launcher: str, entries: dict[str, list[Any]]) -> bool:
    """Make `entries` the file's only hooks that mention `launcher`. Returns whether it changed."""
    read_hooks(path)

    def change(document: dict[str, Any]) -> None:
        hooks = document.get("hooks", {})
        had_hooks = bool(hooks)
        for event in [*hooks, *(event for event in entries if event not in hooks)]:
            wanted, before = entries.get(event, []), hooks.get(event, [])
            groups = [g if g in wanted else _without(g, launcher) for g in before]
            hooks[event] = [group for group in groups if group is not None]
            hooks[event] += [group for group in wanted if group not in before]
            if before and not hooks[event]:
                del hooks[event]
        if hooks:
            document["hooks"] = hooks
        elif had_hooks:
            del document["hooks"]

    return jsonedit.edit(path, change)


def _without(group: dict[str, Any], launcher: str) -> dict[str, Any] | None:
    handlers = group.get("hooks", [])
    others = [handler for handler in handlers if launcher not in _command(handler)]
    if others == handlers:
        return group
    return {**group, "hooks": others} if others else None


def _command(handler: object) -> str:
    return str(handler.get("command", "")) if isinstance(handler, dict) else ""
