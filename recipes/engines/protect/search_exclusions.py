"""Leaving ignored secret files out of a `grep -r`, in place of refusing the search.

Claude Code's shell has a `grep` that skips ignored files, but a hook cannot count on it. It is the
system's in a session with the Grep tool, and with options such as `-Z`. And it reads only the
.gitignore files in and below the folder that it searches. An `--exclude` holds in every case.
"""

from __future__ import annotations

import os

from common import events
from common.runtime.hosts.detection import is_surely_from_claude_code
from recipes.engines.protect.leaks import PrintedFile
from recipes.engines.protect.printing import is_ignored
from recipes.engines.shell.command import span_of
from recipes.engines.shell.unknown import is_known

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from common.events import ToolEvent
    from recipes.engines.protect.leaks import Leak
    from recipes.engines.shell.command import Command

_MAX_EXCLUSIONS = 12
_NAME_SIGNS = "._-"  # besides letters and digits: they mean nothing to a shell or in a glob


class NarrowedCall:
    """A call whose searches leave out the files with these `names`, and what it `still_leaks`."""

    def __init__(self, event: ToolEvent, names: list[str], still_leaks: Leak | None) -> None:
        self.event = event
        self.names = names
        self.still_leaks = still_leaks


def narrow(
    event: ToolEvent, leak: Leak, find_leak: Callable[[ToolEvent], Leak | None]
) -> NarrowedCall:
    """Add an `--exclude` for each ignored secret file that a search would come upon.

    The call is judged anew after each one, so an exclusion that has no effect lets nothing pass.
    """
    call = NarrowedCall(event, [], leak)
    if not _is_claude_codes_bash(event):
        return call
    while isinstance(call.still_leaks, PrintedFile) and len(call.names) < _MAX_EXCLUSIONS:
        command = _with_exclusion(call.event.command, call.still_leaks)
        if not command:
            break
        call.names.append(os.path.basename(call.still_leaks.path))
        tool_input = {**event.tool_input, "command": command}
        call.event = events.PreToolUse({**event.raw, "tool_input": tool_input})
        call.still_leaks = find_leak(call.event)
    return call


def _is_claude_codes_bash(event: ToolEvent) -> bool:
    """Whether the call will run as rewritten."""
    is_bash_call = event.hook_event_name == "PreToolUse" and event.tool_name == "Bash"
    return is_bash_call and is_surely_from_claude_code(event.raw)


def _with_exclusion(text: str, leak: PrintedFile) -> str:
    """The command line with this file left out of its search. Empty if it is to be refused."""
    grep = leak.effect.command
    name = os.path.basename(leak.path)
    if not leak.is_searched or not _is_meant_to_skip_ignored(grep):
        return ""
    is_plain_name = all(sign.isalnum() or sign in _NAME_SIGNS for sign in name)
    position = _end_of_options(grep)
    if not is_plain_name or position is None or not is_ignored(leak.path):
        return ""
    return f"{text[:position]} --exclude={name}{text[position:]}"


def _is_meant_to_skip_ignored(command: Command) -> bool:
    """Whether it is the shell's own `grep`, unlike in `command grep`, `xargs grep` or a script."""
    is_shells_own = command.argv[0] == "grep" and command.via is None
    return is_shells_own and "--no-ignore-files" not in command.args


def _end_of_options(grep: Command) -> int | None:
    """Where in the line one more option can go, if that is sure.

    It goes last, since a later `--include` would overrule it, and since the user's permission rules
    match the start of a command.
    """
    options_come_first = "POSIXLY_CORRECT" in {**grep.script.environment, **grep.env}
    if options_come_first or not all(map(is_known, grep.args)):
        return None
    words = grep.argv
    if "--" in words:
        words = words[: words.index("--")]
    last = span_of(words[-1])
    if last is None or grep.span is None or not grep.span[0] < last[1] <= grep.span[1]:
        return None
    return last[1]
