"""A project's checkpoints: every session's steps, grouped by batch."""

from __future__ import annotations

import os

from common import state
from recipes.engines.changes import steps
from recipes.engines.changes.steps import AGENT, IN_AGENTS_BATCH, PROMPT, UNDO, Delta, Step

ID_LENGTH = 6
#: The kind of checkpoint inside a batch, before a call that changes one of its files again.
CALL = "call"


class Checkpoint:
    """The moment before some steps.

    `kind` is AGENT, CALL, PROMPT, UNDO, PERSON or STAGED. A prompt's steps are those of its turn.
    """

    def __init__(self, session: str, first: Step, name: str) -> None:
        self.session = session
        self.time = first.time
        self.label = first.label
        self.id = id_of(session, name)
        self.kind = AGENT if first.by in IN_AGENTS_BATCH else first.by
        self.steps: list[Step] = []
        self.undone = False

    def add(self, step: Step) -> None:
        if self.kind != PROMPT and step.label and all(s.label != step.label for s in self.steps):
            self.label = f"{self.label}; {step.label}" if self.steps else step.label
        self.steps.append(step)

    @property
    def edits(self) -> list[Delta]:
        return [edit for step in self.steps for edit in step.edits]

    @property
    def paths(self) -> list[str]:
        return sorted({edit.path for edit in self.edits})

    @property
    def unsure_paths(self) -> set[str]:
        return {edit.path for step in self.steps if step.by == steps.UNSURE for edit in step.edits}


def id_of(session: str, batch: str) -> str:
    return state.digest(ascii((session, batch)).encode())[:ID_LENGTH]


def load(root: str) -> list[Checkpoint]:
    """Those with changes, oldest first."""
    found = [checkpoint for log in steps.files(root) for checkpoint in _of_session(log)]
    found.sort(key=lambda checkpoint: checkpoint.time)
    undone: set[str] = set()
    for checkpoint in reversed(found):
        checkpoint.undone = checkpoint.id in undone
        if checkpoint.kind == UNDO and not checkpoint.undone:
            undone.update(name for step in checkpoint.steps for name in step.undoes)
    return [checkpoint for checkpoint in found if checkpoint.edits]


def _of_session(log: str) -> list[Checkpoint]:
    session = os.path.basename(log).removesuffix(steps.ENDING)
    batches: dict[str, list[Checkpoint]] = {}  # each batch's own, and then those inside it
    turn = None
    for step in filter(lambda step: step.by != steps.OTHER, steps.read(log)):
        group = batches.setdefault(step.batch, [Checkpoint(session, step, step.batch)])
        if not {edit.path for edit in step.edits}.isdisjoint(group[0].paths):
            group.append(Checkpoint(session, step, f"{step.batch} {len(group)}"))
            group[-1].kind = CALL
        for checkpoint in group:
            checkpoint.add(step)
        if step.by == PROMPT:
            turn = group[0]
        elif turn and step.by in IN_AGENTS_BATCH:
            turn.add(step)
    return [checkpoint for group in batches.values() for checkpoint in group]


def from_then_on(checkpoints: list[Checkpoint], chosen: Checkpoint) -> list[Checkpoint]:
    """What going back to a checkpoint takes back: it, and its session's later ones of its kind."""
    if chosen.kind not in (AGENT, CALL, PROMPT, UNDO):
        return [chosen]
    kinds = (UNDO,) if chosen.kind == UNDO else (AGENT, CALL, PROMPT)
    later = checkpoints[checkpoints.index(chosen) :]
    return [one for one in later if one.session == chosen.session and one.kind in kinds]
