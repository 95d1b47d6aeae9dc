"""What a test run says about itself: which tests failed, and how many ran.

Every dialect is tried on every output, since `make test` or a package script can run anything.
"""

from __future__ import annotations

import re
from collections import Counter

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator

MAX_LINE = 1_000
_ESCAPE = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_PACKAGE_PREFIX = re.compile(r"^[\w@./-]{1,100}[: ]test:(?: |$)", re.M)  # turbo's, and pnpm's
_STOPPED = re.compile(r"^!+ (?:.*Interrupted|stopping after)|^panic: ", re.M)
_NAMELESS_FAILURE = re.compile(
    r"^INTERNALERROR|^error: could not compile|process didn't exit successfully|COMPILATION ERROR"
    r"|Compilation (?:failed|error)|error [CT]S\d+|Unhandled Error|occurred outside of examples",
    re.M,
)
_COULD_NOT_LOAD = re.compile(
    r"^_+ ERROR collecting|_FailedTest|Test suite failed to run|Failed Suites|\[\w+ failed\]$", re.M
)


class Report:
    """`ran` leaves out skipped tests. It is None if the output does not say.

    `named`: nothing is seen to have gone wrong but what `failed` names. `stopped`: the run ended at
    a failure. `whole`: every test had its turn, so the report compares with another run's.
    """

    def __init__(self) -> None:
        self.failed: list[str] = []
        self.ran: int | None = None
        self.named, self.stopped, self.whole = True, False, True

    def add(self, failed: Iterable[str], ran: int | None, failures: int = 0) -> None:
        times = Counter(failed)
        names = list(times)
        if len(names) < failures:  # namesakes, of which an old failure must not hide a new one
            names += [f"{name} ({n})" for name in times for n in range(2, times[name] + 1)]
        self.failed += names
        self.ran = self.ran if ran is None else (self.ran or 0) + ran
        self.named = self.named and len(names) >= failures


class Dialect:
    """`summary` finds the closing lines, and `passes` and `failures` the numbers in them."""

    def __init__(
        self, summary: str, passes: str, failures: str, names: Callable[[str], Iterable[str]]
    ) -> None:
        self.summary, self.passes, self.failures, self.names = summary, passes, failures, names

    def read(self, text: str, report: Report) -> None:
        closing = "\n".join(re.findall(self.summary, text, re.M))
        if closing:
            failures = _sum(self.failures, closing)
            report.add(self.names(text), _sum(self.passes, closing) + failures, failures)


def _sum(pattern: str, text: str) -> int:
    return sum(int(number[:12]) for number in re.findall(pattern, text, re.M))


def _lines(pattern: str) -> Callable[[str], list[str]]:
    return lambda text: re.findall(pattern, text, re.M)


def _under(heading: str, failure: str) -> Callable[[str], Iterator[str]]:
    """Names that are unique only with the file that was printed above them."""

    def names(text: str) -> Iterator[str]:
        file = ""
        for above, name in re.findall(f"{heading}|{failure}", text, re.M):
            file = above.removeprefix("./") or file
            if name:
                yield f"{file} > {name}" if file else name

    return names


def _node(text: str) -> list[str]:
    listing = text.partition("\n✖ failing tests:")[0]
    return re.findall(r"(?m)^ *(?:not ok \d+ -|✖) (?!.* # TODO)(.+?)(?: \([\d.]+ms\))?$", listing)


def _mocha(text: str) -> Iterator[str]:
    for details in re.split(r"(?m)^ +\d+ failing$", text)[1:]:
        for title in re.findall(r"(?m)^  \d+\) ((?:.+\n){0,9}?.+):$", details):
            yield " ".join(title.split())


_DIALECTS = (
    Dialect(  # jest
        r"^Tests: +.*\d+ total$",
        r"(\d+) passed",
        r"(\d+) failed",
        _under(r"^ ?FAIL +(.+?)(?: \([\d.]+ m?s.*\))?$", r"^  ● (?!Console$)(.+)"),
    ),
    Dialect(  # vitest
        r"^ +Tests  (?:\d+ \w+.*\(\d+\)|no tests)$",
        r"(\d+) passed",
        r"(\d+) failed",
        _lines(r"^ FAIL  (.+?)(?: \[ .* \])?$"),
    ),
    Dialect(  # bun
        r"^ +\d+ (?:pass|fail)$",
        r"(\d+) pass",
        r"(\d+) fail",
        _under(r"^(?:::group::)?(\S+\.[cm]?[jt]sx?):$", r"^\(fail\) (.+?)(?: \[[\d.]+m?s\])?$"),
    ),
    Dialect(  # node --test, with the TAP or the spec reporter
        r"^[#ℹ] (?:pass|fail) \d+$",
        r"pass (\d+)",
        r"fail (\d+)",
        _node,
    ),
    Dialect(r"^  \d+ (?:passing \(.*|failing)$", r"(\d+) passing", r"(\d+) failing", _mocha),
    Dialect(  # cargo; a doc test's line number would make it a new test after every edit
        r"^test result: .*",
        r"(\d+) passed",
        r"(\d+) failed",
        _under(
            r"^ +(?:Running (?:unittests )?|Doc-tests )(\S+)",
            r"^test (.+?)(?: \(line \d+\))?(?: - should panic| - compile.*)? \.\.\. FAILED$",
        ),
    ),
    Dialect(  # dotnet, with VSTest
        r"^(?:Passed|Failed|Skipped)! +- Failed:.*",
        r"Passed: +(\d+)",
        r"Failed: +(\d+)",
        _lines(r"^  Failed (.+?)(?: \[[<\d][\w <]*s\])?$"),
    ),
    Dialect(  # dotnet, with Microsoft.Testing.Platform
        r"^  (?:succeeded|failed): \d+$",
        r"succeeded: (\d+)",
        r"failed: (\d+)",
        _lines(r"^failed (.+?)(?: \([\dhms ]+\))?$"),
    ),
)


