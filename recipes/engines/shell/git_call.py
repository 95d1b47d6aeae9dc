"""A git command line taken apart: its directory, subcommand, options and pathspecs."""

from __future__ import annotations

import os

from common.paths import is_within
from recipes.engines.shell.arguments import Arguments, words
from recipes.engines.shell.command import Command, join_path
from recipes.engines.shell.globs import matches
from recipes.engines.shell.unknown import replace_unknown

#: Words that are never an alias: git's own subcommands, and extensions that many have installed.
BUILTIN_SUBCOMMANDS = frozenset(words("""
    add am apply archive bisect blame branch bundle cat-file check-ignore checkout checkout-index
    cherry cherry-pick clean clone commit commit-tree config count-objects describe diff diff-index
    diff-tree fetch filter-branch filter-repo for-each-ref format-patch fsck gc grep hash-object
    help init lfs log ls-files ls-remote ls-tree merge merge-base merge-tree mv name-rev notes prune
    pull push range-diff read-tree rebase reflog remote reset restore rev-list rev-parse revert rm
    shortlog show show-ref sparse-checkout stash status submodule switch symbolic-ref tag
    update-index update-ref version worktree write-tree
"""))
_GLOBAL = "-C -c --git-dir --work-tree --namespace --config-env"
_VALUED = {
    "checkout": "-b -B --orphan --conflict --pathspec-from-file",
    "switch": "-c -C --create --force-create --orphan --conflict",
    "restore": "-s --source --conflict --pathspec-from-file",
    "clean": "-e --exclude",
    "commit": "-m -F -C -c -t --message --file --author --date --fixup --squash --trailer",
    "stash": "-m --message",
    "push": "-o --push-option --repo --receive-pack --exec",
    "branch": "-u --set-upstream-to --format --sort --points-at",
    "tag": "-m -F -u --message --file",
    "merge": "-m -s -X --strategy",
    "update-ref": "-m",
    "worktree": "-b -B --reason",
}
_DECISIVE = ("--hard", "--force", "--delete", "--mirror", "--dry-run", "--worktree", "--cached")


def _spelled_out(option: str) -> str:
    """Git takes any unambiguous start of a long option."""
    return next((full for full in _DECISIVE if len(option) > 3 and full.startswith(option)), option)


class GitCall:
    def __init__(self, command: Command) -> None:
        self.command = command
        before = Arguments(command.args, _GLOBAL, permute=False)
        self.subcommand = before.operands[0] if before.operands else ""
        self.args = before.operands[1:]
        self.arguments = Arguments(self.args, _VALUED.get(self.subcommand, ""))
        self.arguments.options = [(_spelled_out(n), value) for n, value in self.arguments.options]
        #: What `-c` sets.
        self.config = {
            key.lower(): v for key, _, v in (s.partition("=") for s in before.values("-c"))
        }
        self.operands = self.arguments.operands
        self.has = self.arguments.has
        directory = command.cwd
        for step in before.values("-C"):
            directory = join_path(directory, step)
        tree = before.value("--work-tree") or command.env.get("GIT_WORK_TREE")
        if tree and not is_within(directory, join_path(directory, tree)):
            directory = join_path(directory, tree)
        #: Where git works, as a path of the machine that it runs on.
        self.cwd = directory
        #: None when git runs on another machine.
        self.directory = command.path(directory)

    def may_be_alias(self) -> bool:
        name = self.subcommand
        return name not in BUILTIN_SUBCOMMANDS and name.replace("-", "").isalnum()

    def may_lose_work(self) -> bool:
        """A quick look at the spelling. False spares the everyday forms any further work."""
        name, has, operands = self.subcommand, self.has, self.operands
        forced = has("-f", "--force")
        if has("-h", "--dry-run") or (has("-n") and name in ("clean", "push", "rm", "prune")):
            return False
        if name == "push":
            deletes = has("-d", "--delete", "--mirror", "--prune", "--force-with-lease")
            return forced or deletes or any(spec[:1] in ("+", ":") for spec in operands)
        if name == "fetch":
            return any(":" in spec and (forced or spec[0] == "+") for spec in operands[1:])
        if name == "branch":
            return forced or has("-D", "-M", "-C")
        if name == "stash":
            return operands[:1] in (["drop"], ["clear"])
        if name == "reset":
            return has("--hard", "--merge", "--keep")
        if name == "switch":
            return forced or has("--discard-changes", "-C", "--force-create")
        if name == "checkout":
            return forced or not has("-b", "--orphan")
        if name == "worktree":
            return operands[:1] == ["remove"]
        if name in ("rm", "submodule", "checkout-index"):
            return forced
        return name != "reflog" or operands[:1] in (["expire"], ["delete"], ["drop"])

    def select(self, entries: dict[str, str], specs: list[str], root: str) -> dict[str, str]:
        """The entries that these pathspecs cover; all of them when there is none."""
        included: list[str] = []
        excluded: list[str] = []
        for spec in specs:
            magic = ""
            if spec.startswith(":("):
                magic, _, spec = spec[2:].partition(")")
            elif spec.startswith(":"):
                rest = spec[1:].lstrip("/!^")
                magic, spec = spec[1 : len(spec) - len(rest)], rest.removeprefix(":")
            base = root if "top" in magic or "/" in magic else self.directory or root
            path = self.command.path(spec) if spec.startswith("/") else None
            path = path or join_path(base, replace_unknown(spec, "*") or ".")
            is_excluded = "exclude" in magic or "!" in magic or "^" in magic
            (excluded if is_excluded else included).append(_physical(path, root))
        if not included:
            included = [root]
        wanted, unwanted = _Paths(included), _Paths(excluded)
        return {
            path: code
            for path, code in entries.items()
            if wanted.cover(f"{root}/{path}") and not unwanted.cover(f"{root}/{path}")
        }


def _physical(path: str, root: str) -> str:
    """Roots are real paths, while the shell's directory may have been reached by a link."""
    if is_within(path, root):
        return path
    return join_path("/", os.path.realpath(path))


class _Paths:
    def __init__(self, specs: list[str]) -> None:
        self._exact = set(specs)
        self._patterns = [spec for spec in specs if "*" in spec or "?" in spec or "[" in spec]

    def cover(self, path: str) -> bool:
        if any(matches(pattern, path) for pattern in self._patterns):
            return True
        while path and path not in self._exact:
            path = path.rpartition("/")[0]
        return bool(path)
