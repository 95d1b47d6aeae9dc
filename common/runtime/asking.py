"""Whether a guard may ask the person, or has to deny because nobody can answer.

Guards simply return `reply.ask`. The runner passes that through `deny_if_nobody_answers`.
"""

from __future__ import annotations

from common.reply import Reply

TYPE_CHECKING = False
if TYPE_CHECKING:
    from common.config import Config

UNATTENDED = "unattended"


def can_ask(event_name: str, config: Config) -> bool:
    """Whether a guard's question about this event would reach somebody.

    It would not for a skill's inline command, where the client honours only a deny, nor in an
    unattended session.
    """
    return event_name != "PreSkillShellCommand" and not _is_unattended(config)


def deny_if_nobody_answers(reply: Reply, event_name: str, config: Config) -> Reply:
    """A guard's reply, with its ask turned into a deny for the same reason unless it can ask."""
    if "ask" not in reply.parts or can_ask(event_name, config):
        return reply
    parts = dict(reply.parts)
    reason = parts.pop("ask")
    return Reply(**parts) + Reply(deny=reason)


def _is_unattended(config: Config) -> bool:
    """Whether `unattended` is true in any recipe's section, where later files win as usual.

    This reads the config alone, so it also holds while the recipe that declares the option is off,
    broken or not installed.
    """
    by_recipe = {}
    for layer in config.layers:
        for recipe, section in layer.sections.items():
            if isinstance(section.get(UNATTENDED), bool):
                by_recipe[recipe] = section[UNATTENDED]
    return any(by_recipe.values())
