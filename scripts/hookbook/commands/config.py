"""Show what differs from the defaults here, or set or unset an option.

With names it shows all options of those recipes. A token or a secret address is masked. The
status is 1 if a config file has a mistake.

`set RECIPE.OPTION VALUE` checks the value and writes it, and `unset RECIPE.OPTION` removes it. A
list takes several values, or JSON. An object takes JSON, or one entry as RECIPE.OPTION.KEY.

examples:
  hookbook config
  hookbook config tests-must-pass --json
  hookbook config set tests-must-pass.command 'make check' --project
  hookbook config set protect-secrets.paths private.yml '*.vault'
  hookbook config set protect-paths.paths.uv.lock 'Run uv lock.'
  hookbook config unset tests-must-pass.command --project
"""

from __future__ import annotations

import os
from argparse import ArgumentParser, Namespace

from hookbook import config_file, option_values, project_catalog, setting
from hookbook.cli import UsageError
from hookbook.console import Console, StyledText
from hookbook.option_values import ValueInForce

# For each recipe, its options by name.
Values = dict[str, dict[str, ValueInForce]]


def arguments(parser: ArgumentParser) -> None:
    forms = "NAME | set OPTION VALUE | unset OPTION"
    parser.add_argument("names", nargs="*", metavar=forms, help="what to show, or to change")
    parser.add_argument("--json", action="store_true", help="print JSON, with every recipe")
    config_file.add_scopes(parser)


def run(args: Namespace, console: Console) -> int:
    if args.names[:1] in (["set"], ["unset"]):
        _change(args.names, args.scope, console)
        return 0
    problems = project_catalog.config_problems(console)
    recipes = project_catalog.named(args.names, console) or project_catalog.for_listing(console)
    values = {recipe.name: option_values.in_force(recipe, console) for recipe in recipes}
    if args.json:
        _print_json(values, problems, console)
    else:
        if args.names:
            _show_all_options(values, console)
        else:
            _show_differences(values, console)
        _show_files(console)
        for problem in problems:
            console.say(f"\n{problem}", "red")
    return 1 if problems else 0


def _change(words: list[str], scope: str, console: Console) -> None:
    verb, *operands = words
    if verb == "set" and len(operands) < 2:
        raise UsageError(f"usage: {console.command('config set RECIPE.OPTION VALUE')}")
    if verb == "unset" and len(operands) != 1:
        raise UsageError(f"usage: {console.command('config unset RECIPE.OPTION')}")
    recipe = operands[0].partition(".")[0].replace("_", "-")
    file = config_file.ConfigFile(scope or config_file.default_scope([recipe], console), console)
    if verb == "set":
        setting.set_value(operands[0], operands[1:], file, console)
    else:
        setting.unset_value(operands[0], file, console)
    file.report_problems()


def _print_json(values: Values, problems: list[str], console: Console) -> None:
    recipes: dict[str, dict[str, object]] = {name: {} for name in values}
    for name, options in values.items():
        for key, current in options.items():
            source = current.layer.path if current.layer else "default"
            recipes[name][key] = {"value": current.value, "source": source}
    config = console.config
    console.json(
        {
            "files": [{"scope": layer.scope, "path": layer.path} for layer in config.layers],
            "trusted_roots": config.trusted_roots,
            "recipes": recipes,
            "problems": problems,
        }
    )


def _show_differences(values: Values, console: Console) -> None:
    rows: list[list[StyledText]] = []
    if console.config.trusted_roots:
        roots = option_values.as_text(console.config.trusted_roots)
        rows.append(["  trusted_roots", ("user", "cyan"), roots])
    untouched = []
    for name, options in values.items():
        changed = {key: current for key, current in options.items() if not current.is_default}
        rows += [_row(f"{name}.{key}", current) for key, current in changed.items()]
        if options["enabled"].value and not changed:
            untouched.append(name)
    if rows:
        console.say("Different from the defaults:", "bold")
        console.table(rows)
    else:
        console.say("Nothing differs from the defaults.", "bold")
    if untouched:
        console.say("\nOn, with the defaults:", "bold")
        console.say(f"  {', '.join(untouched)}")
    console.say(f"\nAll options of a recipe: {console.command('config NAME')}\n", "dim")


def _show_all_options(values: Values, console: Console) -> None:
    for name, options in values.items():
        changed_first = sorted(options.items(), key=lambda item: item[1].is_default)
        console.say(name, "bold")
        console.table(_row(key, current) for key, current in changed_first)
        console.say()


def _row(name: str, current: ValueInForce) -> list[StyledText]:
    source = (current.layer.scope, "cyan") if current.layer else ("default", "dim")
    return [f"  {name}", source, current.text]


def _show_files(console: Console) -> None:
    rows = []
    for layer in console.config.layers:
        absent = "" if os.path.exists(layer.path) else " (none yet)"
        rows.append([f"  {layer.scope}", config_file.shown(layer.path, console) + absent])
    console.say("Files, later ones winning:", "bold")
    console.table(rows)
