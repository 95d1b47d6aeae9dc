"""Read-only questions to one git repository, each asked at most once."""

from __future__ import annotations

import os

from common.git import GitError, GitTimeout, git
from common.repository import branch

TYPE_CHECKING = False
if TYPE_CHECKING:
    from recipes.engines.guard.judge import Judge

UNTRACKED = "??"
IGNORED = "!!"
_MAX_SCOPES = 3
_MAX_COUNTED = 6


class Repository:
    def __init__(self, root: str, judge: Judge) -> None:
        self.root = root
        self._judge = judge
        self._trusted = bool(judge.settings.trusts and judge.settings.trusts(root))
        self._answers: dict[tuple[str, ...], str] = {}
        self._refs: dict[str, str] | None = None
        self._statuses: dict[str, dict[str, str]] = {}

    def ask(self, *args: str) -> str:
        if args not in self._answers:
            seconds = round(self._judge.seconds_left() + 0.05, 1)
            output = git(self.root, *args, trusted=self._trusted, timeout=seconds)
            self._answers[args] = os.fsdecode(output)
        return self._answers[args]

    def lines(self, *args: str) -> list[str]:
        """Nothing when git refuses, as it does for a name that is no revision."""
        try:
            return [line for line in self.ask(*args).split("\n") if line]
        except GitTimeout:
            raise
        except GitError:
            return []

    def names(self, *args: str) -> list[str]:
        """The paths that a command lists when given -z."""
        return [name for name in self.ask(args[0], "-z", *args[1:]).split("\0") if name]

    def relative(self, path: str) -> str:
        return path[len(self.root) :].strip("/")

    def status(self, scope: str = "") -> dict[str, str]:
        """Path -> git's two letters, for all that is not committed. Folders lose their slash.

        `scope` is a top-level name that the answer must cover; it may cover more.
        """
        if "" in self._statuses or len(self._statuses) >= _MAX_SCOPES:
            scope = "" if scope not in self._statuses else scope
        if scope not in self._statuses:
            options = ("--porcelain", "--no-renames", "--untracked-files=all", "--ignored=matching")
            rows = self.names("status", *options, *(("--", ":(literal)" + scope) if scope else ()))
            self._statuses[scope] = {row[3:].rstrip("/"): row[:2] for row in rows}
        return self._statuses[scope]

    def tracks_under(self, relative: str) -> bool:
        return bool(self.names("ls-files", "--", ":(literal)" + relative))

    def commit(self, revision: str) -> str:
        """The commit's id, or the empty string."""
        if revision.startswith("-"):
            return ""
        return "".join(self.lines("rev-parse", "--verify", "-q", revision + "^{commit}"))

    def refs(self) -> dict[str, str]:
        """Commit ids of the local branches and of origin's, by names such as `heads/main`."""
        if self._refs is None:
            columns = "--format=%(refname:lstrip=1) %(objectname)"
            rows = self.lines("for-each-ref", columns, "refs/heads", "refs/remotes/origin")
            self._refs = {name: id for name, _, id in (row.partition(" ") for row in rows)}
        return self._refs

    def branch(self) -> str:
        """Empty when HEAD is detached."""
        return branch(self.root)

    def describe(self, entries: dict[str, str]) -> list[str]:
        """As in "src/app.py, +14 -2 uncommitted". Changes to tracked files come first."""
        changed = [path for path, code in entries.items() if code not in (UNTRACKED, IGNORED)]
        counts = {}
        if changed:
            paths = [":(literal)" + path for path in changed[:_MAX_COUNTED]]
            options = ("--numstat", "-z", "--no-renames")
            for row in "\n".join(self.lines("diff-index", *options, "HEAD", "--", *paths)).split(
                "\0"
            ):
                if row.count("\t") >= 2 and not row.startswith("-"):
                    added, removed, path = row.split("\t", 2)
                    counts[path] = f"+{added} -{removed} "
        texts = [f"{path}, {counts.get(path, '')}uncommitted" for path in changed]
        texts += [f"{path}, untracked" for path, code in entries.items() if code == UNTRACKED]
        return texts + [f"{p}, ignored by git" for p, code in entries.items() if code == IGNORED]
