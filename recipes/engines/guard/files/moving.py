"""Judges moves. Most lose nothing, but some break the system or leave work where it is cleared."""

from __future__ import annotations

import os

from recipes.engines.effects.commands import effects_of
from recipes.engines.effects.effect import MOVE
from recipes.engines.guard import system_paths
from recipes.engines.guard.files import file_rules
from recipes.engines.guard.rules import listing
from recipes.engines.shell.unknown import is_known

TYPE_CHECKING = False
if TYPE_CHECKING:
    from recipes.engines.effects.effect import Effect
    from recipes.engines.guard.judge import Judge
    from recipes.engines.guard.workspace import Workspace

_SAFER = "Rename it where it is, or copy it."


def check_move(effect: Effect, judge: Judge) -> None:
    if effect.path is None or not is_known(effect.path):
        return
    workspace = judge.workspace
    command = effect.command
    path = workspace.physical(effect.path)
    if _is_needed_in_place(path, workspace):
        judge.report(file_rules.SYSTEM, command, path)
        return
    history = workspace.history_in(path)
    is_main_folder = os.path.dirname(path) == workspace.home and os.path.isdir(path)
    if not (history or is_main_folder) or not _ends_in_scratch(effect, workspace):
        return
    if history:
        judge.report(file_rules.REPOSITORY, command, history, _SAFER)
    elif lost := judge.losses.with_paths([path], command, named=False):
        judge.report(file_rules.DELETE, command, listing(lost), _SAFER)


def _is_needed_in_place(path: str, workspace: Workspace) -> bool:
    if workspace.is_scratch(path):
        return False
    if system_paths.is_vital(path, workspace.home):
        return True
    return workspace.belongs_to_system(path) and os.path.lexists(path)


def _ends_in_scratch(effect: Effect, workspace: Workspace) -> bool:
    """Whether it goes to a temp folder, which the system empties, and is left there."""
    command = effect.command
    new = command.path(effect.destination) if effect.destination else None
    if new is None or not workspace.is_scratch(workspace.physical(new)):
        return False
    for step in command.script.commands[command.index + 1 :]:
        if any(later.kind == MOVE and later.path == new for later in effects_of(step)):
            return False
    return True
