"""The client's settings files: what one protects, and what a change to it gives up."""

from __future__ import annotations

import os

from common import jsonfile, repository, state
from common.credentials import excerpt
from common.fields import Fields
from common.text import first_few, one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from common.project import Project

_MODES = ("plan", "dontAsk", "default", "acceptEdits", "auto", "bypassPermissions")  # ever wider
_RULE_LISTS = ("allow", "ask", "deny", "additionalDirectories")
_PROJECT_FILES = {"project_settings": "settings.json", "local_settings": "settings.local.json"}
_NAMED = 3


class Protections(Fields):
    """All that is kept of a file. `env` and the like are left out, and texts are masked."""

    hooks: list[Any] = []
    allow: list[Any] = []
    ask: list[Any] = []
    deny: list[Any] = []
    additionalDirectories: list[Any] = []
    mode: str = "default"
    no_hooks: bool = False
    hookbook: str = ""  # "on" or "off", if the file says
    no_bypass: bool = False
    sandbox: str = ""
    all_servers: bool = False


def files(project: Project) -> list[str]:
    """The files that a person edits. A subfolder or a worktree may use its repository's."""
    tops = (
        project.launch_dir,
        project.session_root,
        repository.main_checkout(project.session_root),
    )
    found = [os.path.join(top, ".claude", name) for top in tops for name in _PROJECT_FILES.values()]
    return list(dict.fromkeys([_users_file(), *found]))


def changed_file(project: Project, source: str, path: str) -> str:
    """The file that a ConfigChange is about, spelled as in `files`. Empty for skills and policy."""
    if source == "user_settings":
        return _users_file()
    if source not in _PROJECT_FILES:
        return ""
    folder, name = os.path.split(path)
    if os.path.basename(folder) != ".claude":  # a link's target, or a copy of a proposed change
        return os.path.join(project.launch_dir, ".claude", _PROJECT_FILES[source])
    return os.path.join(os.path.realpath(os.path.dirname(folder)), ".claude", name)


def read(path: str) -> Protections:
    """A missing file protects nothing. Raises BadFile for one that the client would not load."""
    document = jsonfile.read(path)
    permissions = _part(path, document, "permissions", dict)
    rules = {key: list(map(_text, _part(path, permissions, key, list))) for key in _RULE_LISTS}
    plugins = _part(path, document, "enabledPlugins", dict)
    ours = [value for name, value in plugins.items() if name.startswith("hookbook@")]
    return Protections(
        {
            **rules,
            "hooks": _hooks(_part(path, document, "hooks", dict)),
            "mode": _text(permissions.get("defaultMode", "default")),
            "no_hooks": document.get("disableAllHooks") is True,
            "hookbook": _switch(any(ours) if ours else None),
            "no_bypass": permissions.get("disableBypassPermissionsMode") == "disable",
            "sandbox": _switch(_part(path, document, "sandbox", dict).get("enabled")),
            "all_servers": document.get("enableAllProjectMcpServers") is True,
        }
    )


def given_up(old: Protections, new: Protections) -> list[str]:
    """Each way in which the new file is weaker, as the end of a sentence about the file."""
    flags = {
        "switches off all hooks, the guards too": new.no_hooks and not old.no_hooks,
        "switches off Hookbook": _went_off(old.hookbook, new.hookbook),
        "switches off the sandbox": _went_off(old.sandbox, new.sandbox),
        "no longer forbids bypassing permissions": old.no_bypass and not new.no_bypass,
        "now approves every MCP server of a project": new.all_servers and not old.all_servers,
        f"now starts in {new.mode} mode": _width(new.mode) > _width(old.mode),
    }
    lists = {
        "lost the hook": _without(old.hooks, new.hooks),
        "now allows": _uncovered(new.allow, old.allow),
        "no longer denies": _uncovered(old.deny, new.deny),
        "no longer asks about": _uncovered(old.ask, new.ask + new.deny),
        "now opens the folder": _without(new.additionalDirectories, old.additionalDirectories),
    }
    found = [words for words, holds in flags.items() if holds]
    return found + [f"{words} {_some(items)}" for words, items in lists.items() if items]


def is_an_approval(old: Protections, new: Protections) -> bool:
    """Whether it is what "don't ask again" writes: allow rules for less than a whole tool."""
    narrow = all(
        ("(" in rule or rule.count("__") > 1) and not rule.endswith(("(*)", "__*"))
        for rule in _without(new.allow, old.allow)
    )
    return narrow and not given_up(old, Protections({**new.raw, "allow": []}))


def _users_file() -> str:
    return os.path.join(os.path.realpath(state.client_dir()), "settings.json")


def _part(path: str, parent: dict[str, Any], key: str, kind: type) -> Any:
    value = parent.get(key, kind())
    if not isinstance(value, kind):
        wanted = "a list" if kind is list else "an object"
        raise jsonfile.BadFile(f'{path}: "{key}" must be {wanted}')
    return value


def _hooks(by_event: dict[str, Any]) -> list[str]:
    """A hook is its event, its matcher and what it runs. A new timeout makes it no other."""
    found = []
    for event, groups in by_event.items():
        for group in _objects(groups):
            matcher = "" if group.get("matcher") in (None, "", "*") else f"({group['matcher']})"
            for hook in _objects(group.get("hooks")):
                runs = next(filter(None, map(hook.get, ("command", "url", "prompt", "tool"))), "")
                arguments = hook["args"] if isinstance(hook.get("args"), list) else []
                found.append(_text(" ".join(map(str, [f"{event}{matcher}:", runs, *arguments]))))
    return found


def _objects(listed: object) -> list[dict[str, Any]]:
    return [item for item in listed if isinstance(item, dict)] if isinstance(listed, list) else []


def _text(value: object) -> str:
    return excerpt(str(value), 2000)


def _switch(value: object) -> str:
    return "" if value is None else "on" if value else "off"


def _went_off(old: str, new: str) -> bool:
    return old != new and new != "on" and (old == "on" or new == "off")


def _width(mode: str) -> int:
    return _MODES.index(mode if mode in _MODES else "default")


def _without(items: list[Any], others: list[Any]) -> list[str]:
    known = set(map(str, others))
    return [item for item in dict.fromkeys(map(str, items)) if item not in known]


def _uncovered(rules: list[Any], others: list[Any]) -> list[str]:
    """`Bash` covers `Bash(ls)`, and `Bash(git *)` covers `Bash(git status)`."""
    wider = [str(rule).replace(":*)", " *)") for rule in others]
    starts = [rule[:-2] for rule in wider if rule.startswith("Bash(") and rule.endswith("*)")]
    covering = (*starts, *(f"{rule}(" for rule in wider if "(" not in rule))
    return [r for r in _without(rules, others) if not r.replace(":*)", " *)").startswith(covering)]


def _some(items: list[str]) -> str:
    return first_few(items, _NAMED, lambda item: f"`{one_line(item, 80)}`")
