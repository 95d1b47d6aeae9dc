"""The second reading of a command line, which goes into the scripts and tasks that it starts.

`walk.read_script` lists only what the line itself says. That is the right view for a policy about
what the agent writes or names, such as protected paths, project rules and the record of changes.
A policy about what really happens asks for this one.
"""

from __future__ import annotations

from recipes.engines.shell.interpreters import may_start_file
from recipes.engines.shell.syntax import ShellError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from recipes.engines.shell.command import Script


def with_started_files(script: Script) -> Script:
    """The script with the commands of its files in their places, each with a `location`.

    It is read once. It does not raise: a file that cannot be read adds nothing but a gap.
    """
    key = ("with started files", None)
    if key not in script.cache:
        script.cache[key] = _read(script)
    found: Script = script.cache[key]
    return found


def _read(script: Script) -> Script:
    if not any(map(may_start_file, script.commands)):
        return script
    from recipes.engines.shell.tasks.file_walker import read_with_files

    try:
        return read_with_files(script)
    except Exception as error:  # whatever a file holds, the line itself is still judged
        script.file_error = None if isinstance(error, ShellError) else error
        return script
