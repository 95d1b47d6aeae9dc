"""From the record of changes to the edits that a formatter or a linter is to look at."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, partial

from common import git, repository
from common.config import Config
from common.context import Context
from common.paths import is_within
from common.text import count
from recipes.engines.changes import queries, versions
from recipes.engines.changes.queries import Change
from recipes.engines.toolchain import edits
from recipes.engines.toolchain.edits import Edit
from recipes.engines.toolchain.tool import Setup, SomeTool, Workshop

UNPARSABLE = "toolchain.unparsable"  # in `context.shared`: files whose syntax error has been told
MAX_FILE_BYTES = 1_000_000
MAX_FILES = 1000
_MAX_MOVE_CANDIDATES = 20


def by_tree(
    context: Context, changes: Iterable[Change], seconds: float
) -> Iterator[tuple[Workshop, list[Change]]]:
    """The changes in each trusted tree. All trees together get `seconds`."""
    started, project = time.monotonic(), context.project
    trees: dict[str, list[Change]] = {}
    for change in changes:
        trees.setdefault(repository.find_root(change.file) or change.root, []).append(change)
    for root, inside in trees.items():
        config = context.config if root == project.root else Config(root, project.launch_dir)
        if config.project.trusted:
            shop = Workshop(config, seconds, context.options["load_env"], started)
            yield shop, [one for one in inside if is_within(one.file, shop.root)]


def of_batch(context: Context, shop: Workshop, batch: Sequence[Change]) -> list[Edit]:
    """The batch's files, each compared with what it held at the prompt.

    So a file that one batch broke and the next mended is still known to have been in order.
    """
    turn = {change.file: change for change in queries.since_prompt(context, shop.root)}
    wanted = {change.file for change in batch if change.exists and change.file in turn}
    turn.update((c.file, c) for c in batch if c.file in wanted and turn[c.file].touched_since)
    return _edits(shop, list(turn.values()), wanted)


def of_turn(shop: Workshop, changes: Sequence[Change]) -> list[Edit]:
    """Deleted files too: other files may have needed them."""
    return _edits(shop, changes, {change.file for change in changes})


def work_for(
    shop: Workshop, made: Sequence[Edit], choose: Callable[[Edit], Iterable[Setup[SomeTool] | None]]
) -> dict[Setup[SomeTool], list[Edit]]:
    """The edits for each tool, without the files that git ignores."""
    sources = [edit for edit in made if edits.is_source(shop.shown(edit.path), edit.after)]
    chosen = [(setup, edit) for edit in sources for setup in choose(edit) if setup]
    ignored = _ignored(shop, {edit.path for _, edit in chosen})
    work: dict[Setup[SomeTool], list[Edit]] = {}
    for setup, edit in chosen:
        if edit.path not in ignored:
            work.setdefault(setup, []).append(edit)
    if work and shop.passed_over:
        rest = count(shop.passed_over, "file")
        shop.notices["many"] = f"{MAX_FILES:,} files are the limit, so it passed over {rest}."
    return work


def news(context: Context, shop: Workshop) -> str:
    """The notices that the person has not had in this session."""
    fresh = [text for key, text in shop.notices.items() if context.once(key)]
    return "\n".join(f"{context.recipe.name}: {text}" for text in fresh)


def _edits(shop: Workshop, changes: Sequence[Change], wanted: set[str]) -> list[Edit]:
    own = [c for c in changes if c.written and not c.touched_since and not c.is_link]
    gone = _Deleted(change for change in own if not change.exists)
    own = [c for c in own if c.file in wanted and edits.is_source(shop.shown(c.file))]
    shop.passed_over = max(len(own) - MAX_FILES, 0)
    made = []
    for change in sorted(own, key=lambda change: not change.exists)[:MAX_FILES]:
        content = _content(change)
        if content is not None and change.existed:
            made.append(Edit(change.file, partial(_before, change, content), content))
        elif content is not None:
            made.append(gone.moved_to(change, content) or Edit(change.file, lambda: None, content))
    origins = {edit.origin for edit in made if edit.origin != edit.path}
    return [edit for edit in made if edit.path not in origins]


class _Deleted:
    """The record knows a move as a delete and an add. This pairs them again."""

    def __init__(self, changes: Iterable[Change]) -> None:
        self._by_trait: dict[str, list[Change]] = {}
        self._content = cache(Change.before)
        for change in changes:
            for trait in (change.old.name, *_name_and_suffix(change)):
                self._by_trait.setdefault(trait, []).append(change)

    def moved_to(self, change: Change, content: bytes) -> Edit | None:
        """The same content, or more than half of its lines, was in a deleted file."""
        for old in self._by_trait.get(change.new.name, ()):
            return Edit(change.file, lambda: content, content, old.file)
        lines = set(edits.lines_of(content))
        for trait in _name_and_suffix(change):
            for old in self._by_trait.get(trait, [])[:_MAX_MOVE_CANDIDATES]:
                shared = lines.intersection(edits.lines_of(self._content(old) or b""))
                if 2 * len(shared) > len(lines):
                    return Edit(change.file, partial(self._content, old), content, old.file)
        return None


def _name_and_suffix(change: Change) -> tuple[str, str]:
    return os.path.basename(change.file), f"*{os.path.splitext(change.file)[1]}"


def _content(change: Change) -> bytes | None:
    """None for a file that is too large or read-only, or has changed since it was recorded."""
    if not change.exists:
        return b""
    try:
        if os.path.getsize(change.file) > MAX_FILE_BYTES or not os.access(change.file, os.W_OK):
            return None
    except OSError:
        return None
    content = edits.content_of(change.file)
    known = change.new.source == versions.COPIED and content is not None
    return None if known and versions.blob_id(content or b"") != change.new.name else content


def _before(change: Change, content: bytes) -> bytes:
    """If no copy was kept, no line is known to be the agent's."""
    before = change.before()
    return content if before is None else before


def _ignored(shop: Workshop, paths: set[str]) -> set[str]:
    if not paths or not shop.project.in_git:
        return set()
    asked = b"\0".join(map(os.fsencode, paths))
    try:
        listed = git.git(
            shop.root, "check-ignore", "-z", "--stdin", stdin=asked, trusted=True, ok=(0, 1)
        )
    except git.GitError:
        return set()
    return set(os.fsdecode(listed).split("\0"))
