"""The guard's options. They live here because other recipes judge commands by them too."""

from __future__ import annotations

from common.option import Option
from recipes.engines.guard.judge import PROTECTED_BRANCHES, Settings
from recipes.engines.guard.rules import ASK, DENY, OFF

TYPE_CHECKING = False
if TYPE_CHECKING:
    from common.config import Config

RECIPE = "block-dangerous-commands"


def _loosens_rules(value: dict[str, str], users: dict[str, str]) -> bool:
    """A default may be deny, so anything else counts unless the user has said the same."""
    stricter = all(
        action == DENY or users.get(rule) in (action, OFF) for rule, action in value.items()
    )
    return not stricter or any(a == DENY and value.get(rule) != DENY for rule, a in users.items())


def _rule_names() -> list[str]:
    from recipes.engines.guard.rule_catalog import all_rules

    ids = [rule.id for rule in all_rules()]
    return ids + sorted({id.partition(".")[0] + ".*" for id in ids})


OPTIONS = {
    "rules": Option(
        {},
        "Sets a rule, or a family such as `git.*`, to off, ask or deny.",
        choices=(OFF, ASK, DENY),
        loosens=_loosens_rules,
        known_keys=_rule_names,
    ),
    "protected_branches": Option(
        list(PROTECTED_BRANCHES),
        "Branches that must not be force-pushed or deleted on a remote, as globs. Unless the list"
        " is empty, the remote's default branch counts too.",
        loosens=lambda value, users: not set(users) <= set(value),
    ),
    "disposable_paths": Option(
        [],
        "More paths that may be deleted freely, as globs: absolute, from `~`, or from the project.",
        loosens=lambda value, users: not set(value) <= set(users),
    ),
    "unattended": Option(
        False,
        "Deny instead of asking, so that the agent goes on by a safer way instead of waiting.",
        loosens=lambda value, users: users and not value,
    ),
}


def configured_settings(config: Config, session_id: str = "") -> Settings:
    """Without a session, no change counts as the agent's own."""

    def agent_owns(root: str, path: str) -> bool:
        from recipes.engines.changes import ownership

        return ownership.agent_owns(config, session_id, path)

    return Settings(
        **config.options(RECIPE, OPTIONS, False),
        project_dir=config.project.session_root,
        agent_owns=agent_owns if session_id else None,
        trusts=config.project.trusts,
    )
