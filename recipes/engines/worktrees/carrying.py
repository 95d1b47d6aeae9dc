"""What a new worktree gets that git does not check out."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterable
from pathlib import Path

from common.paths import is_within
from recipes.engines import file_kinds
from recipes.engines.gitpython import Repo, paths

INCLUDE_FILE = ".worktreeinclude"


def copy_included(source: Repo, target: str) -> list[str]:
    """Copy the ignored files that .worktreeinclude names. Nothing is overwritten."""
    patterns = Path(source.root, INCLUDE_FILE)
    if not patterns.is_file():
        return []
    others = ("-z", "--others", "--ignored")
    ignored = paths(source.git.ls_files(*others, "--exclude-standard", "--directory"))
    # `.env` does not mean the ones in node_modules, unless a pattern names that folder.
    text = os.fsdecode(patterns.read_bytes())
    passed_over = [
        f":(exclude,literal){entry}"
        for entry in ignored
        if entry.endswith("/") and file_kinds.is_rebuildable(entry) and Path(entry).name not in text
        if Path(entry).name != "__pycache__"  # too many for a command line, and they hold nothing
    ]
    named = paths(source.git.ls_files(*others, f"--exclude-from={patterns}", "--", *passed_over))
    copied, all_ignored = [], set(ignored)
    for name in named:
        origin = Path(source.root, name)
        folders = (f"{folder.as_posix()}/" for folder in Path(name).parents)
        wanted = not all_ignored.isdisjoint([name, *folders])
        if wanted and origin.is_file() and not origin.is_symlink() and _make_room(target, name):
            shutil.copy2(origin, Path(target, name))
            copied.append(name)
    return copied


def link_folders(source: str, target: str, names: Iterable[object]) -> None:
    """The client's `worktree.symlinkDirectories`."""
    for name in map(str, names):
        origin = os.path.normpath(os.path.join(source, name))
        if not os.path.isabs(name) and os.path.isdir(origin) and _make_room(target, name):
            try:
                os.symlink(origin, os.path.normpath(os.path.join(target, name)), True)
            except OSError:  # on Windows it takes a privilege, and the client goes on too
                continue


def _make_room(target: str, name: str) -> bool:
    """False if something is there, or a checked-out link would lead out of the worktree."""
    place = os.path.normpath(os.path.join(target, name))
    if os.path.lexists(place) or not is_within(os.path.realpath(place), target):
        return False
    try:
        os.makedirs(os.path.dirname(place), exist_ok=True)
    except (FileExistsError, NotADirectoryError):  # on this branch the folder is a file
        return False
    return True
