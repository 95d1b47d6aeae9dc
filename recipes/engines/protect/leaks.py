"""How a call would put a secret before the model or into git, as far as its words show."""

from __future__ import annotations

import os

from recipes.engines.effects.effect import PRINT, STAGE
from recipes.engines.effects.text_search import TreeSearch
from recipes.engines.effects.tool_calls import effects_of_call, script_of
from recipes.engines.protect.printing import printed_secret

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from common.context import Context
    from common.events import ToolEvent
    from recipes.engines.effects.effect import Effect
    from recipes.engines.protect.masking import Masker
    from recipes.engines.protect.secret_files import SecretFiles
    from recipes.engines.shell.command import Command

_FILE_TOOLS = ("Read", "Grep")  # they run no command
#: They print only a part of a file, which may hold no secret.
_PICK_LINES = ("grep", "egrep", "fgrep", "rg", "sed", "awk", "gawk", "cut", "jq", "yq")


class PrintedFile:
    """A secret file would be shown. For one on another machine, `path` is as the call gives it."""

    def __init__(self, path: str, effect: Effect) -> None:
        self.path = path
        self.effect = effect
        #: A search through folders would come upon it.
        self.is_searched = isinstance(effect, TreeSearch)


class StagedFiles:
    """Secrets would go into git's index."""

    def __init__(self, paths: list[str]) -> None:
        self.paths = paths


class PrintedVariables:
    """The variable of this name would be shown; without a name, all of them."""

    def __init__(self, command: Command, name: str = "") -> None:
        self.command = command
        self.name = name


class PrintedCredential:
    """A command whose job it is would show `what`, such as "a token"."""

    def __init__(self, command: Command, what: str) -> None:
        self.command = command
        self.what = what


if TYPE_CHECKING:
    Leak = PrintedFile | StagedFiles | PrintedVariables | PrintedCredential


def find_leak(
    event: ToolEvent, context: Context, files: SecretFiles, masker: Callable[[], Masker]
) -> Leak | None:
    """The first leak. `masker` is called only where the real values decide. Raises ShellError."""
    for effect in effects_of_call(event, context.project.cwd, context.shared):
        if effect.kind == PRINT:
            path = printed_secret(effect, files)
            if path and _is_shown(effect, event):
                return PrintedFile(path, effect)
        elif effect.kind == STAGE:
            from recipes.engines.protect.staging import staged_secrets  # it loads git

            if paths := staged_secrets(effect, masker()):
                return StagedFiles(paths)
    if event.tool_name not in _FILE_TOOLS:
        return _leak_by_command(event, context, masker) or _leak_by_task(event, context, files)
    return None


def _leak_by_task(event: ToolEvent, context: Context, files: SecretFiles) -> PrintedFile | None:
    """A secret file that a script or a task is sure to print. Masking sees to the less sure."""
    from recipes.engines.effects.commands import effects_of
    from recipes.engines.shell.started_files import with_started_files

    script = with_started_files(script_of(event, context.project.cwd, context.shared))
    for command in script.commands:
        if not command.location or command.is_in_doubt or command.name in _PICK_LINES:
            continue
        for effect in effects_of(command):
            is_plain = effect.kind == PRINT and os.path.isfile(effect.path or "")
            path = is_plain and printed_secret(effect, files)
            if path and _is_shown(effect, event):
                return PrintedFile(path, effect)
    return None


def _is_shown(effect: Effect, event: ToolEvent) -> bool:
    if event.tool_name in _FILE_TOOLS:
        return True
    from recipes.engines.protect.exposure import reaches_model  # it loads the table of programs

    return reaches_model(effect.command)


def _leak_by_command(
    event: ToolEvent, context: Context, masker: Callable[[], Masker]
) -> PrintedVariables | PrintedCredential | None:
    from recipes.engines.effects.credential_commands import credential_printer
    from recipes.engines.protect.exposure import shows_credential
    from recipes.engines.protect.secret_variables import shown_secret_variable, shows_environment

    for command in script_of(event, context.project.cwd, context.shared).commands:
        if shows_environment(command):
            return PrintedVariables(command)
        if name := shown_secret_variable(command, event.command):
            return PrintedVariables(command, name)
        printer = credential_printer(command)
        if printer is None or not shows_credential(command):
            continue
        if not printer.from_project or command.place or masker().known.has_file_values:
            return PrintedCredential(command, printer.what)
    return None
