"""Keeping the shell's environment in step with the folder and the files, before every command.

While no file has changed this costs a few `stat` calls: no parser is imported, no direnv started.
"""

from __future__ import annotations

import os

from common import process, state
from common.fields import Fields
from recipes.engines.client.exports import Exports
from recipes.engines.envfile import discovery
from recipes.engines.toolchain import locate

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from common.context import Context


class Loaded(Fields):
    """What a folder's commands get, without the values. `sources` need not exist."""

    names: list[Any] = []
    problems: list[Any] = []
    sources: list[Any] = []
    virtualenv: str = ""


def follow(context: Context, cwd: str) -> Loaded:
    """Bring the script for commands that start in `cwd` up to date."""
    exports, project, options = Exports(context), context.project, context.options
    if not exports.connected:  # it was switched on in mid-session
        return Loaded({})
    folder = discovery.trusted_folder(project, cwd)
    top = discovery.top_of(project, folder)
    venv = (locate.virtualenv(folder, top) or "") if options["virtualenv"] else ""
    envrc = _nearest_envrc(folder) if options["direnv"] else ""
    candidates = discovery.candidates(project, folder, options["files"])
    present = [path for path in [*candidates, envrc] if os.path.exists(path)]
    # Folders that draw on the same files share a script, so a `cd` seldom makes a new one.
    key = state.digest(ascii((options, venv, present)).encode())
    note = exports.store.load(key)
    versions = _versions(present)
    watched = note.get("watched")
    stamp = _stamp(key, versions, watched if isinstance(watched, list) else [])
    code = None
    if note.get("stamp") != stamp or not exports.has(stamp):
        from recipes.engines.envfile.shell_script import compose

        made = compose(project, folder, options, venv, envrc)
        code, stamp = made.code, _stamp(key, versions, made.watched)
        note = {"stamp": stamp, "watched": made.watched}
        note.update(names=made.names, problems=made.problems)
        exports.store.save(key, note)
    exports.use(os.path.realpath(cwd), stamp, code)
    sources = [*candidates, *filter(None, [envrc]), *exports.switches]
    return Loaded({**note, "sources": sources, "virtualenv": venv})


def _nearest_envrc(folder: str) -> str:
    """Like direnv, this looks above the project too."""
    found = locate.nearest((".envrc",), folder, os.path.splitdrive(folder)[0] + os.sep)
    return found if found and process.which("direnv") else ""


def _stamp(key: str, versions: list[object], watched: list[Any]) -> str:
    return state.digest(ascii((key, versions, _versions(watched))).encode())


def _versions(paths: list[Any]) -> list[object]:
    found: list[object] = []
    for path in paths:
        try:
            about = os.stat(str(path))
            found.append((about.st_ino, about.st_size, about.st_mtime_ns, about.st_ctime_ns))
        except (OSError, ValueError):
            found.append(None)
    return found
