"""Show what the command guard would say to a command here and now, and why.

The command is only read, never run. Put it in single quotes, so that your own shell leaves it
alone, or give `-` to read it from standard input.

examples:
  hookbook explain 'git stash && git clean -fd'
  hookbook explain --json - < deploy.sh
"""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace
from typing import Any

from common.runtime.asking import can_ask
from common.text import one_line
from hookbook.console import CommandError, Console
from recipes.block_dangerous_commands import configured_settings, recipe
from recipes.engines.guard.check import judge_text
from recipes.engines.guard.rules import ASK, DENY, Verdict
from recipes.engines.shell.command import Command, join_path
from recipes.engines.shell.syntax import MAX_LENGTH
from recipes.engines.shell.unknown import shown

RECIPES = (recipe.name,)
RAW_ARGUMENT = True

_HEADLINES = {
    DENY: ("deny: the agent is refused, and told why", "red"),
    ASK: ("ask: you are asked first", "yellow"),
    None: ("pass: the guard says nothing, and your permission rules decide", "green"),
}
_MAX_STEPS = 60


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("command", metavar="COMMAND", help="a bash command line, or -")
    parser.add_argument("--powershell", action="store_true", help="read it as PowerShell")
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(args: Namespace, console: Console) -> int:
    text = args.command
    if text == "-" and not console.in_session:
        text = sys.stdin.buffer.read(4 * MAX_LENGTH + 1).decode("utf-8-sig", "replace")
    if not text.strip():
        raise CommandError("the command is empty.")
    settings = configured_settings(console.config, _session_id(console))
    verdict = judge_text(text, console.project.cwd, settings, powershell=args.powershell)
    if not can_ask("PreToolUse", console.config):
        verdict.deny_instead_of_asking()
    steps = [_step(command, verdict) for command in verdict.commands if str(command)]
    if args.json:
        console.json({**verdict.as_json(), "steps": steps})
        return 0
    console.say(*_HEADLINES[verdict.action])
    if verdict.findings:
        console.say(f"\n{verdict.reason}")
    if steps:
        console.say("\nWhat would run:", "bold")
    for step in steps[:_MAX_STEPS]:
        _show(step, console)
    if len(steps) > _MAX_STEPS:
        console.say(f"  and {len(steps) - _MAX_STEPS:,} more; --json lists them all", "dim")
    gaps = verdict.commands[0].script.gaps if verdict.commands else []
    for gap in list(dict.fromkeys(gaps))[:_MAX_STEPS]:
        console.say(f"Not followed: {one_line(gap)}.", "dim")
    for problem in console.config.problems:
        console.say(problem, "red")
    if not console.config.enabled(recipe.name, True):
        console.say(
            f"\n{recipe.name} is off here: {console.command(f'enable {recipe.name}')}", "yellow"
        )
    return 0


def _session_id(console: Console) -> str:
    try:
        return console.session()[0]
    except CommandError:
        return ""


def _step(command: Command, verdict: Verdict) -> dict[str, Any]:
    return {
        "command": str(command),
        "cwd": shown(command.cwd),
        "on": shown(command.place.name) if command.place else None,
        "inside": [wrapper.name for wrapper in reversed(command.wrappers())],
        "rules": [finding.rule.id for finding in verdict.findings if finding.command is command],
        "notes": [text for noted, text in verdict.notes if noted is command],
    }


def _show(step: dict[str, Any], console: Console) -> None:
    indent = "  " * (len(step["inside"]) + 1)
    where = ""
    if step["on"]:
        where = f"(on {step['on']})"
    elif step["cwd"] != join_path("/", console.project.cwd):
        where = f"(in {step['cwd']})"
    console.line(
        indent, one_line(step["command"], 160), "  " * bool(where), (one_line(where), "dim")
    )
    for rule in dict.fromkeys(step["rules"]):
        console.say(f"{indent}  stopped by {rule}", "yellow")
    for note in dict.fromkeys(step["notes"]):
        console.say(f"{indent}  {one_line(note)}", "dim")
