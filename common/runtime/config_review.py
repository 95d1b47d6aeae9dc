"""Checking config against the recipes' declarations, for mistakes and for loosened guards."""

from __future__ import annotations

from common import fastjson
from common.config import ENABLED
from common.text import clip, did_you_mean

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from common.config import Config
    from common.declaration import Declaration
    from common.option import Option

_MAX_VALUE_LENGTH = 200


def mentioned(config: Config) -> set[str]:
    """The names that have a section in any config file."""
    names: set[str] = set()
    for layer in config.layers:
        names.update(layer.sections)
    return names


def report_unknown_recipes(config: Config, known: list[str]) -> None:
    """Add each section that is not named after a known recipe to `config.problems`."""
    for layer in config.layers:
        for name in layer.sections:
            if name not in known:
                config.report(f"{layer.path}: {name} is no recipe.{did_you_mean(name, known)}")


def report_bad_options(config: Config, recipes: Iterable[Declaration]) -> None:
    """Add each bad value and unknown key in these recipes' sections to `config.problems`."""
    for recipe in recipes:
        options = {"enabled": ENABLED, **recipe.options}
        config.options(recipe.name, options, user_only=recipe.user_only)  # reports bad values
        for layer in config.layers:
            section = layer.sections.get(recipe.name, {})
            for problem in _unknown_keys(recipe.name, section, options):
                config.report(f"{layer.path}: {problem}")


def _unknown_keys(
    recipe: str, section: dict[str, object], options: dict[str, Option]
) -> Iterator[str]:
    for key, value in section.items():
        if key not in options:
            hint = did_you_mean(key, list(options)) or f" It has: {', '.join(options)}."
            yield f"{recipe} has no option {key}.{hint}"
            continue
        list_known_keys = options[key].known_keys
        if list_known_keys and isinstance(value, dict):
            known = list_known_keys()
            for name in value:
                if name not in known:
                    yield f"{recipe}.{key} has no {name}.{did_you_mean(name, known)}"


def loosened(config: Config, recipes: Iterable[Declaration]) -> list[str]:
    """A line for each way in which the project's files weaken what the user's own would give."""
    users_config = config.users_own()
    lines = []
    for recipe in recipes:
        enabled, layer = config.lookup(recipe.name, "enabled", ENABLED, user_only=recipe.user_only)
        enabled_by_user = users_config.enabled(recipe.name, recipe.default)
        if recipe.guard and layer and enabled_by_user and not enabled:
            lines.append(f"{layer.path} switches off the guard {recipe.name}.")
        else:
            lines.extend(_loosened_options(recipe, config, users_config))
    return lines


def _loosened_options(recipe: Declaration, config: Config, users_config: Config) -> Iterator[str]:
    for key, option in recipe.options.items():
        value, layer = config.lookup(recipe.name, key, option, user_only=recipe.user_only)
        users_value, _ = users_config.lookup(recipe.name, key, option)
        if layer is None or value == users_value:
            continue
        if option.loosens and option.loosens(value, users_value):
            shown = clip(fastjson.dumps(value), _MAX_VALUE_LENGTH)
            yield f"{layer.path} loosens {recipe.name}: {key} is {shown}."
