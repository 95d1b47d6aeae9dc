"""Linters' output as findings."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

_COMPILER_STYLE = re.compile(
    r"^(vet: )?((?:[A-Za-z]:)?[^:\n]+):(\d+)(?::\d+)*(?:: *| +)(.+)", re.MULTILINE
)
_TSC_STYLE = re.compile(r"^(\S.*?)\((\d+),\d+\): error (.+(?:\n +.+)?)", re.MULTILINE)
_STOPS_A_LINTER = re.compile(r"\[syntax\]|\[SC107[23]\]|^error(\[E\d+\])?: |^TS1\d{3}:|E999")


class Finding(NamedTuple):
    """A `fatal` one, such as a syntax error, keeps the linter from seeing others."""

    path: str
    line: int
    message: str
    fatal: bool = False


def compiler_style(output: str) -> Iterator[Finding]:
    """`file:line: message`, with or without a column."""
    for type_error, path, line, message in _COMPILER_STYLE.findall(output):
        fatal = bool(type_error or _STOPS_A_LINTER.search(message))
        yield Finding(path, int(line), message.strip(), fatal)


def mypy(output: str) -> Iterator[Finding]:
    """Its notes only explain an error."""
    for found in compiler_style(output):
        if found.message.startswith("error: "):
            message = found.message.removeprefix("error: ")
            yield found._replace(message=message, fatal="[syntax]" in message)


def shellcheck(output: str) -> Iterator[Finding]:
    for found in compiler_style(output):
        message = found.message.partition(": ")[2]
        yield found._replace(message=message, fatal=bool(_STOPS_A_LINTER.search(message)))


def tsc(output: str) -> Iterator[Finding]:
    for path, line, message in _TSC_STYLE.findall(output):
        yield Finding(path, int(line), message, bool(_STOPS_A_LINTER.search(message)))


def ruff(output: str) -> Iterator[Finding]:
    for found in _json_list(output):
        code = found["code"] or "invalid-syntax"
        fatal = code in ("invalid-syntax", "E999")
        row = (found["location"] or {}).get("row", 1)
        yield Finding(found["filename"], row, f"{found['message']} [{code}]", fatal)
    # Before 0.5, a syntax error was a finding only if the config selected E999.
    for path, line, message in re.findall(
        r"(?m)^error: Failed to parse (.+?):(\d+):\d+: (.+)", output
    ):
        yield Finding(path, int(line), f"{message} [invalid-syntax]", True)


def eslint(output: str) -> Iterator[Finding]:
    for file in _json_list(output):
        for found in file["messages"]:
            if "line" in found:  # the rest say that a file is ignored
                message = found["message"] + (f" [{found['ruleId']}]" if found["ruleId"] else "")
                yield Finding(file["filePath"], found["line"], message, bool(found.get("fatal")))


def _json_list(output: str) -> list[Any]:
    """A config file or a plugin may print before it, and warnings may follow."""
    start = re.search(r'^\[\s*\{\s*"', output, re.MULTILINE)
    try:
        return list(json.JSONDecoder().raw_decode(output, start.start())[0]) if start else []
    except ValueError:
        return []
