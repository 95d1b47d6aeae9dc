"""The effects of tar, zip and 7z."""

from __future__ import annotations

import os

from recipes.engines.effects.effect import EDIT, OVERWRITE, READ, Effect, unknown_effect
from recipes.engines.effects.unpacking import effects_of_tar_extract, effects_of_unpacking
from recipes.engines.shell.arguments import Arguments
from recipes.engines.shell.command import join_path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from recipes.engines.shell.command import Command

_TAR_FILTERS = (
    *("--exclude", "-X", "--no-recursion", "--newer", "--after-date", "-N", "--ignore-failed-read"),
    *("--listed-incremental", "-g", "--one-file-system"),
)
_TAR_VALUED = (
    "-f -C -T -X -I -b --file --directory --files-from --exclude --exclude-from --strip-components"
    " --strip --use-compress-program --owner --group"
)
_ZIP_FILTERS = ("-x", "--exclude", "-i", "--include", "-t", "-f", "-u")


def tar_arguments(command: Command) -> Arguments:
    """tar's options, also when they come in the old style without a dash, as in `czf`."""
    args = command.args
    if args and not args[0].startswith("-"):
        letters, *rest = args
        options = []
        for letter in letters:
            options.append("-" + letter)
            if rest and options[-1] in _TAR_VALUED.split():  # the values follow in the same order
                options.append(rest.pop(0))
        args = options + rest
    return Arguments(args, _TAR_VALUED)


def effects_of_tar(command: Command) -> list[Effect]:
    arguments = tar_arguments(command)
    if arguments.has("-x", "--extract", "--get"):
        return [*effects_of_tar_extract(command, arguments), unknown_effect(command)]
    archive = arguments.value("-f", "--file")
    if not archive or not arguments.has("-c", "--create"):
        return [unknown_effect(command)]
    folder = join_path(command.cwd, arguments.value("-C", "--directory") or ".")
    members = [join_path(folder, name) for name in arguments.operands]
    destination = "" if _tar_leaves_out(arguments) else archive
    effects = _reading(members, destination, command)
    # A new archive over an older one is an update. Any other name is a file in the wrong place,
    # as in `tar czf a.txt b.txt`.
    is_update = archive.endswith((".tgz", ".tar")) or ".tar." in archive
    effects.append(Effect(EDIT if is_update else OVERWRITE, archive, command))
    if arguments.has("--remove-files"):
        effects.append(unknown_effect(command, "--remove-files"))
    return effects


def _tar_leaves_out(arguments: Arguments) -> bool:
    return any(name.startswith(_TAR_FILTERS) for name, _ in arguments.options)


def effects_of_zip(command: Command) -> list[Effect]:
    """Also of 7z, whose first operand says what to do."""
    arguments = Arguments(command.args)
    operands = arguments.operands
    if command.name == "7z":
        if operands[:1] not in (["a"], ["u"]):
            return effects_of_unpacking(command)
        operands = operands[1:]
    if not operands:
        return [unknown_effect(command)]
    archive, *members = operands
    effects = _reading(members, archive, command)
    enters_folders = command.name == "7z" or arguments.has("-r", "--recurse-paths")
    for effect in effects:
        is_empty_entry = not enters_folders and os.path.isdir(effect.path or "")
        effect.may_skip = is_empty_entry or arguments.has(*_ZIP_FILTERS)
    return [*effects, Effect(EDIT, archive, command), unknown_effect(command)]


def _reading(members: list[str], archive: str, command: Command) -> list[Effect]:
    if archive.startswith("/dev/null"):
        archive = ""
    return [Effect(READ, name, command, recursive=True, destination=archive) for name in members]
