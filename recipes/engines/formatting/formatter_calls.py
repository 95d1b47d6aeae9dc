"""Asking a formatter what it makes of some files. Writing the answer is left to the caller."""

from __future__ import annotations

import os
import re
import stat
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

from common import process, state
from common.text import length
from recipes.engines.formatting import unified_diff
from recipes.engines.formatting.formatters import DIFF, IN_PLACE, Formatter
from recipes.engines.toolchain.file_edit import BOM, LineSpan, read_bytes
from recipes.engines.toolchain.project_tool import ProjectTool, strip_colours

FileContents = Mapping[str, bytes]  # by each file's path

_DIFF_STATUSES = (0, 1)  # nothing to change, and something


class UnparsableError(Exception):
    """The formatter found a syntax error. The text is its own."""


def format_files(formatter: ProjectTool[Formatter], sources: FileContents) -> dict[str, bytes]:
    """The formatted contents, from one call. Ask `format_text` about a file that is left out."""
    if formatter.tool.mode == DIFF:
        outputs = _format_by_diff(formatter, sources)
    elif formatter.tool.mode == IN_PLACE:
        outputs = _format_in_place(formatter, sources)
    else:
        outputs = _format_by_printing(formatter, sources)
    return {path: _encoded_like(sources[path], output) for path, output in outputs.items()}


def format_text(
    formatter: ProjectTool[Formatter], path: str, source: bytes, spans: Sequence[LineSpan] = ()
) -> bytes:
    """A text, formatted as if it were that file: all of it, or the spans.

    Raises UnparsableError for a syntax error in the text, and ToolError for any other failure.
    """
    tool = formatter.tool
    if tool.command:
        return _encoded_like(source, _format_a_copy(formatter, path, source))
    text = source.removeprefix(BOM)  # with one, ruff's ranges miss
    arguments = formatter.fill_in_file(tool.stdin_arguments, path)
    for span in spans:
        positions = _range_positions(text, span)
        arguments += [word.format(**positions) for word in tool.range_arguments]
    result = formatter.run([*arguments, *formatter.arguments], stdin=text)
    if result.code != 0:
        error = _error_text(result)
        if re.search(tool.syntax_error, error):
            raise UnparsableError(error)
        raise formatter.failure(error)
    if not result.stdout:  # some print nothing for a file that they are told to ignore
        return source
    return _encoded_like(source, result.stdout)


def overwrite(path: str, content: bytes) -> None:
    """Write a file: atomically, unless a new one would have another owner or break a hard link."""
    status = os.stat(path)
    is_ours = not hasattr(os, "geteuid") or status.st_uid == os.geteuid()
    if is_ours and status.st_nlink == 1 and os.access(os.path.dirname(path), os.W_OK):
        state.write_atomically(path, content, stat.S_IMODE(status.st_mode))
    else:
        with open(path, "wb") as file:
            file.write(content)


def _run_on_files(formatter: ProjectTool[Formatter], sources: FileContents) -> process.Result:
    files = map(formatter.file_argument, sources)
    return formatter.run([*formatter.tool.batch_arguments, *formatter.arguments, *files])


def _format_by_diff(formatter: ProjectTool[Formatter], sources: FileContents) -> dict[str, bytes]:
    result = _run_on_files(formatter, sources)
    hunks = {
        os.path.normpath(os.path.join(formatter.folder, name)): file_hunks
        for name, file_hunks in unified_diff.parse(result.stdout).items()
    }
    suspects = []
    if result.code not in _DIFF_STATUSES or not hunks:
        suspects = _suspects(sources, result)
    outputs = {}
    for path, source in sources.items():
        output = unified_diff.apply(hunks.get(path, []), source)
        if output is not None and path not in suspects:
            outputs[path] = output
    return outputs


def _format_by_printing(
    formatter: ProjectTool[Formatter], sources: FileContents
) -> dict[str, bytes]:
    tool = formatter.tool
    separator = tool.separator_content.format(f"hookbook{os.urandom(8).hex()}").encode()
    arguments = [*tool.batch_arguments, *formatter.arguments]
    with _scratch_folder() as scratch:
        for number, path in enumerate(sources):
            arguments.append(formatter.file_argument(path))
            name = f"{number}{tool.separator_suffix}"
            arguments.append(_create_file(scratch, name, separator + b"\n"))
        result = formatter.run(arguments)
    *texts, rest = re.split(re.escape(separator) + rb"\r?\n", result.stdout)
    if len(texts) != len(sources) or rest:
        return {}
    outputs = {}
    for path, text in zip(sources, texts):
        if text:
            outputs[path] = text
        elif result.code == 0:  # the formatter was told to ignore this file
            outputs[path] = sources[path]
    return outputs


