"""Show the recipes, and which are on.

examples:
  hookbook list
  hookbook list --json
"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from common.runtime import pause
from hookbook import catalog
from hookbook.console import Console

_STYLES = {"on": "green", "off": "dim", "paused": "yellow"}


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(args: Namespace, console: Console) -> int:
    paused = pause.paused(console.session()[0]) if console.in_session else []
    rows = []
    for recipe in catalog.recipes():
        on = catalog.is_on(recipe, console.config, console.copied_recipes())
        rows.append(
            {
                "name": recipe.name,
                "enabled": on,
                "paused": on and (recipe.name in paused or pause.ALL in paused),
                "default": recipe.default,
                "summary": recipe.summary,
                "events": list(recipe.events),
            }
        )
    if args.json:
        console.json(rows)
        return 0
    states = ["paused" if row["paused"] else "on" if row["enabled"] else "off" for row in rows]
    console.table(
        [(state, _STYLES[state]), (str(row["name"]), "bold"), str(row["summary"])]
        for state, row in zip(states, rows)
    )
    if console.copied_recipes():
        console.say(f"\nCopied into this project: {', '.join(console.copied_recipes())}")
    for problem in catalog.config_problems(console.config, console.own_recipes()):
        console.say(problem, "red")
    console.say(f"\nSwitch one with {console.command('enable NAME')}, or disable.", "dim")
    return 0
