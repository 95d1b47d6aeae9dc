"""What the earlier steps of a command line will have done by the time a later one runs."""

from __future__ import annotations

import os

from recipes.engines.guard.git_queries import IGNORED, UNTRACKED, Repository
from recipes.engines.shell.arguments import Arguments
from recipes.engines.shell.command import Command, Redirect, join_path
from recipes.engines.shell.git_call import GitCall
from recipes.engines.shell.unknown import split_at_colon

TYPE_CHECKING = False
if TYPE_CHECKING:
    from recipes.engines.guard.losses import Stakes

_COPIERS = ("cp", "rsync", "mv", "scp")
_ARCHIVERS = ("tar", "zip", "7z")


def git_steps(stakes: Stakes, repository: Repository, later: Command) -> list[GitCall]:
    """The git commands before `later` that act on this repository, sure to run or not."""
    calls = [stakes.git_call(step) for step in stakes.steps_before(later) if step.name == "git"]
    return [call for call in calls if stakes.repository(call.directory) is repository]


class Worktree:
    """The uncommitted state of a repository just before `later` runs.

    A step that saves work counts only when it is sure to have run. One that exposes work
    counts whenever it may have.
    """

    def __init__(self, stakes: Stakes, repository: Repository, later: Command, scope: str = ""):
        self._repository = repository
        self.entries = repository.status(scope)
        #: What each stash made on this command line holds, newest last.
        self.new_stashes: list[dict[str, str]] = []
        #: What commits made on this command line hold, while only the current branch has them.
        self.committed: dict[str, str] = {}
        self._applied: dict[str, str] = {}
        steps = git_steps(stakes, repository, later)
        if steps:
            self.entries = dict(self.entries)
        for call in steps:
            if not call.has("--dry-run", "--patch", "-p", "--interactive"):
                self._apply(call, later.follows(call.command))
            branch = later.branch
            while branch:
                if branch.passed:
                    self._assume_passed(branch.passed, call)
                branch = branch.parent
        if any(map(self._drops_ignore_file, later.script.commands[: later.index])):
            self.entries = {p: UNTRACKED if c == IGNORED else c for p, c in self.entries.items()}

    def _assume_passed(self, test: Command, call: GitCall) -> None:
        """After `git diff --quiet &&` and its kin, the changes that it looks for are not there."""
        options = {name for name, _ in call.arguments.options}
        if test is call.command:
            is_diff = call.subcommand.startswith("diff") and options == {"--quiet"}
            if is_diff and call.operands in ([], ["HEAD"]):
                taken = self._take(call, [])
                staged = {path: code[0] + " " for path, code in taken.items() if code[0] != " "}
                self.entries.update({} if call.operands else staged)
        elif test.name in ("[", "test") and test.args[:1] == ["-z"]:
            lists_all = not call.operands and options <= {"--porcelain", "-s", "--short"}
            is_tested = test.sources(" ".join(test.args[1:2])) == [call.command]
            if call.subcommand == "status" and lists_all and is_tested:
                self._take(call, [], UNTRACKED)

    def _drops_ignore_file(self, step: Command) -> bool:
        root = self._repository.root
        if any(r.truncates and r.target.endswith(".gitignore") for r in step.redirects):
            return True
        if step.name in ("rm", "mv"):
            return any(os.path.basename(arg) == ".gitignore" for arg in step.args)
        if step.name != "git" or (call := GitCall(step)).subcommand != "rm" or call.has("--cached"):
            return False
        return bool(call.operands and call.select({".gitignore": ""}, call.operands, root))

    def _take(self, call: GitCall, specs: list[str], *also: str) -> dict[str, str]:
        """Remove and give back the tracked changes under `specs`, and entries of `also` kinds."""
        chosen = call.select(self.entries, specs, self._repository.root)
        taken = {p: c for p, c in chosen.items() if c not in (UNTRACKED, IGNORED) or c in also}
        for path in taken:
            del self.entries[path]
        return taken

    def _take_staged(self) -> dict[str, str]:
        taken = {path: code for path, code in self.entries.items() if code[0] not in " ?!"}
        for path, code in taken.items():
            if code[1] == " ":
                del self.entries[path]
            else:
                self.entries[path] = " " + code[1]
        return taken

    def _apply(self, call: GitCall, certain: bool) -> None:
        name, operands = call.subcommand, call.operands
        if name == "stash":
            self._stash(call, certain)
        elif name == "add" and call.has("-N", "--intent-to-add"):
            chosen = call.select(self.entries, operands, self._repository.root)
            self.entries.update({path: " A" for path, c in chosen.items() if c == UNTRACKED})
        elif name == "add" and (operands or call.has("-A", "--all", "-u", "--update")):
            new = () if call.has("-u", "--update") else (UNTRACKED,)
            if not call.has("-n"):
                taken = self._take(call, operands, *new)
                self.entries.update({path: _staged(code) for path, code in taken.items()})
        elif name == "commit" and certain:
            everything = operands or call.has("-a", "--all")
            self.committed.update(self._take(call, operands) if everything else self._take_staged())
        elif name in ("push", "branch", "tag", "checkout", "switch") and certain:
            self.committed = {}
        elif name == "rm" and call.has("--cached") and operands:
            self.entries.update(dict.fromkeys(self._take(call, operands), UNTRACKED))
        elif name == "reset" and not call.has("--hard", "--merge", "--keep"):
            specs = [spec for spec in operands if not self._repository.commit(spec)]
            if not specs and operands not in ([], ["HEAD"]):  # it takes commits back
                self.entries.update({path: _staged(c) for path, c in self.committed.items()})
            if not call.has("--soft"):
                self._unstage(call, specs)
        elif name == "restore" and call.has("-S", "--staged") and not call.has("-W", "--worktree"):
            self._unstage(call, operands)
        elif name == "diff" and certain and any(map(_keeps_output, call.command.redirects)):
            self._save_patch(call)

    def _save_patch(self, call: GitCall) -> None:
        if call.has("--stat", "--name-only", "--name-status", "--cached", "--staged"):
            return
        saved = self._take(call, [spec for spec in call.operands if spec != "HEAD"])
        if "HEAD" not in call.operands:
            self.entries.update({p: c[0] + " " for p, c in saved.items() if c[0] != " "})

    def _unstage(self, call: GitCall, specs: list[str]) -> None:
        for path, code in self._take(call, specs).items():
            self.entries[path] = UNTRACKED if code[0] == "A" else " D" if "D" in code else " M"

    def _stash(self, call: GitCall, certain: bool) -> None:
        named = call.operands and call.arguments.separator != 0
        action = call.operands[0] if named else "push"
        if action in ("push", "save") and certain:
            kinds = [UNTRACKED] if call.has("-u", "--include-untracked", "-a", "--all") else []
            kinds += [IGNORED] if call.has("-a", "--all") else []
            specs = call.operands[bool(named) :] if action == "push" else []
            staged_only = call.has("-S", "--staged")
            taken = self._take_staged() if staged_only else self._take(call, specs, *kinds)
            if taken:
                self.new_stashes.append(taken)
        elif action == "pop" and self.new_stashes:
            self.entries.update(self.new_stashes.pop())
        elif action == "apply" and self.new_stashes:
            self._applied = self.new_stashes[-1]
        elif action in ("drop", "clear"):  # what was applied now exists only in the tree
            self.entries.update(self._applied)
        elif action == "pop":
            stash = stash_name(call.operands[1:])
            if self._repository.commit(stash):
                paths = self._repository.names("diff-tree", "-r", "--name-only", stash + "^", stash)
                self.entries.update(dict.fromkeys(paths, " M"))


