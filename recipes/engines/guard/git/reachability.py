"""Finds the commits that would be on no branch, tag or remote once a ref is gone."""

from __future__ import annotations

from common.text import count

TYPE_CHECKING = False
if TYPE_CHECKING:
    from recipes.engines.guard.git_queries import Repository

_MAIN_BRANCHES = (
    "remotes/origin/HEAD",
    "remotes/origin/main",
    "remotes/origin/master",
    "heads/master",
)
_MAX_FILES_COMPARED = 200


def describe_unreachable(repository: Repository, name: str, tip: str, others: list[str]) -> str:
    """Describe the commits that only `tip` leads to, unless they live on squashed or rebased.

    `others` are the revisions that stay, as arguments of `git log`.
    """
    rows = repository.ask("log", "--format=%H %s", tip, "--not", *others, "--").split("\n")[:-1]
    if not rows:
        return ""
    for target in _merge_targets(repository, tip):
        marks = repository.lines("rev-list", "--cherry-mark", "--left-right", f"{target}...{tip}")
        if all(mark.startswith(">") for mark in marks):
            continue  # the target has not moved on, so it holds no copy
        copied = {mark[1:] for mark in marks if mark.startswith("=")}
        rows = [row for row in rows if row.partition(" ")[0] not in copied]
        if not rows or _was_squashed(repository, tip, target):
            return ""
    latest = rows[0].partition(" ")[2]
    return f'{name}, {count(len(rows), "commit")} found nowhere else (latest: "{latest}")'


def _merge_targets(repository: Repository, tip: str) -> list[str]:
    """The tips of the branches that work is merged into: the main ones, and the current one."""
    refs = repository.refs()
    main = next((refs[ref] for ref in _MAIN_BRANCHES if ref in refs), "")
    targets = [main, refs.get("heads/main", ""), refs.get("heads/" + repository.branch(), "")]
    return [target for target in dict.fromkeys(targets) if target not in ("", tip)]


def _was_squashed(repository: Repository, tip: str, target: str) -> bool:
    """Whether the target has since held every file exactly as the branch leaves it."""
    base = "".join(repository.lines("merge-base", target, tip))
    if not base:
        return False
    fields = repository.names("diff-tree", "-r", "--no-renames", base, tip)
    changes = fields[::2]
    paths = [":(literal)" + path for path in fields[1::2]]
    if not 0 < len(paths) <= _MAX_FILES_COMPARED:
        return False
    options = ("--raw", "--no-abbrev", "--no-renames", "--format=")
    log = repository.lines("log", *options, f"{base}..{target}", "--", *paths)
    held = {_new_blob(row) for row in log if row.startswith(":")}
    return held.issuperset(map(_new_blob, changes))


def _new_blob(raw_change: str) -> str:
    """The id of the new content in `:MODE MODE OLD NEW STATUS`."""
    return raw_change.split()[3]
