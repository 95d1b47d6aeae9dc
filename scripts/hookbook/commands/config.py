"""Show the values in force here, and the file that each came from.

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

from common.config import ENABLED
from common.option import Option
from common.recipe import Recipe
from common.runtime import config_review
from common.text import clip
from hookbook import catalog
from hookbook.console import Console


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("names", nargs="*", metavar="NAME", help="only these recipes")
    parser.add_argument("--json", action="store_true", help="print JSON, with every recipe")


def run(args: Namespace, console: Console) -> int:
    config = console.config
    problems = catalog.config_problems(config, console.own_recipes())
    recipes = catalog.named(args.names) or catalog.recipes()
    values = {recipe.name: _values(recipe, console) for recipe in recipes}
    if args.json:
        files = [{"scope": layer.scope, "path": layer.path} for layer in config.layers]
        roots = config.trusted_roots
        console.json(
            {"files": files, "trusted_roots": roots, "recipes": values, "problems": problems}
        )
        return int(bool(problems))
    console.say("Files, later ones winning:", "bold")
    console.table([f"  {layer.scope}", layer.path] for layer in config.layers)
    if config.trusted_roots:
        console.say(f"Trusted roots: {', '.join(config.trusted_roots)}")
    for name, options in values.items():
        if args.names or options["enabled"]["value"] or name in config_review.mentioned(config):
            console.say(f"\n{name}", "bold")
            console.table(_row(key, **entry) for key, entry in options.items())
    for problem in problems:
        console.say(f"\n{problem}", "red")
    return int(bool(problems))


def _values(recipe: Recipe, console: Console) -> dict[str, dict[str, Any]]:
    config, default = console.config, catalog.on_by_default(recipe, console.copied_recipes())
    options = {"enabled": Option(default, ENABLED.help), **recipe.options}
    found = {
        key: config.lookup(recipe.name, key, o, recipe.user_only) for key, o in options.items()
    }
    return {
        key: {"value": value, "source": layer.path if layer else "default"}
        for key, (value, layer) in found.items()
    }


def _row(key: str, value: object, source: str) -> list[str | tuple[str, str]]:
    shown = clip(json.dumps(value, ensure_ascii=False), 70)
    return [f"  {key}", shown, (source, "dim" if source == "default" else "cyan")]
