"""What each of the client's events means for a session's open calls."""

from __future__ import annotations

import os
import time

from common import credentials, events, state
from common.config import Config
from common.runtime import idle
from recipes.engines.changes import calls, locations, pruning, steps
from recipes.engines.changes.calls import BACKGROUND, DOUBTFUL, OVER, RUNNING, WAITING, WritingCall
from recipes.engines.changes.recorder import Recorder, catch_up
from recipes.engines.client import before_command

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from common.context import Context

_AFTER_A_CALL = ("PostToolUse", "PostToolUseFailure")
_NEVER_RAN = ("The user doesn't want to proceed", "<tool_use_error>")
_MOVED_TO_BACKGROUND = "background with ID"
_REPORT_SECONDS = 0.5  # from a call's end to the hook that hears of it


def handle(event: events.Event, context: Context) -> None:
    """Bring the record up to date."""
    if isinstance(event, (events.PreToolUse, events.PreSkillShellCommand)):
        snapshot_before(context)
    elif isinstance(event, events.SessionStart):
        catch_up(locations.outermost(context.project.root), context.config, but=event.session_id)
    if event.hook_event_name in _HANDLERS:
        with recorder_for(context) as recorder:
            _HANDLERS[event.hook_event_name](recorder, event, context)
            _wake_hooks(recorder)


def recorder_for(context: Context) -> Recorder:
    return Recorder(context.event.session_id, context.config, context.recipe.name)


def snapshot_before(context: Context) -> None:
    """End the agent's earlier calls, and take the snapshot before this one. Once is enough."""
    event = context.event
    if calls.UPCOMING in context.shared or not isinstance(event, events.ToolEvent):
        return
    upcoming = None
    if context.earlier.decision == "deny":
        calls.note_reader(event, event)
    else:
        upcoming = _as_writing_call(event, context)
    with recorder_for(context) as recorder:
        earlier = _batch_so_far(recorder, event)
        if not any(_is_same(call, upcoming) for call in earlier):
            if isinstance(event, events.PreSkillShellCommand):
                earlier = [call for call in earlier if not call.is_inline]
            # Where batches overlap, all of a batch's calls are announced before any of them runs.
            recorder.end([] if event.batch_id else earlier, upcoming)
    context.shared[calls.UPCOMING] = upcoming


def _as_writing_call(call: events.ToolCall, context: Context) -> WritingCall | None:
    """What the record needs to know of a call. None if it only reads."""
    from recipes.engines.changes import intent  # the shell engine, which most events do without

    if not intent.may_write(call, context.project.cwd, context.shared):
        return None
    return intent.describe(call, context)


def _batch_so_far(recorder: Recorder, event: events.Event) -> list[WritingCall]:
    """The calls that have been announced in the event's batch."""
    own = recorder.calls_of(event.agent_id)
    if not event.batch_id:
        return own
    return [call for call in own if call.batch == state.safe_name(event.batch_id)]


def _is_same(call: WritingCall, other: WritingCall | None) -> bool:
    """A plugin and a copied tree both hear of each call."""
    return other is not None and (call.id, call.label) == (other.id, other.label)


def _before_call(recorder: Recorder, event: events.ToolEvent, context: Context) -> None:
    call = context.shared[calls.UPCOMING]
    earlier = _batch_so_far(recorder, event)
    if call is None or any(_is_same(one, call) for one in earlier):
        return
    alike = [one for one in earlier if one.is_inline == call.is_inline]
    call.batch = alike[0].batch if alike else call.id
    call.state = {"deny": OVER, "ask": WAITING}.get(context.earlier.decision, RUNNING)
    if call.is_inline and call.state == WAITING:  # nobody can be asked, so it is refused
        call.state = OVER
    call.started = time.time()
    call.in_shell = event.tool_name in events.SHELL_TOOLS and not call.is_inline
    if event.batch_id and call.is_edit:  # no later call shows that this one has failed
        call.timeout = calls.BRIEF_SECONDS
    recorder.calls.append(call)


