"""The files in a worktree that would be lost with it."""

from __future__ import annotations

import filecmp
import hashlib
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from common import repository
from recipes.engines import file_kinds
from recipes.engines.gitpython import Repo, paths
from recipes.engines.worktrees.records import Record


def uncommitted(worktree: Repo) -> list[str]:
    """Changed and untracked paths, with the edits that git was told to overlook."""
    options = ("--porcelain", "-z", "--no-renames", "--untracked-files=normal")
    found = [entry[3:] for entry in paths(worktree.git.status(*options))]
    for entry in paths(worktree.git.ls_files("-z", "-v", "--stage")):
        about, _, name = entry.partition("\t")
        flag, _, blob, _ = about.split()
        overlooked = flag != "H" and os.path.isfile(os.path.join(worktree.root, name))
        if overlooked and worktree.git.hash_object("--", name) != blob:
            found.append(name)
    return list(dict.fromkeys(found))


def has_submodules(worktree: Repo) -> bool:
    """Checked-out ones. Their history lives with the worktree, and would go with it."""
    entries = paths(worktree.git.ls_files("-z", "--stage"))
    links = [entry.partition("\t")[2] for entry in entries if entry.startswith("160000")]
    return os.path.isdir(os.path.join(worktree.git_dir, "modules")) or any(
        os.path.lexists(os.path.join(worktree.root, name, ".git")) for name in links
    )


def shared_links(worktree: Repo, main: str) -> list[str]:
    """Untracked links to the same path in the main checkout, such as a shared node_modules."""
    untracked = paths(worktree.git.ls_files("-z", "--others", "--exclude-standard"))
    return [
        name
        for name in untracked
        if os.path.islink(link := os.path.join(worktree.root, name))
        and os.path.realpath(link) == os.path.realpath(os.path.join(main, name))
    ]


def ignored_keepsakes(worktree: Repo) -> Iterator[str]:
    """Ignored files that no build makes again, and any repository among them.

    A folder named like build output is that only if git ignores it for itself. A tracked `bin/`
    may hold a local script, and an ignored `data/` a `target/` of labels.
    """
    options = ("--others", "--ignored", "--exclude-standard", "--directory")
    entries = paths(worktree.git.ls_files("-z", *options))
    folders = {entry[:-1] for entry in entries if entry.endswith("/")}
    builds = {name for name in folders if file_kinds.is_rebuildable(Path(name).name)}
    above = "\0"
    for entry in entries:
        if not entry.startswith(above):  # git may list a folder, and then what is in it
            above = entry if entry.endswith("/") else above
            yield from _keepsakes(worktree.root, entry.rstrip("/"), builds)


def _keepsakes(root: str, name: str, builds: set[str], in_build: bool = False) -> Iterator[str]:
    path = Path(root, name)
    if path.is_symlink():
        return
    if not path.is_dir():
        judged = name if in_build or file_kinds.cache_in(name) else path.name
        if path.is_file() and not file_kinds.is_rebuildable(judged):
            yield name
    elif repository.git_dir(str(path)):
        yield f"{name}/"
    elif path.name not in file_kinds.PACKAGE_FOLDERS:
        inside = sorted(os.listdir(path))
        if any(mark in inside for mark in file_kinds.TOOL_FOLDER_MARKERS):
            inside = ["src"] if "pyvenv.cfg" in inside else []  # where `pip install -e` clones to
        for child in inside:
            yield from _keepsakes(root, f"{name}/{child}", builds, in_build or name in builds)


def irreplaceable(worktree: Repo, main: str, record: Record) -> Iterator[str]:
    """The keepsakes that are neither in the main checkout, nor as Hookbook left them."""
    source = record.source or main
    for name in ignored_keepsakes(worktree):
        own, original = os.path.join(worktree.root, name), os.path.join(source, name)
        if name in record.copied and not os.path.isfile(original):
            yield name  # the copy is the last one
        elif not _same(own, original):
            left = [made[name] for made in (record.built, record.copied) if name in made]
            if not left or _digest(own) not in left:
                yield name


def digests(root: str, names: Iterable[str]) -> dict[str, str]:
    return {name: _digest(os.path.join(root, name)) for name in names if not name.endswith("/")}


def _same(own: str, original: str) -> bool:
    """A link in the main checkout that leads here is no second copy."""
    if not os.path.isfile(original) or os.path.realpath(original) == os.path.realpath(own):
        return False
    return filecmp.cmp(own, original, shallow=False)


def _digest(path: str) -> str:
    digest = hashlib.sha256()
    with open(path, "rb") as file:
        while piece := file.read(1 << 20):
            digest.update(piece)
    return digest.hexdigest()
