"""The copied tree of a project, and its entries in the project's settings."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import Any

from common import installation
from hookbook import hook_entries, installer, wiring, worktree_hook
from hookbook.console import CommandError, Console
from hookbook.copied_tree import CopiedTree

_LAUNCHER = f'"$CLAUDE_PROJECT_DIR/{installation.COPY_LAUNCHER}"'
# `sh missing-file` exits 2, which would block every call. Through sh, it needs no exec bit.
_COMMAND = f"test -f {_LAUNCHER} && exec sh {_LAUNCHER} {{}}"


class ProjectCopy(CopiedTree):
    def __init__(self, console: Console) -> None:
        self.console, self.folder = console, console.settings_folder
        self.settings_file = hook_entries.project_file(self.folder)
        super().__init__(Path(self.folder, installation.COPY_DIR))

    def require_trust(self) -> None:
        if not self.console.project.trusted:
            raise CommandError(
                f"this session was not started in {self.folder}, so nothing is loaded from it. "
                "Start a session there, or run the command in a terminal."
            )

    def wiring(self) -> tuple[str, dict[str, list[Any]]]:
        """The index and the hook entries that the tree's recipes call for. Copied means on."""
        declared = [replace(recipe, default=True) for recipe in self.declared()]
        slots = wiring.slots(declared, plugin=False)
        entries = wiring.hook_entries(slots + wiring.worktree_slots(declared), _COMMAND.format)
        return wiring.index_source(declared, slots), entries

    def update(self, force: bool = False) -> None:
        """Make the files, the index and the settings agree with `copied` and `own`."""
        hook_entries.read_hooks(self.settings_file)
        if not self.copied and not self.own:
            hook_entries.register(self.settings_file, installation.COPY_LAUNCHER, {})
            self._tell_kept(self.remove(lambda path: force or self._may_overwrite(path)))
            return
        plan = self.plan()
        if worktree_hook.RECIPE in self.copied:
            worktree_hook.refuse_rivals(self.folder)
            installer.install_missing(
                [installation.recipe_file(worktree_hook.RECIPE)], self.console
            )
        overwrite = plan.edited if force else list(filter(self._may_overwrite, plan.conflicts))
        self.apply(plan, overwrite)
        index, entries = self.wiring()
        self.write_index(index)
        hook_entries.register(self.settings_file, installation.COPY_LAUNCHER, entries)
        self._tell_kept([path for path in plan.edited if path not in overwrite])
        sources = [str(self.recipe_file(name)) for name in self.copied + self.own]
        installer.install_missing(sources, self.console)

    def _may_overwrite(self, path: str) -> bool:
        return bool(self.console.confirm(f"{path} was edited here. Discard those edits?"))

    def _tell_kept(self, paths: list[str]) -> None:
        for path in paths:
            self.console.say(f"Kept your edits in {installation.COPY_DIR}/{path}.", "yellow")
        if paths:
            self.console.say("Add --force to discard them.", "dim")
