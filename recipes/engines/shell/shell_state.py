"""What a shell remembers from one command to the next."""

from __future__ import annotations

from recipes.engines.shell.unknown import placeholder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from recipes.engines.shell.command import Branch, Command, Input, Place
    from recipes.engines.shell.syntax import Node

    Either = Callable[[str, list[str], list[str]], "str | None"]


class State:
    place: Place | None = None
    via: Command | None = None
    stdin: Input | None = None
    branch: Branch | None = None
    #: Collects the commands that print into the current pipe or substitution.
    sink: list[Command] | None = None
    background = False
    #: Positions in the text being walked are not positions in the original.
    nested = False
    #: Where the last `cd` would have led, had it not failed.
    failed_cd = ""
    exits_on_error = False
    globs_hidden = False
    exited = False

    def __init__(self, cwd: str) -> None:
        self.cwd = cwd
        self.variables: dict[str, list[str]] = {}
        # The rest are replaced, never changed in place, so copies can share them.
        self.exported: dict[str, str] = {}
        self.functions: dict[str, tuple[Node, bool]] = {}
        self.directories: list[str] = []
        #: `$0`, `$1` and so on. None when nobody can tell.
        self.positional: list[str] | None = None

    def copy(self) -> State:
        other = State.__new__(State)
        other.__dict__.update(self.__dict__)
        other.variables = self.variables.copy()
        return other

    def merge(self, outcomes: list[State], either: Either) -> None:
        """Become what is true after any one of these alternatives has run."""
        outcomes = [outcome for outcome in outcomes if not outcome.exited]
        if not outcomes:
            return
        context = (self.branch, self.sink)
        self.__dict__.update(outcomes[0].__dict__)
        self.branch, self.sink = context
        for other in outcomes[1:]:
            if other.cwd != self.cwd:
                self.cwd = placeholder("PWD:")
            if other.functions is not self.functions:
                self.functions = {**other.functions, **self.functions}
            if other.variables != self.variables:
                for name, value in other.variables.items():
                    self._merge_variable(name, value, either)

    def _merge_variable(self, name: str, value: list[str], either: Either) -> None:
        mine = self.variables.setdefault(name, value)
        if mine != value:
            self.variables[name] = [either(name, mine, value) or placeholder(name + ":")]

    def assign(self, name: str, value: list[str]) -> None:
        self.variables[name] = value
        if name in self.exported:
            self.exported = {**self.exported, name: " ".join(value)}

    def stop(self) -> None:
        """The shell exits. What follows is still read, as its author meant it to run."""
        self.exited = True
        self.cwd = self.failed_cd or self.cwd
