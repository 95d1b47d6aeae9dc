"""A recipe's declaration: its events, tools, options and scenario."""

from __future__ import annotations

from common.events import EVENTS, ToolEvent

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping, Sequence
    from typing import Any, Optional, TypeVar

    from common.context import Context
    from common.events import Event
    from common.option import Option
    from common.reply import Reply
    from common.stage import Stage

    Handler = Callable[[Any, Context], Optional[Reply]]
    SomeHandler = TypeVar("SomeHandler", bound=Handler)
    Scenario = Callable[[Stage], None]

DEFAULT_TIMEOUT = 60


def wants_tool(tools: Sequence[str], event: Event) -> bool:
    """No tools means any. A name that ends in `*` is a prefix, such as `mcp__*`."""
    if not tools or not isinstance(event, ToolEvent):
        return True
    name = event.tool_name
    return any(name.startswith(tool[:-1]) if tool[-1] == "*" else name == tool for tool in tools)


class Recipe:
    """`doc` is the module's docstring: one summary line, then what its user needs to know.

    Recipes run by `order`, then name: guards 10, the record of changes 20, format 30, lint 40,
    most others 50, tests 60, notify 80, logging 90. A `guard` that fails asks. A `user_only`
    recipe takes nothing from a project's config.
    """

    def __init__(
        self,
        name: str,
        doc: str | None,
        *,
        default: bool = False,
        order: int | None = None,
        guard: bool = False,
        user_only: bool = False,
        options: Mapping[str, Option] | None = None,
    ) -> None:
        self.name, self.doc, self.default = name, (doc or "").strip(), default
        self.order = (10 if guard else 50) if order is None else order
        self.guard, self.user_only, self.options = guard, user_only, dict(options or {})
        self.handlers: list[tuple[str, tuple[str, ...], Handler]] = []
        self.timeouts: dict[str, int] = {}
        self.always: set[str] = set()  # the events that are not only on demand
        self.play: Scenario | None = None

    @property
    def summary(self) -> str:
        return self.doc.partition("\n")[0]

    @property
    def events(self) -> dict[str, tuple[str, ...]]:
        """Each event that it handles, with the tools that it wants (none: all)."""
        wanted: dict[str, tuple[str, ...]] = {}
        for name, tools, _ in self.handlers:
            all_tools = not tools or wanted.get(name) == ()
            wanted[name] = () if all_tools else tuple(sorted({*wanted.get(name, ()), *tools}))
        return wanted

    def on(
        self,
        *events: type[Event],
        tools: Sequence[str] = (),
        timeout: int = DEFAULT_TIMEOUT,
        on_demand: bool = False,
    ) -> Callable[[SomeHandler], SomeHandler]:
        """Register `handler(event, context) -> Reply | None`. Several run in the order written.

        `timeout` is how many seconds the client must allow the hook for these events. For a
        handler that is `on_demand`, Python starts only after `common.idle.wake`.
        """

        def register(handler: SomeHandler) -> SomeHandler:
            for event in events:
                name = event.__name__
                if name not in EVENTS:
                    raise ValueError(f"{self.name}: {name} is not one of the client's events")
                about_tools = issubclass(event, ToolEvent)
                self.handlers.append((name, tuple(tools) if about_tools else (), handler))
                self.timeouts[name] = max(timeout, self.timeouts.get(name, 0))
                self.always.update(() if on_demand else (name,))
            return handler

        return register

    def scenario(self, play: Scenario) -> Scenario:
        """Register the short story that the demo, the doctor and the docs tell."""
        self.play = play
        return play

    def main(self) -> None:
        """Answer the event on stdin with this recipe alone, on whatever `enabled` says."""
        from common.runtime.runner import run_alone

        run_alone(self)
