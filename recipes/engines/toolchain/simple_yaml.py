"""Reading the plain YAML that a hook runner's config is written in, as Python has no parser for it.

It knows mappings, lists, `[flow]` and `{flow: style}`, quoted and block text, and anchors. Every
scalar is a string. Nothing is validated: what cannot be read is left out.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

_QUOTED = r"""'(?:[^']|'')*'|"(?:[^"\\]|\\.)*\""""
_KEY = re.compile(rf"""({_QUOTED}|[^\s'"\[{{#][^#]*?)\s*:(?:\s+|$)""")
_ITEM = re.compile(r"-(?:\s+|$)")
_ANCHOR = re.compile(r"&(\S+)\s*")
_FLOW_TOKEN = re.compile(rf"{_QUOTED}|#.*|[\[\]{{}}:]|[^\s\[\]{{}},](?:[^\[\]{{}},:\n]|:(?!\s))*")
_COMMENT = re.compile(r"(?:^|\s)#.*")


def parse(text: str) -> Any:
    """The document's value; None if it is empty."""
    try:
        return _Reader(text).block(-1)
    except RecursionError:
        return None


class _Reader:
    """Takes lines from the top of a document."""

    def __init__(self, text: str) -> None:
        self._lines = [line for line in text.splitlines() if not line.startswith("---")]
        self._position = 0
        self._anchors: dict[str, Any] = {}

    def block(self, parent_indent: int) -> Any:
        """The value on the lines that follow, if they are indented more than their parent."""
        indent, text = self._peek()
        if indent <= parent_indent:
            return None
        if _ITEM.match(text):
            return self._list(indent)
        if _KEY.match(text):
            return self._mapping(indent)
        self._position += 1
        return self._value(text, parent_indent)

    def _peek(self) -> tuple[int, str]:
        """The indent and the text of the next line that says something. At the end, -1."""
        while self._position < len(self._lines):
            line = self._lines[self._position]
            text = line.strip()
            if text and not text.startswith("#"):
                return _indent_of(line), text
            self._position += 1
        return -1, ""

    def _list(self, indent: int) -> list[Any]:
        items: list[Any] = []
        while True:
            found, text = self._peek()
            dash = _ITEM.match(text)
            if found != indent or not dash:
                return items
            # With blanks in the place of the dash, the item is a block like any other.
            self._lines[self._position] = " " * (indent + dash.end()) + text[dash.end() :]
            items.append(self.block(indent))

    def _mapping(self, indent: int) -> dict[str, Any]:
        mapping: dict[str, Any] = {}
        while True:
            found, text = self._peek()
            key = _KEY.match(text)
            if found != indent or not key or _ITEM.match(text):
                return mapping
            self._position += 1
            value = self._value(text[key.end() :], indent)
            next_indent, next_text = self._peek()
            if value is None and next_indent == indent and _ITEM.match(next_text):
                value = self._list(indent)  # a list may stand level with its key
            if key[1] == "<<" and isinstance(value, dict):
                mapping = {**value, **mapping}
            else:
                mapping[_scalar(key[1])] = value

    def _value(self, text: str, indent: int) -> Any:
        """The value that starts with this text, and goes on while lines are indented more."""
        if anchor := _ANCHOR.match(text):
            self._anchors[anchor[1]] = self._value(text[anchor.end() :], indent)
            return self._anchors[anchor[1]]
        if not text or text.startswith("#"):
            return self.block(indent)
        more = self._continuation(indent)
        if text.startswith("*"):
            return self._anchors.get(text.split()[0][1:])
        if text.startswith(("|", ">")):
            separator = "\n" if text.startswith("|") else " "
            return separator.join(more).strip()
        if text.startswith(("[", "{")):
            tokens = _FLOW_TOKEN.findall("\n".join([text, *more]))
            return _flow(iter(token for token in tokens if not token.startswith("#")))[0]
        if quoted := re.match(_QUOTED, " ".join([text, *more])):
            return _scalar(quoted[0])
        return " ".join(_COMMENT.sub("", line) for line in [text, *more]).strip()

    def _continuation(self, indent: int) -> list[str]:
        lines = []
        for line in self._lines[self._position :]:
            if line.strip() not in ("", "]", "}") and _indent_of(line) <= indent:
                break
            lines.append(line.strip())
        self._position += len(lines)
        return lines


def _flow(tokens: Iterator[str]) -> list[Any]:
    """The values up to the bracket that closes the present one."""
    values: list[Any] = []
    for token in tokens:
        if token in ("]", "}"):
            break
        if token == "[":
            values.append(_flow(tokens))
        elif token == "{":
            pairs = _flow(tokens)
            values.append(dict(zip(map(str, pairs[::2]), pairs[1::2])))
        elif token != ":":
            values.append(_scalar(token))
    return values


def _scalar(text: str) -> str:
    if text.startswith("'"):
        return text[1:-1].replace("''", "'")
    if text.startswith('"'):
        return re.sub(r'\\(["\\])', r"\1", text[1:-1])
    return _COMMENT.sub("", text).strip()


def _indent_of(line: str) -> int:
    return len(line) - len(line.lstrip())
