"""What a guard says about a command that cannot be read."""

from __future__ import annotations

from common import reply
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
    """Ask, unless a guard before this one has stopped the call or has a rule for such commands."""
    if context.earlier.decision or UNREADABLE_IS_JUDGED in context.shared:
        return None
    text = f"Hookbook [guard.unreadable] The command could not be checked: {error}"
    return reply.ask(text, rule="guard.unreadable")
