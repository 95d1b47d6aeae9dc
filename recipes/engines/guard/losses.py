"""What would be lost for good with a path. It asks the file system, git and the record."""

from __future__ import annotations

import os

from common.text import count
from recipes.engines import file_kinds
from recipes.engines.guard.git_queries import IGNORED, UNTRACKED
from recipes.engines.guard.predicted_state import PredictedState
from recipes.engines.guard.workspace import Workspace
from recipes.engines.shell.command import join_path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from recipes.engines.effects.deadline import Deadline
    from recipes.engines.effects.effect import Effect
    from recipes.engines.guard.git_queries import Repository
    from recipes.engines.guard.guard_settings import GuardSettings
    from recipes.engines.shell.command import Command

_EXECUTABLE_STARTS = (b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe", b"MZ\x90\x00")
_DELETED = (" D", "D ")
_MAX_VISITED = 5000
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
        self._agent_owns = settings.agent_owns
        self._deadline = deadline

    def with_paths(self, paths: list[str], command: Command, *, named: bool) -> list[str]:
        """Descriptions of what only these physical paths hold, when `command` takes them.

        `named`: the agent has named each one, so it may take back its own files.
        """
        named = named and len(paths) <= _MAX_NAMED
        texts: list[str] = []
        unsaved: dict[Repository, dict[str, str]] = {}
        for path in filter(self._may_hold_work, paths):
            repository = self.workspace.repository_of(path)
            if repository is None or path == repository.root:
                texts += self._without_git(path, repository, command, named=named)
                continue
            entries = self.unsaved(repository, self._entries_at(repository, path, command), command)
            if entries and not (named and self.is_agents_file(path)):
                unsaved.setdefault(repository, {}).update(entries)
        for repository, entries in unsaved.items():
            texts += self.describe(repository, entries)
        return texts

    def _may_hold_work(self, path: str) -> bool:
        self._deadline.check()
        if not os.path.lexists(path) or os.path.islink(path):
            return False
        return not self.workspace.is_scratch(path)

    def _without_git(
        self, path: str, repository: Repository | None, command: Command, *, named: bool
    ) -> list[str]:
        """The losses with a path that is outside git, or that takes its repository with it."""
        if self.predicted.is_copied(path, command):
            return []
        if repository:
            return self._with_repository(path, command)
        if named and self.is_agents_file(path):
            return []
        return self._outside_git(path, command)

    def is_agents_file(self, path: str) -> bool:
        """Whether all that the file holds beyond git is the agent's, and the store has a copy."""
        return os.path.isfile(path) and self._agent_owns(path)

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
        self, repository: Repository, entries: dict[str, str], command: Command
    ) -> dict[str, str]:
        """The entries of a status whose content nothing could give back."""
        found = {}
        for relative, code in entries.items():
            self._deadline.check()
            path = f"{repository.root}/{relative}"
            if code in _DELETED or self.workspace.is_configured_disposable(path):
                continue
            is_new = code in (UNTRACKED, IGNORED)
            if is_new and not self._is_worth_keeping(repository, relative, code, command):
                continue
            if not self.predicted.is_copied(path, command):
                found[relative] = code
        return found

    def _is_worth_keeping(
        self, repository: Repository, relative: str, code: str, command: Command
    ) -> bool:
        """Whether an untracked or ignored path holds anything but output."""
        path = f"{repository.root}/{relative}"
        if os.path.islink(path) or _is_output(repository, relative, code):
            return False
        # Ignoring a file marks it as output, unless it looks like data or a document. A
        # repository of dotfiles ignores everything.
        is_dotfiles = repository.root == self.workspace.home
        presumed_output = code == IGNORED and not is_dotfiles and not file_kinds.is_data(relative)
        if os.path.isdir(path):
            return bool(self._outside_git(path, command, presumed_output=presumed_output))
        if presumed_output and not file_kinds.is_written_by_hand(relative):
            return False
        return _has_content(path)

    def _outside_git(
        self, top: str, command: Command, *, presumed_output: bool = False
    ) -> list[str]:
        """Descriptions of the files at or under a path that git has no copy of.

        In a folder that is `presumed_output`, only data and documents count. Any other tree that
        is too big to read counts as a loss.
        """
        display = self.workspace.display
        if self.workspace.is_disposable(top):
            return []
        if not os.path.isdir(top):
            return [f"{display(top)}, not in git"] if _has_content(top) else []
        found: list[str] = []
        visited = 0

        def note_unreadable(error: OSError) -> None:
            found.append(f"{display(error.filename)}, which cannot be read")

        for folder, folders, files in os.walk(top, onerror=note_unreadable):
            self._deadline.check()
            visited += len(files) + 1
            folder = join_path("/", folder)
            is_repository = ".git" in folders or ".git" in files
            if is_repository:
                found += self._with_repository(folder, command)
            if is_repository or any(name in files for name in file_kinds.TOOL_FOLDER_MARKERS):
                folders.clear()
            else:
                folders[:] = sorted(
                    name for name in folders if not file_kinds.is_generated_name(name)
                )
                kept = _files_worth_keeping(top, folder, files, presumed_output=presumed_output)
                found += [f"{display(path)}, not in git" for path in kept]
            if visited > _MAX_VISITED and presumed_output and len(found) < _MAX_FOUND:
                break
            if visited > _MAX_VISITED or len(found) >= _MAX_FOUND:
                return [*found[: _MAX_FOUND - 2], f"the rest of {display(top)}"]
        return found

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


def _is_output(repository: Repository, relative: str, code: str) -> bool:
    """Whether an untracked or ignored path is generated, or lies in a folder of output."""
    if file_kinds.is_generated(relative):
        return True
    if code == IGNORED and not file_kinds.DEPENDENCY_FOLDERS.isdisjoint(relative.split("/")):
        return True
    is_folder = os.path.isdir(f"{repository.root}/{relative}")
    folder = file_kinds.output_folder(relative, is_folder=is_folder)
    return bool(folder) and (code == IGNORED or not repository.tracks_under(folder))


def _files_worth_keeping(
    top: str, folder: str, names: list[str], *, presumed_output: bool
) -> list[str]:
    """The first few files of a folder under `top` that are no output, and have content."""
    kept: list[str] = []
    for name in sorted(names):
        path = join_path(folder, "./" + name)
        if presumed_output:
            is_work = file_kinds.is_written_by_hand(path[len(os.path.dirname(top)) + 1 :])
        else:
            is_work = not file_kinds.is_generated_name(name)
        if (is_work or file_kinds.is_data_name(name)) and _has_content(path):
            kept.append(path)
        if len(kept) == _MAX_FOUND:
            break
    return kept


def _has_content(path: str) -> bool:
    """False for links, empty and special files, and compiled programs."""
    try:
        if os.path.islink(path) or not os.path.isfile(path) or not os.path.getsize(path):
            return False
        if not os.access(path, os.X_OK):
            return True
        with open(path, "rb") as file:
            return not file.read(4).startswith(_EXECUTABLE_STARTS)
    except OSError:
        return True
