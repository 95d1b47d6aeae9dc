"""A small notation for uses of a program, so that a family can be a table.

    docker|podman volume rm|prune      the program, then its first words; `|` gives alternatives
    aws * delete-*                     `*` stands for any text within one word
    gcloud ... delete                  `...` stands for up to four words
    compose down -v|--volumes          an option, anywhere in the command
    gh repo edit --visibility=public   an option with this value
    rclone sync !-n                    an option that must be absent

No program's options need to be known: a word that follows an option may be that option's value,
so it may be skipped, and `kubectl -n shop delete` matches `kubectl delete`.
"""

from __future__ import annotations

from recipes.engines.shell.arguments import Arguments
from recipes.engines.shell.unknown import shown

TYPE_CHECKING = False
if TYPE_CHECKING:
    from recipes.engines.shell.command import Command

_DRY_RUN_OPTIONS = (
    "--dry-run|--dryrun|-dry-run|--what-if|-whatif|--pretend|--simulate|--noop|--preview-only"
    "|--generate-cli-skeleton|-help|--help"
)
_SWITCHED_OFF = ("false", "none")
_MAX_GAP = 4
_MAX_CLUSTER = 5
_MAX_SEARCHED_WORDS = 40
_MAX_SHOWN_OPERANDS = 20


def fits(pattern: str, word: str) -> bool:
    """Whether a word fits one token of the notation, such as `rm|delete-*`."""
    return any(_fits_one(choice, word) for choice in pattern.split("|"))


def _fits_one(choice: str, word: str) -> bool:
    if "*" not in choice:
        return choice == word
    first, *middle, last = choice.split("*")
    at = len(first)
    for piece in middle:
        at = word.find(piece, at)
        if at < 0:
            return False
        at += len(piece)
    return word.startswith(first) and word[at:].endswith(last)


class PatternCall:
    """A command as words and options, for matching patterns. What follows `--` is words."""

    def __init__(self, command: Command) -> None:
        self.command = command
        self.words: list[str] = []
        #: (name, what may be its value). `-af` is there as itself, as -a and as -f.
        self.options: list[tuple[str, str]] = []
        #: For each word, whether it directly follows an option.
        self._may_be_value: list[bool] = []
        arguments = Arguments(command.args, clusters=False)
        options = dict(zip(arguments.option_positions, arguments.options))
        separator = None
        if arguments.separator is not None:
            separator = arguments.separator + len(options)
        after_option = False
        for position, argument in enumerate(command.args):
            if position in options and not self._is_prose(position, after_option=after_option):
                self._add_option(position, *options[position])
                after_option = "=" not in argument
                continue
            if position != separator:
                self.words.append(argument)
                self._may_be_value.append(after_option)
            after_option = False

    def _is_prose(self, position: int, *, after_option: bool) -> bool:
        """Whether an argument that starts like an option is a sentence or a commit message."""
        args = self.command.args
        if " " in args[position].partition("=")[0]:
            return True
        is_git = self.command.name == "git"
        return is_git and after_option and args[position - 1] in ("-m", "-am", "--message")

    def _add_option(self, position: int, name: str, value: str) -> None:
        args = self.command.args
        if value in _SWITCHED_OFF:
            return
        if "=" not in args[position] and position + 1 < len(args):
            value = args[position + 1]
        self.options.append((name, value))
        letters = name[1:]
        if 1 < len(letters) <= _MAX_CLUSTER and letters.isalpha():
            self.options += [("-" + letter, value) for letter in letters]

    def has(self, pattern: str) -> bool:
        """Whether an option fits a pattern such as `-f|--force` or `--env=prod*`."""
        for choice in pattern.split("|"):
            wanted_name, equals, wanted_value = choice.partition("=")
            for name, value in self.options:
                if _fits_one(wanted_name, name) and (not equals or _fits_one(wanted_value, value)):
                    return True
        return False

    def values(self, pattern: str) -> list[str]:
        """What may be the value of each option that fits the pattern."""
        return [value for name, value in self.options if fits(pattern, name)]

    def positions(self, pattern: str) -> list[int] | None:
        """Which words match a pattern that has no program in it; None if it does not match."""
        wanted_words = []
        for token in pattern.split():
            if token.startswith("!"):
                if self.has(token.lstrip("!")):
                    return None
            elif token.startswith("-"):
                if not self.has(token):
                    return None
            else:
                wanted_words.append(token)
        return self._match(wanted_words, 0)

    def after(self, pattern: str) -> list[str] | None:
        """The words after those that match the pattern; None if it does not match."""
        positions = self.positions(pattern)
        if positions is None:
            return None
        return self.words[max(positions, default=-1) + 1 :]

    def _match(self, tokens: list[str], start: int) -> list[int] | None:
        if tokens in ([], ["..."]):
            return []
        gap = 0
        if tokens[0] == "...":
            gap = _MAX_GAP
            tokens = tokens[1:]
        wanted, *rest = tokens
        for at in range(start, min(len(self.words), start + _MAX_SEARCHED_WORDS)):
            if fits(wanted, self.words[at]) and (later := self._match(rest, at + 1)) is not None:
                return [at, *later]
            if not self._may_be_value[at]:
                gap -= 1
                if gap < 0 or self.words[at] == "delete":  # names follow it, not verbs
                    break
        return None

    def does(self, pattern: str) -> bool:
        """Whether it matches a pattern that has no program in it."""
        return self.positions(pattern) is not None

    def find(self, table: str) -> list[str] | None:
        """The words after the first line of the table that matches, else None."""
        name = self.command.name
        for line in table.split("\n"):
            programs, _, pattern = line.strip().partition(" ")
            if name not in programs and "*" not in programs:
                continue
            if fits(programs, name) and (rest := self.after(pattern)) is not None:
                return rest
        return None

    def is_dry_run(self) -> bool:
        """Whether it is a dry run, or a request for help."""
        args = self.command.args
        if not args:
            return False
        if "help" in (args[0], args[-1]):
            return True
        # `-h` with a value is a host, and to shutdown it means halt.
        if args[-1] == "-h" and self.command.name != "shutdown":
            return True
        return self.has(_DRY_RUN_OPTIONS)

    def possible_first_operands(self, words: list[str]) -> list[str]:
        """Of these last words of the call, those that may be the first operand."""
        candidates = []
        for word, may_be_value in self._with_flags(words):
            candidates.append(word)
            if not may_be_value:
                break
        return candidates

    def shown_operands(self, words: list[str]) -> str:
        """Of these last words of the call, those that are surely operands, listed for a person."""
        flagged = self._with_flags(words)[:_MAX_SHOWN_OPERANDS]
        return ", ".join(shown(word) for word, may_be_value in flagged if not may_be_value)

    def _with_flags(self, last_words: list[str]) -> list[tuple[str, bool]]:
        start = len(self.words) - len(last_words)
        return list(zip(last_words, self._may_be_value[start:]))
