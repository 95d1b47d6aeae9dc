"""One process per event, started by run-hook. Tiny, since a main script gets no cached bytecode."""

from __future__ import annotations

import gc
import os
import sys

gc.set_threshold(50_000)  # importing makes many objects and no garbage
sys.path[:0] = [os.path.dirname(os.path.dirname(__file__)), os.path.dirname(__file__)]

from common import fastimport

fastimport.install()

import recipe_index
from common.reply import Reply
from common.runtime.dispatcher import dispatch, leave

TYPE_CHECKING = False
if TYPE_CHECKING:
    from common.events import Event


def answer_slash(event: Event) -> Reply:
    if not str(event.raw.get("command_name")).startswith("hookbook:"):
        return Reply()
    from hookbook import slash

    return slash.answer(event)


if __name__ == "__main__":
    try:
        dispatch(recipe_index.RECIPES, recipe_index.SLOTS, sys.argv[1:], answer_slash)
    except SystemExit as ending:
        leave(ending)
