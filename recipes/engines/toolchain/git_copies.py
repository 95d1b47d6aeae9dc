"""Where git holds the bytes that a file has now: in the index, the last commit, or the past."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import NamedTuple

from common import git
from recipes.engines.toolchain.tool_job import ToolJob

_SEARCH_SECONDS = 2


class GitCopies(NamedTuple):
    """Paths of files whose content is `staged` only, is in the last commit, or is `old`.

    Old content stood in some file of the repository before: this one is a copy, or was restored.
    """

    staged: set[str]
    committed: set[str]
    old: set[str]


def find_git_copies(job: ToolJob, paths: Sequence[str]) -> GitCopies:
    """Sort out the files whose content git holds. None are found if git fails."""
    copies = GitCopies(set(), set(), set())
    paths = [path for path in paths if "\n" not in path]
    if not paths or not job.project.in_git:
        return copies
    names = list(map(job.relative, paths))
    try:
        blobs = _ask(job, ["hash-object", "--stdin-paths"], names)
        questions = [*blobs, *(f":0:{name}" for name in names), *(f"HEAD:{name}" for name in names)]
        answers = dict(
            zip(questions, _ask(job, ["cat-file", "--batch-check=%(objectname)"], questions))
        )
    except git.GitError:
        return copies
    just_added = {}
    for path, name, blob in zip(paths, names, blobs):
        if answers[f"HEAD:{name}"] == blob:
            copies.committed.add(path)
            just_added[path] = blob
        elif answers[f":0:{name}"] == blob:
            copies.staged.add(path)
            just_added[path] = blob
        elif answers[blob] == blob:
            copies.old.add(path)
    if just_added:
        earlier = _earlier_blobs(job, set(just_added.values()), before_head=bool(copies.committed))
        copies.old.update(path for path, blob in just_added.items() if blob in earlier)
    return copies


def _earlier_blobs(job: ToolJob, blobs: set[str], *, before_head: bool) -> set[str]:
    """Those of the blobs that a commit has held. With `before_head`, the last does not count."""
    start = "HEAD^@" if before_head else "HEAD"
    searches = [f"--find-object={blob}" for blob in blobs]
    options = ["--format=", "--raw", "--no-abbrev", "--no-renames", *searches]
    try:
        log = git.git(job.root, "log", *options, start, "--", trusted=True, timeout=_SEARCH_SECONDS)
    except git.GitError:  # the history is too long to search
        return set()
    return blobs.intersection(os.fsdecode(log).split())


def _ask(job: ToolJob, arguments: list[str], lines: list[str]) -> list[str]:
    asked = os.fsencode("".join(f"{line}\n" for line in lines))
    return os.fsdecode(git.git(job.root, *arguments, stdin=asked, trusted=True)).split("\n")
