"""Keeping the shell's script in step with the folder and the files, before every command.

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
    from collections.abc import Sequence
    from typing import Any

    from common.context import Context
    from recipes.engines.envfile.shell_script import EnvScript


class SyncResult:
    """What the commands in a folder now get, without the values."""

    def __init__(
        self,
        *,
        names: Sequence[str] = (),
        problems: Sequence[str] = (),
        sources: Sequence[str] = (),
        virtualenv: str = "",
    ) -> None:
        self.names = [str(name) for name in names]
        self.problems = [str(problem) for problem in problems]
        self.sources = list(sources)  # the files that it depends on, which need not exist
        self.virtualenv = virtualenv


class _CacheEntry(Fields):
    """What is stored beside a script. The other fields are those of `shell_script.EnvScript`."""

    stamp: str = ""  # the script's id
    watched: list[Any] = []
    names: list[Any] = []
    problems: list[Any] = []


def sync(context: Context) -> SyncResult:
    """Bring the script for the event's folder up to date. `context` is env-file's."""
    exports = Exports(context)
    if not exports.connected:  # the recipe was switched on in mid-session
        return SyncResult()
    project = context.project
    options = context.options
    if project.in_git and not project.trusted:  # its code must not get the project's secrets
        exports.assign_code(project.cwd, "")
        return SyncResult(sources=exports.config_files)
    folder = discovery.trusted_folder(project, project.cwd)
    virtualenv = _nearest_virtualenv(context, folder) if options["virtualenv"] else ""
    envrc = _nearest_envrc(folder) if options["direnv"] else ""
    sources = discovery.candidates(project, folder, options["files"])
    if envrc:
        sources.append(envrc)
    present = [path for path in sources if os.path.exists(path)]

    # Folders that draw on the same files share a script, so a `cd` seldom makes a new one.
    key = state.digest(ascii((options, virtualenv, present, project.root)).encode())
    versions = _versions(present)  # before the files are read, so that no edit goes unseen
    entry = _CacheEntry(exports.store.load(key))
    script_id = _script_id(key, versions, entry.watched)
    code = None
    if entry.stamp != script_id or not exports.has_script(script_id):
        from recipes.engines.envfile import shell_script

        script = shell_script.build(project, folder, options, virtualenv=virtualenv, envrc=envrc)
        code = script.code
        entry = _cache_entry(_script_id(key, versions, script.watched), script)
        exports.save(key, entry.raw)
    exports.assign(project.cwd, entry.stamp, code)
    return SyncResult(
        names=entry.names,
        problems=entry.problems,
        sources=sources + exports.config_files,
        virtualenv=virtualenv,
    )


def _cache_entry(script_id: str, script: EnvScript) -> _CacheEntry:
    fields = {"watched": script.watched, "names": script.names, "problems": script.problems}
    return _CacheEntry({"stamp": script_id, **fields})


def _nearest_virtualenv(context: Context, folder: str) -> str:
    return locate.virtualenv(folder, discovery.search_root(context.project, folder)) or ""


def _nearest_envrc(folder: str) -> str:
    """The nearest .envrc, if direnv is installed. Like direnv, this looks above the project too."""
    filesystem_root = os.path.splitdrive(folder)[0] + os.sep
    envrc = locate.nearest((".envrc",), folder, filesystem_root)
    if envrc and process.which("direnv"):
        return envrc
    return ""


def _script_id(key: str, versions: list[object], watched: list[Any]) -> str:
    """A hash that changes whenever one of the script's inputs does."""
    return state.digest(ascii((key, versions, _versions(watched))).encode())


def _versions(paths: list[Any]) -> list[object]:
    """For each file, a value that changes when the file does. None for a missing one."""
    versions: list[object] = []
    for path in paths:
        try:
            stat = os.stat(str(path))
        except (OSError, ValueError):
            versions.append(None)
        else:
            versions.append((stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns))
    return versions
