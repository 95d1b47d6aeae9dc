"""Git. Most calls only read or add, so this module sorts them and loads the checks on demand."""

from __future__ import annotations

import os

from recipes.engines.shell.arguments import words
from recipes.engines.shell.git_call import GitCall

TYPE_CHECKING = False
if TYPE_CHECKING:
    from recipes.engines.guard.judge import Judge
    from recipes.engines.guard.rules import Rule
    from recipes.engines.shell.command import Command

_ON_FILES = frozenset(words("""
    reset checkout switch restore rm clean stash worktree submodule read-tree checkout-index
"""))
_ON_HISTORY = frozenset(words("""
    reset checkout switch branch update-ref push filter-branch filter-repo reflog gc prune fetch
"""))


RULES: list[Rule] = []  # they are in guard/git


def check(command: Command, judge: Judge) -> None:
    if command.name in ("git-filter-repo", "bfg"):
        judge.check_as(["git", "filter-repo", *command.args], command)
        return
    if command.name == "java":
        if any(os.path.basename(arg).startswith("bfg") for arg in command.args[:2]):
            judge.check_as(["git", "filter-repo"], command)
        return
    if command.name == "tar":
        from recipes.engines.guard.git.spellings import check_unpacked_archive

        check_unpacked_archive(command, judge)
        return
    if command.lookup_error:
        raise command.lookup_error
    call = GitCall(command)
    if command.name == "patch" or call.subcommand == "apply":
        from recipes.engines.guard.git.spellings import check_reversed_diff

        check_reversed_diff(command, judge)
        return
    if call.subcommand not in _ON_FILES | _ON_HISTORY or not call.may_lose_work():
        return
    if call.subcommand in _ON_FILES:
        from recipes.engines.guard.git.discards import check_files

        check_files(call, judge)
    if call.subcommand == "push":
        from recipes.engines.guard.git.pushes import check_push

        check_push(call, judge)
    elif call.subcommand in _ON_HISTORY:
        from recipes.engines.guard.git.commits import check_history

        check_history(call, judge)
