"""Tells a build that cleans or regenerates its own outputs from a script that destroys work.

A task's author has named its files on purpose, so inside a script more counts as output than on
the command line. Secrets, databases and other data never do.
"""

from __future__ import annotations

import os

from common import secret_names
from common.paths import is_within
from recipes.engines import file_kinds
from recipes.engines.effects.commands import effects_of
from recipes.engines.effects.copying import TreeCopy
from recipes.engines.effects.effect import CREATE, DELETE, OVERWRITE
from recipes.engines.guard.families.name_hints import name_parts
from recipes.engines.guard.git_queries import IGNORED
from recipes.engines.shell.arguments import words
from recipes.engines.shell.command import pattern_of
from recipes.engines.shell.unknown import is_known

TYPE_CHECKING = False
if TYPE_CHECKING:
    from recipes.engines.effects.effect import Effect
    from recipes.engines.guard.judge import Judge
    from recipes.engines.shell.command import Command

_GENERATED_WORDS = frozenset(words("gen generated autogen codegen pb pb2 min bundle compiled"))
#: They empty a file or make an empty one, which regenerates nothing.
_MAKE_NO_CONTENT = ("", ":", "true", "truncate", "shred", "mkdir", "touch")
_OUTPUT_OPTIONS = ("-o", "-d", "--dest", "--destination", "--dir", "--target")
_INSTALL_PREFIXES = ("/usr/local", "/opt/homebrew", "~/.local")
_INSTALL_FOLDERS = words("bin sbin lib lib64 libexec include share man")
_EVERYTHING = ("*", ".*", "*.*")
_MAX_LOOK_AROUND = 50
_MAX_FILES_SEEN = 5000


def is_accident(effect: Effect, judge: Judge) -> bool:
    """Whether an effect of a command in a script or a task is one for the rules about files."""
    path = effect.path
    if path is None:  # on another machine, where only its name can be judged
        return is_known(effect.name.rpartition(":/")[2])
    if effect.kind not in (DELETE, OVERWRITE, CREATE):
        return True
    if not is_known(path):
        return effect.kind == DELETE  # a search may tell
    path = judge.workspace.physical(path)
    if _is_installed(path, judge):
        return False
    if not judge.workspace.is_in_project(path) or path in judge.workspace.projects:
        return True
    return not _is_output_in_project(path, effect, judge)


def _is_output_in_project(path: str, effect: Effect, judge: Judge) -> bool:
    relative = judge.workspace.display(path)
    if _is_precious(relative) or "/.git/" in path + "/":
        return False
    if effect.kind != DELETE and not (isinstance(effect, TreeCopy) and effect.transfer.mirrors):
        return effect.command.name not in _MAKE_NO_CONTENT
    if file_kinds.is_data(relative) or file_kinds.is_dataset(relative):
        return False
    if file_kinds.is_generated(relative):  # such as node_modules: the usual rules are quicker
        return False
    if not _GENERATED_WORDS.isdisjoint(name_parts(relative)):
        return not _holds_data(path)
    is_output = _is_remade(path, effect, judge) or _is_ignored_on_purpose(path, effect, judge)
    return is_output and not _holds_data(path)


def _is_ignored_on_purpose(path: str, effect: Effect, judge: Judge) -> bool:
    """Whether git ignores what the task names. `*` names nothing but the folder that it is in."""
    if os.path.basename(pattern_of(effect.name)) in _EVERYTHING:
        path = os.path.dirname(path)
    repository = judge.workspace.repository_of(path)
    if repository is None or path == repository.root or not os.path.lexists(path):
        return False
    parts = repository.relative(path).split("/")
    entries = repository.status(parts[0])
    return any(entries.get("/".join(parts[: end + 1])) == IGNORED for end in range(len(parts)))


def _holds_data(top: str) -> bool:
    """Whether a secret, a data set or a repository is among the first files in a folder."""
    seen = 0
    for _, folders, files in os.walk(top):
        if ".git" in folders or any(map(_is_precious, files)):
            return True
        if any(map(file_kinds.is_dataset, files)):
            return True
        seen += len(files) + 1
        if seen > _MAX_FILES_SEEN:
            break
    return False


def _is_precious(name: str) -> bool:
    return secret_names.is_secret(name) or file_kinds.is_database(name)


def _is_installed(path: str, judge: Judge) -> bool:
    """Whether it is where `make install` puts a program, and `make uninstall` takes it from."""
    for prefix in _INSTALL_PREFIXES:
        folder = prefix.replace("~", judge.workspace.home)
        if any(path.startswith(f"{folder}/{name}/") for name in _INSTALL_FOLDERS):
            return prefix.startswith("/") or not os.path.isdir(path)
    return False


def _is_remade(path: str, effect: Effect, judge: Judge) -> bool:
    """Whether the same task writes what it deletes: afterwards, or before as a working file."""
    command = effect.command
    first = max(command.index - _MAX_LOOK_AROUND, 0)
    for other in command.script.commands[first : command.index + _MAX_LOOK_AROUND]:
        if other is command or other.starter() is not command.starter():
            continue
        for output in _outputs_of(other, judge):
            if output == path or (other.index > command.index and is_within(path, output)):
                return output not in judge.workspace.projects
    return False


def _outputs_of(command: Command, judge: Judge) -> list[str]:
    """The paths that a command fills with new content, or with a copy of build output."""
    if command.name in _MAKE_NO_CONTENT or command.name in ("rm", "git"):
        return []
    names = _output_options(command.args)
    for effect in effects_of(command):
        is_new = not effect.source or judge.is_disposable(effect.source, command)
        if effect.kind in (CREATE, OVERWRITE) and is_new:
            names.append(effect.name)
    paths = [command.path(name) for name in names if name]
    return [judge.workspace.physical(path) for path in paths if path]


def _output_options(args: list[str]) -> list[str]:
    """The values of `-o`, `--out-dir` and the like."""
    values = []
    for argument, following in zip(args, [*args[1:], ""]):
        option, _, value = argument.partition("=")
        if option in _OUTPUT_OPTIONS or (option.startswith("-") and "out" in option.lower()):
            values.append(value or following)
    return values
