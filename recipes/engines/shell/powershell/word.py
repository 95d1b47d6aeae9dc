"""A word of a PowerShell command, and its spelling in bash."""

from __future__ import annotations

import os


def quote(text: str) -> str:
    return "'" + text.replace("'", "'\\''") + "'"


def each(code: str) -> str:
    """A variable that stands alone may hold a list."""
    name = code.removeprefix('"${').removesuffix('}"')
    return f'"${{{name}[@]}}"' if name.isidentifier() and name.islower() and name != code else code


class Word:
    """`parts` are (text, is it bash code already). A `block` is the bash for a `{ ... }`."""

    def __init__(self, parts: list[tuple[str, bool]], bare: bool = False, block: str = "") -> None:
        self.parts, self.bare, self.block = parts, bare, block
        self.text = "".join(text for text, _ in parts)
        #: A block as it was written.
        self.source = ""
        #: It follows a comma, so it belongs to the same parameter as the word before.
        self.continues = False

    def plain(self) -> str:
        return "".join(text if is_code else quote(text) for text, is_code in self.parts) or "''"

    def path(self, wildcards: bool = True) -> str:
        """Cmdlets take either slash, and expand `~` and `*` even inside quotes."""
        pieces = []
        for at, (text, is_code) in enumerate(self.parts):
            if is_code:
                pieces.append(text)
                continue
            text = text.replace("\\", "/")
            if at == 0 and text[1:3] == ":/" and os.name != "nt":
                text = text[2:]
            elif at == 0 and text[:2] in ("~", "~/"):
                pieces.append('"$HOME"')
                text = text[1:]
            between = text.split("*") if wildcards else [text]
            pieces.append("*".join(quote(piece) if piece else "" for piece in between))
        return "".join(pieces) or "''"


def variable(name: str) -> str:
    """The bash name for `$Name` or `$env:Name`, neither of which minds case."""
    scope, _, name = name.rpartition(":")
    name = "".join(c if c.isascii() and c.isalnum() else "_" for c in name)
    if name.upper() in ("HOME", "USERPROFILE"):
        return "HOME"
    if scope.lower() == "env" or name.upper() == "PWD":
        return name.upper()
    return "psitem" if name == "_" else name.lower() if name.isidentifier() else "args"


def expansion(name: str) -> str:
    name = variable(name)
    return f'"${{{name}:-/tmp}}"' if name in ("TEMP", "TMP") else f'"${{{name}}}"'
