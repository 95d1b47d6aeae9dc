"""Reading and listing a project's files, for the modules that work out what to test."""

from __future__ import annotations

import glob
import os
import re
from collections.abc import Iterator
from functools import cache
from itertools import islice

from common import git
from common.paths import slashed
from recipes.engines import file_kinds
from recipes.engines.toolchain import tool_config

MAX_LISTED = 200_000
_MAX_MATCHES = 20


def read(folder: str, *names: str) -> str:
    """The text of those of these files that exist. A name may be an absolute path."""
    return "\n".join(tool_config.read(os.path.join(folder, name)) for name in names)


def has(folder: str, *names: str) -> bool:
    """Whether any of these files is in the folder."""
    return any(os.path.isfile(os.path.join(folder, name)) for name in names)


def find(folder: str, *patterns: str) -> list[str]:
    """The first few files of the first pattern that finds any."""
    for pattern in patterns:
        matches = glob.iglob(os.path.join(glob.escape(folder), pattern), recursive=True)
        if paths := list(islice(matches, _MAX_MATCHES)):
            return paths
    return []


def is_member_match(pattern: str, folder: str, top: str) -> bool:
    """Whether a workspace's pattern for members, such as `packages/*`, matches a folder."""
    expression = re.escape(pattern.removeprefix("./").rstrip("/"))
    expression = expression.replace(r"\*\*", ".*").replace(r"\*", "[^/]*")
    return re.fullmatch(expression, slashed(os.path.relpath(folder, top))) is not None


@cache
def listed(root: str) -> list[str]:
    """The absolute paths of the files that git does not ignore, without installed packages."""
    try:
        output = git.git(root, "ls-files", "-zco", "--exclude-standard", trusted=True)
    except git.GitError:
        return list(islice(_walk(root), MAX_LISTED))
    names = [name for name in os.fsdecode(output).split("\0") if name]
    own = [name for name in names[:MAX_LISTED] if not file_kinds.cache_in(name)]
    return [os.path.normpath(os.path.join(root, name)) for name in own]


def _walk(root: str) -> Iterator[str]:
    for folder, subfolders, names in os.walk(root):
        subfolders[:] = [name for name in subfolders if _may_hold_source(name)]
        for name in names:
            yield os.path.join(folder, name)


def _may_hold_source(folder_name: str) -> bool:
    return not folder_name.startswith(".") and not file_kinds.cache_in(f"{folder_name}/")
