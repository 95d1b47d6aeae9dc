"""Formatting what the agent wrote, and nothing else.

A legacy file is one that was not formatted before the agent's edit. Only the edited lines of such
a file may change.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from itertools import islice
from typing import NamedTuple

from common import credentials
from common.secret_names import is_secret
from recipes.engines.formatting import dialects, meaning
from recipes.engines.formatting.formatter_calls import (
    UnparsableError,
    format_files,
    format_text,
)
from recipes.engines.formatting.formatters import Formatter
from recipes.engines.formatting.spans import (
    changed_spans,
    differs_only_in,
    editable_spans,
    trim_blank_lines,
)
from recipes.engines.toolchain.file_edit import FileEdit, LineSpan, read_bytes
from recipes.engines.toolchain.git_copies import find_git_copies
from recipes.engines.toolchain.overwrite import overwrite
from recipes.engines.toolchain.project_tool import ProjectTool, partition
from recipes.engines.toolchain.tool_job import ToolFailedError

Recording = Callable[[list[str]], AbstractContextManager[object]]

MAX_RANGE_CALLS = 10
_MAX_ERROR_LENGTH = 800


class SyntaxProblem(NamedTuple):
    """A formatter's own words about a file that it could not parse, with credentials masked."""

    formatter: str
    message: str


class FormatResult:
    """What came of formatting some edits. A formatter's own errors go to its job instead."""

    def __init__(self) -> None:
        self.written: list[str] = []
        self.syntax_errors: dict[str, SyntaxProblem] = {}  # by path
        #: By formatter: the first legacy file whose edited lines it could not format alone.
        self.left_unformatted: dict[str, str] = {}
        #: By formatter: the first file in which it would have changed more than layout.
        self.discarded: dict[str, str] = {}
        #: The files that were left as they are, being copies or restored from history.
        self.copies: set[str] = set()
        #: The written files that git has as they were before: in the last commit, or only staged.
        self.committed: list[str] = []
        self.staged: list[str] = []
        #: Left as written, since the client quotes a rewritten file to the model, unmasked.
        self.with_secrets: list[str] = []


def format_edits(
    groups: Mapping[ProjectTool[Formatter], Sequence[FileEdit]], recording: Recording = nullcontext
) -> FormatResult:
    """Format each group of edits with its formatter. Files change only in `recording(paths)`."""
    result = FormatResult()
    for formatter, edits in groups.items():
        group = _FormatGroup(formatter, edits, recording, result)
        with formatter.reporting_errors():
            group.format()
        with formatter.reporting_errors():  # what was formatted before an error is still written
            group.write()
    return result


