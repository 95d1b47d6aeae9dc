"""Whether a command's output is known, before it runs, to have nothing to mask.

That spares the hook after it. In doubt, the answer is no.
"""

from __future__ import annotations

from common.text import word_set
from recipes.engines.effects.effect import PRINT, UNKNOWN
from recipes.engines.effects.streams import is_stream
from recipes.engines.effects.tool_calls import effects_of_call, script_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from common.context import Context
    from common.events import ToolCall
    from recipes.engines.protect.masking import Masker
    from recipes.engines.shell.command import Command

# Not `cp`: it prints a file when its target is, or links to, standard output.
_PRINT_NAMES = word_set("[ cd find ls mkdir mv pwd rm test touch true wc")
_PRINT_LINES = word_set("cat cut grep head nl sort tail uniq")
_PRINT_ARGUMENTS = word_set("echo printf")
_GROWING_FILE_READERS = ("tail",)  # a log may have a secret by the time that it is read
# `--files0-from`, however it is shortened. With `wc`, `sort` or `find`, errors quote that file.
_NAMES_FROM_FILE = ("--f", "-files0")


def is_plain(call: ToolCall, context: Context, masker: Callable[[], Masker]) -> bool:
    """Whether all that it can print is names of files, and lines of files that hold no secret."""
    if "$" in call.command or "`" in call.command:
        return False
    script = script_of(call, context.project.cwd, context.shared)
    if script.gaps or not all(map(_prints_names_or_lines, script.commands)):
        return False
    effects = effects_of_call(call, context.project.cwd, context.shared)
    if any(one.kind == UNKNOWN and one.command.name not in _PRINT_NAMES for one in effects):
        return False
    printed = [effect for effect in effects if effect.kind == PRINT]
    if not printed:
        return True
    if not all(effect.only_reads for effect in effects):  # it may print what it has just written
        return False
    if any(effect.command.name in _GROWING_FILE_READERS for effect in printed):
        return False
    finder = masker()
    return not any(finder.may_find_in_file(effect.path or "") for effect in printed)


def _prints_names_or_lines(command: Command) -> bool:
    if any(word.startswith(_NAMES_FROM_FILE) for word in command.argv):
        return False
    program = "".join(command.argv[:1])
    if program in _PRINT_NAMES:
        return True
    if program not in _PRINT_LINES and program not in _PRINT_ARGUMENTS:
        return False
    if _writes_to_file(command):
        return True
    has_own_input = command.stdin is not None and not command.stdin.commands
    return program in _PRINT_LINES and not has_own_input


def _writes_to_file(command: Command) -> bool:
    """Whether its only redirection sends standard output to a file."""
    if len(command.redirects) != 1:
        return False
    [redirect] = command.redirects
    is_stdout = redirect.descriptor in ("", "1") and redirect.operator in (">", ">>")
    is_device = is_stream(redirect.target) or redirect.target.startswith(("/dev/", "/proc/"))
    return is_stdout and not is_device
