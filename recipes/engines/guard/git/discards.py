"""Git commands that discard uncommitted or stashed work, judged by what there is to lose."""

from __future__ import annotations

import os

from recipes.engines import file_kinds
from recipes.engines.effects.git_effects import discarded_by
from recipes.engines.guard.git import git_rules
from recipes.engines.guard.git_queries import IGNORED, UNTRACKED, Repository
from recipes.engines.guard.predicted_status import stash_name
from recipes.engines.guard.rules import listing
from recipes.engines.shell.command import join_path, pattern_of
from recipes.engines.shell.pathname_expansion import matches
from recipes.engines.shell.unknown import is_known, shown

TYPE_CHECKING = False
if TYPE_CHECKING:
    from recipes.engines.guard.judge import Judge
    from recipes.engines.guard.rules import Rule
    from recipes.engines.shell.git_call import GitCall

_UNMERGED = ("DD", "AU", "UD", "UA", "DU", "AA", "UU")
_MAX_PATHSPECS = 200
_RULES = {"clean": git_rules.CLEAN, "stash": git_rules.DROP_STASH}


def check_files(call: GitCall, judge: Judge) -> None:
    name = call.subcommand
    discard = discarded_by(call)
    if discard is None and name not in ("clean", "stash", "worktree", "submodule"):
        return
    if call.directory is None or not is_known(call.directory):
        place = call.command.place
        if name not in ("worktree", "submodule") and not (place and place.kind == "new-container"):
            where = f"on {place.name}" if place else f"in {shown(call.directory or '')}"
            at_stake = f"whatever is unsaved {where}, where the guard cannot look"
            judge.report(_RULES.get(name, git_rules.DISCARD), call.command, at_stake)
        return
    repository = judge.workspace.repository(_existing_folder(call, judge))
    if repository is None or judge.workspace.is_scratch(repository.root):
        judge.note(call.command, "not in a repository that holds anyone's work")
        return
    checks = _Checks(call, judge, repository)
    if discard is not None:
        checks.discard(discard.specs, discard.staged_too)
        if call.has("--recurse-submodules") and not discard.specs:
            each = ["git", "submodule", "foreach", "git reset --hard"]
            judge.check_as(each, call.command, call.directory)
    elif name == "clean":
        checks.clean()
    elif name == "stash":
        checks.drop_stash()
    else:
        checks.remove_checkout()


def _existing_folder(call: GitCall, judge: Judge) -> str:
    """A folder that mkdir is yet to make belongs to the repository around it."""
    folder = call.directory or "/"
    if os.path.isdir(folder) or all(step.name != "mkdir" for step in judge.checked):
        return folder
    if any(word in ("init", "clone") for step in judge.checked for word in step.args):
        return folder
    while not os.path.isdir(folder) and folder != os.path.dirname(folder):
        folder = os.path.dirname(folder)
    return folder


