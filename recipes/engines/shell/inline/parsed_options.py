"""The values that argparse would give a Python file's `args`."""

from __future__ import annotations

from recipes.engines.shell.arguments import Arguments
from recipes.engines.shell.inline.code_calls import CodeCall
from recipes.engines.shell.inline.values import flatten


def parsed_options(declarations: list[CodeCall], args: list[str]) -> dict[str, list[str]]:
    """The text of each option and operand that these `add_argument` calls declare, if it has one.

    Switches are left out, and so are operands that follow one of any number.
    """
    names = {call: flatten(call.arguments) for call in declarations if not call.option("action")}
    arguments = Arguments(args, " ".join(flatten(list(names.values()))))
    operands = list(arguments.operands)
    values = {}
    for call, spellings in names.items():
        if not spellings:
            continue
        if spellings[0].startswith("-"):
            given = arguments.values(*spellings)[-1:]
        elif call.values.value(call.option("nargs")) in (["*"], ["+"]):
            given = operands
            operands = []
        else:
            given = operands[:1]
            operands = operands[1:]
        if not given and call.option("default"):
            given = call.values.value(call.option("default"))
        if given:
            values[max(spellings, key=len).lstrip("-").replace("-", "_")] = given
    return values
