"""What a session last knew of each settings file, and the news that the person has yet to see."""

from __future__ import annotations

import os
import time

from common import jsonfile
from common.fields import Fields
from recipes.engines.client import settings
from recipes.engines.client.settings import Protections

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from common.project import Project
    from common.state import Store

_NAME = "settings"
_SETTLED_SECONDS = 15  # the client reports an edit within a few
_MAX_NEWS = 10


class _Known(Fields):
    """What is in force, which an invalid or blocked file is not, and the file as last seen."""

    protections: dict[str, Any] = {}
    stamp: list[Any] = []
    said: str = ""


class Watch:
    """Within `with`, the session's record. Raises OSError where it cannot be stored."""

    def __init__(self, session: Store) -> None:
        self._session, self._lock = session, session.lock(_NAME, timeout=2)

    def __enter__(self) -> Watch:
        self._lock.__enter__()
        self._loaded = self._session.load(_NAME)
        self._record = dict(self._loaded)
        return self

    def __exit__(self, *exception: object) -> None:
        try:
            if self._record != self._loaded:
                self._session.save(_NAME, self._record)
        finally:
            self._lock.__exit__()

    def catch_up(self, project: Project, afresh: bool = False) -> None:
        """Take in files not seen yet, and the client's own edits, for which it fires no event."""
        for path in settings.files(project):
            known, stamp = _Known(self._record.get(path)), _stamp(path)
            settled = bool(stamp) and time.time() - stamp[0] > _SETTLED_SECONDS
            unreported = stamp != known.stamp and settled
            if afresh or not known.raw or unreported:
                try:
                    self.accept(path, settings.read(path))
                except jsonfile.BadFile:
                    self._record[path] = {**known.raw, "stamp": stamp}

    def before(self, path: str) -> Protections | None:
        protections = _Known(self._record.get(path)).protections
        return Protections(protections) if protections else None

    def accept(self, path: str, protections: Protections) -> None:
        self._record[path] = {"protections": protections.raw, "stamp": _stamp(path)}

    def hold(self, path: str, line: str) -> bool:
        """Keep what was known. False if this very line was the last thing said about the file."""
        known = _Known(self._record.get(path))
        self._record[path] = {**known.raw, "stamp": _stamp(path), "said": line}
        return known.said != line

    def add_news(self, path: str, line: str, passing: bool) -> None:
        """`passing` news, such as a syntax error, is dropped by `withdraw`."""
        self._record["news"] = [*self._news(), [path if passing else "", line]][-_MAX_NEWS:]

    def withdraw(self, path: str) -> None:
        self._record["news"] = [item for item in self._news() if item[0] != path]

    def take_news(self) -> list[str]:
        news = self._news()
        self._record.pop("news", None)
        return [str(line) for _, line in news]

    def _news(self) -> list[list[Any]]:
        news = self._record.get("news")
        listed = news if isinstance(news, list) else []
        return [item for item in listed if isinstance(item, list) and len(item) == 2]


def _stamp(path: str) -> list[float]:
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return []
    return [status.st_ctime, status.st_size]
