"""A host that Hookbook does not know. Nothing is blocked there but a dangerous shell command."""

from __future__ import annotations

import json
import shlex

from common import events
from common.reply import Reply
from common.runtime import wire
from common.runtime.hosts.host import Host
from common.text import printable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_EVENT_KEYS = ("hook_event_name", "hookEventName", "hookName", "event")
_TOOL_KEYS = ("tool_name", "toolName", "tool")
_INPUT_KEYS = ("tool_input", "toolInput", "toolArgs", "input", "args", "arguments")
_SHELL_WORDS = ("bash", "shell", "terminal", "exec", "command", "run")
_BLOCKING_EXIT = 2  # which hosts agree on more than on any JSON


class UnknownHost(Host):
    """`registered_for` is the event that the launcher was called for; empty if there is none."""

    is_claude_code = False
    runs_only_guards = True

    def __init__(self, payload: dict[str, Any], registered_for: str) -> None:
        super().__init__(payload)
        self._is_run_by_hand = not registered_for
        name = registered_for or str(_first(payload, _EVENT_KEYS) or "PreToolUse")
        is_before_call = name.lower().startswith(("pretool", "before"))
        self._tool = str(_first(payload, _TOOL_KEYS) or "shell").lower()
        is_shell = any(word in self._tool for word in _SHELL_WORDS)
        #: The shell command that is about to run; empty if the input is about anything else.
        self.command = _command_in(payload) if is_before_call and is_shell else ""

    def events(self) -> list[events.Event]:
        if not self.command:
            return []
        tool = "PowerShell" if "powershell" in self._tool else "Bash"
        call = {"tool_name": tool, "tool_input": {"command": self.command}}
        fields = {**self.payload, "transcript_path": ""}  # recipes can read only Claude Code's
        return [events.from_payload({**fields, **call, "hook_event_name": "PreToolUse"})]

    def adapt(self, answer: Reply) -> Reply:
        """Only an objection counts, and as a denial: the host may take a question for consent."""
        if answer.decision not in ("ask", "deny"):
            return Reply()
        return Reply(deny=answer.reason, rule=answer.parts.get("rule", ""))

    def render(self, answer: Reply) -> wire.Output:
        if answer.decision == "deny":
            denial = wire.render("PreToolUse", Reply(deny=answer.reason))
            return wire.Output(denial.stdout, printable(answer.reason), _BLOCKING_EXIT)
        if self._is_run_by_hand and not self.command and "hook_event_name" not in self.payload:
            return wire.Output(stderr="hookbook: the input has no hook_event_name")
        return wire.Output()


def _first(document: dict[str, Any], keys: tuple[str, ...]) -> Any:
    return next(filter(None, map(document.get, keys)), None)


def _command_in(payload: dict[str, Any]) -> str:
    """The command, as a line or as an argv, in the tool's input or at the top."""
    tool_input = _first(payload, _INPUT_KEYS) or payload
    if isinstance(tool_input, str):
        try:
            tool_input = json.loads(tool_input)
        except (ValueError, RecursionError):
            return ""
    if not isinstance(tool_input, dict):
        return ""
    command = _first(tool_input, ("command", "cmd"))
    if isinstance(command, list) and all(isinstance(word, str) for word in command):
        return shlex.join(command)
    return command if isinstance(command, str) else ""
