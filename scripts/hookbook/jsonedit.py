"""Changing a JSON file that a person owns, and keeping every byte that need not change."""

from __future__ import annotations

import copy
import json
import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from common import jsonc, jsonfile, state
from common.paths import real_path

_DEFAULT_INDENT = "  "
_NEW_FILE_MODE = 0o644
_OWNER_ONLY = 0o700
_decode_at = json.JSONDecoder().raw_decode


def edit(
    path: str,
    change: Callable[[dict[str, Any]], None],
    *,
    comments: bool = False,
    private: bool = False,
) -> bool:
    """Apply `change` to the file's object, and return whether anything changed.

    `comments` allows comments and trailing commas. Every comment is kept, even one on a value that
    goes. `private` leaves the file readable by its owner alone. If the file is broken, this raises
    BadFile and writes nothing.
    """
    old = jsonfile.read(path, comments=comments)
    new = copy.deepcopy(old)
    change(new)
    if _is_same(new, old):
        return False
    file = Path(real_path(path))  # a link into a dotfiles repository stays a link
    data = b""
    mode = _NEW_FILE_MODE
    if file.exists():
        data = file.read_bytes()
        mode = file.stat().st_mode & 0o777
    if private:
        mode &= _OWNER_ONLY
    encoding = json.detect_encoding(data)
    text = data.decode(encoding, "surrogateescape")  # a comment may be in any encoding
    new_text = _JsonWriter(text).rewrite_document(text, new)
    file.parent.mkdir(parents=True, exist_ok=True)
    state.write_atomically(str(file), new_text.encode(encoding, "surrogateescape"), mode)
    return True


def _is_same(one: object, other: object) -> bool:
    """Whether two values are the same JSON. To `==`, 1 and true are."""
    return json.dumps(one, sort_keys=True) == json.dumps(other, sort_keys=True)


@dataclass
class _Member:
    """One member of an object or an array, as it is written."""

    prefix: str  # all before the value: space, the comments above it, and any key and colon
    key: str
    value: str
    gap: str = ""  # between the value and its comma
    remark: str = ""  # the comments that follow on the same line
    removed: bool = False

    @property
    def text(self) -> str:
        return self.prefix + self.value + self.gap + self.remark


@dataclass
class _Container:
    """An object or an array, as it is written."""

    opening: str  # the bracket, with the comments that follow on its line
    members: list[_Member] = field(default_factory=list)
    has_trailing_comma: bool = False
    closing: str = ""  # all after the last member, with the bracket


