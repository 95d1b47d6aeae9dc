"""Asking a formatter what it makes of some files. Writing the answer is left to the caller."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

from common import process, state
from recipes.engines.formatting.formatters import DIFF, IN_PLACE, Formatter
from recipes.engines.toolchain.edits import BOM, Span, content_of, saved_like
from recipes.engines.toolchain.tool import Setup, plain

_HUNK = re.compile(rb"@@ -(\d+)(?:,(\d+))? \+\d+(?:,(\d+))? @@")


class Unparsable(Exception):
    """The formatter found a syntax error. The text is its own."""


def format_many(setup: Setup[Formatter], sources: Mapping[str, bytes]) -> dict[str, bytes]:
    """The formatted contents, from one call. Ask `format_one` about a file that is left out."""
    mode = setup.tool.mode
    ask = _by_diff if mode == DIFF else _in_place if mode == IN_PLACE else _by_printing
    return {path: saved_like(sources[path], text) for path, text in ask(setup, sources).items()}


def format_one(
    setup: Setup[Formatter], path: str, source: bytes, spans: Sequence[Span] = ()
) -> bytes:
    """A text, formatted as if it were that file: all of it, or the spans. Raises Unparsable."""
    tool = setup.tool
    if tool.command:
        return saved_like(source, _on_a_copy(setup, path, source))
    words = [word.replace("{file}", setup.argument(path)) for word in tool.one]
    text = source.removeprefix(BOM)  # with one, ruff's ranges miss
    words += [word.format(**_measures(text, span)) for span in spans for word in tool.range]
    done = setup.run([*words, *setup.arguments], stdin=text)
    if done.code != 0:
        complaint = _complaint(done)
        raise (
            Unparsable(complaint) if re.search(tool.syntax, complaint) else setup.failure(complaint)
        )
    # Some print nothing for a file that they are told to ignore.
    return saved_like(source, done.stdout) if done.stdout else source


def rewrite(path: str, content: bytes) -> None:
    """Atomically, unless a new file would have another owner or break a hard link."""
    status = os.stat(path)
    mine = not hasattr(os, "geteuid") or status.st_uid == os.geteuid()
    if mine and status.st_nlink == 1 and os.access(os.path.dirname(path), os.W_OK):
        state.write_atomically(path, content, status.st_mode & 0o7777)
    else:
        with open(path, "wb") as file:
            file.write(content)


def _by_diff(setup: Setup[Formatter], sources: Mapping[str, bytes]) -> dict[str, bytes]:
    done = setup.run([*setup.tool.many, *setup.arguments, *map(setup.argument, sources)])
    patches = {
        os.path.normpath(os.path.join(setup.folder, name)): hunks
        for name, hunks in _patches(done.stdout).items()
    }
    blamed = _blamed(setup, sources, done) if done.code not in (0, 1) or not patches else []
    answers = {path: _patched(sources[path], patches.get(path, [])) for path in sources}
    return {p: text for p, text in answers.items() if text is not None and p not in blamed}


def _by_printing(setup: Setup[Formatter], sources: Mapping[str, bytes]) -> dict[str, bytes]:
    suffix, template = setup.tool.separator
    mark = template.format(f"hookbook{os.urandom(8).hex()}").encode()
    words = [*setup.tool.many, *setup.arguments]
    with _scratch_folder() as scratch:
        for number, path in enumerate(sources):
            words += [setup.argument(path), _create(scratch, f"{number}{suffix}", mark + b"\n")]
        done = setup.run(words)
    texts = re.split(re.escape(mark) + rb"\r?\n", done.stdout)
    if len(texts) != len(sources) + 1 or texts[-1]:
        return {}
    return {
        path: text or sources[path] for path, text in zip(sources, texts) if text or done.code == 0
    }


def _in_place(setup: Setup[Formatter], sources: Mapping[str, bytes]) -> dict[str, bytes]:
    """For a tool that can only rewrite files: let it, look, and put them back.

    Formatting adds no words. A file that gained some may have been saved meanwhile, so it stays.
    """
    times = {path: os.stat(path) for path in sources}
    try:
        done = setup.run([*setup.tool.many, *setup.arguments, *map(setup.argument, sources)])
    finally:
        texts = {path: content_of(path) for path in sources}
        for path, text in texts.items():
            if text is not None and text != sources[path] and not _gains_words(sources[path], text):
                rewrite(path, sources[path])
                os.utime(path, ns=(times[path].st_atime_ns, times[path].st_mtime_ns))
    blamed = _blamed(setup, sources, done)
    return {
        path: text or sources[path]
        for path, text in texts.items()
        # Some commands, such as pre-commit's, fail to say that they changed a file.
        if path not in blamed or text != sources[path]
    }


def _gains_words(source: bytes, text: bytes) -> bool:
    """The last piece is no word: a tool that was cut off may have written half of one."""
    known, now = (re.split(rb"[^a-z0-9]+", content.lower()) for content in (source, text))
    return not {b"", *known}.issuperset(now[:-1])


def _on_a_copy(setup: Setup[Formatter], path: str, source: bytes) -> bytes:
    with _scratch_folder() as scratch:
        copy = _create(scratch, os.path.basename(path), source)
        done = setup.run([copy])
        text = content_of(copy) or source
    if done.code != 0 and text == source:
        raise Unparsable(_complaint(done).replace(copy, setup.shop.shown(path)))
    return text


def _blamed(
    setup: Setup[Formatter], sources: Mapping[str, bytes], done: process.Result
) -> list[str]:
    """The files that a failed call names. If it names none, any may be at fault."""
    if done.code == 0:
        return []
    complaint = _complaint(done)
    return [path for path in sources if os.path.basename(path) in complaint] or list(sources)


def _complaint(done: process.Result) -> str:
    return plain((done.stderr.strip() or done.stdout.strip()).decode(errors="replace"))


@contextmanager
def _scratch_folder() -> Iterator[str]:
    import tempfile

    with tempfile.TemporaryDirectory(prefix="hookbook-") as scratch:
        # Or prettier would look for config, which is code, in a folder that all users can write to.
        _create(scratch, ".prettierrc", b"{}")
        yield scratch


def _create(folder: str, name: str, content: bytes) -> str:
    with open(os.path.join(folder, name), "wb") as file:
        file.write(content)
    return file.name


def _measures(source: bytes, span: Span) -> dict[str, int]:
    lines = source.split(b"\n")
    start, end = (
        len(b"\n".join(part).decode(errors="replace").encode("utf-16-le")) // 2
        for part in ([*lines[: span[0]], b""], lines[: span[1]])
    )
    column = len(lines[span[1] - 1].rstrip(b"\r").decode(errors="replace")) + 1
    return {"first": span[0] + 1, "last": span[1], "column": column, "start": start, "end": end}


def _patches(diff: bytes) -> dict[str, list[tuple[int, list[bytes], list[bytes]]]]:
    """For each file of a unified diff, its hunks: where, the old lines and the new."""
    patches: dict[str, list[tuple[int, list[bytes], list[bytes]]]] = {}
    name, lines = "", iter(diff.replace(b"\r\n", b"\n").split(b"\n"))
    for line in lines:
        header = _HUNK.match(line)
        if line.startswith(b"+++ "):
            name = os.fsdecode(re.sub(rb"\t\d{4}-[^\t]*$", b"", line[4:]))
        elif header:
            start, old_count, new_count = (int(number or 1) for number in header.groups())
            old: list[bytes] = []
            new: list[bytes] = []
            for row in lines:
                old += [row[1:]] if row[:1] in b" -" else []
                new += [row[1:]] if row[:1] in b" +" else []
                if len(old) >= old_count and len(new) >= new_count:
                    break
            patches.setdefault(name, []).append((start - bool(old_count), old, new))
    return patches


def _patched(source: bytes, hunks: list[tuple[int, list[bytes], list[bytes]]]) -> bytes | None:
    """None if the hunks do not fit."""
    if not hunks:
        return source
    lines = source.removeprefix(BOM).replace(b"\r\n", b"\n").removesuffix(b"\n").split(b"\n")
    for start, old, new in reversed(hunks):
        if lines[start : start + len(old)] != old:
            return None
        lines[start : start + len(old)] = new
    return b"".join(line + b"\n" for line in lines)
