"""Whether a file can be discarded without loss to the person. For the guard."""

from __future__ import annotations

import os

from recipes.engines.changes import call_times, locations
from recipes.engines.changes.limits import Limits
from recipes.engines.changes.snapshot import AGENTS, Snapshot
from recipes.engines.changes.versions import COPIED, Copies, Tree

TYPE_CHECKING = False
if TYPE_CHECKING:
    from common.config import Config


def agent_owns(config: Config, session_id: str, file: str) -> bool:
    """True only if all of the file's uncommitted content came from the agent in this session, and
    the store holds its present bytes. `file` is absolute. It starts no program, and never raises.
    """
    try:
        folder, name = os.path.split(file)
        file = os.path.join(os.path.realpath(folder), name)
        root = locations.root_of(file, config.project.root)
        if not root:
            return False
        limits = Limits(config, asked_by="")
        in_flight = [call for batch in call_times.of_others(session_id).values() for call in batch]
        if any(file in call.edits for call in in_flight):  # written earlier in this very batch
            from recipes.engines.changes.recorder import Session

            with Session(session_id, limits, config.project.trusts) as session:
                session.look_at_edits(root, [file])
        tree, path = Tree(root), locations.relative(root, file)
        seen, info = Snapshot.load(root, session_id).files.get(path), tree.stat(path)
        if not seen or not info or seen.work != AGENTS or seen.version.source != COPIED:
            return False
        copy = Copies(root).read(seen.version.name)
        return copy is not None and copy == tree.read(path, info, len(copy))
    except (OSError, ValueError):
        return False
