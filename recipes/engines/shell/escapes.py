"""Backslash escapes, as in `$'...'`, `echo -e`, printf and the strings of most languages."""

from __future__ import annotations

_LETTERS = dict(zip("abefnrtv\\'\"", "\a\b\x1b\f\n\r\t\v\\'\""))
#: The letter that starts a hexadecimal escape -> how many digits may follow.
_MAX_HEX_DIGITS = {"x": 2, "u": 4, "U": 8}
_MAX_OCTAL_DIGITS = 3
_MAX_CODE_POINT = 0x10FFFF


def unescape(text: str) -> str:
    """Replace each escape by its character. An unknown escape stays as it is."""
    pieces = []
    position = 0
    while (backslash := text.find("\\", position)) >= 0:
        pieces.append(text[position:backslash])
        character, position = _read_escape(text, backslash + 1)
        pieces.append(character)
    pieces.append(text[position:])
    return "".join(pieces)


def _read_escape(text: str, start: int) -> tuple[str, int]:
    """The value of the escape whose backslash stands before `start`, and where it ends."""
    letter = text[start : start + 1]
    after_letter = start + 1
    if letter in _MAX_HEX_DIGITS:
        ahead = text[after_letter : after_letter + _MAX_HEX_DIGITS[letter]]
        if digits := _leading(ahead, "0123456789abcdefABCDEF"):
            return _character(int(digits, 16)), after_letter + len(digits)
    elif digits := _leading(text[start : start + _MAX_OCTAL_DIGITS], "01234567"):
        return _character(int(digits, 8)), start + len(digits)
    return _LETTERS.get(letter, "\\" + letter), after_letter


def _leading(text: str, characters: str) -> str:
    return text.removesuffix(text.lstrip(characters))


def _character(code_point: int) -> str:
    """Half a surrogate pair becomes `?`, as no argument can hold one."""
    return chr(min(code_point, _MAX_CODE_POINT)).encode(errors="replace").decode()
