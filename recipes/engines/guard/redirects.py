"""Judges `>`. Most go to new files, so this module is small and loads the rest on demand."""

from __future__ import annotations

import os

from recipes.engines.shell.unknown import is_known

TYPE_CHECKING = False
if TYPE_CHECKING:
    from recipes.engines.guard.judge import Judge
    from recipes.engines.shell.command import Command, Redirect


def check_redirect(redirect: Redirect, command: Command, judge: Judge) -> None:
    path = command.path(redirect.target)
    if redirect.target.startswith("/dev/"):
        judge.overwrite(redirect.target, command)
    elif redirect.truncates and (path is None or (is_known(path) and os.path.lexists(path))):
        source = command.path(command.args[0]) if command.argv[:-1] == ["cat"] else None
        if source and path and source != path and is_edit(source, path, command):
            return
        from recipes.engines.guard.files.deletion import judge_overwrite

        judge_overwrite(judge, [redirect.target], command, rewrite=writes_heredoc(command))


def writes_heredoc(command: Command) -> bool:
    """Whether the command writes out text given with it: the shell's form of the Write tool."""
    stdin = command.stdin
    if command.name not in ("cat", "tee") or stdin is None:
        return False
    if stdin.commands:
        return len(stdin.commands) == 1 and writes_heredoc(stdin.commands[0])
    return bool(stdin.text and stdin.text.strip())


def is_edit(new: str, old: str, command: Command) -> bool:
    """As in `sed ... file > tmp && mv tmp file`: an earlier step made the new from the old."""
    earlier = command.script.commands[: command.index]
    for step in earlier:
        if any(r.writes and step.path(r.target) == new for r in step.redirects):
            # A step without a program holds the redirection of the group that follows it.
            readers = [step, *step.upstream()] if step.argv else earlier[step.index :]
            for reader in (reader for reader in readers if reader.name not in ("git", "echo")):
                names = reader.args + [r.target for r in reader.redirects if not r.writes]
                if old in map(reader.path, names):
                    return True
    return False
