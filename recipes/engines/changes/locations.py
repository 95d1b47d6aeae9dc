"""Which tree a file belongs to, and where that tree's record is kept."""

from __future__ import annotations

import os

from common import repository, state
from common.paths import is_within

FOLDER = ("changes", "v1")


def project_folder(root: str) -> str:
    return state.path(*FOLDER, state.safe_name(root))


def session_name(session_id: str) -> str:
    """A name that can stand in for the id anywhere in the record."""
    name = state.safe_name(session_id)
    return name if name == session_id else state.digest(name.encode())


def sessions(root: str) -> list[str]:
    """Those that have a record of the tree, the latest first."""
    folder = os.path.join(project_folder(root), "sessions")
    names = os.listdir(folder) if os.path.isdir(folder) else []
    found = [name.removesuffix(".json") for name in names if name.endswith(".json")]
    return sorted(found, key=lambda name: -os.path.getmtime(snapshot_file(root, name)))


def snapshot_file(root: str, session_id: str) -> str:
    return os.path.join(project_folder(root), "sessions", f"{session_name(session_id)}.json")


def calls_folder(session_id: str) -> str:
    return state.path(*FOLDER, "calls", session_name(session_id))


def outermost(root: str) -> str:
    """A submodule's files are recorded with those of its superproject."""
    outer = repository.find_root(os.path.dirname(root))
    if outer is None or outer == root or not _has_submodule(outer, relative(outer, root)):
        return root
    return outermost(outer)


def _has_submodule(root: str, path: str) -> bool:
    listing = os.path.join(root, ".gitmodules")
    if not os.path.isfile(listing):
        return False
    with open(listing, "rb") as file:
        settings = (line.partition("=") for line in os.fsdecode(file.read(1 << 20)).splitlines())
    return any(key.strip() == "path" and value.strip(' \t"') == path for key, _, value in settings)


def root_of(file: str, plain_root: str) -> str:
    """The tree that records a file whose folder is a real path, or nothing.

    Outside git, only the project's folder `plain_root` has a record.
    """
    found = repository.find_root(os.path.dirname(file))
    root = outermost(found) if found else plain_root
    inside = file != root and is_within(file, root)
    if not inside or ".git" in relative(root, file).lower().split("/"):
        return ""
    return "" if is_within(file, os.path.realpath(state.path())) else root


def relative(root: str, file: str) -> str:
    """As git spells it."""
    return file[len(root) :].lstrip(os.sep).replace(os.sep, "/")


def absolute(root: str, path: str) -> str:
    return os.path.join(root, path.replace("/", os.sep))
