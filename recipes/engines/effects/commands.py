"""The effects of one command: those of its redirections, its program and its inline code."""

from __future__ import annotations

import os

from recipes.engines.effects.effect import (
    APPEND,
    CHANGES,
    CREATE,
    OVERWRITE,
    PRINT,
    READ,
    UNKNOWN,
    Effect,
    unknown_effect,
)
from recipes.engines.effects.fetching import fetched_files
from recipes.engines.effects.programs import FUNCTIONS, prints_input, row_for
from recipes.engines.effects.streams import effects_of_redirects, is_stream
from recipes.engines.shell.arguments import words
from recipes.engines.shell.syntax import ZSH
from recipes.engines.shell.unknown import is_known

TYPE_CHECKING = False
if TYPE_CHECKING:
    from recipes.engines.shell.command import Command

#: They do nothing but start their command, which has effects of its own.
_PLAIN_WRAPPERS = words("sudo command builtin noglob eval xargs timeout nice sh bash zsh dash")
#: In any program, an option that starts like this probably names a file to write.
_OUTPUT_OPTIONS = ("--output", "--out-file", "--outfile")


def effects_of(command: Command) -> list[Effect]:
    """What the command does to files, as far as its words show.

    It looks at the disk only to tell a file from a folder or from nothing. What a search or a
    copy of a whole tree would come to is worked out on demand, by `selection` and `trees`.
    """
    own = _effects_of_program(command)
    if asks_for_help(command):
        own = [effect for effect in own if effect.kind not in CHANGES]
    effects = effects_of_redirects(command) + own + _effects_of_code(command)
    effects += _effects_on_input(command, own)
    effects = [effect for effect in effects if not _writes_to_stream(effect)]
    for effect in effects:
        if effect.kind == OVERWRITE and _is_missing(effect):
            effect.kind = CREATE
    return effects


def asks_for_help(command: Command) -> bool:
    args = command.args
    return "--help" in args and "--" not in args[: args.index("--help")]


def _effects_of_program(command: Command) -> list[Effect]:
    if not command.argv or (command.wraps and command.name in _PLAIN_WRAPPERS):
        return []
    if command.name in FUNCTIONS:
        effects: list[Effect] = FUNCTIONS[command.name](command)
    elif program := row_for(command):
        effects = program.effects(command)
    else:
        return fetched_files(command) + _effects_of_unknown_program(command)
    if "/" in command.argv[0]:  # `./ls` may be anything, but `/bin/rm` is still rm
        effects.append(unknown_effect(command))
    return effects


def _effects_of_unknown_program(command: Command) -> list[Effect]:
    options = [word.partition("=")[0] for word in command.args if word.startswith(_OUTPUT_OPTIONS)]
    return [unknown_effect(command), *(unknown_effect(command, option) for option in options)]


def _effects_of_code(command: Command) -> list[Effect]:
    if not command.inline_code:
        return []
    from recipes.engines.effects.inline_effects import effects_of_code

    return effects_of_code(command)


def _effects_on_input(command: Command, own: list[Effect]) -> list[Effect]:
    """The effects on the files that are given with `<`. zsh reads them all, and bash the last."""
    if command.wraps or not command.stdin or not command.stdin.file:
        return []
    prints_operands = any(effect.kind == PRINT and not effect.recursive for effect in own)
    kind = PRINT if prints_input(command) and not prints_operands else READ
    files = [command.stdin.file]
    if command.dialect == ZSH:
        files += [redirect.target for redirect in command.redirects if not redirect.writes]
    return [Effect(kind, file, command) for file in dict.fromkeys(files)]


def _writes_to_stream(effect: Effect) -> bool:
    if effect.kind == UNKNOWN:
        return False
    return not effect.name or (effect.kind in (OVERWRITE, APPEND) and is_stream(effect.name))


def _is_missing(effect: Effect) -> bool:
    """Whether nothing is at the path now. A device may be there for the command, if not for us."""
    path = effect.path
    if path is None or not is_known(path) or path.startswith("/dev/"):
        return False
    return not os.path.lexists(path)
