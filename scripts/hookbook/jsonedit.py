"""Changing a JSON file that a person owns, and keeping every byte that need not change."""

from __future__ import annotations

import copy
import json
import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from common import jsonfile, state

_WHITESPACE = " \t\r\n"
_DEFAULT_INDENT = "  "
_NEW_FILE_MODE = 0o644
_decode_at = json.JSONDecoder().raw_decode


def edit(path: str, change: Callable[[dict[str, Any]], None]) -> bool:
    """Apply `change` to the file's object, and return whether anything changed.

    If the file is broken, this raises BadFile and writes nothing.
    """
    old = jsonfile.read(path)
    new = copy.deepcopy(old)
    change(new)
    if new == old:
        return False
    file = Path(os.path.realpath(path))  # a link into a dotfiles repository stays a link
    data = b""
    mode = _NEW_FILE_MODE
    if file.exists():
        data = file.read_bytes()
        mode = file.stat().st_mode & 0o777
    encoding = json.detect_encoding(data)
    text = data.decode(encoding)
    new_text = _JsonWriter(text).rewrite_document(text, new)
    file.parent.mkdir(parents=True, exist_ok=True)
    state.write_atomically(str(file), new_text.encode(encoding), mode)
    return True


@dataclass
class _JsonMember:
    """One member of an object or an array, as it is written."""

    prefix: str  # from after the previous comma up to the value: space, and any key and colon
    key: str
    value: str


class _JsonWriter:
    """Writes JSON with the line ends and the indentation of an existing text."""

    def __init__(self, sample: str) -> None:
        self._newline = "\r\n" if "\r\n" in sample else "\n"
        first_indent = re.search(r"^[ \t]+(?=\S)", sample.strip(), re.MULTILINE)
        self._indent = first_indent[0] if first_indent else _DEFAULT_INDENT

    def rewrite_document(self, text: str, new: dict[str, Any]) -> str:
        body = text.strip()
        if not body:
            return self._dump(new, depth=0) + self._newline
        return text.replace(body, self._rewrite(body, new, depth=0), 1)

    def _dump(self, value: Any, depth: int) -> str:
        text = json.dumps(value, indent=self._indent, ensure_ascii=False)
        return text.replace("\n", self._newline + self._indent * depth)

    def _rewrite(self, text: str, new: Any, depth: int) -> str:
        """The text of a value, changed as little as possible to mean `new`."""
        old = json.loads(text)
        if type(old) is not type(new):
            return self._dump(new, depth)
        if old == new:
            return text
        if not (isinstance(new, (dict, list)) and old and new):
            return self._dump(new, depth)
        members, closing = _split_members(text)
        if isinstance(new, list):
            pieces = self._rewrite_array(members, new, depth + 1)
        else:
            pieces = self._rewrite_object(members, old, new, depth + 1)
        return text[0] + ",".join(pieces) + closing

    def _rewrite_array(self, members: list[_JsonMember], new: list[Any], depth: int) -> list[str]:
        old = [json.loads(member.value) for member in members]
        pieces = []
        for item in new:
            if item in old:
                member = members[old.index(item)]
                pieces.append(member.prefix + member.value)
            else:
                pieces.append(_leading_space(members[-1]) + self._dump(item, depth))
        return pieces

    def _rewrite_object(
        self, members: list[_JsonMember], old: dict[str, Any], new: dict[str, Any], depth: int
    ) -> list[str]:
        pieces = []
        for member in members:
            if member.key not in new:
                continue
            if old[member.key] == new[member.key]:
                pieces.append(member.prefix + member.value)
            else:
                pieces.append(member.prefix + self._rewrite(member.value, new[member.key], depth))
        space = _leading_space(members[-1])
        for key, value in new.items():
            if key not in old:
                pieces.append(f"{space}{self._dump(key, depth)}: {self._dump(value, depth)}")
        return pieces


def _split_members(text: str) -> tuple[list[_JsonMember], str]:
    """The members of an object or array that is not empty, and the text after the last."""
    members = []
    start = 1
    while True:
        key = ""
        value_start = _skip_space(text, start)
        if text.startswith("{"):
            key, key_end = _decode_at(text, value_start)
            colon = _skip_space(text, key_end)
            value_start = _skip_space(text, colon + 1)
        _, value_end = _decode_at(text, value_start)
        members.append(_JsonMember(text[start:value_start], key, text[value_start:value_end]))
        separator = _skip_space(text, value_end)
        if text[separator] != ",":
            return members, text[value_end:]
        start = separator + 1


def _leading_space(member: _JsonMember) -> str:
    return member.prefix[: _skip_space(member.prefix, 0)]


def _skip_space(text: str, position: int) -> int:
    while position < len(text) and text[position] in _WHITESPACE:
        position += 1
    return position
