"""Second thoughts on what a look has found: what git brought in, and whose work a file holds."""

from __future__ import annotations

import os

from recipes.engines.changes.snapshot import AGENTS, CLEAN, PERSONS, covers
from recipes.engines.changes.steps import AGENT, GIT, Edit
from recipes.engines.changes.versions import ABSENT, UNKNOWN, blob_id

TYPE_CHECKING = False
if TYPE_CHECKING:
    from recipes.engines.changes.authors import Authors
    from recipes.engines.changes.call_times import Window
    from recipes.engines.changes.snapshot import Seen
    from recipes.engines.changes.survey import Survey


class Finding:
    """An edit, who made it, and in which call. `carried`: its content is older than the edit."""

    def __init__(self, edit: Edit, by: str, call: Window | None, carried: bool = False) -> None:
        self.edit, self.by, self.call, self.carried = edit, by, call, carried

    @property
    def by_command(self) -> bool:
        return self.call is not None and not self.call.edits


def credit_git(
    found: list[Finding], survey: Survey, authors: Authors, importing: bool
) -> list[Finding]:
    """Of the agent's changes, mark those that a checkout, pull, merge or stash brought in.

    `importing` says that such a command was among the calls.
    """
    last = {finding.edit.path: finding for finding in found}
    suspects = [
        path
        for path, finding in last.items()
        if finding.by == AGENT and finding.by_command and path in survey.dirty
        if finding.edit.after is not ABSENT and not finding.edit.after.is_link
    ]
    imported = survey.unmerged.intersection(suspects)
    imported |= authors.known_to_git(suspects) if importing else set()
    credited = []
    for finding in found:
        edit = finding.edit
        if finding.by == AGENT and finding is last[edit.path]:
            moved = survey.moved.get(edit.path)
            pulled = moved is not None and not authors.was_committed_here(edit.path, importing)
            if edit.path in imported:
                finding.by = GIT
            elif edit.path not in survey.dirty:
                reverted = importing and not moved and not covers(survey.unseen, edit.path)
                finding.by = GIT if pulled or reverted else AGENT
            elif moved and pulled and edit.before.matches(moved[0]):  # pulled, and then edited
                credited.append(Finding(Edit(edit.path, edit.before, moved[1]), GIT, finding.call))
                edit.before = moved[1]
        credited.append(finding)
    return credited


def doubt_arrivals(found: list[Finding]) -> None:
    """A file that was moved in from where there is no record is the only one: undo must keep it."""
    contents = {finding.edit.before.name for finding in found}
    names = {os.path.basename(f.edit.path) for f in found if f.edit.after is ABSENT}
    for finding in found:
        edit = finding.edit
        if edit.before is ABSENT and finding.carried and finding.call and finding.call.moves:
            renamed = edit.after.name in contents or os.path.basename(edit.path) in names
            edit.guessed = edit.guessed or not renamed


def settle_work(
    found: list[Finding], before: dict[str, Seen], now: dict[str, Seen], survey: Survey
) -> None:
    """Whose uncommitted work each file now holds. What the agent moves stays the person's."""
    persons = {seen.version.name for seen in before.values() if seen.work == PERSONS}
    persons.update(finding.edit.before.name for finding in found if finding.edit.shared)
    persons -= {"", blob_id(b"")}
    took_away = any(finding.edit.shared and finding.edit.after is ABSENT for finding in found)
    for finding in found:
        edit, seen = finding.edit, now.get(finding.edit.path)
        if seen is not None:
            moved_here = finding.carried or edit.after.name in persons
            moved_here = moved_here or (took_away and edit.before is ABSENT)
            mixed = edit.shared or edit.guessed or edit.before is UNKNOWN
            own = finding.by == AGENT and not mixed and not (finding.by_command and moved_here)
            seen.work = AGENTS if own else PERSONS
    for path, seen in now.items():
        if seen.version is ABSENT:
            seen.work = CLEAN
        elif path in survey.dirty:
            seen.work = PERSONS if seen.work == CLEAN else seen.work
        elif survey.heads and not covers(survey.unseen, path):
            seen.work = CLEAN
