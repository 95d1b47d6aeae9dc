"""Changes that turn tests green by checking less: skips, deleted tests, a narrower selection."""

from __future__ import annotations

import os
import re
from collections import Counter

from recipes.engines.test_gate import narrowing

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from recipes.engines.changes.queries import Change

MAX_FILES = 300
MAX_BYTES = 1_000_000
_TITLE = r"""(?:"([^"\n]*)"|'([^'\n]*)'|`([^`\n]*)`)"""


class Language:
    """Patterns for a test file's path, for the start of a test with its name, and for a skip.

    `marks` is a line that declares the function after it a test, where the name alone does not.
    """

    def __init__(self, files: str, test: str, skip: str, marks: str = "") -> None:
        self.files, self.skip = files, skip
        self.test = rf"^[ \t]*{marks}(?s:.{{0,400}}?){test}" if marks else rf"^[ \t]*{test}"


_LANGUAGES = (
    Language(
        r"(?:(?:^|/)(?:test[^/]*|conftest)|_test)\.py$",
        r"(?:async )?def (test\w*)",
        r"\bmark\.(?:skip|skipif|xfail)\b|\bpytest\.(?:skip|xfail|importorskip)\(|\.skipTest\("
        r"|@(?:unittest\.)?(?:skip|skipIf|skipUnless|expectedFailure)\b|raise (?:\w+\.)?SkipTest"
        r"|__test__ = False",
    ),
    Language(
        r"(?:[._](?:test|spec)|(?:^|/)(?:tests?|specs?|__tests__)/.*)\.[cm]?[jt]sx?$",
        rf"[xf]?(?:it|test)(?:\.\w+){{0,3}}\(\s*{_TITLE}",
        r"\b(?:it|test|describe|suite|context|this|t|ctx)(?:\.\w+)?"
        r"\.(?:skip|skipIf|only|todo|failing|fails|fixme)\b"
        r"|(?<![\w.])(?:xit|xtest|xdescribe|fit|fdescribe)\(|\{ *(?:skip|only|todo): *true *\}",
    ),
    Language(
        r"_test\.go$", r"func ((?:Test|Example|Fuzz)\w*)", r"\.Skip(?:f|Now)?\(|^//go:build ignore"
    ),
    Language(r"\.rs$", r"\bfn (\w+)", r"#\[ignore\b", marks=r"#\[(?:\w+::)?(?:rs)?test\b"),
    Language(
        r"(?:(?:^|/)src/\w*[tT]est/.*|Tests?)\.(?:java|kt|groovy)$",
        r"\b(?:void|fun) (\w+|`[^`]+`)",
        r"@(?:[\w.]+\.)?(?:Disabled\w*|Ignore)\b|\bassumeTrue\(false|\benabled *= *false",
        marks=r"@(?:[\w.]+\.)?(?:Parameterized|Repeated)?Test\b",
    ),
    Language(
        r"(?i:test).*\.cs$",
        r"\b(?:void|Task) (\w+)",
        r"\[.*\bSkip *=|[\[ ](?:Ignore|Explicit)[](]|\bAssert\.(?:Ignore|Inconclusive|Skip)\(",
        marks=r"\[(?:Fact|Theory|Test|TestMethod|TestCase)\b",
    ),
    Language(
        r"_(?:spec|test)\.rb$",
        rf"(?:[xf]?(?:it|specify|scenario)[ (]{_TITLE}|def (test_\w+))",
        r"^(?:[xf](?:it|describe|context|specify)|skip|pending)\b(?! *=)|, :?(?:skip|focus)\b",
    ),
)


