"""Expands the variables and functions of a Makefile. What cannot be told is a placeholder."""

from __future__ import annotations

import os

from recipes.engines.shell.command import Command, join_path
from recipes.engines.shell.pathname_expansion import expand_glob
from recipes.engines.shell.syntax import LimitError
from recipes.engines.shell.tasks.conditions import without_unset
from recipes.engines.shell.tasks.step import environment_value, is_inherited
from recipes.engines.shell.unknown import is_known, labels, placeholder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

UNKNOWN = placeholder("make:")
_MAX_DEPTH = 30
_CLOSERS = {"(": ")", "{": "}"}
_BUILT_IN = {"MAKE": "make", "RM": "rm -f", "CC": "cc", "CXX": "c++", "AR": "ar", "MAKEFLAGS": ""}
#: An unset variable with such a name is meant to be empty.
_OPTION_LISTS = ("FLAGS", "OPTS", "OPTIONS", "ARGS")


class MakeStops(Exception):
    """Make ends here, as at `$(error ...)`."""


class MakeVariables:
    """The variables of one run of make in `folder`."""

    def __init__(self, command: Command, folder: str) -> None:
        self._command = command
        self._folder = folder
        #: name -> its text, which is expanded at each use
        self.values = {**_BUILT_IN, "CURDIR": folder, "PWD": command.cwd}
        #: Those from the command line, which the file cannot change.
        self.overrides: dict[str, str] = {}
        #: The label of a placeholder -> the command of the `$(shell ...)` that it stands for.
        self._shell_calls: dict[str, str] = {}
        self._depth = 0

    def text_of(self, name: str) -> str | None:
        """A variable's text before expansion; None if it is not defined."""
        if name in self.overrides:
            return self.overrides[name]
        if name in self.values:
            return self.values[name]
        value = environment_value(name, self._command)
        return value and _literal(value)

    def assign(self, name: str, operator: str, text: str) -> None:
        """Carry out `=`, `:=`, `?=`, `+=` or `!=`."""
        if operator == "?=" and (name in self.values or is_inherited(name, self._command)):
            return
        if operator.startswith(":"):
            text = _literal(self.expand(text))
        elif operator == "!=":
            text = self._shell(self.expand(text))
        elif operator == "+=" and name in self.values:
            text = f"{self.values[name]} {text}"
        self._charge(text)
        self.values[name] = text

    def _charge(self, text: str) -> None:
        self._command.script.charge(len(text))

    def expand(self, text: str) -> str:
        """The text with each reference replaced. Raises MakeStops."""
        if "$" not in text:
            return text
        self._depth += 1
        if self._depth > _MAX_DEPTH:
            raise LimitError("its variables refer to themselves")
        pieces = []
        at = 0
        while (start := text.find("$", at)) >= 0:
            end = reference_end(text, start)
            pieces += [text[at:start], self._reference(text[start + 1 : end])]
            self._charge(pieces[-1])
            at = end
        self._depth -= 1
        return "".join(pieces) + text[at:]

    def as_shell_text(self, text: str) -> str:
        """Expanded text with `$(command)` for each `$(shell command)`, which the walk can read."""
        for label in labels(text):
            if label in self._shell_calls:
                line = self.as_shell_text(self._shell_calls[label])
                text = text.replace(placeholder(label), f"$( {line} )")
        return text

    def with_values(self, values: dict[str, str], text: str) -> str:
        """Expand a text while some variables have other values."""
        outer = self.overrides
        self.overrides = {**outer, **{name: _literal(value) for name, value in values.items()}}
        try:
            return self.expand(text)
        finally:
            self.overrides = outer

    def _reference(self, reference: str) -> str:
        """The value of what follows a `$`."""
        if reference in ("$", ""):
            return reference
        if reference[0] not in _CLOSERS:
            return self._variable(reference)
        body = reference[1:-1]
        function, space, rest = body.replace("\t", " ").partition(" ")
        if space and function.replace("-", "").isalpha():
            return self._call(function, split_outside_references(rest.lstrip(), ","))
        name, colon, change = self.expand(body).partition(":")
        old, equals, new = change.partition("=")
        if not colon:
            return self._variable(name)
        if not equals:
            return UNKNOWN
        if "%" not in old:
            return _patsubst("%" + old, "%" + new, self._variable(name))
        return _patsubst(old, new, self._variable(name))

    def _variable(self, name: str) -> str:
        text = self.text_of(name)
        if text is not None:
            return self.expand(text)
        if not is_known(name):
            return UNKNOWN
        if name.endswith(_OPTION_LISTS) or not name.isidentifier():
            return ""
        return placeholder(name)

    def _shell(self, line: str) -> str:
        if line.strip() == "pwd":
            return self._folder
        label = f"shell:call{len(self._shell_calls)}"
        self._shell_calls[label] = line
        return placeholder(label)

    def _call(self, function: str, arguments: list[str]) -> str:
        if function == "shell":
            return self._shell(self.expand(",".join(arguments)))
        if function == "error":
            raise MakeStops
        if function in ("info", "warning", "eval"):
            return ""
        if function in ("if", "or", "and", "foreach", "call"):
            return self._control(function, arguments)
        values = [without_unset(self.expand(argument)) for argument in arguments]
        if function == "strip":
            return " ".join(values[0].split())
        if not all(map(is_known, values)):
            return UNKNOWN
        if function in ("wildcard", "abspath", "realpath"):
            return self._paths(function, values[0].split())
        count, apply = _TEXT_FUNCTIONS.get(function, (0, str))
        if len(values) != count:
            return UNKNOWN
        return apply(*values)

    def _paths(self, function: str, names: list[str]) -> str:
        if function != "wildcard":
            return " ".join(join_path(self._folder, name) for name in names)
        found = []
        for name in names:
            paths = expand_glob(name, self._folder)
            if paths is None:
                return UNKNOWN
            found += [path for path in paths if os.path.lexists(join_path(self._folder, path))]
        return " ".join(found)

    def _control(self, function: str, arguments: list[str]) -> str:
        """The functions that expand only some of their arguments, or expand them again."""
        first = without_unset(self.expand(arguments[0])).strip()
        rest = arguments[1:]
        if not is_known(first):
            return UNKNOWN
        if function == "call":
            values = {str(at): self.expand(text) for at, text in enumerate(rest, 1)}
            return self.with_values(values, self.text_of(first) or "")
        if function == "foreach" and rest:
            items = without_unset(self.expand(rest[0])).split()
            return " ".join(self.with_values({first: item}, ",".join(rest[1:])) for item in items)
        if function == "if":
            chosen = rest[:1] if first else rest[1:]
            return self.expand(",".join(chosen))
        is_decided = bool(first) == (function == "or")  # `and` ends at the first empty one
        if is_decided or not rest:
            return first
        return self._control(function, rest)


