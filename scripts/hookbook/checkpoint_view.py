"""Checkpoints and planned changes in words, with no secret in them."""

from __future__ import annotations

import difflib
import stat
import time

from common import credentials
from common.text import count, first_few, one_line
from hookbook.console import CommandError, Console
from recipes.engines import file_kinds
from recipes.engines.changes import queries, steps
from recipes.engines.changes.history import Checkpoint
from recipes.engines.changes.undo_plan import Move, Plan
from recipes.engines.changes.versions import ABSENT
from recipes.engines.protect.env_keys import env_keys

KINDS = {steps.AGENT: "agent", steps.PROMPT: "prompt", steps.UNDO: "undo", steps.PERSON: "you"}
_LARGEST_DIFF = 1_000_000
_STYLES = {"+": "green", "-": "red", "@": "cyan"}


def find(known: list[Checkpoint], name: str, console: Console) -> Checkpoint:
    for checkpoint in reversed(known):
        if checkpoint.id == name:
            return checkpoint
    listing = console.command("checkpoints")
    raise CommandError(f"This project has no checkpoint {name}. To list them: {listing}")


def when(checkpoint: Checkpoint) -> str:
    moment = time.localtime(checkpoint.time)
    today = moment[:3] == time.localtime()[:3]
    return time.strftime("%H:%M:%S" if today else "%b %d %H:%M", moment)


def label(checkpoint: Checkpoint, limit: int) -> str:
    return (
        one_line(credentials.mask(checkpoint.label), limit) or "changes between the agent's calls"
    )


def shown(path: str) -> str:
    """A name with a line break or another control character in it must not pass for another."""
    return path if path.isprintable() else ascii(path)


def some(paths: list[str], most: int = 3) -> str:
    return first_few(paths, most, shown)


def files(checkpoint: Checkpoint) -> str:
    unsure = checkpoint.unsure_paths
    sure = some([path for path in checkpoint.paths if path not in unsure])
    return "; ".join(filter(None, [sure, f"maybe yours: {some(sorted(unsure))}" if unsure else ""]))


def show_other_trees(console: Console, root: str) -> None:
    """An agent in a worktree leaves its checkpoints there."""
    try:
        changes = queries.changed_files(console.session()[0])
    except CommandError:  # there has been no session here
        return
    for other in sorted({change.root for change in changes} - {root}):
        console.say(f"The session also changed {shown(other)}, which has its own checkpoints.")


def show_diff(console: Console, plan: Plan, move: Move) -> None:
    """From the file as it is to the file as it would be."""
    info = plan.tree.stat(move.path)
    now = (info and plan.tree.read(move.path, info, plan.largest)) or b""
    then = plan.contents.read(move.path, move.then) or b""
    console.say(f"\n--- {shown(move.path)} (now)\n+++ {shown(move.path)} (after undo)", "bold")
    if ABSENT not in (move.now, move.then) and not move.now.same_mode(move.then):
        console.say(f"mode {stat.filemode(move.now.mode)} -> {stat.filemode(move.then.mode)}")
    for line in _differences(move.path, now, then) if now != then else []:
        console.say(line, _STYLES.get(line[:1], ""))


def _differences(path: str, now: bytes, then: bytes) -> list[str]:
    sizes = f"{count(len(now), 'byte')} -> {count(len(then), 'byte')}"
    if b"\0" in now or b"\0" in then or max(len(now), len(then)) > _LARGEST_DIFF:
        return [f"binary or large: {sizes}"]
    old, new = now.decode(errors="replace"), then.decode(errors="replace")
    if file_kinds.is_env_file(path):
        return [f"secret file, key names only: {sizes}", *_key_differences(old, new)]
    if file_kinds.is_secret(path):
        return [f"secret file, not shown: {sizes}"]
    old_lines, new_lines = (credentials.mask(text).splitlines() for text in (old, new))
    lines = list(difflib.unified_diff(old_lines, new_lines, lineterm=""))[2:]
    return lines or [f"only line ends or masked secrets differ: {sizes}"]


def _key_differences(old: str, new: str) -> list[str]:
    before, after = _definitions(old), _definitions(new)
    return [
        f"{'+' if key not in before else '-' if key not in after else '~'} {key}"
        for key in {**before, **after}
        if before.get(key) != after.get(key)
    ]


def _definitions(text: str) -> dict[str, list[str]]:
    """Each key's lines, to compare and never to show."""
    found: dict[str, list[str]] = {key: [] for key in env_keys(text)}
    lines: list[str] = []
    for line in filter(None, map(str.strip, text.lstrip("\ufeff").splitlines())):
        lines = found.get(line.removeprefix("export ").partition("=")[0].strip(), lines)
        if not line.startswith("#"):
            lines.append(line)
    return found
