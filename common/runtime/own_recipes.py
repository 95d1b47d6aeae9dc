"""The recipes that people write themselves: personal ones, and those of a trusted project.

They lie in `Config.recipe_folders`, and only the plugin runs them. What each declares is cached
until a file in its folder changes, so an event imports only those that want it.
"""

from __future__ import annotations

import os
import sys

from common import installation, state
from common.runtime import packages, signals

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection
    from typing import Any

    from common.config import Config
    from common.recipe import Recipe

_CACHE = "own-recipes"
_NAME_CHARACTERS = frozenset("abcdefghijklmnopqrstuvwxyz0123456789-")


class BrokenRecipe(Exception):
    """An own recipe does not load. The message has the file and the line."""


class OwnRecipe:
    """A recipe's file. `scope` is "user" for a personal one, else "project"."""

    def __init__(self, path: str, scope: str) -> None:
        self.path = path
        self.scope = scope
        self.name = installation.recipe_name(path)

    def is_on_by_default(self, *, user_only: bool) -> bool:
        """A project's recipe that is for the user alone to set waits until the user does."""
        return self.scope == "user" or not user_only

    def is_switched_off(self, config: Config) -> bool:
        """Whether it is off whatever it declares, so that its code need not be run to find out."""
        if config.enabled(self.name, default=True):
            return False
        return self.scope == "project" or not config.users_own().enabled(self.name, default=True)

    def load(self) -> Recipe:
        """Import the recipe. Raises whatever its code raises."""
        from common.runtime import own_import  # most events want no own recipe

        recipe = own_import.load(self.path, self.name)
        recipe.default = self.is_on_by_default(user_only=recipe.user_only)
        return recipe

    def load_checked(self) -> Recipe:
        """Import the recipe within a time limit. Raises BrokenRecipe."""
        from common.runtime import own_index

        try:
            return signals.load_contained(lambda _: self.load(), self.name)
        except Exception as error:
            raise BrokenRecipe(own_index.describe_error(error, self.path)) from error


def find(config: Config, taken: Collection[str]) -> dict[str, OwnRecipe]:
    """The own recipes by name, without running any of them.

    A name is one recipe's, since it is the key to a section of the user's config. Those in `taken`
    come first, then personal ones. A file that comes too late is left out, and reported.
    """
    found: dict[str, OwnRecipe] = {}
    for folder, scope in config.recipe_folders.items():
        for path in python_files(folder):
            if os.path.basename(path).startswith("_"):
                continue
            own = OwnRecipe(path, scope)
            if not _NAME_CHARACTERS.issuperset(own.name):
                config.report(f"{path} does not run: name it like keep_migrations.py.")
            elif own.name in taken or own.name in found:
                owner = found[own.name].path if own.name in found else "Hookbook"
                config.report(f"{path} does not run: {owner} has that name. Rename the file.")
            else:
                found[own.name] = own
    return found


def python_files(folder: str) -> list[str]:
    """The paths of a folder's recipes and helper modules, without editors' hidden files."""
    try:
        names = sorted(os.listdir(folder))
    except OSError:
        return []
    paths = [os.path.join(folder, name) for name in names if not name.startswith(".")]
    return [path for path in paths if path.endswith(".py") and os.path.isfile(path)]


def dependencies(folder: str) -> list[str]:
    """The paths that decide what a folder's recipes declare, and whether they load at all."""
    paths = [*python_files(folder), os.path.join(installation.ROOT, "hooks.json")]
    if state.client_dir():
        paths.append(packages.folder())
    return paths


def rows(recipes: Collection[OwnRecipe], *, refresh: bool) -> dict[str, dict[str, Any]]:
    """What `own_index` says about each recipe, by name. With `refresh`, all are imported anew."""
    found = {}
    for folder in dict.fromkeys(os.path.dirname(own.path) for own in recipes):
        inside = [own for own in recipes if os.path.dirname(own.path) == folder]
        found.update(_rows_in(folder, inside, refresh=refresh))
    return found


def _rows_in(folder: str, recipes: list[OwnRecipe], *, refresh: bool) -> dict[str, dict[str, Any]]:
    store = state.cache_store(folder)
    cached = store.load(_CACHE)
    stamp = _stamp(folder)
    found = {}
    for own in recipes:
        row = cached.get("rows", {}).get(own.name, {})
        if refresh or not row or cached.get("stamp") != stamp:
            row = _make_row(own, earlier=row)
        found[own.name] = row
    document = {"stamp": stamp, "rows": found}
    if document != cached:
        try:
            store.save(_CACHE, document)
        except OSError:  # then the next event imports them again
            pass
    return found


def _make_row(own: OwnRecipe, earlier: dict[str, Any]) -> dict[str, Any]:
    from common.runtime import own_index

    try:
        return own_index.describe(own.load_checked(), own.path)
    except BrokenRecipe as error:
        return own_index.describe_broken(own.path, str(error), earlier)


def _stamp(folder: str) -> str:
    """A text that changes whenever one of the folder's `dependencies` does."""
    facts: list[object] = [sys.hexversion]
    for path in dependencies(folder):
        try:
            status = os.stat(path)
        except OSError:
            continue
        facts.append((path, status.st_size, status.st_mtime_ns, status.st_ctime_ns))
    return state.digest(ascii(facts).encode())
