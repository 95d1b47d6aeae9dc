"""The effects of git on the files that its command line names."""

from __future__ import annotations

import os

from recipes.engines.effects.copying import Transfer, effects_of_pairs, pair_up
from recipes.engines.effects.effect import (
    CREATE,
    DELETE,
    OVERWRITE,
    PRINT,
    STAGE,
    Effect,
    unknown_effect,
)
from recipes.engines.shell.arguments import words
from recipes.engines.shell.command import join_path
from recipes.engines.shell.git_call import GitCall

TYPE_CHECKING = False
if TYPE_CHECKING:
    from recipes.engines.shell.command import Command

_PRINTING = ("show", "diff", "log", "blame", "cat-file", "grep")
_ONLY_READING = frozenset(_PRINTING).union(words("""
    status describe shortlog ls-files ls-tree rev-parse rev-list merge-base for-each-ref show-ref
    check-ignore diff-tree diff-index name-rev count-objects version
"""))
_SUMMARIES = ("--stat", "--name-only", "--name-status", "--quiet", "--numstat")
_RUN_PROGRAMS = words("--ext-diff --upload-pack --receive-pack --exec --open-files-in-pager -O")
_EXCLUDING = (":!", ":^", ":(exclude")


class Discard:
    """The uncommitted changes that a git command throws away.

    specs:       the pathspecs whose changes go. None given means the whole tree.
    staged_too:  what is in the index goes as well.
    """

    def __init__(self, specs: list[str], *, staged_too: bool) -> None:
        self.specs = specs
        self.staged_too = staged_too


def effects_of_git(command: Command) -> list[Effect]:
    call = GitCall(command)
    effects = [unknown_effect(command, option) for option in _RUN_PROGRAMS if call.has(option)]
    for file in call.arguments.values("--output"):
        effects.append(Effect(OVERWRITE, _located(file, call), command, cause="--output"))
    if call.subcommand in _ONLY_READING:
        return effects + [Effect(PRINT, _located(file, call), command) for file in _printed(call)]
    is_dry_run = call.has("--dry-run") or (
        call.has("-n") and call.subcommand in ("add", "stage", "rm", "mv", "clean")
    )
    if not is_dry_run:
        effects += _changes(call)
    return [*effects, unknown_effect(command)]


def _located(name: str, call: GitCall) -> str:
    """A path that git is given, from the folder that `-C` has chosen."""
    if call.cwd == call.command.cwd:
        return name
    return join_path(call.cwd, name)


def _printed(call: GitCall) -> list[str]:
    """The files whose content it shows, at any revision."""
    if call.subcommand not in _PRINTING or call.has(*_SUMMARIES):
        return []
    if call.subcommand == "log" and not call.has("-p"):
        return []
    specs = call.operands
    if call.subcommand == "grep" and not call.has("-e"):
        specs = specs[1:]
    return [spec.rpartition(":")[2] for spec in specs if not spec.startswith(_EXCLUDING)]


def _changes(call: GitCall) -> list[Effect]:
    if call.subcommand in ("add", "stage", "commit"):
        return _staging(call)
    if call.subcommand == "mv":
        return _moving(call)
    if call.subcommand == "clean":
        return _by_git(DELETE, call.operands, call)
    discard = discarded_by(call)
    if discard is None:
        return []
    if call.subcommand == "rm":
        return _by_git(DELETE, discard.specs, call, recursive=True)
    return _by_git(OVERWRITE, discard.specs, call)


def _by_git(kind: str, specs: list[str], call: GitCall, *, recursive: bool = False) -> list[Effect]:
    names = [_located(spec, call) for spec in specs if not spec.startswith(":")]
    return [Effect(kind, name, call.command, recursive=recursive, by_git=True) for name in names]


def _staging(call: GitCall) -> list[Effect]:
    """One STAGE of the folder that git runs in. Its pathspecs select from that together."""
    whole_tree = ["-a"] if call.subcommand == "commit" else ["-A", "-u", "--update"]
    if not call.operands and not call.has("--all", *whole_tree):
        return []
    return [Effect(STAGE, _located(".", call), call.command, recursive=True, by_git=True)]


def _moving(call: GitCall) -> list[Effect]:
    transfer = Transfer()
    transfer.moves = True
    transfer.replaces_links = True
    if not call.has("-f", "--force"):
        transfer.on_target = CREATE
    operands = [_located(name, call) for name in call.operands]
    return effects_of_pairs(pair_up(operands, call.command), call.command, transfer)


def discarded_by(call: GitCall) -> Discard | None:
    """Which uncommitted changes the command throws away, if it is one that does."""
    name = call.subcommand
    if call.has("-p", "--patch"):
        return None
    if _resets_whole_tree(call):
        return Discard([], staged_too=True)
    if name == "checkout-index" and not call.has("--prefix"):
        return Discard(call.operands or ["."], staged_too=False)
    if name == "rm" and call.operands and not call.has("--cached"):
        return Discard(call.operands, staged_too=True)
    if name == "restore":
        return _discarded_by_restore(call)
    if name == "checkout":
        return _discarded_by_checkout(call)
    return None


def _resets_whole_tree(call: GitCall) -> bool:
    if call.subcommand == "reset":
        return call.has("--hard")
    if call.subcommand == "read-tree":
        return call.has("--reset") and call.has("-u")
    if call.subcommand == "switch":
        return call.has("-f", "--force", "--discard-changes")
    return call.subcommand in ("checkout", "restore") and call.has("--pathspec-from-file")


def _discarded_by_restore(call: GitCall) -> Discard | None:
    staged = call.has("-S", "--staged")
    only_unstages = staged and not call.has("-W", "--worktree")
    if only_unstages or not call.operands:
        return None
    return Discard(call.operands, staged_too=staged)


def _discarded_by_checkout(call: GitCall) -> Discard | None:
    revisions = call.arguments.separator
    if revisions is None:
        revisions = 0 if _starts_with_path(call) else 1
    specs = call.operands[revisions:]
    if specs:
        return Discard(specs, staged_too=revisions > 0)
    if call.has("-f", "--force", "--discard-changes"):
        return Discard([], staged_too=True)
    return None


def _starts_with_path(call: GitCall) -> bool:
    """Whether checkout's first operand is a path. With no `--`, it is if there is such a file."""
    if not call.operands or call.has("-b", "-B"):
        return False
    first = call.operands[0]
    if first == "." or first.startswith(":") or "*" in first:
        return True
    if first and os.path.lexists(join_path(call.directory or "/", first)):
        return True
    for source in call.command.sources(first):
        for step in (source, *source.upstream()):
            if step.name == "find" or "ls-files" in step.args or "--name-only" in step.args:
                return True
    return False
