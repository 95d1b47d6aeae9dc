"""Running the recipes for one event: in order, with their crashes contained and replies merged."""

from __future__ import annotations

import os
import time

from common import credentials, events, reply, state
from common.config import Config
from common.context import Context, launch_dir
from common.reply import Reply
from common.runtime import asking, log, packages, wire
from common.runtime.hosts.host import SETTINGS_FILES, Host
from common.runtime.signals import GUARD_SECONDS, GuardTimeout, Terminated, set_time_limit

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from common.declaration import Declaration
    from common.events import Event

GUARDED_EVENTS = ("PreToolUse", "PreSkillShellCommand")
# Where the client shows a systemMessage, so that saying a thing once is enough.
_EVENTS_THAT_SHOW_MESSAGES = (
    "SessionStart",
    "UserPromptSubmit",
    "PreToolUse",
    "PostToolUse",
    "PostToolUseFailure",
    "PostToolBatch",
    "Stop",
)
# Where to say what cannot be remembered as said: once a turn, rather than at every call.
_INFREQUENT_EVENTS = ("SessionStart", "Stop")
_PROSE_PARTS = (*reply.DECISIONS, "block", "context", "message", "compaction_instructions", "halt")


class Run:
    """Collects the replies of the recipes that run for one event."""

    def __init__(self, event: Event, host: Host) -> None:
        self.event = event
        self.host = host
        self.config = Config(_working_dir(event), launch_dir())
        self.reply = Reply()
        self.shared: dict[str, Any] = {
            SETTINGS_FILES: host.settings_files(self.config.project.root)
        }
        self._outcomes: list[dict[str, Any]] = []
        packages.activate()
        credentials.project_values.load_with(self._secret_values)

    def add(
        self, name: str, load: Callable[[str], Declaration], guard: bool, active: bool = True
    ) -> None:
        """Run one recipe and add its reply. An error in it, even in loading it, becomes a reply."""
        started = time.perf_counter()
        guarding = guard and self.event.hook_event_name in GUARDED_EVENTS
        answer = Reply()
        trace = ""
        try:
            set_time_limit(GUARD_SECONDS if guarding else 0)
            recipe = load(name)
            context = Context(recipe, self.event, self.config, self.reply, self.shared, active)
            for handler in recipe.handlers_for(self.event):
                answer += self._checked(handler(self.event, context), guarding=guarding)
        except Terminated:
            raise
        except (Exception, SystemExit, GuardTimeout) as error:
            set_time_limit(0)
            import traceback

            from common.runtime.failures import describe_failure

            trace = traceback.format_exc()
            answer += self._reply_to_failure(describe_failure(name, error), guarding=guarding)
        set_time_limit(0)
        answer = self.host.adapt(answer)
        self._outcomes.append(log.outcome(name, time.perf_counter() - started, answer, trace))
        self.reply += answer
        self._apply_updates(answer)

    def tell(self, line: str) -> None:
        """Add a line from Hookbook itself to the person."""
        self.reply += reply.message(f"hookbook: {line}")

    def finish(self) -> Reply:
        """Report config problems and log the event. Returns the reply, with secrets masked."""
        event_name = self.event.hook_event_name
        if event_name in _EVENTS_THAT_SHOW_MESSAGES:
            for problem in self.config.problems:
                if self._is_first_mention(problem) or event_name == "SessionStart":
                    self.tell(problem)
        if self._outcomes:
            self._write_log()
        return _without_secrets(self.reply)

    def _secret_values(self) -> dict[str, str]:
        from common import known_secrets  # most events get no reply, and so need no masking

        return known_secrets.of_project(self.config.project)

    def _checked(self, returned: Reply | None, *, guarding: bool) -> Reply:
        """What a handler returned, as a reply that the event can take. Else raises ReplyError."""
        answer = Reply() + returned
        if guarding:
            answer = asking.deny_if_nobody_answers(answer, self.event.hook_event_name, self.config)
        wire.check(self.event, answer)
        return answer

    def _apply_updates(self, answer: Reply) -> None:
        """Let later recipes see the tool's input and output as this reply has changed them."""
        if "updated_input" in answer.parts:
            payload = {**self.event.raw, "tool_input": answer.parts["updated_input"]}
            self.event = events.from_payload(payload)
        if "updated_output" in answer.parts:
            self.event.raw["tool_response"] = answer.parts["updated_output"]

    def _reply_to_failure(self, description: str, *, guarding: bool) -> Reply:
        event_name = self.event.hook_event_name
        if guarding:
            return stop_unchecked(event_name, description, self.config)
        if event_name in events.WORKTREE_EVENTS:
            return reply.block(f"hookbook: {description}")
        if event_name in _EVENTS_THAT_SHOW_MESSAGES and not self._is_first_mention(description):
            return Reply()
        return reply.message(f"hookbook: {description}")

    def _is_first_mention(self, text: str) -> bool:
        """Whether the person has yet to be told this in the session. Records that they now are."""
        try:
            return state.session_store(self.event.session_id).claim(f"told {text}")
        except OSError:
            return self.event.hook_event_name in _INFREQUENT_EVENTS

    def _write_log(self) -> None:
        fields: dict[str, Any] = {}
        if isinstance(self.event, events.ToolEvent):
            fields["tool"] = self.event.tool_name[: log.MAX_NAME_LENGTH]
        details = self.shared.get(log.DETAILS)
        if details is not None:
            fields["details"] = details
        fields["recipes"] = self._outcomes
        try:
            log.write(self.event, self.config.project.root, fields)
        except OSError as error:  # the reply matters more than its record
            if details is not None and self.event.hook_event_name in _INFREQUENT_EVENTS:
                self.tell(f"the log cannot be written, so events go unrecorded ({error}).")


def _without_secrets(answer: Reply) -> Reply:
    """The reply with secrets masked in all its prose, whichever recipe or tool they came from."""
    parts = dict(answer.parts)
    for name in _PROSE_PARTS:
        if name in parts:
            parts[name] = credentials.mask(str(parts[name]), by_context=False)
    return Reply(**parts)


def stop_unchecked(event_name: str, cause: str, config: Config) -> Reply:
    """The final reply to a call that a guard could not judge: ask, or deny if nobody answers."""
    return asking.deny_if_nobody_answers(reply.unchecked(cause), event_name, config)


def _working_dir(event: Event) -> str:
    """The first usable of the event's folder, the session's, and the process's own."""
    for folder in (event.cwd, launch_dir()):
        try:
            if os.path.isabs(folder) and b"\0" not in os.fsencode(folder):
                return folder
        except UnicodeError:
            continue
    try:
        return os.getcwd()
    except OSError:  # it was deleted
        return os.sep
