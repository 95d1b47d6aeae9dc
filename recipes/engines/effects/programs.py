"""The table of programs. To teach every guard a new program, add a row.

`program.Program` says what the columns mean. A program that fits no row gets a function.
"""

from __future__ import annotations

from common.on_demand import FunctionTable
from recipes.engines.effects.effect import (
    APPEND,
    CREATE,
    DELETE,
    EDIT,
    MOVE,
    OVERWRITE,
    PRINT,
    READ,
)
from recipes.engines.effects.program import ALWAYS, Program
from recipes.engines.effects.text_search import GREPS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from recipes.engines.shell.command import Command

_OUTPUT = {"-o --output": OVERWRITE}

PROGRAMS = [
    # They touch no file.
    Program(": [ test true false cd pushd popd pwd echo printf sleep wait exit return shift seq"),
    Program("print shopt setopt unsetopt autoload zmodload whence where"),
    Program("export set unset local declare typeset readonly printenv env which type"),
    Program("basename dirname readlink realpath date df ps whoami id uname hostname nproc"),
    Program("pbcopy pbpaste sw_vers mdfind mdls"),
    Program("tr envsubst read", prints_input=True),
    # They read.
    Program("ls stat file du wc cmp cksum md5 md5sum sha1sum sha256sum shasum", operands=READ),
    Program("cat tac nl rev bat batcat less more strings od hexdump base32 zcat", operands=PRINT),
    Program("paste column fold fmt pr expand diff comm join", operands=PRINT),
    Program("head tail", operands=PRINT, valued="-n -c"),
    Program("cut", operands=PRINT, valued="-d -f -c -b"),
    Program("jq", operands=PRINT, script="-f --from-file"),
    Program("view", operands=PRINT, does_more=True),
    # They read, and can be told to write.
    Program("tree", operands=READ, options={"-o": OVERWRITE}, valued="-L -I -P"),
    Program("base64 sdiff", operands=PRINT, options=_OUTPUT),
    Program("shuf iconv", operands=PRINT, options=_OUTPUT, valued="-n -f -t", reads_first=True),
    Program(
        "sort",
        operands=PRINT,
        options=_OUTPUT,
        valued="-k -t -S -T",
        reads_first=True,
        runs="--compress-program",
    ),
    Program("uniq", operands=PRINT, valued="-f -s -w", second_is_output=True),
    Program(
        "xxd",
        operands=PRINT,
        valued="-c -cols -g -groupsize -l -len -n -name -o -s -seek -R",
        second_is_output=True,
        clusters=False,
    ),
    Program("yq", operands=PRINT, script="--from-file", switches={"-i --inplace": EDIT}),
    # They delete.
    Program(
        "rm unlink srm wipe zf_rm",
        operands=DELETE,
        recursive="-r -R --recursive",
        prompts="-i",
        dry_run="--dry-run",
    ),
    Program("rmdir", operands=DELETE),
    Program(
        "rimraf del-cli", operands=DELETE, recursive=ALWAYS, expands_globs=True, dry_run="--dry-run"
    ),
    Program("gio", subcommand="remove", operands=DELETE),
    Program("gio", subcommand="trash", operands=MOVE, recursive=ALWAYS),
    Program("trash trash-put", operands=MOVE, recursive=ALWAYS),
    Program("shred", operands=OVERWRITE, valued="-n -s --iterations --size"),
    # They write.
    Program("touch", operands=CREATE, valued="-d -r -t --date --reference"),
    Program("mkdir", does_more=True),  # an empty folder is no file
    Program("tee", operands=OVERWRITE, switches={"-a --append": APPEND}, prints_input=True),
    Program("sponge", operands=OVERWRITE, switches={"-a": APPEND}, reads_first=True),
    Program("dos2unix unix2dos", operands=EDIT),
    Program("ed ex vi vim nvim nano", operands=EDIT, valued="-c", does_more=True),
    Program("patch", operands=EDIT, valued="-i -p -d", dry_run="--dry-run", does_more=True),
    Program("perl ruby", switches={"-i": EDIT}, script="-e -E", valued="-I -M -r", does_more=True),
    Program(
        "cc gcc g++ clang clang++", operands=READ, options=_OUTPUT, reads_first=True, does_more=True
    ),
    Program("openssl", options={"-out -keyout": OVERWRITE}, clusters=False, does_more=True),
    Program("lipo textutil", options={"-o -output": OVERWRITE}, clusters=False, does_more=True),
    Program("security", subcommand="export", options={"-o": OVERWRITE}, valued="-k -t -f -P"),
    Program("fetch http https xh", options=_OUTPUT, does_more=True),
    Program("pg_dump", options={"-f --file": OVERWRITE}, does_more=True),
    Program("mysqldump", options={"-r --result-file": OVERWRITE}, does_more=True),
]

_UNPACKERS = """
    unzip jar 7za 7zz zipfile tarfile expand-archive gzip gunzip pigz unpigz bzip2 bunzip2 xz unxz
    zstd unzstd
"""
#: Each function takes the `Command`, and returns its list of `Effect`.
FUNCTIONS = FunctionTable(
    __name__,
    {
        "cp mv ln install": ".copying:effects_of_cp",
        "rsync scp": ".copying:effects_of_rsync",
        " ".join(GREPS): ".text_search:effects_of_grep",
        "awk gawk mawk": ".editors:effects_of_awk",
        "sed": ".editors:effects_of_sed",
        "zip 7z": ".archives:effects_of_zip",
        "tar bsdtar": ".archives:effects_of_tar",
        _UNPACKERS: ".unpacking:effects_of_unpacking",
        "git": ".git_effects:effects_of_git",
        "chmod chown chgrp chattr setfacl": ".irregular:effects_of_chmod",
        "find": ".irregular:effects_of_find",
        "dd": ".irregular:effects_of_dd",
        "truncate": ".irregular:effects_of_truncate",
        "curl": ".irregular:effects_of_curl",
        "wget": ".irregular:effects_of_wget",
        "ssh-keygen": ".irregular:effects_of_ssh_keygen",
        "ditto": ".macos:effects_of_ditto",
        "plutil": ".macos:effects_of_plutil",
        "PlistBuddy": ".macos:effects_of_plistbuddy",
        "sips": ".macos:effects_of_sips",
        "xattr": ".macos:effects_of_xattr",
        "chflags": ".macos:effects_of_chflags",
        "hdiutil": ".macos:effects_of_hdiutil",
    },
)

#: Those of the functions' programs that print what they read from standard input.
_FILTERS = ("sed", "awk", "gawk", "mawk", "dd", *GREPS)


def row_for(command: Command) -> Program | None:
    for program in PROGRAMS:
        if command.name in program.names and program.describes(command):
            return program
    return None


def prints_input(command: Command) -> bool:
    """Whether what the command reads from standard input comes out again, whole or in part."""
    if not command.name:  # as in `$(< file)`
        return command.captured
    program = row_for(command)
    if program:
        return program.prints_input
    return command.name in _FILTERS
