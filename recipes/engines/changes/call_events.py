"""What each of the client's events means for a session's open calls."""

from __future__ import annotations

import os
import time

from common import credentials, events, state
from common.config import Config
from common.runtime import idle
from recipes.engines.changes import calls, intent, locations, pruning, shell_start, steps
from recipes.engines.changes.calls import BACKGROUND, DOUBTFUL, OVER, RUNNING, WAITING, WritingCall
from recipes.engines.changes.recorder import Recorder, catch_up

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from common.context import Context

_UPCOMING = "changes.upcoming"
_AFTER_A_CALL = ("PostToolUse", "PostToolUseFailure")
_NEVER_RAN = ("The user doesn't want to proceed", "<tool_use_error>")
_MOVED_TO_BACKGROUND = "background with ID"
_REPORT_SECONDS = 0.5  # from a call's end to the hook that hears of it


def handle(event: events.Event, context: Context) -> list[dict[str, Any]]:
    """Bring the record up to date. Returns the news, if this event can deliver it."""
    is_proposal = isinstance(event, (events.PreToolUse, events.PreSkillShellCommand))
    upcoming = snapshot_before(context) if is_proposal else None
    if isinstance(event, events.SessionStart):
        catch_up(locations.outermost(context.project.root), context.config, but=event.session_id)
    with recorder_for(context) as recorder:
        if isinstance(event, events.PreToolUse) and upcoming:
            _begin(recorder, upcoming, context)
        elif handler := _HANDLERS.get(event.hook_event_name):
            handler(recorder, event, context)
        _wake_hooks(recorder)
        if not isinstance(event, (events.PostToolBatch, events.UserPromptSubmit)):
            return []
        news = recorder.news
        recorder.news = []
        return news


def recorder_for(context: Context) -> Recorder:
    return Recorder(context.event.session_id, context.config, context.recipe.name)


def snapshot_before(context: Context) -> WritingCall | None:
    """End the agent's earlier calls, and take the snapshot before this one, once for all recipes.

    Returns the call, unless it only reads.
    """
    event = context.event
    assert isinstance(event, events.ToolEvent)
    if _UPCOMING not in context.shared:
        may_write = intent.may_write(event, context.project.cwd, context.shared)
        upcoming = intent.describe(event, context) if may_write else None
        with recorder_for(context) as recorder:
            earlier = recorder.calls_of(event.agent_id)
            if not (upcoming and any(_is_same(call, upcoming) for call in earlier)):
                recorder.end(earlier, upcoming)
        context.shared[_UPCOMING] = upcoming
    found: WritingCall | None = context.shared[_UPCOMING]
    return found


def _is_same(call: WritingCall, other: WritingCall) -> bool:
    """A plugin and a copied tree both hear of each call."""
    return (call.id, call.label) == (other.id, other.label) and call.state != OVER


def _begin(recorder: Recorder, call: WritingCall, context: Context) -> None:
    earlier = recorder.calls_of(call.agent)
    if any(_is_same(one, call) for one in earlier):
        return
    call.batch = earlier[0].batch if earlier else call.id
    call.state = {"deny": OVER, "ask": WAITING}.get(context.earlier.decision, RUNNING)
    call.started = time.time()
    call.in_shell = context.event.raw.get("tool_name") in events.SHELL_TOOLS
    recorder.calls.append(call)


def _wake_hooks(recorder: Recorder) -> None:
    """Only the shell, and the hook after a call, can tell when a call that waits has run."""
    waiting = [call for call in recorder.calls if call.state == WAITING]
    idle.wake(_AFTER_A_CALL, recorder.session_id, awake=bool(waiting))
    unstarted = [
        call for call in recorder.calls if call.in_shell and call.state in (RUNNING, WAITING)
    ]
    if unstarted:
        shell_start.arm(recorder.session_id, recorder.project, at_once=bool(waiting))
    else:
        shell_start.disarm(recorder.session_id)


