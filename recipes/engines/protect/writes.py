"""Which files a shell command changes, and whether it switches Hookbook's protection off."""

from __future__ import annotations

import os

from recipes.engines.protect.programs import (
    CHANGE_OPERANDS,
    COPIERS,
    GIT_CHANGES,
    IN_PLACE,
    OUTPUTS,
    may_run_code,
)
from recipes.engines.protect.stop import Stop
from recipes.engines.shell.arguments import Arguments
from recipes.engines.shell.unknown import is_known, shown

TYPE_CHECKING = False
if TYPE_CHECKING:
    from recipes.engines.protect.paths import Protected
    from recipes.engines.shell.command import Command

_CHANGING_COMMANDS = ("disable", "enable", "pause", "undo", "purge")


def stop_in(command: Command, protected: Protected) -> Stop | None:
    files = [(redirect.target, False) for redirect in command.redirects if redirect.writes]
    for file, whole_tree in files + _changed(command, protected):
        path = command.path(file)
        if path and (stop := protected.stop_for(path, whole_tree)):
            return stop
    return _stop_in_switch(command)


def _stop_in_switch(command: Command) -> Stop | None:
    args = command.args
    if command.name.startswith("python") or command.name == "py":
        at = next(
            (at for at, arg in enumerate(args[:4]) if "hookbook" in arg.split("/")[-2:]), None
        )
        args = [] if at is None else args[at + 1 :]
    elif command.name == "claude":
        switches = {"disable", "uninstall", "remove", "rm"}.intersection(args)
        if args[:1] == ["plugin"] and switches and ("--all" in args or "hookbook" in "".join(args)):
            return Stop("paths.command", "This switches Hookbook off, and every guard with it.")
        args = next((arg[10:].split() for arg in args if arg.startswith("/hookbook:")), [])
    elif command.name != "hookbook":
        return None
    arguments = Arguments(args)
    verb = "".join(arguments.operands[:1])
    changes = verb in _CHANGING_COMMANDS or arguments.has("--remove", "--prune")
    if not changes or arguments.has("--dry-run", "-n", "--help", "-h"):
        return None
    text = f"`hookbook {shown(verb)[:40]}` changes what Hookbook checks, keeps or restores."
    return Stop("paths.command", f"{text} That is for the user to decide.")


def _changed(command: Command, protected: Protected) -> list[tuple[str, bool]]:
    """Each path, and whether all that is below it changes too."""
    name = command.name
    found: list[tuple[str, bool]] = []
    if name in CHANGE_OPERANDS:
        arguments = Arguments(command.args)
        deep = name in ("rimraf", "trash", "trash-put") or arguments.has("-r", "-R", "--recursive")
        found = [(operand, deep and name[:2] != "ch") for operand in arguments.operands]
    elif name in COPIERS:
        found = _copied(command)
    elif name in OUTPUTS:
        options = OUTPUTS[name]
        found = [
            (file, False) for file in Arguments(command.args, options).values(*options.split())
        ]
    elif name == "dd":
        found = [(argument[3:], False) for argument in command.args if argument[:3] == "of="]
    elif name == "find" and "-delete" in command.args:
        from recipes.engines.shell.command import Command

        search = Command(command.script, [a for a in command.argv if a != "-delete"], command.cwd)
        search.place = command.place
        found = [(command.script.output_of([search]), True)]
    elif name == "git" and set(GIT_CHANGES).intersection(command.args[:3]):
        arguments = Arguments(command.args, "-C -b -B -s --source")
        only_index = arguments.has("--cached", "--staged", "-n") and not arguments.has("--worktree")
        folder, deep = arguments.value("-C") or ".", arguments.operands[:1] in (["rm"], ["mv"])
        if not only_index:
            found = [(os.path.join(folder, file), deep) for file in arguments.operands[1:]]
    elif name in IN_PLACE:
        arguments = Arguments(command.args, "-e -f")
        if arguments.has(*IN_PLACE[name].split()):
            found = [(file, False) for file in arguments.operands[not arguments.has("-e", "-f") :]]
    if may_run_code(command):
        found += _changed_by_code(command, protected)
    return [entry for file, deep in found for entry in _selected(file, deep, command)]


def _copied(command: Command) -> list[tuple[str, bool]]:
    arguments = Arguments(command.args, "-t -m -e --target-directory --exclude")
    sources, target = arguments.operands, arguments.value("-t", "--target-directory")
    if target is None and sources:
        *sources, target = sources
    if target is None or (command.name == "rsync" and arguments.has("-n", "--dry-run")):
        return []
    found = [(source, True) for source in sources if command.name == "mv"]
    if not os.path.isdir(command.path(target) or ""):
        return [*found, (target, False)]
    for source in sources:
        inside = source.endswith("/.") or (command.name == "rsync" and source.endswith("/"))
        folder = command.path(source) or ""
        names = (
            os.listdir(folder) if inside and os.path.isdir(folder) else [os.path.basename(folder)]
        )
        found += [(f"{target}/{name}", True) for name in names if name]
    return found


def _selected(file: str, deep: bool, command: Command) -> list[tuple[str, bool]]:
    """What a search would hand over, in place of its placeholder."""
    if is_known(file) or not command.sources(file):
        return [(file, deep)]
    from recipes.engines.effects.selection import select
    from recipes.engines.guard.judge import Judge, Settings

    selection = select(file, command, Judge(command.cwd, Settings()))
    if selection is None:
        return []
    # `grep -l` is taken to select every file, which would be a false alarm here.
    steps = [step for source in command.sources(file) for step in (source, *source.upstream())]
    if any(step.name in ("grep", "rg") for step in steps):
        return []
    return [(path, deep) for path in selection.paths] + [(path, True) for path in selection.trees]


def _changed_by_code(command: Command, protected: Protected) -> list[tuple[str, bool]]:
    from recipes.engines.shell.interpreters import inline_code, invocation_of

    invocation = invocation_of(command)
    code = inline_code(command, invocation) if invocation else ""
    hints = code + " ".join(command.args) + command.cwd
    is_likely = any(word in hints for word in ("claude", "CLAUDE", "hookbook", "settings"))
    if invocation is None or not code or not (is_likely or protected.globs):
        return []
    from recipes.engines.shell.inline.code_calls import calls

    found = []
    for call in calls(code, invocation.language, command, invocation.args):
        mode, files = call.opened()
        if mode in ("w", "a"):
            found += [(file, False) for file in files]
        elif call.name.startswith(("rm", "unlink", "remove", "rename")):
            found += [(file, True) for file in call.paths()]
        elif call.name.startswith(("copy", "move")):
            found += [(file, False) for files in call.arguments[1:2] for file in files]
    return found
