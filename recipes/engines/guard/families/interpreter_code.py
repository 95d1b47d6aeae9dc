"""Code given to an interpreter on its command line. Other families' rules judge what it does."""

from __future__ import annotations

from recipes.engines.guard.families.downloads import RUN
from recipes.engines.guard.families.name_hints import shown_address
from recipes.engines.shell.interpreters import invocation_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from recipes.engines.guard.judge import Judge
    from recipes.engines.guard.rules import Rule
    from recipes.engines.shell.command import Command

RULES: list[Rule] = []


def check(command: Command, judge: Judge) -> None:
    invocation = invocation_of(command)
    if invocation is None:
        return
    if invocation.script.startswith("https://"):  # Deno fetches it by itself
        judge.report(RUN, command, shown_address(invocation.script))
    if command.inline_code:  # reading it loads `re`
        from recipes.engines.guard.families.inline_code import judge_calls
        from recipes.engines.shell.inline.code_calls import calls_of

        judge_calls(calls_of(command), command, judge)
