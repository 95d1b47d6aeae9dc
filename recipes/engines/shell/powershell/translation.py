"""Splits PowerShell text into pipelines and words. Every block is taken to run."""

from __future__ import annotations

import re

from recipes.engines.shell.powershell.cmdlets import name_filter, translate, value_of
from recipes.engines.shell.powershell.word import Word, expansion, quote
from recipes.engines.shell.syntax import MAX_LENGTH, MAX_NESTING, LimitError, ShellError

_SKIPPED = re.compile(r"(?:[ \t\r\ufeff]|`\r?\n|<#.*?(?:#>|\Z)|#[^\n]*)*", re.DOTALL)
_OPERATOR = re.compile(r"&&|\|\||[;\n|]")
_REDIRECT = re.compile(r"[\d*]?>>?(&\d)?")
_VARIABLE = re.compile(r"\$(?:\{([^}\n]{0,200})\}|((?:\w+:)?\w+))")
_MEMBER = re.compile(r"\.(?:FullName|Path|Name)\b", re.IGNORECASE)
_HERE_STRING = re.compile(r"@(['\"])\r?\n(.*?)(?:\r?\n\1@|\Z)", re.DOTALL)
_SINGLE = re.compile(r"'((?:[^']|'')*)'")
_BARE = re.compile(r"""[^\s;|&(){},'"`$>=]+|[^\n]""")
_IN_QUOTES = re.compile(r'[^"`$]+|\$')


def as_bash(text: str, depth: int = 0) -> str:
    """Raises ShellError for text that PowerShell would refuse as unfinished."""
    if len(text) > MAX_LENGTH:
        raise LimitError("it is longer than 1 MB")
    return _Reader(text, depth).statements("")


class _Reader:
    def __init__(self, text: str, depth: int) -> None:
        self.text, self.at, self.depth = text, 0, depth

    def take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        match = pattern.match(self.text, self.at)
        self.at = match.end() if match else self.at
        return match

    def peek(self, length: int = 1) -> str:
        return self.text[self.at : self.at + length]

    def statements(self, closer: str) -> str:
        self.depth += 1
        if self.depth > MAX_NESTING // 2:  # a level may become two in bash
            raise LimitError(f"it is nested more than {MAX_NESTING // 2} deep")
        pieces: list[str] = []
        joiner = ""
        while True:
            words, redirects = self.command()
            is_listing = words and joiner == "|" and "".join(pieces[-1:]).startswith("find ")
            if is_listing and (glob := name_filter(words)):
                pieces[-1] += f" -ipath {quote(glob)}"
                joiner = ""
            elif words:
                code = translate(words, joiner == "|", lambda text: as_bash(text, self.depth))
                pieces += [joiner if pieces else "", code + redirects]
                joiner = ""
            if operator := self.take(_OPERATOR):
                joiner = joiner or operator.group()
                continue
            found = self.peek()
            if found != closer:
                raise ShellError(f"{closer} is missing" if closer else f"{found} is unexpected")
            self.at += 1
            self.depth -= 1
            return " ".join(pieces).strip() or ":"

    def command(self) -> tuple[list[Word], str]:
        words: list[Word] = []
        redirects, continues = "", False
        while True:
            self.take(_SKIPPED)
            if self.peek() in ("", ")", "}") or _OPERATOR.match(self.text, self.at):
                return words, redirects
            if self.peek() in ",&":
                continues = self.peek() == ","
                self.at += 1
            elif redirect := self.take(_REDIRECT):
                self.take(_SKIPPED)
                target = None if redirect.group(1) else self.word()
                if target and target.text != expansion("null"):
                    redirects += f" {redirect.group().replace('*', '&')} {target.path(False)}"
            else:
                words.append(self.word())
                words[-1].continues, continues = continues, False

    def word(self) -> Word:
        if here := self.take(_HERE_STRING):
            return Word([(here.group(2), False)])
        if self.peek() == "=":
            self.at += 1
            return Word([("=", False)], bare=True)
        if self.peek() == "{" or self.peek(2) == "@{":
            self.at = start = self.text.index("{", self.at) + 1
            word = Word([], block=self.statements("}"))
            word.source = self.text[start : self.at - 1]
            return word
        if self.peek() == "(" or self.peek(2) == "@(":
            return Word([(self.group(), True)])
        parts: list[tuple[str, bool]] = []
        bare = self.peek() not in "'\""
        while self.peek() and not self.peek().isspace() and self.peek() not in ";|&(){},>":
            if self.peek() == "=" and len(parts) == 1 and parts[0][1]:
                break  # an assignment
            if self.peek() == "'":
                single = self.take(_SINGLE)
                if not single:
                    raise ShellError("a quote is not closed")
                parts.append((single.group(1).replace("''", "'"), False))
            elif self.peek() == '"':
                parts += self.double_quoted()
            else:
                parts.append(self.piece(_BARE))
        self.at += not parts and self.peek().isspace() and self.peek() != "\n"
        return Word(parts, bare)

    def group(self) -> str:
        self.at = self.text.index("(", self.at) + 1
        code = self.statements(")")
        self.take(_MEMBER)
        return value_of(code)

    def double_quoted(self) -> list[tuple[str, bool]]:
        self.at += 1
        parts = []
        while self.peek() != '"':
            if not self.peek():
                raise ShellError("a quote is not closed")
            parts.append(self.piece(_IN_QUOTES))
        self.at += 1
        return parts or [("", False)]

    def piece(self, literal: re.Pattern[str]) -> tuple[str, bool]:
        if self.peek() == "`":
            self.at += 2
            escaped = self.text[self.at - 1 : self.at]
            return {"n": "\n", "t": "\t"}.get(escaped, escaped), False
        if self.peek(2) == "$(":
            return self.group(), True
        if name := self.take(_VARIABLE):
            if literal is _BARE:
                self.take(_MEMBER)
            return expansion(name.group(1) or name.group(2) or ""), True
        text = self.take(literal)
        return text.group() if text else "", False
