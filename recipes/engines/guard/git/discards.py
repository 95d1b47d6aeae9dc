"""Git commands that discard changes or delete untracked files, judged by what there is to lose."""

from __future__ import annotations

import os

from recipes.engines import file_kinds
from recipes.engines.guard.git import git_rules
from recipes.engines.guard.git.effective_config import EffectiveConfig
from recipes.engines.guard.git_queries import IGNORED, UNTRACKED
from recipes.engines.guard.rules import listing
from recipes.engines.guard.workspace import real_path
from recipes.engines.shell.command import join_path, pattern_of
from recipes.engines.shell.pathname_expansion import matches

TYPE_CHECKING = False
if TYPE_CHECKING:
    from recipes.engines.effects.git_effects import Discard
    from recipes.engines.guard.git_queries import Repository
    from recipes.engines.guard.judge import Judge
    from recipes.engines.guard.rules import Rule
    from recipes.engines.shell.git_call import GitCall

_UNMERGED = ("DD", "AU", "UD", "UA", "DU", "AA", "UU")
_MAX_PATHSPECS = 200


def check_discard(discard: Discard, call: GitCall, judge: Judge, repository: Repository) -> None:
    """Judge `git reset --hard`, `git checkout -- FILE`, `git restore` and their like."""
    specs = discard.specs
    paths = _resolved(specs, call, judge)
    if specs and not paths:
        return
    entries = call.select(_entries_before(call, judge, repository), paths, repository.root)
    if call.subcommand == "checkout" and specs and discard.staged_too:
        # It leaves alone what the commit lacks, as it does untracked files.
        entries.update({path: UNTRACKED for path, code in entries.items() if code[0] == "A"})
    taken = {}
    for path, code in entries.items():
        if _is_discarded(code, discard) and not os.path.isdir(f"{repository.root}/{path}"):
            taken[path] = code
    taken.update(_in_the_way(entries, _revision_of(call, specs), repository))
    _report(git_rules.DISCARD, taken, specs, call, judge, repository)
    if not specs and _enters_submodules(call, judge, repository):
        in_each = ["git", "submodule", "foreach", "git reset --hard"]
        judge.check_as(in_each, call.command, call.directory)


def _enters_submodules(call: GitCall, judge: Judge, repository: Repository) -> bool:
    if call.has("--no-recurse-submodules") or not os.path.exists(repository.root + "/.gitmodules"):
        return False
    if call.has("--recurse-submodules"):
        return True
    return EffectiveConfig(call, judge, repository).is_on("submodule.recurse")


def _entries_before(call: GitCall, judge: Judge, repository: Repository) -> dict[str, str]:
    """What is uncommitted, and for a reset to another commit, what this line has just committed."""
    status = judge.losses.predicted.status(repository, call.command)
    entries = {**repository.hidden_edits(["."], with_skipped=False), **status.entries}
    if call.subcommand == "reset" and call.operands not in ([], ["HEAD"], ["@"]):
        return {**status.committed, **entries}
    return entries


def _is_discarded(code: str, discard: Discard) -> bool:
    if code in (UNTRACKED, IGNORED):
        return False
    if discard.specs and code in _UNMERGED:  # taking one side is how a conflict is resolved
        return False
    return discard.staged_too or code[1] != " "


def _resolved(specs: list[str], call: GitCall, judge: Judge) -> list[str]:
    """The pathspecs, with the names that a pipe or a substitution gives where they can be told."""
    paths = []
    for spec in specs:
        selection = None
        if call.command.sources(spec):
            selection = judge.workspace.selector.select(spec, call.command)
        if selection:
            paths += selection.paths + selection.trees
        else:
            paths.append(spec)
    return paths


def _revision_of(call: GitCall, specs: list[str]) -> str:
    """The commit that the files are taken from, if the command names one."""
    if call.subcommand in ("reset", "checkout", "switch") and len(call.operands) > len(specs):
        return call.operands[0]
    return call.arguments.value("-s", "--source") or ""


