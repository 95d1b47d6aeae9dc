"""Reading a JSON file that a person edits: config, and the client's settings."""

from __future__ import annotations

import os

from common import fastjson

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

MAX_BYTES = 1_000_000
_UTF8_BOM = b"\xef\xbb\xbf"


class BadFile(Exception):
    """A file cannot be used. The message names it, the line if there is one, and the cause."""


def read(path: str) -> dict[str, Any]:
    """The object in the file. A missing or blank file is an empty one. Raises BadFile."""
    if not os.path.exists(path):
        return {}
    if not os.path.isfile(path):
        raise BadFile(f"{path} is not a file")
    try:
        with open(path, "rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise BadFile(f"{path} cannot be read: {error.strerror}") from None
    if len(data) > MAX_BYTES:
        raise BadFile(f"{path} is over {MAX_BYTES // 1_000_000} MB")
    if not data.removeprefix(_UTF8_BOM).strip():
        return {}
    try:
        document = fastjson.loads(data)
    except (ValueError, RecursionError) as error:
        raise BadFile(f"{path}, {_describe_error(error)}") from None
    if not isinstance(document, dict):
        raise BadFile(f"{path}, line 1: it must hold one JSON object, in braces")
    return document


def _describe_error(error: Exception) -> str:
    """The line and the cause of a parse error, in plain words for the usual mistakes."""
    import json

    if isinstance(error, UnicodeDecodeError):
        line = error.object.count(b"\n", 0, error.start) + 1
        return f"line {line}: it is not saved as UTF-8"
    if not isinstance(error, json.JSONDecodeError):
        return f"line 1: {error}"
    before = error.doc[: error.pos].rstrip()
    after = error.doc[error.pos :]
    if "trailing comma" in error.msg:  # Python 3.13 and later say so themselves
        return f"line {error.lineno}: JSON allows no trailing comma"
    if before.endswith(",") and after.startswith(("}", "]")):
        line = before.count("\n") + 1
        return f"line {line}: JSON allows no trailing comma"
    if after.startswith(("//", "/*", "#")):
        return f"line {error.lineno}: JSON allows no comments"
    if after.startswith("```"):
        return f"line {error.lineno}: take out the Markdown fence (```)"
    if after.startswith(("'", "“", "”", "‘")):
        return f'line {error.lineno}: JSON needs straight double quotes (")'
    return f"line {error.lineno}: {error.msg.removesuffix(' at')} (column {error.colno})"
