"""Run one recipe, and say in words what it answers.

By default it plays the recipe's scenario, and with --event it sends a sample of
that event; both on a scratch project. A payload of your own is answered in this
project, with your config, and really has its effects here.

examples:
  hookbook try block-dangerous-commands
  hookbook try keep-migrations --event PreToolUse
  hookbook try keep-migrations --payload event.json --json
"""

from __future__ import annotations

import json
import os
import shutil
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from common import config, events, installation, process
from common.answer import Answer
from common.stage import Stage, Unavailable
from common.text import did_you_mean
from hookbook import catalog, rehearsal, samples
from hookbook.console import CommandError, Console
from hookbook.project_copy import ProjectCopy
from hookbook.rehearsal import Part, Rehearsal


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="a recipe of Hookbook's, or of the project's")
    source = parser.add_mutually_exclusive_group()
    source.add_argument("--event", help="send a sample of this event")
    source.add_argument("--payload", metavar="FILE", help="send this JSON; - is standard input")
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(args: Namespace, console: Console) -> int:
    part = _find(args.name, console)
    with Rehearsal() as scratch:
        if part.recipe.play and not args.event and not args.payload:
            played = scratch.play(part)
            steps, failure = played.steps, played.why
        else:
            try:
                stage = scratch.stage(part)
            except Unavailable as lack:
                raise CommandError(str(lack)) from None
            payload = _given(args.payload, stage, console) if args.payload else None
            payload = payload or _sample(args.event, part, stage)
            answer = _run_alone(part, payload, stage, scratch.python)
            stage.story.append((f"{answer.event}: {args.payload or 'a sample event'}", answer))
            steps, failure = rehearsal.steps(stage), ""
    if args.json:
        console.json([{"event": happened, "answer": said} for happened, said in steps])
    else:
        rehearsal.show_steps(steps, console)
    if failure:
        raise CommandError(f"the scenario of {part.recipe.name} stopped: {failure}")
    return 0


def _find(typed: str, console: Console) -> Part:
    name = catalog.known([typed], catalog.names() + console.own_recipes())[0]
    if name in console.copied_recipes():
        copy = ProjectCopy(console)
        return Part(copy.load(name), copy.root)
    return Part(catalog.named([name])[0])


def _sample(event: str | None, part: Part, stage: Stage) -> dict[str, object]:
    handled = part.recipe.events
    event = event or next(iter(handled), "")
    if event not in handled:
        hint = did_you_mean(event, list(handled)) or f" It handles: {', '.join(handled)}."
        raise CommandError(f"{part.recipe.name} does not handle {event}.{hint}")
    return stage.payload(event, **samples.fields(event, str(stage.root), handled[event]))


def _given(source: str, stage: Stage, console: Console) -> dict[str, object]:
    if source == "-" and console.in_session:
        raise CommandError("a slash command has no standard input. Name a file.")
    data = sys.stdin.buffer.read() if source == "-" else Path(console.cwd, source).read_bytes()
    try:
        event = events.parse(data)
    except events.BadInput as error:
        raise CommandError(f"{source}: {error}") from None
    if os.path.isfile(config.user_file()):
        shutil.copy(config.user_file(), stage.config_dir)
    stage.env = {
        **os.environ,
        "CLAUDE_CONFIG_DIR": str(stage.config_dir),  # so that no real session's state changes
        "CLAUDE_PROJECT_DIR": console.project.launch_dir,
    }
    return {"session_id": stage.session_id, "cwd": console.cwd, **event.raw}


def _run_alone(part: Part, payload: dict[str, object], stage: Stage, python: str) -> Answer:
    argv = [
        python,
        "-I",
        "-S",
        "-X",
        "utf8",
        installation.recipe_file(part.recipe.name, str(part.root)),
    ]
    event = str(payload["hook_event_name"])
    done = process.run(
        argv,
        timeout=part.recipe.timeouts.get(event, 60),
        env=stage.env,
        stdin=json.dumps(payload).encode(),
    )
    return Answer(event, done.code, os.fsdecode(done.stdout), os.fsdecode(done.stderr))
