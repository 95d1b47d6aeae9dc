"""Variables for the agent's shell, which it gets through CLAUDE_ENV_FILE.

That file is world-readable, ends up in the shell's argv, and can be written only at the start. So
it gets a single line, which sources private scripts afresh for every command. The shell is then
already in the command's folder, and picks the script for it: agents that work side by side in
different worktrees each get their own.

    sessions/<id>/shell.v1/
        all.sh                  what that line sources; it sources each recipe's index.sh
        <recipe>/index.sh       picks the script for the current folder
        <recipe>/<id>.env       a script
        <recipe>/folders.json   the id of each folder's script
"""

from __future__ import annotations

import os
import sys
import time

from common import state
from recipes.engines.client.shell_startup import quote, source_before_commands, source_if_present

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from typing import Any

    from common.context import Context

_FOLDER = "shell.v1"
_INDEX = "index.sh"
ENTRY_SCRIPT = os.path.join(_FOLDER, "all.sh")
_RECIPES = ("env-file", "worktree-placement", "leftover-processes")  # later ones win
_MAX_FOLDERS = 50
_ABANDONED_AFTER_SECONDS = 24 * 3600
_JUST_AFTER_SECONDS = 0.001


def script(values: Mapping[str, str | None], prepend_path: Sequence[str] = ()) -> str:
    """Shell code that sets these variables, unsets those that are None, and extends PATH."""
    lines = []
    for name, value in values.items():
        if value is None:
            lines.append(f"unset {name}\n")
        else:
            lines.append(f"export {name}={quote(value)}\n")
    if prepend_path:
        prefix = quote(":".join(map(_as_shell_path, prepend_path)) + ":")
        lines.append(f'case $PATH in {prefix}*) ;; *) export PATH={prefix}"$PATH" ;; esac\n')
    return "".join(lines)


def source_line(session_id: str) -> str:
    """The line in a session's CLAUDE_ENV_FILE."""
    return source_if_present(state.session_store(session_id).path(ENTRY_SCRIPT))


def stored_scripts(recipe: str) -> list[str]:
    """The paths of a recipe's scripts in all sessions.

    They are safe to delete: a session that is still open makes its own again.
    """
    import glob  # it imports `re`

    sessions = glob.escape(state.path("sessions"))
    return glob.glob(os.path.join(sessions, "*", _FOLDER, recipe, "*.env"))


