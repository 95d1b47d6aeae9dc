"""Switch recipes off for one session; all of them, if none is named.

As a slash command it acts on this session, in a terminal on the project's latest.

examples:
  hookbook pause tests-must-pass
  hookbook pause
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
    paused = set(pause.paused(session_id))
    paused.update(names or [pause.ALL])
    pause.set_paused(session_id, sorted(paused))
    recipes = ", ".join(names) or "every recipe, the guards too,"
    session = "this session" if console.in_session else f"session {session_id}"
    console.say(f"Paused {recipes} for {session}. To go on: {console.command('resume')}")
    return 0
