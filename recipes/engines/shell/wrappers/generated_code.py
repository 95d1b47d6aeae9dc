"""Shell text that a filter puts together, as in `ls | sed 's/^/rm /' | sh`."""

from __future__ import annotations

import binascii
import re

from recipes.engines.shell.arguments import Arguments
from recipes.engines.shell.command import Command
from recipes.engines.shell.unknown import placeholder

#: A string literal, or a field or variable.
_AWK_PIECE = r'"((?:[^"\\]|\\.)*)"|(\$?\w+)'
#: Such pieces, up to the end of the statement.
_AWK_EXPRESSION = r'((?:"(?:[^"\\]|\\.)*"|[^";}|>)])*)'
_MAX_AWK_PROGRAM = 2000
_MAX_SED_REFERENCES = 4


def printed_code(command: Command) -> str | None:
    """What the command prints, with a placeholder for the line that it reads."""
    if command.name == "base64":
        return _decoded(command)
    if command.name.endswith("awk"):
        return "\n".join(_awk_texts(command, r"\bprint\s+")) or None
    if command.name == "sed":
        return _sed_output(command)
    return None


def awk_system_calls(command: Command) -> list[str]:
    """The line that each `system()` of an awk program runs."""
    return _awk_texts(command, r"\bsystem\s*\(")


def _sed_output(command: Command) -> str | None:
    """The output of a substitution that puts text before each line, or around it."""
    script, *files = Arguments(command.args).operands or [""]
    if not script.startswith("s") or len(script) < 2:
        return None
    fields = script[2:].split(script[1])
    if len(fields) != 3:
        return None
    pattern, replacement, _flags = fields
    if pattern == "^":
        return replacement + _input_line(command, files)
    if pattern in (".*", "^.*$"):
        return replacement.replace("&", _input_line(command, files), _MAX_SED_REFERENCES)
    return None


def _awk_texts(command: Command, opening: str) -> list[str]:
    """The value of each expression that follows a match of `opening` in the awk program."""
    arguments = Arguments(command.args, "-F -v -f")
    program, *files = arguments.operands or [""]
    texts = []
    for expression in re.findall(opening + _AWK_EXPRESSION, program[:_MAX_AWK_PROGRAM]):
        text = ""
        # A comma after a string prints as a space.
        for literal, name in re.findall(_AWK_PIECE, expression.replace('",', ' "')):
            if name == "$0" or (name == "$1" and not arguments.has("-F")):
                text += _input_line(command, files)
            elif name:
                text += placeholder("FIELD:")
            else:
                text += literal.replace('\\"', '"')
        texts.append(text)
    return texts


def _input_line(command: Command, files: list[str]) -> str:
    """A placeholder for a line of the files, or of the command's standard input."""
    reader = command.stand_in(["cat", *files])
    reader.stdin = command.stdin
    return command.script.output_of([reader])


def _decoded(command: Command) -> str | None:
    if command.stdin is None or command.stdin.text is None:
        return None
    if not Arguments(command.args).has("-d", "-D", "--decode"):
        return None
    try:
        return binascii.a2b_base64(command.stdin.text).decode()
    except ValueError:
        return None
