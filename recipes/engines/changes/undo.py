"""Carrying out a plan, so that a kill at any moment loses nothing.

First every file that will change is copied, and the undo is logged as a checkpoint of its own.
Only then are files replaced, each in one rename. Running the same undo again finishes it.
"""

from __future__ import annotations

import contextlib
import os
import stat

from recipes.engines.changes import locations, steps
from recipes.engines.changes.snapshot import lock
from recipes.engines.changes.steps import UNDO, UNDO_SESSION, Delta, Step
from recipes.engines.changes.undo_plan import Move, Plan, stamp
from recipes.engines.changes.versions import ABSENT, IN_GIT, Copies, Tree, checkout_mode

_DRAFT = ".hookbook-undo.tmp"
_JUST_CHANGED = "it changed just now"


def carry_out(plan: Plan, label: str, undoes: list[str]) -> str:
    """Gives the undo's own batch. What turns out not to be possible moves to `plan.left`.

    Raises OSError only before any file has changed.
    """
    log = steps.file_of(plan.root, UNDO_SESSION)
    step = Step(UNDO, os.urandom(8).hex(), label)
    planned = len(plan.moves)
    with lock(plan.root):
        for move in plan.moves:
            _keep_present(plan, move)
        plan.moves = [move for move in plan.moves if move.path not in plan.left]
        step.edits = [Delta(move.path, move.now, move.then) for move in plan.moves]
        steps.append(log, [step])
        # Removals make way for the rest, and attributes say how the rest is to be written.
        removals = [move for move in plan.moves if move.then is ABSENT]
        writes = [move for move in plan.moves if move.then is not ABSENT]
        attributes = [move for move in writes if _is_attributes(move)]
        others = [move for move in writes if not _is_attributes(move)]
        for group in (removals, attributes, others):
            plan.contents.expect((move.path, move.then) for move in group)
            for move in group:
                try:
                    _make(plan, move)
                except OSError as error:
                    plan.left[move.path] = error.strerror or str(error)
        plan.moves = [move for move in plan.moves if move.path not in plan.left]
    if len(plan.moves) == planned:
        finished = Step(UNDO, step.batch)
        finished.undoes = undoes
        with contextlib.suppress(OSError):  # the next undo sees the files anyway
            steps.append(log, [finished])
    return step.batch


def _is_attributes(move: Move) -> bool:
    return move.path.rpartition("/")[2] == ".gitattributes"


def _keep_present(plan: Plan, move: Move) -> None:
    """Raises OSError if the store cannot take the copy, before any file has changed."""
    if move.now is ABSENT:
        return
    info = plan.tree.stat(move.path)
    data = plan.tree.read(move.path, info, plan.largest) if info else None
    copies = Copies(plan.root)
    if data is None or copies.keep(data, move.now.mode).name != move.now.name:
        plan.left[move.path] = _JUST_CHANGED


def _make(plan: Plan, move: Move) -> None:
    file = locations.absolute(plan.root, move.path)
    data = b"" if move.then is ABSENT else plan.contents.read(move.path, move.then)
    if data is None:
        raise OSError("what it held could not be read")
    if stamp(Tree(plan.root).stat(move.path)) != move.stamp:
        raise OSError(_JUST_CHANGED)
    if move.then is ABSENT:
        os.unlink(file)
        _remove_emptied(plan.root, os.path.dirname(file))
        return
    _make_folders(os.path.dirname(file))
    if os.path.isdir(file) and not os.path.islink(file):
        for folder, _, _ in os.walk(file, topdown=False):
            os.rmdir(folder)  # which refuses one that holds anything
    draft = os.path.join(os.path.dirname(file), _DRAFT)
    if os.path.lexists(draft):
        os.unlink(draft)
    try:
        if move.then.is_link:
            os.symlink(os.fsdecode(data), draft)
        else:
            with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as out:
                out.write(data)
        _copy_owner(file if move.now is not ABSENT else os.path.dirname(file), draft)
        if not move.then.is_link:
            os.chmod(draft, _mode(move))
        os.replace(draft, file)
    finally:
        if os.path.lexists(draft):
            os.unlink(draft)


def _mode(move: Move) -> int:
    if move.then.source != IN_GIT:
        return stat.S_IMODE(move.then.mode)
    if move.now is not ABSENT and move.now.same_mode(move.then):
        return stat.S_IMODE(move.now.mode)
    return checkout_mode(executable=bool(move.then.mode & stat.S_IXUSR))


def _make_folders(folder: str) -> None:
    if not os.path.lexists(folder):
        _make_folders(os.path.dirname(folder))
        os.mkdir(folder)
        _copy_owner(os.path.dirname(folder), folder)
    if os.path.realpath(folder) != folder:
        raise OSError(f"{os.path.basename(folder)} is no longer a folder")


def _copy_owner(model: str, new: str) -> None:
    """As far as this user may: root in a container must not take the person's files over."""
    info = os.lstat(model)
    if hasattr(os, "lchown"):
        with contextlib.suppress(OSError):
            os.lchown(new, info.st_uid, info.st_gid)


def _remove_emptied(root: str, folder: str) -> None:
    try:
        while folder not in (root, os.getcwd()):
            os.rmdir(folder)
            folder = os.path.dirname(folder)
    except OSError:  # something else is in it
        pass
