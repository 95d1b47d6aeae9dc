"""Changes that turn tests green by checking less: skips, deleted tests, a narrower selection."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator
from operator import attrgetter
from typing import NamedTuple

from recipes.engines.changes.queries import Change
from recipes.engines.test_gate import narrowing

MAX_FILES = 300
MAX_BYTES = 1_000_000
_MAX_LINE = 300
_QUOTED = r"""(?:"([^"\n]*)"|'([^'\n]*)'|`([^`\n]*)`)"""
_BLOCK_COMMENT = re.compile(r"(?ms)^[ \t]*/\*(?:(?!/\*).)*?\*/")


class _TestSyntax(NamedTuple):
    """Patterns for a test file's path, for the start of a test with its name, and for a skip.

    `annotation` is a line that makes the function after it a test, where its name does not.
    """

    files: str
    test: str
    skip: str
    annotation: str = ""

    def find_tests(self, text: str) -> list[re.Match[str]]:
        pattern = self.test
        if self.annotation:
            pattern = rf"{self.annotation}(?s:.{{0,400}}?){self.test}"
        return list(re.finditer(rf"^[ \t]*{pattern}", text, re.M))


_LANGUAGES = (
    _TestSyntax(
        files=r"(?:(?:^|/)(?:test[^/]*|conftest)|_test)\.py$",
        test=r"(?:async )?def (test\w*)",
        skip=r"\bmark\.(?:skip|skipif|xfail)\b|\bpytest\.(?:skip|xfail|importorskip)\("
        r"|\.skipTest\(|@(?:unittest\.)?(?:skip|skipIf|skipUnless|expectedFailure)\b"
        r"|raise (?:\w+\.)?SkipTest|__test__ = False",
    ),
    _TestSyntax(
        files=r"(?:[._](?:test|spec)|(?:^|/)(?:tests?|specs?|__tests__)/.*)\.[cm]?[jt]sx?$",
        test=rf"[xf]?(?:it|test)(?:\.\w+){{0,3}}\(\s*{_QUOTED}",
        skip=r"\b(?:it|test|describe|suite|context|this|t|ctx)(?:\.\w+)?"
        r"\.(?:skip|skipIf|only|todo|failing|fails|fixme)\b"
        r"|(?<![\w.])(?:[xf]it|xtest|[xf]describe)\(|\{ *(?:skip|only|todo): *true *\}",
    ),
    _TestSyntax(
        files=r"_test\.go$",
        test=r"func ((?:Test|Example|Fuzz)\w*)",
        skip=r"\.Skip(?:f|Now)?\(|^//go:build ignore",
    ),
    _TestSyntax(
        files=r"\.rs$",
        test=r"\bfn (\w+)",
        skip=r"#\[ignore\b",
        annotation=r"#\[(?:\w+::)?(?:rs)?test\b",
    ),
    _TestSyntax(
        files=r"(?:(?:^|/)src/\w*[tT]est/.*|Tests?)\.(?:java|kt|groovy)$",
        test=r"\b(?:void|fun) (\w+|`[^`]+`)",
        skip=r"@(?:[\w.]+\.)?(?:Disabled\w*|Ignore)\b|\bassumeTrue\(false|\benabled *= *false",
        annotation=r"@(?:[\w.]+\.)?(?:Parameterized|Repeated)?Test\b",
    ),
    _TestSyntax(
        files=r"(?i:test).*\.cs$",
        test=r"\b(?:void|Task) (\w+)",
        skip=r"\[.*\bSkip *=|[\[ ](?:Ignore|Explicit)[](]|\bAssert\.(?:Ignore|Inconclusive|Skip)\(",
        annotation=r"\[(?:Fact|Theory|Test|TestMethod|TestCase)\b",
    ),
    _TestSyntax(
        files=r"_(?:spec|test)\.rb$",
        test=rf"(?:[xf]?(?:it|specify|scenario)[ (]{_QUOTED}|def (test_\w+))",
        skip=r"^(?:[xf](?:it|describe|context|specify)|skip|pending)\b(?! *=)"
        r"|, :?(?:skip|focus)\b",
    ),
)


class _Definition(NamedTuple):
    """A test in a source file. `body` is without spacing and quotes, which a formatter changes."""

    path: str
    name: str
    body: str


class _Skip(NamedTuple):
    path: str
    marker: str


# What a test that was moved, edited or renamed still has in common with its old self; surest first.
_IDENTITIES = (
    attrgetter("path", "name", "body"),
    attrgetter("path", "name"),
    attrgetter("body"),
    attrgetter("name"),
)


class _Inventory:
    """The tests and the skips in some files."""

    def __init__(self) -> None:
        self.tests: list[_Definition] = []
        self.skips: Counter[_Skip] = Counter()

    def add_file(self, path: str, text: str) -> None:
        language = _language_of(path)
        if not language:
            return
        text = _BLOCK_COMMENT.sub("", text)
        headers = language.find_tests(text)
        ends = [header.start() for header in headers[1:]] + [len(text)]
        for header, end in zip(headers, ends):
            name = next(filter(None, header.groups()), "")
            self.tests.append(_Definition(path, name, _body(header[0], text[header.end() : end])))
        for line in text.split("\n"):
            if marker := _skip_marker(line, language):
                self.skips[_Skip(path, marker)] += 1


