"""Variables for the agent's shell: the one writer of CLAUDE_ENV_FILE.

That file is world-readable, ends up in the shell's argv, and can be written only at the start. So
it gets a single line, which sources private scripts afresh for every command. The shell is then
already in the command's folder, and picks the script for it: agents that work side by side in
different worktrees each get their own.
"""

from __future__ import annotations

import os
import sys
import time

from common import state

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    from common.context import Context

_FOLDER = "shell.v1"
ENTRY = os.path.join(_FOLDER, "all.sh")
_RECIPES = ("env-file", "worktree-placement", "leftover-processes")  # later ones win
_MAX_FOLDERS = 50
_ABANDONED_SECONDS = 86400


def quote(text: str) -> str:
    return "'" + text.replace("'", "'\\''") + "'"


def script(values: Mapping[str, str | None], path_first: Sequence[str] = ()) -> str:
    """Shell code that sets these variables, unsets those that are None, and extends PATH."""
    lines = [
        f"unset {name}" if value is None else f"export {name}={quote(value)}"
        for name, value in values.items()
    ]
    if path_first:
        first = quote(":".join(map(_as_shell_path, path_first)) + ":")
        lines.append(f'case $PATH in {first}*) ;; *) export PATH={first}"$PATH" ;; esac')
    return "".join(f"{line}\n" for line in lines)


def source_line(session_id: str) -> str:
    """The line in a session's CLAUDE_ENV_FILE."""
    return _source(state.session_store(session_id).path(ENTRY))


def stored_scripts(recipe: str) -> list[str]:
    """A recipe's scripts in all sessions. A session that is still open makes its own again."""
    import glob

    sessions = glob.escape(state.path("sessions"))
    return glob.glob(os.path.join(sessions, "*", _FOLDER, recipe, "*.env"))


class Exports:
    """One recipe's scripts in one session. A `stamp` is a file name that stands for a script.

    With `lapses`, they stop counting once config or the pause list is newer than the last `use`.
    A recipe that was switched off is not run again, and so cannot take its values back itself.
    """

    def __init__(self, context: Context, lapses: bool = True) -> None:
        self._name, self._session_id = context.recipe.name, context.event.session_id
        self._launch_dir = context.project.launch_dir
        self._all, self._entry = context.session.path(_FOLDER), context.session.path(ENTRY)
        self.store = state.Store("sessions", state.safe_name(self._session_id), _FOLDER, self._name)
        config_files = [layer.path for layer in context.config.layers]
        self.switches = [*config_files, context.session.path("paused.json")] if lapses else []

    def connect(self) -> bool:
        """On SessionStart: start afresh, and have the shell source the scripts, if it can."""
        env_file = os.environ.get("CLAUDE_ENV_FILE")
        if not env_file:
            return False
        if self.switches:  # these are renewed for each command
            self._clear_abandoned()
        parts = [_source(os.path.join(self._all, name, "index.sh")) for name in _RECIPES]
        state.write_atomically(self._entry, os.fsencode("\n".join(parts)))
        line = os.fsencode(source_line(self._session_id))
        with self._lock(), open(env_file, "a+b") as file:
            # The client's environment may be another now, so nothing made earlier still counts.
            for name in os.listdir(self.store.path()) if os.path.isdir(self.store.path()) else ():
                if name.endswith(".json"):
                    self.store.delete(name.removesuffix(".json"))
            file.seek(0)
            before = file.read()
            if line not in before:
                file.write(b"\n" * (before[-1:] not in (b"", b"\n")) + line + b"\n")
        return True

    @property
    def connected(self) -> bool:
        return os.path.isfile(self._entry)

    def has(self, stamp: str) -> bool:
        return os.path.isfile(self._script(stamp))

    def use(self, folder: str, stamp: str, code: str | None = None) -> None:
        """Commands that start in `folder` get this script. Give its `code` unless it `has` it.

        The launch folder's script also serves every folder that has none.
        """
        index = self.store.path("index.sh")
        if code is not None or self._folders().get(folder) != stamp or not os.path.isfile(index):
            with self._lock():
                if code is not None:
                    state.write_atomically(self._script(stamp), os.fsencode(code))
                self._assign(folder, stamp, index)
        changed = [os.path.getmtime(file) + 0.001 for file in self.switches if os.path.exists(file)]
        newest = max([time.time() - 0.02, *changed])  # files' clock runs a tick behind
        os.utime(index, (newest, newest))

    def set(self, folder: str, code: str) -> None:
        """`use`, for a script that is cheap to make and holds no secret."""
        stamp = state.digest(os.fsencode(code))
        self.use(folder, stamp, None if self.has(stamp) else code)

    def clear(self) -> None:
        if os.path.isdir(self.store.path()):
            import shutil

            with self._lock():
                shutil.rmtree(self.store.path(), ignore_errors=True)

    def _clear_abandoned(self) -> None:
        """What crashed sessions left."""
        for file in stored_scripts(self._name):
            try:
                last_used = os.path.getmtime(os.path.join(os.path.dirname(file), "index.sh"))
                if time.time() - last_used > _ABANDONED_SECONDS:
                    os.unlink(file)
            except OSError:  # another session is at it too
                continue

    def _lock(self) -> state.Lock:
        return state.Lock(os.path.join(self._all, "lock"))

    def _script(self, stamp: str) -> str:
        return self.store.path(f"{stamp}.env")

    def _folders(self) -> dict[str, str]:
        stored = self.store.load("folders").get("stamps")
        return {k: str(v) for k, v in stored.items()} if isinstance(stored, dict) else {}

    def _assign(self, folder: str, stamp: str, index: str) -> None:
        folders = self._folders()
        folders.pop(folder, None)
        folders[folder] = stamp
        for old in [known for known in folders if known != self._launch_dir][:-_MAX_FOLDERS]:
            del folders[old]
        lines = [f"[ {quote(file)} -nt {quote(index)} ] && return 0" for file in self.switches]
        for known, its_stamp in folders.items():
            load = _source(self._script(its_stamp))
            lines.append(f"if [ . -ef {quote(known)} ]; then {load}; return 0; fi")
        if self._launch_dir in folders:
            lines.append(_source(self._script(folders[self._launch_dir])))
        state.write_atomically(index, os.fsencode("\n".join(lines) + "\n"))
        self.store.save("folders", {"stamps": folders})
        for name in os.listdir(self.store.path()):
            if name.endswith(".env") and name.removesuffix(".env") not in folders.values():
                os.unlink(self.store.path(name))


def _source(file: str) -> str:
    return f"[ ! -r {quote(file)} ] || . {quote(file)}"


def _as_shell_path(path: str) -> str:
    """Git Bash separates PATH with colons, so `C:\\x` is `/c/x` there."""
    if sys.platform == "win32" and path[1:2] == ":":
        return f"/{path[0].lower()}{path[2:]}".replace("\\", "/")
    return path
