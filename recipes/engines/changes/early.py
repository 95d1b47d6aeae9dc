"""Copies taken just before a call, without git, of what the person saved since the last look.

Without them that save would go down with the agent's change, or be taken for a part of it.
"""

from __future__ import annotations

import os

from recipes.engines import file_kinds
from recipes.engines.changes import locations
from recipes.engines.changes.limits import MB, Limits
from recipes.engines.changes.snapshot import CLOCK_LAG, Snapshot
from recipes.engines.changes.versions import ABSENT, Copies, Tree, changed_at, uncopied

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from common.context import Context

MOST_SWEPT = 5_000
MOST_COPIES = 1_000
_MOST_BYTES = 50 * MB


def copies(context: Context, mark: dict[str, Any], named: list[str]) -> dict[str, list[Any]]:
    """{file: [its version, when it last changed]}.

    A save that cannot be copied is noted too, or undo would pass an older state off as it.
    """
    limits = Limits(context.config, context.recipe.name)
    edits, room = "edits" in mark, _MOST_BYTES
    held: dict[str, list[Any]] = {}
    for root in mark["roots"]:
        tree, store = Tree(root), Copies(root)
        files = [file for file in named if locations.root_of(file, context.project.root) == root]
        since = 0
        if not edits:
            snapshot = Snapshot.load(root, context.event.session_id)
            since = snapshot.looked - CLOCK_LAG
            files += _saved_since(since, snapshot, list(filter(os.path.isdir, files)))
        for file in dict.fromkeys(files):
            path = locations.relative(root, file)
            info = tree.stat(path)
            if info is None:
                held.update({file: [str(ABSENT), 0]} if edits else {})
            elif edits or not file_kinds.cache_in(path):
                saved = changed_at(info) >= since
                allowed = limits.for_undo or not file_kinds.is_secret(path)
                fits = edits or (room > 0 and len(held) < MOST_COPIES)
                largest = limits.file_bytes if saved else MB
                data = tree.read(path, info, largest) if allowed and fits else None
                built = file_kinds.is_rebuildable(path) and (data is None or b"\0" in data)
                if edits or (not built and (saved or data is not None)):
                    version = uncopied(info) if data is None else store.keep(data, info.st_mode)
                    held[file] = [str(version), changed_at(info)]
                    room -= len(data or b"")
    return held


def _saved_since(since: int, snapshot: Snapshot, named: list[str]) -> Iterator[str]:
    """The likeliest first: dirty files, named folders, dirty files' folders, all the rest."""
    if not snapshot.heads:  # outside git, only files that a call names are recorded
        return
    root, tree, left = snapshot.root, Tree(snapshot.root), MOST_SWEPT
    known = list(snapshot.files)[-MOST_SWEPT:]
    for path in known:
        info = tree.stat(path)
        if info and changed_at(info) >= since:
            yield locations.absolute(root, path)
    skipped = {locations.absolute(root, path).rstrip(os.sep) for path in snapshot.unseen}
    busy = filter(tree.is_real_folder, dict.fromkeys(path.rpartition("/")[0] for path in known))
    pending = [root, *(locations.absolute(root, folder) for folder in busy if folder), *named]
    while pending and left > 0:
        folder = pending.pop()
        nested = folder != root and os.path.lexists(os.path.join(folder, ".git"))
        if folder in skipped or (nested and locations.outermost(folder) != root):
            continue
        skipped.add(folder)
        try:
            for entry in os.scandir(folder):
                left -= 1
                if left < 0:
                    return
                if entry.name == ".git" or entry.path in skipped:
                    continue
                if entry.is_dir(follow_symlinks=False):
                    pending += [] if file_kinds.cache_in(f"{entry.name}/") else [entry.path]
                elif changed_at(entry.stat(follow_symlinks=False)) >= since:
                    yield entry.path
        except OSError:
            continue
