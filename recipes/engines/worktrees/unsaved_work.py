"""The files in a worktree that would be lost with it. Paths are relative to its top, with `/`."""

from __future__ import annotations

import filecmp
import hashlib
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from common import git, repository
from recipes.engines import file_kinds
from recipes.engines.gitpython import DEFAULT_TIMEOUT, Repo
from recipes.engines.worktrees.worktree_registry import WorktreeRecord

_SUBMODULE_MODE = "160000"
_ORDINARY_ENTRY = "H"  # in `git ls-files -v`: neither assume-unchanged nor skip-worktree
_READ_BYTES = 1 << 20


def uncommitted_paths(worktree: Repo) -> list[str]:
    """The changed and untracked paths, with the edits that git was told to overlook.

    In an untrusted repository git does not look inside submodules, so ask `has_submodules` too.
    """
    status = git.status(
        worktree.root, untracked="normal", trusted=worktree.trusted, timeout=DEFAULT_TIMEOUT
    )
    paths = [entry.path for entry in status.entries]
    paths += _hidden_edits(worktree)
    return list(dict.fromkeys(paths))


def _hidden_edits(worktree: Repo) -> Iterator[str]:
    """The files under `--assume-unchanged` or `--skip-worktree` that differ from the index."""
    for entry in worktree.list_files("-v", "--stage"):
        fields, _, name = entry.partition("\t")
        tag, _mode, blob_id, _stage = fields.split()
        if tag == _ORDINARY_ENTRY or not os.path.isfile(os.path.join(worktree.root, name)):
            continue
        if worktree.git.hash_object("--", name) != blob_id:
            yield name


def has_submodules(worktree: Repo) -> bool:
    """Whether any is checked out. Its history lives with the worktree, and would go with it."""
    if os.path.isdir(os.path.join(worktree.git_dir, "modules")):
        return True
    for entry in worktree.list_files("--stage"):
        name = entry.partition("\t")[2]
        is_submodule = entry.startswith(_SUBMODULE_MODE)
        if is_submodule and os.path.lexists(os.path.join(worktree.root, name, ".git")):
            return True
    return False


def links_to_main(worktree: Repo, main: str) -> list[str]:
    """The untracked links to the same path in the main checkout, such as a shared node_modules."""
    links = []
    for name in worktree.list_files("--others", "--exclude-standard"):
        path = os.path.join(worktree.root, name)
        if os.path.islink(path) and _is_same_path(path, os.path.join(main, name)):
            links.append(name)
    return links


def irreplaceable_files(worktree: Repo, main: str, record: WorktreeRecord) -> Iterator[str]:
    """The `unrebuildable_files` that are neither in the main checkout nor as Hookbook left them."""
    source = record.source or main
    for name in unrebuildable_files(worktree):
        path = os.path.join(worktree.root, name)
        original = os.path.join(source, name)
        if _is_copy_of(path, original):
            continue
        is_last_copy = name in record.copied and not os.path.isfile(original)
        if is_last_copy or not _is_as_left(path, name, record):
            yield name


def _is_copy_of(path: str, original: str) -> bool:
    """Whether `original` is another file with the same bytes. A link that leads here is not."""
    if not os.path.isfile(original) or _is_same_path(path, original):
        return False
    return filecmp.cmp(path, original, shallow=False)


def _is_as_left(path: str, name: str, record: WorktreeRecord) -> bool:
    """Whether a file is unchanged since Hookbook copied it, or the setup command wrote it."""
    recorded = [digests[name] for digests in (record.built, record.copied) if name in digests]
    return bool(recorded) and _digest(path) in recorded


def _is_same_path(one: str, other: str) -> bool:
    return os.path.realpath(one) == os.path.realpath(other)


def unrebuildable_files(worktree: Repo) -> Iterator[str]:
    """The ignored files that no build makes again, and any ignored repository, as `name/`.

    A folder named like build output is that only if git ignores it for itself. A tracked `bin/`
    may hold a local script, and an ignored `data/` a `target/` of labels.
    """
    entries = worktree.list_files("--others", "--ignored", "--exclude-standard", "--directory")
    folders = [entry.removesuffix("/") for entry in entries if entry.endswith("/")]
    build_folders = {name for name in folders if file_kinds.is_rebuildable(Path(name).name)}
    for entry in _outermost(entries):
        yield from _search(worktree.root, entry.rstrip("/"), build_folders, in_build=False)


def _outermost(entries: list[str]) -> Iterator[str]:
    """The sorted entries that lie in no other. git may list a folder, and then what is in it."""
    folder = None
    for entry in entries:
        if folder is not None and entry.startswith(folder):
            continue
        if entry.endswith("/"):
            folder = entry
        yield entry


def _search(root: str, name: str, build_folders: set[str], *, in_build: bool) -> Iterator[str]:
    """Yield what cannot be rebuilt at or below one ignored path."""
    path = Path(root, name)
    if path.is_symlink():
        return
    if path.is_file():
        if not _is_rebuildable_file(name, in_build=in_build):
            yield name
    elif repository.git_dir(str(path)):
        yield f"{name}/"
    elif path.is_dir():
        in_build = in_build or name in build_folders
        for child in _children_to_search(path):
            yield from _search(root, f"{name}/{child}", build_folders, in_build=in_build)


def _is_rebuildable_file(name: str, *, in_build: bool) -> bool:
    """Judge a file by its whole path in a build folder or a cache, and elsewhere by its name."""
    if in_build or file_kinds.cache_in(name):
        return file_kinds.is_rebuildable(name)
    return file_kinds.is_rebuildable(Path(name).name)


def _children_to_search(folder: Path) -> list[str]:
    """The names in a folder, unless a tool has filled it."""
    if folder.name in file_kinds.PACKAGE_FOLDERS:
        return []
    children = sorted(os.listdir(folder))
    if "pyvenv.cfg" in children:
        return ["src"]  # where `pip install -e` clones to
    if any(marker in children for marker in file_kinds.TOOL_FOLDER_MARKERS):
        return []
    return children


def file_digests(root: str, names: Iterable[str]) -> dict[str, str]:
    """The SHA-256 of each file. Folders, whose names end in `/`, are left out."""
    return {name: _digest(os.path.join(root, name)) for name in names if not name.endswith("/")}


def _digest(path: str) -> str:
    digest = hashlib.sha256()
    with open(path, "rb") as file:
        while chunk := file.read(_READ_BYTES):
            digest.update(chunk)
    return digest.hexdigest()
