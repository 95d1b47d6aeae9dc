"""A hook's output, read back as the client would read it."""

from __future__ import annotations

import json
from typing import Any

from common.events import WORKTREE_EVENTS

_BLOCKING_STATUS = 2
# What the client does about a decision, a block on each event, and each other field.
_DECISION_WORDS = {
    "allow": "allows it",
    "deny": "denies it",
    "ask": "asks you",
    "defer": "defers it",
}
_BLOCK_WORDS = {
    "PostToolUse": "objects, to the model",
    "PostToolBatch": "ends the turn",
    "Stop": "sends the agent back",
    "SubagentStop": "sends the subagent back",
    "TeammateIdle": "keeps the teammate working",
    "UserPromptExpansion": "stops the command",
    "UserPromptSubmit": "holds the prompt back",
    "WorktreeCreate": "refuses",
    "WorktreeRemove": "keeps the worktree",
}
_FIELD_WORDS = {
    "systemMessage": "tells you",
    "additionalContext": "tells the model",
    "updatedInput": "changes the input to",
    "updatedToolOutput": "changes the output to",
    "sessionTitle": "names the session",
    "initialUserMessage": "starts the session with",
    "watchPaths": "watches",
    "terminalSequence": "sends the terminal",
    "action": "answers the form",
    "content": "fills in",
    "retry": "lets the model retry",
    "displayContent": "shows instead",
    "continue": "ends the turn",
    "stopReason": "gives as the reason",
}


class Answer:
    """The exit status and output of one hook process, and what they mean to the client.

    `data` is the JSON reply, or empty when stdout is empty or plain text. `specific` is its
    `hookSpecificOutput`.
    """

    def __init__(self, event: str, code: int | None, stdout: str, stderr: str) -> None:
        self.event = event
        self.code = code
        self.stdout = stdout
        self.stderr = stderr
        self.data: dict[str, Any] = json.loads(stdout) if stdout.startswith("{") else {}
        self.specific: dict[str, Any] = self.data.get("hookSpecificOutput", {})

    def __repr__(self) -> str:
        return f"Answer({self.event}, exit {self.code}, {self.stdout!r}, stderr {self.stderr!r})"

    @property
    def silent(self) -> bool:
        """Whether the hook succeeded and printed nothing."""
        return self.code == 0 and not self.stdout and not self.stderr

    @property
    def decision(self) -> str:
        """One of allow, deny, ask, defer and block; else nothing."""
        if self.code == _BLOCKING_STATUS or (self.code and self.event in WORKTREE_EVENTS):
            return "block"
        return str(
            self.specific.get("permissionDecision")
            or self.specific.get("decision", {}).get("behavior")
            or self.data.get("decision", "")
        )

    @property
    def reason(self) -> str:
        """The reason that goes with `decision`."""
        reason = (
            self.specific.get("permissionDecisionReason")
            or self.specific.get("decision", {}).get("message")
            or self.data.get("reason")
        )
        if reason:
            return str(reason)
        if self.decision == "block":
            return self.stderr.strip()
        return ""

    @property
    def context(self) -> str:
        """What the model is told."""
        return str(self.specific.get("additionalContext", ""))

    @property
    def message(self) -> str:
        """What the person is told."""
        return str(self.data.get("systemMessage", ""))

    def in_words(self) -> list[str]:
        """What the client does about it: for each part, a phrase that completes "the hook ..."."""
        phrases = []
        if self.decision:
            phrases.append(self._describe_decision())
        elif self.code != 0:
            phrases.append(f"fails, and the client goes on: {self.stderr.strip()}")
        elif self.stderr:
            phrases.append(f"notes on stderr: {self.stderr.strip()}")
        if self.stdout and not self.data:
            phrases.append(self._describe_plain_text())
        for key, value in {**self.data, **self.specific}.items():
            if key in _FIELD_WORDS:
                phrases.append(_describe_field(key, value))
        return phrases or ["says nothing"]

    def _describe_decision(self) -> str:
        if self.decision == "block":
            verb = _BLOCK_WORDS.get(self.event, "blocks")
        else:
            verb = _DECISION_WORDS[self.decision]
        if self.reason:
            return f"{verb}: {self.reason}"
        return verb

    def _describe_plain_text(self) -> str:
        if self.event == "WorktreeCreate":
            return f"gives the worktree: {self.stdout.strip()}"
        return f"tells the summariser: {self.stdout.strip()}"


def _describe_field(key: str, value: object) -> str:
    verb = _FIELD_WORDS[key]
    if isinstance(value, bool):
        return verb
    if isinstance(value, str) and key != "terminalSequence":  # which has to be shown escaped
        return f"{verb}: {value}"
    return f"{verb}: {json.dumps(value, ensure_ascii=False)}"
