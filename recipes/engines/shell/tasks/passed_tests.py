"""Which tests have passed where a script goes on, as after `git diff --quiet || exit 1`."""

from __future__ import annotations

from recipes.engines.shell import syntax
from recipes.engines.shell.command import Branch, Command


class PassedTests:
    """Remembers the command that each condition has become, the last time it was walked."""

    def __init__(self) -> None:
        self._commands: dict[syntax.Node, Command] = {}

    def note(self, node: syntax.Node, command: Command) -> None:
        self._commands[node] = command

    def branch_for(self, node: syntax.Node, parent: Branch | None, *, held: bool) -> Branch | None:
        """The branch for what runs when a condition has held, or when it has not."""
        for command in self._passed(node, held=held):
            parent = Branch(parent, passed=command)
        return parent

    def _passed(self, node: syntax.Node, *, held: bool) -> list[Command]:
        if isinstance(node, syntax.Sequence) and node.items:
            return self._passed(node.items[-1], held=held)
        if isinstance(node, syntax.Pipeline) and len(node.stages) == 1:
            return self._passed(node.stages[0], held=not held)
        if isinstance(node, syntax.AndOr):
            if any(operator != ("&&" if held else "||") for operator, _ in node.rest):
                return []
            items = [node.first, *(item for _, item in node.rest)]
            return [command for item in items for command in self._passed(item, held=held)]
        command = self._commands.get(node)
        if command is None:
            return []
        if held:
            return [command]
        if command.name in ("test", "[") and command.args[:1] == ["-n"]:
            return [command.stand_in([command.name, "-z", *command.args[1:]])]
        return []
