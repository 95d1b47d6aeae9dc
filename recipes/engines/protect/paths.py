"""The files that the agent should not change unasked: Hookbook's, the client's, and the user's."""

from __future__ import annotations

import os

from common import config, installation, state
from common.text import one_line
from recipes.engines.protect.places import covers, display, is_below, roots, spellings
from recipes.engines.protect.stop import PATHS, PATHS_OPTIONS, Stop

TYPE_CHECKING = False
if TYPE_CHECKING:
    from common.context import Context

_OWN = "Hookbook's own files decide what is checked and what can be undone."
_SETTINGS = "The client's settings decide which hooks run and what needs permission."
_MANAGED = ("/etc/claude-code", "/Library/Application Support/ClaudeCode")
_MAX_VISITED = 2000


class Protected:
    def __init__(self, context: Context) -> None:
        self.project = context.project
        self.globs: dict[str, str] = context.config.options(PATHS, PATHS_OPTIONS)["paths"]
        self._places: dict[str, tuple[str, str]] = {}

    def places(self) -> dict[str, tuple[str, str]]:
        """File or folder -> (rule, why)."""
        if self._places:
            return self._places
        own, settings = [], list(_MANAGED)
        if client := state.client_dir():
            own += [config.user_file(), state.path()]
            settings += [f"{client}/{name}" for name in ("settings.json", "settings.local.json")]
            settings += [f"{client}/plugins/{name}" for name in ("installed_plugins.json", "cache")]
        for root in roots(self.project):
            own += [config.project_file(root), f"{root}/.claude/hookbook.local.json"]
            own.append(f"{root}/{installation.COPY_DIR}")
            settings += [f"{root}/.claude/settings.json", f"{root}/.claude/settings.local.json"]
        # Whoever works on Hookbook itself runs it from the project.
        if not any(
            is_below(spellings(installation.ROOT)[-1], root) for root in roots(self.project)
        ):
            own.append(installation.ROOT)
        for paths, entry in (
            (own, ("paths.hookbook", _OWN)),
            (settings, ("paths.settings", _SETTINGS)),
        ):
            self._places.update({name: entry for path in paths for name in spellings(path)})
        return self._places

    def stop_for(self, path: str, whole_tree: bool = False) -> Stop | None:
        """`whole_tree`: all that lies below the path goes or changes too."""
        for name in spellings(path):
            for place, (rule, why) in self.places().items():
                if is_below(name, place):
                    return self._stop(rule, name, why)
                if whole_tree and is_below(place, name) and os.path.lexists(place):
                    return self._stop(rule, place, why)
            for file in [name, *_files_in(name)] if whole_tree and self.globs else [name]:
                for glob, message in self.globs.items():
                    if covers(glob, file, self.project):
                        why = one_line(message, 500) or f"It is protected by `{one_line(glob)}`."
                        return self._stop("paths.listed", file, why)
        return None

    def _stop(self, rule: str, path: str, why: str) -> Stop:
        return Stop(rule, f"This changes {display(path, self.project)}.\n{why}")


def _files_in(top: str) -> list[str]:
    from recipes.engines.file_kinds import is_rebuildable

    found: list[str] = []
    for folder, folders, files in os.walk(top) if not is_rebuildable(os.path.basename(top)) else ():
        folders[:] = [name for name in folders if name != ".git" and not is_rebuildable(name)]
        found += [f"{folder}/{name}".replace(os.sep, "/") for name in files]
        if len(found) > _MAX_VISITED:
            break
    return found
