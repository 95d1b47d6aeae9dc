"""The names and values in an env file or a settings file, read loosely and never run.

This is for finding secrets, so it takes what any dialect would take. It is no loader: it fills in
no variable, and it keeps what it cannot understand as a value without a name.
"""

from __future__ import annotations

import os

from common import fastjson

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

MAX_READ = 1 << 18
_MAX_VALUE_LINES = 120  # more than the longest private key has
_MAX_MIXED_CASE_NAME = 12
_QUOTES = ("'", '"', "`")
_LINE_STARTS = ("- ", "export ", "declare -x ", "set ", "$env:")
_ESCAPES = {"\\n": "\n", "\\r": "\r", '\\"': '"', "\\$": "$"}
_UTF16_MARKS = (b"\xff\xfe", b"\xfe\xff")  # Windows PowerShell's `>` writes UTF-16


def start_of(path: str) -> str:
    """The text at the start of a file. Nothing if it is missing, unreadable or no plain file."""
    if not os.path.isfile(path):  # a pipe would hang
        return ""
    try:
        with open(path, "rb") as file:
            data = file.read(MAX_READ)
    except OSError:
        return ""
    encoding = "utf-16" if data.startswith(_UTF16_MARKS) else "utf-8"
    return data.decode(encoding, "replace").removeprefix("\ufeff")


def assignments(text: str) -> list[tuple[str, str]]:
    """Each (name, value) in JSON or in lines of `name=value` and `name: value`, in comments too."""
    if text.lstrip().startswith("{"):
        try:
            return list(_json_values("", fastjson.loads(text.encode(errors="replace"))))
        except (ValueError, RecursionError):
            pass  # it has comments or is cut off, and most of its lines can still be read
    pairs = line_assignments(text)
    for line in text.splitlines():
        if line.lstrip().startswith("#"):
            pairs += _comment_assignments(line.strip("# \t"))
    return pairs


def line_assignments(text: str) -> list[tuple[str, str]]:
    """Each (name, value) outside comments. A line that assigns nothing is a value named ""."""
    lines = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n").split("\n")
    pairs = []
    number = 0
    while number < len(lines):
        line = lines[number].strip()
        number += 1
        if not line or line.startswith("#"):
            continue
        name, value = _split(line)
        following = _continuation(value, lines, number)
        number += len(following)
        pairs.append((name, _unquoted("\n".join([value, *following]))))
    return pairs


def _comment_assignments(comment: str) -> list[tuple[str, str]]:
    """What a comment holds: a setting that is switched off, or else prose, which has no name."""
    if "=" in comment:
        return line_assignments(comment)
    return [("", comment)]


def _json_values(name: str, value: object) -> Iterator[tuple[str, str]]:
    if isinstance(value, str):
        yield name, value
    elif isinstance(value, dict):
        for key, item in value.items():
            yield from _json_values(key, item)
    elif isinstance(value, list):
        for before, item in zip([None, *value], value):
            yield from _list_item_values(name, before, item)


def _list_item_values(name: str, before: object, item: object) -> Iterator[tuple[str, str]]:
    """A list may be a command's arguments, with `--token VALUE` or `TOKEN=VALUE` among them."""
    if isinstance(item, str) and _split(item)[0]:
        yield _split(item)
    elif isinstance(before, str) and before.startswith("--"):
        yield from _json_values(before, item)
    else:
        yield from _json_values(name, item)


def _split(line: str) -> tuple[str, str]:
    """A line's name and the rest of it."""
    for start in _LINE_STARTS:
        line = line.removeprefix(start).lstrip()
    for separator in (": ", "="):
        name, found, value = line.partition(separator)
        name = name.strip().strip("\"'")
        is_name = len(name.split()) == 1 and "=" not in name and "://" not in name
        if found and is_name and not _is_base64_padding(name, value):
            return name.rpartition(":")[2], value.strip()  # `//registry/:_authToken` in .npmrc
    return "", line


def _is_base64_padding(before: str, after: str) -> bool:
    """Whether an `=` ends a line of base64, which unlike a name is long and in mixed case."""
    if after:
        return after == "="
    return len(before) > _MAX_MIXED_CASE_NAME and not before.isupper() and not before.islower()


def _continuation(value: str, lines: list[str], start: int) -> list[str]:
    """The lines from `start` on that belong to a value: to its closing quote, or its PEM footer."""
    is_open_quote = value.startswith(_QUOTES) and _closing_quote(value[1:], value[0]) < 0
    is_open_pem = "-----BEGIN" in value and "-----END" not in value
    if is_open_quote or is_open_pem:
        for end in range(start, min(start + _MAX_VALUE_LINES, len(lines))):
            if is_open_quote and _closing_quote(lines[end], value[0]) >= 0:
                return lines[start : end + 1]
            if not is_open_quote and "-----END" in lines[end]:
                return lines[start : end + 1]
    return []


def _closing_quote(text: str, quote: str) -> int:
    """The index of the first quote that no backslash escapes, or -1."""
    return text.replace("\\\\", "  ").replace("\\" + quote, "  ").find(quote)


def _unquoted(value: str) -> str:
    """A value without its quotes and escapes, or without the comment after it."""
    if not value.startswith(_QUOTES):
        return value.replace("\t#", " #").partition(" #")[0].strip()
    quote = value[0]
    inside = value[1:]
    end = _closing_quote(inside, quote)
    if end >= 0:
        inside = inside[:end]
    if quote != '"':
        return inside
    return "\\".join(map(_unescaped, inside.split("\\\\")))


def _unescaped(text: str) -> str:
    for escape, character in _ESCAPES.items():
        text = text.replace(escape, character)
    return text