class Exports:
    """One recipe's scripts in one session. A script's id is any text that can be a file name.

    If they `expire`, the shell ignores the scripts once one of the `config_files` is newer than
    the last `assign`. A recipe that was switched off or paused is not run again, and so cannot
    take its values back itself.
    """

    def __init__(self, context: Context, *, expire: bool = True) -> None:
        self._recipe = context.recipe.name
        self._session_id = context.event.session_id
        self._launch_dir = context.project.launch_dir
        self._expire = expire
        self._shared_folder = context.session.path(_FOLDER)
        self._entry_script = context.session.path(ENTRY_SCRIPT)
        session = state.safe_name(self._session_id)
        self.store = state.Store("sessions", session, _FOLDER, self._recipe)
        self._index = self.store.path(_INDEX)
        self.config_files: list[str] = []
        if expire:
            self.config_files = [layer.path for layer in context.config.layers]
            self.config_files.append(context.session.path("paused.json"))

    def connect(self) -> bool:
        """On SessionStart: start afresh, and have the shell source the scripts.

        False if the client gave this hook no CLAUDE_ENV_FILE.
        """
        if not os.environ.get("CLAUDE_ENV_FILE"):
            return False
        if self._expire:  # only then is the index touched for each command, so that its age tells
            self._delete_abandoned_scripts()
        indexes = [os.path.join(self._shared_folder, name, _INDEX) for name in _RECIPES]
        code = "\n".join(map(source_if_present, indexes))
        state.write_atomically(self._entry_script, os.fsencode(code))
        with self._lock():
            # The client's environment may be another now, so nothing made earlier still counts.
            self._delete_documents()
            source_before_commands(self._entry_script)
        return True

    @property
    def connected(self) -> bool:
        """Whether any recipe has connected this session's shell."""
        return os.path.isfile(self._entry_script)

    def has_script(self, script_id: str) -> bool:
        return os.path.isfile(self._script_path(script_id))

    def assign(self, folder: str, script_id: str, code: str | None = None) -> None:
        """Give a script to the commands that start in `folder`. Pass `code` unless it is stored.

        The launch folder's script also serves every folder that has none.
        """
        with self._lock():
            if code is not None:
                state.write_atomically(self._script_path(script_id), os.fsencode(code))
            is_assigned = self._script_ids().get(folder) == script_id
            if code is not None or not is_assigned or not os.path.isfile(self._index):
                self._save_assignment(folder, script_id)
            self._touch_index()

    def save(self, name: str, document: dict[str, Any]) -> None:
        """Keep a document in `store`, which another hook may be clearing."""
        with self._lock():
            self.store.save(name, document)

    def assign_code(self, folder: str, code: str) -> None:
        """Like `assign`, for a script that is cheap to make and holds no secret."""
        script_id = state.digest(os.fsencode(code))
        if self.has_script(script_id):
            self.assign(folder, script_id)
        else:
            self.assign(folder, script_id, code)

    def clear(self) -> None:
        """Delete all that this recipe has stored for the session's shell."""
        if os.path.isdir(self.store.path()):
            import shutil  # it imports `re`

            with self._lock():
                shutil.rmtree(self.store.path(), ignore_errors=True)

    def _lock(self) -> state.Lock:
        return state.Lock(os.path.join(self._shared_folder, "lock"))

    def _script_path(self, script_id: str) -> str:
        return self.store.path(f"{script_id}.env")

    def _script_ids(self) -> dict[str, str]:
        """The id of each folder's script, with the latest assignment last."""
        stored = self.store.load("folders").get("stamps")
        if not isinstance(stored, dict):
            return {}
        return {folder: str(script_id) for folder, script_id in stored.items()}

    def _save_assignment(self, folder: str, script_id: str) -> None:
        """Rewrite the index, and drop the oldest folders and the scripts that none uses."""
        script_ids = self._script_ids()
        script_ids.pop(folder, None)
        script_ids[folder] = script_id
        droppable = [known for known in script_ids if known != self._launch_dir]
        for oldest in droppable[:-_MAX_FOLDERS]:
            del script_ids[oldest]
        state.write_atomically(self._index, os.fsencode(self._index_code(script_ids)))
        self.store.save("folders", {"stamps": script_ids})
        for name in os.listdir(self.store.path()):
            if name.endswith(".env") and name.removesuffix(".env") not in script_ids.values():
                os.unlink(self.store.path(name))

    def _index_code(self, script_ids: Mapping[str, str]) -> str:
        lines = []
        for path in self.config_files:
            lines.append(f"[ {quote(path)} -nt {quote(self._index)} ] && return 0")
        for folder, script_id in script_ids.items():
            load = source_if_present(self._script_path(script_id))
            lines.append(f"if [ . -ef {quote(folder)} ]; then {load}; return 0; fi")
        if self._launch_dir in script_ids:
            lines.append(source_if_present(self._script_path(script_ids[self._launch_dir])))
        return "\n".join(lines) + "\n"

    def _touch_index(self) -> None:
        """Date the index after each config file as it is now, but before its next edit."""
        mtime = time.time() - state.FILE_CLOCK_LAG_SECONDS
        for path in self.config_files:
            if os.path.exists(path):
                mtime = max(mtime, os.path.getmtime(path) + _JUST_AFTER_SECONDS)
        os.utime(self._index, (mtime, mtime))

    def _delete_documents(self) -> None:
        if not os.path.isdir(self.store.path()):
            return
        for name in os.listdir(self.store.path()):
            if name.endswith(".json"):
                self.store.delete(name.removesuffix(".json"))

    def _delete_abandoned_scripts(self) -> None:
        """Delete the scripts that crashed sessions left."""
        for path in stored_scripts(self._recipe):
            try:
                last_used = os.path.getmtime(os.path.join(os.path.dirname(path), _INDEX))
                if time.time() - last_used > _ABANDONED_AFTER_SECONDS:
                    os.unlink(path)
            except OSError:  # another session is deleting it too
                continue


def _as_shell_path(path: str) -> str:
    """A path as it must stand in PATH. Git Bash separates by colons, so `C:\\x` is `/c/x` there."""
    if sys.platform == "win32" and path[1:2] == ":":
        drive = path[0].lower()
        return f"/{drive}{path[2:]}".replace("\\", "/")
    return path
