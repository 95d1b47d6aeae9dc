"""A word of a PowerShell command, and its spelling in bash."""

from __future__ import annotations

import os

from recipes.engines.shell.wrappers.wrapped import quote

_OUTPUT_START = '"$( '
_OUTPUT_END = ' )"'


class Piece:
    """A part of a word: literal text, or with `is_bash`, an expansion, already translated."""

    def __init__(self, text: str, *, is_bash: bool = False) -> None:
        self.text = text
        self.is_bash = is_bash


class PowerShellWord:
    """One word. It is `bare` unless it starts with a quote or a bracket."""

    #: For a `{ ... }`: its translation, and its text as it was written.
    block = ""
    block_source = ""
    #: It follows a comma, so it belongs to the same parameter as the word before.
    continues = False

    def __init__(self, pieces: list[Piece], *, bare: bool = False) -> None:
        self.pieces = pieces
        self.bare = bare
        self.text = "".join(piece.text for piece in pieces)

    def starts_with_expansion(self) -> bool:
        return bool(self.pieces) and self.pieces[0].is_bash

    def is_expansion(self) -> bool:
        """Whether the whole word is one variable or group."""
        return self.starts_with_expansion() and self.pieces[0].text == self.text

    def group_code(self) -> str:
        """The bash for the commands in `( ... )`; nothing for a word that is not one group."""
        if len(self.pieces) == 1 and self.is_expansion() and self.text.startswith(_OUTPUT_START):
            return self.text[len(_OUTPUT_START) : -len(_OUTPUT_END)]
        return ""

    def plain(self) -> str:
        """The word in bash, with its text taken literally."""
        spelled = [piece.text if piece.is_bash else quote(piece.text) for piece in self.pieces]
        return "".join(spelled) or "''"

    def path(self, *, wildcards: bool) -> str:
        """The word in bash, as a path. Cmdlets take either slash, and expand even a quoted `~`."""
        spelled = []
        for at, piece in enumerate(self.pieces):
            if piece.is_bash:
                spelled.append(piece.text)
                continue
            text = piece.text.replace("\\", "/")
            if at == 0 and text[1:3] == ":/" and os.name != "nt":
                text = text[2:]
            elif at == 0 and text[:2] in ("~", "~/"):
                spelled.append('"$HOME"')
                text = text[1:]
            literals = text.split("*") if wildcards else [text]
            spelled.append("*".join(literal and quote(literal) for literal in literals))
        return "".join(spelled) or "''"

    def native(self) -> str:
        """The word in bash, as an argument of a program that is no cmdlet."""
        if self.bare:
            return self.path(wildcards=False)
        return self.plain()


def plain_words(words: list[PowerShellWord]) -> str:
    """The words in bash, with their text taken literally."""
    return " ".join(word.plain() for word in words)


def literal_paths(words: list[PowerShellWord], separator: str = " ") -> str:
    """The words in bash, as paths without wildcards."""
    return separator.join(word.path(wildcards=False) for word in words)


def output_of(code: str) -> str:
    """The bash word that stands for what some bash code prints."""
    return _OUTPUT_START + code + _OUTPUT_END


def all_elements(code: str) -> str:
    """Turn a variable that stands alone into all its elements, as it may hold a list."""
    name = code.removeprefix('"${').removesuffix('}"')
    if name != code and name.isidentifier() and name.islower():
        return f'"${{{name}[@]}}"'
    return code


def expansion(name: str) -> str:
    """The bash for the value of a PowerShell variable."""
    name = _bash_name(name)
    if name in ("TEMP", "TMP"):
        return f'"${{{name}:-/tmp}}"'
    return f'"${{{name}}}"'


def _bash_name(name: str) -> str:
    """The bash name for `$Name` or `$env:Name`, neither of which minds case."""
    scope, _, name = name.rpartition(":")
    name = "".join(letter if letter.isascii() and letter.isalnum() else "_" for letter in name)
    if name.upper() in ("HOME", "USERPROFILE"):
        return "HOME"
    if scope.lower() == "env" or name.upper() == "PWD":
        return name.upper()
    if name == "_":
        return "psitem"
    if name.isidentifier():
        return name.lower()
    return "args"
