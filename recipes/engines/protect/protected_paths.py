"""Which protected file an effect changes, if any."""

from __future__ import annotations

import os

from common.paths import folded, is_within, slashed, would_be_within
from recipes.engines.effects import trees
from recipes.engines.effects.copying import TreeCopy
from recipes.engines.effects.deadline import Deadline
from recipes.engines.effects.effect import CHMOD, CREATE, DELETE, Extraction
from recipes.engines.file_kinds import is_rebuildable
from recipes.engines.protect.project_paths import is_covered, project_tops, spellings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from common.project import Project
    from recipes.engines.effects.effect import Effect
    from recipes.engines.effects.find import FindExpression

_BREAKS = str.maketrans("*?", "//")


class Protection:
    """Why a path is protected: the id of the rule, and a sentence for the agent."""

    def __init__(self, rule: str, why: str) -> None:
        self.rule = rule
        self.why = why


class ProtectedPaths:
    """`places` are absolute files and folders. `globs` are those of the config."""

    def __init__(
        self, project: Project, places: dict[str, Protection], globs: dict[str, Protection]
    ) -> None:
        self._project = project
        self._places = {name: why for path, why in places.items() for name in spellings(path)}
        self._globs = globs
        self._deadline = Deadline()

    def changed_by(self, effect: Effect) -> tuple[str, Protection] | None:
        """The first protected path that an effect of a changing kind reaches."""
        for path, whole_tree in self._paths_changed(effect):
            for name in spellings(path):
                found = self._place_at(name, whole_tree) or self._glob_at(name, whole_tree)
                if found:
                    return found
        return None

    def _paths_changed(self, effect: Effect) -> Iterator[tuple[str, bool]]:
        """Each absolute path, and whether all that lies below it changes too."""
        if isinstance(effect, TreeCopy):
            for one in trees.compare(effect, self._deadline):
                yield from self._paths_changed(one)
        elif isinstance(effect, Extraction) and effect.kind != CREATE:
            from recipes.engines.effects.archive_contents import unpack

            for one in unpack(effect).effects:
                yield from self._paths_changed(one)
        elif effect.command.sources(effect.name):
            yield from self._paths_selected(effect)
        elif effect.path and _has_effect(effect, effect.path):
            yield effect.path, effect.recursive and effect.kind != CHMOD

    def _paths_selected(self, effect: Effect) -> Iterator[tuple[str, bool]]:
        """Those that a search hands over, as in `find ... -delete`."""
        from recipes.engines.effects.selection import Selector

        selector = Selector(self._deadline, self._project.trusts, self._worth_searching)
        selection = selector.select(effect.name, effect.command)
        if selection is None or selection.is_guess:
            return
        for name in selection.paths:
            path = effect.command.path(name)
            if path and _has_effect(effect, path):
                yield path, effect.recursive and effect.kind != CHMOD
        for name in selection.trees:
            if path := effect.command.path(name):
                yield path, True

    def _worth_searching(self, start: str, expression: FindExpression) -> list[str]:
        """The folders at the start of a `find` in which a protected file may lie."""
        if expression.selects_only_generated and not self._globs:
            return []
        areas = [*self._places, *project_tops(self._project)]
        areas += [_fixed_start(glob) for glob in self._globs if glob.startswith(("/", "~"))]
        real = spellings(start)[-1]
        if any(is_within(real, area) for area in areas):
            return [start]
        return [area for area in areas if is_within(area, real) and os.path.lexists(area)]

    def _place_at(self, path: str, whole_tree: bool) -> tuple[str, Protection] | None:
        for place, protection in self._places.items():
            if would_be_within(path, place):
                return path, protection
            if whole_tree and is_within(place, path) and os.path.lexists(place):
                return place, protection
        return None

    def _glob_at(self, path: str, whole_tree: bool) -> tuple[str, Protection] | None:
        for glob, protection in self._globs.items():
            if is_covered(path, glob, self._project):
                return path, protection
        if not whole_tree or not os.path.isdir(path):
            return None
        for glob, protection in self._globs.items():
            literal = _longest_literal(glob)  # a quicker test than the glob itself
            for file in self._files_to_try(glob, path):
                if literal in folded(file) and is_covered(file, glob, self._project):
                    return file, protection
        return None

    def _files_to_try(self, glob: str, top: str) -> Iterator[str]:
        """The files under a folder that a glob may cover. Output counts if the glob leads there."""
        starts = self._starts_of(glob)
        if not starts and not is_rebuildable(os.path.basename(top)):
            yield from self._files_in(top)
        for start in starts:
            if is_within(start, top):
                yield from self._files_in(start)
            elif is_within(top, start):
                yield from self._files_in(top)

    def _starts_of(self, glob: str) -> list[str]:
        """The paths at or below which all that a glob covers lies. Empty if it may be anywhere."""
        start = _fixed_start(glob).removeprefix("./").rstrip("/")
        if start in ("", ".") or "/" not in slashed(glob).rstrip("/"):
            return []
        starts = [f"{top}/{start}" for top in project_tops(self._project)]
        if os.path.isabs(start):
            starts.append(start)
        return [name for path in starts for name in spellings(path)]

    def _files_in(self, top: str) -> Iterator[str]:
        """A file itself, or all the files under a folder, without output and dependencies."""
        if os.path.lexists(top) and not os.path.isdir(top):
            yield top
        for folder, folders, files in os.walk(top):
            folders[:] = [name for name in folders if name != ".git" and not is_rebuildable(name)]
            for name in files:
                self._deadline.check()
                yield slashed(f"{folder}/{name}")


def _has_effect(effect: Effect, path: str) -> bool:
    """False for making what is there already, and for removing a folder without its files."""
    if effect.kind == CREATE:
        return not os.path.lexists(path)
    if effect.kind == DELETE and not effect.recursive:
        return os.path.islink(path) or not os.path.isdir(path)
    return True


def _fixed_start(glob: str) -> str:
    """The start of a glob, as far as it has no wildcard."""
    path = slashed(os.path.expanduser(glob))
    while any(sign in path for sign in "*?["):
        path = os.path.dirname(path)
    return path


def _longest_literal(glob: str) -> str:
    """A text that each path which the glob covers contains, when both are `folded`."""
    plain = slashed(glob).removeprefix("~").removeprefix("./").partition("[")[0]
    return folded(max(plain.translate(_BREAKS).split("/"), key=len))