def find_in(changes: Iterable[Change]) -> list[str]:
    """A sentence for each way in which the agent's changes make the tests check less.

    Moving or renaming a test is not one.
    """
    before = _Inventory()
    after = _Inventory()
    narrowed: list[str] = []
    for path, old, new in _texts(changes):
        narrowed += narrowing.find_in(path, old, new)
        before.add_file(path, old)
        after.add_file(path, new)
    return [*_added_skips(before, after), *_deleted_tests(before, after), *narrowed]


def written_tests(changes: Iterable[Change]) -> list[tuple[str, str]]:
    """The path and the name of each test that the agent has added or edited."""
    before = _Inventory()
    after = _Inventory()
    for path, old, new in _texts(changes):
        before.add_file(path, old)
        after.add_file(path, new)
    written = _without_counterpart(after.tests, before.tests, attrgetter("name", "body"))
    return [(test.path, test.name) for test in written if test.name]


def may_hold_tests(path: str) -> bool:
    """Whether a file may, to judge by its name and folder."""
    return _language_of(path) is not None


def _texts(changes: Iterable[Change]) -> Iterator[tuple[str, str, str]]:
    """The path, the old text and the new one of each changed test or config file."""
    for change in _worth_reading(changes):
        if texts := _old_and_new_text(change):
            yield (change.path, *texts)


def _language_of(path: str) -> _TestSyntax | None:
    """The language of a test file, or None for any other file."""
    for language in _LANGUAGES:
        if re.search(language.files, path):
            return language
    return None


def _worth_reading(changes: Iterable[Change]) -> list[Change]:
    """The latest changes to test and config files that are, or may be, the agent's own."""
    relevant = []
    for change in changes:
        may_be_agents = change.written or not change.certain
        if may_be_agents and (_language_of(change.path) or narrowing.is_config(change.path)):
            relevant.append(change)
    return relevant[-MAX_FILES:]


def _old_and_new_text(change: Change) -> tuple[str, str] | None:
    """The file's two texts, empty where it is absent. None if either is unknown or too large."""
    old = change.before() if change.existed else b""
    if change.is_link or old is None or len(old) > MAX_BYTES:
        return None
    new = b""
    if os.path.isfile(change.file):
        if not os.access(change.file, os.R_OK) or os.path.getsize(change.file) > MAX_BYTES:
            return None
        with open(change.file, "rb") as file:
            new = file.read()
    return _decode(old), _decode(new)


def _decode(data: bytes) -> str:
    return data.decode("utf-8-sig", "replace").replace("\r\n", "\n")


def _body(header: str, rest: str) -> str:
    """What follows a test's name and is indented under it, without spacing and quotes."""
    depth = len(header) - len(header.lstrip(" \t"))
    first, *lines = rest.split("\n")
    kept = [first]
    for line in filter(str.strip, lines):
        indent = len(line) - len(line.lstrip())
        if indent <= depth and not line.lstrip().startswith(("{", ")")):
            break
        kept.append(line)
    return re.sub(r"""[\s"',;]""", "", "".join(kept))


def _skip_marker(line: str, language: _TestSyntax) -> str:
    """The skip on a line, outside strings and comments; or nothing."""
    code = re.sub(_QUOTED, '""', line.strip()[:_MAX_LINE])
    if code.startswith(("# ", "// ", "* ")):
        return ""
    match = re.search(language.skip, code)
    return match[0].strip(" (,") if match else ""


def _added_skips(before: _Inventory, after: _Inventory) -> Iterator[str]:
    """A sentence for each new skip. One that left another file has only moved."""
    removed = Counter(skip.marker for skip in (before.skips - after.skips).elements())
    for skip, times in (after.skips - before.skips).items():
        moved = min(removed[skip.marker], times)
        removed[skip.marker] -= moved
        added = times - moved
        if added == 1:
            yield f"{skip.path}: added `{skip.marker}`"
        elif added > 1:
            yield f"{skip.path}: added `{skip.marker}` {added} times"


def _deleted_tests(before: _Inventory, after: _Inventory) -> list[str]:
    """A sentence for each file that has lost tests. A present test accounts for one old one."""
    old = before.tests
    new = after.tests
    for identity in _IDENTITIES:
        unmatched_old = _without_counterpart(old, new, identity)
        new = _without_counterpart(new, old, identity)
        old = unmatched_old
    by_file: dict[str, list[str]] = {}
    for test in old:
        by_file.setdefault(test.path, []).append(test.name)
    return [f"{path}: removed {', '.join(names)}" for path, names in by_file.items()]


def _without_counterpart(
    tests: list[_Definition], others: list[_Definition], identity: Callable[[_Definition], Hashable]
) -> list[_Definition]:
    counterparts = Counter(map(identity, others))
    left = []
    for test in tests:
        if counterparts[identity(test)]:
            counterparts[identity(test)] -= 1
        else:
            left.append(test)
    return left
