"""Reads the YAML that tools are configured in: maps, lists, anchors, and the usual kinds of text.

The standard library has no YAML. Every scalar stays text, and tags and documents are not known.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}


class YamlText(str):
    """A scalar, with the line that it starts on."""

    line = 1


def parse_yaml(text: str) -> dict[str, Any] | None:
    """The map that the text holds; None if it holds something else, or is not understood."""
    reader = _YamlReader(text)
    try:
        document = reader.block(0)
    except RecursionError:
        return None
    if not isinstance(document, dict) or reader.next_indentation() >= 0:
        return None
    return document


class _YamlReader:
    def __init__(self, text: str) -> None:
        self._lines = text.replace("\r\n", "\n").split("\n")
        self._at = 0
        self._anchors: dict[str, Any] = {}

    def next_indentation(self) -> int:
        """Move to the next line with content, and return its indentation; -1 at the end."""
        while self._at < len(self._lines):
            line = self._lines[self._at]
            if line.strip() not in ("", "---") and not line.lstrip().startswith("#"):
                return _indentation(line)
            self._at += 1
        return -1

    def block(self, least_indentation: int) -> Any:
        """The value on the next lines; None if they are not indented that far."""
        indentation = self.next_indentation()
        if indentation < least_indentation:
            return None
        content = self._lines[self._at].strip()
        if _is_item(content):
            return self._list(indentation)
        if _split_key(content):
            return self._map(indentation)
        return self._value(content, least_indentation - 1)

    def _list(self, indentation: int) -> list[Any]:
        items = []
        while self.next_indentation() == indentation and _is_item(self._lines[self._at].strip()):
            self._lines[self._at] = self._lines[self._at].replace("-", " ", 1)
            items.append(self.block(indentation + 1))
        return items

    def _map(self, indentation: int) -> dict[str, Any]:
        fields: dict[str, Any] = {}
        while self.next_indentation() == indentation:
            pair = _split_key(self._lines[self._at].strip())
            if pair is None:
                break
            key, rest = pair
            value = self._value(rest, indentation)
            if key == "<<" and isinstance(value, dict):
                fields = {**value, **fields}
            else:
                fields[key] = value
        return fields

    def _value(self, text: str, indentation: int) -> Any:
        """The value that starts with this end of the current line, under a parent so indented."""
        if text.startswith("&"):
            anchor, _, rest = text[1:].partition(" ")
            self._anchors[anchor] = self._value(rest.strip(), indentation)
            return self._anchors[anchor]
        self._at += 1
        line = self._at
        if not text or text.startswith("#"):
            # A list may stand as far left as the key that it belongs to.
            is_level = self.next_indentation() == indentation
            if is_level and _is_item(self._lines[self._at].strip()):
                return self._list(indentation)
            return self.block(indentation + 1)
        below = self._lines_below(indentation)
        if text.startswith(("|", ">")):
            return _text(_block_text(below, is_folded=text.startswith(">")), line + 1)
        if text.startswith("*"):
            return self._anchors.get(text[1:].partition(" ")[0])
        whole = "\n".join([text, *map(str.strip, below)])
        if text.startswith(("[", "{", "'", '"')):
            return _flow(whole, 0, line)[0]
        return _text(_plain_text(whole), line)

    def _lines_below(self, indentation: int) -> list[str]:
        start = self._at
        while self._at < len(self._lines):
            line = self._lines[self._at]
            is_outside = line.strip() and _indentation(line) <= indentation
            if is_outside and not line.lstrip().startswith(("]", "}")):
                break
            self._at += 1
        return self._lines[start : self._at]


def _indentation(line: str) -> int:
    return len(line) - len(line.lstrip(" "))


def _is_item(content: str) -> bool:
    return content == "-" or content.startswith("- ")


def _text(value: str, line: int) -> YamlText:
    text = YamlText(value)
    text.line = line
    return text


def _plain_text(text: str) -> str:
    """Text without quotes: it ends at a comment, and its lines are joined."""
    return text.replace("\n", " ").partition(" #")[0].strip()


def _block_text(lines: list[str], *, is_folded: bool) -> str:
    margin = next((_indentation(line) for line in lines if line.strip()), 0)
    lines = [line[margin:] for line in lines if not line.strip() or _indentation(line) >= margin]
    if is_folded:
        return " ".join(line or "\n" for line in lines).strip()
    return "\n".join(lines).rstrip()


def _split_key(content: str) -> tuple[str, str] | None:
    """The two sides of `key: value`; None for a line of another kind."""
    if content.startswith(("'", '"')):
        key, end = _quoted(content, 0)
        if content[end:].startswith(":"):
            return (key, content[end + 1 :].strip())
        return None
    key, colon, rest = (content + " ").partition(": ")
    if not colon or content.startswith(("[", "{")) or " #" in key:
        return None
    return key.strip(), rest.strip()


def _quoted(text: str, start: int) -> tuple[str, int]:
    """The string whose quote is at `start`, and the position after it."""
    quote = text[start]
    characters = []
    at = start + 1
    while at < len(text):
        character = text[at]
        following = text[at + 1 : at + 2]
        if quote == '"' and character == "\\":
            characters.append(_ESCAPES.get(following, following))
            at += 2
        elif quote == character == following == "'":
            characters.append(quote)
            at += 2
        elif character == quote:
            break
        else:
            characters.append(character.replace("\n", " "))
            at += 1
    return "".join(characters), at + 1


def _flow(text: str, at: int, line: int) -> tuple[Any, int]:
    """The value at a position in `[a, {b: c}]`, and the position after it."""
    at = _skip(text, at, " \n")
    opener = text[at : at + 1]
    if opener in ("'", '"'):
        value, end = _quoted(text, at)
        return _text(value, line), end
    if opener in ("[", "{"):
        return _flow_collection(text, at, line)
    end = at
    while end < len(text) and not text.startswith((",", "]", "}", ": ", " #", "\n#"), end):
        end += 1
    return _text(_plain_text(text[at:end]), line), end


def _skip(text: str, at: int, separators: str) -> int:
    """The first position from `at` on that holds no separator and is in no comment."""
    is_comment = False
    while at < len(text) and (is_comment or text[at] in separators + "#"):
        is_comment = text[at] == "#" or (is_comment and text[at] != "\n")
        at += 1
    return at


def _flow_collection(text: str, start: int, line: int) -> tuple[Any, int]:
    items: list[Any] = []
    at = _skip(text, start + 1, ", \n")
    while at < len(text) and text[at] not in "]}":
        item, at = _flow(text, at, line)
        if text.startswith(":", at):
            value, at = _flow(text, at + 1, line)
            item = {str(item): value}
        items.append(item)
        at = _skip(text, at, ", \n")
    if text[start] == "[":
        return items, at + 1
    fields = {}
    for item in items:
        if isinstance(item, dict):
            fields.update(item)
    return fields, at + 1
