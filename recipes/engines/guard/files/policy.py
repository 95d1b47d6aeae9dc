"""The command guard's question about each effect: does it lose what cannot be had back?"""

from __future__ import annotations

from recipes.engines.effects import trees
from recipes.engines.effects.copying import TreeCopy
from recipes.engines.effects.effect import APPEND, DELETE, MOVE, OVERWRITE, Effect, Extraction
from recipes.engines.guard import system_paths
from recipes.engines.guard.files import file_rules
from recipes.engines.guard.files.collisions import check_collisions
from recipes.engines.guard.files.deletion import check_deletions
from recipes.engines.guard.files.moving import check_move
from recipes.engines.guard.files.overwriting import check_overwrites
from recipes.engines.guard.rules import listing

TYPE_CHECKING = False
if TYPE_CHECKING:
    from recipes.engines.guard.judge import Judge
    from recipes.engines.shell.command import Command


def check_effects(effects: list[Effect], command: Command, judge: Judge) -> None:
    """Judge the effects of one command."""
    effects = [one for effect in effects for one in _for_each_file(effect, judge)]
    for effect in effects:
        if effect.kind == MOVE:
            check_move(effect, judge)
    check_collisions(command, judge)
    if deletions := [effect for effect in effects if effect.kind == DELETE]:
        check_deletions(deletions, command, judge)
    if overwrites := list(filter(_overwrites, effects)):
        check_overwrites(overwrites, command, judge)


def _overwrites(effect: Effect) -> bool:
    """On a device, appending writes from the start too."""
    return effect.kind == OVERWRITE or (effect.kind == APPEND and effect.name.startswith("/dev/"))


def _for_each_file(effect: Effect, judge: Judge) -> list[Effect]:
    """The effect itself, or for a tree or an archive, what it does to the files in its way."""
    if not isinstance(effect, (TreeCopy, Extraction)):
        return [effect]
    target = effect.path or ""
    if judge.workspace.is_scratch(target):
        return []
    if isinstance(effect, Extraction):
        return _for_each_member(effect, judge)
    if effect.transfer.mirrors and system_paths.is_vital(target, judge.workspace.home):
        return [Effect(DELETE, effect.name, effect.command, recursive=True)]
    return trees.compare(effect, judge.deadline)


def _for_each_member(extraction: Extraction, judge: Judge) -> list[Effect]:
    """Of an archive that is too large to read in time, it reports the folders that hold work."""
    from recipes.engines.effects.archive_contents import unpack

    unpacked = unpack(extraction)
    folders = list(map(judge.workspace.physical, unpacked.unread))
    if lost := judge.losses.with_paths(folders, extraction.command, named=False):
        at_stake = f"what the rest of a large archive replaces, which could be {listing(lost, 3)}"
        judge.report(file_rules.UNKNOWN_TARGET, extraction.command, at_stake)
    return unpacked.effects
