"""A checkout's distance from its upstream, and what is unfinished in it. It loads GitPython."""

from __future__ import annotations

from dataclasses import dataclass, field

from common.project import Project
from recipes.engines.gitpython import Repo

_TIMEOUT = 5


@dataclass
class BranchStatus:
    """The state of the branch that is checked out, as of the last fetch."""

    branch: str  # empty on a detached HEAD
    upstream: str = ""
    upstream_gone: bool = False
    ahead: int = 0
    behind: int = 0
    operation: str = ""  # in progress, such as "rebase"
    conflicts: list[str] = field(default_factory=list)  # `git stash pop` leaves some without one


def read(project: Project) -> BranchStatus:
    """Ask git about the project's checkout. Raises GitError."""
    repo = Repo(project, project.root)
    status = BranchStatus(project.branch)
    if status.branch:
        _read_upstream(repo, status)
    status.operation = repo.operation_in_progress()
    unmerged = repo.list_files("--unmerged", timeout=_TIMEOUT)  # an entry for each side
    status.conflicts = list(dict.fromkeys(entry.partition("\t")[2] for entry in unmerged))
    return status


def _read_upstream(repo: Repo, status: BranchStatus) -> None:
    output = repo.git.for_each_ref(
        f"refs/heads/{status.branch}",
        format="%(upstream:short) %(upstream:track,nobracket)",
        kill_after_timeout=_TIMEOUT,
    )
    status.upstream, _, tracking = output.partition(" ")
    status.upstream_gone = tracking == "gone"
    for part in tracking.split(", "):  # such as "ahead 1, behind 2"
        direction, _, commits = part.partition(" ")
        if direction == "ahead":
            status.ahead = int(commits)
        elif direction == "behind":
            status.behind = int(commits)
