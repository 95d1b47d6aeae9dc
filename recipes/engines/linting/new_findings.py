"""The findings that some edits introduced: those of now, less those of before."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any

from common.paths import is_within
from common.text import one_line
from recipes.engines.linting.earlier_tree import earlier_tree
from recipes.engines.linting.lint_output import Finding
from recipes.engines.linting.linters import LINTERS, Command, Linter
from recipes.engines.toolchain import tool
from recipes.engines.toolchain.edits import Edit, unchanged
from recipes.engines.toolchain.tool import Setup, Trouble, Workshop

_UNUSED_IMPORT = re.compile(r"F401|unused.import|imported (but|and) (un|not )used|no-unused-vars")

Report = list[tuple[str, Finding]]  # each with its linter's name


def linters_for(
    shop: Workshop, path: str, content: bytes, options: Mapping[str, Any], slow_too: bool = True
) -> list[Setup[Linter]]:
    """`options` are lint-on-edit's."""
    setups: list[Setup[Linter]] = []
    for row in LINTERS:
        wanted = row.name not in options["skip"] and (slow_too or not row.slow)
        setup = tool.nearest(shop, [row], path) if wanted and row.takes(path, content) else None
        # One that needs no config is the project's only if it is there.
        if setup and (setup.sign or setup.program):
            setups += [] if row.excludes(path, setup.folder, shop.root) else [setup]
    for key, slow in (("commands", False), ("slow_commands", True))[: 1 + slow_too]:
        lines = filter(str.strip, shop.matching(options[key], path))
        setups += [Setup[Linter](shop, Command(line, slow), path) for line in lines]
    return setups


def introduced(
    shop: Workshop, work: Mapping[Setup[Linter], Sequence[Edit]], edits: Sequence[Edit]
) -> Report:
    """`edits` are all that the agent made, and `work` those for each linter."""
    report: Report = []
    by_path = {edit.path: edit for edit in edits}
    for setup in sorted(work, key=lambda setup: setup.tool.slow):
        with setup.noting_trouble():
            paths = [edit.path for edit in work[setup]]
            now = _lint(setup, shop.root, paths)
            compare = _against_earlier_tree if setup.tool.slow else _against_earlier_files
            report += [(setup.tool.name, found) for found in compare(setup, now, paths, by_path)]
    return sorted(set(report), key=lambda entry: (entry[1], entry[0]))


def can_wait(finding: Finding) -> bool:
    """An import often comes one edit before its use."""
    return bool(_UNUSED_IMPORT.search(finding.message))


def in_words(shop: Workshop, report: Report) -> list[str]:
    return [
        f"{shop.shown(found.path)}:{found.line}: {one_line(found.message, 300)} ({name})"
        for name, found in report
    ]


def _lint(setup: Setup[Linter], top: str, paths: Sequence[str]) -> list[Finding]:
    """Lint in the project or in a copy of it. Paths in and out are the project's own."""
    root = setup.shop.root
    cwd = top + setup.folder[len(root) :]
    files = [setup.argument(path) for path in paths if os.path.isfile(top + path[len(root) :])]
    findings = []
    for portion in [files] if setup.tool.slow else tool.in_portions(files):
        for words in setup.tool.calls(setup.folder, portion, top != root):
            for found in _findings(setup, words, cwd=cwd):
                path = os.path.normpath(os.path.join(cwd, found.path))
                if os.path.isfile(path) and is_within(path, top):
                    message = found.message.replace(top, root)
                    findings.append(found._replace(path=root + path[len(top) :], message=message))
    return findings


def _findings(
    setup: Setup[Linter], words: Sequence[str], stdin: bytes = b"", cwd: str = ""
) -> list[Finding]:
    done = setup.run(words, stdin, cwd)
    output = tool.plain((done.stdout + b"\n" + done.stderr).decode(errors="replace"))
    findings = list(setup.tool.findings(output.replace("\r\n", "\n")))
    found_nothing = setup.tool.command and done.code == 1 and not output.strip()  # as grep says it
    if done.code != 0 and not findings and not found_nothing:
        raise setup.failure(output)
    return findings


