"""Decides the `test`, `[` and `[[` of a script, as far as their values are known."""

from __future__ import annotations

import os

from recipes.engines.shell.arguments import words
from recipes.engines.shell.command import Command, join_path
from recipes.engines.shell.pathname_expansion import matches, unmask
from recipes.engines.shell.unknown import (
    CLOSE,
    OPEN,
    is_known,
    labels,
    placeholder,
    replace_unknown,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

_FILE_TESTS: dict[str, Callable[[str], bool]] = {
    **dict.fromkeys(("-e", "-r", "-w"), os.path.exists),
    **dict.fromkeys(("-L", "-h"), os.path.islink),
    "-d": os.path.isdir,
    "-f": os.path.isfile,
    "-s": lambda path: os.path.exists(path) and os.path.getsize(path) > 0,
    "-x": lambda path: os.access(path, os.X_OK),
}
_NUMBER_TESTS: dict[str, Callable[[int, int], bool]] = {
    "-eq": int.__eq__,
    "-ne": int.__ne__,
    "-lt": int.__lt__,
    "-le": int.__le__,
    "-gt": int.__gt__,
    "-ge": int.__ge__,
}
_ARITHMETIC_OPERATORS = dict(zip(words("== != < <= > >="), _NUMBER_TESTS))
_MAX_DIGITS = 18
_MAX_WORDS = 60
#: After these alone, a file that is missing now is still missing.
_MAKE_NO_FILES = words("""
    cd pushd popd set shift export local readonly echo printf test [ dirname basename pwd true :
    source . sh bash make just task read trap
""")


class ShellTest:
    """One test. With `patterns`, as in `[[`, its words are masked text and `==` takes a glob."""

    def __init__(self, command: Command, *, patterns: bool) -> None:
        self._command = command
        self._patterns = patterns
        #: It compares a value that cannot be told, so neither outcome can be counted on.
        self.compares_unknown = False

    def result(self, args: list[str]) -> bool | None:
        """Whether the expression is true; None when that cannot be told."""
        if len(args) > _MAX_WORDS:
            return None
        if len(args) == 3 and args[1] in ("=", "==", "!=", "=~", *_NUMBER_TESTS):
            return self._compare(*args)
        if len(parts := _split(args, "||", "-o")) > 1:
            return any_of(map(self.result, parts))
        if len(parts := _split(args, "&&", "-a")) > 1:
            return all_of(map(self.result, parts))
        if len(args) > 1 and args[0] == "!":
            return negated(self.result(args[1:]))
        if len(args) > 2 and args[0] == "(" and args[-1] == ")":
            return self.result(args[1:-1])
        return self._short_test(args)

    def _short_test(self, args: list[str]) -> bool | None:
        if len(args) == 2:
            return self._unary(*args)
        if len(args) == 1:
            return self._unary("-n", args[0])
        if not args:
            return False
        self.compares_unknown = True
        return None

    def _unary(self, operator: str, operand: str) -> bool | None:
        if operator == "-t":  # an agent's shell has no terminal
            return False
        if operator in _FILE_TESTS:
            return self._test_file(operator, unmask(operand))
        if operator not in ("-n", "-z"):
            return None
        value = without_unset(unmask(operand))
        if replace_unknown(value, ""):
            return operator == "-n"
        if is_known(value):
            return operator == "-z"
        return None

    def _test_file(self, operator: str, name: str) -> bool | None:
        command = self._command
        path = join_path(command.cwd, name)
        if command.place or not is_known(path):
            return None
        if not name:
            return False
        if os.path.lexists(path):
            return _FILE_TESTS[operator](path)
        for earlier in command.script.commands:
            writes = any(redirect.writes for redirect in earlier.redirects)
            if writes or (earlier.location and earlier.argv and earlier.name not in _MAKE_NO_FILES):
                return None
        return False

    def _compare(self, left: str, operator: str, right: str) -> bool | None:
        left = without_unset(unmask(left))
        right = without_unset(right)
        result = None
        if is_known(left + right):
            result = self._compare_known(left, operator, right)
        if result is None:
            self.compares_unknown = True
        return result

    def _compare_known(self, left: str, operator: str, right: str) -> bool | None:
        if operator in _NUMBER_TESTS:
            numbers = [left or "0", unmask(right) or "0"]
            if not all(text.isdecimal() and len(text) < _MAX_DIGITS for text in numbers):
                return None
            return _NUMBER_TESTS[operator](*map(int, numbers))
        if operator == "=~":
            return _fits_expression(left, unmask(right))
        is_equal = left == right
        if self._patterns:
            is_equal = matches(right, left)
        return is_equal != (operator == "!=")


def as_test(terms: list[str]) -> list[str]:
    """The words of a test for `(( a ))` or `(( a < b ))`. Any other sum cannot be told."""
    if len(terms) == 1:
        return [terms[0], "-ne", "0"]
    if len(terms) == 3 and terms[1] in _ARITHMETIC_OPERATORS:
        return [terms[0], _ARITHMETIC_OPERATORS[terms[1]], terms[2]]
    return [placeholder("NUMBER:"), "-ne", "0"]


def _fits_expression(text: str, expression: str) -> bool | None:
    """Match a regular expression that is only a choice of words, such as `^([Yy]|yes)$`."""
    core = expression.removeprefix("^").removesuffix("$")
    if core.startswith("(") and core.endswith(")"):
        core = core[1:-1]
    if any(sign in core for sign in "()*+?{}\\.^$"):
        return None
    start = "" if expression.startswith("^") else "*"
    end = "" if expression.endswith("$") else "*"
    return any(matches(start + choice + end, text) for choice in core.split("|"))


def _split(args: list[str], *operators: str) -> list[list[str]]:
    """The runs of words between those operators that stand outside parentheses."""
    parts: list[list[str]] = [[]]
    depth = 0
    for word in args:
        if word in operators and not depth and parts[-1]:
            parts.append([])
            continue
        if word == "(":
            depth += 1
        elif word == ")":
            depth -= 1
        parts[-1].append(word)
    return parts


def without_unset(text: str) -> str:
    """The text with nothing in the place of each variable that nothing has set."""
    for label in labels(text):
        if ":" not in label:
            text = text.replace(OPEN + label + CLOSE, "")
    return text


def negated(status: bool | None) -> bool | None:
    """`not`, where None is unknown."""
    if status is None:
        return None
    return not status


def any_of(statuses: Iterable[bool | None]) -> bool | None:
    """`or`, where None is unknown."""
    found = list(statuses)
    if True in found:
        return True
    if None in found:
        return None
    return False


def all_of(statuses: Iterable[bool | None]) -> bool | None:
    """`and`, where None is unknown."""
    return negated(any_of(map(negated, statuses)))
