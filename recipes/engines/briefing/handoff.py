"""The store of the notes that sessions leave for the next one: the latest for each branch."""

from __future__ import annotations

import time

from common import state
from common.fields import Fields

TYPE_CHECKING = False
if TYPE_CHECKING:
    from common.project import Project

_DOCUMENT = "handoffs"
_MAX_BRANCHES = 100


class HandoffNote(Fields):
    """What a session was first asked and what it said last. The field names are a stored format."""

    session: str = ""
    at: float = 0.0
    asked: str = ""
    answered: str = ""

    @property
    def age(self) -> float:
        """Seconds since it was written."""
        return time.time() - self.at


def save(project: Project, session_id: str, *, asked: str, answered: str, max_age: float) -> None:
    """Replace the current branch's note, and drop others that are `max_age` seconds old."""
    note = {"session": session_id, "at": time.time(), "asked": asked, "answered": answered}
    key = _key(project)
    store = state.project_store(project.main)
    with store.lock(_DOCUMENT):
        others = [
            (branch, raw)
            for branch, raw in store.load(_DOCUMENT).items()
            if branch != key and HandoffNote(raw).age < max_age
        ]
        notes = dict(others[-_MAX_BRANCHES:])
        notes[key] = note
        store.save(_DOCUMENT, notes)


def load(project: Project, max_age: float) -> HandoffNote | None:
    """The current branch's note, if it has one that is less than `max_age` seconds old."""
    notes = state.project_store(project.main).load(_DOCUMENT)
    note = HandoffNote(notes.get(_key(project)))
    return note if note.age < max_age else None


def _key(project: Project) -> str:
    """The branch's full name: the store keeps the key "version" for itself."""
    return f"refs/heads/{project.branch}"
