"""The verdict on a tree as the agent left it, kept so that one run serves every event."""

from __future__ import annotations

import time

from common import state
from common.fields import Fields

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

VERSION = 1
_SESSION = "tests-session"


class Outcome(Fields):
    """Of one suite. `blocking` and `excused` are failing tests; `red` may come without names."""

    key: str = ""
    command: str = ""
    red: bool = False
    unverified: str = ""
    blocking: list[str] = []
    excused: list[str] = []
    no_baseline: bool = False
    ran: int = 0
    excerpt: str = ""
    log: str = ""

    def __init__(self, raw: object) -> None:
        super().__init__(raw)
        self.blocking, self.excused = _texts(self.blocking), _texts(self.excused)


class Verdict(Fields):
    """Of one session and tree. `token` is the change token that it holds for.

    `settled`: the agent has been let go. `suspicions` are signs of cheating, of which the agent has
    been asked about those in `questioned`. `notices` wait for an event that the person sees, and
    `told` are those that are not to be repeated.
    """

    token: str = ""
    prompt_id: str = ""
    time: float = 0.0
    settled: bool = False
    outcomes: list[Any] = []
    suspicions: list[str] = []
    questioned: list[str] = []
    notices: list[str] = []
    told: list[str] = []

    def __init__(self, session_id: str, root: str) -> None:
        self._store, self._name = state.session_store(session_id), f"tests-{state.safe_name(root)}"
        super().__init__(self._store.load(self._name, VERSION))
        self.outcomes = [Outcome(outcome) for outcome in self.outcomes]
        self.suspicions, self.questioned = _texts(self.suspicions), _texts(self.questioned)
        self.notices, self.told = _texts(self.notices), _texts(self.told)

    @property
    def red(self) -> list[Outcome]:
        return [outcome for outcome in self.outcomes if outcome.red]

    def tell(self, notice: str, once: bool = False) -> None:
        if notice not in self.notices and not (once and notice in self.told):
            self.notices.append(notice)
        if once and notice not in self.told:
            self.told.append(notice)

    def save(self) -> None:
        outcomes = [_document(outcome) for outcome in self.outcomes]
        try:
            self._store.save(self._name, {**_document(self), "outcomes": outcomes}, VERSION)
        except OSError:  # the record of changes has told the person that nothing can be stored
            pass


def session_began(session_id: str) -> float:
    """When the gate first saw this session."""
    store = state.session_store(session_id)
    began = store.load(_SESSION, VERSION).get("began")
    if not isinstance(began, float):
        began = time.time()
        try:
            store.save(_SESSION, {"began": began}, VERSION)
        except OSError:
            pass
    return began


def _document(fields: Fields) -> dict[str, object]:
    return {name: value for name, value in vars(fields).items() if name in vars(type(fields))}


def _texts(values: list[Any]) -> list[str]:
    return [value for value in values if isinstance(value, str)]
