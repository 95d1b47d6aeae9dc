"""Running the user's setup command, or the lockfiles' installers, in a new worktree."""

from __future__ import annotations

import os
import time

from common import process, state
from common.text import one_line
from recipes.engines.worktrees import lockfiles

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from recipes.engines.gitpython import Repo

AUTO = "auto"
MAX_TIMEOUT = 900
_MAX_OUTPUT_BYTES = 100_000


def run(
    command: str,
    worktree: Repo,
    *,
    name: str,
    ports: Mapping[str, str],
    timeout: float,
) -> str:
    """Run the command, or with AUTO the installers, and say what went wrong, if anything.

    A failure raises nothing, since the worktree is of use even then.
    """
    main = worktree.project.main
    env = {
        **os.environ,
        **ports,
        "HOOKBOOK_WORKTREE_NAME": name,
        "HOOKBOOK_WORKTREE": worktree.root,
        "HOOKBOOK_MAIN_CHECKOUT": main,
    }
    commands = [command]
    if command == AUTO:
        commands = lockfiles.install_commands(worktree.root, worktree.list_files())
        for variable in lockfiles.ACTIVE_ENVIRONMENT:
            env.pop(variable, None)
    deadline = time.monotonic() + timeout
    problems = []
    output = b""
    for line in commands:
        seconds = deadline - time.monotonic()
        result = process.run(
            process.shell(line),
            timeout=seconds,
            cwd=worktree.root,
            env=env,
            limit=_MAX_OUTPUT_BYTES,
        )
        if result.code != 0:
            subject = f"`{one_line(line)}`" if command == AUTO else "command"
            problems.append(f"The worktree's setup {subject} {_describe_failure(result, timeout)}.")
            output += result.stdout + result.stderr
    if not problems:
        return ""
    return " ".join(problems) + _save_output(output, main)


def _describe_failure(result: process.Result, timeout: float) -> str:
    if result.timed_out:
        return f"took more than {timeout} s"
    return f"failed with status {result.code}"


def _save_output(output: bytes, main: str) -> str:
    """Keep the output of a failed setup. Returns the sentence that says where, if that worked."""
    try:
        log_file = state.project_store(main).path("worktree-setup.log")
        state.write_atomically(log_file, output)
    except OSError:
        return ""
    return f" Its output is in {log_file}"
