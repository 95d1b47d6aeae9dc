"""When each tool call ran, worked out from the marks that `calls` wrote."""

from __future__ import annotations

import os
import time

from common import fastjson
from common.fields import Fields
from recipes.engines.changes import locations
from recipes.engines.changes.snapshot import CLOCK_LAG
from recipes.engines.changes.steps import AGENT, UNSURE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

FOREVER = 1 << 80
_MS = 1_000_000
_SECOND = 1_000_000_000
_EDIT_TAKES = 5 * _SECOND
_LONGEST_WAIT = 1800 * _SECOND  # for the answer to a permission prompt
_REPORT_TAKES = 500 * _MS  # from a call's end to the hook that hears of it
_REPORT_MAY_TAKE = 2 * _SECOND


class Mark(Fields):
    mark: str = ""
    at: int = 0
    id: str = ""
    label: str = ""
    batch: str = ""
    roots: list[Any] = []
    edits: list[Any] = []
    held: dict[str, Any] = {}
    imports: bool = False
    moves: bool = False
    timeout_ms: int = 0
    took_ms: float = -1.0
    named: list[Any] = []
    listed: dict[str, Any] = {}


class Window:
    """One call. It surely ran from `start` to `end`, and may have from `earliest` to `latest`.

    A call with `edits` can change only those files. Any other can change whatever is in `roots`.
    """

    def __init__(self, mark: Mark) -> None:
        self.id, self.label, self.imports, self.held = mark.id, mark.label, mark.imports, mark.held
        self.batch, self.noted = mark.batch or mark.id, mark.at
        self.edits = set(map(str, mark.edits))
        self.roots = [root for root in mark.roots if isinstance(root, str) and os.path.isabs(root)]
        self.earliest = self.start = mark.at - CLOCK_LAG
        self.end = self.latest = FOREVER
        self.longest = mark.timeout_ms * _MS + _EDIT_TAKES
        self.named = set(map(str, mark.named))
        self.listed, self.moves = mark.listed, mark.moves
        self.waiting, self.ended, self.doubted = False, 0, FOREVER

    def verdict(self, file: str, when: int) -> str:
        """AGENT, UNSURE or nothing, for a change of this file at that time."""
        if self.edits and file not in self.edits:
            return ""
        coarse = 2 * _SECOND if when % _SECOND == 0 else 0  # FAT and HFS+ round times down
        if self.start - coarse <= when <= self.end and not self.waiting:
            return AGENT
        if not self.earliest <= when <= self.latest:
            return ""
        return AGENT if self.ended and when <= self.end and file in self.named else UNSURE

    def gone_by(self, file: str) -> int:
        """A time before the call, if the file was missing already then."""
        folder, name = os.path.split(file)
        while folder not in self.listed and name:
            folder, name = os.path.split(folder)
        names = self.listed.get(folder)
        return self.earliest - 1 if isinstance(names, list) and name not in names else FOREVER

    def cut_at(self, when: int) -> None:
        """After this, the call may have been running or not."""
        self.end = min(self.end, when)

    def close_at(self, when: int) -> None:
        self.end, self.latest = min(self.end, when), min(self.latest, when)

    def abandon(self) -> None:
        """Its end was never reported. An edit is done at once; of a command nothing is sure."""
        if self.latest == FOREVER:
            self.cut_at(self.start + self.longest if self.edits else self.ended)

    def give_up(self) -> None:
        """Its agent has gone on without it, so it was over when it was first doubted."""
        self.abandon()
        self.close_at(self.doubted)

    def refuse(self) -> None:
        """If the person was being asked about it, it never ran."""
        if self.waiting:
            self.close_at(0)

    def is_overdue(self) -> bool:
        return time.time_ns() > self.start + self.longest

    def is_long_dead(self) -> bool:
        return time.time_ns() > self.start + self.longest + _LONGEST_WAIT


def read(file: str) -> list[Window]:
    """One agent's calls. A "doubt" is an interruption or a prompt, which may have ended them."""
    found: dict[str, Window] = {}
    for mark in _marks(file):
        if mark.mark == "start":
            found.setdefault(mark.id, Window(mark))
        elif mark.mark == "doubt":
            for window in found.values():
                window.doubted = min(window.doubted, mark.at)
        elif mark.mark == "wait":
            _wait(list(found.values()), mark)
        elif mark.mark == "end" and mark.id in found:
            _end(found[mark.id], mark)
    return list(found.values())


def _wait(windows: list[Window], mark: Mark) -> None:
    """The agent's earlier calls are over. A hook may have rewritten the one that is asked about."""
    pending = [w for w in windows if mark.label and w.end == FOREVER and not w.ended]
    asked = [window for window in pending if window.label == mark.label] or pending
    for window in windows:
        if window in asked[-1:]:
            window.waiting = True
        else:
            window.close_at(mark.at)


def _end(window: Window, mark: Mark) -> None:
    """The window stays open: what other hooks now do to the call's files is the call's doing."""
    window.ended = mark.at
    window.named.update(map(str, mark.named))
    if window.waiting and mark.took_ms >= 0:
        began = mark.at - int(mark.took_ms * _MS)
        window.earliest = max(window.start, began - _REPORT_MAY_TAKE)
        window.start = max(window.start, began - _REPORT_TAKES)
        window.waiting = False


def _marks(file: str) -> list[Mark]:
    try:
        with open(file, "rb") as opened:
            lines = opened.read().split(b"\n")
    except OSError:
        return []
    marks = []
    for line in filter(None, lines):
        try:
            marks.append(Mark(fastjson.loads(line)))
        except (ValueError, RecursionError):
            continue
    return marks


def as_one_batch(windows: list[Window]) -> list[Window]:
    for window in windows:
        window.batch = windows[0].batch
    return windows


def of_others(session_id: str, own_file: str = "") -> dict[str, list[Window]]:
    """The calls of agents whose batches have not ended, by their file. They may have died."""
    folder = locations.calls_folder(session_id)
    found = {}
    for name in os.listdir(folder) if os.path.isdir(folder) else []:
        file = os.path.join(folder, name)
        if file != own_file:
            windows = read(file)
            for window in windows:
                window.cut_at(window.doubted)
                if window.is_overdue():
                    window.abandon()
            found[file] = as_one_batch(windows)
    return found
