"""A scratch copy of the project as it was before some edits, for a linter to compare with."""

from __future__ import annotations

import os
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from common.paths import is_within
from recipes.engines import file_kinds
from recipes.engines.toolchain import locate
from recipes.engines.toolchain.edits import Edit

MAX_FILES = 20_000
MAX_BYTES = 200_000_000
_LARGE_FILE = 10_000_000


@contextmanager
def earlier_tree(root: str, folder: str, edits: Sequence[Edit]) -> Iterator[str]:
    """The copy's top. Raises OSError if it would be too large, or cannot be made.

    The sources in `folder` are copied, as some tools do not follow links. All else is linked.
    """
    replaced = {path for edit in edits for path in (edit.path, edit.origin)}
    parents = {folder, *map(os.path.dirname, replaced)}
    real = {above for parent in parents for above in locate.folders_up(parent, root)}
    with tempfile.TemporaryDirectory(prefix="hookbook-") as scratch:
        top = os.path.join(os.path.realpath(scratch), os.path.basename(root))
        for parent in real:  # first, so that no earlier content is ever written through a link
            os.makedirs(top + parent[len(root) :], exist_ok=True)
        for edit in edits:
            if edit.before is not None:
                with open(top + edit.origin[len(root) :], "wb") as file:
                    file.write(edit.before)
        pending = [parent for parent in real if os.path.isdir(parent)]
        files = size = 0
        while pending:
            for entry in list(os.scandir(pending.pop())):
                if entry.path in replaced or entry.path in real or entry.name == ".git":
                    continue
                copy = top + entry.path[len(root) :]
                if entry.is_symlink():
                    os.symlink(os.readlink(entry.path), copy)
                elif _is_left_out(entry):
                    continue
                elif not is_within(entry.path, folder) or not _is_source(entry):
                    os.symlink(entry.path, copy, entry.is_dir())
                elif entry.is_dir():
                    os.mkdir(copy)
                    pending.append(entry.path)
                else:
                    shutil.copy(entry.path, copy)
                    size += entry.stat().st_size
                files += 1
                if files > MAX_FILES or size > MAX_BYTES:
                    raise OSError("the project is too large to copy")
        yield top


def _is_left_out(entry: os.DirEntry[str]) -> bool:
    """Through a link, a build in the copy would overwrite the project's own results."""
    if entry.is_dir():
        cache = entry.name == "__pycache__" or _holds(entry, "CACHEDIR.TAG")
        return cache and not _holds(entry, "pyvenv.cfg")
    return not entry.is_file() or entry.stat().st_size > _LARGE_FILE


def _is_source(entry: os.DirEntry[str]) -> bool:
    if not entry.is_dir():
        return not file_kinds.is_secret(entry.path)
    installed = entry.name == "node_modules" or _holds(entry, "pyvenv.cfg") or _holds(entry, ".git")
    return not installed and not entry.name.startswith(".")


def _holds(entry: os.DirEntry[str], name: str) -> bool:
    return os.path.exists(os.path.join(entry.path, name))
