"""Programs that delete or overwrite files."""

from __future__ import annotations

import os

from recipes.engines.shell.arguments import Arguments
from recipes.engines.shell.globs import expand_glob, is_pattern

TYPE_CHECKING = False
if TYPE_CHECKING:
    from recipes.engines.guard.judge import Judge
    from recipes.engines.guard.rules import Rule
    from recipes.engines.shell.command import Command


def __getattr__(name: str) -> list[Rule]:
    # A plain `find` or `tee` is common and harmless, so the rules load only when needed.
    if name != "RULES":
        raise AttributeError(name)
    from recipes.engines.guard.files.file_rules import RULES

    return RULES


def check(command: Command, judge: Judge) -> None:
    name = command.name
    if name == "find":
        _find(command, judge)
    elif name in ("mv", "cp", "install", "ln", "rsync", "scp"):
        from recipes.engines.guard.files.moves import check_copy

        check_copy(command, judge)
    elif name in ("tee", "sponge"):
        _tee(command, judge)
    elif name == "dd":
        for argument in command.args:
            appends = "oflag=append" in command.args and "/dev/" not in argument
            if argument.startswith("of=") and not appends:
                judge.overwrite(argument[3:], command)
    elif name == "truncate":
        arguments = Arguments(command.args, "-s -r --size --reference")
        if not (arguments.value("-s", "--size") or "").startswith(("+", ">", "%")):
            _overwrite(arguments.operands, command, judge)
    elif name == "gio":
        if command.args[:1] == ["remove"]:
            judge.delete(Arguments(command.args[1:]).operands, command, recursive=False)
    elif name == "shred":
        _overwrite(Arguments(command.args, "-n -s --iterations --size").operands, command, judge)
    else:
        arguments = Arguments(command.args)
        paths, recursive = arguments.operands, arguments.has("-r", "-R", "--recursive")
        if name in ("rimraf", "del-cli"):  # they expand globs themselves
            paths, recursive = [p for one in paths for p in _matching(one, command)], True
        asks = name == "rm" and arguments.has("-i") and not arguments.has("-f", "--force")
        if asks and not command.stdin:  # and nobody answers
            return
        if not arguments.has("--version", "--dry-run"):
            judge.delete(paths, command, recursive)


def _matching(pattern: str, command: Command) -> list[str]:
    is_local = command.place is None and is_pattern(pattern)
    return (expand_glob(pattern, command.cwd) if is_local else None) or [pattern]


def _overwrite(paths: list[str], command: Command, judge: Judge, rewrite: bool = False) -> None:
    from recipes.engines.guard.files.deletion import judge_overwrite

    judge_overwrite(judge, paths, command, rewrite)


def _tee(command: Command, judge: Judge) -> None:
    from recipes.engines.guard.redirects import writes_heredoc

    arguments = Arguments(command.args)
    paths = arguments.operands
    if arguments.has("-a", "--append"):
        paths = [path for path in paths if path.startswith("/dev/")]
    paths = [p for p in paths if p[:5] == "/dev/" or os.path.lexists(command.path(p) or "/")]
    if command.name == "sponge":  # it is there to write an edit back to the file that was read
        read = {step.path(arg) for step in command.upstream() for arg in step.args}
        paths = [path for path in paths if command.path(path) not in read]
    if paths:
        _overwrite(paths, command, judge, writes_heredoc(command))


def _find(command: Command, judge: Judge) -> None:
    if "-delete" not in command.args:
        return
    from recipes.engines.effects.find import search
    from recipes.engines.guard.files.deletion import judge_deletion

    selection = search(command, command.args, judge, each_file=False, action="-delete")
    if selection.trees:
        judge_deletion(judge, selection.trees, command, recursive=True, bulk=True)
    if selection.paths or not selection.trees:
        judge_deletion(judge, selection.paths, command, recursive=False, bulk=True)