class _FormatGroup:
    """The edits that share a formatter."""

    def __init__(
        self,
        formatter: ProjectTool[Formatter],
        edits: Sequence[FileEdit],
        recording: Recording,
        result: FormatResult,
    ) -> None:
        self._formatter = formatter
        self._edits = {edit.path: edit for edit in edits}
        self._recording = recording
        self._result = result
        self._new_contents: dict[str, bytes] = {}

    def format(self) -> None:
        """Work out what each file is to hold."""
        for paths in partition(list(self._edits)):
            outputs = format_files(
                self._formatter, {path: self._edits[path].after for path in paths}
            )
            # Those with an output go first, so that another file's failure does not cost it them.
            for path in sorted(paths, key=lambda path: path not in outputs):
                edit = self._edits[path]
                content = self._content_for(edit, outputs.get(path))
                if content == edit.after or not self._is_only_layout(edit, content):
                    continue
                if credentials.find(content.decode(errors="replace"), by_context=False):
                    self._result.with_secrets.append(path)
                else:
                    self._new_contents[path] = content

    def write(self) -> None:
        """Write the new contents, except to a copy, and to a file that was saved meanwhile."""
        paths = [path for path in self._new_contents if read_bytes(path) == self._edits[path].after]
        in_git = find_git_copies(self._formatter.job, paths)
        self._result.copies.update(in_git.old)
        paths = [path for path in paths if path not in in_git.old]
        if not paths:
            return
        with self._recording(paths):
            for path in paths:
                if not overwrite(path, self._new_contents[path], expected=self._edits[path].after):
                    continue
                self._result.written.append(path)
                if path in in_git.committed:
                    self._result.committed.append(path)
                elif path in in_git.staged:
                    self._result.staged.append(path)

    def _content_for(self, edit: FileEdit, whole: bytes | None) -> bytes:
        """What the file is to hold. `whole` is all of it formatted, if that is known yet."""
        if whole is None:
            try:
                whole = format_text(self._formatter, edit.path, edit.after)
            except UnparsableError as error:
                self._note_syntax_error(edit, error)
                return edit.after
        return self._limit_to_edit(edit, whole)

    def _note_syntax_error(self, edit: FileEdit, error: UnparsableError) -> None:
        """Note the error, unless the file is a template, or the formatter never could read it."""
        plain = dialects.without_tags(edit.path, edit.after)
        if plain != edit.after and self._try_format(edit.path, plain) is not None:
            return
        if edit.before is None or self._try_format(edit.path, edit.before) is not None:
            message = credentials.excerpt(str(error), _MAX_ERROR_LENGTH)
            if is_secret(edit.path):  # an error quotes the lines around it
                message = "It has a syntax error, which is not quoted, as the file holds secrets."
            self._result.syntax_errors[edit.path] = SyntaxProblem(self._formatter.name, message)

    def _limit_to_edit(self, edit: FileEdit, whole: bytes) -> bytes:
        """The whole formatted file, unless that would restyle the other lines of a legacy file."""
        if whole == edit.after or edit.before is None or not edit.before.strip():
            return whole
        spans = editable_spans(edit)
        if differs_only_in(spans, edit.after, whole):
            return whole
        if not any(changed_spans(spans, edit.after, whole)):
            return edit.after
        was_formatted = self._try_format(edit.path, edit.before) == edit.before
        if was_formatted:
            return whole
        content = self._format_spans(edit, spans, whole)
        if content is None:
            self._result.left_unformatted.setdefault(self._formatter.name, edit.path)
        return content or edit.after

    def _format_spans(self, edit: FileEdit, spans: list[LineSpan], whole: bytes) -> bytes | None:
        """The file with only these spans formatted.

        None if the tool has no ranges, or reached past them each time, as to end a statement.
        """
        if not self._formatter.tool.supports_ranges(edit.path):
            return None
        trimmed = {}
        for span in spans:
            if without_blanks := trim_blank_lines(span, edit.lines):
                trimmed[span] = without_blanks
        content = edit.after
        any_rejected = False
        # From the end, so that the line numbers of the earlier spans stay true.
        for allowed in reversed(self._spans_per_call(edit, list(trimmed), whole)):
            text = self._try_format(edit.path, content, [trimmed[span] for span in allowed])
            if text is not None and differs_only_in(allowed, content, text):
                content = text
            else:
                any_rejected = True
        if any_rejected and content == edit.after:
            return None
        return content

    def _spans_per_call(
        self, edit: FileEdit, spans: list[LineSpan], whole: bytes
    ) -> list[list[LineSpan]]:
        """All spans in one call, if the tool can; else a call for each span that needs one."""
        if self._formatter.tool.takes_several_ranges and spans:
            return [spans]
        unformatted = changed_spans(spans, edit.after, whole)
        return [[span] for span in islice(unformatted, MAX_RANGE_CALLS)]

    def _try_format(self, path: str, source: bytes, spans: Sequence[LineSpan] = ()) -> bytes | None:
        """The formatted text, or None if the tool cannot parse it or rejects the ranges."""
        try:
            return format_text(self._formatter, path, source, spans)
        except UnparsableError:
            return None
        except ToolFailedError:
            if spans:  # a version from before it had ranges
                return None
            raise

    def _is_only_layout(self, edit: FileEdit, content: bytes) -> bool:
        """Whether the output may be written: it says the same, and nothing else was printed."""
        if meaning.drops_an_import(edit.after, content):
            return False
        tool = self._formatter.tool
        if tool.command:  # the person's own command may be meant to do more
            return True
        first_line = content.lstrip().partition(b"\n")[0]
        if tool.separator_suffix and meaning.has_foreign_words(first_line, edit.after):
            noise = first_line.decode(errors="replace")
            error = self._formatter.failure(f"it printed more than the file: {noise}")
            self._formatter.job.report(error)
            return False
        if not meaning.is_same_but_for_layout(edit.path, edit.after, content):
            self._result.discarded.setdefault(tool.name, edit.path)
            return False
        return True
