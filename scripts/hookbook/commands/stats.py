"""Show stops by rule and time by recipe, from the log.

Times are each recipe's own, loading included; the start of Python is not in them.

examples:
  hookbook stats
  hookbook stats --since 7d --all-projects
  hookbook stats --json
"""

from __future__ import annotations

import math
import statistics
import time
from argparse import ArgumentParser, Namespace
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import asdict, dataclass

from common.text import count
from hookbook import log_reader
from hookbook.console import Console, StyledText
from hookbook.log_reader import LogLine, LogScope, RecipeOutcome

RECIPES = ("audit-log", "block-dangerous-commands")
BAR_WIDTH = 24
_SECOND_MS = 1000
_MINUTE_MS = 60_000


@dataclass
class StopCount:
    """How often one rule gave one decision."""

    recipe: str
    rule: str
    decision: str
    count: int


@dataclass
class RecipeTimes:
    """How long one recipe took, over all its runs."""

    recipe: str
    runs: int
    total_ms: float
    median_ms: float
    max_ms: float
    errors: int


@dataclass
class LogTotals:
    """The report. Its fields, and those of its rows, are the keys of --json."""

    events: int
    sessions: int
    since: float | None
    stops: list[StopCount]  # most frequent first
    recipes: list[RecipeTimes]  # most time first


def arguments(parser: ArgumentParser) -> None:
    log_reader.add_filters(parser)


def run(args: Namespace, console: Console) -> int:
    scope = LogScope(args, console)
    totals = _add_up(filter(scope.includes, log_reader.LogReader().lines()))
    if args.json:
        console.json(asdict(totals))
    elif totals.events:
        since = time.strftime("%Y-%m-%d %H:%M", time.localtime(totals.since))
        events = count(totals.events, "event")
        console.say(f"{events} in {count(totals.sessions, 'session')}, since {since}")
        _show_stops(totals.stops, console)
        _show_times(totals.recipes, console)
    elif args.all_projects:
        console.say("The log has nothing to count.")
    else:
        console.say("The log has nothing to count. For other projects, add --all-projects.")
    return 0


def _add_up(lines: Iterable[LogLine]) -> LogTotals:
    timestamps = []
    sessions = set()
    stops: Counter[tuple[str, str, str]] = Counter()
    errors: Counter[str] = Counter()
    durations: dict[str, list[float]] = defaultdict(list)
    for line in lines:
        timestamps.append(line.time)
        sessions.add(line.session)
        for outcome in line.outcomes:
            durations[outcome.recipe].append(_duration(outcome))
            if outcome.error:
                errors[outcome.recipe] += 1
            if outcome.decision in log_reader.STOPS:
                stops[outcome.recipe, outcome.rule, outcome.decision] += 1
    slowest_first = sorted(durations, key=lambda name: -sum(durations[name]))
    return LogTotals(
        events=len(timestamps),
        sessions=len(sessions),
        since=min(timestamps, default=None),
        stops=[StopCount(*key, number) for key, number in stops.most_common()],
        recipes=[_times_of(name, durations[name], errors[name]) for name in slowest_first],
    )


def _duration(outcome: RecipeOutcome) -> float:
    """A damaged line may hold NaN or infinity, which count as nothing."""
    return outcome.ms if math.isfinite(outcome.ms) else 0


def _times_of(recipe: str, durations: list[float], errors: int) -> RecipeTimes:
    return RecipeTimes(
        recipe=recipe,
        runs=len(durations),
        total_ms=round(sum(durations), 1),
        median_ms=statistics.median_high(durations),
        max_ms=max(durations),
        errors=errors,
    )


def _show_stops(stops: list[StopCount], console: Console) -> None:
    if not stops:
        console.say("\nNothing was stopped.", "bold")
        return
    console.say("\nStops by rule", "bold")
    console.table(
        [
            f"  {row.rule or row.recipe}",
            (row.recipe, "dim"),
            row.decision,
            f"{row.count:>5,}",
            (_bar(row.count, stops[0].count, console), "yellow"),
        ]
        for row in stops
    )


def _show_times(recipes: list[RecipeTimes], console: Console) -> None:
    console.say("\nTime by recipe", "bold")
    headings = [(f"{heading:>8}", "dim") for heading in ("runs", "median", "slowest", "total")]
    rows: list[list[StyledText]] = [["", *headings, "", ""]]
    for row in recipes:
        times = [f"{_format_ms(ms):>8}" for ms in (row.median_ms, row.max_ms, row.total_ms)]
        bar = _bar(row.total_ms, recipes[0].total_ms, console)
        errors = count(row.errors, "error") if row.errors else ""
        rows.append([f"  {row.recipe}", f"{row.runs:>8,}", *times, (bar, "cyan"), (errors, "red")])
    console.table(rows)


def _format_ms(ms: float) -> str:
    if ms < 10:
        return f"{ms:.1f} ms"
    if ms < _SECOND_MS:
        return f"{ms:.0f} ms"
    if ms < 2 * _MINUTE_MS:
        return f"{ms / _SECOND_MS:.1f} s"
    return f"{ms / _MINUTE_MS:.0f} min"


def _bar(value: float, largest: float, console: Console) -> str:
    if largest <= 0:
        return ""
    encoding = console.out.encoding or "utf-8"
    block = "█" if "utf" in encoding.lower() else "#"
    return block * math.ceil(BAR_WIDTH * value / largest)
