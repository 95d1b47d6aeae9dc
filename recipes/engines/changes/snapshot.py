"""What one session last saw of one tree."""

from __future__ import annotations

import os

from common import state
from recipes.engines.changes import locations
from recipes.engines.changes.versions import Version

CLOCK_LAG = 10_000_000  # a file's time may be a clock tick behind, in nanoseconds
CLEAN, AGENTS, PERSONS = "clean", "agent", "person"


class Seen:
    """One file, as read `at` some time. `work` says whose uncommitted content it holds: nobody's,
    only the agent's, or some of the person's."""

    __slots__ = ("at", "signature", "version", "work")

    def __init__(self, version: Version, signature: str, work: str, at: int) -> None:
        self.version, self.signature, self.work, self.at = version, signature, work, at


class Snapshot:
    """A file that is not in `files` was as in its repository's head, unless it was `unseen`.

    `looked` is when git was last asked, and 0 before the first look. `heads` has the commit of the
    tree ("") and of each submodule that differs ("lib/"). `unseen` lists what was passed over:
    files, and folders that end in "/". `token` is renewed whenever the agent changes something.
    """

    def __init__(self, root: str, session_id: str) -> None:
        self.root, self.session_id = root, session_id
        self.looked = self.git_rests_until = self.unpruned_bytes = 0
        self.heads: dict[str, str] = {}
        self.files: dict[str, Seen] = {}
        self.unseen: set[str] = set()
        self.left_out: list[str] = []
        self.token = ""

    @classmethod
    def load(cls, root: str, session_id: str) -> Snapshot:
        """A blank one if it is missing, damaged or of another version."""
        snapshot = cls(root, session_id)
        stored = _sessions(root).load(locations.session_name(session_id))
        try:
            snapshot.looked, snapshot.token = int(stored["looked"]), str(stored["token"])
            snapshot.git_rests_until = int(stored["git_rests_until"])
            snapshot.unpruned_bytes = int(stored["unpruned_bytes"])
            snapshot.heads = {prefix: str(head) for prefix, head in stored["heads"].items()}
            snapshot.unseen = set(map(str, stored["unseen"]))
            snapshot.left_out = list(map(str, stored["left_out"]))
            for path, (version, signature, work, at) in stored["files"].items():
                snapshot.files[path] = Seen(Version.parse(version), signature, work, int(at))
        except (AttributeError, KeyError, TypeError, ValueError):
            return cls(root, session_id)
        return snapshot

    def save(self) -> None:
        files = {p: [str(s.version), s.signature, s.work, s.at] for p, s in self.files.items()}
        document = {**vars(self), "files": files, "unseen": sorted(self.unseen)}
        _sessions(self.root).save(locations.session_name(self.session_id), document)

    def renew_token(self) -> None:
        self.token = os.urandom(8).hex()


def covers(listed: set[str], path: str) -> bool:
    """Whether the path, or a folder above it, is listed. "" stands for the whole tree."""
    while path not in listed:
        if not path:
            return False
        parent = path.rstrip("/").rpartition("/")[0]
        path = f"{parent}/" if parent else ""
    return True


def lock(root: str) -> state.Lock:
    """Held while a project's record is written, by any session or by undo."""
    return state.Lock(os.path.join(locations.project_folder(root), "lock"), timeout=20)


def _sessions(root: str) -> state.Store:
    return state.Store(*locations.FOLDER, state.safe_name(root), "sessions")
