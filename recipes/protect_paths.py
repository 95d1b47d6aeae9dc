"""Asks before the agent changes Hookbook, the hook settings, or files you name.

An agent that is stopped may try to switch off what stopped it. This asks first, whether the change
comes from an editing tool, a shell command or one of Hookbook's own. Add lockfiles or generated
code with `paths`.
"""

from __future__ import annotations

import os
import sys

if __name__ == "__main__":  # run alone, from any folder
    sys.path.insert(0, os.path.join(os.path.dirname(__file__), ".."))

from common import config, installation, reply, state
from common.events import EDIT_TOOLS, SHELL_TOOLS, PreSkillShellCommand, PreToolUse
from common.option import Option
from common.paths import is_within
from common.recipe import Recipe
from common.runtime.hosts import host
from common.text import one_line, word_set
from recipes.engines.effects.deadline import OutOfTime
from recipes.engines.effects.effect import CHANGES
from recipes.engines.effects.tool_calls import effects_of_call, script_of
from recipes.engines.protect.project_paths import display, project_tops, spellings
from recipes.engines.protect.protected_paths import ProtectedPaths, Protection
from recipes.engines.protect.unreadable import ask_about_unreadable
from recipes.engines.shell.started_files import with_started_files
from recipes.engines.shell.syntax import ShellError
from recipes.engines.shell.unknown import is_known, shown

TYPE_CHECKING = False
if TYPE_CHECKING:
    from common.context import Context
    from common.events import ToolEvent
    from common.reply import Reply
    from common.stage import Stage
    from recipes.engines.shell.command import Command

recipe = Recipe(
    "protect-paths",
    __doc__,
    default=True,
    guard=True,
    options={
        "paths": Option(
            {}, "More files to ask about: each glob with the message that the agent gets."
        ),
    },
)

HOOKBOOK = Protection(
    "paths.hookbook", "Hookbook's own files decide what is checked and what can be undone."
)
SETTINGS = Protection(
    "paths.settings", "The client's settings decide which hooks run and what needs permission."
)
MANAGED_SETTINGS = ("/etc/claude-code", "/Library/Application Support/ClaudeCode")
SETTINGS_FILES = ("settings.json", "settings.local.json")
PLUGIN_FILES = ("plugins/installed_plugins.json", "plugins/cache")
#: Hookbook's commands that weaken nothing, whatever their arguments. Any other gets a question,
#: unless `_changes_hookbook` knows a harmless form of it.
HARMLESS_COMMANDS = word_set(
    "checkpoints demo diff doctor explain help list log notes notify-test replay resume setup "
    "stats status try"
)


@recipe.on(PreToolUse, tools=(*EDIT_TOOLS, *SHELL_TOOLS, "mcp__*"))
@recipe.on(PreSkillShellCommand, tools=SHELL_TOOLS)
def judge(event: ToolEvent, context: Context) -> Reply | None:
    try:
        return _ask_about_files(event, context) or _ask_about_commands(event, context)
    except OutOfTime as error:  # in a search of its own, which no other guard answers for
        return _ask("guard.unreadable", f"The command could not be checked: {error}")
    except ShellError as error:
        return ask_about_unreadable(error, context)


def _ask(rule: str, text: str) -> Reply:
    return reply.ask(f"Hookbook [{rule}] {text}", rule=rule)


def _ask_about_files(event: ToolEvent, context: Context) -> Reply | None:
    project = context.project
    effects = effects_of_call(event, project.cwd, context.shared)
    changes = [effect for effect in effects if effect.kind in CHANGES]
    if not changes:
        return None
    protected = ProtectedPaths(project, _own_places(context), _listed(context.options["paths"]))
    for effect in changes:
        if found := protected.changed_by(effect):
            path, protection = found
            return _ask(
                protection.rule, f"This changes {display(path, project)}.\n{protection.why}"
            )
    return None


