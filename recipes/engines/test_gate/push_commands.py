"""The commands that hand work to other people: `git push` and `gh pr create`."""

from __future__ import annotations

from common.config import Config
from common.context import Context
from common.events import ToolEvent
from recipes.engines.effects.tool_calls import script_of
from recipes.engines.shell.arguments import Arguments
from recipes.engines.shell.command import Command
from recipes.engines.shell.git_call import GitCall
from recipes.engines.shell.syntax import ShellError
from recipes.engines.shell.unknown import is_known


def pushed_contexts(event: ToolEvent, context: Context) -> list[Context]:
    """A context for each trusted checkout that a call pushes from."""
    try:
        commands = script_of(event, context.project.cwd, context.shared).commands
    except ShellError:  # the shell will not run it either
        return []
    by_root = {}
    for folder in filter(None, map(_pushed_folder, commands)):
        config = Config(folder, context.project.launch_dir) if is_known(folder) else context.config
        if config.project.trusted:
            pushed = Context(context.recipe, event, config, shared=context.shared)
            by_root[config.project.root] = pushed
    return list(by_root.values())


def _pushed_folder(command: Command) -> str | None:
    if command.name == "gh":
        arguments = Arguments(command.args, "-R --repo")
        creates = arguments.starts_with("pr", "create") or arguments.starts_with("pr", "new")
        if creates and not arguments.has("--dry-run", "--help", "-h"):
            return command.path(".")
    elif command.name == "git":
        call = GitCall(command)
        if call.subcommand == "push" and _sends_commits(call):
            return call.directory
    return None


def _sends_commits(call: GitCall) -> bool:
    refspecs = call.operands[1:]
    only_deletes = bool(refspecs) and all(refspec.startswith(":") for refspec in refspecs)
    return not only_deletes and not call.has("-n", "--dry-run", "-d", "--delete", "-h", "--help")