def at_shell_start(session_id: str, cwd: str, launch_dir: str, shell_text: str) -> None:
    """The shell is about to run a command that had to wait. Keep what was saved meanwhile."""
    with Recorder(session_id, Config(cwd, launch_dir)) as recorder:
        pending = [c for c in recorder.calls if c.in_shell and c.state in (RUNNING, WAITING)]
        starting = [call for call in pending if _is_command_of(call, shell_text)]
        if not starting:  # the shell does not show its command, or a hook has rewritten it
            starting = [call for call in pending if call.state == WAITING and not shell_text]
        for call in starting:
            call.state = OVER
        waiting = [call for call in pending if call.state == WAITING]
        recorder.snapshot([r for call in starting + waiting for r in call.roots], *starting[:1])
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
        if "duration_ms" in event.raw:
            seconds = min(event.duration_ms / 1000, call.timeout)
            call.started = time.time() - seconds
            call.not_before = _file_clock(event.session_id) - int((seconds + _REPORT_SECONDS) * 1e9)
        else:
            call.started = 0
        recorder.end([call])


def _file_clock(session_id: str) -> int:
    """The time that a file would get now."""
    file = calls.store(session_id).path("open.json")
    os.utime(file)
    return os.stat(file).st_mtime_ns


def _after_batch(recorder: Recorder, event: events.PostToolBatch, context: Context) -> None:
    own = recorder.calls_of(event.agent_id)
    ids = [calls.id_of(call) for call in event.calls]
    if not recorder.is_first_with(event.calls[0].tool_use_id if ids else "") and not own:
        return
    known = {call.id: call for call in recorder.calls}
    for reported in event.calls:
        call = known.get(calls.id_of(reported)) or _unannounced(reported, recorder, context)
        if call and call.state != BACKGROUND:
            _apply_result(call, str(reported.tool_response))
            call.batch = call.batch if call.batch in ids else call.id
    for call in own:
        if call.id not in ids and call.state == RUNNING:
            call.state = DOUBTFUL
    _close(recorder, recorder.calls_of(event.agent_id))


def _unannounced(call: events.ToolCall, recorder: Recorder, context: Context) -> WritingCall | None:
    """A call that PreToolUse did not see. It has only its names to show for it."""
    is_reader = calls.id_of(call) in context.shared.get(calls.READERS, ())
    if is_reader or not intent.may_write(call, context.project.cwd, context.shared):
        return None
    writer = intent.describe(call, context)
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
    for call in open_calls:
        if call.state == RUNNING:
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
    if all(call.state == OVER or call.is_overdue for call in own):
        _take_stock(recorder, own)
    if calls.starts_turn(event):
        label = intent.masked_label(event.prompt) if recorder.limits.for_undo else ""
        step = steps.Step(steps.PROMPT, f"prompt-{time.time_ns()}", label)
        for root in recorder.roots:
            if os.path.exists(locations.snapshot_file(root, event.session_id)):
                steps.append(steps.file_of(root, event.session_id), [step])


def _at_session_start(recorder: Recorder, event: events.SessionStart, context: Context) -> None:
    pruning.prune_daily(locations.outermost(context.project.root), recorder.limits)
    shell_start.connect(event.session_id)
    _doubt(recorder.calls)
    _take_stock(recorder, recorder.calls)


def _take_stock(recorder: Recorder, abandoned: list[WritingCall]) -> None:
    """Take a thorough snapshot of the project, after which the `abandoned` calls are dropped."""
    roots = [root for call in recorder.calls for root in call.roots]
    recorder.snapshot([locations.outermost(recorder.project.root), *roots], thorough=True)
    recorder.calls = [
        call
        for call in recorder.calls
        if call not in abandoned and not (call.state == DOUBTFUL and call.is_overdue)
    ]


_HANDLERS: dict[str, Any] = {
    "SessionStart": _at_session_start,
    "UserPromptSubmit": _at_prompt,
    "PermissionRequest": _at_permission_request,
    "PostToolUse": _after_call,
    "PostToolUseFailure": _after_call,
    "PostToolBatch": _after_batch,
    "Interrupt": _at_interrupt,
    "Stop": _at_stop,
    "SubagentStop": _at_stop,
}
