"""What a handler gets besides its event: options, the project, and the session's store."""

from __future__ import annotations

import os

from common import installation, loop_guard, state
from common.reply import Reply

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from common.config import Config
    from common.declaration import Declaration
    from common.events import Event


class Context:
    """One recipe's view of one event.

    `earlier` is what the recipes before it have replied. `shared` lives as long as the process, so
    that an engine does its work once for all recipes. `active` is false only on the worktree
    events, which a recipe must answer even while it is off or paused.
    """

    def __init__(
        self,
        recipe: Declaration,
        event: Event,
        config: Config,
        earlier: Reply | None = None,
        shared: dict[str, Any] | None = None,
        active: bool = True,
    ) -> None:
        self.recipe = recipe
        self.event = event
        self.config = config
        self.project = config.project
        self.options = config.options(recipe.name, recipe.options, user_only=recipe.user_only)
        self.earlier = earlier or Reply()
        self.shared = {} if shared is None else shared
        self.active = active
        self.session = state.session_store(event.session_id)

    def once(self, key: str) -> bool:
        """True the first time in a session; and every time, if that cannot be remembered."""
        try:
            return self.session.claim(f"{self.recipe.name} {key}")
        except OSError:
            return True

    def may_block(self, limit: int = loop_guard.DEFAULT_LIMIT) -> bool:
        """The loop guard: true, and counted, until this recipe has blocked `limit` times."""
        return loop_guard.may_block(self.event, self.recipe.name, limit)

    def command(self, words: str) -> str:
        """A Hookbook command, such as "undo", in the form that this person can really run."""
        return installation.command(words, in_session=True)


def launch_dir() -> str:
    """The folder where the session was started; empty outside the client."""
    return os.environ.get("CLAUDE_PROJECT_DIR", "")