def _wake_hooks(recorder: Recorder) -> None:
    """Only the shell, and the hook after a call, can tell when a call that waits has run."""
    session_id = recorder.session_id
    is_waiting = any(call.state == WAITING for call in recorder.calls)
    idle.wake(_AFTER_A_CALL, session_id, awake=is_waiting)
    if any(call.awaits_shell for call in recorder.calls):
        arguments = [session_id, recorder.project.cwd, recorder.project.launch_dir]
        before_command.arm(session_id, f"{__name__}.at_shell_start", arguments, at_once=is_waiting)
    else:
        before_command.disarm(session_id)


def at_shell_start(session_id: str, cwd: str, launch_dir: str, shell_text: str) -> None:
    """The shell is about to run a command that had to wait. Keep what was saved meanwhile."""
    with Recorder(session_id, Config(cwd, launch_dir)) as recorder:
        pending = [call for call in recorder.calls if call.awaits_shell]
        waiting = [call for call in pending if call.state == WAITING]
        starting = [call for call in pending if _is_command_of(call, shell_text)]
        if not shell_text:  # this shell does not show its command
            starting = waiting
        for call in starting:
            call.state = OVER
        recorder.snapshot([root for call in starting + waiting for root in call.roots], starting)
        for call in starting:
            call.state = RUNNING
            call.started = time.time()
            call.in_shell = False
        _wake_hooks(recorder)


def _is_command_of(call: WritingCall, shell_text: str) -> bool:
    unmasked_start = call.label.partition(credentials.MARK_START)[0]
    return _letters(unmasked_start) in _letters(shell_text)


def _letters(text: str) -> str:
    """The client quotes a command for its shell."""
    return "".join(filter(str.isalnum, text))


def _at_permission_request(recorder: Recorder, event: events.ToolEvent, context: Context) -> None:
    """The request has no id, and a hook may have rewritten the call. It is the latest."""
    from recipes.engines.changes import intent

    latest = recorder.calls_of(event.agent_id)[-1:]
    if latest and latest[0].state == RUNNING and intent.may_write(event, context.project.cwd):
        latest[0].state = WAITING
        latest[0].label = intent.label_of(event, context.project.root)


def _after_call(recorder: Recorder, event: events.PostToolUse, context: Context) -> None:
    """If the person was asked and the shell did not report the start, the duration gives it."""
    for call in recorder.calls_of(event.agent_id):
        if call.id != calls.id_of(event) or call.state != WAITING:
            continue
        failed_edit = call.is_edit and isinstance(event, events.PostToolUseFailure)
        call.state = OVER if failed_edit else RUNNING
        call.is_reported = True
        call.started = 0  # so long ago that it was not brief
        if "duration_ms" in event.raw:
            seconds = min(event.duration_ms / 1000, call.timeout)
            call.started = time.time() - seconds
            call.not_before = _file_clock(event.session_id) - int((seconds + _REPORT_SECONDS) * 1e9)
        recorder.end([call])


def _file_clock(session_id: str) -> int:
    """The time that a file would get now."""
    file = calls.store(session_id).path("open.json")
    os.utime(file)
    return os.stat(file).st_mtime_ns


def _after_batch(recorder: Recorder, event: events.PostToolBatch, context: Context) -> None:
    own = _batch_so_far(recorder, event)
    ids = [calls.id_of(call) for call in event.calls]
    if not recorder.is_first_with(event.calls[0].tool_use_id if ids else "") and not own:
        return
    known = {call.id: call for call in recorder.calls}
    for reported in event.calls:
        call = known.get(calls.id_of(reported)) or _unannounced(reported, recorder, context)
        if call and call.state != BACKGROUND:
            _apply_result(call, str(reported.tool_response))
            if call.batch not in ids:
                call.batch = ids[0] if event.batch_id else call.id
    _doubt([call for call in own if call.id not in ids])
    _close(recorder, _batch_so_far(recorder, event))


def _unannounced(call: events.ToolCall, recorder: Recorder, context: Context) -> WritingCall | None:
    """A call that PreToolUse did not see. It has only its names to show for it."""
    if calls.id_of(call) in context.shared.get(calls.READERS, ()):
        return None
    writer = _as_writing_call(call, context)
    if writer:
        recorder.calls.append(writer)
    return writer


