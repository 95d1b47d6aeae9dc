"""Comparing and spelling paths."""

from __future__ import annotations

import os


def slashed(path: str) -> str:
    """The path with `/` between its names, on Windows too."""
    return path.replace(os.sep, "/")


def is_within(path: str, folder: str, *, ignore_case: bool = False) -> bool:
    """Whether a normalised path is the folder or lies below it. Either separator will do."""
    path = slashed(path)
    folder = slashed(folder)
    if ignore_case:
        path = path.lower()
        folder = folder.lower()
    return path == folder or path.startswith(folder.rstrip("/") + "/")
