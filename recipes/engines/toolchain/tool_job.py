"""One round of formatting or linting in one checkout, and the errors that its tools can raise."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from common import globs, state
from common.config import Config
from common.paths import slashed

if TYPE_CHECKING:
    from recipes.engines.toolchain.locate import VariableLoader

_CACHE = "tool-evidence"
_MAX_CACHED = 500


class ToolError(Exception):
    """A tool could not do its work. The text is for the person.

    `key` names the tool and the kind of error, so that a session hears of each only once.
    """

    kind = ""

    def __init__(self, tool_name: str, text: str) -> None:
        super().__init__(text)
        self.key = f"{self.kind} {tool_name}"


class ToolMissingError(ToolError):
    """The tool is not installed."""

    kind = "missing"


class ToolFailedError(ToolError):
    """The tool could not start, or failed for a reason other than the code that it was given."""

    kind = "failed"


class ToolTimeoutError(ToolError):
    """The tool did not finish before the deadline."""

    kind = "slow"


class ToolJob:
    """What the tool calls in one checkout share: the config, the deadline and the notices.

    The deadline is `seconds` after `started`, a time on the monotonic clock that defaults to now.
    """

    def __init__(
        self,
        config: Config,
        seconds: float = 0,
        load_variables: VariableLoader = lambda config, folder: {},
        started: float | None = None,
    ) -> None:
        self.config = config
        self.project = config.project
        self.root = config.project.root
        self.seconds = seconds
        self.deadline = (started or time.monotonic()) + seconds
        self.load_variables = load_variables
        self.notices: dict[str, str] = {}  # for the person, by a key that tells repeats
        self.files_over_limit = 0
        self._cache: dict[str, Any] | None = None

    def relative(self, path: str) -> str:
        """A path from the top of the checkout, with `/`."""
        return slashed(os.path.relpath(path, self.root))

    def report(self, error: ToolError) -> None:
        """Turn an error into a notice, unless there is one of its kind for that tool."""
        self.notices.setdefault(error.key, str(error))

    def commands_for(self, path: str, commands: Mapping[str, str]) -> list[str]:
        """Of an option's `{glob: command}`, the commands whose glob covers the file."""
        return [
            command
            for glob, command in commands.items()
            if globs.covers(glob, path, [self.root], by_type=True)
        ]

    def cached(self, key: object, compute: Callable[[], list[Any]]) -> list[Any]:
        """What `compute` gives, from the project's cache if it is there.

        `key` must hold all that the result depends on, and the result must survive JSON.
        """
        store = state.cache_store(self.root)
        if self._cache is None:
            self._cache = store.load(_CACHE)
        name = state.digest(ascii(key).encode())
        if not isinstance(self._cache.get(name), list):
            self._cache[name] = compute()
            newest = list(self._cache.items())[-_MAX_CACHED:]
            with suppress(OSError):  # then it is computed again
                store.save(_CACHE, dict(newest))
        return list(self._cache[name])