def _staged(code: str) -> str:
    return "D " if "D" in code else "A " if code[0] in "A?" else "M "


def _keeps_output(redirect: Redirect) -> bool:
    is_output = redirect.writes and redirect.descriptor in ("", "1")
    return is_output and not redirect.target.startswith("/dev/")


def stash_name(operands: list[str]) -> str:
    name = operands[0] if operands else "0"
    return f"stash@{{{name}}}" if name.isdigit() else name


def transfers(step: Command) -> list[tuple[str, str]]:
    """(source, destination) of a cp, mv or rsync, as written."""
    valued = "-t -S -m -o -g --target-directory --suffix --mode --owner --group"
    if step.name in ("rsync", "scp"):
        valued = "-e -f -i -P -o -F" if step.name == "scp" else "-e -f -T --rsh --filter --port"
        valued += (
            " --exclude --include --exclude-from --files-from --backup-dir --link-dest --chmod"
        )
    arguments = Arguments(step.args, valued)
    sources = arguments.operands
    folder = arguments.value("-t", "--target-directory") if "-t " in valued else None
    if folder is None:
        if len(sources) < 2:
            return []
        *sources, target = sources
        local = step.path(target)
        is_folder = target.endswith("/") or len(sources) > 1 or (local and os.path.isdir(local))
        if not is_folder or arguments.has("-T", "--no-target-directory"):
            return [(sources[0], target)]
        folder = target
    pairs = []
    for source in sources:
        path = (split_at_colon(source)[2] or source) if step.name in ("rsync", "scp") else source
        contents = step.name == "rsync" and source.endswith("/")
        name = "." if contents else os.path.basename(path.rstrip("/"))
        pairs.append((source, folder if name == "." else f"{folder.rstrip('/')}/{name}"))
    return pairs


