"""What a recipe can answer. Replies add up with `+`.

return reply.deny("Not on main.") + reply.message("Stopped a commit on main.")
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

DECISIONS = ("deny", "defer", "ask", "allow")  # strongest first, as the client merges them
# When replies are added, these parts are joined or concatenated. Of any other, the later one wins.
_JOINED_AS_LINES = (*DECISIONS, "block", "context", "message", "compaction_instructions", "halt")
_CONCATENATED = ("watch", "permission_updates", "terminal")


class ReplyError(Exception):
    """A recipe gave a reply that its event cannot take."""


class Reply:
    """A recipe's answer, as named parts. Make one with this module's functions.

    The empty reply says nothing, and is false.
    """

    def __init__(self, **parts: Any) -> None:
        self.parts = parts

    def __bool__(self) -> bool:
        return bool(self.parts)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Reply) and self.parts == other.parts

    def __repr__(self) -> str:
        return f"Reply({self.parts!r})"

    def __add__(self, other: Reply | None) -> Reply:
        parts = dict(self.parts)
        if other:
            for name, value in other.parts.items():
                parts[name] = _merge(name, parts[name], value) if name in parts else value
        return Reply(**parts)

    @property
    def decision(self) -> str:
        """The strongest of deny, defer, ask and allow; else "block"; else nothing."""
        for name in (*DECISIONS, "block"):
            if name in self.parts:
                return name
        return ""

    @property
    def reason(self) -> str:
        """The reason that goes with `decision`."""
        return str(self.parts.get(self.decision, ""))


def _merge(part: str, earlier: Any, later: Any) -> Any:
    """The value of a part that two replies both have."""
    if part in _JOINED_AS_LINES:
        texts = [earlier] if earlier == later else [earlier, later]
        return "\n".join(text for text in texts if text)
    if part in _CONCATENATED:
        return earlier + later
    return later


def _decide(decision: str, reason: str, rule: str) -> Reply:
    if not reason and decision in ("deny", "ask", "block"):
        raise ReplyError(f"{decision} needs a reason")
    return Reply(**{decision: reason}) + _unless_empty("rule", rule)


def _unless_empty(part: str, text: str) -> Reply:
    return Reply(**{part: text}) if text else Reply()


def allow(reason: str = "", *, rule: str = "") -> Reply:
    """Skip the permission prompt, or answer it. `rule` is an id for the log and its stats."""
    return _decide("allow", reason, rule)


def deny(reason: str, *, rule: str = "", interrupt: bool = False) -> Reply:
    """Refuse the call. On PermissionRequest, `interrupt` also ends the turn."""
    denial = _decide("deny", reason, rule)
    if interrupt:
        denial += Reply(interrupt=True)
    return denial


def ask(reason: str, *, rule: str = "") -> Reply:
    """Have the person decide. A headless session refuses the call, with the reason.

    From a guard it becomes a deny where nobody can be asked: see `common.runtime.asking`.
    """
    return _decide("ask", reason, rule)


def unchecked(cause: str) -> Reply:
    """Ask about a call that a guard could not judge. `cause` is a sentence, with its full stop."""
    return ask(f"Hookbook could not check this call: {cause}", rule="unchecked")


def defer() -> Reply:
    """End a headless run at this call, to be resumed later. An interactive session ignores it."""
    return Reply(defer="")


def block(reason: str, *, rule: str = "") -> Reply:
    """Object to what the event announces: a prompt, a stop, a task, a config change, a compaction.

    After a tool call it is feedback to the model. On PostToolBatch it ends the turn. On the
    worktree events it reports a failure.
    """
    return _decide("block", reason, rule)


def context(text: str) -> Reply:
    """Text for the model. On Stop and SubagentStop this keeps the agent going."""
    return _unless_empty("context", text)


def message(text: str) -> Reply:
    """Text for the person alone (`systemMessage`)."""
    return _unless_empty("message", text)


def updated_input(tool_input: dict[str, Any]) -> Reply:
    """Replace the whole input of the call. Recipes that run later see the new input."""
    return Reply(updated_input=tool_input)


def updated_output(tool_response: object) -> Reply:
    """Replace what the model gets from the call. It must keep the shape of `tool_response`."""
    return Reply(updated_output=tool_response)


def permission_update(update: dict[str, Any]) -> Reply:
    """With `allow` on PermissionRequest: any update, such as one of `permission_suggestions`."""
    return Reply(permission_updates=[update])


def add_rule(
    tool: str, content: str = "", *, behavior: str = "allow", destination: str = "session"
) -> Reply:
    """With `allow` on PermissionRequest: add a permission rule."""
    rule = {"toolName": tool}
    if content:
        rule["ruleContent"] = content
    return permission_update(
        {"type": "addRules", "rules": [rule], "behavior": behavior, "destination": destination}
    )


def set_mode(mode: str, *, destination: str = "session") -> Reply:
    """With `allow` on PermissionRequest: change the permission mode."""
    return permission_update({"type": "setMode", "mode": mode, "destination": destination})


def retry() -> Reply:
    """On PermissionDenied: tell the model that it may try the call again."""
    return Reply(retry=True)


def hide_prompt() -> Reply:
    """With `block` on a prompt: do not echo the prompt."""
    return Reply(hide_prompt=True)


def session_title(title: str) -> Reply:
    """On SessionStart and UserPromptSubmit: name the session."""
    return _unless_empty("session_title", title)


def initial_prompt(text: str) -> Reply:
    """On SessionStart: the session's first user message."""
    return _unless_empty("initial_prompt", text)


def reload_skills() -> Reply:
    """On SessionStart: have the client read the skills again."""
    return Reply(reload_skills=True)


def accept_form(content: dict[str, Any]) -> Reply:
    """Answer an MCP elicitation."""
    return Reply(form={"action": "accept", "content": content})


def decline_form() -> Reply:
    """Decline an MCP elicitation."""
    return Reply(form={"action": "decline"})


def cancel_form() -> Reply:
    """Dismiss an MCP elicitation without a choice."""
    return Reply(form={"action": "cancel"})


def watch(paths: Iterable[str]) -> Reply:
    """Absolute paths for which the client is to fire FileChanged."""
    listed = list(paths)
    return Reply(watch=listed) if listed else Reply()


def worktree(path: str) -> Reply:
    """On WorktreeCreate: the absolute path of the worktree that the recipe made."""
    return Reply(worktree=path)


def compaction_instructions(text: str) -> Reply:
    """On PreCompact: text for the summariser."""
    return _unless_empty("compaction_instructions", text)


def display(text: str) -> Reply:
    """On MessageDisplay: what to show instead of the assistant's text."""
    return Reply(display=text)


def terminal(sequence: str) -> Reply:
    """An escape sequence for the person's terminal: OSC 0, 1, 2, 9, 99 or 777, or BEL."""
    return _unless_empty("terminal", sequence)


def halt(reason: str = "") -> Reply:
    """End the turn (`continue: false`, `stopReason`). A pending tool call still runs: deny it."""
    return Reply(halt=reason)


def suppress_output() -> Reply:
    """Keep the hook's stdout out of the transcript view."""
    return Reply(suppress_output=True)
