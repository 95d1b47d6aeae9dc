"""Which replies each event takes, and the form in which the client really honours them."""

from __future__ import annotations

from common import fastjson
from common.events import WORKTREE_EVENTS
from common.reply import DECISIONS, Reply, ReplyError
from common.text import clip, printable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from common.events import Event

TEXT_LIMIT = 10_000  # above this the model gets a preview and a file path instead
REASON_LIMIT = 50_000

_TAKES = {
    "PreToolUse": "allow deny ask defer updated_input context",
    "PreSkillShellCommand": "deny",
    "PermissionRequest": "allow deny interrupt updated_input permission_updates",
    "PermissionDenied": "retry",
    "PostToolUse": "block context updated_output",
    "PostToolUseFailure": "context",
    "PostToolBatch": "block context",
    "UserPromptSubmit": "block hide_prompt context session_title",
    "UserPromptExpansion": "block hide_prompt context",
    "MessageDisplay": "display",
    "Notification": "context",
    "Elicitation": "form",
    "ElicitationResult": "form",
    "Stop": "block context",
    "SubagentStart": "context",
    "SubagentStop": "block context",
    "TeammateIdle": "block",
    "TaskCreated": "block",
    "TaskCompleted": "block",
    "Setup": "context",
    "SessionStart": "context session_title initial_prompt reload_skills watch",
    "ConfigChange": "block",
    "CwdChanged": "watch",
    "FileChanged": "watch",
    "WorktreeCreate": "block worktree",
    "WorktreeRemove": "block",
    "PreCompact": "block compaction_instructions",
    "PreModelSwitch": "allow deny ask",
    "PostModelSwitch": "context",
}
_ANY_JSON_REPLY = "message terminal halt suppress_output"
_PLAIN_STDOUT = ("PreCompact", *WORKTREE_EVENTS)  # the client would take JSON as literal text
_SPECIFIC_KEYS = {
    "updated_input": "updatedInput",
    "updated_output": "updatedToolOutput",
    "retry": "retry",
    "hide_prompt": "suppressOriginalPrompt",
    "session_title": "sessionTitle",
    "initial_prompt": "initialUserMessage",
    "reload_skills": "reloadSkills",
    "watch": "watchPaths",
    "display": "displayContent",
}


class Output:
    """What the hook process writes, and its exit status."""

    def __init__(self, stdout: str = "", stderr: str = "", code: int = 0) -> None:
        self.stdout, self.stderr, self.code = stdout, stderr, code


def takes(event_name: str) -> list[str]:
    """The parts of a reply that the event can take."""
    own = _TAKES.get(event_name, "").split()
    return own if event_name in _PLAIN_STDOUT else own + _ANY_JSON_REPLY.split()


def check(event: Event, reply: Reply) -> None:
    """Raise ReplyError for a reply that the client would ignore or misread."""
    name, parts = event.hook_event_name, reply.parts
    accepted = takes(name)
    for part, value in parts.items():
        if part not in accepted and part != "rule":
            raise ReplyError(f"{name} cannot take '{part}'; it takes: {', '.join(accepted)}")
        if value is None:
            raise ReplyError(f"'{part}' is None, and a null voids the whole reply")
    if name == "PermissionRequest" and "allow" not in parts:
        for part in ("updated_input", "permission_updates"):
            if part in parts:
                raise ReplyError(f"on PermissionRequest, '{part}' needs 'allow'")
    if "hide_prompt" in parts and "block" not in parts:
        raise ReplyError("'hide_prompt' needs 'block'")
    response = event.raw.get("tool_response")
    if isinstance(response, dict) and not isinstance(parts.get("updated_output", {}), dict):
        raise ReplyError("'updated_output' must be an object, like the tool's own response")
    if "\n" in parts.get("worktree", ""):
        raise ReplyError("the client reads a worktree's path from one line")
    fastjson.dumps(parts)


def render(event_name: str, reply: Reply) -> Output:
    parts = reply.parts
    if "block" in parts and event_name == "TeammateIdle":  # only exit 2 keeps a teammate going
        return Output(stderr=clip(parts["block"], REASON_LIMIT), code=2)
    if event_name in _PLAIN_STDOUT:
        return _plain(event_name, reply)
    document = _general(parts)
    specific = _specific(event_name, reply)
    if specific:
        document["hookSpecificOutput"] = {"hookEventName": event_name, **specific}
    return Output(fastjson.dumps(document) if document else "")


def _plain(event_name: str, reply: Reply) -> Output:
    parts = reply.parts
    notice = printable(parts.get("message", ""))  # the runner's own; a recipe cannot send one
    if "block" in parts and event_name == "PreCompact":
        return Output(fastjson.dumps(_general(parts)))
    if "block" in parts:
        return Output(stderr=printable(parts["block"]), code=1)
    text = parts.get("worktree") or clip(parts.get("compaction_instructions", ""), TEXT_LIMIT - 1)
    return Output(text, notice)


def _general(parts: dict[str, Any]) -> dict[str, Any]:
    document: dict[str, Any] = {}
    if "block" in parts:
        document.update(decision="block", reason=clip(printable(parts["block"]), REASON_LIMIT))
    if "message" in parts:
        document["systemMessage"] = clip(printable(parts["message"]), TEXT_LIMIT)
    if "terminal" in parts:
        document["terminalSequence"] = parts["terminal"]
    if "halt" in parts:
        document["continue"] = False
        if parts["halt"]:
            document["stopReason"] = clip(printable(parts["halt"]), TEXT_LIMIT)
    if "suppress_output" in parts:
        document["suppressOutput"] = True
    return document


def _specific(event_name: str, reply: Reply) -> dict[str, Any]:
    parts, decision = reply.parts, reply.decision
    reason = clip(printable(reply.reason), TEXT_LIMIT)
    if event_name == "PermissionRequest":
        return {"decision": _permission(parts, decision, reason)} if decision else {}
    specific = {key: parts[part] for part, key in _SPECIFIC_KEYS.items() if part in parts}
    if decision in DECISIONS:
        specific["permissionDecision"] = decision
        if reason:
            specific["permissionDecisionReason"] = reason
        if decision in ("deny", "defer"):
            specific.pop("updatedInput", None)
    if "context" in parts:
        specific["additionalContext"] = clip(parts["context"], TEXT_LIMIT)
    return {**specific, **parts.get("form", {})}


def _permission(parts: dict[str, Any], decision: str, reason: str) -> dict[str, Any]:
    if decision == "deny":
        return {"behavior": "deny", "message": reason, "interrupt": "interrupt" in parts}
    keys = {"updated_input": "updatedInput", "permission_updates": "updatedPermissions"}
    return {"behavior": "allow", **{key: parts[p] for p, key in keys.items() if p in parts}}
