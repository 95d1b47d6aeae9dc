"""The reference parts of the docs: recipes, events and commands."""

from __future__ import annotations

import json

from common import installation
from common.events import EVENTS
from common.option import Option
from common.recipe import Recipe
from common.runtime import packages, wire
from generators import toolchain
from generators.markdown import table, with_block
from generators.plugin import usage
from hookbook import catalog, cli


def files() -> dict[str, str]:
    recipes = catalog.recipes()
    pages = _overview_pages(recipes)
    for recipe in recipes:
        pages.update(with_block(f"docs/recipes/{recipe.name}.md", recipe.name, _recipe(recipe)))
    return pages


def _link(recipe: Recipe, folder: str) -> str:
    return f"[{recipe.name}]({folder}/{recipe.name}.md)"


def _recipe(recipe: Recipe) -> str:
    facts = ["On by default." if recipe.default else f"Off until `/hookbook:enable {recipe.name}`."]
    if recipe.user_only:
        facts.append("Only your own config file counts, never a project's.")
    needed = packages.required(installation.recipe_file(recipe.name))
    if needed:
        facts.append(f"Enabling it installs {', '.join(f'`{name}`' for name in needed)}.")
    events = [
        name + (f" ({', '.join(f'`{tool}`' for tool in tools)})" if tools else "")
        for name, tools in recipe.events.items()
    ]
    parts = [recipe.doc, " ".join(facts), f"Events: {', '.join(events)}."]
    if recipe.options:
        rows = [
            (f"`{key}`", f"`{json.dumps(option.default)}`", _meaning(option))
            for key, option in recipe.options.items()
        ]
        parts.append(table(("Option", "Default", "Meaning"), rows))
    parts += filter(None, [toolchain.tables().get(recipe.name)])
    return "\n\n".join(parts)


def _meaning(option: Option) -> str:
    choices = f" Values: {', '.join(f'`{c}`' for c in option.choices)}." if option.choices else ""
    return option.help + choices + (" User config only." if option.user_only else "")


def _overview_pages(recipes: list[Recipe]) -> dict[str, str]:
    by_default = sorted(recipes, key=lambda recipe: (not recipe.default, recipe.order, recipe.name))
    listing = [
        (_link(r, "docs/recipes"), "on" if r.default else "off", r.summary) for r in by_default
    ]
    events = [
        (
            event,
            ", ".join(_link(r, "recipes") for r in recipes if event in r.events) or "none",
            ", ".join(f"`{part}`" for part in wire.takes(event) if part not in wire.takes("")),
        )
        for event in EVENTS
    ]
    commands = [
        (
            f"`{name} {usage(name)}".strip() + "`",
            "yes" * cli.has_slash_form(name),
            cli.summary(name),
        )
        for name in cli.names()
    ]
    return {
        **with_block(
            "README.md", "Hookbook", table(("Recipe", "Default", "What it does"), listing)
        ),
        **with_block("docs/events.md", "Events", table(("Event", "Recipes", "Replies"), events)),
        **with_block("docs/cli.md", "Commands", table(("Command", "Slash", "Purpose"), commands)),
    }
