"""Telling the launcher that the hooks after a shell call have nothing to do.

Before the call, each recipe that knows this says so. The dispatcher writes beside its idle note:

    /plugin/scripts /code/shop /code/shop    the stamp, as in the note
     PostToolUse PostToolBatch:reads         the slots to skip, with a space on both sides of each
    "tool_use_id":"toolu_01"                 what the event must contain
    "command":"ls src"                       as another hook may rewrite the command

Only the latest call is noted. For any other, Python starts as usual.
"""

from __future__ import annotations

import os

from common import fastjson, state
from common.events import PreToolUse
from common.runtime import idle

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any

    from common.context import Context
    from common.events import Event

_DECLARED = "recipes with nothing to do"  # in `context.shared`, by slot


def declare(context: Context, slot: str) -> None:
    """On PreToolUse: say that this recipe has nothing to do about the call in a later slot."""
    context.shared.setdefault(_DECLARED, {}).setdefault(slot, set()).add(context.recipe.name)


def publish(
    from_launcher: Sequence[str],
    event: Event,
    shared: dict[str, Any],
    due_in: Callable[[str], set[str]],
) -> None:
    """Delete the last note, and note the slots in which all recipes that are due have declared so.

    `from_launcher` is as for `idle.publish`.
    """
    if len(from_launcher) != idle.LAUNCHER_ARGUMENTS or not isinstance(event, PreToolUse):
        return
    name, stamp, _ = from_launcher
    declared = shared.get(_DECLARED, {})
    slots = [slot for slot, recipes in declared.items() if due_in(slot) <= recipes]
    lines = [
        stamp,
        f" {' '.join(slots)} ",
        f'"tool_use_id":{fastjson.dumps(event.tool_use_id)}',
        f'"command":{fastjson.dumps(event.command)}',
    ]
    try:
        file = state.path(idle.NOTES_FOLDER, os.path.basename(name) + ".call")
        if os.path.lexists(file):
            os.unlink(file)  # to replace it would make ext4 write the new one to the disk first
        if slots and event.tool_use_id:
            state.write_atomically(file, os.fsencode("\n".join(lines) + "\n"))
    except OSError:  # then Python starts, and finds nothing to do
        pass
