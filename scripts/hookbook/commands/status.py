"""Show the last test verdict and lint findings, and fail if either is red.

It runs nothing. As a slash command it is about this session, in a terminal about the project's
latest. The exit status is 1 if the agent's changes left tests failing or lint findings, so that a
job which runs `claude -p` can fail on it.

examples:
  hookbook status
  hookbook status --json
"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from typing import Any

from common.credentials import mask
from common.text import first_few
from hookbook.console import CommandError, Console
from recipes.engines.linting import last_findings
from recipes.engines.test_gate import session_changes
from recipes.engines.test_gate.suite_verdict import GateVerdict, SuiteResult

RECIPES = ("tests-must-pass", "lint-on-edit")
# From the worst state to the best.
_STYLES = {"red": "red", "unverified": "yellow", "green": "green", "none": "dim"}
_HEADINGS = {"red": "red", "unverified": "not verified", "green": "green", "none": "no verdict"}


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(args: Namespace, console: Console) -> int:
    try:
        session, _ = console.session()
    except CommandError:  # no session, so nothing is red
        session = ""
    root = console.project.root
    verdict = GateVerdict(session, root)
    tests = _tests(verdict, session_changes.unseen_by(verdict, session, root))
    lint = _lint(session, root)
    is_red = "red" in (tests["state"], lint["state"])
    if args.json:
        console.json({"session": session, "red": is_red, "tests": tests, "lint": lint})
    else:
        _show_tests(tests, verdict, console)
        _show_lint(lint, console)
        if console.for_person and (verdict.outcomes or lint["findings"]):
            _show_summary(tests, lint, console)
    return 1 if is_red else 0


def _tests(verdict: GateVerdict, changed_since: list[str]) -> dict[str, Any]:
    suites = list(map(_suite, verdict.outcomes))
    states = {suite["state"] for suite in suites}
    if changed_since:
        states.add("unverified")
    worst = next((state for state in _STYLES if state in states), "none")
    return {
        "state": worst,
        "time": verdict.time or None,
        "suites": suites,
        "weakened": list(map(mask, verdict.suspicions)),
        "changed_since": changed_since,
    }


def _suite(outcome: SuiteResult) -> dict[str, Any]:
    state = "green"
    if outcome.red:
        state = "red"
    elif outcome.unverified:
        state = "unverified"
    return {
        "state": state,
        "command": outcome.command,
        "summary": outcome.describe(),
        "related_only": outcome.partial,
        "failing": list(map(mask, outcome.blocking)),
        "already_failing": list(map(mask, outcome.excused)),
        "flaky": list(map(mask, outcome.flaky)),
        "log": outcome.log,
    }


def _lint(session: str, root: str) -> dict[str, Any]:
    check = last_findings.load(root)
    if not check or check.session_id != session:
        return {"state": "none", "time": None, "findings": []}
    state = "red" if check.findings else "green"
    return {"state": state, "time": check.time, "findings": check.findings}


def _show_tests(tests: dict[str, Any], verdict: GateVerdict, console: Console) -> None:
    console.line(("Tests: ", "bold"), _heading(tests))
    for outcome in verdict.outcomes:
        console.say(f"  {outcome.describe()}")
        if outcome.partial:
            console.say("    Only the tests related to the change ran.", "dim")
        if outcome.flaky:
            console.say(f"    {outcome.describe_flaky()}", "yellow")
        if outcome.red and outcome.log:
            console.say(f"    Log: {console.unbroken(outcome.log)}", "dim")
    for suspicion in tests["weakened"]:
        console.say(f"  Checks less: {suspicion}", "yellow")
    if tests["changed_since"]:
        console.say(f"  Changed since: {first_few(tests['changed_since'])}", "yellow")


def _show_lint(lint: dict[str, Any], console: Console) -> None:
    console.line(("Lint: ", "bold"), _heading(lint))
    for finding in lint["findings"]:
        console.say(f"  {finding}")


def _show_summary(tests: dict[str, Any], lint: dict[str, Any], console: Console) -> None:
    """Say both states again, since the details may have pushed their headings out of view."""
    console.line(("\nTests: ", "bold"), _heading(tests), (". Lint: ", "bold"), _heading(lint), ".")


def _heading(check: dict[str, Any]) -> tuple[str, str]:
    """The state of the tests or the lint in words, and its style."""
    state = check["state"]
    if state == "green" and any(suite["already_failing"] for suite in check.get("suites", [])):
        return "failing, but not by the agent's changes", "yellow"
    return _HEADINGS[state], _STYLES[state]
