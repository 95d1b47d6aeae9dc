"""Answers the permission prompt for shell commands that you have listed.

Every part of the parsed command must be listed, and nothing may be redirected into a file. It never
approves what one of Hookbook's guards would stop, whether or not that guard is on.
"""

from __future__ import annotations

import os
import sys

if __name__ == "__main__":  # run alone, from any folder
    sys.path.insert(0, os.path.join(os.path.dirname(__file__), ".."))

from common import reply
from common.context import Context
from common.events import PermissionRequest
from common.option import Option
from common.recipe import Recipe
from common.repository import find_root
from recipes import block_dangerous_commands, project_rules, protect_paths, protect_secrets
from recipes.engines.effects.commands import effects_of
from recipes.engines.effects.effect import UNKNOWN
from recipes.engines.effects.tool_calls import script_of
from recipes.engines.shell.arguments import Arguments
from recipes.engines.shell.command import pattern_of
from recipes.engines.shell.syntax import ShellError
from recipes.engines.shell.unknown import is_known

TYPE_CHECKING = False
if TYPE_CHECKING:
    from common.config import Config
    from common.reply import Reply
    from common.stage import Stage
    from recipes.engines.shell.command import Command, Script

recipe = Recipe(
    "approve-commands",
    __doc__,
    user_only=True,
    options={
        "commands": Option(
            [], "The first words of each command to approve, such as `git status` or `npm test`."
        ),
    },
)

#: An approval overrides a guard's question, so each guard is asked here first.
GUARDS = (block_dangerous_commands, protect_secrets, protect_paths, project_rules)
#: A shell can compute or run something in these, even out of quoted text.
COMPUTING = ("`", "$(", "${", "$[", "$'", "((", "[[", "<(", ">(", "=(")
#: They set variables, or change how later words are read.
CHANGE_THE_SHELL = ("read", "alias", "hash", "let", "shopt", "enable", "getopts", "mapfile")


@recipe.on(PermissionRequest, tools=("Bash", "Monitor"))
def approve(event: PermissionRequest, context: Context) -> Reply | None:
    if event.permission_mode == "plan" or event.tool_input.get("dangerouslyDisableSandbox"):
        return None
    try:
        script = script_of(event, context.project.cwd, context.shared)
    except ShellError:
        return None
    if not _is_plain(event.command, script) or not _is_listed(script, context.options["commands"]):
        return None
    # `npm test` runs whatever a repository says, so only a trusted one gets an approval.
    places = {context.project.cwd}.union(*map(_places_used, script.commands))
    if not all(map(context.project.trusts, places)):
        return None
    # A project's config may add to the guards, but what it takes from them approves nothing.
    for config in (context.config, context.config.users_own()):
        if _would_be_stopped(event, config):
            return None
    return reply.allow(rule="approve.listed")


def _is_plain(text: str, script: Script) -> bool:
    """Whether the line is nothing but commands with literal words. In doubt it is not."""
    if script.gaps or script.assigned or script.expanded or not script.commands:
        return False
    if any(sign in text for sign in COMPUTING) or not text.replace("\n", "").isprintable():
        return False
    return all(map(_is_plain_command, script.commands))


def _is_plain_command(command: Command) -> bool:
    if command.name in CHANGE_THE_SHELL or command.argv[:2] == ["printf", "-v"]:
        return False
    for redirect in command.redirects:
        is_device = redirect.target.startswith("/dev/")  # bash opens sockets through /dev/tcp
        if redirect.target != "/dev/null" and (redirect.writes or is_device):
            return False
    # In zsh, a glob's qualifiers in brackets can run code.
    return all(is_known(word) and "(" not in pattern_of(word) for word in command.argv)


def _is_listed(script: Script, listed: list[str]) -> bool:
    entries = [entry.split() for entry in listed if entry.strip()]
    for command in script.commands:
        is_covered = any(_covers(entry, command) for entry in entries)
        if not is_covered and not command.restates_via:
            return False
    return True


def _covers(entry: list[str], command: Command) -> bool:
    """Whether the command starts with the entry's words, and does nothing that they do not show.

    An argument that makes a program write, or start another one, counts only if the entry has it.
    """
    if command.argv[: len(entry)] != entry:
        return False
    options = Arguments(entry)
    causes = [effect.cause for effect in effects_of(command) if not effect.only_reads]
    return all(cause in entry or options.has(cause) for cause in causes if cause)


def _places_used(command: Command) -> list[str]:
    """The paths that must be trusted: its folder, and those among its arguments that count.

    A path in a repository always counts. Any other does if the program may run what is there, as
    in `npm test --prefix ../download`.
    """
    may_run_it = any(effect.kind == UNKNOWN for effect in effects_of(command))
    places = [command.cwd]
    for name in _possible_paths(command):
        path = command.path(name)
        exists = path and (os.path.isdir(path) or os.path.isfile(path))
        if path and exists and (may_run_it or find_root(path)):
            places.append(path)
    return places


def _possible_paths(command: Command) -> list[str]:
    """Each argument, and the value inside `--prefix=DIR` or `-CDIR`."""
    names = []
    for word in command.args:
        names.append(word.rpartition("=")[2])
        if word.startswith("-"):
            names.append(word[2:])
    return [name for name in names if name.strip("/")]


def _would_be_stopped(event: PermissionRequest, config: Config) -> bool:
    """Whether a guard would stop the call under this config, even one that is off."""
    for guard in GUARDS:
        answer = guard.judge(event, Context(guard.recipe, event, config))
        if answer and answer.decision:
            return True
    return False


@recipe.scenario
def scenario(stage: Stage) -> None:
    def decision(command: str) -> str:
        story = f"the client is about to ask you about `{command}`"
        call = {"tool_name": "Bash", "tool_input": {"command": command}}
        return stage.send("PermissionRequest", story, **call).decision

    stage.configure("approve-commands", commands=["git status", "git clean", "head"])
    stage.show("You list git status, git clean and head.")
    stage.expect(decision("git status | head -5") == "allow", "an approval")
    stage.expect(not decision("git status && touch x"), "no answer, as touch is not listed")
    stage.write("notes.txt", "An idea\n")
    stage.expect(not decision("git clean -f"), "no answer, as notes.txt would be lost")


if __name__ == "__main__":
    recipe.main()
