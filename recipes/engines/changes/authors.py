"""Who made a change: by the calls that ran at the time, other sessions' records, and git."""

from __future__ import annotations

import os

from common import git, repository
from recipes.engines.changes import call_times, locations, steps
from recipes.engines.changes.steps import AGENT, OTHER, PERSON, UNDO, UNSURE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from recipes.engines.changes.call_times import Window
    from recipes.engines.changes.snapshot import Snapshot
    from recipes.engines.changes.survey import Survey
    from recipes.engines.changes.versions import Version

_REFLOG_TAIL = 64_000
_MOST_COMMITS = 20


class Authors:
    """`calls` come in order of preference: those of the batch that has just ended first."""

    def __init__(self, snapshot: Snapshot, survey: Survey, calls: list[Window]) -> None:
        self._snapshot, self._survey, self._root = snapshot, survey, snapshot.root
        self._calls = sorted(calls, key=lambda call: not call.edits)
        self._elsewhere: tuple[set[tuple[str, str]], list[Window]] | None = None
        self._committed: set[str] | None = None

    def of(self, path: str, after: Version, when: int) -> tuple[str, Window | None]:
        file = locations.absolute(self._root, path)
        verdicts = [(call.verdict(file, when), call) for call in self._calls]
        for wanted in (AGENT, UNSURE):
            fitting = [call for verdict, call in verdicts if verdict == wanted]
            if fitting:
                # Of one batch's commands, the last to start before the change made it.
                call = [call for call in fitting if call.batch == fitting[0].batch][-1]
                call = fitting[0] if fitting[0].edits else call
                if call.edits or not self._done_elsewhere(path, after, when):
                    return wanted, call
                return OTHER, None
        return (OTHER if self._done_elsewhere(path, after, when) else PERSON), None

    def _done_elsewhere(self, path: str, after: Version, when: int) -> bool:
        if self._elsewhere is None:
            self._elsewhere = self._read_other_sessions()
        claimed, editing = self._elsewhere
        file = locations.absolute(self._root, path)
        if (path, after.name) in claimed:
            claimed.remove((path, after.name))  # it explains one change, not a repeat of it
            return True
        return any(call.verdict(file, when) == AGENT for call in editing)

    def _read_other_sessions(self) -> tuple[set[tuple[str, str]], list[Window]]:
        claimed: set[tuple[str, str]] = set()
        editing: list[Window] = []
        since = self._snapshot.looked / 1e9
        own = steps.file_of(self._root, self._snapshot.session_id)
        for log in steps.files(self._root):
            if log == own:
                continue
            if os.path.getmtime(log) >= since - 1:
                for step in steps.read(log):
                    if step.time >= since and step.by in (AGENT, steps.GIT, UNDO):
                        unread = (e for e in step.edits if self._read_at(e.path) <= step.time)
                        claimed.update((edit.path, edit.after.name) for edit in unread)
            session = os.path.basename(log)[: -len(steps.ENDING)]
            editing += [w for ws in call_times.of_others(session).values() for w in ws if w.edits]
        return claimed, editing

    def _read_at(self, path: str) -> float:
        seen = self._snapshot.files.get(path)
        return seen.at / 1e9 if seen else 0

    def was_committed_here(self, path: str, importing: bool) -> bool:
        """Whether `git commit` put the file into HEAD, rather than a checkout, pull or merge."""
        if not os.path.isfile(_reflog(self._root)):  # switched off, or in the reftable format
            return not importing
        if self._committed is None:
            self._committed = set()
            for prefix in self._survey.heads:
                folder = locations.absolute(self._root, prefix)
                for old, new in _commits_since(folder, self._snapshot.heads.get(prefix)):
                    found = self._survey.differences(folder, old, new)
                    self._committed.update(prefix + changed for changed, _, _ in found)
        return path in self._committed

    def known_to_git(self, paths: list[str]) -> set[str]:
        """The files whose present content is an object in the repository, as a stash's is."""
        paths = [path for path in paths if "\n" not in path and not path.startswith('"')]
        root, trusted = self._root, self._survey.trusts(self._root)
        if not paths:
            return set()
        try:
            listed = os.fsencode("\n".join(paths))
            ids = git.git(root, "hash-object", "--stdin-paths", stdin=listed, trusted=trusted)
            found = git.git(root, "cat-file", "--batch-check", stdin=ids, trusted=True)
        except git.GitError:
            return set(paths)  # in doubt, the agent did not write them
        return {path for path, line in zip(paths, found.splitlines()) if b" blob " in line}


def _reflog(root: str) -> str:
    return os.path.join(repository.git_dir(root) or root, "logs", "HEAD")


def _commits_since(folder: str, old_head: str | None) -> list[tuple[str, str]]:
    """Each plain commit in HEAD's reflog since it stood at `old_head`, with what it followed."""
    try:
        with open(_reflog(folder), "rb") as file:
            file.seek(max(file.seek(0, os.SEEK_END) - _REFLOG_TAIL, 0))
            lines = file.read().decode(errors="replace").split("\n")
    except OSError:
        return []
    commits = []
    for line in reversed([line for line in lines if "\t" in line][-_MOST_COMMITS:]):
        old, new, *_ = [*line.split(" ", 2), ""]
        old = old if old.strip("0") else ""
        if line.partition("\t")[2].startswith(("commit:", "commit (initial)", "commit (amend)")):
            commits.append((old, new))
        if old_head is None or old == old_head:
            break
    return commits