class _Checks:
    def __init__(self, call: GitCall, judge: Judge, repository: Repository) -> None:
        self.call, self.judge, self.repository = call, judge, repository
        self.command = call.command

    def _report(self, rule: Rule, entries: dict[str, str], specs: list[str]) -> None:
        lost = self.judge.losses.unsaved(self.repository, entries, self.command)
        named = [join_path(self.call.directory or "/", s) for s in specs if not pattern_of(s)]
        for path in map(self.judge.workspace.physical, dict.fromkeys(named) if lost else ()):
            self.judge.deadline.check()
            relative = self.repository.relative(path)
            if relative in lost and self.judge.losses.is_agents_file(path):
                self.judge.note(self.command, f"{relative} holds only the agent's own changes")
                del lost[relative]
        if lost:
            self.judge.report(
                rule, self.command, listing(self.judge.losses.describe(self.repository, lost))
            )
        else:
            self.judge.note(self.command, "there is no unsaved work for it to discard")

    def discard(self, specs: list[str], staged_too: bool) -> None:
        worktree = self.judge.losses.predicted.status(self.repository, self.command)
        entries = worktree.entries
        if self.call.subcommand == "reset" and self.call.operands not in ([], ["HEAD"], ["@"]):
            entries = {**worktree.committed, **entries}
        paths = self._resolved(specs)
        if specs and not paths:
            return
        entries = self.call.select(entries, paths, self.repository.root)
        if self.call.subcommand == "checkout" and specs and staged_too:
            # It leaves alone what the commit lacks, as it does untracked files.
            entries = {path: UNTRACKED if c[0] == "A" else c for path, c in entries.items()}
        changes = {
            path: code
            for path, code in entries.items()
            if code not in (UNTRACKED, IGNORED) and (staged_too or code[1] != " ")
            # Taking one side of a conflict is how conflicts are resolved.
            and not (specs and code in _UNMERGED)
            and not os.path.isdir(f"{self.repository.root}/{path}")
        }
        self._report(git_rules.DISCARD, {**changes, **self._in_the_way(entries, specs)}, specs)

    def _resolved(self, specs: list[str]) -> list[str]:
        """With the names that a pipe or a substitution would give, where they can be told."""
        paths = []
        for spec in specs:
            selection = None
            if self.command.sources(spec):
                selection = self.judge.workspace.selector.select(spec, self.command)
            paths += selection.paths + selection.trees if selection else [spec]
        return paths

    def _in_the_way(self, entries: dict[str, str], specs: list[str]) -> dict[str, str]:
        """The untracked files that another commit's files of the same name would replace."""
        call = self.call
        revision = call.arguments.value("-s", "--source") or ""
        if call.subcommand in ("reset", "checkout", "switch") and len(call.operands) > len(specs):
            revision = call.operands[0]
        untracked = [path for path, code in entries.items() if code in (UNTRACKED, IGNORED)]
        if revision in ("", "HEAD") or revision[0] == "-" or not untracked:
            return {}
        asked = untracked if len(untracked) <= _MAX_PATHSPECS else []
        rows = self.repository.lines("ls-tree", "-rz", "--name-only", revision, "--", *asked)
        theirs = set("\n".join(rows).split("\0"))
        return {path: entries[path] for path in untracked if path in theirs}

    def clean(self) -> None:
        call, root = self.call, self.repository.root
        if call.has("-i", "--interactive"):
            return
        if not call.has("-f", "--force") and "requireforce" not in str(self.command).lower():
            return
        codes = [IGNORED] if call.has("-X") else [UNTRACKED, *([IGNORED] * call.has("-x"))]
        entries = self.judge.losses.predicted.status(self.repository, self.command).entries
        entries = call.select(entries, call.operands or ["."], root)
        kept = [] if call.has("-X") else call.arguments.values("-e", "--exclude")
        kept += [p[1:] for p in call.arguments.values("-e", "--exclude") if p.startswith("!")]
        forces = len(call.arguments.values("-f", "--force"))
        doomed = {}
        for path, code in entries.items():
            if code not in codes or any(_is_ignored_by(pattern, path) for pattern in kept):
                continue
            if forces < 2 and os.path.exists(f"{root}/{path}/.git"):
                continue
            if call.has("-d") or call.operands or self._is_beside_tracked_files(path):
                doomed[path] = code
        self._report(git_rules.CLEAN, doomed, call.operands)

    def _is_beside_tracked_files(self, path: str) -> bool:
        """Without -d, git clean enters no untracked folder."""
        if file_kinds.is_generated(path) or os.path.isdir(f"{self.repository.root}/{path}"):
            return False
        folder = os.path.dirname(path)
        here = self.judge.workspace.physical(join_path(self.call.directory or "/", "x"))[:-2]
        return folder in ("", self.repository.relative(here)) or self.repository.tracks_under(
            folder
        )

    def drop_stash(self) -> None:
        repository, operands = self.repository, self.call.operands
        steps = self.judge.losses.predicted.git_calls(self.command, repository)
        steps = [step for step in steps if step.subcommand == "stash"]
        clears = operands[0] == "clear" or not is_known("".join(operands))
        name = stash_name(operands[1:])
        applied = [
            stash_name(step.operands[1:])
            for step in steps
            if step.operands[:1] == ["apply"] and self.command.follows(step.command)
        ]
        new = (
            self.judge.losses.predicted.status(repository, self.command).new_stashes
            if steps
            else []
        )
        rows = repository.lines("log", "-g", "--format=%H %gs", "refs/stash", "--")
        stack: list[dict[str, str] | str] = [*reversed(new), *rows]
        lost = []
        for number, stash in enumerate(stack):
            label = f"stash@{{{number}}}"
            if label in applied or not (clears or label == name):
                continue
            if isinstance(stash, dict):
                lost += self.judge.losses.describe(repository, stash)
            elif len(lost) > 5 or not self._is_applied(stash.split()[0]):
                lost.append(f"{label}, {stash.partition(' ')[2]}")
        if lost:
            self.judge.report(git_rules.DROP_STASH, self.command, listing(lost))
        else:
            self.judge.note(self.command, "no stash holds work that is not in the working tree")

    def _is_applied(self, stash: str) -> bool:
        """Whether the working tree has every line that the stash adds."""
        repository = self.repository
        if repository.commit(stash + "^3") and repository.names("ls-tree", stash + "^3"):
            return False
        options = ("-p", "-U0", "--no-renames", "--no-prefix")
        present: set[str] = set()
        added = False
        for line in repository.lines("diff-tree", *options, stash + "^", stash):
            if line.startswith("+++ "):
                try:
                    with open(f"{repository.root}/{line[4:].rstrip()}", "rb") as file:
                        present = set(os.fsdecode(file.read()).splitlines())
                except OSError:
                    present = set()
            elif line.startswith("Binary files"):
                return False
            elif line.startswith("+"):
                added = True
                if line[1:].rstrip("\r") not in present:
                    return False
        return added

    def remove_checkout(self) -> None:
        call, repository = self.call, self.repository
        names = call.operands[1:]
        if call.subcommand == "worktree":
            rows = repository.lines("worktree", "list", "--porcelain")
            trees = [row[9:] for row in rows if row.startswith("worktree ")]
            paths = [os.path.realpath(join_path(call.directory or "/", name)) for name in names]
            roots = [t for t in trees if t in paths or any(t.endswith("/" + n) for n in names)]
            roots = roots if all(map(is_known, names)) else trees[1:]
        elif call.operands[:1] in (["deinit"], ["update"]):
            changed = call.select(repository.status(), names, repository.root)
            roots = [f"{repository.root}/{path}" for path, code in changed.items() if "M" in code]
        else:
            return
        lost = []
        for root in roots:
            other = self.judge.workspace.repository(root)
            if other and other.root == root:
                entries = self.judge.losses.predicted.status(other, self.command).entries
                if not call.has("-f", "--force"):
                    # Git refuses a dirty worktree, but takes ignored files without a word.
                    entries = {path: code for path, code in entries.items() if code == IGNORED}
                entries = {p: c for p, c in entries.items() if not self._is_copy(other, p, c)}
                lost += self.judge.losses.describe(
                    other, self.judge.losses.unsaved(other, entries, self.command)
                )
        if lost:
            self.judge.report(git_rules.REMOVE_WORKTREE, self.command, listing(lost))

    def _is_copy(self, other: Repository, path: str, code: str) -> bool:
        """A worktree's .env is usually a copy of the main checkout's."""
        from recipes.engines.effects.trees import same_content

        if code != IGNORED or other is self.repository:
            return False
        return same_content(f"{other.root}/{path}", f"{self.repository.root}/{path}")


def _is_ignored_by(pattern: str, path: str) -> bool:
    pattern = pattern.rstrip("/")
    pattern = pattern if pattern.startswith("/") else "*/" + pattern
    return matches(pattern, "/" + path) or matches(pattern + "/*", "/" + path)
