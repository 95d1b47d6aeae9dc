"""A session's log of steps: who changed which files from what to what."""

from __future__ import annotations

import os
import time
from itertools import takewhile

from common import fastjson, state
from recipes.engines.changes import locations
from recipes.engines.changes.versions import Version

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

VERSION = 1
ENDING = ".steps"
UNDO_SESSION = "hookbook-undo"

# Who made a step.
AGENT = "agent"
GIT = "git"  # the agent brought in content that it did not write: a stash, a patch, a copy
CHECKOUT = "checkout"  # the agent moved HEAD, and committed files followed
UNSURE = "unsure"  # a call was running, but there is no evidence that it made the change
PERSON = "person"
OTHER = "other"  # another session, or an undo, which has the same change in its own log
PROMPT = "prompt"
UNDO = "undo"
STAGED = "staged"  # no change of a file: content that only the index held has left it
IN_AGENTS_BATCH = (AGENT, GIT, CHECKOUT, UNSURE)


class Delta:
    """One file went from `before` to `after`.

    shared:   before, it held uncommitted work of the person's.
    guessed:  `before` is not the whole story, so going back to it may lose the only copy.
    """

    __slots__ = ("after", "before", "guessed", "path", "shared")

    def __init__(self, path: str, before: Version, after: Version) -> None:
        self.path = path
        self.before = before
        self.after = after
        self.shared = False
        self.guessed = False


class Step:
    """One author's changes between two snapshots. Those of one `batch` make a checkpoint."""

    def __init__(self, by: str, batch: str, label: str = "") -> None:
        self.by = by
        self.batch = batch
        self.label = label
        self.time = time.time()
        self.edits: list[Delta] = []
        #: For an undo, the checkpoints that it took back.
        self.undoes: list[str] = []
        #: The commit that was checked out before.
        self.head = ""
        #: {path: [the path and the blob id of the person's file that it was made from]}
        self.origins: dict[str, list[str]] = {}
        #: The files in which the call, without naming them, deleted or reverted the person's work.
        self.lost: list[str] = []
        #: What the call destroyed of which there is no copy, and the caps that were newly reached.
        self.uncopied: list[str] = []
        self.caps: list[str] = []
        #: A writing call was open, and the files are no program's ignored by-products.
        self.during_call = by in IN_AGENTS_BATCH
        #: More may have changed than `edits` lists.
        self.partial = False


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
        edits = [(e.path, str(e.before), str(e.after), e.shared, e.guessed) for e in step.edits]
        lines.append(fastjson.dumps({"version": VERSION, **vars(step), "edits": edits}))
    if lines:  # the first newline ends a line that a killed writer left open
        state.append(file, "\n".join(["", *lines, ""]).encode())


def read(file: str, mentioning: list[str] | None = None) -> list[Step]:
    """All steps, oldest first; or those whose line has one of some batch ids or paths."""
    return list(newest_first(file, mentioning))[::-1]


def read_back(file: str, is_too_old: Callable[[Step], bool]) -> list[Step]:
    """The steps after the last one that is too old, oldest first."""
    return list(takewhile(lambda step: not is_too_old(step), newest_first(file)))[::-1]


def newest_first(file: str, mentioning: list[str] | None = None) -> Iterator[Step]:
    """It parses only as far back as it is asked to. Damaged lines are skipped."""
    try:
        with open(file, "rb") as opened:
            lines = opened.read().split(b"\n")
    except OSError:
        return
    needles = [fastjson.dumps(text).encode() for text in mentioning or ()]
    for line in filter(None, reversed(lines)):
        is_wanted = mentioning is None or any(needle in line for needle in needles)
        if is_wanted and (step := parse(line)):
            yield step


def parse(line: bytes) -> Step | None:
    """None for a line that is damaged, or of another version."""
    try:
        stored = fastjson.loads(line)
        step = Step(str(stored["by"]), str(stored["batch"]))
        for key, default in vars(step).items():
            if key in stored and key != "edits":
                setattr(step, key, type(default)(stored[key]))
        for path, before, after, shared, guessed in stored["edits"]:
            edit = Delta(str(path), Version.parse(before), Version.parse(after))
            edit.shared = bool(shared)
            edit.guessed = bool(guessed)
            step.edits.append(edit)
    except (KeyError, RecursionError, TypeError, ValueError):
        return None
    return step if stored.get("version") == VERSION else None
