"""Explain a recipe and its options, or a command.

Without a name it lists the commands.

examples:
  hookbook help
  hookbook help tests-must-pass
  hookbook help undo
"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from common.recipe import Recipe
from common.text import did_you_mean
from hookbook import cli, config_file, option_values, project_catalog
from hookbook.console import Console
from hookbook.option_values import ValueInForce

_INDENT = "    "


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("name", nargs="?", metavar="NAME", help="a recipe or a command")


def run(args: Namespace, console: Console) -> int:
    if not args.name:
        cli.show_overview(console)
        return 0
    name = args.name.replace("_", "-")
    recipes = console.all_recipes()
    topics = [*cli.names(), *recipes]
    if name not in topics:
        raise cli.UsageError(f"{name} is no recipe or command.{did_you_mean(name, topics)}")
    if name in cli.names():
        cli.show_help(name, console)
    if name in cli.names() and name in recipes:
        console.say("\nA recipe has the same name.\n")
    if name in recipes:
        (recipe,) = project_catalog.named([name], console)
        _show_recipe(recipe, console)
    return 0


def _show_recipe(recipe: Recipe, console: Console) -> None:
    values = option_values.in_force(recipe, console)
    is_on = values.pop("enabled").value
    console.say(recipe.name, "bold")
    console.say(cli.with_joined_lines(recipe.doc))
    if values:
        console.say("\nOptions:", "bold")
    for key, current in values.items():
        console.row((f"  {key} ", "bold"), (_value_and_source(current), "cyan"))
        console.say(_INDENT + current.option.description)
    console.say()
    if file := project_catalog.own_files(console).get(recipe.name):
        console.say(f"Its file is {config_file.shown(file, console)}")
    if recipe.user_only:
        console.say("Only your own config file counts, never a project's.")
    if values:
        console.say(f"Set one: {console.command(f'config set {recipe.name}.OPTION VALUE')}")
    if is_on:
        console.say(f"It is on here. Switch it off: {console.command(f'disable {recipe.name}')}")
    else:
        console.say(f"It is off here. Switch it on: {console.command(f'enable {recipe.name}')}")


def _value_and_source(current: ValueInForce) -> str:
    if not current.layer:
        return f"= {current.text}"
    default = option_values.as_text(current.option.default)
    return f"= {current.text} ({current.layer.scope}; the default is {default})"
