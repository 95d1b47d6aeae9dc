"""Code given to an interpreter on its command line. Other families' rules judge what it does."""

from __future__ import annotations

from recipes.engines.shell.interpreters import invocation_of
from recipes.engines.shell.unknown import shown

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
        from recipes.engines.guard.families.downloads import RUN

        judge.report(RUN, command, shown(invocation.script.partition("?")[0].rpartition("@")[2]))
    if command.inline_code:
        from recipes.engines.guard.families.inline_code import judge_calls
        from recipes.engines.shell.inline.code_calls import calls_of

        judge_calls(calls_of(command), command, judge)
