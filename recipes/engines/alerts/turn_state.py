"""What notify stores about a session's current turn, so that one occasion gets one alert."""

from __future__ import annotations

from common.fields import Fields

TYPE_CHECKING = False
if TYPE_CHECKING:
    from common.state import Store

_DOCUMENT = "notify"


class TurnState(Fields):
    """The state of the current turn. The field names are a stored format."""

    started: float = 0.0
    open: bool = False  # the work that began at `started` goes on, perhaps in the background
    in_background: bool = False  # the main agent has stopped, and waits for background agents
    told: bool = False  # the person has had an alert that the turn ended
    form: bool = False  # the person has had an alert about an open form
    tested: str = ""  # the channel that /hookbook:notify-test just used, for it to report


def load(session: Store) -> TurnState:
    return TurnState(session.load(_DOCUMENT))


def update(session: Store, **changes: object) -> None:
    """Change some fields. A failure is ignored, so that alerts that need no state still go out."""
    try:
        with session.lock(_DOCUMENT, timeout=1):
            session.save(_DOCUMENT, {**session.load(_DOCUMENT), **changes})
    except OSError:
        pass
