"""Which commands supply an argument of another, as in `kill $(pgrep node | head -1)`."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from recipes.engines.shell.command import Command


def suppliers(word: str, command: Command) -> list[Command]:
    """The commands whose output is in the word, and then all those that feed them."""
    sources = command.sources(word)
    feeders = [feeder for source in sources for feeder in source.upstream()]
    return sources + feeders
