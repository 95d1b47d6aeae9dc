"""The tokens and the expressions of a justfile. What cannot be told is a placeholder."""

from __future__ import annotations

import os
import re

from recipes.engines.shell.command import Command, join_path
from recipes.engines.shell.escapes import unescape
from recipes.engines.shell.syntax import MAX_NESTING, LimitError
from recipes.engines.shell.tasks.step import environment_value, is_inherited
from recipes.engines.shell.unknown import is_known, placeholder
from recipes.engines.shell.wrappers.wrapped import quote

UNKNOWN = placeholder("just:")
#: A string, a command in backticks, a name, an operator of two signs, or one sign.
TOKEN = re.compile(
    r"""'''.*?'''|\"\"\".*?\"\"\"|```.*?```|'[^']*'|"(?:[^"\\]|\\.)*"|`[^`]*`"""
    r"|#[^\n]*|[A-Za-z_][\w-]*|:=|::|&&|\|\||==|!=|=~|\\\n|\S|\n",
    re.DOTALL,
)
_FOLDERS = ("justfile_directory", "justfile_dir", "source_directory", "source_dir")


class JustScope:
    """The variables of a justfile, and the parameters of the recipe that is being read."""

    def __init__(self, command: Command, folder: str) -> None:
        self.command = command
        self.folder = folder
        #: name -> the tokens of its expression
        self.expressions: dict[str, list[str]] = {}
        #: Parameters, and variables that the command line sets.
        self.values: dict[str, str] = {}
        #: What the env file adds to the environment.
        self.dotenv: dict[str, str] = {}
        self._depth = 0

    def variable(self, name: str) -> str:
        """The value of a variable or a parameter."""
        if name in self.values:
            return self.values[name]
        if name not in self.expressions:
            return UNKNOWN
        return self.evaluate(self.expressions[name])

    def evaluate(self, tokens: list[str]) -> str:
        """The value of a whole expression."""
        return self.take_expression(list(tokens))

    def interpolate(self, line: str) -> str:
        """A line of a recipe with each `{{ expression }}` filled in."""

        def value(match: re.Match[str]) -> str:
            if match.group() == "{{{{":
                return "{{"
            return self.evaluate(TOKEN.findall(match.group()[2:-2]))

        return re.sub(r"\{\{\{\{|\{\{.{0,500}?\}\}(?!\})", value, line)

    def take_expression(self, tokens: list[str]) -> str:
        """Remove one expression from the start of the tokens, and return its value."""
        self._depth += 1
        if self._depth > MAX_NESTING:
            raise LimitError("its variables refer to themselves")
        value = ""
        if tokens[:1] != ["/"]:
            value = self.take_term(tokens)
        while tokens and tokens[0] in ("+", "/"):
            if tokens.pop(0) == "/":
                value += "/"
            value += self.take_term(tokens)
        self.command.script.charge(len(value) + 1)
        self._depth -= 1
        return value

    def take_term(self, tokens: list[str]) -> str:
        """Like `take_expression`, but stop before a `+` or a `/`."""
        token = _take(tokens)
        if token == "if":
            return self._take_conditional(tokens)
        if token == "(":
            return "".join(self.take_list(tokens))
        if token.startswith(("'", '"')):
            return string_value(token)
        if tokens[:1] == ["("] and token.isidentifier():
            del tokens[0]
            return self._call(token, self.take_list(tokens))
        return self.variable(token)

    def take_list(self, tokens: list[str]) -> list[str]:
        """Remove the expressions up to the closing parenthesis, and return their values."""
        values = []
        while tokens and tokens[0] != ")":
            values.append(self.take_expression(tokens))
            if tokens[:1] == [","]:
                del tokens[0]
        del tokens[:1]
        return values

    def _take_conditional(self, tokens: list[str]) -> str:
        """The rest of `if a == b { c } else { d }`."""
        left = self.take_expression(tokens)
        operator = _take(tokens)
        right = self.take_expression(tokens)
        when_true = self._take_block(tokens)
        del tokens[:1]  # `else`
        when_false = self._take_block(tokens)
        if operator not in ("==", "!=") or not is_known(left + right):
            return UNKNOWN
        holds = (left == right) == (operator == "==")
        return when_true if holds else when_false

    def _take_block(self, tokens: list[str]) -> str:
        if tokens[:1] == ["if"]:  # as in `else if`
            return self.take_term(tokens)
        del tokens[:1]
        value = self.take_expression(tokens)
        del tokens[:1]
        return value

    def _call(self, function: str, arguments: list[str]) -> str:
        if function in ("env", "env_var", "env_var_or_default") and arguments:
            return self._environment_variable(*arguments[:2])
        if function in _FOLDERS:
            return self.folder
        if function in ("invocation_directory", "invocation_dir"):
            return self.command.cwd
        if function in ("home_directory", "home_dir"):
            return self._environment_variable("HOME")
        if function == "just_executable":
            return "just"
        if function == "join":
            return "/".join(arguments)
        if function == "quote" and arguments:
            return quote(arguments[0])
        if function == "path_exists" and arguments and is_known(arguments[0]):
            return str(os.path.exists(join_path(self.folder, arguments[0]))).lower()
        return UNKNOWN

    def _environment_variable(self, name: str, default: str | None = None) -> str:
        is_set = is_inherited(name, self.command)
        if not is_set and name in self.dotenv:
            return self.dotenv[name]
        if not is_set and default is not None:
            return default
        return environment_value(name, self.command) or UNKNOWN


def _take(tokens: list[str]) -> str:
    """Remove the first token and return it; the empty string at the end."""
    return tokens.pop(0) if tokens else ""


def string_value(token: str) -> str:
    """The text of a string token."""
    width = 3 if token.startswith(token[0] * 3) else 1
    text = token[width:-width]
    if token.startswith('"'):
        return unescape(text)
    return text