class _Tests:
    """The tests and the skips in some files, each with the file that it is in."""

    def __init__(self) -> None:
        self.tests: list[tuple[str, ...]] = []  # file, name, body
        self.skips: list[tuple[str, str]] = []  # file, line

    def read(self, path: str, text: str, language: Language) -> None:
        text = re.sub(r"(?ms)^[ \t]*/\*(?:(?!/\*).)*?\*/", "", text)
        starts = list(re.finditer(language.test, text, re.M))
        for start, end in zip(starts, [*(match.start() for match in starts[1:]), len(text)]):
            name = next(filter(None, start.groups()), "")
            self.tests.append((path, name, _body(text[start.start() : end], len(start[0]))))
        for line in filter(str.strip, text.split("\n")):
            code = re.sub(_TITLE, '""', line.strip()[:300])
            is_comment = code.startswith(("# ", "// ", "* "))
            if not is_comment and (skip := re.search(language.skip, code)):
                self.skips.append((path, skip[0].strip(" (,")))


def _body(definition: str, name_ends: int) -> str:
    """What is indented under the test's first line, less spacing and the kind of quotes."""
    depth = len(definition) - len(definition.lstrip(" \t"))
    first, *lines = definition[name_ends:].split("\n")
    kept = [first]
    for line in filter(str.strip, lines):
        if len(line) - len(line.lstrip()) <= depth and line.strip()[0] not in "{)":
            break
        kept.append(line)
    return re.sub(r"""[\s"',;]""", "", "".join(kept))


def in_changes(changes: Iterable[Change]) -> list[str]:
    """A sentence for each sign, in what the agent wrote. Moving or renaming a test is none."""
    before, after = _Tests(), _Tests()
    found: list[str] = []
    for change, old, new in _contents(changes):
        found += narrowing.narrowed(change.path, old, new)
        if language := _language(change.path):
            before.read(change.path, old, language)
            after.read(change.path, new, language)
    return [*_added_skips(before, after), *_deleted_tests(before, after), *found]


def _language(path: str) -> Language | None:
    return next((known for known in _LANGUAGES if re.search(known.files, path)), None)


def _contents(changes: Iterable[Change]) -> Iterator[tuple[Change, str, str]]:
    own = [change for change in changes if change.written or not change.certain]
    of_interest = [c for c in own if _language(c.path) or narrowing.is_config(c.path)]
    for change in of_interest[-MAX_FILES:]:
        old, new = change.before() if change.existed else b"", b""
        if change.is_link or old is None or len(old) > MAX_BYTES:
            continue
        if os.path.isfile(change.file):
            if not os.access(change.file, os.R_OK) or os.path.getsize(change.file) > MAX_BYTES:
                continue
            with open(change.file, "rb") as file:
                new = file.read()
        yield change, _decoded(old), _decoded(new)


def _decoded(data: bytes) -> str:
    return data.decode("utf-8-sig", "replace").replace("\r\n", "\n")


def _added_skips(before: _Tests, after: _Tests) -> Iterator[str]:
    old, new = Counter(before.skips), Counter(after.skips)
    moved = Counter(marker for _, marker in (old - new).elements())
    for (path, marker), added in (new - old).items():
        excused = min(moved[marker], added)
        moved[marker] -= excused
        if added > excused:
            times = f" {added - excused} times" if added - excused > 1 else ""
            yield f"{path}: added `{marker}`{times}"


def _deleted_tests(before: _Tests, after: _Tests) -> Iterator[str]:
    """Each new test can stand for one that is gone: of its file and name, its body, or its name."""
    gone, new = before.tests, after.tests
    for parts in (slice(0, 3), slice(0, 2), slice(2, 3), slice(1, 2)):
        common = Counter(t[parts] for t in gone) & Counter(t[parts] for t in new)
        gone, new = (_without(tests, parts, common.copy()) for tests in (gone, new))
    by_file: dict[str, list[str]] = {}
    for path, name, _ in gone:
        by_file.setdefault(path, []).append(name)
    return (f"{path}: removed {', '.join(names)}" for path, names in by_file.items())


def _without(
    tests: list[tuple[str, ...]], parts: slice, matched: Counter[tuple[str, ...]]
) -> list[tuple[str, ...]]:
    left = []
    for test in tests:
        matched[test[parts]] -= 1
        if matched[test[parts]] < 0:
            left.append(test)
    return left