def copies(stakes: Stakes, later: Command) -> list[tuple[str, str]]:
    """(path, where its content will be) for what earlier steps surely copy, move or archive."""
    found = []
    for step in stakes.steps_before(later):
        if not later.follows(step):
            continue
        if step.name in _COPIERS and _copies_all(step):
            pairs = transfers(step)
        elif step.name in _ARCHIVERS:
            pairs = _archived(step)
        else:
            continue
        for source, target in pairs:
            paths = step.path(source), step.path(target)
            if paths[0] and paths[1] and not paths[1].startswith("/dev/null"):
                found.append((stakes.physical(paths[0]), stakes.physical(paths[1])))
    return found


def _copies_all(step: Command) -> bool:
    """Not a dry run, a part, or links to the originals."""
    arguments = Arguments(step.args, "-e")
    if arguments.has("-n", "--dry-run", "--exclude", "--include", "--exclude-from", "--filter"):
        return False
    return step.name != "cp" or not arguments.has("-s", "--symbolic-link")


def _archived(step: Command) -> list[tuple[str, str]]:
    args = step.args
    if step.name != "tar":
        operands = Arguments(args).operands[step.name == "7z" :]
        return [(source, operands[0]) for source in operands[1:]]
    if args and not args[0].startswith("-"):
        args = ["-" + args[0], *args[1:]]
    arguments = Arguments(args, "-f -C --file --directory --exclude")
    archive = arguments.value("-f", "--file")
    if not archive or not arguments.has("-c", "--create") or arguments.has("--exclude"):
        return []
    base = join_path(step.cwd, arguments.value("-C", "--directory") or ".")
    return [(join_path(base, source), archive) for source in arguments.operands]


def moves(stakes: Stakes, later: Command, program: str = "mv") -> list[tuple[str, str]]:
    """(source, destination) of every earlier mv, or ln, sure to run or not."""
    steps = [step for step in stakes.steps_before(later) if step.name == program]
    pairs = [(step.path(old), step.path(new)) for step in steps for old, new in transfers(step)]
    return [(stakes.physical(old), stakes.physical(new)) for old, new in pairs if old and new]
