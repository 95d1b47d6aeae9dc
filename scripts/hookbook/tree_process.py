"""Running a tree's own code in a fresh process.

A copied tree or an installed plugin may be of another version than this command, or edited. Its
recipes cannot be imported here, where `common` and the engines are the running installation's.
"""

from __future__ import annotations

import json
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from common import process
from hookbook import installer, tree_worker
from hookbook.console import CommandError
from hookbook.recipe_declaration import RecipeDeclaration

TIMEOUT_SECONDS = 300


@dataclass
class LoadError:
    """A file of the tree that raised on import. `line` is 0 where no one line is to blame."""

    path: str
    line: int
    cause: str

    def __str__(self) -> str:
        place = f"{self.path}, line {self.line}," if self.line else self.path
        return f"{place} does not load: {self.cause}"


@dataclass
class LoadResult:
    declarations: list[RecipeDeclaration]
    errors: list[LoadError]


def load(root: Path, *, recipes: Sequence[str] = (), modules: Sequence[str] = ()) -> LoadResult:
    """Import recipes and other modules from the tree, as its hooks would."""
    response = run_as_hooks(root, {"action": "load", "recipes": recipes, "modules": modules})
    return LoadResult(
        declarations=[RecipeDeclaration(**fields) for fields in response["declarations"]],
        errors=[LoadError(**fields) for fields in response["errors"]],
    )


def run_as_hooks(root: Path, request: dict[str, Any]) -> dict[str, Any]:
    """`run_worker`, with the Python and the packages that the tree's hooks would have."""
    python = installer.best_python()
    return run_worker(root, request, python.executable, installer.package_folders(python))


def run_worker(
    root: Path, request: dict[str, Any], python: str, package_folders: Sequence[str]
) -> dict[str, Any]:
    """Send `tree_worker` a request about the tree, and return its response."""
    stdin = _request_line(root, request, package_folders)
    result = process.run(_worker_command(python), timeout=TIMEOUT_SECONDS, stdin=stdin)
    if result.timed_out:
        raise CommandError(f"the code in {root} did not finish in {TIMEOUT_SECONDS} s")
    if result.code != 0 or not result.stdout:
        cause = result.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise CommandError(f"the code in {root} does not run: {cause or 'it ended its process'}")
    response: dict[str, Any] = json.loads(result.stdout)
    return response


def answer(
    root: Path,
    recipe: dict[str, Any],
    payload: dict[str, object],
    *,
    package_folders: Sequence[str],
    env: Mapping[str, str],
    timeout: int,
) -> process.Result:
    """Have one recipe answer a payload, whether or not it is enabled."""
    stdin = _request_line(root, {"action": "answer", **recipe}, package_folders)
    stdin += json.dumps(payload).encode()
    return process.run(_worker_command(sys.executable), timeout=timeout, env=env, stdin=stdin)


def _request_line(root: Path, request: dict[str, Any], package_folders: Sequence[str]) -> bytes:
    request = {**request, "root": str(root), "package_folders": package_folders}
    return json.dumps(request).encode() + b"\n"


def _worker_command(python: str) -> list[str]:
    """The launcher's flags, and -B to leave no bytecode in the tree."""
    return [python, "-I", "-S", "-X", "utf8", "-B", tree_worker.__file__]
