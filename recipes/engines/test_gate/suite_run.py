"""Running one suite once, and reading what it printed and the reports that it wrote."""

from __future__ import annotations

import glob
import os
import re
import signal
import sys
import time
from typing import TYPE_CHECKING

from common import process, state
from common.context import Context
from common.credentials import mask
from common.text import one_line
from recipes.engines.test_gate import reports
from recipes.engines.test_gate.reports import RunReport
from recipes.engines.test_gate.suites import Suite
from recipes.engines.toolchain import locate

if TYPE_CHECKING:
    from recipes.engines.toolchain.locate import VariableLoader

MAX_OUTPUT = 8_000_000
_RUN_ID_VARIABLE = "HOOKBOOK_TEST_RUN"
_VARIABLES = {
    "CI": "true",
    "COLUMNS": "80",  # rules as wide as the terminal would crowd out the failures
    "NO_COLOR": "1",
    # Cached bytecode would hide a fix of the same size that came within the same second.
    "PYTHONDONTWRITEBYTECODE": "1",
    "PYTHONIOENCODING": "utf-8",
}
_JVM_BUILD_FILES = ("pom.xml", "*.gradle*")
_JVM_REPORTS = ("target/surefire-reports/TEST-*.xml", "build/test-results/*/TEST-*.xml")
_JVM_MODULES = ("", "*", "*/*", "*/*/*")
_LOG_NAME_LENGTH = 16
_ENDING_LENGTH = 8_000  # of the output, where a runner says why it ran nothing
_MAX_CAUSE = 200
_CANNOT_EXECUTE = (126, 127)  # a shell's exit statuses
_PYTEST_NO_TESTS = 5
_NOT_INSTALLED = re.compile(
    r"(?m)^(?:\S*sh(?:: (?:line )?\d+)?|\S*/[^\s:]+: (?:line )?\d+): \S+: (?:command )?not found$"
    r"|^g?make(?:\[\d+\])?: (?!\*)\S+: (?:No such file or directory|[Cc]ommand not found)$"
    r"|^.*: No module named pytest$|^.*command not found: \S+$|^'\S+' is not recognized as an"
    r"|^.*Could not find (?:gem '.*|.* in locally installed gems.*)"
)
_NO_TESTS = re.compile(r"(?m)^(?:Error: )?No test(?:s| files) found")


class SuiteRun:
    """One run of a suite. With `unverified`, the reason why, it has neither passed nor failed."""

    def __init__(self, unverified: str = "") -> None:
        self.unverified = unverified
        self.passed = False
        self.output = ""
        self.log = ""  # the path of the masked output, if it could be written
        self.report = RunReport()


def run_suite(
    suite: Suite, context: Context, deadline: float, load_variables: VariableLoader
) -> SuiteRun:
    """Run a suite to its end, or to a `deadline` on the monotonic clock."""
    if missing := suite.missing_program():
        return SuiteRun(unverified=missing)
    run_id = os.urandom(8).hex()
    log = _create_log(suite, context)
    junit = _JunitFiles(suite.folder, context.options["junit"])
    try:
        env = _environment(suite, context, load_variables)
        result = process.run(
            suite.argv,
            timeout=deadline - time.monotonic(),
            cwd=suite.folder,
            env={**env, _RUN_ID_VARIABLE: run_id},
            log=log or None,
            limit=MAX_OUTPUT,
            end_leftovers=True,
        )
    except OSError as error:
        return SuiteRun(unverified=f"it could not be started ({error})")
    run = SuiteRun()
    run.output = reports.plain(result.text)
    run.log = _mask_log(log, run.output)
    if result.timed_out:
        _end_detached_processes(run_id)
        run.unverified = (
            f'it took more than {context.options["timeout"]:g} s (the option "timeout")'
        )
        return run
    run.report = _read_report(run.output, result, junit)
    run.unverified = _why_nothing_ran(run, result.code)
    run.passed = result.code == 0 and not run.unverified
    return run