def _format_in_place(formatter: ProjectTool[Formatter], sources: FileContents) -> dict[str, bytes]:
    """Let a tool that can only rewrite files do so, read them, and put them back."""
    statuses = {path: os.stat(path) for path in sources}
    try:
        result = _run_on_files(formatter, sources)
    finally:
        texts = {path: read_bytes(path) for path in sources}
        for path, text in texts.items():
            _put_back(path, text, sources[path], statuses[path])
    suspects = _suspects(sources, result)
    outputs = {}
    for path, text in texts.items():
        # Some commands, such as pre-commit's, fail in order to say that they changed a file.
        if path not in suspects or text != sources[path]:
            outputs[path] = text or sources[path]
    return outputs


def _put_back(path: str, text: bytes | None, source: bytes, status: os.stat_result) -> None:
    """Give a file that now holds `text` its earlier content and times.

    Formatting adds no words. A file that gained some may have been saved meanwhile, so it stays.
    """
    if text is None or text == source or _has_new_words(source, text):
        return
    overwrite(path, source)
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))


def _has_new_words(source: bytes, text: bytes) -> bool:
    known = {b"", *_split_words(source)}
    complete_words = _split_words(text)[:-1]  # a tool that was cut off may have written half of one
    return not known.issuperset(complete_words)


def _split_words(content: bytes) -> list[bytes]:
    return re.split(rb"[^a-z0-9]+", content.lower())


def _format_a_copy(formatter: ProjectTool[Formatter], path: str, source: bytes) -> bytes:
    with _scratch_folder() as scratch:
        copy = _create_file(scratch, os.path.basename(path), source)
        result = formatter.run([copy])
        text = read_bytes(copy) or source
    if result.code != 0 and text == source:
        raise UnparsableError(_error_text(result).replace(copy, formatter.job.relative(path)))
    return text


def _suspects(sources: FileContents, result: process.Result) -> list[str]:
    """The files that a failed call names. If it names none, any may be at fault."""
    if result.code == 0:
        return []
    error = _error_text(result)
    named = [path for path in sources if os.path.basename(path) in error]
    return named or list(sources)


def _error_text(result: process.Result) -> str:
    printed = result.stderr.strip() or result.stdout.strip()
    return strip_colours(printed.decode(errors="replace"))


def _encoded_like(original: bytes, content: bytes) -> bytes:
    """The content with the original's BOM, and with CRLF if the original has it throughout."""
    if _has_only_crlf(original):
        content = content.replace(b"\r\n", b"\n").replace(b"\n", b"\r\n")
    elif b"\r\n" not in original and not _has_only_crlf(content):
        content = content.replace(b"\r\n", b"\n")  # a range came back in a style the rest lacks
    content = content.removeprefix(BOM)
    if original.startswith(BOM):
        return BOM + content
    return content


def _has_only_crlf(content: bytes) -> bool:
    return b"\r\n" in content and content.count(b"\r\n") == content.count(b"\n")


def _range_positions(source: bytes, span: LineSpan) -> dict[str, int]:
    """The values for a row's `range_arguments`."""
    start, end = span
    lines = source.split(b"\n")
    last_line = lines[end - 1].rstrip(b"\r").decode(errors="replace")
    return {
        "first": start + 1,
        "last": end,
        "column": len(last_line) + 1,
        "start": _utf16_length(b"".join(line + b"\n" for line in lines[:start])),
        "end": _utf16_length(b"\n".join(lines[:end])),
    }


def _utf16_length(content: bytes) -> int:
    return length(content.decode(errors="replace"))


@contextmanager
def _scratch_folder() -> Iterator[str]:
    import tempfile  # slow to import, and a formatter that prints a diff needs none

    with tempfile.TemporaryDirectory(prefix="hookbook-") as scratch:
        # Or prettier would look for config, which is code, in a folder that all users can write to.
        _create_file(scratch, ".prettierrc", b"{}")
        yield scratch


def _create_file(folder: str, name: str, content: bytes) -> str:
    path = os.path.join(folder, name)
    with open(path, "wb") as file:
        file.write(content)
    return path
