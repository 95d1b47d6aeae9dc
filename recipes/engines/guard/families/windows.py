"""PowerShell and cmd, started from bash. Other families' rules judge what they do."""

from __future__ import annotations

from recipes.engines.shell.powershell.cmdlets import nested_text
from recipes.engines.shell.powershell.translation import as_bash

TYPE_CHECKING = False
if TYPE_CHECKING:
    from recipes.engines.guard.judge import Judge
    from recipes.engines.guard.rules import Rule
    from recipes.engines.shell.command import Command

RULES: list[Rule] = []


def check(command: Command, judge: Judge) -> None:
    if code := nested_text(command.args):
        judge.run(as_bash(code), command)
