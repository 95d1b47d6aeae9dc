"""Decides the conditions of a Python or JavaScript file, from its arguments and its environment."""

from __future__ import annotations

import os
from operator import eq, ge, gt, le, lt, ne

from recipes.engines.shell.command import join_path
from recipes.engines.shell.inline.tokens import NAME, Token, joined_text, split
from recipes.engines.shell.inline.values import Evaluator
from recipes.engines.shell.tasks.conditions import all_of, any_of, negated, without_unset
from recipes.engines.shell.tasks.step import is_connection_setting
from recipes.engines.shell.unknown import is_known, labels

_IS_MAIN = ("__name__==", "require.main===module", "require.main==module", "import.meta.main")
_CONSTANTS = {"True": True, "true": True, "False": False, "false": False, "None": False}
_EXISTENCE_TESTS = ("exists", "existsSync", "isdir", "isfile", "is_dir", "is_file", "pathExists")
#: What programs call their parsed command line.
_OPTION_HOLDERS = ("args", "opts", "options", "flags", "argv", "values", "arguments")
_COMPARISONS = ("==", "===", "!=", "!==")
#: how the count of arguments is written -> how many words that are no arguments it counts too
_ARGUMENT_COUNTS = {"len(sys.argv)": 1, "process.argv.length": 2}
_ORDERS = {"<": lt, "<=": le, ">": gt, ">=": ge, "==": eq, "!=": ne}


class CodeConditions:
    """None stands for a condition that cannot be decided."""

    def __init__(self, values: Evaluator, args: list[str], *, reads_arguments: bool) -> None:
        self._values = values
        self._args = [part for argument in args for part in argument.split("=", 1)]
        self._count = len(args)
        self._reads_arguments = reads_arguments
        #: Variables whose truth is known.
        self.flags: dict[str, bool | None] = {}

    def holds(self, items: list[Token]) -> bool | None:
        """Whether an expression is true."""
        if len(parts := _operands(items, "or", "|")) > 1:
            return any_of(map(self.holds, parts))
        if len(parts := _operands(items, "and", "&")) > 1:
            return all_of(map(self.holds, parts))
        if not items:
            return None
        if items[0].text in ("not", "!"):
            return negated(self.holds(items[1:]))
        if len(items) == 1 and items[0].is_group("("):
            return self.holds(items[0].items)
        return self._simple_condition(items)

    def _simple_condition(self, items: list[Token]) -> bool | None:
        text = joined_text(items)
        if items[0].text == "len" and items[1:] and joined_text(items[1].items) == "sys.argv":
            text = "len(sys.argv)" + joined_text(items[2:])
        if text.startswith(_IS_MAIN) or ("import.meta.url" in text and "===" in text):
            return True
        if (by_count := self._compares_count(text)) is not None:
            return by_count
        return self._comparison(items)

    def _comparison(self, items: list[Token]) -> bool | None:
        for at, item in enumerate(items):
            if item.is_symbol(*_COMPARISONS):
                result = self.are_equal(items[:at], items[at + 1 :])
                if item.text.startswith("!"):
                    return negated(result)
                return result
            if item.kind == NAME and item.text == "in" and at:
                return self._membership(items[:at], items[at + 1 :])
        return self._truth(items)

    def _compares_count(self, text: str) -> bool | None:
        """Decide `len(sys.argv) < 2` or `process.argv.length < 3`; None for any other text."""
        for spelling, own_words in _ARGUMENT_COUNTS.items():
            comparison = text.removeprefix(spelling)
            operator = comparison.rstrip("0123456789")
            number = comparison[len(operator) :]
            if comparison != text and operator[:2] in _ORDERS and 0 < len(number) <= 2:
                return bool(_ORDERS[operator[:2]](self._count + own_words, int(number)))
        return None

    def is_given(self, name: str) -> bool:
        """Whether the command line has the option that a variable of this name stands for."""
        wanted = _letters(name)
        options = [argument for argument in self._args if argument.startswith("-")]
        return any(_letters(option) in (wanted, wanted[:1]) for option in options)

    def are_equal(self, left: list[Token], right: list[Token]) -> bool | None:
        """A value that is not known is taken to equal a word only if that is an argument."""
        sides = [without_unset("".join(self._values.value(side))) for side in (left, right)]
        known = [side for side in sides if is_known(side)]
        if len(known) == 2:
            return known[0] == known[1]
        if known and self._reads_arguments:
            return known[0] in self._args
        return None

    def _membership(self, left: list[Token], right: list[Token]) -> bool | None:
        if not left:
            return None
        if left[-1].text == "not":
            return negated(self._membership(left[:-1], right))
        if len(right) == 1 and right[0].is_group("(["):
            return any_of(self.are_equal(left, choice) for choice in split(right[0].items, ","))
        wanted = "".join(self._values.value(left))
        is_about_arguments = any(item.text in _OPTION_HOLDERS for item in right)
        if is_known(wanted) and (is_about_arguments or wanted.startswith("-")):
            return wanted in self._args
        return None

    def _truth(self, items: list[Token]) -> bool | None:
        """Whether a value counts as true."""
        text = joined_text(items)
        if len(items) == 1 and (text in _CONSTANTS or text in self.flags):
            return self.flags.get(text, _CONSTANTS.get(text))
        if len(items) > 1 and items[-1].is_group("("):
            function = items[-2].text
            receiver = items[:-3]
            if function in ("includes", "has"):
                return self._membership(items[-1].items, receiver)
            if function in _EXISTENCE_TESTS:
                return self._exists(items[-1].items or receiver)
        holder, _, option = text.partition(".")
        if holder in _OPTION_HOLDERS and option.isidentifier():
            return self.is_given(option) or bool(self._values.variables.get(text))
        return self._is_set(items)

    def _exists(self, items: list[Token]) -> bool | None:
        """A path that is not known is taken to be there: the test only avoids an error."""
        paths = self._values.value(items)
        if len(paths) != 1 or not is_known(paths[0]):
            return True
        return os.path.exists(join_path(self._values.cwd, paths[0]))

    def _is_set(self, items: list[Token]) -> bool | None:
        value = "".join(self._values.value(items))
        if any(map(is_connection_setting, labels(value))):
            return True
        value = without_unset(value)
        return bool(value) if is_known(value) else None


def _letters(name: str) -> str:
    """`dry_run`, `dryRun` and `--dry-run` are the same name."""
    return "".join(filter(str.isalnum, name)).lower()


def _operands(items: list[Token], word: str, sign: str) -> list[list[Token]]:
    """The runs of tokens between `or`s, or between the signs of `||`."""
    parts: list[list[Token]] = [[]]
    for item in items:
        if item.is_symbol(sign) or (item.kind == NAME and item.text == word):
            parts.append([])
        else:
            parts[-1].append(item)
    return [part for part in parts if part]
