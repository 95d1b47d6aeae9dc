"""A session's log of steps: who changed which files from what to what."""

from __future__ import annotations

import os
import time

from common import fastjson, state
from recipes.engines.changes import locations
from recipes.engines.changes.versions import Version

VERSION = 1
ENDING = ".steps"
# Who made a step. GIT is a command of the agent's that brought in what the agent did not write.
# UNSURE is a call whose start or end is not known. OTHER is another session, or an undo.
AGENT, GIT, UNSURE, PERSON, OTHER = "agent", "git", "unsure", "person", "other"
PROMPT, UNDO = "prompt", "undo"
AGENTS_DOING = (AGENT, GIT, UNSURE)
UNDO_SESSION = "hookbook-undo"


class Edit:
    """`shared`: the file held the person's uncommitted work. `guessed`: `before` is not the whole
    story, since there was no earlier look, or the file was moved in from outside the record."""

    __slots__ = ("after", "before", "guessed", "path", "shared")

    def __init__(
        self,
        path: str,
        before: Version,
        after: Version,
        shared: bool = False,
        guessed: bool = False,
    ) -> None:
        self.path, self.before, self.after = path, before, after
        self.shared, self.guessed = shared, guessed


class Step:
    """Steps with the same `batch` make one checkpoint. `undoes` names those that an undo ended."""

    def __init__(self, by: str, batch: str, label: str = "") -> None:
        self.by, self.batch, self.label, self.time = by, batch, label, time.time()
        self.edits: list[Edit] = []
        self.undoes: list[str] = []


def file_of(root: str, session_id: str) -> str:
    name = locations.session_name(session_id) + ENDING
    return os.path.join(locations.project_folder(root), "sessions", name)


def files(root: str) -> list[str]:
    """The logs of all sessions."""
    folder = os.path.dirname(file_of(root, UNDO_SESSION))
    names = os.listdir(folder) if os.path.isdir(folder) else []
    return [os.path.join(folder, name) for name in sorted(names) if name.endswith(ENDING)]


def append(file: str, steps: list[Step]) -> None:
    lines = []
    for step in steps:
        edits = [[e.path, str(e.before), str(e.after), e.shared, e.guessed] for e in step.edits]
        lines.append(fastjson.dumps({"version": VERSION, **vars(step), "edits": edits}))
    if lines:  # the first newline ends a line that a killed writer left open
        state.append(file, "\n".join(["", *lines, ""]).encode())


def read(file: str, batches: list[str] | None = None) -> list[Step]:
    """Oldest first. A line that is damaged, or of another version, is passed over."""
    try:
        with open(file, "rb") as opened:
            lines = opened.read().split(b"\n")
    except OSError:
        return []
    if batches is not None:
        needles = [b'"batch":' + fastjson.dumps(batch).encode() for batch in batches]
        lines = [line for line in lines if any(needle in line[:800] for needle in needles)]
    return [step for step in map(_parse, filter(None, lines)) if step]


def _parse(line: bytes) -> Step | None:
    try:
        stored = fastjson.loads(line)
        step = Step(str(stored["by"]), str(stored["batch"]), str(stored["label"]))
        step.time, step.undoes = float(stored["time"]), list(map(str, stored["undoes"]))
        for path, before, after, shared, guessed in stored["edits"]:
            versions = Version.parse(before), Version.parse(after)
            step.edits.append(Edit(str(path), *versions, bool(shared), bool(guessed)))
    except (KeyError, RecursionError, TypeError, ValueError):
        return None
    return step if stored.get("version") == VERSION else None


def time_of(line: bytes) -> float:
    step = _parse(line)
    return step.time if step else 0
