"""Turning a copy of the session's start into today's tree without some authors' changes."""

from __future__ import annotations

import sys
from typing import NamedTuple

from common.context import Context
from common.file_tree import FileTree
from recipes.engines.changes import lines, locations, queries, steps
from recipes.engines.changes.contents import Contents
from recipes.engines.changes.steps import Delta
from recipes.engines.changes.versions import ABSENT
from recipes.engines.test_gate.session_changes import SessionChanges

#: The authors that are surely not this session's agent: the person, and other sessions.
OTHERS = (steps.PERSON, steps.OTHER)


class Without(NamedTuple):
    """The changes that a copy lacks: those of these `authors`, recorded after a `time.time()`."""

    authors: tuple[str, ...]
    since: float = 0


def lay_over(folder: str, without: Without, changes: SessionChanges, context: Context) -> None:
    """Bring a copy of the initial tree up to date, then take changes back. Raises OSError.

    A change stays if a later one of another author is in the same lines, or its copy is gone.
    """
    root = locations.outermost(changes.root)
    copy = FileTree(folder)
    paths = [delta.path for delta in changes.edits_by((*steps.IN_AGENTS_BATCH, *OTHERS), 0)]
    written = changes.written_after(queries.start_time(context))
    paths += [locations.relative(root, file) for file in written]
    _copy_files(list(dict.fromkeys(paths)), FileTree(root), copy)
    unwanted = changes.edits_by(without.authors, without.since)
    contents = Contents(root, context.project.trusts)
    contents.expect(
        (delta.path, side) for delta in unwanted for side in (delta.before, delta.after)
    )
    for delta in unwanted:
        _take_back(delta, FileTree(folder), contents)


def _copy_files(paths: list[str], source: FileTree, copy: FileTree) -> None:
    """Deletions go first, as a folder may have taken the place of a file."""
    present = {path: info for path in paths if (info := source.stat(path))}
    for path in paths:
        if path not in present and copy.stat(path):
            copy.remove(path)
    for path, info in present.items():
        data = source.read(path, info, sys.maxsize)
        if data is None:
            raise OSError(f"{path} cannot be read")
        copy.write(path, data, info.st_mode)


def _take_back(delta: Delta, copy: FileTree, contents: Contents) -> None:
    info = copy.stat(delta.path)
    present = copy.read(delta.path, info, sys.maxsize) if info else None
    before = contents.read(delta.path, delta.before)
    after = contents.read(delta.path, delta.after)
    if present != after:
        if present is None or before is None or after is None:
            return
        before = lines.revert(present, before, after)
    if before is not None:
        copy.write(delta.path, before, delta.before.mode)
    elif delta.before is ABSENT and info:
        copy.remove(delta.path)
