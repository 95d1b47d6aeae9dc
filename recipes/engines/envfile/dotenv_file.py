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
_NOT_UTF8 = re.compile("[\udc80-\udcff]")


def read(path: str, known: dict[str, str] | None = None) -> tuple[dict[str, str], list[str]]:
    """The variables, and what could not be loaded, in words that hold nothing of the file.

    With `known`, `${NAME}` is filled in from the lines above it, else from `known`.
    """
    if not os.path.exists(path) or os.path.isdir(path):  # some call their virtualenv .env
        return {}, []
    if not os.path.isfile(path):  # a pipe would hang
        return {}, [f"{path} is not a regular file, so it is not loaded."]
    try:
        if os.path.getsize(path) > MAX_FILE_BYTES:
            return {}, [f"{path} is over {MAX_FILE_BYTES // 1000} kB, so it is not loaded."]
        with open(path, encoding="utf-8-sig", errors="surrogateescape") as file:
            text = file.read()
    except OSError as error:
        return {}, [f"{path} cannot be read: {error.strerror}."]
    if "\0" in text:
        return {}, [f"{path} is not saved as UTF-8 (is it UTF-16?), so it is not loaded."]
    values: dict[str, str] = {}
    problems: list[str] = []
    room = MAX_FILE_BYTES
    for line, binding in _bindings(text):
        value = binding.value or ""
        if known is not None and "${" in value and not _single_quoted(binding):
            value = _expand(value, ChainMap(values, known))
        room -= len(value)
        if room < 0:
            return {}, [f"{path} expands to over {MAX_FILE_BYTES // 1000} kB, so it is not loaded."]
        fault = _fault(binding, value)
        if not fault:
            values[str(binding.key)] = value
        elif len(problems) < MAX_BAD_LINES:
            problems.append(f"{path}, line {line}: {fault}, so the line is skipped.")
        else:
            return {}, [f"{path} has over {MAX_BAD_LINES} bad lines, so it is not loaded."]
    return values, problems


def _bindings(text: str) -> Iterator[tuple[int, Binding]]:
    """Each assignment or bad line, with its line number."""
    lines, skipped = text.split("\n"), 0
    while True:
        for binding in parse_stream(io.StringIO("\n".join(lines[skipped:]))):
            source = binding.original.string
            blank = source[: len(source) - len(source.lstrip())].count("\n")
            line = skipped + binding.original.line + blank
            if binding.error or binding.key is not None:
                yield line, binding
            if binding.error and "\n" in source.strip():  # an open quote swallowed good lines
                skipped = line
                break
        else:
            return


def _fault(binding: Binding, value: str) -> str:
    if _NOT_UTF8.search(f"{binding.key}{binding.value}"):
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


def _single_quoted(binding: Binding) -> bool:
    return binding.original.string.partition("=")[2].lstrip().startswith("'")


def _expand(value: str, known: Mapping[str, str]) -> str:
    """A reference to nothing stays as written: it may be part of a password."""
    room = MAX_VALUE_BYTES

    def fill(reference: re.Match[str]) -> str:
        nonlocal room
        name, default = reference.groups()
        text = known.get(name, reference[0]) if default is None else known.get(name) or default
        if room < 0:  # already too long to be loaded
            return ""
        room -= len(text)
        return text

    return _REFERENCE.sub(fill, value)
