"""Switch recipes off.

Without names it lists the recipes that are on.

examples:
  hookbook disable notify
  hookbook disable format-on-edit --local
"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from hookbook import catalog, config_file, switching
from hookbook.console import Console


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("names", nargs="*", metavar="NAME", help="recipes")
    config_file.add_scopes(parser)


def run(args: Namespace, console: Console) -> int:
    names = catalog.check_names(args.names, console.all_recipes())
    if not names:
        switching.show_choices(console, on=False)
        return 0
    scope = args.scope or config_file.default_scope(names, console)
    file = config_file.ConfigFile(scope, console)
    switching.switch(names, file, console, on=False)
    file.report_problems()
    return 0