def _against_earlier_files(
    setup: Setup[Linter], now: list[Finding], paths: list[str], edits: Mapping[str, Edit]
) -> list[Finding]:
    new = []
    by_path: dict[str, list[Finding]] = {}
    for found in now:
        by_path.setdefault(found.path, []).append(found)
    for path in filter(by_path.__contains__, paths):
        before = edits[path].before
        earlier: list[Finding] | None = None
        if before and setup.tool.one:
            words = [word.replace("{file}", setup.argument(path)) for word in setup.tool.one]
            try:
                earlier = [found._replace(path=path) for found in _findings(setup, words, before)]
            except Trouble as trouble:
                _note_if_slow(setup, trouble)
        new += _less(by_path[path], earlier, edits)
    return new


def _against_earlier_tree(
    setup: Setup[Linter], now: list[Finding], paths: list[str], edits: Mapping[str, Edit]
) -> list[Finding]:
    if all(found.path in edits and edits[found.path].before is None for found in now):
        return now
    # An edit may have led the linter to a file that it did not visit before.
    visited = dict.fromkeys([*paths, *(found.path for found in now)])
    targets = [edits[path].origin if path in edits else path for path in visited]
    moved = {edit.origin: edit.path for edit in edits.values()}
    earlier = None
    try:
        with earlier_tree(setup.shop.root, setup.folder, list(edits.values())) as top:
            found_then = _lint(setup, top, targets)
        earlier = [found._replace(path=moved.get(found.path, found.path)) for found in found_then]
    except Trouble as trouble:
        _note_if_slow(setup, trouble)
    except OSError:
        pass
    return _less(now, earlier, edits)


def _note_if_slow(setup: Setup[Linter], trouble: Trouble) -> None:
    """That a linter failed on the earlier state is no news: the agent may have mended it."""
    if trouble.key.startswith("slow"):
        setup.shop.note(trouble)


def _less(
    now: list[Finding], earlier: list[Finding] | None, edits: Mapping[str, Edit]
) -> list[Finding]:
    """Where the earlier findings are unknown or incomplete, only written lines count."""
    files = dict(edits)
    for path in {found.path for found in [*now, *(earlier or ())]}.difference(edits):
        files[path] = unchanged(path)

    def on_written_line(found: Finding) -> bool:
        return files[found.path].before is None or found.line - 1 in files[found.path].written

    def by_text(found: Finding, old: bool) -> Hashable:
        lines = files[found.path].old_lines if old else files[found.path].lines
        return b"".join(lines[found.line - 1 : found.line]).strip()

    def by_hunk(found: Finding, old: bool) -> Hashable:
        spans = (hunk[0 if old else 1] for hunk in files[found.path].hunks)
        inside = (at for at, (start, end) in enumerate(spans) if start < found.line <= end)
        return next(inside, object())

    # Of two alike, the one on a line that was there before is the old one.
    new, unmatched = sorted(now, key=on_written_line), earlier or []
    for place in (by_text, by_hunk):
        new, unmatched = _cancel(new, unmatched, place)
    if earlier is None or any(found.fatal for found in earlier):
        return list(filter(on_written_line, new))
    return new


def _cancel(
    now: list[Finding], earlier: list[Finding], place: Callable[[Finding, bool], Hashable]
) -> tuple[list[Finding], list[Finding]]:
    """What is left of each side when alike findings in the same place are paired off."""

    def key(found: Finding, old: bool) -> Hashable:
        """Without numbers: a message may quote a line number or a length."""
        return found.path, re.sub(r"\b\d+\b", "", found.message), place(found, old)

    sides = [
        [(key(found, old), found) for found in side]
        for side, old in ((now, False), (earlier, True))
    ]
    paired = Counter(mark for mark, _ in sides[0]) & Counter(mark for mark, _ in sides[1])
    left: tuple[list[Finding], list[Finding]] = ([], [])
    for side, rest in zip(sides, left):
        seen: Counter[Hashable] = Counter()
        for mark, found in side:
            seen[mark] += 1
            rest += [found] if seen[mark] > paired[mark] else []
    return left
