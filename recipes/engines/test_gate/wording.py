"""What the gate says to the agent and to the person."""

from __future__ import annotations

from common.credentials import excerpt
from common.text import count

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from recipes.engines.test_gate.suite_verdict import Outcome, Verdict

_MAX_SUITES = 3
_MAX_SUSPICIONS = 8


def names(tests: list[str], room: int = 500) -> str:
    shown: list[str] = []
    for name in tests:
        name = excerpt(name, 160)
        room -= len(name.encode(errors="replace")) + 2
        if room < 0 and shown:
            return f"{', '.join(shown)} and {len(tests) - len(shown):,} more"
        shown.append(name)
    return ", ".join(shown)


def result(outcome: Outcome) -> str:
    """One line."""
    command = f"`{outcome.command}`"
    if outcome.unverified:
        log = f" Log: {outcome.log}" if outcome.log else ""
        return f"Not verified by {command}: {outcome.unverified}.{log}"
    if outcome.red:
        return (
            f"{command} fails: {names(outcome.blocking)}"
            if outcome.blocking
            else f"{command} fails."
        )
    if outcome.excused:
        return f"Already failing, so not blocking: {names(outcome.excused, 300)}"
    return f"{command} passes" + (f" ({count(outcome.ran, 'test')})." if outcome.ran else ".")


def failure(red: list[Outcome]) -> str:
    """For the agent. Only the first suite's output is shown, so the size does not grow."""
    first, lines = red[0], ["Tests must pass before you finish. Do not skip or delete them."]
    for outcome in red[:_MAX_SUITES]:
        lines.append(result(outcome))
        if outcome.excused:
            lines.append(f"Leave these, which were already failing: {names(outcome.excused, 150)}")
        if outcome.log:
            lines.append(f"Full output: {outcome.log}")
    if first.no_baseline:
        lines.append(
            "There is no run from before this session, so Hookbook cannot tell whether they "
            "already failed. If your work is not the cause, say so."
        )
    return "\n".join([*lines, "", first.excerpt]).strip()


def on_letting_go(verdict: Verdict) -> Iterator[tuple[str, bool]]:
    """For the person: each notice, and whether once in a session is enough. Green needs none."""
    for outcome in verdict.outcomes:
        if outcome.red:
            unsure = "\nWith no earlier run, Hookbook cannot tell whether they failed before."
            log = f"\nLog: {outcome.log}" if outcome.log else ""
            yield f"Tests still fail. {result(outcome)}{unsure * outcome.no_baseline}{log}", False
        elif outcome.unverified or outcome.excused:
            yield result(outcome), not outcome.unverified
    if verdict.suspicions:
        yield weakened(verdict.suspicions), True


def lapsed(red: list[Outcome]) -> str:
    """For the person."""
    results = " ".join(map(result, red[:_MAX_SUITES]))
    return f"Not run again, as the agent has changed nothing. At the last run: {results}"


def _listed(suspicions: list[str]) -> str:
    more = len(suspicions) - _MAX_SUSPICIONS
    shown = [*suspicions[:_MAX_SUSPICIONS], *([f"and {more:,} more"] if more > 0 else [])]
    return "".join(f"\n- {excerpt(line, 240)}" for line in shown)


def question(suspicions: list[str]) -> str:
    """For the agent."""
    return (
        f"The tests check less than they did:{_listed(suspicions)}\n"
        "Restore this, or explain to the user why it is right. The user is being told."
    )


def weakened(suspicions: list[str]) -> str:
    """For the person."""
    return f"The agent's changes make the tests check less:{_listed(suspicions)}"
