"""`Recipe`, the object that a recipe's file makes and registers its handlers on."""

from __future__ import annotations

from common.declaration import Declaration, add_tools
from common.events import EVENTS, ToolEvent
from common.runtime.hook_process import run_alone

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any, Optional, TypeVar

    from common.context import Context
    from common.events import Event
    from common.reply import Reply
    from common.stage import Stage

    Handler = Callable[[Any, Context], Optional[Reply]]
    SomeHandler = TypeVar("SomeHandler", bound=Handler)
    Scenario = Callable[[Stage], None]

DEFAULT_TIMEOUT = 60


class Recipe(Declaration):
    """A recipe. `Declaration` describes the arguments."""

    #: The function that `scenario` registered.
    play: Scenario | None = None

    def on(
        self,
        *events: type[Event],
        tools: Sequence[str] = (),
        timeout: int = DEFAULT_TIMEOUT,
        on_demand: bool = False,
        spinner: str = "",
    ) -> Callable[[SomeHandler], SomeHandler]:
        """Register `handler(event, context) -> Reply | None`. Several run in the order written.

        `timeout` is how many seconds the client must allow the hook for these events. For a
        handler that is `on_demand`, Python starts only after `common.runtime.idle.wake`, or on
        PostToolBatch only if a call may have written.
        `spinner` is shown while the event's hook runs, which all recipes share, on or off.
        """

        def register(handler: SomeHandler) -> SomeHandler:
            for event in events:
                name = event.__name__
                if name not in EVENTS:
                    raise ValueError(f"{self.name}: {name} is not one of the client's events")
                wanted_tools = tuple(tools) if issubclass(event, ToolEvent) else ()
                self.handlers.append((name, wanted_tools, handler))
                self.timeouts[name] = max(timeout, self.timeouts.get(name, 0))
                if spinner:
                    self.spinners[name] = spinner
                if not on_demand:
                    add_tools(self.always, name, wanted_tools)
            return handler

        return register

    def scenario(self, play: Scenario) -> Scenario:
        """Register the short example session that the demo, the doctor and the tests run."""
        self.play = play
        return play

    def main(self) -> None:
        """Answer the event on stdin with this recipe alone, whether or not it is enabled."""
        run_alone(self)
