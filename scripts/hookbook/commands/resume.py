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
    names = catalog.check_names(args.names, console.all_recipes())
    session_id = console.session_id()
    paused = pause.paused(session_id)
    if pause.ALL in paused:
        paused = console.all_recipes()
    still_paused = []
    if names:
        still_paused = [name for name in paused if name not in names]
    pause.set_paused(session_id, still_paused)
    if still_paused != paused:
        console.say(f"Resumed {', '.join(names) or 'every recipe'}.")
    elif names:
        console.say("That was not paused.")
    else:
        console.say("Nothing was paused.")
    return 0
