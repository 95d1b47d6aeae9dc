"""What a repository's files say about it, read without starting git."""

from __future__ import annotations

import os


def _first_line(file: str) -> str:
    if not os.path.isfile(file):  # a pipe would hang
        return ""
    try:
        with open(file, "rb") as opened:
            return os.fsdecode(opened.readline(4096).rstrip(b"\r\n")).replace("\0", "")
    except OSError:
        return ""


def git_dir(root: str) -> str | None:
    """The checkout's own git folder, or None if `root` is not the top of a checkout."""
    folder = os.path.join(root, ".git")
    pointer = _first_line(folder)
    if pointer.startswith("gitdir: "):
        folder = os.path.realpath(os.path.join(root, pointer[len("gitdir: ") :]))
    return folder if os.path.isfile(os.path.join(folder, "HEAD")) else None


def find_root(path: str) -> str | None:
    """The top of the checkout that holds an absolute path, which need not exist."""
    folder = os.path.realpath(path)
    while git_dir(folder) is None:
        parent = os.path.dirname(folder)
        if parent == folder:
            return None
        folder = parent
    return folder


def main_checkout(root: str) -> str:
    """For a linked worktree, the main checkout (or the bare repository); else `root` itself."""
    own = git_dir(root)
    shared = own and _first_line(os.path.join(own, "commondir"))
    if not own or not shared:
        return root
    # Any folder can claim to be a worktree. It is one if the repository points back at it.
    shared = os.path.realpath(os.path.join(own, shared))
    back = os.path.realpath(os.path.join(own, _first_line(os.path.join(own, "gitdir"))))
    if os.path.dirname(back) != root or os.path.dirname(own) != os.path.join(shared, "worktrees"):
        return root
    return os.path.dirname(shared) if os.path.basename(shared) == ".git" else shared


def branch(root: str) -> str:
    """The branch that is checked out; nothing for a detached HEAD or outside git."""
    own = git_dir(root)
    head = _first_line(os.path.join(own, "HEAD")) if own else ""
    name = head[len("ref: refs/heads/") :] if head.startswith("ref: refs/heads/") else ""
    if name == ".invalid":  # the reftable format keeps HEAD elsewhere
        from common.git import git

        return os.fsdecode(git(root, "branch", "--show-current").strip())
    return name
