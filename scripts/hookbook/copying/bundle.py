"""Choosing the files of a self-contained tree: some recipes, and only what they import."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from common import installation
from hookbook import cli
from hookbook.catalog import ROOT
from hookbook.copying.python_source import PythonSource, module_name, with_parents
from hookbook.host_support import CLAUDE_CODE_ONLY

INDEX = "scripts/recipe_index.py"
LAUNCHER = "scripts/run-hook"
# Modules that only the plugin imports. A copy mentions them, but never reaches that code.
PLUGIN_ONLY = (
    "hookbook.project_catalog",
    "hookbook.slash",
    "hookbook.worktree_hook",
    "common.runtime.own_import",
    "common.runtime.own_index",
    "common.runtime.own_recipes",
)
# Starts each Python file, because the host project's formatters and checkers have other settings.
HEADER = "# fmt: off\n# isort: skip_file\n# flake8: noqa\n# mypy: ignore-errors\n"

_COMMANDS_OF_EVERY_COPY = ("log", "pause", "resume", "setup")
# Copilot CLI runs a project's hooks too. Codex does not, so its adapter is never needed.
_COPILOT_ADAPTER = "common.runtime.hosts.copilot"
# Every hook runs these, but they need git only for `project.branch`. It comes with who uses that.
_BRANCH_READERS = ("common.project", "common.repository")
_GIT = "common.git"
_GIT_ATTRIBUTES = """\
# sh cannot run a script with CRLF line ends.
* text=auto eol=lf
# A pull request shows the recipes, and folds the library away.
* linguist-generated
/recipes/[a-z]*.py -linguist-generated
"""
_SUPPORT_FILES = {
    ".gitattributes": _GIT_ATTRIBUTES,
    ".gitignore": "# A host's own patterns must not drop a part of this tree.\n!*/\n!*.py\n"
    "!run-hook*\n!*.json\n__pycache__/\n",
    ".ignore": "# Keeps the library out of searches.\n/common/\n/recipes/engines/\n/scripts/\n",
    ".prettierrc.json": '{\n  "useTabs": false,\n  "tabWidth": 2\n}\n',  # for manifest.json
    "_typos.toml": "# Keeps typos out of this tree.\n[default]\ncheck-file = false\n",
    "ruff.toml": '# Keeps the host project\'s ruff out of this tree.\nexclude = ["*"]\n',
}


@dataclass
class Bundle:
    """What a copied tree needs, apart from its index and manifest."""

    files: dict[str, bytes]
    """Hookbook's own files, by their path in the tree."""

    local_in_use: list[str]
    """The paths of the project's own or edited Python files that the recipes import."""


def collect(
    copied: Sequence[str], own: Sequence[str], local: Mapping[str, bytes], *, bare: bool = False
) -> Bundle:
    """Follow the imports of Hookbook's `copied` recipes and of the project's `own`.

    `local` holds the files that the project wrote or edited. Their imports are followed too.
    A `bare` tree has no command line.
    """
    local_modules = {module_name(path): path for path in sorted(local) if path.endswith(".py")}
    available = {*hookbook_modules(), *local_modules}
    bundle = Bundle(_fixed_files(), [])
    pending = _hook_modules(copied, own)
    if not bare:
        pending += _command_modules(copied, own)
    seen = set(PLUGIN_ONLY)
    while pending:
        module = pending.pop()
        if module in seen:
            continue
        seen.add(module)
        pending += with_parents(module)
        if module in hookbook_modules():
            path = hookbook_modules()[module]
            content = _source_file(path).read_bytes()
            bundle.files[path] = HEADER.encode() + content
            imported = _dependencies(path, content, available)
            if module in _BRANCH_READERS:
                imported = [name for name in imported if _GIT not in with_parents(name)]
            pending += imported
        if module in local_modules:
            path = local_modules[module]
            bundle.local_in_use.append(path)
            pending += _dependencies(path, local[path], available)
    bundle.local_in_use.sort()
    return bundle


@cache
def hookbook_modules() -> dict[str, str]:
    """Every module that this version of Hookbook can copy, with its path in a copied tree."""
    paths = ["scripts/code_cache.py", "scripts/dispatch.py"]
    for package in ("common", "recipes", "scripts/hookbook"):
        folder = _source_file(package)
        for file in folder.rglob("*.py"):
            relative = file.relative_to(folder).as_posix()
            if not relative.startswith("_tree/"):  # where the wheel keeps common/ and recipes/
                paths.append(f"{package}/{relative}")
    return {module_name(path): path for path in paths}


def _source_file(path: str) -> Path:
    """Where the running installation keeps a path of a copied tree."""
    if Path(path).is_relative_to("scripts/hookbook"):  # the wheel has this outside ROOT
        return Path(cli.__file__).parent / Path(path).relative_to("scripts/hookbook")
    return ROOT / path


def _fixed_files() -> dict[str, bytes]:
    files = {path: text.encode() for path, text in _SUPPORT_FILES.items()}
    for path in ("LICENSE", LAUNCHER, f"{LAUNCHER}.ps1"):
        files[path] = (ROOT / path).read_bytes()
    return files


def _hook_modules(copied: Sequence[str], own: Sequence[str]) -> list[str]:
    modules = ["dispatch", *map(installation.recipe_module, [*copied, *own])]
    if not set(copied).issubset(CLAUDE_CODE_ONLY):
        modules.append(_COPILOT_ADAPTER)
    if own:  # whoever writes a recipe may want any of common/ next
        modules += _submodules("common", hookbook_modules())
    return modules


def _command_modules(copied: Sequence[str], own: Sequence[str]) -> list[str]:
    modules = ["hookbook.__main__"]
    if own:
        modules.append("hookbook.commands.try")
    for name in cli.names():
        command = cli.load(name)
        belongs_to = getattr(command, "RECIPES", ())
        if name in _COMMANDS_OF_EVERY_COPY or set(belongs_to).intersection(copied):
            modules.append(command.__name__)
    return modules


def _dependencies(path: str, content: bytes, available: Iterable[str]) -> list[str]:
    """The dotted names that a file imports. Not all of them are modules."""
    names = list(_imported_names(path, content))
    if re.search(rb"\.branch\b", content):
        names.append(_GIT)
    # A package says so if it imports its modules by computed names.
    if path.endswith("/__init__.py") and b"\nCOPY_WHOLE = True" in content:
        names += _submodules(module_name(path), available)
    return names


@cache
def _imported_names(path: str, content: bytes) -> tuple[str, ...]:
    """The project's type checker reads its own files, so those get all that they mention."""
    is_hookbooks = module_name(path) in hookbook_modules()
    try:
        return tuple(PythonSource(path, content).imported_names(only_needed=is_hookbooks))
    except SyntaxError:  # `import_check` reports it
        return ()


def _submodules(package: str, modules: Iterable[str]) -> list[str]:
    return [module for module in modules if module.startswith(f"{package}.")]
