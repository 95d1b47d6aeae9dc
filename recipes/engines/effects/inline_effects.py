"""The effects of code that an interpreter gets on its command line."""

from __future__ import annotations

from recipes.engines.effects.copying import Transfer, effects_of_pairs, pair_up
from recipes.engines.effects.effect import APPEND, DELETE, EDIT, OVERWRITE, PRINT, READ, Effect
from recipes.engines.shell.arguments import words
from recipes.engines.shell.command import join_path
from recipes.engines.shell.inline.code_calls import calls_of
from recipes.engines.shell.inline.tokens import STRING
from recipes.engines.shell.unknown import is_known

TYPE_CHECKING = False
if TYPE_CHECKING:
    from recipes.engines.shell.command import Command
    from recipes.engines.shell.inline.code_calls import CodeCall

_REMOVE_TREES = words("""
    rmtree remove_tree rm_rf rm_r remove_dir remove_entry remove_entry_secure rimraf rimrafSync
    removeSync emptyDir emptyDirSync
""")
_REMOVE_FILES = words("unlink unlinkSync rm rm_f rmSync rmdirSync")
#: Other objects have methods of these names too, so they count only on a module for files.
_REMOVE_IN_MODULE = ("remove", "delete", "rmdir")
_MOVES = ("move", "mv", "rename", "renameSync", "replace")
_COPIES = ("copy", "copy2", "copyfile", "cp", "copyFile", "copyFileSync", "cpSync")
_FILE_MODULES = ("os", "shutil", "File", "FileUtils", "Deno", "fs", "fse", "fs-extra", "promises")
_PRINTS = ("print", "pprint", "log", "puts", "p", "pp", "say", "print_r", "var_dump")
_ENVIRONMENTS = ("os.environ", "process.env", "ENV", "$_ENV")
_CONVERTERS = ("dict", "json.dumps", "JSON.stringify", "str")


def effects_of_code(command: Command) -> list[Effect]:
    """A file that the code reads counts as printed if the code prints anything but constants."""
    calls = calls_of(command)
    prints = code_prints_values(command)
    opened_before: set[str] = set()
    effects = []
    for call in calls:
        mode, names = call.opened()
        for name in names:
            kind = _kind_of_opening(mode, prints=prints, was_opened=name in opened_before)
            effects.append(Effect(kind, name, command, is_rewrite=kind == OVERWRITE))
        if mode in ("r", "a"):
            opened_before.update(names)
        elif not mode:
            effects += effects_of_file_call(call, command)
    return effects


def code_prints_values(command: Command) -> bool:
    """Whether the code prints anything but constants."""
    return "-p" in command.args or any(map(_prints_a_value, calls_of(command)))


def _kind_of_opening(mode: str, *, prints: bool, was_opened: bool) -> str:
    if mode == "a":
        return APPEND
    if mode == "r":
        return PRINT if prints else READ
    return EDIT if was_opened else OVERWRITE


def effects_of_file_call(call: CodeCall, command: Command) -> list[Effect]:
    """The effects of one call that deletes, moves, copies or truncates."""
    in_module = bool(call.owners) and call.owners[-1] in _FILE_MODULES
    if call.name in _REMOVE_TREES or (call.name == "sync" and call.owners == ["rimraf"]):
        return _deleting(call, command, recursive=True)
    if call.name in _REMOVE_FILES or (in_module and call.name in _REMOVE_IN_MODULE):
        return _deleting(call, command, recursive=call.is_set("recursive"))
    if in_module and call.name == "copytree":
        return _copying_tree(call, command)
    if in_module and call.name in _MOVES + _COPIES:
        return _transferring(call, command)
    if call.name in ("truncate", "truncateSync") and (in_module or not call.owners):
        return [Effect(OVERWRITE, name, command) for name in call.paths()]
    return []


def _deleting(call: CodeCall, command: Command, *, recursive: bool) -> list[Effect]:
    # Without brackets, `use File::Path qw(rmtree)` looks like a call too.
    if not call.group.items and call.owners[:1] in ([], ["File"]):
        return []
    names = list(call.paths())
    if call.values.language == "perl":  # its functions take any number of names
        for argument in call.arguments[1:]:
            names += argument
    return [Effect(DELETE, name, command, recursive=recursive) for name in names]


def _copying_tree(call: CodeCall, command: Command) -> list[Effect]:
    """`shutil.copytree`, which keeps all of a folder unless it is told to ignore some."""
    if len(call.arguments) != 2 or not call.arguments[1] or call.option("ignore"):
        return []
    copy = join_path(call.values.cwd, call.arguments[1][0])
    return [Effect(READ, name, command, recursive=True, destination=copy) for name in call.paths()]


def _transferring(call: CodeCall, command: Command) -> list[Effect]:
    operands = [argument[0] for argument in call.arguments[:2] if argument]
    if len(operands) < 2 or not all(map(is_known, operands)):
        return []
    if call.values.cwd != command.cwd:
        operands = [join_path(call.values.cwd, name) for name in operands]
    transfer = Transfer()
    transfer.moves = call.name in _MOVES
    transfer.replaces_links = transfer.moves
    return effects_of_pairs(pair_up(operands, command), command, transfer)


def _is_print(call: CodeCall) -> bool:
    return call.name in _PRINTS or (call.name == "write" and "stdout" in call.owners)


def _prints_a_value(call: CodeCall) -> bool:
    if not _is_print(call):
        return False
    return any(item.kind != STRING or len(item.pieces) > 1 for item in call.group.items)


def code_prints_environment(command: Command) -> bool:
    """Whether the code prints all the variables, as `print(dict(os.environ))` does."""
    if "-p" in command.args and command.inline_code.strip() in _ENVIRONMENTS:
        return True
    for call in filter(_is_print, calls_of(command)):
        items = call.group.items
        while items and "".join(item.text for item in items[:-1]) in _CONVERTERS:
            items = items[-1].items
        first_argument = "".join(item.text for item in items).partition(",")[0]
        if first_argument in _ENVIRONMENTS:
            return True
    return False
