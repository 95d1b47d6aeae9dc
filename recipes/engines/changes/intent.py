"""What a tool call may do to files, according to its effects. In doubt, a call may write."""

from __future__ import annotations

from common.events import EDIT_TOOLS, SHELL_TOOLS
from recipes.engines.effects.tool_calls import effects_of_call, script_of
from recipes.engines.shell.syntax import ShellError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from common.events import ToolCall
    from recipes.engines.effects.effect import Effect
    from recipes.engines.shell.command import Command


class Intent:
    """A call's commands, and those of its effects that change something."""

    def __init__(self, call: ToolCall, cwd: str, shared: dict[str, Any]) -> None:
        self.commands: list[Command] = []
        self.effects: list[Effect] = []
        try:
            script = script_of(call, cwd, shared)
            effects = effects_of_call(call, cwd, shared)
        except ShellError:
            self.may_write = True
            return
        self.commands = script.commands
        self.effects = [effect for effect in effects if not effect.only_reads]
        self.may_write = bool(self.effects or script.gaps)


def may_write(call: ToolCall, cwd: str = "/", shared: dict[str, Any] | None = None) -> bool:
    """Whether the call may change a file. With `context.shared`, a command is read only once."""
    if call.tool_name in EDIT_TOOLS:
        return True
    if call.tool_name not in SHELL_TOOLS and not call.tool_name.startswith("mcp__"):
        return False
    return Intent(call, cwd, {} if shared is None else shared).may_write
