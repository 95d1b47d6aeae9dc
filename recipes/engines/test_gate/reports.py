"""What a test run says about itself: which tests failed, and how many ran.

Every format is tried on every output, since `make test` or a package script can run anything.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

MAX_LINE = 1_000
_MAX_DIGITS = 12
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


class RunReport:
    """What a run's output and JUnit files say."""

    def __init__(self) -> None:
        self.failed: list[str] = []
        self.failures = 0  # as the runners count them
        self.ran: int | None = None  # without skipped tests; None if the output does not say
        self.all_named = True  # nothing is seen to have gone wrong but what `failed` names
        self.stopped_early = False  # the run ended at a failure
        self.complete = True  # every test had its turn, so the count compares with another run's

    @property
    def shows_failure(self) -> bool:
        """Whether it is red whatever the exit status, which a pipe or `|| true` can hide."""
        return bool(self.failed or self.failures) or (not self.all_named and not self.ran)

    @property
    def names_all_failures(self) -> bool:
        """Whether tests have failed, and nothing else has gone wrong."""
        return bool(self.failed) and self.all_named

    def add(self, failed: Iterable[str], ran: int | None, failures: int = 0) -> None:
        """Add what one runner says: the failing tests' names, and its own two counts."""
        occurrences = Counter(failed)
        names = list(occurrences)
        if len(names) < failures:
            # Tests of one name are numbered, so that an old failure cannot hide a new one.
            for name, times in occurrences.items():
                names += [f"{name} ({number})" for number in range(2, times + 1)]
        self.failed += names
        self.failures += failures
        if ran is not None:
            self.ran = (self.ran or 0) + ran
        if len(names) < failures:
            self.all_named = False


def plain(output: str) -> str:
    """The output without colours, package prefixes, overwritten progress and endless lines."""
    text = _PACKAGE_PREFIX.sub("", _ESCAPE.sub("", output))
    lines = []
    for line in text.split("\n"):
        visible = line.rstrip().rpartition("\r")[2]
        lines.append(visible[:MAX_LINE])
    return "\n".join(lines)


def read(text: str, junit_files: Iterable[str] = (), *, junit_only: bool = False) -> RunReport:
    """The report in a run's `plain` output and its JUnit XML files.

    With `junit_only`, names and counts come from the output only if the files give none.
    """
    report = RunReport()
    for file in junit_files:
        _read_junit(file, report)
    if not junit_only or report.ran is None:
        for output_format in _FORMATS:
            output_format.read(text, report)
        for read_format in (_read_pytest, _read_unittest, _read_rspec, _read_go):
            read_format(text, report)
    report.failed = list(dict.fromkeys(report.failed))
    if _NAMELESS_FAILURE.search(text):
        report.all_named = False
    report.stopped_early = _STOPPED.search(text) is not None
    if not report.all_named or report.stopped_early or _COULD_NOT_LOAD.search(text):
        report.complete = False
    return report


def _sum(pattern: str, text: str) -> int:
    """The sum of the numbers that the pattern's group finds."""
    return sum(int(number[:_MAX_DIGITS]) for number in re.findall(pattern, text, re.M))


def _matches(pattern: str, text: str) -> str:
    """Everything that the pattern matches, a line each."""
    return "\n".join(re.findall(pattern, text, re.M))


class _OutputFormat(NamedTuple):
    """A runner whose output a few patterns describe.

    `summary` finds its closing lines, and `passes` and `failures` the numbers in them. `names`
    gives the failing tests in the whole output.
    """

    runner: str
    summary: str
    passes: str
    failures: str
    names: Callable[[str], Iterable[str]]

    def read(self, text: str, report: RunReport) -> None:
        summary = _matches(self.summary, text)
        if summary:
            failures = _sum(self.failures, summary)
            report.add(self.names(text), _sum(self.passes, summary) + failures, failures)


def _names_matching(pattern: str) -> Callable[[str], list[str]]:
    return lambda text: re.findall(pattern, text, re.M)


