"""End a pause; of every recipe, if none is named.

examples:
  hookbook resume
  hookbook resume block-dangerous-commands
"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from common.runtime import pause
from hookbook import catalog
from hookbook.console import Console


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("names", nargs="*", metavar="NAME", help="recipes")


def run(args: Namespace, console: Console) -> int:
    everything = catalog.names() + console.own_recipes()
    names = catalog.check_names(args.names, everything)
    session = console.session()[0]
    before = pause.paused(session)
    paused = everything if pause.ALL in before else before
    left = [name for name in paused if names and name not in names]
    pause.set_paused(session, left)
    if len(left) == len(paused):
        console.say("That was not paused." if names else "Nothing was paused.")
    else:
        console.say(f"Resumed {', '.join(names) or 'every recipe'}.")
    return 0
