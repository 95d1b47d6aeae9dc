"""The effects of the programs of macOS that fit no row of the table."""

from __future__ import annotations

import os

from recipes.engines.effects.copying import Transfer, effects_of_pairs
from recipes.engines.effects.effect import (
    CHMOD,
    CREATE,
    EDIT,
    OVERWRITE,
    PRINT,
    READ,
    Effect,
    unknown_effect,
)
from recipes.engines.shell.arguments import Arguments, words

TYPE_CHECKING = False
if TYPE_CHECKING:
    from recipes.engines.shell.command import Command

_PLUTIL_EDITS = ("-convert", "-insert", "-replace", "-remove")
_PLUTIL_VALUED = """
    -convert -insert -replace -remove -extract -create -type -expect -o -e
    -bool -integer -float -string -date -data -xml -json
"""
_SIPS_QUERIES = words("-g --getProperty -x --extractProfile -v --verify -1 --oneLine -h --formats")
_HDIUTIL_VALUED = """
    -o -format -volname -srcfolder -srcdir -size -fs -fsargs -type -layout -imagekey -megabytes
"""


def effects_of_ditto(command: Command) -> list[Effect]:
    """It merges a folder's contents into the target, and replaces what is in the way."""
    arguments = Arguments(command.args, "--arch --bom --zlibCompressionLevel")
    if len(arguments.operands) < 2:
        return []
    *sources, target = arguments.operands
    if arguments.has("-x"):
        return [unknown_effect(command)]
    if arguments.has("-c"):
        is_update = target.endswith((".zip", ".cpio", ".cpgz"))  # as for tar
        read = Effect(READ, sources[0], command, recursive=True, destination=target)
        return [read, Effect(EDIT if is_update else OVERWRITE, target, command)]
    transfer = Transfer()
    transfer.replaces_links = True
    transfer.is_whole = not arguments.has("--bom", "--arch")
    is_folder = len(sources) > 1 or target.endswith("/") or _is_folder(target, command)
    pairs = []
    for source in sources:
        if is_folder and not _is_folder(source, command):
            pairs.append((source, f"{target.rstrip('/')}/{os.path.basename(source)}"))
        else:
            pairs.append((source, target))
    return effects_of_pairs(pairs, command, transfer)


def _is_folder(name: str, command: Command) -> bool:
    return os.path.isdir(command.path(name) or "")


def effects_of_plutil(command: Command) -> list[Effect]:
    """Without `-o`, it writes its result over the file, even the one value of `-extract`."""
    arguments = Arguments(command.args, _PLUTIL_VALUED, clusters=False)
    files = arguments.operands
    output = arguments.value("-o")
    if arguments.has("-extract") and files:
        form, *files = files
        if form == "raw":
            output = output or "-"
    if arguments.has("-p") or output == "-":
        return [Effect(PRINT, file, command) for file in files if file != "-"]
    if output and output not in files:
        read = [Effect(READ, file, command) for file in files]
        return [*read, Effect(OVERWRITE, output, command, cause="-o")]
    for option, _ in arguments.options:
        if option in ("-extract", "-create"):
            return [Effect(OVERWRITE, file, command, cause=option) for file in files]
        if option in _PLUTIL_EDITS:
            return [Effect(EDIT, file, command, cause=option) for file in files]
    return [Effect(READ, file, command) for file in files]


def effects_of_plistbuddy(command: Command) -> list[Effect]:
    arguments = Arguments(command.args, "-c")
    verbs = {text.strip().partition(" ")[0].lower() for text in arguments.values("-c")}
    kinds = []
    if "print" in verbs:
        kinds.append(PRINT)
    if "clear" in verbs:
        kinds.append(OVERWRITE)
    elif verbs != {"print"}:
        kinds.append(EDIT)
    return [Effect(kind, file, command) for kind in kinds for file in arguments.operands]


def effects_of_sips(command: Command) -> list[Effect]:
    """It changes images in place, unless `--out` names a file or a folder."""
    arguments = Arguments(command.args, "-o --out -g --getProperty -m --matchTo", clusters=False)
    # Its options take up to three values, of which none has an ending as an image does.
    images = [word for word in arguments.operands if os.path.splitext(word)[1][1:].isalpha()]
    changes = [option for option, _ in arguments.options if option not in _SIPS_QUERIES]
    output = arguments.value("-o", "--out")
    if not changes:
        return [Effect(READ, image, command) for image in images]
    effects = [unknown_effect(command)]
    for image in images:
        target = output or image
        if _is_folder(target, command):
            target = f"{target}/{os.path.basename(image)}"
        is_in_place = command.path(target) == command.path(image)
        effects.append(
            Effect(EDIT if is_in_place else OVERWRITE, target, command, cause=changes[0])
        )
    return effects


def effects_of_xattr(command: Command) -> list[Effect]:
    arguments = Arguments(command.args, permute=False)
    # option -> how many operands come before the files
    for option, skipped in (("-w", 2), ("-d", 1), ("-c", 0)):
        if arguments.has(option):
            return [
                Effect(CHMOD, file, command, recursive=arguments.has("-r"), cause=option)
                for file in arguments.operands[skipped:]
            ]
    return []


def effects_of_chflags(command: Command) -> list[Effect]:
    arguments = Arguments(command.args, permute=False)
    recursive = arguments.has("-R")
    return [Effect(CHMOD, file, command, recursive=recursive) for file in arguments.operands[1:]]


def effects_of_hdiutil(command: Command) -> list[Effect]:
    """It replaces an image only with `-ov`."""
    arguments = Arguments(command.args, _HDIUTIL_VALUED, clusters=False)
    verb, *images = arguments.operands or [""]
    if verb not in ("create", "convert"):
        return [unknown_effect(command)]
    kind = OVERWRITE if arguments.has("-ov") else CREATE
    outputs = arguments.values("-o") or images[-1:]
    return [*(Effect(kind, image, command) for image in outputs), unknown_effect(command)]
