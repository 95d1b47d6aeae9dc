"""Making a worktree ready to use, or finding the one that a name already has.

The steps: add it to git, check its files out, copy the local files, run the setup command. The
registry says how far a worktree has come, so that a creation that was cut short can be finished.
"""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass

from common import state
from common.git import GitError
from common.project import Project
from recipes.engines.gitpython import Repo
from recipes.engines.worktrees import (
    client_settings,
    linked_worktrees,
    local_files,
    naming,
    setup_command,
    start_point,
    unsaved_work,
)
from recipes.engines.worktrees.errors import CannotAddWorktree
from recipes.engines.worktrees.worktree_registry import NOT_HELD, WorktreeRegistry, held_by_client

_CHECKOUT_TIMEOUT = 600
_NAME_LOCK_TIMEOUT = _CHECKOUT_TIMEOUT + setup_command.MAX_TIMEOUT
_ADD_LOCK_TIMEOUT = 120
_FILTER_FAILED = (
    "A git filter failed in the worktree, so its files are there as git stores them."
    " They may be encrypted, or only point to their content."
)


@dataclass
class WorktreeOptions:
    """How to make a worktree. Each field is the worktree-placement option of that name."""

    path: str
    branch: str
    base: str
    setup: str
    setup_timeout: int
    port_step: int
    ports: Mapping[str, int]


def add(project: Project, name: str, options: WorktreeOptions) -> str:
    """Return the path of the worktree with this name, made or finished if need be.

    Raises CannotAddWorktree or GitError.
    """
    naming.validate_name(name)
    if not project.in_git:
        raise CannotAddWorktree(f"{project.root} is not in a git repository.")
    registry = WorktreeRegistry(project.main)
    with _lock_if_possible(registry, f"worktree {name}", _NAME_LOCK_TIMEOUT):
        notes: list[str] = []
        with _lock_if_possible(registry, "worktree-add", _ADD_LOCK_TIMEOUT):
            path = _find_or_add(project, name, options, registry, notes)
        worktree = Repo(project, path)
        record = registry.get(path)
        # A checkout overwrites, so it is only for a worktree that nobody has been given yet.
        is_new = record.unfilled or os.listdir(path) == [".git"]
        needs_checkout = is_new and not worktree.list_files()
        if needs_checkout:
            _check_out_or_remove(worktree, registry, notes)
            registry.update(path, unfilled=False)
        if needs_checkout or (record.name and not record.ready):
            _prepare(worktree, name, options, registry, notes)
    return path


@contextmanager
def _lock_if_possible(registry: WorktreeRegistry, name: str, timeout: float) -> Iterator[None]:
    """Hold a lock, or go on without it: a state folder that fails must not stop worktrees."""
    with ExitStack() as stack:
        with suppress(OSError):
            stack.enter_context(registry.store.lock(state.safe_name(name), timeout))
        yield


def _find_or_add(
    project: Project,
    name: str,
    options: WorktreeOptions,
    registry: WorktreeRegistry,
    notes: list[str],
) -> str:
    """The path of the name's worktree. A new one has no files yet. `notes` are for the person."""
    main = Repo(project, project.main)
    path = naming.path_for(options.path, project.main, name)
    branch = naming.branch_for(options.branch, project.main, name)
    existing = _find_existing(main, name, path, branch, registry)
    if existing:
        return existing
    if not _can_be_made(path):  # as in a container, where only the project is the user's
        notes.append(
            f"{os.path.dirname(path)} cannot be written, so the worktree is in the project."
        )
        path = naming.path_for(naming.CLIENT_PATH, project.main, name)
    _check_path_and_branch(main, path, branch)
    if main.commit_id(f"refs/heads/{branch}"):  # it outlived its worktree, and is never reset
        main.git.worktree("add", "--no-checkout", path, branch)
        new_branch = ""
    else:
        base = options.base or client_settings.read(project).baseRef
        commit = start_point.resolve(Repo(project, project.root), name, base)
        _add_with_new_branch(main, path, branch, commit)
        new_branch = branch
    registry.forget(path)
    registry.update(path, name=name, branch=new_branch, unfilled=True, **held_by_client())
    return path


def _can_be_made(path: str) -> bool:
    """Whether the nearest thing that exists on the way to a path is a folder that takes files."""
    above = os.path.dirname(path)
    while not os.path.lexists(above) and above != os.path.dirname(above):
        above = os.path.dirname(above)
    return os.path.isdir(above) and os.access(above, os.W_OK | os.X_OK)


def _add_with_new_branch(main: Repo, path: str, branch: str, commit: str) -> None:
    """git makes the branch first, and leaves it behind if the worktree then fails."""
    try:
        main.git.worktree("add", "--no-checkout", "--no-track", "-b", branch, path, commit)
    except GitError:
        with suppress(GitError):
            main.git.update_ref("-d", f"refs/heads/{branch}", commit)
        raise


