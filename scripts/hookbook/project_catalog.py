"""The recipes that the plugin has in a project: Hookbook's, and people's own.

An own recipe is in a recipe folder, or in the project's copied tree. Loading one runs its code. A
command does that to one that the person names. To the others it does so only where a hook would
have: never to those of a clone that has had no session.
"""

from __future__ import annotations

import ast
import sys
from collections.abc import Iterable
from contextlib import redirect_stdout, suppress
from pathlib import Path

from common import installation
from common.recipe import Recipe
from common.runtime import config_review, own_index
from common.runtime.own_recipes import BrokenRecipe, OwnRecipe
from hookbook import catalog, copied_recipe
from hookbook.console import CommandError, Console


def own_files(console: Console) -> dict[str, str]:
    """The source file of each own recipe, by its name."""
    copy = console.copy_root
    files = {name: installation.recipe_file(name, copy) for name in console.copys_own_recipes()}
    files.update((name, own.path) for name, own in console.folder_recipes().items())
    return files


def is_projects_own(name: str, console: Console) -> bool:
    """Whether a recipe exists only in this project."""
    own = console.folder_recipes().get(name)
    return own.scope == "project" if own else name in console.copys_own_recipes()


def file_of(name: str, console: Console) -> str:
    """The path of a recipe's source."""
    return own_files(console).get(name) or installation.recipe_file(name)


def named(typed: Iterable[str], console: Console) -> list[Recipe]:
    """Load the recipes whose names a person typed. Raises CommandError for one that is broken."""
    return [_named(name, console) for name in catalog.check_names(typed, console.all_recipes())]


def _named(name: str, console: Console) -> Recipe:
    if own := console.folder_recipes().get(name):
        try:
            return _load(own)
        except BrokenRecipe as error:
            raise CommandError(str(error)) from None
    if name in console.copys_own_recipes():
        return copied_recipe.load(Path(console.copy_root), name)
    return catalog.named([name])[0]


def recipes(console: Console) -> list[Recipe]:
    """Hookbook's recipes, then the own ones in use. What is wrong with those goes to the config."""
    return [*catalog.recipes(), *own_in_use(console)]


def own_in_use(console: Console) -> list[Recipe]:
    """Load the own recipes that hooks load here. Their faults are added to `config.problems`."""
    has_had_session = bool(console.session_id_if_any())
    own = console.folder_recipes().values()
    loaded = load_own([one for one in own if one.scope == "user" or has_had_session], console)
    if has_had_session:
        loaded += _load_copys_own(console)
    return loaded


def _load_copys_own(console: Console) -> list[Recipe]:
    """Load those that are not switched off. `doctor` tells of one that is broken."""
    loaded = []
    for name in console.copys_own_recipes():
        if name not in console.folder_recipes() and console.config.enabled(name, True):
            with suppress(CommandError):
                loaded.append(copied_recipe.load(Path(console.copy_root), name))
    return loaded


def load_own(among: Iterable[OwnRecipe], console: Console) -> list[Recipe]:
    """Load those that are not switched off. Their faults are added to `config.problems`."""
    loaded = []
    for own in among:
        if own.is_switched_off(console.config):
            continue
        try:
            recipe = _load(own)
        except BrokenRecipe as error:
            console.config.report(str(error))
            continue
        for problem in unmet_needs(recipe, own):
            console.config.report(problem)
        loaded.append(recipe)
    return loaded


def unmet_needs(recipe: Recipe, own: OwnRecipe) -> list[str]:
    """A sentence for each event or timeout that an own recipe wants and the plugin lacks."""
    return list(own_index.describe(recipe, own.path)["problems"])


def for_listing(console: Console) -> list[Recipe]:
    """All recipes. An own one that is not loaded has no options or handlers."""
    found = {recipe.name: recipe for recipe in recipes(console)}
    for name, own in console.folder_recipes().items():
        if name not in found:
            found[name] = _read_without_running(own, console)
    for name in console.copys_own_recipes():
        if name not in found:
            found[name] = Recipe(name, _docstring(file_of(name, console)), default=True)
    return list(found.values())


def config_problems(console: Console) -> list[str]:
    """Every mistake in the config files and in the own recipes that are in use."""
    config_review.report_unknown_recipes(console.config, console.all_recipes())
    config_review.report_bad_options(console.config, recipes(console))
    return console.config.problems


def _load(own: OwnRecipe) -> Recipe:
    with redirect_stdout(sys.stderr):  # what it prints must not end up in JSON
        return own.load_checked()


def _read_without_running(own: OwnRecipe, console: Console) -> Recipe:
    """A recipe with what its source shows: the docstring, and whether it is `user_only`."""
    try:
        module = ast.parse(Path(own.path).read_bytes(), own.path)
    except (OSError, SyntaxError, ValueError) as error:
        if not own.is_switched_off(console.config):
            console.config.report(own_index.describe_error(error, own.path))
        return Recipe(own.name, "", default=True)
    calls = [node for node in ast.walk(module) if isinstance(node, ast.Call)]
    keywords = [kw for call in calls if ast.unparse(call.func) == "Recipe" for kw in call.keywords]
    user_only = "user_only=True" in map(ast.unparse, keywords)
    default = own.is_on_by_default(user_only=user_only)
    return Recipe(own.name, ast.get_docstring(module) or "", default=default, user_only=user_only)


def _docstring(path: str) -> str:
    try:
        return ast.get_docstring(ast.parse(Path(path).read_bytes())) or ""
    except (OSError, SyntaxError, ValueError):
        return ""