def _pytest(text: str, report: Report) -> None:
    """Names come only from the summary: a captured log line can start with ERROR too."""
    names = []
    for summary in re.split(r" short test summary info =+\n", text)[1:]:
        outcome = r"(?:FAILED|ERROR|SUBFAILED\S.*?[])](?! \())"
        pattern = rf"(?m)^{outcome} ([^\[\n]+?(?:\[.*?\])?)(?: - .*)?$"
        names += re.findall(pattern, re.split(r"(?m)^=|^\d+ \w+.* in \d", summary)[0])
    counts = r"(?:\d+ [a-z ]+?|no tests ran)(?:, \d+ [a-z ]+?)*"
    closing = "\n".join(re.findall(rf"(?m)^(?:=+ )?{counts} in [\d.]+s\b", text))
    failures = _sum(r"(\d+) (?:failed|error)", closing)
    counted_twice = len(re.findall(r"(?m)^SUBFAILED|^_+ ERROR at teardown", text))
    ran = _sum(r"(\d+) x?passed", closing) + failures - counted_twice
    report.add(names, ran if closing else None, failures)  # -qq prints no counts


def _unittest(text: str, report: Report) -> None:
    closing = "\n".join(re.findall(r"(?m)^Ran \d+ tests? in .*\n\n.*", text))
    if closing:
        ran = _sum(r"Ran (\d+)", closing) - _sum(r"(?:skipped|expected failures)=(\d+)", closing)
        failures = _sum(r"(?:\(|, )(?:failures|errors|unexpected successes)=(\d+)", closing)
        found = re.findall(r"(?m)^(?:FAIL|ERROR|UNEXPECTED SUCCESS): (\w+) \(([\w.]+)\)(.*)", text)
        # Since Python 3.11 the brackets hold the method's name too.
        names = [f"{at.removesuffix(f'.{name}')}.{name}{case}" for name, at, case in found]
        report.add(names, max(ran, 0), failures)


def _rspec(text: str, report: Report) -> None:
    closing = "\n".join(re.findall(r"(?m)^\d+ examples?, \d+ failures?.*", text))
    if closing:
        ran = _sum(r"(\d+) example", closing) - _sum(r"(\d+) pending", closing)
        found = re.findall(r"(?m)^rspec '?(?:\./)?(.+?)(?::\d+|\[[\d:]+\])'? # (.*)", text)
        report.add(map(" > ".join, found), ran, _sum(r"(\d+) failure", closing))


def _go(text: str, report: Report) -> None:
    """A package's line follows its tests. Only with -v are those that pass listed."""
    names: list[str] = []
    pending: list[str] = []
    for test, package in re.findall(r"(?m)^ *--- FAIL: (\S+)|^FAIL\t(\S+)", text):
        if test:
            pending.append(test)
        else:
            names += [f"{package} > {name}" for name in pending] or [package]
            pending.clear()
    ran = len(re.findall(r"(?m)^ *--- (?:PASS|FAIL): ", text))
    empty = "[no test files]" in text and not re.search(r"(?m)^(?:ok  |FAIL)\t", text)
    report.add(names + pending, ran if empty or "=== RUN " in text else None)


def plain(output: str) -> str:
    """Without colours, prefixes, overwritten progress and endless lines."""
    lines = _PACKAGE_PREFIX.sub("", _ESCAPE.sub("", output)).split("\n")
    return "\n".join(line.rstrip().rpartition("\r")[2][:MAX_LINE] for line in lines)


def read(text: str, junit_files: Iterable[str] = (), junit_only: bool = False) -> Report:
    """The report in a run's `plain` output and its JUnit XML files."""
    report = Report()
    for file in junit_files:
        _junit(file, report)
    if not junit_only or report.ran is None:
        for reader in (*(dialect.read for dialect in _DIALECTS), _pytest, _unittest, _rspec, _go):
            reader(text, report)
    report.failed = list(dict.fromkeys(report.failed))
    report.named = report.named and not _NAMELESS_FAILURE.search(text)
    report.stopped = _STOPPED.search(text) is not None
    report.whole = report.named and not report.stopped and not _COULD_NOT_LOAD.search(text)
    return report


def _junit(file: str, report: Report) -> None:
    from xml.etree import ElementTree

    names, passes = [], 0
    try:
        for _, case in ElementTree.iterparse(file):
            if case.tag == "testcase":
                outcomes = {child.tag for child in case}
                if outcomes & {"failure", "error"}:
                    names.append(".".join(filter(None, map(case.get, ("classname", "name")))))
                else:
                    passes += "skipped" not in outcomes
                case.clear()
    except (OSError, ValueError, LookupError, ElementTree.ParseError):
        report.named = False
    else:
        report.add(names, passes + len(names), len(names))
