"""Show the values in force here, and the file that each came from.

A token or a secret address is masked.
Without names it shows every recipe that is on or that a config file mentions.
The status is 1 if a config file has a mistake.

examples:
  hookbook config
  hookbook config tests-must-pass --json
"""

from __future__ import annotations

import json
from argparse import ArgumentParser, Namespace
from typing import Any

from common import credentials
from common.config import ENABLED
from common.option import Option
from common.recipe import Recipe
from common.runtime import config_review
from common.text import clip
from hookbook import catalog
from hookbook.console import Console, StyledText
from recipes.engines.client.tool_response import map_text

MAX_VALUE_LENGTH = 70

# Each option's {"value": ..., "source": the path of a file, or "default"}.
OptionValues = dict[str, dict[str, Any]]


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("names", nargs="*", metavar="NAME", help="only these recipes")
    parser.add_argument("--json", action="store_true", help="print JSON, with every recipe")


def run(args: Namespace, console: Console) -> int:
    config = console.config
    problems = catalog.config_problems(config, console.own_recipes())
    recipes = catalog.named(args.names) or catalog.recipes()
    values = {recipe.name: _option_values(recipe, console) for recipe in recipes}
    if args.json:
        console.json(
            {
                "files": [{"scope": layer.scope, "path": layer.path} for layer in config.layers],
                "trusted_roots": config.trusted_roots,
                "recipes": values,
                "problems": problems,
            }
        )
    else:
        _show_files(console)
        _show_recipes(values, console, show_all=bool(args.names))
        for problem in problems:
            console.say(f"\n{problem}", "red")
    return 1 if problems else 0


def _option_values(recipe: Recipe, console: Console) -> OptionValues:
    on_by_default = catalog.on_by_default(recipe, console.copied_recipes())
    options = {"enabled": Option(on_by_default, ENABLED.help), **recipe.options}
    values = {}
    for key, option in options.items():
        value, layer = console.config.lookup(recipe.name, key, option, recipe.user_only)
        if option.secret and value:
            value = credentials.MARK.format(key)
        value = map_text(value, credentials.mask)  # a command may have a token in it
        values[key] = {"value": value, "source": layer.path if layer else "default"}
    return values


def _show_files(console: Console) -> None:
    config = console.config
    console.say("Files, later ones winning:", "bold")
    console.table([f"  {layer.scope}", layer.path] for layer in config.layers)
    if config.trusted_roots:
        console.say(f"Trusted roots: {', '.join(config.trusted_roots)}")


def _show_recipes(values: dict[str, OptionValues], console: Console, *, show_all: bool) -> None:
    mentioned = config_review.mentioned(console.config)
    for name, options in values.items():
        if show_all or options["enabled"]["value"] or name in mentioned:
            console.say(f"\n{name}", "bold")
            console.table(_row(key, **entry) for key, entry in options.items())


def _row(key: str, value: object, source: str) -> list[StyledText]:
    text = clip(json.dumps(value, ensure_ascii=False), MAX_VALUE_LENGTH)
    style = "dim" if source == "default" else "cyan"
    return [f"  {key}", text, (source, style)]
