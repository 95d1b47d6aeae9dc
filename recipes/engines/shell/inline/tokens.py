"""Tells code from strings and comments in Python, JavaScript, Ruby, Perl and PHP.

It knows no grammar beyond brackets, and accepts any text.
"""

from __future__ import annotations

import re

from recipes.engines.shell.escapes import unescape
from recipes.engines.shell.syntax import MAX_NESTING, LimitError

# The kinds of token.
NAME = "name"
STRING = "string"
SHELL = "shell"  # a command in backticks
SYMBOL = "symbol"
GROUP = "group"  # a pair of brackets

# A string may lack its closing quote.
_QUOTED = r"""'(?:[^'\\\n]|\\.)*'?|"(?:[^"\\\n]|\\.)*"?"""
_LONG_QUOTED = r"""'(?:[^'\\]|\\.)*'?|"(?:[^"\\]|\\.)*"?|`(?:[^`\\]|\\.)*`?"""
#: `%x(...)` in Ruby and `qx(...)` in Perl.
_RUN_QUOTED = r"[%q]x(?:\([^)]*\)?|\{[^}]*\}?)"
_TRIPLE = r"""'{3}(?:[^\\]|\\.)*?(?:'{3}|\Z)|"{3}(?:[^\\]|\\.)*?(?:"{3}|\Z)"""
#: The rest of `/.../`.
_SLASHED = r"(?:[^/\\\n]|\\.){0,300}/"
#: A regular expression literal, where a slash cannot be a division.
_REGEX = rf"(?P<regex>(?:(?<=[(,=~!])|(?<=\bif)|(?<=unless)|^)[ ]?/(?![/*]){_SLASHED})"
_C_COMMENT = r"//[^\n]*|/\*.*?(?:\*/|\Z)"
#: A name, which may be a placeholder of the shell engine, or a symbol.
_REST = r"(?P<name>[\w$\ue000][\w$]*(?::\w*\ue001|\ue001)?)|(?P<symbol>[=!<>]=+|=>|->|::|\S|\n)"
_SAME_SYMBOL = {"\n": ";", "->": "::"}


class _Language:
    """Patterns for what is no code, for a string, and for an expression inside a string."""

    def __init__(self, *, skipped: str, string: str, interpolation: str) -> None:
        self.token = rf"{skipped}|(?P<string>{string})|{_REST}"
        self.interpolation = interpolation


_LANGUAGES = {
    "python": _Language(
        skipped=r"#[^\n]*",
        string=rf"[rRbBfFuU]{{0,2}}(?:{_TRIPLE}|{_QUOTED})",
        interpolation=r"\{([^{}]*)\}",
    ),
    "javascript": _Language(
        skipped=rf"{_C_COMMENT}|{_REGEX}",
        string=_LONG_QUOTED,
        interpolation=r"\$\{([^{}]*)\}",
    ),
    "ruby": _Language(
        skipped=rf"#[^\n]*|{_REGEX}",
        string=f"{_RUN_QUOTED}|{_LONG_QUOTED}",
        interpolation=r"#\{([^{}]*)\}",
    ),
    "perl": _Language(
        skipped=rf"#[^\n]*|\b(?:s|tr)/{_SLASHED}{_SLASHED}|\bs\|[^|]*\|[^|]*\||{_REGEX}",
        string=f"{_RUN_QUOTED}|{_LONG_QUOTED}",
        interpolation=r"(\$\w+(?:\{\w+\})?)",
    ),
    "php": _Language(
        skipped=rf"#[^\n]*|{_C_COMMENT}",
        string=_LONG_QUOTED,
        interpolation=r"(\$\w+)",
    ),
}


class Token:
    """A name, symbol, string or bracketed group.

    A GROUP's `text` is its opening bracket, and `items` what it holds.
    A string's `pieces` are its text, with the source of an expression at each odd position.
    """

    #: Where it stands in the code.
    start = 0
    end = 0

    def __init__(self, kind: str, text: str, pieces: list[str] | None = None) -> None:
        self.kind = kind
        self.text = text
        self.pieces = pieces or []
        self.items: list[Token] = []

    def is_symbol(self, *symbols: str) -> bool:
        """Whether it is one of these symbols."""
        return self.kind == SYMBOL and self.text in symbols

    def is_group(self, brackets: str) -> bool:
        """Whether it is a group that one of these brackets opens."""
        return self.kind == GROUP and self.text in brackets


def tokenize(code: str, language: str) -> list[Token]:
    """The tokens of the code, without its comments. A newline between statements becomes `;`."""
    open_groups = [Token(GROUP, "{")]
    for match in re.finditer(_LANGUAGES[language].token, code, re.DOTALL):
        text = match.group()
        innermost = open_groups[-1]
        items = innermost.items
        count = len(items)
        if match.lastgroup == STRING:
            items.append(_string(text, language))
        elif match.lastgroup == NAME:
            items.append(Token(NAME, text))
        elif match.lastgroup == "regex":
            items.append(Token(NAME, "RegExp"))
        elif match.lastgroup == SYMBOL:
            _add_symbol(text, open_groups)
        innermost.end = match.end()
        for item in items[count:]:
            item.start = match.start()
            item.end = match.end()
    return open_groups[0].items


def split(items: list[Token], *symbols: str) -> list[list[Token]]:
    """The runs of tokens between these symbols, without the empty ones."""
    parts: list[list[Token]] = [[]]
    for item in items:
        if item.is_symbol(*symbols):
            parts.append([])
        else:
            parts[-1].append(item)
    return [part for part in parts if part]


def joined_text(items: list[Token]) -> str:
    """The names and symbols among the tokens, as one text."""
    return "".join(item.text for item in items)


def is_keyword_argument(items: list[Token]) -> bool:
    """Whether the tokens are `name=...`, `name: ...` or `name => ...`."""
    return len(items) > 1 and items[1].is_symbol("=", ":", "=>")


def _add_symbol(text: str, open_groups: list[Token]) -> None:
    """Add a symbol to the innermost group, or open or close a group."""
    innermost = open_groups[-1]
    if text in "([{":
        group = Token(GROUP, text)
        innermost.items.append(group)
        open_groups.append(group)
        if len(open_groups) > MAX_NESTING:
            raise LimitError(f"its code is nested more than {MAX_NESTING} deep")
    elif text in ")]}":
        if len(open_groups) > 1:
            open_groups.pop()
    elif text != "\n" or innermost.text == "{":
        innermost.items.append(Token(SYMBOL, _SAME_SYMBOL.get(text, text)))


def _string(text: str, language: str) -> Token:
    if text.startswith(("%x", "qx")):
        text = f"`{text[3:-1]}`"
    quoted = text.lstrip("rRbBfFuU")
    prefix = text.removesuffix(quoted).lower()
    quote = quoted[0]
    if language == "python" and quoted.startswith(quote * 3):
        quote *= 3
    body = quoted.removeprefix(quote).removesuffix(quote)
    pieces = [body]
    if _interpolates(language, prefix, quote):
        pieces = re.split(_LANGUAGES[language].interpolation, body)
    if "r" not in prefix:
        pieces[::2] = map(unescape, pieces[::2])
    if quote == "`" and language != "javascript":
        return Token(SHELL, "", pieces)
    return Token(STRING, "", pieces)


def _interpolates(language: str, prefix: str, quote: str) -> bool:
    """Whether a string of this form has expressions filled in."""
    if language == "python":
        return "f" in prefix
    if language == "javascript":
        return quote == "`"
    return quote != "'"
