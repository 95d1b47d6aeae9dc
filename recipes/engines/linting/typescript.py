"""How a TypeScript project is checked: by which program, and as which projects."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Sequence

from common import repository
from recipes.engines.shell.arguments import Arguments
from recipes.engines.toolchain import locate, tool_config
from recipes.engines.toolchain.project_commands import ProjectCommand

_CONFIG_NAME = "tsconfig.json"


def uses_vue_tsc(path: str, root: str) -> bool:
    """Whether a package.json above the file names vue-tsc, which alone can read `.vue` imports."""
    folders = locate.folders_up(os.path.dirname(path), root)
    return any("vue-tsc" in tool_config.read(os.path.join(f, "package.json")) for f in folders)


def projects_in_scripts(commands: Iterable[ProjectCommand], folder: str) -> tuple[str, ...]:
    """The projects that the folder's own scripts check, if they name any."""
    projects = []
    for command in commands:
        if command.cwd != folder or command.argv[0] not in ("tsc", "vue-tsc"):
            continue
        arguments = Arguments(command.argv[1:], "-p --project", clusters=False)
        if arguments.has("-b", "--build"):
            projects += arguments.operands or [os.curdir]
        elif arguments.has("--noEmit"):
            projects += arguments.values("-p", "--project") or [os.curdir]
    configs = {_config_of(folder, project): project for project in projects}
    return tuple(project for config, project in configs.items() if os.path.isfile(config))


def configs_with_files(folder: str, projects: Sequence[str]) -> list[str]:
    """The config of each project and of those it refers to, but for any that only lists others."""
    return [config for config in _reachable(folder, projects) if not _only_lists_others(config)]


def needs_build(folder: str, targets: Sequence[str]) -> bool:
    """Whether one project reads another's declarations, which only `tsc --build` renews."""
    return any(map(_references, configs_with_files(folder, targets)))


def is_built_from_above(folder: str) -> bool:
    """Whether the folder's project is a part of a build that starts in a folder above it."""
    config = os.path.join(folder, _CONFIG_NAME)
    for above in locate.folders_up(folder, repository.find_root(folder) or folder)[1:]:
        if config in _reachable(above, [os.curdir]) and needs_build(above, [os.curdir]):
            return True
    return False


def _reachable(folder: str, projects: Sequence[str]) -> list[str]:
    configs = [_config_of(folder, project) for project in projects or [os.curdir]]
    for config in configs:  # it grows on the way
        configs += [other for other in _references(config) if other not in configs]
    return list(dict.fromkeys(configs))


def _config_of(folder: str, project: str) -> str:
    path = os.path.normpath(os.path.join(folder, project))
    if path.endswith(".json"):
        return path
    return os.path.join(path, _CONFIG_NAME)


def _references(config: str) -> list[str]:
    text = re.sub(r"(?m)^\s*//.*", "", tool_config.read(config))
    references = re.search(r'"references"\s*:\s*\[([^\]]*)', text)
    if not references:
        return []
    paths = re.findall(r'"path"\s*:\s*"([^"]+)"', references[1])
    return [_config_of(os.path.dirname(config), path) for path in paths]


def _only_lists_others(config: str) -> bool:
    text = tool_config.read(config)
    has_empty_list = re.search(r'"(files|include)"\s*:\s*\[\s*\]', text)
    names_files = re.search(r'"(files|include)"\s*:\s*\[\s*"', text)
    return bool(has_empty_list and not names_files and _references(config))
