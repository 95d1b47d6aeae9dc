"""Parsing what linters print."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

_COMPILER_STYLE = re.compile(
    r"^(vet: )?((?:[A-Za-z]:)?[^:\n]+):(\d+)(?::\d+)*(?:: *| +)(.+)", re.MULTILINE
)
_TSC_STYLE = re.compile(r"^(\S.*?)\((\d+),\d+\): error (.+(?:\n +.+)?)", re.MULTILINE)
_RUFF_PARSE_ERROR = re.compile(r"^error: Failed to parse (.+?):(\d+):\d+: (.+)", re.MULTILINE)
_FATAL = re.compile(r"\[syntax\]|\[SC107[23]\]|^error(\[E\d+\])?: |^TS1\d{3}:|E999")


class TextPosition(NamedTuple):
    """A place in a text. Both count from 0, and the column counts characters."""

    line: int
    column: int


class Replacement(NamedTuple):
    """A part of a fix: `text` takes the place of what lies between the two positions."""

    start: TextPosition
    end: TextPosition
    text: str


class LintFinding(NamedTuple):
    """One thing that a linter found, on a line that counts from 1.

    A `fatal` one, such as a syntax error, keeps the linter from seeing others. `linter` is filled
    in by whoever ran it. `fix` is the linter's own, if it has one that it calls safe.
    """

    path: str
    line: int
    message: str
    fatal: bool = False
    linter: str = ""
    fix: tuple[Replacement, ...] = ()


def parse_compiler_style(output: str) -> Iterator[LintFinding]:
    """The lines of the form `file:line: message`, with or without a column."""
    for go_type_error, path, line, message in _COMPILER_STYLE.findall(output):
        fatal = bool(go_type_error) or _is_fatal(message)
        yield LintFinding(path, int(line), message.strip(), fatal)


def parse_mypy(output: str) -> Iterator[LintFinding]:
    """mypy's errors. Its notes only explain them."""
    for finding in parse_compiler_style(output):
        if finding.message.startswith("error: "):
            message = finding.message.removeprefix("error: ")
            yield finding._replace(message=message, fatal="[syntax]" in message)


def parse_shellcheck(output: str) -> Iterator[LintFinding]:
    """shellcheck's gcc format, without the severity that each message starts with."""
    for finding in parse_compiler_style(output):
        _severity, _, message = finding.message.partition(": ")
        yield finding._replace(message=message, fatal=_is_fatal(message))


def parse_tsc(output: str) -> Iterator[LintFinding]:
    """tsc's errors, each with the first line of its explanation."""
    for path, line, message in _TSC_STYLE.findall(output):
        yield LintFinding(path, int(line), message, _is_fatal(message))


def parse_ruff(output: str) -> Iterator[LintFinding]:
    """ruff's JSON, and the syntax errors that it prints beside that."""
    for entry in _json_list(output):
        code = entry["code"] or "invalid-syntax"
        line = (entry["location"] or {}).get("row", 1)
        fatal = code in ("invalid-syntax", "E999")
        message = f"{entry['message']} [{code}]"
        yield LintFinding(entry["filename"], line, message, fatal, fix=_ruff_fix(entry.get("fix")))
    # Before 0.5, a syntax error was a finding only if the config selected E999.
    for path, line, message in _RUFF_PARSE_ERROR.findall(output):
        yield LintFinding(path, int(line), f"{message} [invalid-syntax]", fatal=True)


def parse_eslint(output: str) -> Iterator[LintFinding]:
    """eslint's JSON."""
    for file in _json_list(output):
        for entry in file["messages"]:
            if "line" not in entry:  # it says that the file is ignored
                continue
            message = entry["message"]
            if entry["ruleId"]:
                message += f" [{entry['ruleId']}]"
            fix = _eslint_fix(entry.get("fix"), file.get("source"))
            fatal = bool(entry.get("fatal"))
            yield LintFinding(file["filePath"], entry["line"], message, fatal, fix=fix)


def _ruff_fix(fix: dict[str, Any] | None) -> tuple[Replacement, ...]:
    if not fix or fix.get("applicability") != "safe":
        return ()
    replacements = []
    for edit in fix["edits"]:
        start = TextPosition(edit["location"]["row"] - 1, edit["location"]["column"] - 1)
        end = TextPosition(edit["end_location"]["row"] - 1, edit["end_location"]["column"] - 1)
        replacements.append(Replacement(start, end, edit["content"] or ""))
    return tuple(replacements)


def _eslint_fix(fix: dict[str, Any] | None, source: str | None) -> tuple[Replacement, ...]:
    """eslint's fixes are all meant to be safe; the others are its "suggestions"."""
    if not fix or source is None or fix["range"][0] < 0:  # below 0 is the BOM
        return ()
    start, end = (_position_at(offset, source) for offset in fix["range"])
    return (Replacement(start, end, fix["text"]),)


def _position_at(utf16_offset: int, source: str) -> TextPosition:
    units = source.removeprefix("\ufeff").encode("utf-16-le", "replace")
    lines = re.split(r"\r\n|\r|\n", units[: 2 * utf16_offset].decode("utf-16-le", "replace"))
    return TextPosition(len(lines) - 1, len(lines[-1]))


def _is_fatal(message: str) -> bool:
    return _FATAL.search(message) is not None


def _json_list(output: str) -> list[Any]:
    """The list of objects in the output. A plugin may print before it, and warnings may follow."""
    start = re.search(r'^\[\s*\{\s*"', output, re.MULTILINE)
    if not start:
        return []
    try:
        entries, _ = json.JSONDecoder().raw_decode(output, start.start())
    except ValueError:
        return []
    return list(entries)
