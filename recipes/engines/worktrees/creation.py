"""Making a worktree, or finding the one that a name already has."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from typing import Any

from common import process, state
from common.git import GitError
from common.project import Project
from recipes.engines.gitpython import Repo
from recipes.engines.worktrees import base, carrying, client_options, contents, listing, naming
from recipes.engines.worktrees.naming import Refused
from recipes.engines.worktrees.records import Records, holding

CHECKOUT_SECONDS = 600


def create(project: Project, name: str, options: Mapping[str, Any]) -> str:
    """The worktree's path. If this is cut short, the next call with the name finishes it."""
    naming.check_name(name)
    if not project.in_git:
        raise Refused(f"{project.root} is not in a git repository.")
    records = Records(project.main)
    with _alone(records, f"worktree {name}", CHECKOUT_SECONDS + naming.MAX_SETUP_SECONDS):
        with _alone(records, "worktree-add", 120):
            path = _find_or_add(project, name, options, records)
        worktree, record = Repo(project, path), records.get(path)
        # A checkout overwrites, so it is only for a worktree that nobody has been given yet.
        empty = os.listdir(path) == [".git"]
        unfilled = (record.unfilled or empty) and not worktree.git.ls_files()
        if unfilled:
            _check_out(worktree)
            records.update(path, unfilled=False)
        if unfilled or (record.name and not record.ready):
            _furnish(worktree, name, options, records)
    return path


@contextmanager
def _alone(records: Records, what: str, seconds: float) -> Iterator[None]:
    with ExitStack() as stack:
        try:
            stack.enter_context(records.store.lock(state.safe_name(what), seconds))
        except OSError:  # a state folder that cannot be written must not stop worktrees
            pass
        yield


def _find_or_add(project: Project, name: str, options: Mapping[str, Any], records: Records) -> str:
    main = Repo(project, project.main)
    path = naming.path_for(options["path"], project.main, name)
    branch = naming.branch_for(options["branch"], project.main, name)
    known, placed = records.all(), listing.at(main, path)
    for one in listing.linked(main):
        # The templates may have changed, or the client may have made it before they applied.
        by_name = one.path in known and known[one.path].name == name
        by_client = one.path == naming.path_for(naming.CLIENTS_OWN["path"], project.main, name)
        if by_name or by_client or one == placed or one.branch == branch:
            if os.path.isdir(one.path):
                return one.path
            if not one.branch:
                raise Refused(f"{one.path} is gone, but git holds its detached HEAD {one.head}.")
            main.git.worktree("remove", one.path)  # only git's note of it is left
    if os.path.lexists(path) and (not os.path.isdir(path) or os.listdir(path)):
        raise Refused(f"{path} exists, and is no worktree of {project.main}. Use another name.")
    if "\n" in path:
        raise Refused("the client cannot take a path with a line break in it.")
    try:
        main.git.check_ref_format("--branch", branch)
    except GitError:
        raise Refused(f'git does not take "{branch}" as the name of a branch.') from None
    if main.commit_id(f"refs/heads/{branch}"):  # it outlived its worktree, and is never reset
        main.git.worktree("add", "--no-checkout", path, branch)
        branch = ""
    else:
        wanted = options["base"] or client_options.read(project).baseRef
        start = base.start_of(Repo(project, project.root), name, wanted)
        main.git.worktree("add", "--no-checkout", "--no-track", "-b", branch, path, start)
    records.forget(path)
    records.update(path, name=name, branch=branch, unfilled=True, **holding())
    return path


def _check_out(worktree: Repo) -> None:
    """Apart from `worktree add`, so that git's settings are read as they are in the worktree."""
    sparse = client_options.read(worktree.project).sparsePaths
    if sparse:
        worktree.git.sparse_checkout("set", "--cone", "--", *map(str, sparse))
    options = ("--hard", "--quiet", "--no-recurse-submodules")
    worktree.git.reset(*options, kill_after_timeout=CHECKOUT_SECONDS)


def _furnish(worktree: Repo, name: str, options: Mapping[str, Any], records: Records) -> None:
    project, path, problem = worktree.project, worktree.root, ""
    if project.trusted:
        bare = Repo(project, project.main).bare
        source = Repo(project, project.root if bare else project.main)
        carrying.link_folders(source.root, path, client_options.read(project).symlinkDirectories)
        copied = contents.digests(path, carrying.copy_included(source, path))
        records.update(path, source=source.root, copied={**records.get(path).copied, **copied})
        ports = records.port_variables(path, options)
        if options["setup"]:
            before = set(contents.ignored_keepsakes(worktree))
            problem = _set_up(worktree, name, options, ports, records)
            built = set(contents.ignored_keepsakes(worktree)) - (before - set(copied))
            records.update(path, built={**records.get(path).built, **contents.digests(path, built)})
    in_agents_hands = name.startswith("agent-")  # a session shows by its folder that it is there
    released = {} if in_agents_hands else {"held": 0, "holder": 0}
    records.update(path, ready=not problem, problem=problem, **released)


def _set_up(
    worktree: Repo, name: str, options: Mapping[str, Any], ports: dict[str, str], records: Records
) -> str:
    """What went wrong, if anything. The worktree is of use even then."""
    env = {**os.environ, **ports, "HOOKBOOK_WORKTREE_NAME": name}
    env.update(HOOKBOOK_WORKTREE=worktree.root, HOOKBOOK_MAIN_CHECKOUT=worktree.project.main)
    seconds, argv = options["setup_timeout"], process.shell(options["setup"])
    done = process.run(argv, timeout=seconds, cwd=worktree.root, env=env, limit=100_000)
    if done.code == 0:
        return ""
    outcome = f"took more than {seconds} s" if done.timed_out else f"failed with status {done.code}"
    try:
        log = records.store.path("worktree-setup.log")
        state.write_atomically(log, done.stdout + done.stderr)
    except OSError:
        return f"The worktree's setup command {outcome}."
    return f"The worktree's setup command {outcome}. Its output is in {log}"
