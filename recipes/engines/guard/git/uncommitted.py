"""Git commands that take uncommitted or stashed work: finds the repository, and picks the check."""

from __future__ import annotations

import os

from recipes.engines.effects.git_effects import discarded_by
from recipes.engines.guard.git import git_rules
from recipes.engines.guard.git.checkout_removal import check_checkout_removal
from recipes.engines.guard.git.discards import check_clean, check_discard
from recipes.engines.guard.git.stashes import check_stash_drop
from recipes.engines.shell.unknown import is_known, shown

TYPE_CHECKING = False
if TYPE_CHECKING:
    from recipes.engines.guard.judge import Judge
    from recipes.engines.shell.git_call import GitCall

_CHECKS = {
    "clean": check_clean,
    "stash": check_stash_drop,
    "worktree": check_checkout_removal,
    "submodule": check_checkout_removal,
}
_RULES = {"clean": git_rules.CLEAN, "stash": git_rules.DROP_STASH}


def check_files(call: GitCall, judge: Judge) -> None:
    """Report the unsaved work that a command would take."""
    discard = discarded_by(call)
    if discard is None and call.subcommand not in _CHECKS:
        return
    if call.directory is None or not is_known(call.directory):
        _report_unseen(call, judge)
        return
    repository = judge.workspace.repository(_existing_folder(call.directory, judge))
    if repository is None or judge.workspace.is_scratch(repository.root):
        judge.note(call.command, "not in a repository that holds anyone's work")
    elif discard is not None:
        check_discard(discard, call, judge, repository)
    else:
        _CHECKS[call.subcommand](call, judge, repository)


def _report_unseen(call: GitCall, judge: Judge) -> None:
    """Report a command that runs on another machine, or in a folder that cannot be told."""
    place = call.command.place
    if call.subcommand in ("worktree", "submodule") or (place and place.kind == "new-container"):
        return
    where = f"on {place.name}" if place else f"in {shown(call.directory or '')}"
    at_stake = f"whatever is unsaved {where}, where the guard cannot look"
    judge.report(_RULES.get(call.subcommand, git_rules.DISCARD), call.command, at_stake)


def _existing_folder(folder: str, judge: Judge) -> str:
    """The folder, or if mkdir is yet to make it, the one around it that gives its repository."""
    if os.path.isdir(folder) or all(step.name != "mkdir" for step in judge.checked):
        return folder
    if any("init" in step.args or "clone" in step.args for step in judge.checked):
        return folder
    while not os.path.isdir(folder) and folder != os.path.dirname(folder):
        folder = os.path.dirname(folder)
    return folder
