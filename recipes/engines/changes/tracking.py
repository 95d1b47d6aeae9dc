"""The handlers that keep the record. A recipe that needs it says so before its own handlers:

    recipe = Recipe("format-on-edit", __doc__, order=30)
    track(recipe)

The work is done once for an event, however many recipes ask. Such a recipe is loaded before every
tool call that may write, so it should import `queries` and its own engines inside its handlers.
"""

from __future__ import annotations

from common import events, reply
from recipes.engines.changes import intent

TYPE_CHECKING = False
if TYPE_CHECKING:
    from common.context import Context
    from common.events import Event
    from common.recipe import Recipe
    from common.reply import Reply

FAILED = "changes.failed"
_KEPT = "changes.kept"
_WRITERS = (*events.SHELL_TOOLS, *events.EDIT_TOOLS, "mcp__*")
_MOST_NAMED = 3


def track(recipe: Recipe) -> None:
    recipe.on(events.PreToolUse, tools=(*_WRITERS, "Agent"))(keep_record)
    recipe.on(events.SessionStart, events.UserPromptSubmit, events.PostToolBatch)(keep_record)
    recipe.on(events.PermissionRequest, events.Interrupt, events.Stop)(keep_record)
    after_a_call = (events.PostToolUse, events.PostToolUseFailure)
    recipe.on(*after_a_call, tools=_WRITERS, on_demand=True)(keep_record)


def keep_record(event: Event, context: Context) -> Reply | None:
    if _KEPT in context.shared:
        return None
    context.shared[_KEPT] = True
    try:
        left_out = _handle(event, context)
    except OSError as error:
        context.shared[FAILED] = True
        news = f"hookbook: changes are not being recorded, so they cannot be undone: {error}"
        say = isinstance(event, events.SessionStart) or _is_news(event, context, "failed")
        return reply.message(news) if say else None
    return _report(left_out, event, context) if left_out else None


def _handle(event: Event, context: Context) -> list[str]:
    if isinstance(event, events.ToolEvent):
        waits = isinstance(event, events.PermissionRequest) or event.tool_name == "Agent"
        if waits or intent.may_write(event):
            from recipes.engines.changes import calls

            if waits:
                calls.note_wait(event, context)
            elif isinstance(event, (events.PostToolUse, events.PostToolUseFailure)):
                calls.note_end(event)
            else:
                calls.note_start(event, context)
        return []
    if isinstance(event, events.PostToolBatch) and not any(map(intent.may_write, event.calls)):
        return []
    return _look(event, context)


def _look(event: Event, context: Context) -> list[str]:
    from recipes.engines.changes import calls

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
