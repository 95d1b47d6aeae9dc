"""The effects of unpacking an archive or a compressed file, as far as the command's words show."""

from __future__ import annotations

import os

from recipes.engines.effects.effect import OVERWRITE, Effect, Extraction, unknown_effect
from recipes.engines.shell.arguments import Arguments, words

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from recipes.engines.shell.command import Command

#: With these, tar replaces no file, or keeps a backup.
_TAR_KEEPS = words("""
    -k --keep-old-files --skip-old-files --backup -O --to-stdout --to-command -w --interactive
""")
#: With these, the names in the archive are not those on the disk.
_TAR_RENAMES = words("--transform --xform --one-top-level")
_UNZIP_KEEPS = words("-n -B -l -t -v -p -c -z -Z")
#: {a decompressor: the ending that it takes off}
_ENDINGS = {
    **dict.fromkeys(("gzip", "gunzip", "pigz", "unpigz"), ".gz"),
    **dict.fromkeys(("bzip2", "bunzip2"), ".bz2"),
    **dict.fromkeys(("xz", "unxz"), ".xz"),
    **dict.fromkeys(("zstd", "unzstd"), ".zst"),
}


def effects_of_unpacking(command: Command) -> list[Effect]:
    """For any program here but tar. They all may do more than replace files."""
    effects_of = _PROGRAM_EFFECTS.get(command.name, _effects_of_decompressor)
    return [*effects_of(command), unknown_effect(command)]


def effects_of_tar_extract(command: Command, arguments: Arguments) -> list[Effect]:
    if arguments.has(*_TAR_KEEPS, *_TAR_RENAMES):
        return []
    folder = os.path.join(".", *arguments.values("-C", "--directory"))
    extraction = Extraction(arguments.value("-f", "--file") or "-", folder, command)
    extraction.wanted = tuple(arguments.operands)
    extraction.excluded = tuple(arguments.values("--exclude"))
    extraction.only_newer = arguments.has("--keep-newer-files")
    stripped = arguments.value("--strip-components", "--strip") or ""
    if stripped.isdecimal():
        extraction.stripped = int(stripped)
    return [extraction]


def _effects_of_unzip(command: Command) -> list[Effect]:
    """Without `-o` it asks, so it replaces a file only when an answer is fed to it."""
    arguments = Arguments(command.args, "-d -P")
    if not arguments.operands or arguments.has(*_UNZIP_KEEPS):
        return []
    if not arguments.has("-o") and not command.stdin:
        return []
    archive, *names = arguments.operands
    if not os.path.isfile(command.path(archive) or ""):
        archive += ".zip"
    excluded = []
    if "-x" in command.args:
        excluded = Arguments(command.args[command.args.index("-x") :], "-d -P").operands
    extraction = Extraction(archive, arguments.value("-d") or ".", command)
    extraction.wanted = tuple(name for name in names if name not in excluded)
    extraction.excluded = tuple(excluded)
    extraction.flattens = arguments.has("-j")
    extraction.only_newer = arguments.has("-u", "-f")
    return [extraction]


def _effects_of_7z(command: Command) -> list[Effect]:
    """Like unzip, it asks unless it is told not to."""
    operands = [word for word in command.args if not word.startswith("-")]
    if len(operands) < 2 or operands[0] not in ("x", "e"):
        return []
    replaces = "-y" in command.args or "-aoa" in command.args or command.stdin
    if not replaces or not {"-aos", "-aou", "-aot", "-so"}.isdisjoint(command.args):
        return []
    folders = [word.removeprefix("-o") for word in command.args if word.startswith("-o")]
    extraction = Extraction(operands[1], folders[-1] if folders else ".", command)
    extraction.wanted = tuple(operands[2:])
    extraction.flattens = operands[0] == "e"
    return [extraction]


def _effects_of_jar(command: Command) -> list[Effect]:
    if not command.args:
        return []
    first, *rest = command.args
    letters = first if first.startswith("-") else "-" + first
    arguments = Arguments([letters, *rest], "--file -C --dir")
    if not arguments.has("-x", "--extract") or arguments.has("-k", "--keep-old-files"):
        return []
    names = arguments.values("--file") + arguments.operands
    if not arguments.has("-f", "--file"):
        names.insert(0, "-")
    extraction = Extraction(
        names[0] if names else "", arguments.value("-C", "--dir") or ".", command
    )
    extraction.wanted = tuple(names[1:])
    return [extraction]


def _effects_of_python_module(command: Command) -> list[Effect]:
    """Of `python -m zipfile` and `python -m tarfile`."""
    arguments = Arguments(command.args, "--filter")
    if not arguments.has("-e", "--extract") or not arguments.operands:
        return []
    archive, *folders = arguments.operands
    extraction = Extraction(archive, folders[0] if folders else ".", command)
    extraction.replaces_link = False
    return [extraction]


def _effects_of_expand_archive(command: Command) -> list[Effect]:
    """PowerShell's. Without a folder it makes one that is named after the archive."""
    args = [word.lower() if word.startswith("-") else word for word in command.args]
    valued = "-path -literalpath -destinationpath -destination"
    arguments = Arguments(args, valued, clusters=False)
    names = arguments.values("-path", "-literalpath") + arguments.operands
    names += arguments.values("-destinationpath", "-destination")
    if not names or not arguments.has("-force") or arguments.has("-whatif"):
        return []
    own_folder = os.path.splitext(os.path.basename(names[0]))[0]
    return [Extraction(names[0], names[1] if len(names) > 1 else own_folder, command)]


def _effects_of_decompressor(command: Command) -> list[Effect]:
    """Only with `-f` does it replace a file."""
    arguments = Arguments(command.args, "-S --suffix -T -o")
    unpacks = "un" in command.name or arguments.has("-d", "--decompress", "--uncompress")
    writes_elsewhere = arguments.has("-c", "--stdout", "-t", "--test", "-l", "--list", "-o")
    if not unpacks or writes_elsewhere or not arguments.has("-f", "--force"):
        return []
    ending = _ENDINGS[command.name]
    packed = [name for name in arguments.operands if name.endswith(ending)]
    return [Effect(OVERWRITE, name.removesuffix(ending), command) for name in packed]


_PROGRAM_EFFECTS: dict[str, Callable[[Command], list[Effect]]] = {
    **dict.fromkeys(("7z", "7za", "7zz"), _effects_of_7z),
    **dict.fromkeys(("zipfile", "tarfile"), _effects_of_python_module),
    "unzip": _effects_of_unzip,
    "jar": _effects_of_jar,
    "expand-archive": _effects_of_expand_archive,
}
