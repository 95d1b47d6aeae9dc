"""Formatting what the agent wrote, and nothing else."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from itertools import islice
from typing import Any

from common.credentials import excerpt
from recipes.engines.formatting import formatter_calls
from recipes.engines.formatting.formatter_calls import Unparsable, format_many, format_one
from recipes.engines.formatting.formatters import FORMATTERS, IN_PLACE, Command, Formatter
from recipes.engines.toolchain import edits, tool
from recipes.engines.toolchain.edits import Edit, Span
from recipes.engines.toolchain.tool import Setup, Trouble, Workshop

MAX_RANGE_CALLS = 10
_IMPORTS = re.compile(
    rb"^[ \t]*(?:import|from|use|using|#[ \t]*include)\b[^\n({]*(?:[({][^)}]{0,4000}[)}])?.*",
    re.MULTILINE,
)
_WORD = re.compile(rb"[A-Za-z][A-Za-z0-9]*")


class Outcome:
    """The files that were `written`, and for each file with bad syntax the formatter's words."""

    def __init__(self) -> None:
        self.written: list[str] = []
        self.errors: dict[str, str] = {}


def formatter_for(
    shop: Workshop, path: str, content: bytes, options: Mapping[str, Any]
) -> Setup[Formatter] | None:
    """A command from config comes first. An empty one means: leave such files alone."""
    if content.decode(errors="ignore").encode() != content:
        return None  # not UTF-8: prettier would put U+FFFD for every such letter
    for command in shop.matching(options["commands"], path)[-1:]:
        return Setup(shop, Command(command), path) if command.strip() else None
    rows = [
        row for row in FORMATTERS if row.name not in options["skip"] and row.takes(path, content)
    ]
    setup = tool.nearest(shop, rows, path)
    return None if setup and setup.tool.excludes(path, setup.folder, shop.root) else setup


def format_edits(
    shop: Workshop,
    work: Mapping[Setup[Formatter], Sequence[Edit]],
    recording: Callable[[list[str]], AbstractContextManager[object]] = nullcontext,
) -> Outcome:
    """Files are written within `recording(paths)`. What a person should hear goes to the shop."""
    outcome = Outcome()
    for setup, group in work.items():
        by_path = {edit.path: edit for edit in group}
        contents: dict[str, bytes] = {}
        with setup.noting_trouble():
            for paths in tool.in_portions(list(by_path)):
                with recording(paths) if setup.tool.mode == IN_PLACE else nullcontext():
                    answers = format_many(setup, {path: by_path[path].after for path in paths})
                # Those with an answer go first, so that a failure does not cost them theirs.
                for path in sorted(paths, key=lambda path: path not in answers):
                    content = _settle(setup, by_path[path], answers.get(path), outcome)
                    if content != by_path[path].after:
                        contents[path] = content
        # Someone may have saved a file while the formatter ran.
        fresh = [path for path in contents if edits.content_of(path) == by_path[path].after]
        with setup.noting_trouble(), recording(fresh) if fresh else nullcontext():
            for path in fresh:
                formatter_calls.rewrite(path, contents[path])
                outcome.written.append(path)
    return outcome


def _settle(setup: Setup[Formatter], edit: Edit, whole: bytes | None, outcome: Outcome) -> bytes:
    """What the file is to hold. `whole` is all of it formatted, if that is known yet."""
    try:
        whole = _alone(setup, edit) if whole is None else whole
    except Unparsable as error:
        # A template that the formatter never could read is no fault of the agent's.
        if edit.before is None or _attempt(setup, edit.path, edit.before) is not None:
            heading = f"{setup.tool.name} could not format {setup.shop.shown(edit.path)}"
            outcome.errors[edit.path] = f"{heading}:\n{excerpt(str(error), 800)}"
        return edit.after
    content = _within_bounds(setup, edit, whole)
    return content if content != edit.after and _only_formats(setup, edit, content) else edit.after


def _alone(setup: Setup[Formatter], edit: Edit) -> bytes:
    """For a file that the batch's call left in doubt. Raises Unparsable.

    What an in-place tool makes of a mere text is never written: a command may not find its config
    there, and biome ignores its excludes and, before 2.0, turns `✔` into `√`.
    """
    text = format_one(setup, edit.path, edit.after)
    if setup.tool.mode != IN_PLACE or text == edit.after:
        return text
    return format_many(setup, {edit.path: edit.after}).get(edit.path, edit.after)


def _within_bounds(setup: Setup[Formatter], edit: Edit, whole: bytes) -> bytes:
    """The whole formatted file, unless that would restyle lines that were there before."""
    if whole == edit.after or not (edit.before or b"").strip():
        return whole
    if edits.differs_only_in(edit.spans, edit.after, whole):
        return whole
    if not any(edits.restyled(edit.spans, edit.after, whole)):
        return edit.after
    if edit.before and _attempt(setup, edit.path, edit.before) == edit.before:
        return whole
    content = _in_ranges(setup, edit, whole) if setup.tool.ranges_for(edit.path) else None
    if content is None:
        name, file = setup.tool.name, setup.shop.shown(edit.path)
        setup.shop.notices.setdefault(
            f"legacy {name}",
            f"{file} was not formatted before, and {name} cannot format the edited lines alone, "
            f"so it stays as written. Run {name} on such a file once to change that.",
        )
    return content or edit.after


def _in_ranges(setup: Setup[Formatter], edit: Edit, whole: bytes) -> bytes | None:
    """None if the tool reached past the edited lines each time, as it does to end a statement."""
    spans = [span for span in edit.spans if _without_blanks(edit, span)]
    if setup.tool.several_ranges and spans:
        calls = [spans]
    else:
        wanting = edits.restyled(spans, edit.after, whole)
        calls = [[span] for span in islice(wanting, MAX_RANGE_CALLS)]
    content, refused = edit.after, 0
    for call in reversed(calls):  # from the end, so that the earlier line numbers stay true
        asked = [inner for span in call for inner in _without_blanks(edit, span)]
        text = _attempt(setup, edit.path, content, asked)
        if text is not None and edits.differs_only_in(call, content, text):
            content = text
        else:
            refused += 1
    return None if refused and content == edit.after else content


def _without_blanks(edit: Edit, span: Span) -> list[Span]:
    filled = [line for line in range(*span) if edit.lines[line].strip()]
    return [(filled[0], filled[-1] + 1)] if filled else []


def _attempt(
    setup: Setup[Formatter], path: str, source: bytes, spans: Sequence[Span] = ()
) -> bytes | None:
    try:
        return format_one(setup, path, source, spans)
    except Unparsable:
        return None
    except Trouble as trouble:
        if spans and trouble.key.startswith("failed"):  # a version from before it had ranges
            return None
        raise


def _only_formats(setup: Setup[Formatter], edit: Edit, content: bytes) -> bool:
    """A plugin may drop an import whose use comes in the next edit, and a config file may print."""
    imported = {word for line in _IMPORTS.findall(edit.after) for word in _WORD.findall(line)}
    if imported - {b"as", b"self"} - set(_WORD.findall(content)):
        return False
    first_line = content.lstrip().partition(b"\n")[0].lower()
    source = edit.after.lower() + b"@format"  # prettier can be told to add this mark
    foreign = [word for word in re.findall(rb"[a-z]{3,}", first_line) if word not in source]
    if foreign and setup.tool.separator[0]:
        noise = first_line.decode(errors="replace")
        setup.shop.note(setup.failure(f"it printed more than the file: {noise}"))
        return False
    return True
