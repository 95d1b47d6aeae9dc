"""Git. Most calls only read or add, so this module sorts them and loads the checks on demand."""

from __future__ import annotations

import os

from recipes.engines.guard.git.risky_forms import CHANGE_FILES, CHANGE_HISTORY, may_lose_work
from recipes.engines.guard.git.spellings import check_reversed_diff, check_unpacked_archive
from recipes.engines.shell.git_call import GitCall

TYPE_CHECKING = False
if TYPE_CHECKING:
    from recipes.engines.guard.judge import Judge
    from recipes.engines.guard.rules import Rule
    from recipes.engines.shell.command import Command

RULES: list[Rule] = []  # they are in guard/git


def check(command: Command, judge: Judge) -> None:
    if command.name in ("git-filter-repo", "bfg"):
        judge.check_as(["git", "filter-repo", *command.args], command)
    elif command.name == "java":
        if any(os.path.basename(argument).startswith("bfg") for argument in command.args[:2]):
            judge.check_as(["git", "filter-repo"], command)
    elif command.name == "tar":
        check_unpacked_archive(command, judge)
    elif command.name == "patch":
        check_reversed_diff(command, judge)
    else:
        _check_git(command, judge)


def _check_git(command: Command, judge: Judge) -> None:
    if command.lookup_error:
        raise command.lookup_error
    call = GitCall(command)
    if call.subcommand == "apply":
        check_reversed_diff(command, judge)
    elif may_lose_work(call):
        _check_losses(call, judge)


def _check_losses(call: GitCall, judge: Judge) -> None:
    """Look at the repository, with the modules that everyday commands do not load."""
    from recipes.engines.guard.git import commits, pushes, uncommitted

    if call.subcommand in CHANGE_FILES:
        uncommitted.check_files(call, judge)
    if call.subcommand == "push":
        pushes.check_push(call, judge)
    elif call.subcommand in CHANGE_HISTORY:
        commits.check_history(call, judge)