def _find_existing(
    main: Repo, name: str, path: str, branch: str, registry: WorktreeRegistry
) -> str:
    """The path of a worktree that has this name, path or branch; or "".

    git is made to forget such a worktree if its folder is gone.
    """
    # The templates may have changed, or the client may have made it before they applied.
    paths = {known for known, record in registry.all().items() if record.name == name}
    paths.add(naming.path_for(naming.CLIENT_PATH, main.root, name))
    at_path = linked_worktrees.find(main, path)
    if at_path:
        paths.add(at_path.path)
    for worktree in linked_worktrees.list_all(main):
        if worktree.path not in paths and worktree.branch != branch:
            continue
        if os.path.isdir(worktree.path):
            return worktree.path
        if not worktree.branch:
            raise CannotAddWorktree(
                f"{worktree.path} is gone, but git holds its detached HEAD {worktree.head}."
            )
        main.git.worktree("remove", worktree.path)
    return ""


def _check_path_and_branch(main: Repo, path: str, branch: str) -> None:
    """Raise CannotAddWorktree unless a new worktree can have this path and this branch."""
    if os.path.lexists(path) and not _is_empty_folder(path):
        raise CannotAddWorktree(
            f"{path} exists, and is no worktree of {main.root}. Use another name."
        )
    if "\n" in path:
        raise CannotAddWorktree("the client cannot take a path with a line break in it.")
    try:
        main.git.check_ref_format("--branch", branch)
    except GitError:
        raise CannotAddWorktree(f'git does not take "{branch}" as the name of a branch.') from None


def _is_empty_folder(path: str) -> bool:
    return os.path.isdir(path) and not os.listdir(path)


def _check_out_or_remove(worktree: Repo, registry: WorktreeRegistry, notes: list[str]) -> None:
    """Fill a worktree that nobody has been given yet. If that fails, nothing of it is left."""
    try:
        _check_out(worktree, notes)
    except GitError:
        main = Repo(worktree.project, worktree.project.main)
        new_branch = registry.get(worktree.root).branch
        with suppress(GitError):
            main.git.worktree("remove", "--force", worktree.root)
            registry.forget(worktree.root)
            if new_branch:
                main.git.branch("-D", new_branch)
        raise


def _check_out(worktree: Repo, notes: list[str]) -> None:
    """Check the files out. Apart from `worktree add`, so that git reads the worktree's settings."""
    sparse_paths = client_settings.read(worktree.project).sparsePaths
    if sparse_paths:
        worktree.git.sparse_checkout("set", "--cone", "--", *map(str, sparse_paths))
    options = ("--hard", "--quiet", "--no-recurse-submodules")
    try:
        worktree.git.reset(*options, kill_after_timeout=_CHECKOUT_TIMEOUT)
    except GitError as error:
        if "filter" not in str(error):
            raise
        # A filter may need a key that lies in the main checkout's git folder, as git-crypt's does.
        with worktree.without_filters():
            worktree.git.reset(*options, kill_after_timeout=_CHECKOUT_TIMEOUT)
        notes.append(_FILTER_FAILED)


def _prepare(
    worktree: Repo,
    name: str,
    options: WorktreeOptions,
    registry: WorktreeRegistry,
    notes: list[str],
) -> None:
    """Give a trusted worktree its local files, ports and setup, and record the outcome."""
    problem = ""
    if worktree.project.trusted:
        copied = _add_local_files(worktree, registry)
        ports = registry.port_variables(worktree.root, options.ports, options.port_step)
        if options.setup:
            # What was there before may be the person's work, except for the fresh copies.
            there_before = set(unsaved_work.unrebuildable_files(worktree)) - set(copied)
            problem = setup_command.run(
                options.setup,
                worktree,
                name=name,
                ports=ports,
                timeout=options.setup_timeout,
            )
            _record_built_files(worktree, there_before, registry)
    outcome: dict[str, object] = {
        "ready": not problem,
        "problem": " ".join([*notes, problem]).strip(),
    }
    # A subagent's worktree stays held. A session shows by its current folder that it is there.
    if not name.startswith("agent-"):
        outcome.update(NOT_HELD)
    registry.update(worktree.root, **outcome)


def _add_local_files(worktree: Repo, registry: WorktreeRegistry) -> list[str]:
    """Link the shared folders and copy the included files. Returns the names of the copies."""
    project = worktree.project
    source = Repo(project, project.main)
    if source.bare:
        source = Repo(project, project.root)
    shared_folders = client_settings.read(project).symlinkDirectories
    local_files.link_folders(source.root, worktree.root, shared_folders)
    copied = local_files.copy_included(source, worktree.root)
    digests = registry.get(worktree.root).copied | unsaved_work.file_digests(worktree.root, copied)
    registry.update(worktree.root, source=source.root, copied=digests)
    return copied


def _record_built_files(worktree: Repo, there_before: set[str], registry: WorktreeRegistry) -> None:
    """Record what the setup command wrote, which may go with the worktree while it is unchanged."""
    built = set(unsaved_work.unrebuildable_files(worktree)) - there_before
    digests = registry.get(worktree.root).built | unsaved_work.file_digests(worktree.root, built)
    registry.update(worktree.root, built=digests)
