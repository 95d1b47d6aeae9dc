"""The command of a hook entry: one line that starts the launcher both from sh and from PowerShell.

Settings cannot choose by platform, and Windows without Git Bash runs hooks in PowerShell.
"""

from __future__ import annotations

import re
import shlex
import sys

from common import installation
from hookbook.wiring import Slot

# To sh, the first command only sets $1, and `#>` starts a comment. To PowerShell, it only makes a
# variable, and all from `<#` to `#>` is a comment. Neither starts a process for it.
_EITHER_SHELL = "set \\'' <#'; {sh} #>; {powershell}"
_EVENTS_OF_EVERY_CALL = ("PreToolUse", "PostToolUse", "PostToolBatch")
_POWERSHELL_QUOTES = re.compile("['‘’‚‛]")


def for_plugin(slot: Slot) -> str:
    """Around a tool call, the client's shell reads the launcher, so that no second one starts.

    A missing launcher is still left to `exec`: `.` would exit with 2, which blocks the call.
    """
    launcher = '"${CLAUDE_PLUGIN_ROOT}/scripts/run-hook"'
    sh = f"exec {launcher} {slot.name}"
    if slot.event in _EVENTS_OF_EVERY_CALL:
        sh = f'set -- {slot.name} {launcher}; test -r "$2" || exec "$2"; . "$2"'
    powershell = f'& "$env:CLAUDE_PLUGIN_ROOT/scripts/run-hook.ps1" {slot.name}'
    return _EITHER_SHELL.format(sh=sh, powershell=powershell)


def for_codex(slot: Slot) -> dict[str, str]:
    """Codex has a field for Windows, and fills in the plugin's folder itself."""
    launcher = "${CLAUDE_PLUGIN_ROOT}/scripts/run-hook"
    powershell = "powershell -NoProfile -NonInteractive -ExecutionPolicy Bypass -File"
    return {
        "command": f'exec "{launcher}" {slot.name}',
        "commandWindows": f'{powershell} "{launcher}.ps1" {slot.name}',
    }


def for_copy(slot: Slot) -> str:
    """Through sh, the launcher needs no exec bit.

    If the copy is missing, most entries do nothing, since their failure could block a read or a
    prompt. It is reported when a session starts, and by the entries that must not be skipped.
    """
    launcher = f'"$CLAUDE_PROJECT_DIR/{installation.COPY_LAUNCHER}"'
    sh = f"exec sh {launcher} {slot.name}"
    powershell = f'& "$env:CLAUDE_PROJECT_DIR/{installation.COPY_LAUNCHER}.ps1" {slot.name}'
    if slot.fails_closed or slot.event.startswith(("SessionStart", "Worktree")):
        return _EITHER_SHELL.format(sh=sh, powershell=powershell)
    return _EITHER_SHELL.format(
        sh=f"test -f {launcher} || exit 0; {sh}",
        powershell=f"try {{ {powershell} }} catch {{ exit 0 }}",
    )


def for_this_machine(launcher: str, slot: Slot) -> str:
    """For a launcher at a fixed path, which only on Windows may be started from PowerShell."""
    sh = f"sh {shlex.quote(launcher)} {slot.name}"
    if sys.platform != "win32":
        return sh
    script = _POWERSHELL_QUOTES.sub(r"\g<0>\g<0>", f"{launcher}.ps1")
    return _EITHER_SHELL.format(sh=f"exec {sh}", powershell=f"& '{script}' {slot.name}")
