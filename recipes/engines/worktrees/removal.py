"""Removing a worktree only when nothing goes with it."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from itertools import islice

from common.git import GitError
from common.process import client_pid
from common.project import Project
from common.text import one_line
from recipes.engines.gitpython import Repo
from recipes.engines.worktrees import client_options, contents, listing, naming, occupants
from recipes.engines.worktrees.listing import Worktree
from recipes.engines.worktrees.records import Records

_REMOVAL_SECONDS = 600


class Kept(Exception):
    """The worktree stays. Each argument is a reason."""

    def __str__(self) -> str:
        return "; ".join(self.args)


def remove_for_client(project: Project, path: str) -> None:
    if not os.path.isabs(path):
        raise Kept("the event names no worktree")
    if not os.path.lexists(path):
        return
    path = os.path.realpath(path)
    owner = Project(path).main
    if not Records(owner).get(path).name and client_options.has_rival(project, "WorktreeRemove"):
        return
    try:
        main = Repo(project, owner)
        worktree = listing.at(main, path)
    except GitError as error:
        raise Kept(one_line(str(error))) from None
    if worktree is None:
        raise Kept("it is no linked worktree")
    remove(main, worktree, for_client=True)


def reasons_to_keep(main: Repo, worktree: Worktree, for_client: bool = False) -> list[str]:
    """Whatever cannot be found out is a reason too."""
    reasons: list[str] = []
    try:
        reasons.extend(_reasons(main, worktree, for_client))
    except (GitError, OSError) as error:
        reasons.append(f"it could not be checked ({one_line(str(error))})")
    return reasons


def remove(main: Repo, worktree: Worktree, for_client: bool = False) -> None:
    """Raises Kept. A branch that a session made goes too, unless it has commits of its own."""
    reasons = reasons_to_keep(main, worktree, for_client)
    if reasons:
        raise Kept(*reasons)
    records = Records(main.root)
    made_branch = records.get(worktree.path).branch
    if naming.is_in_clients_folder(worktree.path, main.root) and not made_branch:
        made_branch = f"worktree-{os.path.basename(worktree.path)}"
    try:
        _delete_folder(main, worktree)
    except (GitError, OSError) as error:
        raise Kept(one_line(str(error))) from None
    records.forget(worktree.path)
    try:
        if made_branch and not has_own_commits(main, made_branch):
            main.git.branch("--delete", "--force", "--", made_branch)
    except GitError:  # it is gone already, or checked out elsewhere
        pass


def has_own_commits(main: Repo, branch: str) -> bool:
    return _found_nowhere_else(main, f"refs/heads/{branch}", f"--exclude={branch}")


def _found_nowhere_else(main: Repo, revision: str, *excluded: str) -> bool:
    elsewhere = (*excluded, "--branches", "--remotes", "--tags")
    return bool(main.git.rev_list(revision, "--not", *elsewhere, "--", max_count=1))


def _reasons(main: Repo, worktree: Worktree, for_client: bool) -> Iterator[str]:
    record = Records(main.root).get(worktree.path)
    if worktree.lock is not None and not occupants.is_stale(worktree.lock):
        yield f"it is locked ({one_line(worktree.lock)})" if worktree.lock else "it is locked"
    if not worktree.branch and _found_nowhere_else(main, worktree.head):
        yield "its detached HEAD has commits that are on no branch"
    if not os.path.lexists(worktree.path):
        return
    if occupants.is_held(record) and not (for_client and record.holder == client_pid()):
        yield "an agent is working in it"
    if users := _some(occupants.working_in(worktree.path, for_client)):
        yield f"it is in use by {users}"
    repo = Repo(main.project, worktree.path)
    if repo.operation():
        yield f"git {repo.operation()} is in progress"
    if contents.has_submodules(repo):
        yield "it has submodules checked out"
    links = contents.shared_links(repo, main.root)
    if changed := _some(name for name in contents.uncommitted(repo) if name not in links):
        yield f"it has uncommitted changes in {changed}"
    if ignored := _some(contents.irreplaceable(repo, main.root, record)):
        yield f"it holds ignored files that cannot be rebuilt: {ignored}"


def _delete_folder(main: Repo, worktree: Worktree) -> None:
    """Never with --force, so that git looks once more, at the last moment."""
    there = Repo(main.project, worktree.path) if os.path.lexists(worktree.path) else None
    names = contents.shared_links(there, main.root) if there else []
    links = {link: os.readlink(link) for link in (os.path.join(worktree.path, n) for n in names)}
    if worktree.lock is not None:
        main.git.worktree("unlock", worktree.path)
    # That look starts filters, and an untrusted worktree may have some that only it can see.
    asked = there if there and not there.trusted else main
    try:
        for link in links:
            os.unlink(link)
        asked.git.worktree("remove", worktree.path, kill_after_timeout=_REMOVAL_SECONDS)
    finally:
        for link, target in links.items():
            if os.path.isdir(os.path.dirname(link)) and not os.path.lexists(link):
                os.symlink(target, link)


def _some(names: Iterable[str]) -> str:
    first = [one_line(name, 80) for name in islice(names, 4)]
    return ", ".join(first[:3]) + (" and more" if first[3:] else "")
