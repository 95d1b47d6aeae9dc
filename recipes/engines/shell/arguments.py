"""Splits an argument list into options and operands, the way getopt does."""

from __future__ import annotations


def words(text: str) -> tuple[str, ...]:
    """The words of a text, for writing a long list of names without quotes and commas."""
    return tuple(text.split())


class Arguments:
    """The options and operands in an argument list.

    `Arguments(["-rf", "-t", "dir", "a"], valued="-t --target")` has -r, -f, -t and operand a.

    valued:    the options that take a value, separated by spaces. `--name=value` needs no entry.
    attached:  the short options that take a value only if it is attached, as in `-uno`.
    clusters:  `-rf` means `-r -f`. Turn it off for programs with options like `-auto-approve`.
    permute:   options may follow operands. Off, the first operand ends them, as in a wrapper.
    """

    def __init__(
        self,
        args: list[str],
        valued: str = "",
        *,
        attached: tuple[str, ...] = (),
        clusters: bool = True,
        permute: bool = True,
    ) -> None:
        #: (name, value) in order; the value of a flag is the empty string.
        self.options: list[tuple[str, str]] = []
        #: For each option, its index in `args`.
        self.option_positions: list[int] = []
        self.operands: list[str] = []
        #: How many operands came before `--`; None without one.
        self.separator: int | None = None
        takes_value = valued.split()
        rest = enumerate(args)
        for position, argument in rest:
            if argument == "--":
                self.separator = len(self.operands)
                self.operands += args[position + 1 :]
                break
            if argument == "-" or not argument.startswith("-"):
                if not permute:
                    self.operands += args[position:]
                    break
                self.operands.append(argument)
                continue
            if argument.startswith("--") or not clusters or argument in takes_value:
                options = _single_option(argument, takes_value)
            else:
                options = _cluster(argument, takes_value, attached)
            for name, value in options:
                if value is None:
                    _, value = next(rest, (0, ""))
                self.options.append((name, value))
                self.option_positions.append(position)

    def has(self, *names: str) -> bool:
        """Whether any of these options is given."""
        return any(name in names for name, _ in self.options)

    def values(self, *names: str) -> list[str]:
        """Every value given to any of these options, in order."""
        return [value for name, value in self.options if name in names]

    def value(self, *names: str) -> str | None:
        """The last value given to any of these options."""
        values = self.values(*names)
        return values[-1] if values else None

    def starts_with(self, *names: str) -> bool:
        """Whether the operands begin with these words, as in `volume rm`."""
        return tuple(self.operands[: len(names)]) == names


def _single_option(argument: str, takes_value: list[str]) -> list[tuple[str, str | None]]:
    """Split `--name` or `--name=value`. The value is None if the next argument holds it."""
    name, equals, value = argument.partition("=")
    if not equals and name in takes_value:
        return [(name, None)]
    return [(name, value)]


def _cluster(
    argument: str, takes_value: list[str], attached: tuple[str, ...]
) -> list[tuple[str, str | None]]:
    """Split `-rf` or `-rtdir`. The last value is None if the next argument holds it."""
    options: list[tuple[str, str | None]] = []
    for end, letter in enumerate(argument[1:], 2):
        name = "-" + letter
        if name in takes_value:
            rest = argument[end:]  # in `cut -d=`, the sign is the value
            options.append((name, rest.removeprefix("=") or rest or None))
            break
        if name in attached:
            options.append((name, argument[end:]))
            break
        options.append((name, ""))
    return options
