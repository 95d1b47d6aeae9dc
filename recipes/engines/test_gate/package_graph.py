"""The packages of one language in a repository, and which of them depend on which."""

from __future__ import annotations

import os
import re
from functools import cached_property

from common.paths import is_within
from recipes.engines.test_gate import (
    javascript_package,
    project_files,
    python_runners,
    source_imports,
)
from recipes.engines.test_gate.project_files import read
from recipes.engines.test_gate.runners import Runner
from recipes.engines.toolchain import locate, tool_config

NOT_PROJECTS = {"node_modules", "vendor", "fixtures", "__fixtures__", "testdata", "templates"}
MAX_SOURCES = 20_000
_NOT_IMPORTED = {"tests", "test", "conftest", "setup", "docs", "examples", "scripts", "__init__"}
_DEPENDENCY_KEYS = ("dependencies", "devDependencies", "peerDependencies", "optionalDependencies")


class PackageGraph:
    """For a language without a subclass, this knows of no packages and no dependencies.

    A package is given by its folder. The top of the repository always counts as one.
    """

    manifests: tuple[str, ...] = ()

    def __init__(self, root: str, endings: tuple[str, ...]) -> None:
        self.root = root
        self._endings = endings
        self._used: dict[str, set[str]] = {}

    @cached_property
    def packages(self) -> set[str]:
        found = {self.root}
        for file in project_files.listed(self.root) if self.manifests else []:
            folder, name = os.path.split(file)
            if name in self.manifests and self._may_be_package(folder):
                found.add(folder)
        return found

    def owner(self, folder: str) -> str:
        """The nearest package at or above a folder."""
        above = locate.folders_up(folder, self.root)
        return next(candidate for candidate in above if candidate in self.packages)

    def with_dependents(self, package: str) -> list[str]:
        """The package, and then those that depend on it directly or indirectly."""
        return source_imports.reached_from([package], self._users_of)

    def sources(self, package: str) -> list[str]:
        """The package's files in this language, without those of packages inside it."""
        return self._sources_by_package.get(package, [])

    def provided(self, package: str) -> set[str]:
        """The names by which others refer to a package."""
        return set()

    def used(self, package: str) -> set[str]:
        """The names that a package refers to."""
        return set()

    def _users_of(self, package: str) -> list[str]:
        others = sorted(self.packages - {package})
        for other in others:
            if other not in self._used:
                self._used[other] = self.used(other)
        names = self.provided(package) if others else set()
        return [other for other in others if names & self._used[other]]

    def _may_be_package(self, folder: str) -> bool:
        return NOT_PROJECTS.isdisjoint(os.path.relpath(folder, self.root).split(os.sep))

    @cached_property
    def _sources_by_package(self) -> dict[str, list[str]]:
        files = [file for file in project_files.listed(self.root) if file.endswith(self._endings)]
        by_package: dict[str, list[str]] = {}
        for file in files[:MAX_SOURCES]:
            by_package.setdefault(self.owner(os.path.dirname(file)), []).append(file)
        return by_package


class _PythonGraph(PackageGraph):
    manifests = python_runners.PROJECT_FILES

    def provided(self, package: str) -> set[str]:
        names = set()
        for file in self.sources(package):
            path = os.path.relpath(os.path.splitext(file)[0], package)
            names.add(path.removeprefix(f"src{os.sep}").split(os.sep)[0])
        if package != self.root:
            names.add(os.path.basename(package))  # as it is imported from the folder above
        return names - _NOT_IMPORTED

    def used(self, package: str) -> set[str]:
        names: set[str] = set()
        for file in self.sources(package):
            for name in source_imports.python_imports(file):
                names.add(name.rpartition(".")[2])
        return names

    def _may_be_package(self, folder: str) -> bool:
        """A requirements file makes no project of the tests or the docs."""
        is_part = os.path.basename(folder) in ("tests", "test", "docs")
        return not is_part and super()._may_be_package(folder)


class _JavaScriptGraph(PackageGraph):
    manifests = ("package.json",)

    def provided(self, package: str) -> set[str]:
        return {package, str(javascript_package.manifest(package).get("name") or package)}

    def used(self, package: str) -> set[str]:
        names: set[str] = set()
        manifest = javascript_package.manifest(package)
        for listing in map(manifest.get, _DEPENDENCY_KEYS):
            if isinstance(listing, dict):
                names.update(listing)
        for file in self.sources(package):
            names.update(map(self._as_name, source_imports.javascript_imports(file)))
        return names

    def _as_name(self, imported: str) -> str:
        if os.path.isabs(imported) and is_within(imported, self.root):
            return self.owner(imported)
        return imported


class _GoGraph(PackageGraph):
    manifests = ("go.mod",)

    def provided(self, package: str) -> set[str]:
        return {source_imports.go_module(package)}

    def used(self, package: str) -> set[str]:
        return set(read(package, "go.mod").split())


class _CargoGraph(PackageGraph):
    manifests = ("Cargo.toml",)

    def provided(self, package: str) -> set[str]:
        return {crate_name(package)}

    def used(self, package: str) -> set[str]:
        tables = re.findall(
            r"(?ms)^\[(?!workspace)[^]\n]*dependencies.*?(?=^\[|\Z)", read(package, "Cargo.toml")
        )
        return set(re.findall(r"[\w-]+", "\n".join(tables)))


_GRAPHS = {
    "pytest": _PythonGraph,
    "unittest": _PythonGraph,
    "package script": _JavaScriptGraph,
    "go": _GoGraph,
    "cargo": _CargoGraph,
}


def graph_for(runner: Runner, root: str) -> PackageGraph:
    """The packages in the language that a runner tests."""
    return _GRAPHS.get(runner.name, PackageGraph)(root, runner.endings)


def crate_name(folder: str) -> str:
    """The name of the crate in a folder; empty for a workspace without one of its own."""
    names = tool_config.strings(tool_config.table(read(folder, "Cargo.toml"), "package"), "name")
    return names[0] if names else ""
