"""What would be lost for good if a path went: asks the file system and git."""

from __future__ import annotations

import os

from common.paths import is_within
from common.repository import find_root, main_checkout
from recipes.engines import file_kinds
from recipes.engines.guard import system_paths
from recipes.engines.guard.git_queries import IGNORED, UNTRACKED, Repository
from recipes.engines.guard.predicted_state import Worktree, copies
from recipes.engines.shell.arguments import words
from recipes.engines.shell.command import Command, join_path, pattern_of
from recipes.engines.shell.git_call import GitCall
from recipes.engines.shell.globs import matches
from recipes.engines.shell.unknown import is_known

TYPE_CHECKING = False
if TYPE_CHECKING:
    from recipes.engines.guard.judge import Judge

_STEPS = frozenset(["git", "cp", "mv", "ln", "rm", "rsync", "scp", "tar", "zip", "7z"])
_GIT_PARTS = frozenset(words("""
    objects refs logs HEAD index config packed-refs worktrees modules lfs hooks reftable
"""))
_BINARY_STARTS = (b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe", b"MZ\x90\x00")
_MAX_VISITED = 5000
_MAX_OWNED = 50


class Stakes:
    def __init__(self, judge: Judge, environment: dict[str, str]) -> None:
        self._judge = judge
        self._repositories: dict[str, Repository | None] = {}
        self._real_folders: dict[str, str] = {}
        self._calls: dict[Command, GitCall] = {}
        self._steps: tuple[Command | None, list[Command]] = (None, [])
        self._worktrees: dict[tuple[Command, str, str], Worktree] = {}
        self._copies: dict[Command, list[tuple[str, str]]] = {}
        self.home = _real(environment["HOME"]) if environment.get("HOME") else ""
        starts = [_real(path) for path in (judge.cwd, judge.settings.project_dir) if path]
        roots = [find_root(path) for path in starts]
        #: The session's repositories; `projects` has its folders outside git too.
        self.own_roots = [_real(root) for root in roots if root]
        self.projects = [_real(root or start) for root, start in zip(roots, starts)]
        temps = [environment.get(name, "") for name in ("TMPDIR", "TEMP", "TMP")]
        temps = [
            _real(path) for path in (*system_paths.TEMP_FOLDERS, *temps) if os.path.isabs(path)
        ]
        self.temps = [path for path in temps if path not in ("/", self.home)]
        self._caches = [*map(_real, system_paths.SYSTEM_CACHES)]
        self._caches += [f"{self.home}/{path}" for path in system_paths.HOME_CACHES if self.home]
        self._configured = [
            join_path(self.projects[-1], self.home + path[1:] if path[:2] == "~/" else path)
            for path in judge.settings.disposable_paths
            if path
        ]

    def physical(self, path: str) -> str:
        """With links resolved, except for the last name: removing a link leaves its target."""
        parent, name = os.path.split(path)
        if not is_known(path):
            return path
        if parent not in self._real_folders:
            self._real_folders[parent] = _real(parent)
        return join_path(self._real_folders[parent], "./" + name)

    def shown(self, path: str) -> str:
        for base, prefix in ((self.projects[0], ""), (self.home, "~/")):
            if base and base != "/" and path.startswith(base + "/"):
                return prefix + path[len(base) + 1 :]
        return path

    def repository(self, directory: str | None) -> Repository | None:
        if directory is None or not is_known(directory):
            return None
        if directory not in self._repositories:
            found = find_root(_real(directory)) if os.path.isdir(directory) else None
            root = _real(found) if found else ""
            if self._is_above_home(root, directory):
                root = ""
            if root and not self._repositories.get(root):
                self._repositories[root] = Repository(root, self._judge)
            self._repositories[directory] = self._repositories.get(root)
        return self._repositories[directory]

    def _is_above_home(self, folder: str, path: str) -> bool:
        """To such a folder the whole home may be a cache, or ignored."""
        in_home = bool(self.home) and is_within(path, self.home)
        return in_home and folder != self.home and is_within(self.home, folder)

    def git_call(self, command: Command) -> GitCall:
        if command not in self._calls:
            self._calls[command] = GitCall(command)
        return self._calls[command]

    def steps_before(self, later: Command) -> list[Command]:
        if self._steps[0] is not later:
            self._judge.seconds_left()
            self._steps = (later, [])
            for step in self._judge.checked:
                if step is not later and step.name in _STEPS:
                    self._steps[1].append(step)
        return self._steps[1]

    def worktree(self, repository: Repository, later: Command, scope: str = "") -> Worktree:
        key = (later, repository.root, scope)
        if key not in self._worktrees:
            self._worktrees[key] = Worktree(self, repository, later, scope)
        return self._worktrees[key]

    def is_scratch(self, path: str) -> bool:
        """Under a temp folder, a cache or a configured path, and not where the user works."""
        if self._is_configured(path):
            return True
        folders = [base for base in (*self.temps, *self._caches) if is_within(path, base)]
        if not folders or path in self.temps:
            return False
        base = max(folders, key=len)
        owns = [*self.own_roots, self.home]
        if base not in self.temps and self._judge.settings.project_dir:
            owns.append(self.projects[-1])  # a session started there, with or without git
        kept = [own for own in owns if own and is_within(own, base)]
        if any(is_within(path, own) or is_within(own, path) for own in kept):
            return False
        return not self._is_own_worktree(path)

    def _is_configured(self, path: str) -> bool:
        return any(
            is_within(path, pattern) or matches(pattern, path) or matches(pattern + "/*", path)
            for pattern in self._configured
        )

    def _is_own_worktree(self, path: str) -> bool:
        repository = self.repository(path if os.path.isdir(path) else os.path.dirname(path))
        mains = map(main_checkout, self.own_roots)
        return repository is not None and main_checkout(repository.root) in mains

    def is_disposable(self, path: str) -> bool:
        """By name and place alone."""
        path = self.physical(path)
        if self.is_scratch(path):
            return True
        base = next((base for base in self.projects if is_within(path, base)), None)
        if base is None or self._is_above_home(base, path):
            return not self.is_system(path) and file_kinds.is_generated(self._below_home(path))
        relative = path[len(base) + 1 :]
        return file_kinds.is_generated(relative) or bool(file_kinds.output_folder(relative, True))

    def is_system(self, path: str) -> bool:
        users = [base for base in (self.home, *self.projects) if base.count("/") > 1]
        users += [base for base in (self.home, *self.own_roots) if base not in ("", "/")]
        return system_paths.is_system(path) and not any(is_within(path, base) for base in users)

    def _below_home(self, path: str) -> str:
        return path[len(self.home) :] if is_within(path, self.home or "/") else path

    def losses(self, paths: list[str], command: Command, named: bool) -> list[str]:
        """Descriptions of what only these physical paths hold. `named`: not a bulk selection."""
        texts: list[str] = []
        tracked: dict[Repository, dict[str, str]] = {}
        for path in paths:
            self._judge.seconds_left()
            if not os.path.lexists(path) or os.path.islink(path) or self.is_scratch(path):
                continue
            is_folder = os.path.isdir(path)
            repository = self.repository(path if is_folder else os.path.dirname(path))
            may_own = named and not is_folder and len(paths) <= _MAX_OWNED
            if repository is None:
                if not self.is_copied(path, command) and not (may_own and self.agent_owns(path)):
                    texts += self._outside_git(path)
            elif path == repository.root:
                texts += [] if self.is_copied(path, command) else self._whole_repository(path)
            else:
                entries = self.unsaved(
                    repository, self._entries(repository, path, command), command
                )
                if entries and not (may_own and self.agent_owns(path)):
                    tracked.setdefault(repository, {}).update(entries)
        for repository, entries in tracked.items():
            texts += self.describe(repository, entries)
        return texts

    def describe(self, repository: Repository, entries: dict[str, str]) -> list[str]:
        prefix = "" if repository.root == self.projects[0] else self.shown(repository.root) + "/"
        return [prefix + text for text in repository.describe(entries)]

    def _entries(self, repository: Repository, path: str, command: Command) -> dict[str, str]:
        relative = repository.relative(path)
        parts = relative.split("/")
        if ".git" in parts or not file_kinds.GENERATED_FOLDERS.isdisjoint(parts):
            return {}
        entries = self.worktree(repository, command, parts[0]).entries
        for count in range(len(parts), 0, -1):
            if code := entries.get("/".join(parts[:count])):
                return {relative: code}
        if not os.path.isdir(path):
            return {}
        return {name: code for name, code in entries.items() if name.startswith(relative + "/")}

    def unsaved(
        self, repository: Repository, entries: dict[str, str], command: Command
    ) -> dict[str, str]:
        """The status entries whose content nothing could give back."""
        found = {}
        for relative, code in entries.items():
            self._judge.seconds_left()
            path = f"{repository.root}/{relative}"
            if code in (UNTRACKED, IGNORED):
                if not self._is_worth_keeping(repository, relative, code):
                    continue
            elif code in (" D", "D "):
                continue
            if not self._is_configured(path) and not self.is_copied(path, command):
                found[relative] = code
        return found

    def _is_worth_keeping(self, repository: Repository, relative: str, code: str) -> bool:
        path = f"{repository.root}/{relative}"
        if file_kinds.is_generated(relative) or os.path.islink(path):
            return False
        if code == IGNORED and not file_kinds.DEPENDENCY_FOLDERS.isdisjoint(relative.split("/")):
            return False
        is_folder = os.path.isdir(path)
        output = file_kinds.output_folder(relative, is_folder)
        if output and (code == IGNORED or not repository.tracks_under(output)):
            return False
        # Ignoring a file marks it as output, unless it looks like data. A repository of
        # dotfiles ignores everything.
        only_data = (
            code == IGNORED and repository.root != self.home and not file_kinds.is_data(relative)
        )
        if is_folder:
            return bool(self._outside_git(path, only_data))
        return (not only_data or file_kinds.is_written_by_hand(relative)) and _has_content(path)

    def is_copied(self, path: str, command: Command) -> bool:
        """Whether an earlier step has put a copy somewhere that this command leaves alone."""
        if command not in self._copies:
            self._copies[command] = copies(self, command)
        for source, target in self._copies[command]:
            if is_within(path, source) and not is_within(target, source):
                removers = [step for step in self._judge.checked if step.name == "rm"]
                if not any(self._removes(step, target) for step in removers):
                    return True
        return False

    def _removes(self, remover: Command, path: str) -> bool:
        """A glob also takes what does not exist yet."""
        for argument in remover.args:
            pattern = pattern_of(argument)
            gone = self.physical(remover.path(pattern or argument) or "/dev/null")
            if is_within(path, gone) or (pattern and matches(gone, path)):
                return True
        return False

    def agent_owns(self, path: str) -> bool:
        owns = self._judge.settings.agent_owns
        repository = self.repository(os.path.dirname(path))
        return bool(owns and owns(repository.root if repository else self.projects[0], path))

    def _outside_git(self, top: str, only_data: bool = False) -> list[str]:
        """What is under a path that git has no copy of. A tree too big to read counts as a loss."""
        if self.is_disposable(top):
            return []
        if not os.path.isdir(top):
            return [f"{self.shown(top)}, not in git"] if _has_content(top) else []
        found: list[str] = []
        visited = 0

        def unreadable(error: OSError) -> None:
            found.append(f"{self.shown(error.filename)}, which cannot be read")

        for folder, folders, files in os.walk(top, onerror=unreadable):
            self._judge.seconds_left()
            visited += len(files) + 1
            if ".git" in folders or ".git" in files:
                found += self._whole_repository(join_path("/", folder))
                files = folders[:] = []
            elif "pyvenv.cfg" in files or "CACHEDIR.TAG" in files:
                files = folders[:] = []
            folders[:] = sorted(name for name in folders if not file_kinds.is_generated_name(name))
            for name in sorted(files):
                path = join_path(folder, "./" + name)
                if only_data:
                    wanted = file_kinds.is_written_by_hand(path[len(os.path.dirname(top)) + 1 :])
                else:
                    wanted = not file_kinds.is_generated_name(name)
                wanted = wanted or file_kinds.is_data_name(name)
                if wanted and len(found) < 7 and _has_content(path):
                    found.append(f"{self.shown(path)}, not in git")
            if len(found) >= 7 or (visited > _MAX_VISITED and not only_data):
                return [*found[:5], f"the rest of {self.shown(top)}"]
            if visited > _MAX_VISITED:
                break
        return found

    def _whole_repository(self, root: str) -> list[str]:
        """A clone can go when it is clean and a remote has all its commits."""
        repository = self.repository(root)
        if repository is None or repository.root != root:
            return [f"{self.shown(root)}, not in git"]
        entries = self.unsaved(repository, repository.status(), self._judge.checked[-1])
        texts = self.describe(repository, entries)
        if os.path.isdir(root + "/.git"):
            refs = ("--branches", "--glob=refs/stas[h]", "--not", "--remotes")
            count = int(repository.ask("rev-list", "--count", *refs))
            if count:
                texts.append(f"{self.shown(root)}, {count} commit{'s' * (count > 1)} on no remote")
        return texts

    def history_in(self, path: str) -> str:
        """What removing this path does to a repository's own files, else the empty string."""
        if self.is_scratch(path) or os.path.islink(path) or not os.path.exists(path):
            return ""
        for root in self.own_roots:
            if is_within(root, path):
                return f"{root}, this session's repository, with its history"
        before, found, inside = (path + "/").partition("/.git/")
        if not found or self.is_disposable(before):
            return ""
        parts = inside.rstrip("/").split("/")
        if not inside:
            return f"{self.shown(path)}: all local commits, branches and stashes"
        if parts[0] in _GIT_PARTS and not parts[-1].endswith((".lock", ".sample")):
            is_hook = parts[0] == "hooks" or parts[:2] == ["refs", "original"]
            return "" if is_hook else f"{self.shown(path)}, part of the repository itself"
        return ""


def _real(path: str) -> str:
    return join_path("/", os.path.realpath(path))


def _has_content(path: str) -> bool:
    """False for links, empty and special files, and compiled programs."""
    try:
        if os.path.islink(path) or not os.path.isfile(path) or not os.path.getsize(path):
            return False
        if not os.access(path, os.X_OK):
            return True
        with open(path, "rb") as file:
            return not file.read(4).startswith(_BINARY_STARTS)
    except OSError:
        return True
