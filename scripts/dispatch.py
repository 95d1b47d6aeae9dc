"""The hook process, which run-hook starts once for each event.

Keep it short: Python compiles a main script at every start.
"""

from __future__ import annotations

import gc
import os
import sys


def on_crash(kind: type[BaseException], error: BaseException, trace: object) -> None:
    """Stop a shell command that went unchecked, and no other call: hosts differ on exit 1."""
    sys.__excepthook__(kind, error, error.__traceback__)
    slot = "".join(sys.argv[1:2])
    if slot.endswith(":shell"):
        print("Hookbook is broken, so the command is unchecked. Install it again.", file=sys.stderr)
        sys.exit(2)
    if slot.startswith("PreToolUse"):
        sys.exit(0)


sys.excepthook = on_crash
gc.set_threshold(50_000)  # importing makes many objects and no garbage
sys.path[:0] = [os.path.dirname(os.path.dirname(__file__)), os.path.dirname(__file__)]

from code_cache import CodeCache

cache = CodeCache()
sys.meta_path.insert(0, cache)

import recipe_index
from common.reply import Reply
from common.runtime.dispatcher import dispatch, exit_quickly

TYPE_CHECKING = False
if TYPE_CHECKING:
    from common.events import Event


def answer_slash(event: Event) -> Reply:
    """The reply to a /hookbook: command, or an empty one for anybody else's command."""
    if not str(event.raw.get("command_name")).startswith("hookbook:"):
        return Reply()
    from hookbook import slash  # the whole CLI

    return slash.answer(event)


if __name__ == "__main__":
    try:
        dispatch(recipe_index.RECIPES, recipe_index.SLOTS, sys.argv[1:], answer_slash)
    except SystemExit as system_exit:
        cache.save()
        exit_quickly(system_exit)
