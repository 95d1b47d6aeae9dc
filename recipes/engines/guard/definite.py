"""Which findings count inside a script or a task.

On the command line, a value that the guard cannot tell is a reason to ask: the agent can write it
out. A script's values are its author's business, so there a finding must hold whatever they are.
"""

from __future__ import annotations

from recipes.engines.shell.git_call import GitCall
from recipes.engines.shell.tasks.conditions import without_unset
from recipes.engines.shell.unknown import is_known

TYPE_CHECKING = False
if TYPE_CHECKING:
    from recipes.engines.guard.rules import Rule
    from recipes.engines.shell.command import Command

#: Rules and families whose harm depends on what the command is aimed at.
_NEED_THEIR_TARGET = (
    "disks",
    "permissions",
    "git.force-push",
    "git.delete-remote-branch",
    "git.drop-commits",
    "git.remove-worktree",
)


def is_definite(rule: Rule, command: Command) -> bool:
    """Whether a finding rests on neither a guess nor an unknown value."""
    if rule.id == "files.unknown-target":
        return not command.is_statement and any(map(_is_root_by_mistake, command.args))
    if rule.id == "tools.destructive-verb":
        return False
    if command.name == "git" and not _knows_repository(command):
        return False
    if rule.id in _NEED_THEIR_TARGET or rule.family in _NEED_THEIR_TARGET:
        return all(map(is_known, command.args))
    return True


def _is_root_by_mistake(argument: str) -> bool:
    """Whether it is `$DIR/*` with a variable that nothing sets, and so surely `/*`."""
    return without_unset(argument) == "/*" != argument


def _knows_repository(command: Command) -> bool:
    before_subcommand = command.args[: len(command.args) - len(GitCall(command).args)]
    return is_known(command.cwd) and all(map(is_known, before_subcommand))
