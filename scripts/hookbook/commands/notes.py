"""Show what compaction-notes would restore, or the summaries it has archived.

As a slash command it is about this session, in a terminal about the project's latest.

examples:
  hookbook notes
  hookbook notes --summaries
  hookbook notes --transcript SESSION.jsonl --json
"""

from __future__ import annotations

import os
from argparse import ArgumentParser, Namespace
from pathlib import Path

from hookbook.console import CommandError, Console
from recipes import compaction_notes
from recipes.engines.notes import archive

RECIPE = "compaction-notes"
RECIPES = (RECIPE,)


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--summaries", action="store_true", help="show the archived summaries")
    parser.add_argument("--transcript", metavar="FILE", help="another session's transcript")
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(args: Namespace, console: Console) -> int:
    if args.transcript:
        session, transcript = _session_of(args.transcript, console)
    else:
        session, transcript = console.session()
    if args.summaries:
        _show_summaries(archive.summaries(session), console, as_json=args.json)
        return 0
    text = compaction_notes.compose_notes(console.project, session, transcript)
    if args.json:
        console.json({"session": session, "transcript": transcript, "notes": text})
        return 0
    console.say(text or "There is nothing to restore yet.")
    if not console.config.enabled(RECIPE, compaction_notes.recipe.default):
        console.say(f"\nThe recipe is off: {console.command(f'enable {RECIPE}')}", "yellow")
    return 0


def _session_of(file: str, console: Console) -> tuple[str, str]:
    """The session's id and the path of its transcript, for a file that the person named."""
    path = os.path.join(console.cwd, os.path.expanduser(file))
    if not os.path.isfile(path):
        raise CommandError(f"{file} is not a file.")
    return Path(path).stem, path


def _show_summaries(
    summaries: list[archive.ArchivedSummary], console: Console, *, as_json: bool
) -> None:
    if as_json:
        console.json([summary.raw for summary in summaries])
        return
    for summary in summaries:
        about = filter(None, (summary.time, summary.trigger, summary.agent))
        console.say(", ".join(about), "bold")
        console.say(f"{summary.text}\n")
    if not summaries:
        console.say("No summary of this session has been archived.")
