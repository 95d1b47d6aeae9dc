"""The commands that install a checkout's dependencies from its lockfiles."""

from __future__ import annotations

import os
import shlex
from collections.abc import Iterable

from common import jsonfile
from recipes.engines import file_kinds

#: For each ecosystem, a lockfile and its command. None of them changes the lockfile.
_INSTALLERS = (
    {
        "uv.lock": "uv sync --frozen",
        "poetry.lock": "poetry install --no-interaction",
    },
    {
        "pnpm-lock.yaml": "pnpm install --frozen-lockfile",
        "bun.lock": "bun install --frozen-lockfile",
        "bun.lockb": "bun install --frozen-lockfile",
        "yarn.lock": "yarn install --frozen-lockfile",
        "package-lock.json": "npm ci",
        "npm-shrinkwrap.json": "npm ci",
    },
)
#: A lockfile below one of these belongs to a sample, which the project's own tests do not need.
_SAMPLE_FOLDERS = frozenset(
    ["example", "examples", "fixtures", "__fixtures__", "testdata", "test", "tests", "templates"]
)
_MAX_DEPTH = 2
#: With one of these set, an installer would fill the environment of another checkout.
ACTIVE_ENVIRONMENT = ("VIRTUAL_ENV", "UV_PROJECT_ENVIRONMENT", "CONDA_PREFIX", "POETRY_ACTIVE")


def install_commands(root: str, tracked: Iterable[str]) -> list[str]:
    """A shell command for each project with a lockfile, the top one first.

    `tracked` are the checkout's files, as paths from `root` with `/`.
    """
    names_by_folder: dict[str, list[str]] = {}
    for path in tracked:
        folder, _, name = path.rpartition("/")
        if any(name in installers for installers in _INSTALLERS) and _is_project(folder):
            names_by_folder.setdefault(folder, []).append(name)
    commands = []
    for folder, names in sorted(names_by_folder.items()):
        for installers in _INSTALLERS:
            command = _command_for(os.path.join(root, folder), names, installers)
            if command and folder:
                commands.append(f"cd {shlex.quote('./' + folder)} && {command}")
            elif command:
                commands.append(command)
    return commands


def _is_project(folder: str) -> bool:
    parts = folder.split("/")
    if len(parts) > _MAX_DEPTH or not _SAMPLE_FOLDERS.isdisjoint(parts):
        return False
    return file_kinds.is_own_source(folder + "/")


def _command_for(folder: str, names: list[str], installers: dict[str, str]) -> str:
    """The command for one ecosystem in a folder; or nothing. A sparse checkout may lack a file."""
    commands = [
        command
        for lockfile, command in installers.items()
        if lockfile in names and os.path.isfile(os.path.join(folder, lockfile))
    ]
    if not commands:
        return ""
    is_javascript = "yarn.lock" in installers
    if os.path.islink(os.path.join(folder, "node_modules" if is_javascript else ".venv")):
        return ""  # shared with the main checkout, where an install would replace it
    declared = _declared_manager(folder)
    command = next((one for one in commands if one.startswith(declared + " ")), commands[0])
    if command.startswith("yarn") and os.path.isfile(os.path.join(folder, ".yarnrc.yml")):
        return "yarn install --immutable"  # Yarn 2 and later
    return command


def _declared_manager(folder: str) -> str:
    """The name in `packageManager`, which decides between a lockfile and a stale one."""
    try:
        package = jsonfile.read(os.path.join(folder, "package.json"))
    except jsonfile.BadFile:
        return ""
    return str(package.get("packageManager", "")).partition("@")[0]
