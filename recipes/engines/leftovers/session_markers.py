"""The store of session markers.

A marker is a random value in the environment of a session's commands. Every process that they
start inherits it, which is how the session's processes are told from all others.
"""

from __future__ import annotations

import os
import time

from common import state
from common.fields import Fields

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

VARIABLE = "HOOKBOOK_SESSION_MARK"
_DOCUMENT = "process-marks"
_RANDOM_BYTES = 16
_MAX_MARKERS = 200


class SessionMarker(Fields):
    """One start of a session, and what became of it. The field names are a stored format."""

    value: str = ""  # of VARIABLE
    since: float = 0.0  # when the session started
    session: str = ""
    project: str = ""
    client: int = 0  # the client's process id, or 0 if it is not known
    client_since: float = 0.0  # when the client started, since ids are reused
    over: bool = False  # the session has ended
    told: bool = False  # its processes have been reported
    ended: list[Any] = []  # the report's lines about the processes that Hookbook ended

    @property
    def is_valid(self) -> bool:
        """False for an empty or damaged marker, which must match no process."""
        return len(self.value) == 2 * _RANDOM_BYTES and self.since > 0 and bool(self.session)

    def to_json(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "raw"}


def create(session_id: str, project: str, client_pid: int, client_since: float) -> SessionMarker:
    """Draw and store the marker of a session that starts now."""
    marker = SessionMarker(
        {
            "value": os.urandom(_RANDOM_BYTES).hex(),
            "since": time.time(),
            "session": session_id,
            "project": project,
            "client": client_pid,
            "client_since": client_since,
        }
    )
    save([marker])
    return marker


def load() -> list[SessionMarker]:
    """The valid markers of all sessions, oldest first."""
    markers = map(SessionMarker, state.Store().load(_DOCUMENT).values())
    return [marker for marker in markers if marker.is_valid]


def save(
    changed: Iterable[SessionMarker], *, delete: Iterable[SessionMarker] = (), timeout: float = 10
) -> None:
    """Store some markers and delete some, leaving the rest. `timeout` is the wait for the lock."""
    store = state.Store()
    with store.lock(_DOCUMENT, timeout):
        by_value = {marker.value: marker for marker in [*load(), *changed]}
        for marker in delete:
            by_value.pop(marker.value, None)
        latest = list(by_value.values())[-_MAX_MARKERS:]
        store.save(_DOCUMENT, {marker.value: marker.to_json() for marker in latest})
