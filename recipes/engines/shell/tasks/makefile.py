"""Parses a Makefile into its rules and variables, with its conditionals and included files."""

from __future__ import annotations

from common import secret_names
from recipes.engines.shell.command import Command, Location, join_path
from recipes.engines.shell.pathname_expansion import expand_glob, is_pattern
from recipes.engines.shell.tasks.conditions import negated, without_unset
from recipes.engines.shell.tasks.make_variables import (
    UNKNOWN,
    MakeVariables,
    find_outside_references,
    split_outside_references,
)
from recipes.engines.shell.tasks.step import (
    UnreadableFile,
    env_file_variables,
    file_exists,
    read_file,
)
from recipes.engines.shell.unknown import is_known

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    #: (name, operator, text)
    Assignment = tuple[str, str, str]

_CONDITIONALS = ("ifeq", "ifneq", "ifdef", "ifndef")
_INCLUDES = ("include", "-include", "sinclude")
_OPERATORS = ("::=", ":=", "?=", "+=", "!=", "=")
_MAX_FILES = 40


class MakeRule:
    """The prerequisites and the recipe of one target, from all the places that name it."""

    def __init__(self) -> None:
        self.prerequisites: list[str] = []
        #: Those after a `|`, whose age does not count.
        self.order_only: list[str] = []
        self.recipe: list[tuple[str, Location]] = []
        self.assignments: list[Assignment] = []


class _Conditional:
    """An open `ifeq`. `holds` is for the current arm, `was_taken` for those before it."""

    def __init__(self, holds: bool | None) -> None:
        self.holds = holds
        self.was_taken: bool | None = False

    def next_arm(self, holds: bool | None) -> None:
        if self.was_taken is not True and self.holds is not False:
            self.was_taken = self.holds
        self.holds = holds
        if self.was_taken is not False and holds is not False:
            self.holds = negated(self.was_taken)