class _JsonWriter:
    """Writes JSON with the line ends and the indentation of an existing text."""

    def __init__(self, sample: str) -> None:
        self._newline = "\r\n" if "\r\n" in sample else "\n"
        first_indent = re.search(r'^[ \t]+(?=")', sample.strip(), re.MULTILINE)
        self._indent = first_indent[0] if first_indent else _DEFAULT_INDENT

    def rewrite_document(self, text: str, new: dict[str, Any]) -> str:
        plain = jsonc.to_json(text)
        start = _skip_space(plain, 0)
        end = len(plain.rstrip(jsonc.WHITESPACE))
        if start < end:
            return text[:start] + self._rewrite(text[start:end], new, depth=0) + text[end:]
        heading = text.strip() + self._newline if text.strip() else ""
        return heading + self._dump(new, depth=0) + self._newline

    def _new_line(self, depth: int) -> str:
        return self._newline + self._indent * depth

    def _dump(self, value: Any, depth: int) -> str:
        text = json.dumps(value, indent=self._indent, ensure_ascii=False)
        return text.replace("\n", self._new_line(depth))

    def _rewrite(self, text: str, new: Any, depth: int) -> str:
        """The text of a value, changed as little as possible to mean `new`."""
        old = _value_of(text)
        if _is_same(old, new):
            return text
        comments = jsonc.comments(text)
        is_same_kind = isinstance(new, (dict, list)) and type(old) is type(new)
        if not is_same_kind or not (comments or (old and new)):
            kept = "".join(comment + self._new_line(depth) for comment in comments)
            return kept + self._dump(new, depth)
        container = _split(text)
        if isinstance(new, list):
            container.members = self._array_members(container.members, new, depth + 1)
        else:
            container.members = self._object_members(container.members, new, depth + 1)
        return self._join(container, depth)

    def _array_members(self, old: list[_Member], new: list[Any], depth: int) -> list[_Member]:
        space = self._space_before_member(old, depth)
        unused = list(old)
        members = []
        for item in new:
            same = next((one for one in unused if _is_same(_value_of(one.value), item)), None)
            if same:
                unused.remove(same)
            members.append(same or _Member(space, "", self._dump(item, depth)))
        return members + [replace(member, removed=True) for member in unused]

    def _object_members(self, old: list[_Member], new: dict[str, Any], depth: int) -> list[_Member]:
        space = self._space_before_member(old, depth)
        in_force = {member.key: member for member in old}  # of a repeated key, the last counts
        members = [replace(member, removed=member.key not in new) for member in old]
        for member, original in zip(members, old):
            if not member.removed and in_force[member.key] is original:
                member.value = self._rewrite(member.value, new[member.key], depth)
        for key, value in new.items():
            if key not in in_force:
                prefix = f"{space}{self._dump(key, depth)}: "
                members.append(_Member(prefix, key, self._dump(value, depth)))
        return members

    def _space_before_member(self, members: list[_Member], depth: int) -> str:
        """What goes before a new member, so that it is laid out like the last."""
        if not members:
            return self._new_line(depth)
        prefix = members[-1].prefix
        space = prefix[: _skip_space(prefix, 0)]
        if "\n" in space:
            return self._newline + space.rpartition("\n")[2]
        return space

    def _join(self, container: _Container, depth: int) -> str:
        still_to_come = sum(not member.removed for member in container.members)
        pieces = [container.opening]
        for member in container.members:
            if member.removed:
                pieces += [self._new_line(depth + 1) + one for one in jsonc.comments(member.text)]
                continue
            still_to_come -= 1
            comma = "," if still_to_come or container.has_trailing_comma else ""
            pieces.append(member.prefix + member.value + member.gap + comma + member.remark)
        pieces.append(container.closing)
        for index in range(1, len(pieces)):
            starts_line = pieces[index].startswith(("\r", "\n"))
            if not starts_line and _ends_in_line_comment(pieces[index - 1]):
                pieces[index] = self._new_line(depth) + pieces[index].lstrip(" ")
        return "".join(pieces)


def _value_of(text: str) -> Any:
    return json.loads(jsonc.to_json(text))


def _ends_in_line_comment(text: str) -> bool:
    return not jsonc.to_json(text + "0").endswith("0")


def _split(text: str) -> _Container:
    """Take the text of an object or an array apart."""
    plain = jsonc.to_json(text)
    start = _skip_remark(text, 1)
    container = _Container(text[:start])
    while plain[_skip_space(plain, start)] not in "]}":
        key = ""
        value_start = _skip_space(plain, start)
        if plain.startswith("{"):
            key, key_end = _decode_at(plain, value_start)
            colon = _skip_space(plain, key_end)
            value_start = _skip_space(plain, colon + 1)
        _, value_end = _decode_at(plain, value_start)
        member = _Member(text[start:value_start], key, text[value_start:value_end])
        separator = _skip_space_and_comments(text, value_end)
        container.has_trailing_comma = text[separator] == ","
        remark_start = value_end
        if text[separator] == ",":
            member.gap = text[value_end:separator]
            remark_start = separator + 1
        start = _skip_remark(text, remark_start)
        member.remark = text[remark_start:start]
        container.members.append(member)
    container.closing = text[start:]
    return container


def _skip_remark(text: str, position: int) -> int:
    """The end of the comments that follow on the same line; `position` if there are none."""
    while end := jsonc.comment_end(text, _skip_space(text, position, " \t")):
        position = end
    return position


def _skip_space_and_comments(text: str, position: int) -> int:
    while end := jsonc.comment_end(text, _skip_space(text, position)):
        position = end
    return _skip_space(text, position)


def _skip_space(text: str, position: int, space: str = jsonc.WHITESPACE) -> int:
    while position < len(text) and text[position] in space:
        position += 1
    return position
