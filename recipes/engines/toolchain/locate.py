"""A project's virtualenv, its own copy of a program, and the environment for running its tools.

Each search goes from the folder `start` up to `root`, nearest first. Nothing here runs a program;
call it only for a trusted project.
"""

from __future__ import annotations

import os
import sys

from common import process
from common.paths import is_within

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping

    from common.config import Config

    #: Gives the app's own variables (its `.env`) for a folder. It may raise OSError.
    VariableLoader = Callable[[Config, str], Mapping[str, str]]

_VIRTUALENV_NAMES = (".venv", "venv", "env", ".env", ".virtualenv")
_OTHER_BIN_FOLDERS = (("node_modules", ".bin"), ("vendor", "bin"))
_HASH_LENGTH = 8  # in the name of a Poetry or Pipenv virtualenv

# Version managers and build tools fetch what a project pins, unless they are told not to.
NO_DOWNLOADS = {
    "CARGO_NET_OFFLINE": "true",
    "CHECKPOINT_DISABLE": "1",
    "COREPACK_ENABLE_NETWORK": "0",
    "GONOPROXY": "none",
    "GOPROXY": "off",
    "MISE_AUTO_INSTALL": "false",
    "MISE_NOT_FOUND_AUTO_INSTALL": "false",
    "RUSTUP_AUTO_INSTALL": "0",
    "TENV_AUTO_INSTALL": "false",
    "TFENV_AUTO_INSTALL": "false",
}


def folders_up(start: str, root: str) -> list[str]:
    """`start` and its parents up to `root`. Only `root`, if `start` is not inside it."""
    folder = os.path.normpath(start)
    root = os.path.normpath(root)
    folders = []
    while folder != root and is_within(folder, root):
        folders.append(folder)
        folder = os.path.dirname(folder)
    return [*folders, root]


def nearest(names: tuple[str, ...], start: str, root: str) -> str | None:
    """The nearest file with one of these names. In one folder, the earlier name wins."""
    for folder in folders_up(start, root):
        for name in names:
            path = os.path.join(folder, name)
            if os.path.isfile(path):
                return path
    return None


def virtualenv(start: str, root: str) -> str | None:
    """The nearest virtualenv: in the project, or where uv, Poetry or Pipenv keep it."""
    for folder in folders_up(start, root):
        found = _virtualenv_of(folder)
        if found:
            return found
    return None


def scripts_folder(venv: str) -> str:
    """The folder that holds a virtualenv's programs."""
    return os.path.join(venv, "Scripts" if sys.platform == "win32" else "bin")


def bin_folders(start: str, root: str, main: str = "") -> list[str]:
    """The folders that hold the project's own programs.

    A new worktree has none, so with `main` those of the main checkout follow. That suits a
    formatter, but not tests: that virtualenv may import the main checkout's code.
    """
    found = []
    for folder in folders_up(start, root):
        venv = _virtualenv_of(folder)
        if venv:
            found.append(scripts_folder(venv))
        found += [os.path.join(folder, *parts) for parts in _OTHER_BIN_FOLDERS]
    if main and main != root:
        found += bin_folders(os.path.join(main, os.path.relpath(start, root)), main)
    return [folder for folder in found if os.path.isdir(folder)]


def own_program(name: str, start: str, root: str, main: str = "") -> str | None:
    """The project's own copy of a program."""
    return process.which(name, os.pathsep.join(bin_folders(start, root, main)))


def program(name: str, start: str, root: str, main: str = "") -> str | None:
    """The project's own copy, else the one on PATH."""
    return own_program(name, start, root, main) or process.which(name)


def environment(
    start: str, root: str, main: str = "", app_variables: Mapping[str, str] | None = None
) -> dict[str, str]:
    """This process's environment, with the project's tools first on PATH.

    The app's own variables (its `.env`) are in it only if they are passed.
    """
    env = {**os.environ, **(app_variables or {})}
    inherited = filter(os.path.isabs, env.get("PATH", os.defpath).split(os.pathsep))
    folders = [*bin_folders(start, root, main), *inherited]
    env["PATH"] = os.pathsep.join(dict.fromkeys(folders))
    venv = virtualenv(start, root)
    if venv:
        env["VIRTUAL_ENV"] = venv
        env.pop("PYTHONHOME", None)
    return env


def _virtualenv_of(folder: str) -> str | None:
    candidates = [os.path.join(folder, name) for name in _VIRTUALENV_NAMES]
    chosen = os.environ.get("UV_PROJECT_ENVIRONMENT")
    if chosen and os.path.isfile(os.path.join(folder, "uv.lock")):
        candidates.insert(0, os.path.join(folder, chosen))
    if os.path.isfile(os.path.join(folder, "poetry.lock")):
        candidates += _named_by_hash(_poetry_home(), folder)
    if os.path.isfile(os.path.join(folder, "Pipfile")):
        candidates += _named_by_hash(_pipenv_home(), os.path.join(folder, "Pipfile"))
    for candidate in candidates:
        if os.path.isfile(os.path.join(candidate, "pyvenv.cfg")):
            return candidate
    return None


def _named_by_hash(home: str, path: str) -> list[str]:
    """The virtualenvs in `home` that belong to a path, newest first.

    Poetry and Pipenv put the same short hash of the path in a virtualenv's name.
    """
    import base64
    import hashlib

    digest = hashlib.sha256(os.fsencode(path)).digest()
    short_hash = base64.urlsafe_b64encode(digest).decode()[:_HASH_LENGTH]
    try:
        found = [entry.path for entry in os.scandir(home) if f"-{short_hash}" in entry.name]
        return sorted(found, key=os.path.getmtime, reverse=True)
    except OSError:
        return []


def _poetry_home() -> str:
    caches = {"darwin": "~/Library/Caches/pypoetry", "win32": "~/AppData/Local/pypoetry/Cache"}
    usual = os.path.join(os.environ.get("XDG_CACHE_HOME") or "~/.cache", "pypoetry")
    cache = os.environ.get("POETRY_CACHE_DIR") or caches.get(sys.platform, usual)
    home = os.environ.get("POETRY_VIRTUALENVS_PATH") or os.path.join(cache, "virtualenvs")
    return os.path.expanduser(home)


def _pipenv_home() -> str:
    usual = os.path.join(os.environ.get("XDG_DATA_HOME") or "~/.local/share", "virtualenvs")
    default = "~/.virtualenvs" if sys.platform == "win32" else usual
    return os.path.expanduser(os.environ.get("WORKON_HOME") or default)
