"""Judges cp, mv, rsync and their kin by what they would replace or, with --delete, remove."""

from __future__ import annotations

import os

from common.paths import is_within
from recipes.engines import file_kinds
from recipes.engines.guard import system_paths
from recipes.engines.guard.files import file_rules
from recipes.engines.guard.files.deletion import is_remote_scratch, judge_deletion, judge_overwrite
from recipes.engines.guard.predicted_state import transfers
from recipes.engines.guard.redirects import is_edit
from recipes.engines.guard.rules import listing
from recipes.engines.shell.arguments import Arguments
from recipes.engines.shell.globs import matches
from recipes.engines.shell.unknown import is_known, shown, split_at_colon

TYPE_CHECKING = False
if TYPE_CHECKING:
    from recipes.engines.guard.judge import Judge
    from recipes.engines.shell.command import Command

_KEEPS_TARGET = ("-n", "--no-clobber", "-b", "--backup", "--dry-run", "--list-only")
_MAX_COMPARED = 1 << 20


def check_copy(command: Command, judge: Judge) -> None:
    name = command.name
    arguments = Arguments(command.args, "-e -f --exclude" if name == "rsync" else "")
    if name == "ln" and not arguments.has("-f", "--force"):
        return
    pairs = transfers(command)
    if name == "mv":
        _check_moved(pairs, command, judge)
    if (arguments.has(*_KEEPS_TARGET) or "--update=none" in command.args) and name != "ln":
        return
    if (
        name in ("cp", "mv")
        and arguments.has("-i")
        and not arguments.has("-f")
        and not command.stdin
    ):
        return  # it asks, and nobody answers
    mirrors = any(o == "--del" or o.startswith("--delete") for o, _ in arguments.options)
    excluded = [] if arguments.has("--delete-excluded") else arguments.values("--exclude")
    comparison = _Comparison(judge, mirrors, excluded)
    for source, target in pairs:
        judge.seconds_left()
        if name in ("rsync", "scp") and _is_remote(target):
            if mirrors and not is_remote_scratch(split_at_colon(target)[2]):
                judge.report(file_rules.REMOTE, command, f"all else in {shown(target)}")
            continue
        old = command.path(target)
        new = None if name in ("rsync", "scp") and _is_remote(source) else command.path(source)
        if old is None or not is_known(old) or not os.path.isdir(old):
            if mirrors and (old is None or not is_known(old)):
                comparison.removed.append(target)
            elif not _is_harmless(new, old, command):
                is_written_here = bool(command.script.files.get(new or "", "").strip())
                judge_overwrite(judge, [target], command, rewrite=is_written_here)
        elif name != "mv" and not judge.stakes(command).is_scratch(old):
            if mirrors and system_paths.is_vital(old, judge.stakes(command).home):
                comparison.removed.append(target)
            else:
                comparison.compare(new if new and is_known(new) else "", old, "")
    if comparison.removed:
        judge_deletion(judge, comparison.removed, command, recursive=True, bulk=True)
    if comparison.replaced and not arguments.has("--ignore-existing"):
        judge_overwrite(judge, comparison.replaced, command, bulk=True)


def _is_remote(path: str) -> bool:
    host, colon, _ = shown(path).partition(":")
    return bool(colon) and "/" not in host and len(host) > 1


def _check_moved(pairs: list[tuple[str, str]], command: Command, judge: Judge) -> None:
    for source, target in pairs:
        path = command.path(source)
        if target.startswith("/dev/null"):
            judge.delete([source], command)
        elif path and is_known(path):
            stakes = judge.stakes(command)
            path = stakes.physical(path)
            in_system = stakes.is_system(path) and not stakes.repository(os.path.dirname(path))
            needed = system_paths.is_vital(path, stakes.home) or (
                in_system and os.path.lexists(path)
            )
            if needed and not stakes.is_scratch(path):
                judge.report(file_rules.SYSTEM, command, path)
            elif _is_thrown_away(path, target, command, judge):
                history = stakes.history_in(path)
                if lost := history or listing(stakes.losses([path], command, named=False)):
                    rule = file_rules.REPOSITORY if history else file_rules.DELETE
                    judge.report(rule, command, lost, "Rename it where it is, or copy it.")


def _is_thrown_away(path: str, target: str, command: Command, judge: Judge) -> bool:
    """History or a main folder of the home, left in a temp folder, which the system empties."""
    stakes = judge.stakes(command)
    is_main = os.path.dirname(path) == stakes.home and os.path.isdir(path)
    if not is_main and not stakes.history_in(path):
        return False
    new = command.path(target) or ""
    later = [step for step in command.script.commands[command.index + 1 :] if step.name == "mv"]
    moves_on = any(step.path(old) == new for step in later for old, _ in transfers(step))
    return not moves_on and stakes.is_scratch(stakes.physical(new))


def _is_harmless(new: str | None, old: str | None, command: Command) -> bool:
    """Replacing a link, or a file by its own content or an edit of it, loses nothing."""
    if old is None or not is_known(old):
        return False
    if command.name in ("ln", "mv", "install") and os.path.islink(old):
        return True
    return new is not None and (same_content(new, old) or is_edit(new, old, command))


def same_content(first: str, second: str) -> bool:
    try:
        if not os.path.isfile(first) or not os.path.isfile(second):
            return False
        size = os.path.getsize(first)
        if size != os.path.getsize(second) or size > _MAX_COMPARED:
            return False
        with open(first, "rb") as one, open(second, "rb") as other:
            return one.read() == other.read()
    except OSError:
        return False


class _Comparison:
    """What copying one tree onto another replaces, and what mirroring it removes."""

    def __init__(self, judge: Judge, mirrors: bool, excluded: list[str]) -> None:
        self._judge, self._mirrors = judge, mirrors
        self._excluded = [pattern.rstrip("/") for pattern in excluded]
        self.removed: list[str] = []
        self.replaced: list[str] = []

    def compare(self, new: str, old: str, relative: str) -> None:
        """`new` is empty when the source cannot be seen, so that it may lack anything."""
        self._judge.seconds_left()
        try:
            names = os.listdir(old)
        except OSError:
            return
        for name in names:
            inner = f"{relative}/{name}"
            source, target = f"{new}/{name}", f"{old}/{name}"
            if name in file_kinds.GENERATED_FOLDERS or self._is_excluded(inner):
                continue
            if not new or not os.path.lexists(source):
                if self._mirrors and not is_within(new, target):
                    self.removed.append(target)
            elif os.path.isdir(target) and not os.path.islink(target):
                self.compare(source, target, inner)
            elif not same_content(source, target):
                self.replaced.append(target)

    def _is_excluded(self, relative: str) -> bool:
        return any(
            matches(pattern if pattern.startswith("/") else "*/" + pattern, relative)
            for pattern in self._excluded
        )
