"""Placeholders for text that is only known once the command runs.

An unknown piece stays inside its word, between two private-use characters, so it survives
slicing, joining and being parsed again by `sh -c`. Its label is one of:

    NAME            a variable that nothing visible has set, and so may be empty
    NAME:required   the same in `${NAME:?}`, which ends the shell when it is empty
    NAME:           a computed value, such as `$RANDOM` or `${x^^}`
    NAME:of7        one of several known values, which `Command.sources` gives as a printf
    program:7       the output of commands, which `Command.sources` gives back
"""

from __future__ import annotations

OPEN = "\ue000"
CLOSE = "\ue001"


def placeholder(label: str) -> str:
    """An unknown piece. Keep the label to letters, digits and `_:-`."""
    return OPEN + label + CLOSE


def is_known(text: str) -> bool:
    """Whether the text holds no placeholder."""
    return OPEN not in text


def labels(text: str) -> list[str]:
    """The label of each placeholder in the text."""
    return [piece.partition(CLOSE)[0] for piece in text.split(OPEN)[1:]]


def split_at_colon(text: str) -> tuple[str, str, str]:
    """`partition(":")` for `host:path` and the like. A colon in a label does not count."""
    at = 0
    while (colon := text.find(":", at)) >= 0:
        if text.rfind(OPEN, at, colon) <= text.rfind(CLOSE, at, colon):
            return text[:colon], ":", text[colon + 1 :]
        at = text.find(CLOSE, colon) + 1 or len(text)
    return text, "", ""


def replace_unknown(text: str, replacement: str) -> str:
    """The text with `replacement` in place of each placeholder."""
    first, *pieces = text.split(OPEN)
    known = [piece.partition(CLOSE)[2] for piece in pieces]
    return replacement.join([first, *known])


def shown(text: str) -> str:
    """The text for a person: `${NAME}` and `$(program ...)` where it is unknown."""
    first, *pieces = text.split(OPEN)
    result = [first]
    for piece in pieces:
        label, _, rest = piece.partition(CLOSE)
        name, _, origin = label.partition(":")
        if origin.isdigit():
            result.append(f"$({name} ...)")
        else:
            result.append(f"${{{name}}}")
        result.append(rest)
    return "".join(result)
