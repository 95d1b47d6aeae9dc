"""One env file's variables, parsed by python-dotenv. Nothing in the file is executed."""

from __future__ import annotations

import io
import os
import re
from collections import ChainMap
from collections.abc import Iterator, Mapping

from dotenv.parser import Binding, parse_stream

MAX_FILE_BYTES = 256_000
MAX_VALUE_BYTES = 100_000  # Linux starts no program at all once a variable passes 128 KiB
MAX_BAD_LINES = 20

_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
_REFERENCE = re.compile(r"\$\{([A-Za-z_][A-Za-z0-9_]*)(?::-([^{}]*))?\}")
_UNDECODED_BYTE = re.compile("[\udc80-\udcff]")


class _UnusableFile(Exception):
    """Nothing of the file is loaded. The message is the end of a sentence about the file."""


def read(path: str, known: dict[str, str] | None = None) -> tuple[dict[str, str], list[str]]:
    """Return a file's variables, and a sentence for each problem. No sentence quotes the file.

    With `known`, `${NAME}` is filled in from the lines above it, else from `known`.
    """
    if not os.path.exists(path) or os.path.isdir(path):  # some call their virtualenv .env
        return {}, []
    try:
        values, bad_lines = _parse(_read_text(path), known)
    except OSError as error:
        return {}, [f"{path} cannot be read: {error.strerror}."]
    except _UnusableFile as error:
        return {}, [f"{path} {error}, so it is not loaded."]
    return values, [f"{path}, {problem}, so the line is skipped." for problem in bad_lines]


def as_written(path: str) -> dict[str, str]:
    """Each name in a file, with its value as it stands there: quotes and all, but no comment."""
    try:
        bindings = [binding for _, binding in _bindings(_read_text(path))]
    except (OSError, _UnusableFile):
        return {}
    written = {}
    for binding in bindings:
        if binding.key is not None:
            text = binding.original.string.partition("=")[2].strip()
            written[binding.key] = re.sub(r"\s+#[^'\"]*$", "", text)
    return written


def _read_text(path: str) -> str:
    if not os.path.isfile(path):  # a pipe would hang
        raise _UnusableFile("is not a regular file")
    if os.path.getsize(path) > MAX_FILE_BYTES:
        raise _UnusableFile(f"is over {MAX_FILE_BYTES // 1000} kB")
    with open(path, encoding="utf-8-sig", errors="surrogateescape") as file:
        text = file.read()
    if "\0" in text:
        raise _UnusableFile("is not saved as UTF-8 (is it UTF-16?)")
    return text


def _parse(text: str, known: dict[str, str] | None) -> tuple[dict[str, str], list[str]]:
    """The variables, and "line N: cause" for each bad line."""
    values: dict[str, str] = {}
    bad_lines: list[str] = []
    total_size = 0
    for line_number, binding in _bindings(text):
        value = binding.value or ""
        if known is not None and "${" in value and not _is_single_quoted(binding):
            value = _expand(value, ChainMap(values, known))
        total_size += len(value)
        if total_size > MAX_FILE_BYTES:
            raise _UnusableFile(f"expands to over {MAX_FILE_BYTES // 1000} kB")
        error = _line_error(binding, value)
        if error:
            bad_lines.append(f"line {line_number}: {error}")
        else:
            values[str(binding.key)] = value
        if len(bad_lines) > MAX_BAD_LINES:
            raise _UnusableFile(f"has over {MAX_BAD_LINES} bad lines")
    return values, bad_lines


def _bindings(text: str) -> Iterator[tuple[int, Binding]]:
    """Yield each assignment or bad line, with its line number.

    After an open quote the parser swallows good lines, so it is restarted on the next line.
    """
    lines = text.split("\n")
    lines_done = 0
    while True:
        for binding in parse_stream(io.StringIO("\n".join(lines[lines_done:]))):
            line_number = lines_done + _first_line_number(binding)
            if binding.error or binding.key is not None:
                yield line_number, binding
            if binding.error and "\n" in binding.original.string.strip():
                lines_done = line_number
                break
        else:
            return


def _first_line_number(binding: Binding) -> int:
    """The line that a binding's text starts on. The parser counts the blank lines above it too."""
    source = binding.original.string
    leading_space = source.removesuffix(source.lstrip())
    return binding.original.line + leading_space.count("\n")


def _line_error(binding: Binding, value: str) -> str:
    """Say why a line cannot be loaded. Empty if it can."""
    if _UNDECODED_BYTE.search(f"{binding.key}{binding.value}"):
        return "it is not saved as UTF-8"
    if binding.error and any(quote in binding.original.string for quote in "'\""):
        return "a quote is not closed, or text follows it"
    if binding.error or binding.value is None:
        return "it is not NAME=value"
    if not _NAME.fullmatch(str(binding.key)):
        return "a shell takes only letters, digits and _ in a name, and no digit first"
    if len(value.encode(errors="replace")) > MAX_VALUE_BYTES:
        return f"the value is over {MAX_VALUE_BYTES // 1000} kB"
    return ""


def _is_single_quoted(binding: Binding) -> bool:
    value_as_written = binding.original.string.partition("=")[2]
    return value_as_written.lstrip().startswith("'")


def _expand(value: str, known: Mapping[str, str]) -> str:
    """Fill in `${NAME}` and `${NAME:-default}`.

    A reference to an unknown name stays as written: it may be part of a password.
    """
    inserted = 0

    def replacement(reference: re.Match[str]) -> str:
        nonlocal inserted
        if inserted > MAX_VALUE_BYTES:  # the value is already too long to be loaded
            return ""
        name, default = reference.groups()
        text = known.get(name, reference[0])
        if default is not None and not known.get(name):
            text = default
        inserted += len(text)
        return text

    return _REFERENCE.sub(replacement, value)