def _names_under_files(file_pattern: str, name_pattern: str) -> Callable[[str], Iterator[str]]:
    """For a runner whose names are unique only with the file that it printed above them."""

    def names(text: str) -> Iterator[str]:
        file = ""
        for heading, name in re.findall(f"{file_pattern}|{name_pattern}", text, re.M):
            file = heading.removeprefix("./") or file
            if name and file:
                yield f"{file} > {name}"
            elif name:
                yield name

    return names


def _node_names(text: str) -> list[str]:
    listing = text.partition("\n✖ failing tests:")[0]  # what follows repeats it
    return re.findall(r"(?m)^ *(?:not ok \d+ -|✖) (?!.* # TODO)(.+?)(?: \([\d.]+ms\))?$", listing)


def _mocha_names(text: str) -> Iterator[str]:
    for details in re.split(r"(?m)^ +\d+ failing$", text)[1:]:
        for title in re.findall(r"(?m)^  \d+\) ((?:.+\n){0,9}?.+):$", details):
            yield " ".join(title.split())


_FORMATS = (
    _OutputFormat(
        "jest",
        summary=r"^Tests: +.*\d+ total$",
        passes=r"(\d+) passed",
        failures=r"(\d+) failed",
        names=_names_under_files(
            r"^ ?FAIL +(.+?)(?: \([\d.]+ m?s.*\))?$", r"^  ● (?!Console$)(.+)"
        ),
    ),
    _OutputFormat(
        "vitest",
        summary=r"^ +Tests  (?:\d+ \w+.*\(\d+\)|no tests)$",
        passes=r"(\d+) passed",
        failures=r"(\d+) failed",
        names=_names_matching(r"^ FAIL  (.+?)(?: \[ .* \])?$"),
    ),
    _OutputFormat(
        "bun",
        summary=r"^ +\d+ (?:pass|fail)$",
        passes=r"(\d+) pass",
        failures=r"(\d+) fail",
        names=_names_under_files(
            r"^(?:::group::)?(\S+\.[cm]?[jt]sx?):$", r"^\(fail\) (.+?)(?: \[[\d.]+m?s\])?$"
        ),
    ),
    _OutputFormat(
        "node --test, with the TAP or the spec reporter",
        summary=r"^[#ℹ] (?:pass|fail) \d+$",
        passes=r"pass (\d+)",
        failures=r"fail (\d+)",
        names=_node_names,
    ),
    _OutputFormat(
        "mocha",
        summary=r"^  \d+ (?:passing \(.*|failing)$",
        passes=r"(\d+) passing",
        failures=r"(\d+) failing",
        names=_mocha_names,
    ),
    _OutputFormat(
        "cargo",
        summary=r"^test result: .*",
        passes=r"(\d+) passed",
        failures=r"(\d+) failed",
        # A doc test's line number is left out, or every edit would make it a new test.
        names=_names_under_files(
            r"^ +(?:Running (?:unittests )?|Doc-tests )(\S+)",
            r"^test (.+?)(?: \(line \d+\))?(?: - should panic| - compile.*)? \.\.\. FAILED$",
        ),
    ),
    _OutputFormat(
        "dotnet, with VSTest",
        summary=r"^(?:Passed|Failed|Skipped)! +- Failed:.*",
        passes=r"Passed: +(\d+)",
        failures=r"Failed: +(\d+)",
        names=_names_matching(r"^  Failed (.+?)(?: \[[<\d][\w <]*s\])?$"),
    ),
    _OutputFormat(
        "dotnet, with Microsoft.Testing.Platform",
        summary=r"^  (?:succeeded|failed): \d+$",
        passes=r"succeeded: (\d+)",
        failures=r"failed: (\d+)",
        names=_names_matching(r"^failed (.+?)(?: \([\dhms ]+\))?$"),
    ),
)


