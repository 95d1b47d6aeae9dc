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

from recipes.engines.shell.unknown import shown

TYPE_CHECKING = False
if TYPE_CHECKING:
    from recipes.engines.shell.command import Command

_REHEARSALS = (
    "--dry-run|--dryrun|-dry-run|--what-if|-whatif|--pretend|--simulate|--noop|--preview-only"
    "|--generate-cli-skeleton|-help|--help"
)
_SWITCHED_OFF = ("false", "none")
_MAX_GAP = 4
_MAX_CLUSTER = 5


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


def _is_option(argument: str) -> bool:
    return argument[:1] == "-" and argument != "-" and " " not in argument.partition("=")[0]


class Call:
    """A command as words and options. What follows `--` is words."""

    def __init__(self, command: Command) -> None:
        self.command = command
        self.words: list[str] = []
        #: (name, what may be its value). `-af` is there as itself, as -a and as -f.
        self.options: list[tuple[str, str]] = []
        self._may_be_value: list[bool] = []
        args = command.args
        end = args.index("--") if "--" in args else len(args)
        after_option = False
        for at, argument in enumerate(args):
            if at < end and _is_option(argument) and not (after_option and self._is_message(at)):
                name, equals, value = argument.partition("=")
                after_option = not equals
                if not (equals and value in _SWITCHED_OFF):
                    self._add_option(name, value if equals else "".join(args[at + 1 : at + 2]))
            elif at != end:
                self.words.append(argument)
                self._may_be_value.append(after_option and at < end)
                after_option = False

    def _is_message(self, at: int) -> bool:
        """A commit message is data, even when it looks like an option."""
        return self.command.name == "git" and fits("-m|-am|--message", self.command.args[at - 1])

    def _add_option(self, name: str, value: str) -> None:
        self.options.append((name, value))
        if 1 < len(name[1:]) <= _MAX_CLUSTER and name[1:].isalpha():
            self.options += [("-" + letter, value) for letter in name[1:]]

    def has(self, pattern: str) -> bool:
        """`-f|--force`, or `--env=prod*`."""
        choices = [choice.partition("=") for choice in pattern.split("|")]
        return any(
            _fits_one(wanted, name) and (not equals or _fits_one(wanted_value, value))
            for wanted, equals, wanted_value in choices
            for name, value in self.options
        )

    def values(self, pattern: str) -> list[str]:
        return [value for name, value in self.options if fits(pattern, name)]

    def positions(self, pattern: str) -> list[int] | None:
        """Which words match a pattern that has no program in it; None if it does not match."""
        tokens = pattern.split()
        for token in tokens:
            if token[0] in "-!" and self.has(token.lstrip("!")) == (token[0] == "!"):
                return None
        return self._match([token for token in tokens if token[0] not in "-!"], 0)

    def after(self, pattern: str) -> list[str] | None:
        """The words that follow those."""
        positions = self.positions(pattern)
        return None if positions is None else self.words[max(positions, default=-1) + 1 :]

    def _match(self, tokens: list[str], start: int) -> list[int] | None:
        if tokens in ([], ["..."]):
            return []
        gap = _MAX_GAP if tokens[0] == "..." else 0
        wanted, *rest = tokens[1:] if gap else tokens
        for at in range(start, min(len(self.words), start + 40)):
            if fits(wanted, self.words[at]) and (later := self._match(rest, at + 1)) is not None:
                return [at, *later]
            if not self._may_be_value[at]:
                gap -= 1
                if gap < 0 or self.words[at] == "delete":  # names follow it, not verbs
                    break
        return None

    def does(self, pattern: str) -> bool:
        return self.after(pattern) is not None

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

    def is_rehearsal(self) -> bool:
        """A dry run, or a request for help. `-h` with a value is a host."""
        args = self.command.args
        asks_for_help = "help" in args[:1] + args[-1:]
        asks_for_help |= args[-1:] == ["-h"] and self.command.name != "shutdown"  # there, halt
        return asks_for_help or self.has(_REHEARSALS)

    def first(self, words: list[str]) -> list[str]:
        """Those of the last words that may be the first one that is no option's value."""
        flags = self._may_be_value[len(self.words) - len(words) :]
        return words[: [*flags, False].index(False) + 1]

    def named(self, words: list[str]) -> str:
        """For "at stake": those of the last words that are surely no option's value."""
        flags = self._may_be_value[len(self.words) - len(words) :]
        return ", ".join(shown(word) for word, flag in zip(words[:20], flags) if not flag)
