"""Choosing the config file that a command changes, and changing it."""

from __future__ import annotations

import os
from argparse import ArgumentParser
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from common import config, git, repository
from common.runtime import config_review
from hookbook import jsonedit, project_catalog
from hookbook.console import CommandError, Console
from recipes.engines.protect.project_paths import display

_SCOPES = {
    "user": "in your own config, for every project",
    "project": "in .claude/hookbook.json, which the team shares",
    "local": "in .claude/hookbook.local.json, for you in this project",
}


def add_scopes(parser: ArgumentParser, default: str = "user") -> None:
    """Declare --user, --project and --local, which set `scope`. Without one, it is empty."""
    group = parser.add_mutually_exclusive_group()
    for name, where in _SCOPES.items():
        text = f"{where} (the default)" if name == default else where
        group.add_argument(f"--{name}", dest="scope", action="store_const", const=name, help=text)
    parser.set_defaults(scope="")


def default_scope(names: list[str], console: Console) -> str:
    """The user's file, unless only this project has one of the recipes: others would reject it."""
    names = [name for name in names if project_catalog.is_projects_own(name, console)]
    if not names:
        return "user"
    recipes = [one for one in project_catalog.for_listing(console) if one.name in names]
    return "user" if any(recipe.user_only for recipe in recipes) else "local"


def scope_flag(scope: str) -> str:
    """What a hint adds to a command so that it changes the same file."""
    return "" if scope == "user" else f" --{scope}"


def shown(path: str, console: Console) -> str:
    """A file's path for a message: short, and never wrapped."""
    return console.unbroken(display(path, console.project))


class ConfigFile:
    """The user's, the project's or the local file. Opening a broken one raises BadFile."""

    def __init__(self, scope: str, console: Console) -> None:
        self.scope = scope
        self.path = _path(scope, console)
        self.name = shown(self.path, console)
        self.document = config.read_file(self.path)
        self._console = console

    def refuse_if_not_users(self, what: str) -> None:
        """Raise CommandError unless this is the user's file, where alone `what` counts."""
        if self.scope != "user":
            raise CommandError(f"{what} counts only in your own config. Use --user.")

    def set(self, values: dict[tuple[str, ...], Any], *, private: bool = False) -> None:
        """Write each value under its nested keys. `private` is for a secret."""

        def change(document: dict[str, Any]) -> None:
            document.setdefault("version", config.VERSION)
            for keys, value in values.items():
                _set_nested(document, keys, value)

        self._edit(change, private=private)

    def unset(self, keys: tuple[str, ...]) -> bool:
        """Remove a value, and the objects that it leaves empty. Returns whether it was there."""
        return self._edit(lambda document: _remove_nested(document, keys))

    def _edit(self, change: Callable[[dict[str, Any]], None], *, private: bool = False) -> bool:
        is_new = not os.path.lexists(self.path)
        changed = jsonedit.edit(self.path, change, comments=True, private=private)
        if changed and is_new and self.scope == "local":
            _keep_from_git(self.path, self._console)
        self._console.config = self._console.read_config()
        config_review.remember(self._console.config, project_catalog.recipes(self._console))
        return changed

    def report_problems(self) -> None:
        """End a command with the mistakes in the config, and with what git would add."""
        for problem in project_catalog.config_problems(self._console):
            self._console.say(problem, "red")
        if self.scope == "local" and (warning := git_warning(self.path, self._console)):
            self._console.say(warning, "yellow")


def git_warning(local_file: str, console: Console) -> str:
    """Say so if `git add -A` would take a local config file. Else return nothing."""
    if not os.path.isfile(local_file) or is_kept_from_git(local_file):
        return ""
    name = shown(local_file, console)
    return f"git would commit {name}, which is only for you. Add it to .gitignore."


def is_kept_from_git(path: str) -> bool:
    """Whether a file is outside any repository, or ignored and not tracked."""
    root = repository.find_root(os.path.dirname(path))
    if not root:
        return True
    try:
        return bool(git.git(root, "check-ignore", "--", path, ok=(0, 1)))
    except git.GitError:  # as for a path behind a link, which git cannot add either
        return True


def _keep_from_git(local_file: str, console: Console) -> None:
    """List a local config file in the clone's own exclude file, which is never committed."""
    root = repository.find_root(os.path.dirname(local_file))
    if not root or is_kept_from_git(local_file):
        return
    with suppress(git.GitError, OSError):  # `report_problems` then warns
        exclude = os.fsdecode(git.git(root, "rev-parse", "--git-path", "info/exclude"))
        path = Path(root, exclude.rstrip("\n"))
        path.parent.mkdir(exist_ok=True)
        with path.open("a", encoding="utf-8", newline="") as file:
            file.write(f"\n**/.claude/{os.path.basename(local_file)}\n")
        console.say("Kept the local config file out of git, in .git/info/exclude.", "dim")


def _path(scope: str, console: Console) -> str:
    if scope == "user":
        if not config.user_file():
            raise CommandError("neither HOME nor CLAUDE_CONFIG_DIR is set.")
        return config.user_file()
    project = console.project
    root = project.root if project.trusted else project.session_root
    if scope == "project":
        return config.project_file(root)
    return config.local_file(root)


def _set_nested(parent: dict[str, Any], keys: tuple[str, ...], value: Any) -> None:
    for key in keys[:-1]:
        if not isinstance(parent.get(key), dict):
            parent[key] = {}
        parent = parent[key]
    parent[keys[-1]] = value


def _remove_nested(parent: dict[str, Any], keys: tuple[str, ...]) -> None:
    child = parent.get(keys[0])
    if len(keys) == 1:
        parent.pop(keys[0], None)
    elif isinstance(child, dict) and child:
        _remove_nested(child, keys[1:])
        if not child:
            del parent[keys[0]]
