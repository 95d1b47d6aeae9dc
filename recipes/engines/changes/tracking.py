"""The handler that keeps the record. A recipe that needs it says so before its own handlers:

    recipe = Recipe("format-on-edit", __doc__, order=30)
    track(recipe)

The work is done once for an event, however many recipes ask. Such a recipe is loaded before every
tool call that may write, so it should import `queries` and its own engines inside its handlers.
"""

from __future__ import annotations

from common import events, reply
from common.runtime import quiet_call
from recipes.engines.changes import calls, locations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from common.context import Context
    from common.recipe import Recipe
    from common.reply import Reply
    from recipes.engines.changes.recorder import Recorder

_WROTE = "changes.wrote"
_WRITERS = (*events.SHELL_TOOLS, *events.EDIT_TOOLS, "mcp__*")


def track(recipe: Recipe) -> None:
    """Have the record kept while this recipe is on."""
    recipe.on(events.PreToolUse, tools=(*_WRITERS, "Agent"))(keep_record)
    recipe.on(events.PreSkillShellCommand, tools=events.SHELL_TOOLS)(keep_record)
    recipe.on(events.SessionStart, events.UserPromptSubmit)(keep_record)
    recipe.on(events.PostToolBatch, on_demand=True)(keep_record)
    recipe.on(events.PermissionRequest, events.Interrupt, events.Stop)(keep_record)
    after_a_call = (events.PostToolUse, events.PostToolUseFailure)
    recipe.on(*after_a_call, tools=_WRITERS, on_demand=True)(keep_record)
    finishing = (events.SubagentStop, events.TaskCompleted, events.TeammateIdle)
    recipe.on(*finishing, on_demand=True)(keep_record)


def batch_wrote(context: Context) -> bool:
    """On PostToolBatch: whether any of its calls may have written. If not, there is no change."""
    return _WROTE in context.shared


def keep_record(event: events.Event, context: Context) -> Reply | None:
    """Take the snapshots that the event calls for. It says once if the store cannot be written."""
    if calls.RECORDER in context.shared:
        return None
    context.shared[calls.RECORDER] = _recorder_for
    try:
        if _needs_recorder(event, context):
            context.shared[_WROTE] = True
            _record_while_git_starts(event, context)
    except OSError as error:
        context.shared[calls.FAILED] = True
        if isinstance(event, events.SessionStart) or _is_first_failure(event, context):
            text = f"hookbook: changes are not being recorded, so they cannot be undone: {error}"
            return reply.message(text)
    return None


def _record_while_git_starts(event: events.Event, context: Context) -> None:
    """Around a tool call, have git list the project while Python loads the recorder."""
    from recipes.engines.changes.listing import EarlyListing

    project = context.project
    root = locations.outermost(project.root)  # around a submodule, this one may be untrusted
    if project.in_git and _takes_snapshot(event, context) and project.trusts(root):
        with EarlyListing(root):
            _record(event, context)
    else:
        _record(event, context)


def _takes_snapshot(event: events.Event, context: Context) -> bool:
    if isinstance(event, events.PreToolUse):
        return calls.UPCOMING not in context.shared and context.earlier.decision != "deny"
    return isinstance(event, events.PostToolBatch)


def _record(event: events.Event, context: Context) -> None:
    from recipes.engines.changes import call_events

    call_events.handle(event, context)


def _needs_recorder(event: events.Event, context: Context) -> bool:
    if isinstance(event, events.SessionStart):
        return event.source != "compact"
    if isinstance(event, events.UserPromptSubmit):
        return True
    if isinstance(event, events.PreSkillShellCommand):
        return _may_write(event, context)
    if isinstance(event, events.PreToolUse):
        if _may_write(event, context):
            return True
        calls.note_reader(event, event)
        if calls.in_flight(event):
            return True
        quiet_call.declare(context, "PostToolBatch:reads")
        return False
    if isinstance(event, events.PostToolBatch):
        # Only a call that PreToolUse did not see has to be parsed.
        readers = context.shared[calls.READERS] = calls.take_readers(event)
        unseen = [call for call in event.calls if calls.id_of(call) not in readers]
        return calls.in_flight(event) or any(_may_write(call, context) for call in unseen)
    states = {call.state for call in calls.load(event.session_id)}
    if isinstance(event, (events.PostToolUse, events.PostToolUseFailure)):
        return calls.WAITING in states
    return bool(states)


def _may_write(call: events.ToolCall, context: Context) -> bool:
    if not call.tool_name.startswith((*_WRITERS, "mcp__")):
        return False
    from recipes.engines.changes import intent

    return intent.may_write(call, context.project.cwd, context.shared)


def _recorder_for(context: Context) -> Recorder:
    """`queries` gets the recorder this way, so that reading the record does not depend on it."""
    from recipes.engines.changes import call_events

    return call_events.recorder_for(context)


def _is_first_failure(event: events.Event, context: Context) -> bool:
    return not isinstance(event, events.Interrupt) and context.session.try_claim("changes failed")