def _read_pytest(text: str, report: RunReport) -> None:
    counts = r"(?:\d+ [a-z ]+?|no tests ran)(?:, \d+ [a-z ]+?)*"
    summary = _matches(rf"^(?:=+ )?{counts} in [\d.]+s\b", text)
    failures = _sum(r"(\d+) (?:failed|error)", summary)
    ran = None  # -qq prints no counts
    if summary:
        counted_twice = len(re.findall(r"(?m)^SUBFAILED|^_+ ERROR at teardown", text))
        ran = _sum(r"(\d+) x?passed", summary) + failures - counted_twice
    report.add(_pytest_names(text), ran, failures)


def _pytest_names(text: str) -> Iterator[str]:
    """The names in each short summary. Elsewhere, a captured log line can start with ERROR too."""
    outcome = r"(?:FAILED|ERROR|SUBFAILED\S.*?[])](?! \())"
    for rest in re.split(r" short test summary info =+\n", text)[1:]:
        listing = re.split(r"(?m)^=|^\d+ \w+.* in \d", rest)[0]
        yield from re.findall(rf"(?m)^{outcome} ([^\[\n]+?(?:\[.*?\])?)(?: - .*)?$", listing)


def _read_unittest(text: str, report: RunReport) -> None:
    summary = _matches(r"^Ran \d+ tests? in .*\n\n.*", text)
    if not summary:
        return
    ran = _sum(r"Ran (\d+)", summary) - _sum(r"(?:skipped|expected failures)=(\d+)", summary)
    failures = _sum(r"(?:\(|, )(?:failures|errors|unexpected successes)=(\d+)", summary)
    names = []
    heading = r"(?m)^(?:FAIL|ERROR|UNEXPECTED SUCCESS): (\w+) \(([\w.]+)\)(.*)"
    for method, owner, subtest in re.findall(heading, text):
        owner = owner.removesuffix(f".{method}")  # since Python 3.11 it has the method's name too
        names.append(f"{owner}.{method}{subtest}")
    report.add(names, max(ran, 0), failures)


def _read_rspec(text: str, report: RunReport) -> None:
    summary = _matches(r"^\d+ examples?, \d+ failures?.*", text)
    if not summary:
        return
    ran = _sum(r"(\d+) example", summary) - _sum(r"(\d+) pending", summary)
    failed = re.findall(r"(?m)^rspec '?(?:\./)?(.+?)(?::\d+|\[[\d:]+\])'? # (.*)", text)
    names = [f"{file} > {description}" for file, description in failed]
    report.add(names, ran, _sum(r"(\d+) failure", summary))


def _read_go(text: str, report: RunReport) -> None:
    ran = None
    is_verbose = "=== RUN " in text  # only then are the passing tests listed
    has_no_tests = "[no test files]" in text and not re.search(r"(?m)^(?:ok  |FAIL)\t", text)
    if is_verbose or has_no_tests:
        ran = len(re.findall(r"(?m)^ *--- (?:PASS|FAIL): ", text))
    report.add(_go_names(text), ran)


def _go_names(text: str) -> Iterator[str]:
    """Each failing test with its package, whose line follows; or a package that failed as such."""
    tests = []
    for test, package in re.findall(r"(?m)^ *--- FAIL: (\S+)|^FAIL\t(\S+)", text):
        if test:
            tests.append(test)
        elif tests:
            yield from (f"{package} > {name}" for name in tests)
            tests = []
        else:
            yield package
    yield from tests


def _read_junit(file: str, report: RunReport) -> None:
    from xml.etree import ElementTree  # slow to import, and most runners write no such file

    names = []
    passes = 0
    try:
        for _, element in ElementTree.iterparse(file):
            if element.tag != "testcase":
                continue
            outcomes = {child.tag for child in element}
            if outcomes & {"failure", "error"}:
                parts = (element.get("classname"), element.get("name"))
                names.append(".".join(filter(None, parts)))
            elif "skipped" not in outcomes:
                passes += 1
            element.clear()
    except (OSError, ValueError, LookupError, ElementTree.ParseError):
        report.all_named = False
    else:
        report.add(names, passes + len(names), len(names))
