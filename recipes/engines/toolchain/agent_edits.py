"""From the record of changes to the edits that a formatter or a linter is to look at."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from functools import cache, partial
from typing import TYPE_CHECKING

from common import git, repository
from common.config import Config
from common.context import Context
from common.paths import is_within
from common.text import count
from recipes.engines.changes import queries, versions
from recipes.engines.changes.queries import Change
from recipes.engines.toolchain.file_edit import FileEdit, is_source, read_bytes, split_lines
from recipes.engines.toolchain.project_tool import ProjectTool, SomeTool
from recipes.engines.toolchain.tool_job import ToolJob

if TYPE_CHECKING:
    from recipes.engines.toolchain.locate import VariableLoader

UNPARSABLE = "toolchain.unparsable"  # in `context.shared`: files whose syntax error was reported
MAX_FILE_BYTES = 1_000_000
MAX_FILES = 1000
_MAX_MOVE_CANDIDATES = 20


def jobs(
    context: Context, changes: Iterable[Change], seconds: float, load_variables: VariableLoader
) -> Iterator[tuple[ToolJob, list[Change]]]:
    """A job for each trusted checkout, with the changes in it. All together get `seconds`."""
    started = time.monotonic()
    by_root: dict[str, list[Change]] = {}
    for change in changes:
        root = repository.find_root(change.file) or change.root
        by_root.setdefault(root, []).append(change)
    for root, inside in by_root.items():
        config = context.config
        if root != context.project.root:
            config = Config(root, context.project.launch_dir)
        if config.project.trusted:
            job = ToolJob(config, seconds, load_variables, started)
            yield job, [change for change in inside if is_within(change.file, job.root)]


def of_batch(
    context: Context, job: ToolJob, batch: Sequence[Change], copies: Container[str] = ()
) -> list[FileEdit]:
    """The edits to a batch's files, each compared with what the file held at the prompt.

    So a file that one batch broke and the next fixed is still known to have been in order. One
    that the person has changed since the prompt is compared with what it held before the batch, and
    so are the `copies`, whose lines the agent did not write.
    """
    turn = {change.file: change for change in queries.since_prompt(context, job.root)}
    wanted = set()
    for change in batch:
        if change.exists and change.file in turn:
            wanted.add(change.file)
            if turn[change.file].touched_since or change.file in copies:
                turn[change.file] = change
    return _edits(job, list(turn.values()), wanted)


def of_turn(job: ToolJob, changes: Sequence[Change]) -> list[FileEdit]:
    """The edits for all these changes, deletions included: other files may need what is gone."""
    return _edits(job, changes, {change.file for change in changes})


def group_by_tool(
    job: ToolJob,
    edits: Sequence[FileEdit],
    tools_for: Callable[[FileEdit], Iterable[ProjectTool[SomeTool] | None]],
) -> dict[ProjectTool[SomeTool], list[FileEdit]]:
    """The edits for each tool, without generated files and those that git ignores."""
    chosen: list[tuple[ProjectTool[SomeTool], FileEdit]] = []
    for edit in edits:
        if is_source(job.relative(edit.path), edit.after):
            chosen += [(tool, edit) for tool in tools_for(edit) if tool]
    ignored = _ignored_by_git(job, {edit.path for _, edit in chosen})
    groups: dict[ProjectTool[SomeTool], list[FileEdit]] = {}
    for tool, edit in chosen:
        if edit.path not in ignored:
            groups.setdefault(tool, []).append(edit)
    if groups and job.files_over_limit:
        skipped = count(job.files_over_limit, "file")
        job.notices["many"] = f"{MAX_FILES:,} files are the limit, so it skipped {skipped}."
    return groups


def new_notices(context: Context, job: ToolJob) -> list[str]:
    """The job's notices that the person has not had in this session, with the recipe's name."""
    return [
        f"{context.recipe.name}: {text}" for key, text in job.notices.items() if context.once(key)
    ]


def _edits(job: ToolJob, changes: Sequence[Change], wanted: set[str]) -> list[FileEdit]:
    """The edits to the `wanted` files. The other changes may show where one was moved from."""
    own = list(filter(_is_agents_alone, changes))
    deleted = _DeletedFiles(change for change in own if not change.exists)
    sources = [
        change for change in own if change.file in wanted and is_source(job.relative(change.file))
    ]
    sources.sort(key=lambda change: not change.exists)  # deletions are the first to be left out
    job.files_over_limit = len(sources[MAX_FILES:])
    edits = []
    for change in sources[:MAX_FILES]:
        content = _current_content(change)
        if content is not None:
            edits.append(_edit_for(change, content, deleted))
    moved_away = {edit.origin for edit in edits if edit.origin != edit.path}
    return [edit for edit in edits if edit.path not in moved_away]


def _is_agents_alone(change: Change) -> bool:
    return change.written and not change.touched_since and not change.is_link


def _edit_for(change: Change, content: bytes, deleted: _DeletedFiles) -> FileEdit:
    if change.existed:
        return FileEdit(change.file, partial(_earlier_content, change, content), content)
    return deleted.as_move(change, content) or FileEdit(change.file, lambda: None, content)


class _DeletedFiles:
    """Finds the deleted file that a new one was moved from: the record knows no moves."""

    def __init__(self, changes: Iterable[Change]) -> None:
        self._by_version: dict[str, Change] = {}
        self._by_likeness: dict[str, list[Change]] = {}
        self._content = cache(Change.before)
        for change in changes:
            self._by_version.setdefault(change.old.name, change)
            for key in _name_and_suffix(change):
                self._by_likeness.setdefault(key, []).append(change)

    def as_move(self, added: Change, content: bytes) -> FileEdit | None:
        """A new file as a move, if a deleted one held its content or over half of its lines."""
        identical = self._by_version.get(added.new.name)
        if identical:
            return FileEdit(added.file, lambda: content, content, identical.file)
        lines = set(split_lines(content))
        for key in _name_and_suffix(added):
            for old in self._by_likeness.get(key, [])[:_MAX_MOVE_CANDIDATES]:
                shared = lines.intersection(split_lines(self._content(old) or b""))
                if len(shared) > len(lines) / 2:
                    return FileEdit(added.file, partial(self._content, old), content, old.file)
        return None


def _name_and_suffix(change: Change) -> tuple[str, str]:
    suffix = os.path.splitext(change.file)[1]
    return os.path.basename(change.file), f"*{suffix}"


def _current_content(change: Change) -> bytes | None:
    """What the file holds. None if it is too large or read-only, or differs from the record."""
    if not change.exists:
        return b""
    try:
        if os.path.getsize(change.file) > MAX_FILE_BYTES or not os.access(change.file, os.W_OK):
            return None
    except OSError:
        return None
    content = read_bytes(change.file)
    if content is None:
        return None
    if change.new.source == versions.COPIED and versions.blob_id(content) != change.new.name:
        return None
    return content


def _earlier_content(change: Change, content: bytes) -> bytes:
    """What the file held. If no copy was kept, its present content: no line is the agent's then."""
    before = change.before()
    return content if before is None else before


def _ignored_by_git(job: ToolJob, paths: set[str]) -> set[str]:
    if not paths or not job.project.in_git:
        return set()
    asked = b"\0".join(map(os.fsencode, paths))
    try:
        listed = git.git(
            job.root, "check-ignore", "-z", "--stdin", stdin=asked, trusted=True, ok=(0, 1)
        )
    except git.GitError:
        return set()
    return set(os.fsdecode(listed).split("\0"))
