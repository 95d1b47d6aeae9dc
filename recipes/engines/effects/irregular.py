"""The effects of programs that fit no row of the table, and need only a short function each."""

from __future__ import annotations

from recipes.engines.effects.effect import (
    APPEND,
    CHMOD,
    CREATE,
    DELETE,
    OVERWRITE,
    PRINT,
    READ,
    Effect,
    unknown_effect,
)
from recipes.engines.effects.streams import is_stream
from recipes.engines.shell.arguments import Arguments
from recipes.engines.shell.wrappers.repeaters import FIND_ACTIONS, action_end

TYPE_CHECKING = False
if TYPE_CHECKING:
    from recipes.engines.shell.command import Command

_CHMOD_FLAGS = frozenset("RfvchHLP")
_FIND_OUTPUTS = ("-fprint", "-fprint0", "-fprintf", "-fls")
_PRINT_FOR_DELETE = {
    "-delete": ["-print"],
    "-print": ["-true"],
    "-print0": ["-true"],
    "-printf": ["-fprintf", "/dev/null"],
}
_CURL_OUTPUTS = ("-o", "--output", "-D", "--dump-header", "--trace", "--trace-ascii")
_CURL_VALUED = " ".join(
    [
        *_CURL_OUTPUTS,
        "-X -H -d -u -A -e -F -m -w -b -c -T -x --request --header --data --proto"
        " --data-raw --data-binary --data-urlencode --json --user --form --cookie --referer --proxy"
        " --max-time --connect-timeout --retry --write-out --cacert --cert --key --user-agent",
    ]
)
_WGET_VALUED = "-O -P -o -U --output-document --method --header --post-data --body-data"


class ModeChange(Effect):
    """A CHMOD. `setting` is the mode or the owner as written; empty with `--reference`."""

    def __init__(self, name: str, command: Command, setting: str, *, recursive: bool) -> None:
        super().__init__(CHMOD, name, command, recursive=recursive)
        self.setting = setting


def effects_of_chmod(command: Command) -> list[Effect]:
    """Also of chown, chgrp, chattr and setfacl."""
    flags = [word for word in command.args if _is_chmod_flag(word, command)]
    files = [word for word in command.args if not _is_chmod_flag(word, command)]
    arguments = Arguments(flags)
    setting = ""
    if files and not arguments.has("--reference"):
        setting = files.pop(0)
    recursive = arguments.has("-R", "--recursive")
    return [ModeChange(file, command, setting, recursive=recursive) for file in files]


def _is_chmod_flag(word: str, command: Command) -> bool:
    if command.name != "chmod" or word.startswith("--"):
        return word.startswith("-")
    return word.startswith("-") and _CHMOD_FLAGS.issuperset(word[1:])  # `-x` is a mode


def effects_of_find(command: Command) -> list[Effect]:
    """What `-exec` runs is a command of its own."""
    args = command.args
    own = _outside_exec(args)
    effects = []
    for index in own:
        if args[index] in _FIND_OUTPUTS and index + 1 < len(args):
            effects.append(Effect(OVERWRITE, args[index + 1], command, cause=args[index]))
    if any(args[index] == "-delete" for index in own):
        # What it deletes is what the same search would print, if it printed only there.
        argv = ["find", *(new for word in args for new in _PRINT_FOR_DELETE.get(word, [word]))]
        deleted = command.script.output_of([command.stand_in(argv)])
        effects.append(Effect(DELETE, deleted, command, cause="-delete"))
    return effects


def _outside_exec(args: list[str]) -> list[int]:
    """The positions of find's own arguments, without the words of the commands that it runs."""
    own = []
    index = 0
    while index < len(args):
        if args[index] in FIND_ACTIONS:
            index = action_end(args, index)
        else:
            own.append(index)
        index += 1
    return own


def effects_of_dd(command: Command) -> list[Effect]:
    inputs = [word.removeprefix("if=") for word in command.args if word.startswith("if=")]
    outputs = [word.removeprefix("of=") for word in command.args if word.startswith("of=")]
    reading = PRINT if all(map(is_stream, outputs)) and "/dev/null" not in outputs else READ
    writing = APPEND if "oflag=append" in command.args else OVERWRITE
    effects = [Effect(reading, name, command) for name in inputs]
    return effects + [Effect(writing, name, command) for name in outputs]


def effects_of_truncate(command: Command) -> list[Effect]:
    arguments = Arguments(command.args, "-s -r --size --reference")
    size = arguments.value("-s", "--size") or ""
    only_grows = size.startswith(("+", ">", "%"))
    kind = APPEND if only_grows else OVERWRITE
    return [Effect(kind, name, command) for name in arguments.operands]


def effects_of_ssh_keygen(command: Command) -> list[Effect]:
    """It asks before it replaces a key, so it does that only when an answer is fed to it."""
    arguments = Arguments(command.args, "-f -t -b -C -N")
    makes_key = arguments.has("-t", "-N") and not arguments.has("-p", "-y", "-l", "-R")
    kind = OVERWRITE if command.stdin else CREATE
    keys = arguments.values("-f") if makes_key else []
    return [*(Effect(kind, key, command) for key in keys), unknown_effect(command)]


def download_arguments(command: Command) -> Arguments:
    """The arguments of wget, or of curl and programs like it."""
    return Arguments(command.args, _WGET_VALUED if command.name == "wget" else _CURL_VALUED)


def download_addresses(command: Command) -> list[str]:
    arguments = download_arguments(command)
    operands = arguments.operands + arguments.values("--url")
    return [word for word in operands if "://" in word] or operands


def effects_of_curl(command: Command) -> list[Effect]:
    effects = _named_outputs(command, *_CURL_OUTPUTS)
    for option in ("-O", "--remote-name"):
        if download_arguments(command).has(option):
            names = _remote_names(command)
            effects += [Effect(OVERWRITE, name, command, cause=option) for name in names]
    return [*effects, unknown_effect(command)]


def effects_of_wget(command: Command) -> list[Effect]:
    effects = _named_outputs(command, "-O", "--output-document")
    if not effects:  # it takes another name when this one is in use
        effects = [Effect(CREATE, name, command) for name in _remote_names(command)]
    return [*effects, unknown_effect(command)]


def _named_outputs(command: Command, *options: str) -> list[Effect]:
    given = download_arguments(command).options
    return [Effect(OVERWRITE, file, command, cause=name) for name, file in given if name in options]


def _remote_names(command: Command) -> list[str]:
    return [url.partition("?")[0].rpartition("/")[2] for url in download_addresses(command)]
