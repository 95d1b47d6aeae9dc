"""The recipes of a tree, by their declarations."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

from common import installation, jsonfile
from common.config import Config
from common.recipe import Recipe
from common.runtime import config_review, dispatcher
from common.text import did_you_mean
from hookbook.console import CommandError

ROOT = Path(installation.ROOT)


def version() -> str:
    if installation.is_copy():
        return str(jsonfile.read(str(ROOT / installation.MANIFEST)).get("hookbook"))
    return str(jsonfile.read(str(ROOT / ".claude-plugin" / "plugin.json")).get("version"))


def names(root: Path = ROOT) -> list[str]:
    return installation.recipe_names(str(root))


def recipes() -> list[Recipe]:
    """All of them, by name."""
    return [dispatcher.load(name) for name in names()]


def known(typed: Iterable[str], among: list[str]) -> list[str]:
    """The names that a person typed, checked, each once."""
    found = list(dict.fromkeys(name.replace("_", "-") for name in typed))
    for name in found:
        if name not in among:
            hint = did_you_mean(name, among) or f" There are: {', '.join(among) or 'none'}."
            raise CommandError(f"{name} is no recipe.{hint}")
    return found


def named(typed: Iterable[str]) -> list[Recipe]:
    return [dispatcher.load(name) for name in known(typed, names())]


def config_problems(config: Config, own_recipes: list[str]) -> list[str]:
    config_review.report_unknown_recipes(config, names() + own_recipes)
    config_review.report_bad_options(config, recipes())
    return config.problems


def on_by_default(recipe: Recipe, copied: Iterable[str] = ()) -> bool:
    return recipe.default or installation.is_copy() or recipe.name in copied


def is_on(recipe: Recipe, config: Config, copied: Iterable[str] = ()) -> bool:
    return config.enabled(recipe.name, on_by_default(recipe, copied), recipe.user_only)


def option_packages(among: Iterable[Recipe], config: Config) -> list[str]:
    """The requirements of those options of these recipes that are set."""
    return [
        requirement
        for recipe in among
        for key, option in recipe.options.items()
        if option.packages and config.lookup(recipe.name, key, option, recipe.user_only)[0]
        for requirement in option.packages
    ]
