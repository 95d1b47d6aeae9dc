"""The project's pinned notes: `.claude/notes.md`."""

from __future__ import annotations

import os

from common.project import Project

_MAX_CHARACTERS = 30_000


def find(project: Project) -> str:
    """The path of this tree's notes, else of the session's own; or nothing.

    An untrusted repository supplies none.
    """
    folders = []
    if project.root == project.session_root:
        folders.append(project.launch_dir)
    if project.trusted:
        folders += [project.root, project.main]
    folders += [project.launch_dir, project.session_root]
    for folder in folders:
        path = os.path.join(folder, ".claude", "notes.md")
        if os.path.isfile(path):
            return path
    return ""


def read(path: str) -> str:
    """The start of the notes. Raises OSError, or UnicodeDecodeError if they are not UTF-8."""
    with open(path, encoding="utf-8-sig") as file:
        return file.read(_MAX_CHARACTERS)
