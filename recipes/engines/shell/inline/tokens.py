"""Tells code from strings and comments in Python, JavaScript, Ruby, Perl and PHP.

It knows no grammar beyond brackets, and accepts any text.
"""

from __future__ import annotations

import re

from recipes.engines.shell.outputs import unescape
from recipes.engines.shell.syntax import MAX_NESTING, LimitError

NAME, STRING, SHELL, SYMBOL, GROUP = "name", "string", "shell", "symbol", "group"

_QUOTED = r"""'(?:[^'\\\n]|\\.)*'?|"(?:[^"\\\n]|\\.)*"?"""
_LONG_QUOTED = r"""'(?:[^'\\]|\\.)*'?|"(?:[^"\\]|\\.)*"?|`(?:[^`\\]|\\.)*`?"""
_RUN_QUOTED = r"[%q]x(?:\([^)]*\)?|\{[^}]*\}?)"
_TRIPLE = r"""'{3}(?:[^\\]|\\.)*?(?:'{3}|\Z)|"{3}(?:[^\\]|\\.)*?(?:"{3}|\Z)"""
_SLASHED = r"(?:[^/\\\n]|\\.){0,300}/"
_REGEX = rf"(?P<regex>(?:(?<=[(,=~!])|(?<=\bif)|(?<=unless)|^)[ ]?/(?![/*]){_SLASHED})"
_C_COMMENT = r"//[^\n]*|/\*.*?(?:\*/|\Z)"
#: language -> (what is skipped, a string, an expression inside a string)
_SYNTAX = {
    "python": (r"#[^\n]*", rf"[rRbBfFuU]{{0,2}}(?:{_TRIPLE}|{_QUOTED})", r"\{([^{}]*)\}"),
    "javascript": (rf"{_C_COMMENT}|{_REGEX}", _LONG_QUOTED, r"\$\{([^{}]*)\}"),
    "ruby": (rf"#[^\n]*|{_REGEX}", f"{_RUN_QUOTED}|{_LONG_QUOTED}", r"#\{([^{}]*)\}"),
    "perl": (
        rf"#[^\n]*|\b(?:s|tr)/{_SLASHED}{_SLASHED}|\bs\|[^|]*\|[^|]*\||{_REGEX}",
        f"{_RUN_QUOTED}|{_LONG_QUOTED}",
        r"(\$\w+(?:\{\w+\})?)",
    ),
    "php": (rf"#[^\n]*|{_C_COMMENT}", _LONG_QUOTED, r"(\$\w+)"),
}
_REST = r"(?P<name>[\w$\ue000][\w$]*(?::\w*\ue001|\ue001)?)|(?P<symbol>[=!<>]=+|=>|->|::|\S|\n)"


class Token:
    """A GROUP's `text` is its opening bracket, and `items` what it holds.

    A string's `pieces` are its text, with the source of an expression at each odd position.
    """

    def __init__(self, kind: str, text: str, pieces: list[str] | None = None) -> None:
        self.kind, self.text = kind, text
        self.pieces = pieces or []
        self.items: list[Token] = []

    def is_symbol(self, *symbols: str) -> bool:
        return self.kind == SYMBOL and self.text in symbols

    def is_group(self, brackets: str) -> bool:
        return self.kind == GROUP and self.text in brackets


def tokenize(code: str, language: str) -> list[Token]:
    skipped, string, _ = _SYNTAX[language]
    open_groups = [Token(GROUP, "{")]
    for match in re.finditer(rf"{skipped}|(?P<string>{string})|{_REST}", code, re.DOTALL):
        text, group = match.group(), open_groups[-1]
        if match.lastgroup == STRING:
            group.items.append(_string(text, language))
        elif match.lastgroup == NAME:
            group.items.append(Token(NAME, text))
        elif match.lastgroup == "regex":
            group.items.append(Token(NAME, "RegExp"))
        elif match.lastgroup is None or (text == "\n" and group.text != "{"):
            continue
        elif text in "([{":
            open_groups.append(Token(GROUP, text))
            group.items.append(open_groups[-1])
            if len(open_groups) > MAX_NESTING:
                raise LimitError(f"its code is nested more than {MAX_NESTING} deep")
        elif text in ")]}":
            open_groups = open_groups[:-1] or open_groups
        else:
            group.items.append(Token(SYMBOL, {"\n": ";", "->": "::"}.get(text, text)))
    return open_groups[0].items


def _string(text: str, language: str) -> Token:
    text = f"`{text[3:-1]}`" if text[:2] in ("%x", "qx") else text
    body = text.lstrip("rRbBfFuU")
    prefix = text[: len(text) - len(body)].lower()
    quote = body[:3] if language == "python" and body[:3] == body[0] * 3 else body[0]
    body = body[len(quote) :].removesuffix(quote)
    fills = {"python": "f" in prefix, "javascript": quote == "`"}.get(language, quote != "'")
    pieces = re.split(_SYNTAX[language][2], body) if fills else [body]
    if "r" not in prefix:
        pieces[::2] = map(unescape, pieces[::2])
    return Token(SHELL if quote == "`" and language != "javascript" else STRING, "", pieces)


def split(items: list[Token], *symbols: str) -> list[list[Token]]:
    parts: list[list[Token]] = [[]]
    for item in items:
        if item.is_symbol(*symbols):
            parts.append([])
        else:
            parts[-1].append(item)
    return [part for part in parts if part]
