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
        if isinstance(node, syntax.Pipeline) and len(node.stages) == 1:  # `! command`
            return self._passed(node.stages[0], held=not held)
        if isinstance(node, syntax.AndOr):
            return self._passed_in_list(node, held=held)
        command = self._commands.get(node)
        if command is None:
            return []
        if held:
            return [command]
        if command.name in ("test", "[") and command.args[:1] == ["-n"]:
            return [command.stand_in([command.name, "-z", *command.args[1:]])]
        return []

    def _passed_in_list(self, node: syntax.AndOr, *, held: bool) -> list[Command]:
        """Each part of `a && b` has held if the whole has. Each of `a || b` has failed with it."""
        passed = self._passed(node.first, held=held)
        for operator, item in node.rest:
            if (operator == "&&") != held:
                return []
            passed += self._passed(item, held=held)
        return passed