class Makefile:
    """What make knows after reading its files. Reading raises UnreadableFile or MakeStops.

    Under a conditional that cannot be decided, rules are left out and variables become unknown.
    """

    def __init__(self, command: Command, folder: str) -> None:
        self.variables = MakeVariables(command, folder)
        self.rules: dict[str, MakeRule] = {}
        self.first_target = ""
        self.exported: list[str] = []
        self.exports_all = False
        self._command = command
        self._folder = folder
        self._files = 0
        self._conditionals: list[_Conditional] = []
        #: The rules that the next recipe line belongs to, and those whose recipe it replaces.
        self._open_rules: list[MakeRule] | None = None
        self._replaces_recipe = False

    def read(self, path: str) -> None:
        """Take in one file."""
        self._files += 1
        if self._files > _MAX_FILES:
            raise UnreadableFile(f"it includes more than {_MAX_FILES} files")
        self.variables.assign("MAKEFILE_LIST", "+=", path)
        lines = _logical_lines(read_file(path, self._command))
        for number, line in lines:
            if line.startswith("\t") and self._open_rules is not None:
                self._add_to_recipe(line[1:], Location(path, number))
            elif (text := _without_comment(line)) and not self._conditional(text):
                self._statement(text, Location(path, number), lines)

    @property
    def _is_active(self) -> bool | None:
        arms = [conditional.holds for conditional in self._conditionals]
        if False in arms:
            return False
        return None if None in arms else True

    def _conditional(self, text: str) -> bool:
        """Take in `ifeq` and its kin, `else` or `endif`. False for any other line."""
        word, rest = _first_word(text)
        if word in _CONDITIONALS:
            self._conditionals.append(_Conditional(self._is_active and self._holds(word, rest)))
        elif word == "else" and self._conditionals:
            holds: bool | None = True
            if rest:
                holds = self._holds(*_first_word(rest))
            self._conditionals[-1].next_arm(holds)
        elif word == "endif" and self._conditionals:
            self._conditionals.pop()
        else:
            return False
        return True

    def _holds(self, keyword: str, test: str) -> bool | None:
        if keyword.endswith("def"):
            text = self.variables.text_of(self.variables.expand(test)) or ""
            holds = bool(text) if is_known(text) else None
        else:
            holds = self._are_equal(test)
        if keyword.startswith("ifn"):
            return negated(holds)
        return holds

    def _are_equal(self, test: str) -> bool | None:
        if test.startswith("("):
            sides = split_outside_references(test[1:-1], ",")
        else:
            sides = test.replace("'", '"').split('"')[1::2]
        values = [without_unset(self.variables.expand(side)).strip() for side in sides]
        if len(values) != 2 or not all(map(is_known, values)):
            return None
        return values[0] == values[1]

    def _statement(self, text: str, location: Location, lines: Iterator[tuple[int, str]]) -> None:
        word, rest = _first_word(text)
        if word in ("override", "export") and _first_word(rest)[0] == "define":
            word, rest = _first_word(rest)
        if word == "define":
            name, operator = _first_word(rest)
            self._assign((name, operator or "=", _definition(lines)))
        elif assignment := _assignment(text):
            self._assign(assignment)
        elif self._is_active:
            self._directive_or_rule(text, location)
        elif self._is_active is None and ":" in text:
            self._open_rules = []

    def _directive_or_rule(self, text: str, location: Location) -> None:
        word, rest = _first_word(text)
        self._open_rules = None
        if word in _INCLUDES:
            for name in self.variables.expand(rest).split():
                self._include(name)
        elif word == "export":
            self.exported += self.variables.expand(rest).split()
            self.exports_all = self.exports_all or not rest
        elif (colon := find_outside_references(text, ":")) >= 0:
            self._rule(text[:colon], text[colon + 1 :], location)
        else:
            self.variables.expand(text)  # it may be an `$(error ...)`

    def _assign(self, assignment: Assignment) -> None:
        if self._is_active is False:
            return
        self._open_rules = None
        left, operator, text = assignment
        *modifiers, name = self.variables.expand(left).split() or [""]
        if self._is_active is None:
            operator = "="
            text = UNKNOWN
        if "export" in modifiers:
            self.exported.append(name)
        if "override" in modifiers and name in self.variables.overrides:
            self.variables.values[name] = self.variables.overrides.pop(name)
        self.variables.assign(name, operator, text)

    def _include(self, name: str) -> None:
        names = [name]
        if is_pattern(name):
            names = expand_glob(name, self._folder) or []
        for path in (join_path(self._folder, one) for one in names):
            if secret_names.is_secret(path):
                self.variables.values.update(env_file_variables(path, self._command))
            elif not path.endswith(".d") and file_exists(path, self._command):
                self.read(path)  # a compiler writes the `.d` files, and they hold no recipes

    def _rule(self, left: str, right: str, location: Location) -> None:
        targets = self.variables.expand(left).split()
        rules = [self.rules.setdefault(target, MakeRule()) for target in targets]
        self._replaces_recipe = not right.startswith(":")  # the recipes of `a::` add up
        needs, *inline = split_outside_references(right.removeprefix(":"), ";")
        if assignment := _assignment(needs):
            for rule in rules:
                rule.assignments.append(assignment)
            return
        self._open_rules = rules
        if find_outside_references(needs, ":") < 0:  # not `objects: %.o: %.c`
            usual, _, order_only = without_unset(self.variables.expand(needs)).partition("|")
            for rule in rules:
                rule.prerequisites += usual.split()
                rule.order_only += order_only.split()
        if targets and not self.first_target and targets[0][0] != "." and "%" not in targets[0]:
            self.first_target = targets[0]
        if inline:
            self._add_to_recipe(";".join(inline), location)

    def _add_to_recipe(self, line: str, location: Location) -> None:
        if not self._is_active:
            return
        for rule in self._open_rules or []:
            if self._replaces_recipe:
                rule.recipe = []
            rule.recipe.append((line, location))
        self._replaces_recipe = False


def _logical_lines(text: str) -> Iterator[tuple[int, str]]:
    """Each line with its number. One that ends in a backslash comes with the next."""
    pieces: list[str] = []
    for number, line in enumerate(text.split("\n"), 1):
        if pieces:
            line = line.removeprefix("\t")
        pieces.append(line)
        if not line.endswith("\\"):
            yield number - len(pieces) + 1, "\n".join(pieces)
            pieces = []


def _without_comment(line: str) -> str:
    """A line that is no recipe, on one line and without its comment."""
    line = " ".join(piece.strip() for piece in line.split("\\\n"))
    code = line.replace("\\#", "\0")
    if "#" in code:
        code = split_outside_references(code, "#")[0]
    return code.replace("\0", "#").strip()


def _first_word(text: str) -> tuple[str, str]:
    word, *rest = text.split(None, 1) or [""]
    return word, "".join(rest)


def _assignment(text: str) -> Assignment | None:
    """The parts of `name = text`; None for a rule or a directive."""
    at = find_outside_references(text, ":=")
    if at < 0:
        return None
    if text[at] == "=" and text[at - 1 : at] in ("?", "+", "!"):
        at -= 1
    for operator in _OPERATORS:
        if text.startswith(operator, at):
            return text[:at].strip(), operator, text[at + len(operator) :].strip()
    return None


def _definition(lines: Iterator[tuple[int, str]]) -> str:
    """The body of a `define`."""
    body = []
    for _, line in lines:
        if _first_word(line)[0] == "endef":
            break
        body.append(line)
    return "\n".join(body)
