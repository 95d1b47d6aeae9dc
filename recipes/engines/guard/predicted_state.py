"""What the earlier steps of a command line will have done by the time a later one runs."""

from __future__ import annotations

import os

from common.paths import is_within
from recipes.engines.effects.copying import replaces_arrival
from recipes.engines.effects.effect import DELETE, MOVE, OVERWRITE
from recipes.engines.guard.predicted_status import PredictedStatus
from recipes.engines.shell.command import pattern_of
from recipes.engines.shell.git_call import GitCall
from recipes.engines.shell.pathname_expansion import matches

TYPE_CHECKING = False
if TYPE_CHECKING:
    from recipes.engines.effects.deadline import Deadline
    from recipes.engines.effects.effect import Effect
    from recipes.engines.guard.git_queries import Repository
    from recipes.engines.guard.workspace import Workspace
    from recipes.engines.shell.command import Command


class PredictedState:
    """A step that saves work counts only when it is sure to have run.

    One that exposes work counts whenever it may have. All paths are physical.
    """

    def __init__(
        self, workspace: Workspace, checked: dict[Command, list[Effect]], deadline: Deadline
    ) -> None:
        self._workspace = workspace
        self._checked = checked
        self._deadline = deadline
        self._git_calls: dict[Command, GitCall] = {}
        self._statuses: dict[tuple[Command, str, str], PredictedStatus] = {}
        self._copies: dict[Command, list[tuple[str, str]]] = {}

    def git_calls(self, later: Command, repository: Repository | None = None) -> list[GitCall]:
        """The git commands before `later`, sure to run or not: all, or those in one repository."""
        self._deadline.check()
        steps = [step for step in self._checked if step.name == "git" and step is not later]
        calls = list(map(self._git_call, steps))
        if repository is None:
            return calls
        return [call for call in calls if self._workspace.repository(call.directory) is repository]

    def _git_call(self, command: Command) -> GitCall:
        if command not in self._git_calls:
            self._git_calls[command] = GitCall(command)
        return self._git_calls[command]

    def status(self, repository: Repository, later: Command, scope: str = "") -> PredictedStatus:
        """The uncommitted state of a repository just before `later`. See `Repository.status`."""
        key = (later, repository.root, scope)
        if key not in self._statuses:
            status = PredictedStatus(repository, scope)
            for call in self.git_calls(later, repository):
                status.apply(call, later)
            if any(
                _drops_ignore_file(effect, repository) for effect in self._effects_before(later)
            ):
                status.forget_ignoring()
            self._statuses[key] = status
        return self._statuses[key]

    def _effects_before(self, later: Command) -> list[Effect]:
        self._deadline.check()
        earlier = [effects for step, effects in self._checked.items() if step is not later]
        return [effect for effects in earlier for effect in effects]

    def moves(self, later: Command) -> list[tuple[str, str]]:
        """(old path, new path) for what earlier steps may move."""
        effects = [effect for effect in self._effects_before(later) if effect.kind == MOVE]
        return self._physical([(one, one.name, one.destination) for one in effects])

    def links(self, later: Command) -> list[tuple[str, str]]:
        """(target, link) for the links that earlier steps may make."""
        effects = [effect for effect in self._effects_before(later) if effect.is_link]
        return self._physical([(one, one.source, one.name) for one in effects])

    def _physical(self, pairs: list[tuple[Effect, str, str]]) -> list[tuple[str, str]]:
        """Each pair of names that an effect gives, as paths, unless one of them is not here."""
        found = []
        for effect, first, second in pairs:
            old = effect.command.path(first) if first else None
            new = effect.command.path(second) if second else None
            if old and new:
                found.append((self._workspace.physical(old), self._workspace.physical(new)))
        return found

    def is_copied(self, path: str, later: Command) -> bool:
        """Whether an earlier step surely puts a copy somewhere that no step so far deletes."""
        if later not in self._copies:
            sure = [effect for effect in self._intact_copies() if later.follows(effect.command)]
            self._copies[later] = self._physical([(one, one.name, one.destination) for one in sure])
        return any(
            is_within(path, source) and not is_within(copy, source) and not self._is_deleted(copy)
            for source, copy in self._copies[later]
        )

    def puts_back(self, effect: Effect) -> bool:
        """Whether it replaces a file by the copy that an earlier step made of that file.

        That step need not be sure to succeed: without the copy, this one fails too.
        """
        source = effect.command.path(effect.source) if effect.source else None
        for copy in self._intact_copies():
            if copy.path == effect.path and copy.command.path(copy.destination) == source:
                return source is not None
        return False

    def _intact_copies(self) -> list[Effect]:
        """The copies and moves so far that skip nothing, and that no later one has replaced."""
        self._deadline.check()
        copies: dict[str | None, list[Effect]] = {}
        for effects in self._checked.values():
            for effect in effects:
                if not effect.destination:
                    continue
                landed = copies.setdefault(effect.command.path(effect.destination), [])
                if landed and replaces_arrival(effect, landed[-1]):
                    landed.clear()
                landed.append(effect)
        return [effect for landed in copies.values() for effect in landed if not effect.may_skip]

    def _is_deleted(self, path: str) -> bool:
        for effects in self._checked.values():
            if any(effect.kind == DELETE and self._covers(effect, path) for effect in effects):
                return True
        return False

    def _covers(self, effect: Effect, path: str) -> bool:
        """Whether the effect reaches the path. A glob also takes what does not exist yet."""
        pattern = pattern_of(effect.name)
        named = effect.command.path(pattern or effect.name)
        if named is None:
            return False
        named = self._workspace.physical(named)
        return is_within(path, named) or bool(pattern and matches(named, path))


def _drops_ignore_file(effect: Effect, repository: Repository) -> bool:
    """Whether a .gitignore is lost, after which git takes what it ignored for untracked."""
    if effect.kind not in (DELETE, MOVE, OVERWRITE):
        return False
    if effect.by_git:
        takes_root = effect.recursive and is_within(repository.root, effect.path or "\0")
        return effect.kind == DELETE and (takes_root or effect.name.endswith(".gitignore"))
    return os.path.basename(effect.name) == ".gitignore"
