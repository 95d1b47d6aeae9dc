"""Prove that the hooks work here, and say how to fix what does not.

Each recipe that is on plays its demo scenario on a scratch project, through the
launcher that the client runs. Python, the client, config, packages, this
project's tools, settings and copies are checked too. The status is 1 if there
is a problem.

examples:
  hookbook doctor
  hookbook doctor --json
"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from dataclasses import asdict

from common.text import count
from hookbook.checkup import enabled_recipes, installed_plugin, machine, registrations, tools
from hookbook.checkup.finding import NOTE, OK, PROBLEM, Finding
from hookbook.console import Console
from hookbook.rehearsal import Part

_STYLES = {OK: "green", NOTE: "yellow", PROBLEM: "red"}
_STATUS_WIDTH = len(PROBLEM) + 1


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(args: Namespace, console: Console) -> int:
    subject_width = max(map(len, console.all_recipes()))
    findings = []
    for finding in _run_checks(console):
        findings.append(finding)
        if not args.json:
            _show(finding, subject_width, console)
    problems = [finding for finding in findings if finding.status == PROBLEM]
    if args.json:
        console.json([asdict(finding) for finding in findings])
    elif problems:
        console.say(f"\n{count(len(problems), 'problem')} found.", "bold")
    else:
        console.say("\nNo problem found.", "bold")
    return 1 if problems else 0


def _run_checks(console: Console) -> Iterator[Finding]:
    basics = machine.check()
    broken = {finding.subject for finding in basics if finding.status == PROBLEM}
    yield from basics
    yield from installed_plugin.check(console)
    yield from enabled_recipes.check_config(console)
    if "state" not in broken:
        yield from registrations.check(console)
    enabled = enabled_recipes.find(console)
    built_in = enabled_recipes.built_in(enabled, console)
    yield from tools.check([Part(recipe) for recipe in built_in], console)
    if "python" not in broken and "state" not in broken:
        yield from enabled_recipes.check_answers(enabled, console)


def _show(finding: Finding, subject_width: int, console: Console) -> None:
    status = finding.status.ljust(_STATUS_WIDTH)
    subject = finding.subject.ljust(subject_width + 2)
    console.line((status, _STYLES[finding.status]), (subject, "bold"), finding.text)
    if finding.fix:
        console.line(" " * _STATUS_WIDTH, "Run: ", (finding.fix, "cyan"))
