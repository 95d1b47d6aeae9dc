"""Limiting how often a hook sends an agent back to work in one turn.

`stop_hook_active` alone is not enough: it stays true after real work, so a fix would never be
checked. The client's own cap is not either, since any tool call resets it.
"""

from __future__ import annotations

from common import state
from common.events import Event, StopEvent

DEFAULT_LIMIT = 3


def may_block(event: Event, name: str, limit: int = DEFAULT_LIMIT) -> bool:
    """Count one more block by `name`, for this turn and agent. False once there were `limit`.

    If the count cannot be stored, only a turn's first stop may be blocked.
    """
    is_first_stop = isinstance(event, StopEvent) and not event.stop_hook_active
    store = state.session_store(event.session_id)
    subject = (event.agent_id, event.raw.get("teammate_name"), event.raw.get("task_id"))
    key = "blocks-" + state.safe_name(f"{name} {event.hook_event_name} {subject}")
    try:
        with store.lock("blocks"):
            blocks = 0 if is_first_stop else _blocks_in_turn(store, key, event.prompt_id)
            if blocks >= limit:
                return False
            store.save(key, {"turn": event.prompt_id, "blocks": blocks + 1})
    except OSError:
        return is_first_stop and limit > 0
    return True


def _blocks_in_turn(store: state.Store, key: str, turn: str) -> int:
    stored = store.load(key)
    blocks = stored.get("blocks")
    if stored.get("turn") == turn and isinstance(blocks, int):
        return blocks
    return 0
