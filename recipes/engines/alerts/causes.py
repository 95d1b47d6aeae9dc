"""Why the person is wanted, in a few words: a headline, and a detail that may be left out."""

from __future__ import annotations

import os

from common.events import Notification, StopFailure, ToolCall
from recipes.engines.client import transcript

_TAIL_BYTES = 1_000_000
_ERRORS = {
    "authentication_failed": "you need to sign in again",
    "max_output_tokens": "the answer was too long",
    "unknown": "cause unknown",
}


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} s"
    minutes = round(seconds / 60)
    return f"{minutes} min" if minutes < 120 else f"{minutes // 60} h {minutes % 60} min"


def failure(event: StopFailure) -> tuple[str, str]:
    error = event.error or "unknown"
    cause = _ERRORS.get(error, error.replace("_", " "))
    detail = event.last_assistant_message or event.error_details
    return f"Stopped by an API error ({cause})", detail.removeprefix("API Error: ")


def waiting(event: Notification) -> tuple[str, str]:
    """The client's message names no tool, so the transcript is asked which call is waiting."""
    about_a_call = event.notification_type == "permission_prompt"
    call = _unanswered(event.transcript_path) if about_a_call else None
    if call is None:
        return event.message or "Claude needs you", ""
    if call.tool_name == "ExitPlanMode":
        return "Has a plan for you to approve", ""
    questions = call.tool_input.get("questions")
    if call.tool_name == "AskUserQuestion" and isinstance(questions, list) and questions:
        first = questions[0]
        return "Has a question", str(first.get("question", "")) if isinstance(first, dict) else ""
    subject = call.command or call.file_path or str(call.tool_input.get("url", ""))
    return f"Needs your permission for {call.tool_name}", subject


def _unanswered(path: str) -> ToolCall | None:
    """The one call without a result. Of several, or a subagent's, nobody can say which asks."""
    calls: dict[str, ToolCall] = {}
    try:
        if not os.path.isfile(path):
            return None
        with open(path, "rb") as file:
            file.seek(max(file.seek(0, os.SEEK_END) - _TAIL_BYTES, 0))
            lines = file.read(_TAIL_BYTES).split(b"\n")
    except OSError:
        return None
    for row in (transcript.parse(line) for line in lines if b'"tool_' in line):
        calls.update((call.tool_use_id, call) for call in row.calls)
        for result in row.results:
            calls.pop(result.tool_use_id, None)
    waiting = list(calls.values())
    return waiting[0] if len(waiting) == 1 and waiting[0].tool_name != "Agent" else None
