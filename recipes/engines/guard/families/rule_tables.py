"""Applies a family's tables, which are written in the notation of `shell.call_patterns`."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from recipes.engines.guard.judge import Judge
    from recipes.engines.guard.rules import Rule
    from recipes.engines.shell.call_patterns import PatternCall


def report_first(call: PatternCall, judge: Judge, tables: dict[Rule, str]) -> bool:
    """Report the first rule whose table matches, unless it is a dry run. True if one did."""
    for rule, table in tables.items():
        rest = call.find(table)
        if rest is not None and not call.is_dry_run():
            judge.report(rule, call.command, call.shown_operands(rest))
            return True
    return False
