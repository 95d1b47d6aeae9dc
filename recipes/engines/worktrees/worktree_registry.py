"""What Hookbook stores about a repository's worktrees: how each was made, and its ports."""

from __future__ import annotations

import os
import time

from common import state
from common.fields import Fields
from common.process import client_pid

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

OFFSET_VARIABLE = "HOOKBOOK_PORT_OFFSET"
_WORKTREES = "worktrees"  # the name of a document, and of the lock for both
_PORTS = "ports"


class WorktreeRecord(Fields):
    """A worktree that Hookbook made; any other has no `name`. The names are a stored format."""

    name: str = ""
    branch: str = ""  # only if Hookbook made the branch too
    unfilled: bool = False  # its files are not checked out yet
    ready: bool = False  # the setup command has passed
    problem: str = ""  # how the setup command failed
    source: str = ""  # the checkout that ignored files were copied from
    copied: dict[str, Any] = {}  # the digest of each of those files
    built: dict[str, Any] = {}  # the digest of each ignored file that the setup command wrote
    held: float = 0.0  # since when it is being made, or a subagent has worked in it
    holder: int = 0  # the process id of the client that holds it


def held_by_client() -> dict[str, Any]:
    """The fields that say that this hook's client is at work in a worktree."""
    return {"held": time.time(), "holder": client_pid()}


NOT_HELD = {"held": 0, "holder": 0}


class WorktreeRegistry:
    """The records of one repository, by each worktree's real path.

    No OSError gets out: without records worktrees still work, and removal only keeps more.
    """

    def __init__(self, main: str) -> None:
        self.main = main
        self.store = state.project_store(main)

    def all(self) -> dict[str, WorktreeRecord]:
        return {path: WorktreeRecord(raw) for path, raw in self.store.load(_WORKTREES).items()}

    def get(self, path: str) -> WorktreeRecord:
        """The worktree's record, which is empty if there is none."""
        return WorktreeRecord(self.store.load(_WORKTREES).get(path))

    def update(self, path: str, **fields: Any) -> None:
        """Change some fields of a record, and drop the records of folders that are gone."""
        try:
            with self.store.lock(_WORKTREES):
                records = {
                    folder: record.raw
                    for folder, record in self.all().items()
                    if os.path.isdir(folder)
                }
                records[path] = {**records.get(path, {}), **fields}
                self.store.save(_WORKTREES, records)
        except OSError:
            pass

    def forget(self, path: str) -> None:
        """Drop a worktree's record, and free its port slot."""
        try:
            with self.store.lock(_WORKTREES):
                for name in (_WORKTREES, _PORTS):
                    document = self.store.load(name)
                    if document.pop(path, None) is not None:
                        self.store.save(name, document)
        except OSError:
            pass

    def port_slots(self) -> dict[str, int]:
        """The slot of each worktree that has one. Its port offset is that times the step."""
        return {path: slot for path, slot in self.store.load(_PORTS).items() if type(slot) is int}

    def port_variables(self, path: str, ports: Mapping[str, int], step: int) -> dict[str, str]:
        """The variables for a checkout's commands: its offset, and each port plus the offset."""
        if not step:
            return {}
        slot = self._claim_port_slot(path)
        if slot is None:
            return {}
        offset = slot * step
        variables = {name: str(port + offset) for name, port in ports.items()}
        variables[OFFSET_VARIABLE] = str(offset)
        return variables

    def _claim_port_slot(self, path: str) -> int | None:
        """The worktree's slot: the lowest free one at first, then the same until it is removed.

        The main checkout has 0. None if a new slot cannot be stored.
        """
        if path == self.main:
            return 0
        slot = self.port_slots().get(path)
        if slot is not None:
            return slot
        try:
            with self.store.lock(_WORKTREES):
                stored = self.port_slots()
                slots = {folder: stored[folder] for folder in stored if os.path.isdir(folder)}
                slots.setdefault(path, _lowest_free_slot(set(slots.values())))
                self.store.save(_PORTS, slots)
        except OSError:
            return None
        return slots[path]


def _lowest_free_slot(taken: set[int]) -> int:
    slot = 1
    while slot in taken:
        slot += 1
    return slot
