"""The summaries that a session's compactions wrote, a file each."""

from __future__ import annotations

import os
import time

from common import state
from common.credentials import mask
from common.fields import Fields
from common.text import clip

VERSION = 1
MAX_SUMMARIES = 100
MAX_CHARACTERS = 200_000
_MASKING_MARGIN = 20_000  # masked along with the text, so that no secret is cut before it is found
_PREFIX = "summary-"


class ArchivedSummary(Fields):
    """One compaction's summary. `agent` is empty for the main conversation."""

    time: str = ""
    trigger: str = ""
    agent: str = ""
    text: str = ""


def add(session_id: str, text: str, trigger: str, agent: str) -> None:
    """Store a summary, masked, and drop the oldest. Raises OSError if it cannot be written."""
    store = state.session_store(session_id)
    document = {
        "time": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()),
        "trigger": trigger,
        "agent": agent,
        "text": clip(mask(text[: MAX_CHARACTERS + _MASKING_MARGIN]), MAX_CHARACTERS),
    }
    store.save(f"{_PREFIX}{time.time_ns()}-{os.getpid()}", document, VERSION)
    for name in _names(store)[:-MAX_SUMMARIES]:
        store.delete(name)


def summaries(session_id: str) -> list[ArchivedSummary]:
    """The session's summaries, oldest first."""
    store = state.session_store(session_id)
    found = [ArchivedSummary(store.load(name, VERSION)) for name in _names(store)]
    return [summary for summary in found if summary.text]


def _names(store: state.Store) -> list[str]:
    try:
        files = os.listdir(store.path())
    except OSError:
        return []
    return sorted(file.removesuffix(".json") for file in files if file.startswith(_PREFIX))
