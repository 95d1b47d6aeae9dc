"""Running the user's setup command in a new worktree."""

from __future__ import annotations

import os

from common import process, state

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

MAX_TIMEOUT = 900
_MAX_OUTPUT_BYTES = 100_000


def run(
    command: str, path: str, *, name: str, main: str, ports: Mapping[str, str], timeout: float
) -> str:
    """Run the command in the worktree at `path`, and say what went wrong, if anything.

    A failure raises nothing, since the worktree is of use even then.
    """
    env = {
        **os.environ,
        **ports,
        "HOOKBOOK_WORKTREE_NAME": name,
        "HOOKBOOK_WORKTREE": path,
        "HOOKBOOK_MAIN_CHECKOUT": main,
    }
    argv = process.shell(command)
    result = process.run(argv, timeout=timeout, cwd=path, env=env, limit=_MAX_OUTPUT_BYTES)
    if result.code == 0:
        return ""
    if result.timed_out:
        problem = f"The worktree's setup command took more than {timeout} s."
    else:
        problem = f"The worktree's setup command failed with status {result.code}."
    try:
        log_file = state.project_store(main).path("worktree-setup.log")
        state.write_atomically(log_file, result.stdout + result.stderr)
    except OSError:
        return problem
    return f"{problem} Its output is in {log_file}"
