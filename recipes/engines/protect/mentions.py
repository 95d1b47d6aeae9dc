"""The files that a prompt attaches with `@`. The client reads them without calling a tool."""

from __future__ import annotations

import os

_MAX_MENTIONS = 50
_PUNCTUATION = ".,;:!?)]}'\"`"


def mentioned_files(prompt: str, cwd: str) -> list[str]:
    """The existing files of `@path`, `@"path with spaces"` and `@path#L1-5`."""
    pieces = prompt.encode(errors="replace").decode().split("@")
    paths = []
    for before, after in zip(pieces, pieces[1:]):
        is_inside_word = before[-1:].isascii() and before[-1:].isalnum()
        if not is_inside_word:
            paths += _existing(_possible_names(after), cwd)
    return list(dict.fromkeys(paths))[:_MAX_MENTIONS]


def _possible_names(text: str) -> list[str]:
    """What the text after an `@` may name. The end of a sentence is no part of a file's name."""
    if text.startswith('"'):
        name = text[1:].partition('"')[0]
    else:
        name = text.replace("\n", " ").replace("\t", " ").partition(" ")[0]
    return [name, name.partition("#")[0], name.rstrip(_PUNCTUATION)]


def _existing(names: list[str], cwd: str) -> list[str]:
    paths = [os.path.join(cwd, os.path.expanduser(name)) for name in names if "\0" not in name]
    return list(filter(os.path.isfile, paths))[:1]