def _environment(suite: Suite, context: Context, load_variables: VariableLoader) -> dict[str, str]:
    """The tests' environment. A worktree gets no tools from its main checkout: see `locate`."""
    app_variables = load_variables(context.config, suite.folder)
    env = locate.environment(suite.folder, suite.root, app_variables=app_variables)
    env.update(_VARIABLES)
    if suite.runner:
        env.update(suite.runner.env)
    return env


class _JunitFiles:
    """A suite's JUnit XML files: those that `pattern` finds, else Maven's and Gradle's own.

    Make it before the run, so that it can tell which of them the run wrote.
    """

    def __init__(self, folder: str, pattern: str) -> None:
        self.pattern = pattern
        self._folder = glob.escape(folder)
        self._before = self._modification_times()

    def fresh_and_stale(self) -> tuple[list[str], list[str]]:
        """The files that have been written since, and those that have not."""
        now = self._modification_times()
        fresh = [file for file in now if now[file] != self._before.get(file)]
        stale = [file for file in now if now[file] == self._before.get(file)]
        return fresh, stale

    def _modification_times(self) -> dict[str, int]:
        times = {}
        for pattern in self._patterns():
            for file in filter(os.path.isfile, self._find(pattern)):
                times[file] = os.stat(file).st_mtime_ns
        return times

    def _patterns(self) -> list[str]:
        if self.pattern:
            return [self.pattern]
        if not any(map(self._find, _JVM_BUILD_FILES)):
            return []
        return [os.path.join(module, place) for module in _JVM_MODULES for place in _JVM_REPORTS]

    def _find(self, pattern: str) -> list[str]:
        return sorted(glob.glob(os.path.join(self._folder, pattern), recursive=True))


def _read_report(output: str, result: process.Result, junit: _JunitFiles) -> RunReport:
    files, stale = junit.fresh_and_stale()
    # Gradle leaves alone the reports of tests that are up to date. They count if all went well.
    has_skipped_tasks = bool(stale) and "UP-TO-DATE" in output
    if has_skipped_tasks and result.code == 0:
        files += stale
    report = reports.read(output, files, junit_only=bool(junit.pattern))
    if result.cut or (has_skipped_tasks and result.code != 0):
        report.complete = False
    return report


def _why_nothing_ran(run: SuiteRun, status: int | None) -> str:
    """The reason, if the run shows that it tested nothing; else nothing."""
    if run.report.ran or run.report.failed:
        return ""
    ending = run.output[-_ENDING_LENGTH:]
    if status and (complaint := _NOT_INSTALLED.search(ending)):
        return f"a program is missing ({one_line(complaint[0], _MAX_CAUSE)})"
    if status in _CANNOT_EXECUTE:
        return f"a program is missing ({one_line(ending[-_MAX_CAUSE:], _MAX_CAUSE)})"
    counted_none = run.report.ran == 0 and status in (0, _PYTEST_NO_TESTS)
    if counted_none or _NO_TESTS.search(ending):
        return "it ran no tests"
    return ""


def _create_log(suite: Suite, context: Context) -> str:
    """The path of a new, empty log; or nothing, since the tests can run without one."""
    name = state.safe_name(suite.folder + suite.key)[-_LOG_NAME_LENGTH:]
    try:
        log = context.session.path(f"tests-{name}.log")
        state.write_atomically(log, b"")
    except OSError:
        return ""
    return log


def _mask_log(log: str, output: str) -> str:
    """Rewrite the log without credentials, for the agent to read. Gives its path, or nothing."""
    if not log:
        return ""
    try:
        state.write_atomically(log, mask(output).encode())
    except OSError:
        return ""
    return log


def _end_detached_processes(run_id: str) -> None:
    """Kill what has left the run's process group, such as a server, but still has the run's id."""
    if sys.platform != "linux":
        return
    for pid in filter(str.isdigit, os.listdir("/proc")):
        try:
            with open(f"/proc/{pid}/environ", "rb") as file:
                variables = file.read().split(b"\0")
            if f"{_RUN_ID_VARIABLE}={run_id}".encode() in variables:
                os.kill(int(pid), signal.SIGKILL)
        except OSError:  # gone already, or someone else's
            continue