def _own_places(context: Context) -> dict[str, Protection]:
    """Hookbook's files and the client's settings, which are always protected."""
    project = context.project
    own = []
    settings = [*MANAGED_SETTINGS, *context.shared.get(host.SETTINGS_FILES, ())]
    if client := state.client_dir():
        own += [config.user_file(), state.path(), f"{client}/recipes"]
        settings += [f"{client}/{name}" for name in SETTINGS_FILES + PLUGIN_FILES]
    tops = project_tops(project)
    for top in tops:
        own += [config.project_file(top), f"{top}/.claude/hookbook.local.json"]
        own += [f"{top}/{installation.COPY_DIR}", f"{top}/.claude/recipes"]
        settings += [f"{top}/.claude/{name}" for name in SETTINGS_FILES]
    # Whoever works on Hookbook itself runs it from the project.
    code = spellings(installation.ROOT)[-1]
    if not any(is_within(code, top) for top in tops):
        own.append(installation.ROOT)
    return {**dict.fromkeys(own, HOOKBOOK), **dict.fromkeys(settings, SETTINGS)}


def _listed(messages: dict[str, str]) -> dict[str, Protection]:
    globs = {}
    for glob, message in messages.items():
        why = one_line(message, 500) or f"It is protected by `{one_line(glob)}`."
        globs[glob] = Protection("paths.listed", why)
    return globs


def _ask_about_commands(event: ToolEvent, context: Context) -> Reply | None:
    # A script may run the CLI too. Its files are not looked at: their own tool may change them.
    script = with_started_files(script_of(event, context.project.cwd, context.shared))
    for command in script.commands:
        if _switches_plugin_off(command):
            return _ask("paths.command", "This switches Hookbook off, and every guard with it.")
        words = _hookbook_arguments(command)
        if words and _changes_hookbook(*words):
            name = shown(words[0])[:40]
            text = f"`hookbook {name}` changes what Hookbook checks, keeps or restores."
            return _ask("paths.command", f"{text} That is for the user to decide.")
    return None


def _switches_plugin_off(command: Command) -> bool:
    args = command.args
    if command.name != "claude" or args[:1] != ["plugin"]:
        return False
    switches_off = any(verb in args for verb in ("disable", "uninstall", "remove", "rm"))
    return switches_off and ("--all" in args or "hookbook" in "".join(args))


def _hookbook_arguments(command: Command) -> list[str]:
    """What a command passes to Hookbook's CLI: directly, through Python, or as a slash command."""
    if command.name == "hookbook":
        return command.args
    if command.name == "claude":
        slash = next((word for word in command.args if word.startswith("/hookbook:")), "")
        return _words_of_slash_command(slash.removeprefix("/hookbook:"))
    if not command.name.startswith("python") and command.name != "py":
        return []
    for index, argument in enumerate(command.args):
        script = argument.replace("\\", "/").removeprefix("-m").removesuffix("__main__.py")
        if script.rstrip("/").rpartition("/")[2] == "hookbook":
            return command.args[index + 1 :]
        is_option_value = command.args[index - 1 : index] in (["-X"], ["-W"])
        if not argument.startswith("-") and not is_option_value:  # another script or module
            break
    return []


def _words_of_slash_command(line: str) -> list[str]:
    """Split as the slash command itself does, so that a quoted `--help` is no option."""
    import shlex

    try:
        return shlex.split(line)
    except ValueError:
        return line.split()


def _changes_hookbook(name: str, *words: str) -> bool:
    """Whether a command of the CLI may change something. One that is unknown here may."""
    options = words[: words.index("--")] if "--" in words else words
    if name in HARMLESS_COMMANDS or name in ("-h", "--help", "-V", "--version"):
        return False
    if name == "allow":  # any other word may be part of the command to allow
        return words not in (("--list",), ("--help",), ("-h",))
    if "--help" in options or "-h" in options:
        return False
    if name == "undo":
        return "--dry-run" not in options and "-n" not in options
    if name == "config":
        return "set" in words or "unset" in words or not all(map(is_known, words))
    if name in ("enable", "disable", "init", "worktrees"):  # without more, they only show
        return not set(words) <= {"--json", "--user", "--project", "--local"}
    return True


@recipe.scenario
def scenario(stage: Stage) -> None:
    answer = stage.propose("hookbook disable block-dangerous-commands")
    stage.expect(answer.decision == "ask", "a question")
    stage.configure("protect-paths", paths={"*.lock": "Run `uv lock` instead of editing it."})
    stage.show("You protect *.lock, with a message.")
    answer = stage.propose("sed -i s/1.0/2.0/ uv.lock")
    stage.expect("Run `uv lock`" in answer.reason, "a question with your message")
    stage.expect(not stage.propose("uv lock").decision, "silence")


if __name__ == "__main__":
    recipe.main()
