"""One run of one suite."""

from __future__ import annotations

import glob
import os
import re
import sys
import time

from common import process, state
from common.credentials import mask
from common.text import one_line
from recipes.engines.envfile import tool_environment
from recipes.engines.test_gate import reports

TYPE_CHECKING = False
if TYPE_CHECKING:
    from common.context import Context
    from recipes.engines.test_gate.suites import Suite

MAX_OUTPUT = 8_000_000
_MARK = "HOOKBOOK_TEST_RUN"
_SETTINGS = {
    "CI": "true",
    "COLUMNS": "80",  # rules as wide as the terminal would crowd out the failures
    "NO_COLOR": "1",
    # Cached bytecode would hide a fix of the same size that came within the same second.
    "PYTHONDONTWRITEBYTECODE": "1",
    "PYTHONIOENCODING": "utf-8",
}
_JUNIT = ("target/surefire-reports/TEST-*.xml", "build/test-results/*/TEST-*.xml")
_MODULES = ("", "*", "*/*", "*/*/*")
_NOT_INSTALLED = re.compile(
    r"(?m)^(?:\S*sh(?:: (?:line )?\d+)?|\S*/[^\s:]+: (?:line )?\d+): \S+: (?:command )?not found$"
    r"|^g?make(?:\[\d+\])?: (?!\*)\S+: (?:No such file or directory|[Cc]ommand not found)$"
    r"|^.*: No module named pytest$|^.*command not found: \S+$|^'\S+' is not recognized as an"
    r"|^.*Could not find (?:gem '.*|.* in locally installed gems.*)"
)
_NO_TESTS = re.compile(r"(?m)^(?:Error: )?No test(?:s| files) found")


class Trial:
    """With `unverified`, the reason why, it has neither passed nor failed."""

    def __init__(self, unverified: str = "") -> None:
        self.unverified, self.passed = unverified, False
        self.output = self.log = ""
        self.report = reports.Report()


def run(suite: Suite, context: Context, deadline: float) -> Trial:
    """`deadline` is on the monotonic clock."""
    if suite.missing:
        return Trial(suite.missing)
    options, mark = context.options, os.urandom(8).hex()
    log = _log_file(suite, context)
    reports_before = _junit_files(suite.folder, options["junit"])
    try:
        env = tool_environment.for_tools(context.config, suite.folder, options["load_env"])
        env.update({**_SETTINGS, **(suite.runner.env if suite.runner else {}), _MARK: mark})
        done = process.run(
            suite.argv,
            timeout=deadline - time.monotonic(),
            cwd=suite.folder,
            env=env,
            log=log or None,
            limit=MAX_OUTPUT,
            end_leftovers=True,
        )
    except (OSError, tool_environment.NoEnvironment) as error:
        return Trial(f"it could not be started ({error})")
    trial = Trial()
    trial.output, trial.log = reports.plain(done.text), log
    try:
        if log:  # the agent is invited to read it
            state.write_atomically(log, mask(trial.output).encode())
    except OSError:
        trial.log = ""
    if done.timed_out:
        _end_detached(mark)
        trial.unverified = f'it took more than {options["timeout"]:g} s (the option "timeout")'
        return trial
    # Gradle leaves alone the reports of tests that are up to date, and they still count.
    up_to_date = done.code == 0 and "UP-TO-DATE" in trial.output
    written = _junit_files(suite.folder, options["junit"])
    files = [file for file in written if up_to_date or written[file] != reports_before.get(file)]
    trial.report = reports.read(trial.output, files, junit_only=bool(options["junit"]))
    if done.cut or (len(files) < len(written) and "UP-TO-DATE" in trial.output):
        trial.report.whole = False
    trial.unverified = _why_nothing_ran(trial, done.code)
    trial.passed = done.code == 0 and not trial.unverified
    return trial


def _why_nothing_ran(trial: Trial, code: int | None) -> str:
    report, ending = trial.report, trial.output[-8_000:]
    if report.ran or report.failed:
        return ""
    absent = _NOT_INSTALLED.search(ending) if code else None
    if absent or code in (126, 127):
        return f"a program is missing ({one_line(absent[0] if absent else ending[-200:])})"
    nothing = (report.ran == 0 and code in (0, 5)) or _NO_TESTS.search(ending)
    return "it ran no tests" if nothing else ""


def _log_file(suite: Suite, context: Context) -> str:
    """Nothing, if the state folder cannot be written: the tests can run without a log."""
    try:
        log = context.session.path(f"tests-{state.safe_name(suite.folder + suite.key)[-16:]}.log")
        state.write_atomically(log, b"")
    except OSError:
        return ""
    return log


def _junit_files(folder: str, pattern: str) -> dict[str, int]:
    """Each report that is there now, with the time when it was written."""
    jvm = any(glob.glob(os.path.join(glob.escape(folder), n)) for n in ("pom.xml", "*.gradle*"))
    usual = [os.path.join(module, place) for module in _MODULES for place in _JUNIT if jvm]
    return {
        file: os.stat(file).st_mtime_ns
        for wanted in ([pattern] if pattern else usual)
        for file in sorted(glob.glob(os.path.join(glob.escape(folder), wanted), recursive=True))
        if os.path.isfile(file)
    }


def _end_detached(mark: str) -> None:
    """A test's server may have left the process group. It still has this run's own variable."""
    if sys.platform != "linux":
        return
    import signal

    for pid in filter(str.isdigit, os.listdir("/proc")):
        try:
            with open(f"/proc/{pid}/environ", "rb") as file:
                if f"{_MARK}={mark}".encode() in file.read().split(b"\0"):
                    os.kill(int(pid), signal.SIGKILL)
        except OSError:  # gone already, or someone else's
            continue
