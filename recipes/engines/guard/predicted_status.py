"""A repository's status, as earlier git commands of the same line will leave it."""

from __future__ import annotations

from recipes.engines.guard.git_queries import IGNORED, UNTRACKED

TYPE_CHECKING = False
if TYPE_CHECKING:
    from recipes.engines.guard.git_queries import Repository
    from recipes.engines.shell.command import Command, Redirect
    from recipes.engines.shell.git_call import GitCall

#: After one of these, the commits made so far are on a remote or have a second name.
_KEEP_COMMITS = ("push", "branch", "tag", "checkout", "switch")
#: With one of these, `git diff` prints no patch of all that is unstaged.
_PARTIAL_DIFFS = (
    *("--stat", "--numstat", "--shortstat", "--name-only", "--name-status", "--raw", "--quiet"),
    *("--cached", "--staged", "--diff-filter", "-S", "-G"),
)
#: What `--numstat` prints before the path of a binary file.
_BINARY_COUNTS = "-\t-\t"


class PredictedStatus:
    """Every table here maps a path to git's two letters: for the index, and for the file.

    entries:      all that is not committed.
    new_stashes:  what each stash made on this command line holds, newest last.
    committed:    what commits made on this line hold, while only the current branch has them.
    """

    def __init__(self, repository: Repository, scope: str) -> None:
        self._repository = repository
        self.entries = dict(repository.status(scope))
        self.new_stashes: list[dict[str, str]] = []
        self.committed: dict[str, str] = {}
        self._applied_stash: dict[str, str] = {}

    def apply(self, call: GitCall, later: Command) -> None:
        """Take in a git command that comes before `later`."""
        if not call.has("--dry-run", "--patch", "-p", "--interactive"):
            self._apply_possible(call)
            if later.follows(call.command):
                self._apply_certain(call)
        branch = later.branch
        while branch:
            if branch.passed:
                self._assume_passed(branch.passed, call)
            branch = branch.parent

    def forget_ignoring(self) -> None:
        """Take every ignored path for an untracked one."""
        for path, code in self.entries.items():
            if code == IGNORED:
                self.entries[path] = UNTRACKED

    def _apply_possible(self, call: GitCall) -> None:
        """What counts even if the command may not run, as it saves nothing."""
        name = call.subcommand
        if name == "stash":
            self._bring_stash_back(call)
        elif name == "add":
            self._add(call)
        elif name == "rm" and call.has("--cached") and call.operands:
            self.entries.update(dict.fromkeys(self._take(call, call.operands), UNTRACKED))
        elif name == "reset" and not call.has("--hard", "--merge", "--keep"):
            self._reset(call)
        elif name == "restore" and call.has("-S", "--staged") and not call.has("-W", "--worktree"):
            self._unstage(call, call.operands)

    def _apply_certain(self, call: GitCall) -> None:
        """What counts only if the command is sure to run, as it saves work."""
        name = call.subcommand
        if name == "stash":
            self._push_stash(call)
        elif name == "commit" and (call.operands or call.has("-a", "--all")):
            self.committed.update(self._take(call, call.operands))
        elif name == "commit":
            self.committed.update(self._take_staged())
        elif name in _KEEP_COMMITS:
            self.committed = {}
        elif name == "diff" and any(map(_keeps_output, call.command.redirects)):
            self._save_patch(call)

    def _assume_passed(self, test: Command, call: GitCall) -> None:
        """Drop the changes that a test such as `git diff --quiet &&` has found not to be there."""
        options = {name for name, _ in call.arguments.options}
        if test is call.command:
            is_quiet_diff = call.subcommand.startswith("diff") and options == {"--quiet"}
            if is_quiet_diff and call.operands in ([], ["HEAD"]):
                self._take_compared(call, [])
        elif test.name in ("[", "test") and test.args[:1] == ["-z"]:
            lists_all = not call.operands and options <= {"--porcelain", "-s", "--short"}
            is_tested = test.sources(" ".join(test.args[1:2])) == [call.command]
            if call.subcommand == "status" and lists_all and is_tested:
                self._take(call, [], UNTRACKED)

    def _take(self, call: GitCall, specs: list[str], *also: str) -> dict[str, str]:
        """Remove and give back the tracked changes under `specs`, and entries of `also` kinds."""
        taken = {}
        for path, code in call.select(self.entries, specs, self._repository.root).items():
            if code not in (UNTRACKED, IGNORED) or code in also:
                taken[path] = self.entries.pop(path)
        return taken

    def _take_staged(self) -> dict[str, str]:
        """Remove and give back the staged changes. What a file holds beyond them stays."""
        taken = {path: code for path, code in self.entries.items() if code[0] not in " ?!"}
        for path, code in taken.items():
            if code[1] == " ":
                del self.entries[path]
            else:
                self.entries[path] = " " + code[1]
        return taken

    def _take_compared(self, call: GitCall, specs: list[str]) -> None:
        """Remove what a `git diff` shows. Unless it compares with HEAD, staged changes stay."""
        for path, code in self._take(call, specs).items():
            if "HEAD" not in call.operands and code[0] != " ":
                self.entries[path] = code[0] + " "

    def _save_patch(self, call: GitCall) -> None:
        """Remove what a saved `git diff` holds. It holds binary files only with `--binary`."""
        if call.has(*_PARTIAL_DIFFS):
            return
        left_out = {}
        if not call.has("--binary"):
            left_out = {path: self.entries[path] for path in self._binary_changes()}
        self._take_compared(call, [spec for spec in call.operands if spec != "HEAD"])
        self.entries.update(left_out)

    def _binary_changes(self) -> list[str]:
        lines = self._repository.lines("diff-index", "--numstat", "-z", "--no-renames", "HEAD")
        rows = "\n".join(lines).split("\0")
        paths = [row.removeprefix(_BINARY_COUNTS) for row in rows if row.startswith(_BINARY_COUNTS)]
        return [path for path in paths if path in self.entries]

    def _add(self, call: GitCall) -> None:
        if call.has("-N", "--intent-to-add"):
            chosen = call.select(self.entries, call.operands, self._repository.root)
            self.entries.update({path: " A" for path, code in chosen.items() if code == UNTRACKED})
            return
        if call.has("-n") or not (call.operands or call.has("-A", "--all", "-u", "--update")):
            return
        also = () if call.has("-u", "--update") else (UNTRACKED,)
        for path, code in self._take(call, call.operands, *also).items():
            self.entries[path] = _as_staged(code)

    def _reset(self, call: GitCall) -> None:
        specs = [spec for spec in call.operands if not self._repository.commit(spec)]
        takes_commits_back = not specs and call.operands not in ([], ["HEAD"])
        if takes_commits_back:
            self.entries.update({path: _as_staged(code) for path, code in self.committed.items()})
        if not call.has("--soft"):
            self._unstage(call, specs)

    def _unstage(self, call: GitCall, specs: list[str]) -> None:
        for path, code in self._take(call, specs).items():
            self.entries[path] = _as_unstaged(code)

    def _push_stash(self, call: GitCall) -> None:
        action, operands = _stash_action(call)
        if action not in ("push", "save"):
            return
        also = []
        if call.has("-u", "--include-untracked", "-a", "--all"):
            also.append(UNTRACKED)
        if call.has("-a", "--all"):
            also.append(IGNORED)
        if call.has("-S", "--staged"):
            taken = self._take_staged()
        else:
            taken = self._take(call, operands if action == "push" else [], *also)
        if taken:
            self.new_stashes.append(taken)

    def _bring_stash_back(self, call: GitCall) -> None:
        action, operands = _stash_action(call)
        if action == "pop" and self.new_stashes:
            self.entries.update(self.new_stashes.pop())
        elif action == "apply" and self.new_stashes:
            self._applied_stash = self.new_stashes[-1]
        elif action in ("drop", "clear"):  # what was applied now exists only in the tree
            self.entries.update(self._applied_stash)
        elif action == "pop" and self._repository.commit(stash_name(operands)):
            stash = stash_name(operands)
            paths = self._repository.names("diff-tree", "-r", "--name-only", stash + "^", stash)
            self.entries.update(dict.fromkeys(paths, " M"))


def _stash_action(call: GitCall) -> tuple[str, list[str]]:
    """What `git stash` is to do, and the operands of that."""
    if not call.operands or call.arguments.separator == 0:
        return "push", call.operands
    return call.operands[0], call.operands[1:]


def stash_name(operands: list[str]) -> str:
    """The stash that these operands of `git stash pop` or `drop` mean, as git spells it."""
    name = operands[0] if operands else "0"
    return f"stash@{{{name}}}" if name.isdigit() else name


def _as_staged(code: str) -> str:
    if "D" in code:
        return "D "
    return "A " if code[0] in "A?" else "M "


def _as_unstaged(code: str) -> str:
    if code[0] == "A":
        return UNTRACKED
    return " D" if "D" in code else " M"


def _keeps_output(redirect: Redirect) -> bool:
    is_output = redirect.writes and redirect.descriptor in ("", "1")
    return is_output and not redirect.target.startswith("/dev/")
