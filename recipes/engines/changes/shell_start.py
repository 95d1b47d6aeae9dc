"""Having the agent's shell ask for a snapshot, just before a command that has had to wait.

No hook fires when the person allows a command, but the shell sources CLAUDE_ENV_FILE then. Its line
there sources a script that exists only while a writing command is about to start.
"""

from __future__ import annotations

import os
import sys

from common import installation, state
from recipes.engines.changes import calls
from recipes.engines.client import exports

TYPE_CHECKING = False
if TYPE_CHECKING:
    from common.project import Project

#: A command may be held up with no prompt too: by another hook, or by the client's classifier.
_PATIENCE_NS = 10**9
_PROGRAM = (
    "import sys; sys.path.insert(0, sys.argv[1]); from recipes.engines.changes import call_events;"
    " call_events.at_shell_start(*sys.argv[2:])"
)


def _script(session_id: str) -> str:
    return calls.store(session_id).path("before-command.sh")


def connect(session_id: str) -> None:
    """On SessionStart, which alone is given the file."""
    exports.source_before_commands(_script(session_id))


def arm(session_id: str, project: Project, *, at_once: bool) -> None:
    """Have the next commands take a snapshot: `at_once`, or only if they start late."""
    script = _script(session_id)
    python = [sys.executable, "-I", "-S", "-X", "utf8", "-c", _PROGRAM]
    argv = [*python, installation.ROOT, session_id, project.cwd, project.launch_dir]
    command = f"CLAUDE_CONFIG_DIR={exports.quote(state.client_dir())} "
    command += " ".join(map(exports.quote, argv))
    command += ' "${BASH_EXECUTION_STRING-${ZSH_EXECUTION_STRING-}}"'
    if not at_once:  # the script's own time is the deadline
        clock = exports.quote(script + ".clock")
        command = f"echo >|{clock} && [ {clock} -nt {exports.quote(script)} ] && {command}"
    code = f"# Hookbook\n{{ {command}; }} </dev/null >/dev/null 2>&1 || true\n"
    state.write_atomically(script, os.fsencode(code))
    deadline = os.stat(script).st_mtime_ns + _PATIENCE_NS
    os.utime(script, ns=(deadline, deadline))


def disarm(session_id: str) -> None:
    if os.path.exists(_script(session_id)):
        os.unlink(_script(session_id))
