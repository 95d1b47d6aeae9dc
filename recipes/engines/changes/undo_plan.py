"""What taking back some steps would do to the files as they are now."""

from __future__ import annotations

import os

from common.file_tree import FileTree
from recipes.engines.changes.contents import Contents
from recipes.engines.changes.limits import MB, Limits
from recipes.engines.changes.steps import CHECKOUT, UNSURE, Delta, Step
from recipes.engines.changes.versions import ABSENT, COPIED, UNCOPIED, Version, blob_id

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

MAX_REPLACED_BYTES = 100 * MB
# Why a file is left as it is.
CHANGED_SINCE = "it was changed afterwards, not by this session's agent"
MAYBE_YOURS = "the change may be yours"
ONLY_ONE = "it may be your only copy of this work"
NO_COPY = "there is no copy of what it held"
FORCEABLE = (CHANGED_SINCE, MAYBE_YOURS, ONLY_ONE)


class Move:
    """One file goes from `now` to `then`."""

    def __init__(self, path: str, now: Version, then: Version, stamp: str) -> None:
        self.path = path
        self.now = now
        self.then = then
        self.stamp = stamp
        #: It goes back only as far as somebody else's last change.
        self.partly = False

    @property
    def verb(self) -> str:
        if self.then is ABSENT:
            return "remove"
        return "recreate" if self.now is ABSENT else "restore"


class Plan:
    """`left` has the reason for each file that stays as it is. Making a plan changes nothing.

    `paths` limits it to some files and folders. `force` goes back through others' changes too.
    Files that only followed HEAD are no part of it: to change them would dirty a clean tree.
    """

    def __init__(
        self,
        root: str,
        steps: list[Step],
        limits: Limits,
        trusts: Callable[[str], bool],
        paths: list[str],
        force: bool,
    ) -> None:
        self.root = root
        self.limits = limits
        self.largest = max(limits.file_bytes, MAX_REPLACED_BYTES)
        self.tree = FileTree(root)
        self.contents = Contents(root, trusts)
        self.moves: list[Move] = []
        self.left: dict[str, str] = {}
        self._force = force
        self._histories: dict[str, list[tuple[Step, Delta]]] = {}
        for step in sorted(dict.fromkeys(steps), key=lambda step: step.time):
            for edit in step.edits if step.by != CHECKOUT else ():
                if not is_safe_path(edit.path):
                    self.left[edit.path] = "it is not a file of the project"
                elif is_chosen(edit.path, paths):
                    self._histories.setdefault(edit.path, []).append((step, edit))
        edits = [edit for history in self._histories.values() for _, edit in history]
        self.contents.expect((e.path, version) for e in edits for version in (e.before, e.after))
        for path, info in self.tree.stat_all(sorted(self._histories)).items():
            self._plan_file(path, info)
        self._drop_blocked()
        while not force and self._drop_last_copies():
            self._drop_blocked()

    def _plan_file(self, path: str, info: os.stat_result | None) -> None:
        now = self._present(path) if info else ABSENT
        first = self._histories[path][0][1].before
        then = first if self._force else self._earliest_sure(path, now, info)
        is_complete = then is first or self.contents.same(path, then, first)
        is_too_large = then is ABSENT and info is not None and info.st_size > self.limits.file_bytes
        if self.contents.same(path, now, then) or then is now:
            if not is_complete:
                self.left[path] = doubt_about(*self._histories[path][-1]) or CHANGED_SINCE
        elif then is not ABSENT and not self.contents.has(path, then):
            self.left[path] = NO_COPY
        elif is_too_large or now.source == UNCOPIED:
            self.left[path] = "no copy of it can be kept, so it would be lost"
        else:
            self.moves.append(Move(path, now, then, stamp(info)))
            self.moves[-1].partly = not is_complete

    def _earliest_sure(self, path: str, now: Version, info: os.stat_result | None) -> Version:
        """How far back the file can go through changes that are surely the agent's."""
        then = now
        for step, edit in reversed(self._histories[path]):
            if edit.after.source == UNCOPIED and info and then is now:
                is_as_left = edit.after.matches(Version.uncopied(info))
            else:
                is_as_left = self.contents.same(path, edit.after, then)
            if is_as_left and not doubt_about(step, edit):
                then = edit.before
        return then

    def _present(self, path: str) -> Version:
        info = self.tree.stat(path)
        if info is None:
            return ABSENT
        data = self.tree.read(path, info, self.largest)
        return (
            Version.uncopied(info) if data is None else Version(COPIED, info.st_mode, blob_id(data))
        )

    def _drop_blocked(self) -> None:
        """Leave what lies below a file or a link, which could lead out of the project."""
        going = {move.path for move in self.moves if move.then is ABSENT}
        for move in self.moves:
            folder = move.path
            while folder := folder.rpartition("/")[0]:
                if folder not in going and self.tree.stat(folder):
                    self.left[move.path] = f"{folder} is no longer a folder"
        self.moves = [move for move in self.moves if move.path not in self.left]

    def _drop_last_copies(self) -> bool:
        """Leave what was made from the person's work, unless that work is, or comes, back."""
        count = len(self.left)
        for path, history in self._histories.items():
            origins = [step.origins[path] for step, _ in history if path in step.origins]
            if not all(self._keeps(*origin) for origin in origins):
                self.left.setdefault(path, ONLY_ONE)
        return len(self.left) > count

    def _keeps(self, path: str, name: str) -> bool:
        """Whether the file goes back to or through that content, or still has it."""
        history = self._histories.get(path, ())
        if path not in self.left and any(name == edit.before.name for _, edit in history):
            return True
        return self._present(path).name == name


def stamp(info: os.stat_result | None) -> str:
    """Without the status time, which moves when another name of a hard-linked file is replaced."""
    return f"{info.st_size} {info.st_mtime_ns} {info.st_ino}" if info else ""


def doubt_about(step: Step, edit: Delta) -> str:
    """Why a change is not taken back without `--force`; or nothing."""
    if step.by == UNSURE:
        return MAYBE_YOURS
    return ONLY_ONE if edit.guessed and edit.after is not ABSENT else ""


def is_chosen(path: str, paths: list[str]) -> bool:
    return not paths or any(f"{path}/".startswith(f"{one}/") or not one for one in paths)


def is_safe_path(path: str) -> bool:
    """A log can be damaged. A file outside the project is logged by its absolute path."""
    names = os.path.splitdrive(path)[1].lower().replace(os.sep, "/").removeprefix("/").split("/")
    return "\0" not in path and {"", ".", "..", ".git"}.isdisjoint(names)
