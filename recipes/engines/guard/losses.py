"""What would be lost for good with a path. `changes.recovery` judges each file."""

from __future__ import annotations

import os

from common.text import count
from recipes.engines import file_kinds
from recipes.engines.changes import recovery
from recipes.engines.guard.git_queries import IGNORED, UNTRACKED
from recipes.engines.guard.predicted_state import PredictedState
from recipes.engines.guard.workspace import Workspace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from recipes.engines.effects.deadline import Deadline
    from recipes.engines.effects.effect import Effect
    from recipes.engines.guard.git_queries import Repository
    from recipes.engines.guard.guard_settings import GuardSettings
    from recipes.engines.shell.command import Command

_DELETED = (" D", "D ")
_MAX_FOUND = 7
#: With more paths than this, a deletion is a bulk one, even if each is named.
_MAX_NAMED = 50


class Losses:
    """`checked` is the judge's list of the commands so far, each with its effects."""

    def __init__(
        self,
        cwd: str,
        settings: GuardSettings,
        deadline: Deadline,
        checked: dict[Command, list[Effect]],
    ) -> None:
        environment = next(iter(checked)).script.environment
        self.workspace = Workspace(cwd, settings, environment, deadline)
        self.predicted = PredictedState(self.workspace, checked, deadline)
        self._settings = settings
        self._deadline = deadline

    def with_paths(self, paths: list[str], command: Command, *, named: bool) -> list[str]:
        """Descriptions of what only these physical paths hold, when `command` takes them.

        `named`: the agent has named each one, so it may take back its own files.
        """
        named = named and len(paths) <= _MAX_NAMED
        texts: list[str] = []
        in_git: dict[Repository, list[str]] = {}
        for path in filter(self._may_hold_work, paths):
            repository = self.workspace.repository_of(path)
            if self.predicted.is_copied(path, command):
                continue
            if repository is None:
                texts += self._outside_git(path, command, named=named)
            elif path == repository.root:
                texts += self._with_repository(path, command)
            else:
                in_git.setdefault(repository, []).append(path)
        for repository, inside in in_git.items():
            entries: dict[str, str] = {}
            for path in inside:
                entries.update(self._entries_at(repository, path, command))
            rest = [repository.relative(path) for path in inside]
            hidden = repository.hidden_edits([path for path in rest if path not in entries])
            entries = {**hidden, **entries}
            texts += self.describe(
                repository, self.unsaved(repository, entries, command, named=named)
            )
        return texts

    def _may_hold_work(self, path: str) -> bool:
        self._deadline.check()
        if not os.path.lexists(path) or os.path.islink(path):
            return False
        return not self.workspace.is_scratch(path)

    def is_in_store(self, path: str) -> bool:
        """Whether undo could give the file back after an ordinary rewrite."""
        return self._settings.store_holds(path)

    def describe(self, repository: Repository, entries: dict[str, str]) -> list[str]:
        """A description of each entry of a status, with its repository if that is another one."""
        texts = repository.describe(entries)
        if repository.root == self.workspace.projects[0]:
            return texts
        return [f"{self.workspace.display(repository.root)}/{text}" for text in texts]

    def _entries_at(self, repository: Repository, path: str, command: Command) -> dict[str, str]:
        """The entries of the predicted status that lie at or below a path."""
        relative = repository.relative(path)
        parts = relative.split("/")
        if ".git" in parts or not file_kinds.GENERATED_FOLDERS.isdisjoint(parts):
            return {}
        entries = self.predicted.status(repository, command, scope=parts[0]).entries
        for depth in range(len(parts), 0, -1):  # git lists an ignored folder, not what is in it
            if code := entries.get("/".join(parts[:depth])):
                return {relative: code}
        if not os.path.isdir(path):
            return {}
        return {name: code for name, code in entries.items() if name.startswith(relative + "/")}

    def unsaved(
        self,
        repository: Repository,
        entries: dict[str, str],
        command: Command,
        *,
        named: bool = False,
    ) -> dict[str, str]:
        """The entries of a status whose content nothing could give back."""
        judge = self._recovery(repository.root, repository, named=named)
        found = {}
        for relative, code in entries.items():
            self._deadline.check()
            path = f"{repository.root}/{relative}"
            if code in _DELETED or self.workspace.is_configured_disposable(path):
                continue
            if code in (UNTRACKED, IGNORED):
                # A repository of dotfiles ignores everything.
                ignored = code == IGNORED and repository.root != self.workspace.home
                is_lost = bool(self._lost(judge, path, command, ignored=ignored, limit=1))
            else:
                is_lost = not (named and self._settings.agent_owns(path))
            if is_lost and not self.predicted.is_copied(path, command):
                found[relative] = code
        return found

    def _recovery(
        self, root: str, repository: Repository | None, *, named: bool
    ) -> recovery.Recovery:
        in_project = self.workspace.is_in_project(root)
        return recovery.Recovery(
            root,
            tracks=repository.tracks_under if repository else recovery.never,
            agent_owns=self._settings.agent_owns if named else recovery.never,
            store_holds=self._settings.store_holds if in_project else recovery.never,
            check_time=self._deadline.check,
        )

    def _outside_git(self, path: str, command: Command, *, named: bool) -> list[str]:
        """Descriptions of the files at or under a path that lies in no repository."""
        judge = self._recovery(self.workspace.base_of(path), None, named=named)
        texts = self._lost(judge, path, command, ignored=False, limit=_MAX_FOUND)
        if len(texts) < _MAX_FOUND:
            return texts
        return [*texts[: _MAX_FOUND - 2], f"the rest of {self.workspace.display(path)}"]

    def _lost(
        self, judge: recovery.Recovery, top: str, command: Command, *, ignored: bool, limit: int
    ) -> list[str]:
        """Descriptions of the first few losses at or under a path that git does not track."""
        relative = top[len(judge.root) :].strip("/")
        if relative and os.path.isdir(top) and not os.path.islink(top):
            relative += "/"
        texts: list[str] = []
        for lost in judge.lost_with(relative, ignored=ignored):
            path = f"{judge.root.rstrip('/')}/{lost}".rstrip("/")
            if os.path.lexists(path + "/.git"):
                texts += self._with_repository(path, command)
            elif os.path.isdir(path):
                texts.append(f"{self.workspace.display(path)}, which cannot be read")
            elif not self.workspace.is_configured_disposable(path):
                texts.append(f"{self.workspace.display(path)}, not in git")
            if len(texts) >= limit:
                break
        return texts

    def _with_repository(self, root: str, command: Command) -> list[str]:
        """The losses with a whole clone: none when it is clean and a remote has its commits."""
        name = self.workspace.display(root)
        repository = self.workspace.repository(root)
        if repository is None or repository.root != root:
            return [f"{name}, not in git"]
        texts = self.describe(repository, self.unsaved(repository, repository.status(), command))
        if os.path.isdir(root + "/.git"):  # a worktree's commits stay in its main checkout
            unpushed = repository.count_unpushed()
            if unpushed:
                texts.append(f"{name}, {count(unpushed, 'commit')} on no remote")
        return texts