def _apply_result(call: WritingCall, result: str) -> None:
    if result.startswith(_NEVER_RAN) and (call.is_edit or call.state == WAITING):
        call.state = OVER
    elif call.state == DOUBTFUL:  # the prompt that came meanwhile was only queued
        call.state = RUNNING
    call.is_reported = True
    call.goes_on = call.goes_on or _MOVED_TO_BACKGROUND in result


def _close(recorder: Recorder, ended: list[WritingCall]) -> None:
    """End these calls, and their batch with them."""
    recorder.end(ended)
    recorder.calls = [call for call in recorder.calls if call not in ended or call.state != OVER]


def _doubt(open_calls: list[WritingCall]) -> None:
    """Mark calls whose end should have been reported by now. An inline command's never is."""
    for call in open_calls:
        if call.state == RUNNING and not call.is_inline:
            call.state = DOUBTFUL


def _at_interrupt(recorder: Recorder, event: events.Interrupt, context: Context) -> None:
    """Esc ends the main agent's calls, and perhaps a subagent's."""
    own = recorder.calls_of(event.agent_id)
    for call in own:
        if call.state == WAITING and event.reason == "permission_denied":
            call.state = OVER
    others = [call for call in recorder.calls if call not in own and call.state == RUNNING]
    _close(recorder, own)
    recorder.snapshot([root for call in others for root in call.roots])
    _doubt(others)


def _at_stop(recorder: Recorder, event: events.StopEvent, context: Context) -> None:
    """Close what no batch has reported, and the background commands once none is running."""
    ended = recorder.calls_of(event.agent_id)
    _doubt(ended)
    tasks = map(events.BackgroundTask, event.background_tasks)
    if isinstance(event, events.Stop) and all(task.status != "running" for task in tasks):
        ended += [call for call in recorder.calls if call.state == BACKGROUND]
    _close(recorder, ended)


def _at_prompt(recorder: Recorder, event: events.UserPromptSubmit, context: Context) -> None:
    digest = state.digest(ascii(event.prompt).encode())
    if not recorder.is_first_with(event.prompt_id and f"{event.prompt_id} {digest}"):
        return
    own = recorder.calls_of("")
    _doubt(own)
    # The client reports a prompt as it is queued, so a call may still be running.
    if all(call.state == OVER or call.is_overdue or call.is_inline for call in own):
        _snapshot_project(recorder, own)
    if calls.starts_turn(event):
        label = calls.masked_label(event.prompt) if recorder.limits.for_undo else ""
        step = steps.Step(steps.PROMPT, f"prompt-{time.time_ns()}", label)
        for root in recorder.roots:
            if os.path.exists(locations.snapshot_file(root, event.session_id)):
                steps.append(steps.file_of(root, event.session_id), [step])


def _at_session_start(recorder: Recorder, event: events.SessionStart, context: Context) -> None:
    pruning.prune_daily(locations.outermost(context.project.root), recorder.limits)
    before_command.connect(recorder.session_id)
    _doubt(recorder.calls)
    _snapshot_project(recorder, recorder.calls)


def _snapshot_project(recorder: Recorder, abandoned: list[WritingCall]) -> None:
    """Take a thorough snapshot of the project, after which the `abandoned` calls are dropped."""
    roots = [root for call in recorder.calls for root in call.roots]
    recorder.snapshot([locations.outermost(recorder.project.root), *roots], thorough=True)
    dead = [call for call in recorder.calls if call.state == DOUBTFUL and call.is_overdue]
    recorder.calls = [call for call in recorder.calls if call not in abandoned + dead]


_HANDLERS: dict[str, Any] = {
    "SessionStart": _at_session_start,
    "UserPromptSubmit": _at_prompt,
    "PreToolUse": _before_call,
    "PreSkillShellCommand": _before_call,
    "PermissionRequest": _at_permission_request,
    "PostToolUse": _after_call,
    "PostToolUseFailure": _after_call,
    "PostToolBatch": _after_batch,
    "Interrupt": _at_interrupt,
    "Stop": _at_stop,
    "SubagentStop": _at_stop,
}
