"""Reading the log, for `log` and `stats`: lines, the filters that both take, and following."""

from __future__ import annotations

import os
import re
import time
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable, Iterator
from datetime import datetime
from typing import IO, Any

from common import fastjson, repository
from common.fields import Fields
from common.paths import is_within
from common.runtime import log
from hookbook.console import Console

STOPS = ("deny", "ask", "block")
_UNITS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604800}


class Outcome(Fields):
    recipe: str = ""
    ms: float = 0.0
    decision: str = ""
    rule: str = ""
    reason: str = ""
    message: str = ""
    gave: list[Any] = []
    error: str = ""

    @property
    def said_something(self) -> bool:
        return bool(self.decision or self.message or self.gave or self.error)


class Line(Fields):
    version: int = 0
    time: float = 0.0
    session: str = ""
    project: str = ""
    event: str = ""
    tool: str = ""
    details: dict[str, Any] = {}
    recipes: list[Any] = []

    @property
    def outcomes(self) -> list[Outcome]:
        return [Outcome(entry) for entry in self.recipes]


class Reader:
    """Each call of `lines` gives what is new, across rotations. `unreadable` counts the rest."""

    def __init__(self) -> None:
        self.unreadable = 0
        self._read_to: dict[tuple[int, bytes], int] = {}

    def lines(self) -> Iterator[Line]:
        for path in log.files():
            try:
                with open(path, "rb") as file:
                    yield from self._rest(file)
            except FileNotFoundError:  # rotated just now
                continue

    def _rest(self, file: IO[bytes]) -> Iterator[Line]:
        # A file keeps its number when it is renamed, but a later file may be given the same one.
        key = (os.fstat(file.fileno()).st_ino, file.read(40))
        position = file.seek(self._read_to.get(key, 0))
        for text in file:
            if not text.endswith(b"\n"):  # still being written
                break
            self._read_to[key] = position = position + len(text)
            line = _parse(text)
            if line.version == log.VERSION and 0 <= line.time < 1e11:
                yield line
            elif text.strip():
                self.unreadable += 1


def _parse(text: bytes) -> Line:
    """A writer that ran out of disk leaves half a line, to which the next one's is joined."""
    for start in (0, text.rfind(b'{"version":')):
        try:
            return Line(fastjson.loads(text[start:]))
        except (ValueError, RecursionError):
            continue
    return Line(None)


def add_filters(parser: ArgumentParser) -> None:
    parser.add_argument("--all-projects", action="store_true", help="not only this project")
    parser.add_argument("--session", metavar="ID", help="the start of a session's id, or 'latest'")
    parser.add_argument("--since", type=moment, metavar="WHEN", help="30m, 12h, 7d or 2025-03-01")
    parser.add_argument("--json", action="store_true", help="print JSON")


def moment(text: str) -> float:
    ago = re.fullmatch(r"(\d{1,9}(?:\.\d+)?) ?([smhdw])", text)
    try:
        if ago:
            return time.time() - float(ago[1]) * _UNITS[ago[2]]
        return datetime.fromisoformat(text.replace("Z", "+00:00")).timestamp()
    except (ValueError, OverflowError, OSError):
        forms = "30m, 12h, 7d, 2025-03-01 or 2025-03-01T14:30"
        raise ArgumentTypeError(f"{text!r} is no time: write it like {forms}") from None


def scope(args: Namespace, console: Console) -> Callable[[Line], bool]:
    """Whether a line passes those filters. This session's do, wherever its agent has gone."""
    session = console.session()[0] if args.session == "latest" else args.session or ""
    own = console.session()[0] if console.in_session else None
    here: dict[str, bool] = {}

    def passes(line: Line) -> bool:
        if line.project not in here:
            here[line.project] = is_within(line.project, console.project.root) or (
                repository.main_checkout(line.project) == console.project.main
            )
        in_place = args.all_projects or session or here[line.project] or line.session == own
        in_time = line.time >= (args.since or 0)
        return bool(in_place) and in_time and line.session.startswith(session)

    return passes
