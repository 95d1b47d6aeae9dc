"""Reading the log, and the filters that `log` and `stats` both take."""

from __future__ import annotations

import os
import re
import time
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Iterator
from datetime import datetime
from typing import IO, Any

from common import fastjson, repository
from common.fields import Fields
from common.paths import is_within
from common.runtime import log
from hookbook.console import Console

STOPS = ("deny", "ask", "block")
MAX_TIMESTAMP = 1e11  # a later one is damage, and cannot be formatted as a date
_IDENTIFYING_BYTES = 40  # of a file's start, which include its first timestamp
_SECONDS_BY_UNIT = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604800}


class RecipeOutcome(Fields):
    """What one recipe did about one event."""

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


class LogLine(Fields):
    """One event in the log."""

    version: int = 0
    time: float = 0.0
    session: str = ""
    project: str = ""
    event: str = ""
    tool: str = ""
    details: dict[str, Any] = {}
    recipes: list[Any] = []

    @property
    def outcomes(self) -> list[RecipeOutcome]:
        return [RecipeOutcome(entry) for entry in self.recipes]


class LogReader:
    """Reads the log's files, and can follow them across rotations."""

    def __init__(self) -> None:
        self.unreadable = 0  # how many lines were damaged, or of another version
        self._offsets: dict[tuple[int, bytes], int] = {}

    def lines(self) -> Iterator[LogLine]:
        """Yield the lines that no earlier call has, oldest first."""
        for path in log.files():
            try:
                with open(path, "rb") as file:
                    yield from self._new_lines(file)
            except FileNotFoundError:  # rotated just now
                continue

    def _new_lines(self, file: IO[bytes]) -> Iterator[LogLine]:
        # A file keeps its inode when it is renamed, but a later file may be given the same one.
        identity = (os.fstat(file.fileno()).st_ino, file.read(_IDENTIFYING_BYTES))
        offset = file.seek(self._offsets.get(identity, 0))
        for text in file:
            if not text.endswith(b"\n"):  # still being written
                break
            offset += len(text)
            self._offsets[identity] = offset
            line = _parse_line(text)
            if line.version == log.VERSION and 0 <= line.time < MAX_TIMESTAMP:
                yield line
            elif text.strip():
                self.unreadable += 1


def _parse_line(text: bytes) -> LogLine:
    """Parse the line, or else the last entry in it. What is unreadable has version 0.

    A writer that ran out of disk leaves half a line, and the next writer's is joined to it.
    """
    for start in (0, text.rfind(b'{"version":')):
        try:
            return LogLine(fastjson.loads(text[start:]))
        except (ValueError, RecursionError):
            continue
    return LogLine(None)


def add_filters(parser: ArgumentParser) -> None:
    """Declare the arguments that `LogScope` reads, and --json."""
    parser.add_argument("--all-projects", action="store_true", help="not only this project")
    parser.add_argument("--session", metavar="ID", help="the start of a session's id, or 'latest'")
    parser.add_argument(
        "--since", type=parse_time, metavar="WHEN", help="30m, 12h, 7d or 2025-03-01"
    )
    parser.add_argument("--json", action="store_true", help="print JSON")


def parse_time(text: str) -> float:
    """The timestamp of an ISO date, or of an age such as 12h."""
    age = re.fullmatch(r"(\d{1,9}(?:\.\d+)?) ?([smhdw])", text)
    if age:
        return time.time() - float(age[1]) * _SECONDS_BY_UNIT[age[2]]
    try:
        return datetime.fromisoformat(text.replace("Z", "+00:00")).timestamp()
    except (ValueError, OverflowError, OSError):
        forms = "30m, 12h, 7d, 2025-03-01 or 2025-03-01T14:30"
        raise ArgumentTypeError(f"{text!r} is no time: write it like {forms}") from None


class LogScope:
    """The projects, sessions and times that the arguments of `add_filters` select."""

    def __init__(self, args: Namespace, console: Console) -> None:
        self._console = console
        self._since: float = args.since or 0
        self._session_prefix: str = args.session or ""
        if args.session == "latest":
            self._session_prefix = console.session_id()
        self._any_project = bool(args.all_projects or self._session_prefix)
        self._own_session = console.session_id() if console.in_session else None
        self._is_this_project: dict[str, bool] = {}

    def includes(self, line: LogLine) -> bool:
        if line.time < self._since or not line.session.startswith(self._session_prefix):
            return False
        # The current session's lines count, whichever project its agent has gone to.
        return self._any_project or line.session == self._own_session or self._is_here(line.project)

    def _is_here(self, root: str) -> bool:
        """Whether a root is in this project, or is a worktree of the same repository."""
        if root not in self._is_this_project:
            project = self._console.project
            self._is_this_project[root] = (
                is_within(root, project.root) or repository.main_checkout(root) == project.main
            )
        return self._is_this_project[root]