def _literal(value: str) -> str:
    """Text that expands to this value."""
    return value.replace("$", "$$")


def reference_end(text: str, start: int) -> int:
    """Where the reference that begins with the `$` at `start` ends."""
    opener = text[start + 1 : start + 2]
    if opener not in _CLOSERS:
        return start + 2
    end = start + 1
    while (end := text.find(_CLOSERS[opener], end) + 1) > 0:
        if text.count(opener, start, end) == text.count(_CLOSERS[opener], start, end):
            return end
    return len(text)


def find_outside_references(text: str, signs: str) -> int:
    """The position of the first of these signs that is in no `$(...)`; -1 if there is none."""
    at = 0
    while True:
        found = [position for sign in signs + "$" if (position := text.find(sign, at)) >= 0]
        if not found:
            return -1
        at = min(found)
        if text[at] != "$":
            return at
        at = reference_end(text, at)


def split_outside_references(text: str, sign: str) -> list[str]:
    """`text.split(sign)`, where a sign inside `$(...)` does not count."""
    parts = []
    while (at := find_outside_references(text, sign)) >= 0:
        parts.append(text[:at])
        text = text[at + 1 :]
    return [*parts, text]


def stem_of(pattern: str, word: str) -> str | None:
    """What the `%` of a pattern stands for in a word; None if the word does not fit."""
    start, percent, end = pattern.partition("%")
    if not percent:
        return "" if word == pattern else None
    if len(word) >= len(start + end) and word.startswith(start) and word.endswith(end):
        return word[len(start) : len(word) - len(end)]
    return None


def _patsubst(pattern: str, replacement: str, text: str) -> str:
    result = []
    for word in text.split():
        stem = stem_of(pattern.strip(), word)
        if stem is not None:
            word = replacement.replace("%", stem, 1)
        result.append(word)
    return " ".join(result)


def _filter(patterns: str, text: str) -> str:
    return " ".join(word for word in text.split() if _fits_any(patterns, word))


def _filter_out(patterns: str, text: str) -> str:
    return " ".join(word for word in text.split() if not _fits_any(patterns, word))


def _fits_any(patterns: str, word: str) -> bool:
    return any(stem_of(pattern, word) is not None for pattern in patterns.split())


def _each(change: Callable[[str], str]) -> Callable[[str], str]:
    return lambda text: " ".join(map(change, text.split()))


#: function -> (how many arguments it takes, what it gives)
_TEXT_FUNCTIONS: dict[str, tuple[int, Callable[..., str]]] = {
    "subst": (3, lambda old, new, text: text.replace(old, new) if old else text),
    "patsubst": (3, _patsubst),
    "filter": (2, _filter),
    "filter-out": (2, _filter_out),
    "findstring": (2, lambda part, text: part if part in text else ""),
    "addprefix": (2, lambda prefix, text: _patsubst("%", prefix + "%", text)),
    "addsuffix": (2, lambda suffix, text: _patsubst("%", "%" + suffix, text)),
    "sort": (1, lambda text: " ".join(sorted(set(text.split())))),
    "firstword": (1, lambda text: " ".join(text.split()[:1])),
    "lastword": (1, lambda text: " ".join(text.split()[-1:])),
    "dir": (1, _each(lambda path: (os.path.dirname(path) or ".") + "/")),
    "notdir": (1, _each(os.path.basename)),
    "basename": (1, _each(lambda path: os.path.splitext(path)[0])),
}
