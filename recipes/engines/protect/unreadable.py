"""What a guard says about a command that cannot be read."""

from __future__ import annotations

import os

from common import reply
from common.events import ToolEvent
from recipes.engines.effects.deadline import OutOfTime
from recipes.engines.effects.tool_calls import UNREADABLE_IS_JUDGED
from recipes.engines.shell.syntax import ShellError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from common.context import Context
    from common.reply import Reply

#: What reading a command, or doing its searches, may raise.
READING_ERRORS = (ShellError, OutOfTime)


def ask_about_unreadable(error: Exception, context: Context) -> Reply | None:
    """Ask, unless a guard before this one has stopped the call or has a rule for such commands.

    A real syntax error is the agent's to fix, so that goes back to it without a question.
    """
    if context.earlier.decision or UNREADABLE_IS_JUDGED in context.shared:
        return None
    if _is_syntax_error(error, context):
        text = f"Hookbook [guard.syntax-error] The shell would refuse this command: {error}"
        return reply.deny(text, rule="guard.syntax-error")
    text = f"Hookbook [guard.unreadable] The command could not be checked: {error}"
    return reply.ask(text, rule="guard.unreadable")


def _is_syntax_error(error: Exception, context: Context) -> bool:
    from recipes.engines.shell.syntax_check import is_real_syntax_error  # starts a process

    event = context.event
    if isinstance(error, ShellError) and isinstance(event, ToolEvent) and event.tool_name == "Bash":
        return is_real_syntax_error(error, event.command, dict(os.environ))
    return False
