"""Reading a few values from other tools' config files.

Python 3.9 has no TOML parser, so a value is read only where it is written the usual way: a key
under its `[table]` heading.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterable

from common import fastjson

_MAX_CHARACTERS = 1_000_000
# Its groups: a multi-line literal string, a literal one, a multi-line basic one, a basic one.
_TOML_STRING = r"""'''\n?(.*?)'''|'([^'\n]*)'|"{3}\n?(.*?)"{3}|"((?:[^"\\\n]|\\.)*)\""""
_TOML_ESCAPES = {"n": "\n", "t": "\t", '"': '"', "\\": "\\"}
_GLOB_TOKEN = re.compile(r"\*\*/?|\{(?:[^{}]|\{[^{}]*\})*\}|[?*+@]\([^()]*\)|\[[^\]]+\]|.")
_WILDCARDS = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}


def read(path: str) -> str:
    """The text of a config file; nothing if there is none."""
    if not os.path.isfile(path):
        return ""
    try:
        with open(path, encoding="utf-8-sig", errors="replace") as file:
            return file.read(_MAX_CHARACTERS)
    except OSError:
        return ""


def has_json_key(text: str, key: str) -> bool:
    """Whether the text is a JSON object with this key at its top level."""
    try:
        document = fastjson.loads(text.encode())
    except (ValueError, RecursionError):
        return False
    return isinstance(document, dict) and key in document


def table(text: str, name: str) -> str:
    """The lines under a heading of a TOML or INI file."""
    heading = rf"^[ \t]*\[ *{re.escape(name)} *\][^\n]*"
    next_heading = r"^[ \t]*\[\[?[\w .\"'*,:-]+\]\]?[ \t]*(?:#|$)"
    match = re.search(rf"{heading}(.*?)(?={next_heading}|\Z)", text, re.MULTILINE | re.DOTALL)
    return match[1] if match else ""


def strings(lines: str, key: str) -> list[str]:
    """The string, or the list of strings, that a key of a TOML table has. `key` is a pattern."""
    value = rf"{_TOML_STRING}|\[(?:[\s,]|#[^\n]*\n|{_TOML_STRING})*"
    match = re.search(rf"^[ \t]*{key}[ \t]*=[ \t]*({value})", lines, re.MULTILINE | re.DOTALL)
    if not match:
        return []
    found = []
    for item in re.findall(rf"(#[^\n]*)|{_TOML_STRING}", match[1], re.DOTALL):
        comment, long_literal, literal, long_basic, basic = item
        if not comment:
            unescaped = re.sub(r"\\(\n\s*|.)", _unescape, long_basic or basic)
            found.append(long_literal or literal or unescaped)
    return found


def _unescape(escape: re.Match[str]) -> str:
    if escape[1].isspace():  # a backslash at the end of a line
        return ""
    return _TOML_ESCAPES.get(escape[1], escape[0])


def path_and_parents(path: str, folder: str) -> list[str]:
    """`a/`, `a/b/`, `a/b/c.py`: the names that a tool tests on its way down from the folder."""
    parts = os.path.relpath(path, folder).split(os.sep)
    parents = ["/".join(parts[:depth]) + "/" for depth in range(1, len(parts))]
    return [*parents, "/".join(parts)]


def matches_any(pattern: str, names: Iterable[str]) -> bool:
    """Whether a regular expression from a config file is found in one of the names.

    One of several lines is verbose. An invalid one matches nothing: its tool will report it.
    """
    flags = re.VERBOSE if "\n" in pattern else 0
    try:
        return any(re.search(pattern, name, flags) for name in names)
    except re.error:
        return False


def glob_matches(glob: str, names: Iterable[str]) -> bool:
    """Whether another tool's glob, with `**`, `{a,b}` and `?(x)`, matches one of the paths."""
    pattern = f"^{_glob_to_regex(glob.strip('/'))}/?$"
    return matches_any(pattern, names)


def name_or_path_matches(glob: str, *names: str) -> bool:
    """Like `glob_matches`, but a glob without an inner slash matches a name at any depth."""
    if "/" not in glob.rstrip("/"):
        glob = f"**/{glob}"
    return glob_matches(glob.removeprefix("./"), names)


def _glob_to_regex(glob: str) -> str:
    return _GLOB_TOKEN.sub(_token_to_regex, glob)


def _token_to_regex(match: re.Match[str]) -> str:
    token = match[0]
    if len(token) == 1 or token in _WILDCARDS:
        return _WILDCARDS.get(token) or re.escape(token)
    if token.startswith("["):
        return token.replace("[!", "[^", 1)
    if token.startswith("{"):
        choices = re.split(r",(?![^{]*\})", token[1:-1])
        repeat = ""
    else:
        choices = token[2:-1].split("|")
        repeat = token[0].replace("@", "")
    return f"(?:{'|'.join(map(_glob_to_regex, choices))}){repeat}"
