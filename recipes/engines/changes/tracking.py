"""The handlers that keep the record. A recipe that needs it says so before its own handlers:

    recipe = Recipe("format-on-edit", __doc__, order=30)
    track(recipe)

The work is done once for an event, however many recipes ask. Such a recipe is loaded before every
tool call that may write, so it should import `queries` and its own engines inside its handlers.
"""

from __future__ import annotations

from common import events, reply
from recipes.engines.changes import calls

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType

    from common.context import Context
    from common.events import Event
    from common.recipe import Recipe
    from common.reply import Reply

_KEPT = "changes.kept"
_WRITERS = (*events.SHELL_TOOLS, *events.EDIT_TOOLS, "mcp__*")
_MOST_NAMED = 3


def track(recipe: Recipe) -> None:
    recipe.on(events.PreToolUse, tools=(*_WRITERS, "Agent"))(keep_record)
    recipe.on(events.SessionStart, events.UserPromptSubmit, events.PostToolBatch)(keep_record)
    recipe.on(events.PermissionRequest, events.Interrupt, events.Stop)(keep_record)
    after_a_call = (events.PostToolUse, events.PostToolUseFailure)
    recipe.on(*after_a_call, tools=_WRITERS, on_demand=True)(keep_record)
    finishing = (events.SubagentStop, events.TaskCompleted, events.TeammateIdle)
    recipe.on(*finishing, on_demand=True)(keep_record)


def keep_record(event: Event, context: Context) -> Reply | None:
    if _KEPT in context.shared:
        return None
    context.shared[_KEPT] = True
    try:
        left_out = _handle(event, context)
    except OSError as error:
        context.shared[calls.FAILED] = True
        news = f"hookbook: changes are not being recorded, so they cannot be undone: {error}"
        say = isinstance(event, events.SessionStart) or _is_news(event, context, "failed")
        return reply.message(news) if say else None
    return _report(left_out, event, context) if left_out else None


def batch_wrote(context: Context) -> bool:
    """On PostToolBatch: whether any of its calls may have written. If not, there is no change."""
    return calls.RECORDER in context.shared


def _load_recorder() -> ModuleType:
    from recipes.engines.changes import recorder

    return recorder


def _may_write(call: events.ToolCall, context: Context) -> bool:
    from recipes.engines.changes import intent

    return intent.may_write(call, context.project.cwd, context.shared)


def _has_writer(event: events.PostToolBatch, context: Context) -> bool:
    """Only a call that PreToolUse did not see has to be parsed again."""
    readers = calls.take_readers(event)
    if calls.in_flight(event):
        return True
    unseen = [call for call in event.calls if calls.id_of(call) not in readers]
    suspects = [call for call in unseen if call.tool_name.startswith((*_WRITERS, "mcp__"))]
    return any(_may_write(call, context) for call in suspects)


def _handle(event: Event, context: Context) -> list[str]:
    if isinstance(event, events.PostToolBatch) and not _has_writer(event, context):
        return []
    context.shared[calls.RECORDER] = _load_recorder
    if isinstance(event, events.ToolEvent):
        _note_call(event, context)
        return []
    if isinstance(event, (events.SubagentStop, events.TaskCompleted, events.TeammateIdle)):
        return []
    if isinstance(event, events.StopEvent) and not calls.in_flight(event):
        return []
    from recipes.engines.changes import recorder

    if isinstance(event, events.PostToolBatch):
        return recorder.after_batch(event, context)
    if isinstance(event, events.UserPromptSubmit):
        return recorder.at_prompt(event, context)
    if isinstance(event, events.Interrupt):
        return recorder.at_interrupt(event, context)
    if isinstance(event, events.StopEvent):
        return recorder.at_stop(event, context)
    return [] if event.raw.get("source") == "compact" else recorder.at_start(context)


def _note_call(event: events.ToolEvent, context: Context) -> None:
    if isinstance(event, (events.PostToolUse, events.PostToolUseFailure)):
        calls.note_end(event)
    elif isinstance(event, events.PermissionRequest) or event.tool_name == "Agent":
        calls.note_wait(event, context, may_write=_may_write(event, context))
    elif _may_write(event, context):
        from recipes.engines.changes import recorder

        recorder.note_start(event, context)
    else:
        calls.note_reader(event)


def _report(left_out: list[str], event: Event, context: Context) -> Reply | None:
    """Each thing that a batch leaves out is said once. `hookbook checkpoints` has the rest."""
    from common.text import one_line
    from recipes.engines.changes.limits import Limits

    wanted = Limits(context.config, context.recipe.name).for_undo
    if not wanted or not isinstance(event, events.PostToolBatch):
        return None
    news = [item for item in left_out[:_MOST_NAMED] if _is_news(event, context, item)]
    more = len(left_out) - _MOST_NAMED
    named = ", ".join(map(one_line, news)) + (f" and {more:,} more" if more > 0 else "")
    return reply.message(f"hookbook: checkpoints hold no copy of {named}.") if news else None


def _is_news(event: Event, context: Context, key: str) -> bool:
    try:
        return not isinstance(event, events.Interrupt) and context.session.claim(f"changes {key}")
    except OSError:
        return False
