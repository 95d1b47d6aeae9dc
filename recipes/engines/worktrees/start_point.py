"""The commit that a new worktree's branch starts from."""

from __future__ import annotations

import os
import re
import time

from common.git import GitError
from common.text import one_line
from recipes.engines.gitpython import Repo
from recipes.engines.worktrees.errors import CannotAddWorktree

_FETCH_IS_FRESH_SECONDS = 24 * 3600
_BRANCH_FETCH_TIMEOUT = 5
_PULL_REQUEST_FETCH_TIMEOUT = 60
_PULL_REQUEST_NAME = re.compile(r"pr-(\d+)")  # what the client makes of `--worktree '#12'`


def resolve(checkout: Repo, name: str, base: str) -> str:
    """The id of the commit to start from. `base` is "fresh", "head" or any revision.

    `checkout` is the one that the session is in. A worktree that is named after a pull request
    starts from that instead.
    """
    may_fetch = checkout.trusted and "origin" in checkout.git.remote().split("\n")
    pull_request = _PULL_REQUEST_NAME.fullmatch(name)
    if pull_request and may_fetch:
        commit = _fetch_pull_request(checkout, pull_request[1])
        if commit:
            return commit
    if base == "fresh":
        base = _default_branch(checkout) or "head"
    if base == "head":
        return _head(checkout)
    if may_fetch and base.startswith("origin/"):
        _fetch_if_stale(checkout, base.removeprefix("origin/"))
    commit = checkout.commit_id(base)
    if not commit:
        raise CannotAddWorktree(
            f'the base "{base}" is no branch, tag or commit in {checkout.root}.'
        )
    return commit


def _head(checkout: Repo) -> str:
    commit = checkout.commit_id("HEAD")
    if not commit:
        raise CannotAddWorktree(f"{checkout.root} has no commit yet. Make one first.")
    return commit


def _default_branch(checkout: Repo) -> str:
    """Origin's default branch, such as "origin/main". Empty if there is none."""
    head = checkout.git.symbolic_ref("--quiet", "refs/remotes/origin/HEAD", with_exceptions=False)
    for ref in (str(head), "refs/remotes/origin/main", "refs/remotes/origin/master"):
        if ref and checkout.commit_id(ref):
            return ref.removeprefix("refs/remotes/")
    return ""


def _fetch_if_stale(checkout: Repo, branch: str) -> None:
    """Fetch a branch as the client does: not within a day of the last fetch, and only briefly."""
    if _was_fetched_recently(checkout) and checkout.commit_id(f"origin/{branch}"):
        return
    refspec = f"+refs/heads/{branch}:refs/remotes/origin/{branch}"
    try:
        _fetch(checkout, refspec, _BRANCH_FETCH_TIMEOUT)
    except GitError:  # offline, the last known commit will do
        pass


def _was_fetched_recently(checkout: Repo) -> bool:
    fetch_head = os.path.join(checkout.common_dir, "FETCH_HEAD")
    if not os.path.exists(fetch_head):
        return False
    return time.time() - os.path.getmtime(fetch_head) < _FETCH_IS_FRESH_SECONDS


def _fetch_pull_request(checkout: Repo, number: str) -> str:
    """The id of a request's last commit. Empty if origin has none: then pr-12 is a plain name."""
    for namespace in ("pull", "merge-requests"):  # GitHub, GitLab
        try:
            _fetch(checkout, f"refs/{namespace}/{number}/head", _PULL_REQUEST_FETCH_TIMEOUT)
            return checkout.commit_id("FETCH_HEAD")
        except GitError as error:
            if "couldn't find remote ref" not in str(error).lower():
                message = f"pull request {number} could not be fetched ({one_line(str(error))})."
                raise CannotAddWorktree(message) from None
    return ""


def _fetch(checkout: Repo, refspec: str, timeout: int) -> None:
    options = ("--quiet", "--no-tags", "--no-recurse-submodules")
    checkout.git.fetch(*options, "origin", refspec, kill_after_timeout=timeout)