def _in_the_way(entries: dict[str, str], revision: str, repository: Repository) -> dict[str, str]:
    """The untracked files that another commit's files of the same name would replace."""
    untracked = [path for path, code in entries.items() if code in (UNTRACKED, IGNORED)]
    if revision in ("", "HEAD") or revision.startswith("-") or not untracked:
        return {}
    specs = untracked if len(untracked) <= _MAX_PATHSPECS else []
    rows = repository.lines("ls-tree", "-rz", "--name-only", revision, "--", *specs)
    theirs = set("\n".join(rows).split("\0"))
    return {path: entries[path] for path in untracked if path in theirs}


def check_clean(call: GitCall, judge: Judge, repository: Repository) -> None:
    """Judge `git clean`."""
    if call.has("-i", "--interactive") or not _is_clean_forced(call, judge, repository):
        return
    entries = judge.losses.predicted.status(repository, call.command).entries
    entries = call.select(entries, call.operands or ["."], repository.root)
    enters_folders = call.has("-d") or call.operands
    taken = {}
    for path, code in entries.items():
        if code not in _cleaned_codes(call) or _is_spared(path, call, repository):
            continue
        if enters_folders or _is_beside_tracked_files(path, call, judge, repository):
            taken[path] = code
    _report(git_rules.CLEAN, taken, call.operands, call, judge, repository)


def _is_clean_forced(call: GitCall, judge: Judge, repository: Repository) -> bool:
    if call.has("-f", "--force"):
        return True
    return not EffectiveConfig(call, judge, repository).is_on("clean.requireForce", default=True)


def _cleaned_codes(call: GitCall) -> list[str]:
    if call.has("-X"):
        return [IGNORED]
    if call.has("-x"):
        return [UNTRACKED, IGNORED]
    return [UNTRACKED]


def _is_spared(path: str, call: GitCall, repository: Repository) -> bool:
    """Whether `git clean` leaves a path: by `--exclude`, or as a repository without `-ff`."""
    excludes = call.arguments.values("-e", "--exclude")
    patterns = [pattern[1:] for pattern in excludes if pattern.startswith("!")]
    if not call.has("-X"):  # there an exclusion adds to what is ignored, and so to what goes
        patterns += excludes
    if any(_is_ignored_by(pattern, path) for pattern in patterns):
        return True
    is_forced_twice = len(call.arguments.values("-f", "--force")) > 1
    return not is_forced_twice and os.path.exists(f"{repository.root}/{path}/.git")


def _is_ignored_by(pattern: str, path: str) -> bool:
    pattern = pattern.rstrip("/")
    if not pattern.startswith("/"):
        pattern = "*/" + pattern
    return matches(pattern, "/" + path) or matches(pattern + "/*", "/" + path)


def _is_beside_tracked_files(
    path: str, call: GitCall, judge: Judge, repository: Repository
) -> bool:
    """Whether `git clean` reaches a path without -d, with which it enters no untracked folder."""
    if file_kinds.is_generated(path) or os.path.isdir(f"{repository.root}/{path}"):
        return False
    folder = os.path.dirname(path)
    here = repository.relative(real_path(call.directory or "/"))
    return folder in ("", here) or repository.tracks_under(folder)


def _report(
    rule: Rule,
    entries: dict[str, str],
    specs: list[str],
    call: GitCall,
    judge: Judge,
    repository: Repository,
) -> None:
    """Report those of the entries that are unsaved. The agent may name and take its own files."""
    command = call.command
    losses = judge.losses
    lost = losses.unsaved(repository, entries, command)
    for spec in dict.fromkeys(specs if lost else ()):
        judge.deadline.check()
        path = judge.workspace.physical(join_path(call.directory or "/", spec))
        relative = repository.relative(path)
        if pattern_of(spec) or relative not in lost:
            continue
        if not losses.unsaved(repository, {relative: lost[relative]}, command, named=True):
            judge.note(command, f"{relative} holds only the agent's own changes")
            del lost[relative]
    if lost:
        judge.report(rule, command, listing(judge.losses.describe(repository, lost)))
    else:
        judge.note(command, "there is no unsaved work for it to discard")
