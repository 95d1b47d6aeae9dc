"""Which variables a command prints."""

from __future__ import annotations

from recipes.engines.shell.arguments import Arguments
from recipes.engines.shell.unknown import labels

TYPE_CHECKING = False
if TYPE_CHECKING:
    from recipes.engines.shell.command import Command

_DECLARATIONS = ("export", "declare", "typeset")
_LISTING_ARGUMENTS = ("", "-p", "-x", "-px", "-xp")


def prints_environment(command: Command) -> bool:
    """Whether it prints every variable with its value."""
    if command.wraps:
        return False
    if command.name in ("env", "printenv"):
        arguments = Arguments(command.args, "-u")
        only_settings = all("=" in word for word in arguments.operands)
        return only_settings and not arguments.has("-i", "--help", "--version")
    if command.name == "set":
        return not command.args
    if command.name in _DECLARATIONS:
        return " ".join(command.args) in _LISTING_ARGUMENTS
    if not command.inline_code:
        return False
    from recipes.engines.effects.inline_effects import code_prints_environment

    return code_prints_environment(command)


def printed_variables(command: Command) -> list[str]:
    """The variables of the environment that it prints by name, whole or in part."""
    if command.name == "printenv":
        return Arguments(command.args).operands
    if command.name not in ("echo", "printf"):
        return []
    names = [label for argument in command.args for label in labels(argument)]
    return [name for name in names if ":" not in name and name.isupper()]
