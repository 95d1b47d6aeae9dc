"""Reading config against the recipes' declarations: mistakes, and guards that a project loosens."""

from __future__ import annotations

from common import fastjson
from common.config import ENABLED
from common.text import clip, did_you_mean

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from common.config import Config
    from common.recipe import Recipe


def mentioned(config: Config) -> set[str]:
    return {name for layer in config.layers for name in layer.sections}


def report_unknown_recipes(config: Config, known: list[str]) -> None:
    for layer in config.layers:
        for name in layer.sections:
            if name not in known:
                config.report(f"{layer.path}: {name} is no recipe.{did_you_mean(name, known)}")


def report_bad_options(config: Config, recipes: Iterable[Recipe]) -> None:
    for recipe in recipes:
        known = {"enabled": ENABLED, **recipe.options}
        config.options(recipe.name, known, recipe.user_only)
        for layer in config.layers:
            for key in layer.sections.get(recipe.name, ()):
                if key not in known:
                    hint = did_you_mean(key, list(known)) or f" It has: {', '.join(known)}."
                    config.report(f"{layer.path}: {recipe.name} has no option {key}.{hint}")
                elif (list_keys := known[key].known_keys) is not None:
                    value, keys = layer.sections[recipe.name][key], list_keys()
                    for name in value if isinstance(value, dict) else ():
                        if name not in keys:
                            problem = f"{layer.path}: {recipe.name}.{key} has no {name}."
                            config.report(problem + did_you_mean(name, keys))


def loosened(config: Config, recipes: Iterable[Recipe]) -> list[str]:
    """A line for each way in which the project's files weaken what the user's own would give."""
    own, lines = config.users_own(), []
    for recipe in recipes:
        value, source = config.lookup(recipe.name, "enabled", ENABLED, recipe.user_only)
        if recipe.guard and source and not value and own.enabled(recipe.name, recipe.default):
            lines.append(f"{source.path} switches off the guard {recipe.name}.")
            continue
        for key, option in recipe.options.items():
            value, source = config.lookup(recipe.name, key, option, recipe.user_only)
            before = own.lookup(recipe.name, key, option)[0]
            if source and value != before and option.loosens and option.loosens(value, before):
                shown = clip(fastjson.dumps(value), 200)
                lines.append(f"{source.path} loosens {recipe.name}: {key} is {shown}.")
    return lines
