"""The test runs that the agent has made itself, from the transcript."""

from __future__ import annotations

from recipes.engines.client.session_history import SessionHistory, ShellRun
from recipes.engines.shell.syntax import ShellError
from recipes.engines.shell.walk import read_script
from recipes.engines.test_gate import reports
from recipes.engines.test_gate.runner_commands import is_test_command, may_run_tests


def passed_since(transcript_path: str, moment: float) -> bool:
    """Whether the agent's last test run came after a `time.time()`, and passed."""
    run = _last_test_run(transcript_path)
    if not run or run.failed or not run.is_after(moment):
        return False
    return not reports.read(reports.plain(run.output)).failed  # a pipe can hide the exit status


def runs_tests(command_line: str, cwd: str) -> bool:
    """Whether the parsed command line runs tests: `uv run pytest` does, `grep pytest` does not."""
    try:
        commands = read_script(command_line, cwd).commands
    except ShellError:
        return False
    return any(is_test_command(command.name, command.args) for command in commands)


def _last_test_run(transcript_path: str) -> ShellRun | None:
    for run in SessionHistory(transcript_path, keep_command=may_run_tests).shell_runs():
        if runs_tests(run.command, run.cwd):
            return run
    return None
