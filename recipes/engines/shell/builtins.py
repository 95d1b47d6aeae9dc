"""The builtins that change what later commands mean: cd, export, read, set and their kin."""

from __future__ import annotations

import os

from recipes.engines.shell.arguments import Arguments
from recipes.engines.shell.command import MAX_PATH, join_path
from recipes.engines.shell.unknown import is_known, placeholder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from recipes.engines.shell.command import Command
    from recipes.engines.shell.shell_state import State

DECLARATIONS = ("export", "local", "declare", "typeset", "readonly")
SILENT = ("", "cd", "export", "local", "set", "unset", "true", "false", ":", "[", "test", "mkdir")
_MAKE_NO_DIRECTORY = ("rm", "rmdir", "ls", "cd", "pushd", "echo", "cat", "test", "[", "find", "du")
_FILE_TESTS: dict[str, Callable[[str], bool]] = {
    "-d": os.path.isdir,
    "-f": os.path.isfile,
    "-e": os.path.exists,
    "-s": lambda path: os.path.exists(path) and os.path.getsize(path) > 0,
}
_LOOK_BACK = 200


def run_builtin(command: Command, state: State) -> bool | None:
    """Apply the command to the state. Gives its success, or None when that cannot be told."""
    name, args = command.name, command.args
    if name in ("cd", "pushd", "popd"):
        return _change_directory(command, state)
    if name in ("true", ":", "false", "mktemp", "echo"):
        return name != "false"
    if name in ("test", "["):
        return _test(args[:-1] if name == "[" else args, command)
    if name in ("exit", "return"):
        state.stop()
    elif name in ("read", "mapfile", "readarray"):
        _read(command, state)
    elif name == "set":
        _set(args, state)
    elif name == "shopt" and "dotglob" in args:
        state.globs_hidden = "-s" in args
    elif name == "shift" and state.positional:
        count = int(args[0][:9]) if args and args[0].isdecimal() else 1
        state.positional = state.positional[:1] + state.positional[1 + count :]
    elif name == "unset":
        for variable in Arguments(args).operands:
            command.script.assigned.add(variable)
            state.assign(variable, [""])
    elif name == "printf" and args[:1] == ["-v"] and args[1:]:
        command.script.assigned.add(args[1])
        state.assign(args[1], [placeholder("TEXT:")])
    return None


def _change_directory(command: Command, state: State) -> bool | None:
    operands = Arguments(command.args).operands
    if command.name == "popd":
        if not state.directories:
            return False
        target, state.directories = state.directories[-1], state.directories[:-1]
    elif operands == ["-"]:
        target = state.variables.get("OLDPWD", [placeholder("OLDPWD")])[0]
    elif operands:
        target = join_path(state.cwd, operands[0])
    else:
        home = "~" if state.place else command.script.environment.get("HOME", placeholder("HOME"))
        target = state.variables.get("HOME", [home])[0]
    if operands and state.place and operands[0].startswith("~"):
        target = operands[0].rstrip("/")
    visible = state.place is None and is_known(target)
    if visible and not _will_exist(target, command):
        state.failed_cd = target
        return False
    if command.name == "pushd":
        state.directories = [*state.directories[-_LOOK_BACK:], state.cwd]
    state.variables["OLDPWD"] = [state.cwd]
    state.cwd, state.failed_cd = target[:MAX_PATH], ""
    return True


def _will_exist(directory: str, command: Command) -> bool:
    """Earlier steps may remove it, or name it, as mkdir, git clone and project generators do."""
    if "XXXXXX" in directory:
        return True
    missing = directory
    while not os.path.isdir(parent := os.path.dirname(missing)) and parent != missing:
        missing = parent
    name = os.path.basename(missing)
    exists = os.path.isdir(directory)
    for earlier in reversed(command.script.commands[-_LOOK_BACK:]):
        args = earlier.args[:_LOOK_BACK]
        if earlier.name in ("rm", "rmdir") and directory in map(earlier.path, args):
            return False
        # A build, which need not name the folder, is not counted on to make it again.
        if earlier.name not in _MAKE_NO_DIRECTORY and any(_names(name, arg) for arg in args):
            return True
    return exists


def _names(folder: str, argument: str) -> bool:
    """As `app/src`, `--dir=app`, `-Bapp`, `app.tar.gz` and `host:app.git` name `app`."""
    parts = argument.replace("=", "/").split("/")
    parts += [argument[2:]] * argument.startswith("-")
    return folder in parts or parts[-1].rpartition(":")[2].startswith(folder + ".")


def _test(args: list[str], command: Command) -> bool | None:
    if args[:1] == ["!"] and len(args) == 3:
        result = _test(args[1:], command)
        return None if result is None else not result
    if len(args) != 2 or not is_known(args[1]):
        return None
    if args[0] in ("-n", "-z"):
        return bool(args[1]) == (args[0] == "-n")
    if args[0] not in _FILE_TESTS or command.place is not None or not args[1]:
        return None
    # What is missing may be there by then, and what an earlier step names may have gone.
    path = join_path(command.cwd, args[1])
    removers = [c for c in command.script.commands[-_LOOK_BACK:] if c.name in ("rm", "mv")]
    if any(path in map(remover.path, remover.args[:_LOOK_BACK]) for remover in removers):
        return None
    return _FILE_TESTS[args[0]](path) or None


def _read(command: Command, state: State) -> None:
    valued = "-d -n -N -p -t -u -i" if command.name == "read" else "-d -n -O -s -u -C -c"
    names = Arguments(command.args, valued).operands or ["REPLY"]
    for name in names:
        command.script.assigned.add(name)
        # One name takes whole lines, so it stands for whatever feeds the command.
        whole = len(names) == 1
        value = command.script.output_of([command]) if whole else placeholder("FIELD:")
        state.assign(name, [value])


def _set(args: list[str], state: State) -> None:
    arguments = Arguments(args, "-o", permute=False)
    if arguments.has("-e") or "errexit" in arguments.values("-o"):
        state.exits_on_error = True
    if args and args[0].startswith("+"):
        state.exits_on_error &= "e" not in args[0] and "errexit" not in args
    elif arguments.operands or arguments.separator is not None:
        state.positional = ["sh", *arguments.operands]
