"""What source files import, read by pattern, and which files depend on which.

A doubtful import counts as one: that only selects more tests.
"""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable

from recipes.engines.test_gate.project_files import has, read

_PYTHON_FROM = re.compile(r"(?m)^[ \t]*from +(\.*)([\w.]*) +import *(\([^)]*|(?:.*\\\n)*.*)")
_PYTHON_IMPORT = re.compile(r"(?m)^[ \t]*import +([\w., ]+)")
# As in `import_module("shop.cart")`, `mock.patch("shop.cart.total")` and Django's settings.
_DOTTED_STRING = re.compile(r"""["']([A-Za-z_]\w*(?:\.\w+)+)[:"']""")
_JAVASCRIPT_IMPORT = re.compile(r"""\b(?:from|import|require)\s*\(?\s*["']([^"'\n]+)["']""")


def reached_from(start: Iterable[str], users_of: Callable[[str], Iterable[str]]) -> list[str]:
    """The start, and all that uses it directly or indirectly; nearest first."""
    queue = list(dict.fromkeys(start))
    seen = set(queue)
    for item in queue:
        for user in users_of(item):
            if user not in seen:
                seen.add(user)
                queue.append(user)
    return queue


def python_imports(file: str) -> set[str]:
    """The dotted names that a file imports, with the packages above each."""
    text = read("", file)
    names = _DOTTED_STRING.findall(text)
    for listing in _PYTHON_IMPORT.findall(text):
        names += re.findall(r"[\w.]+", listing)
    for dots, module, listing in _PYTHON_FROM.findall(text):
        parts = module.split(".") if module else []
        if dots:
            parts = _parts(file)[: -len(dots)] + parts
        names += [".".join([*parts, name]) for name in re.findall(r"\w+", listing)]
        names.append(".".join(parts))
    return {package for name in names for package in _with_packages(name)}


def python_names(file: str) -> list[str]:
    """The dotted names that a file may be imported by: each ending of its path."""
    parts = _parts(file)
    if parts[-1] == "__init__":
        parts.pop()
    return [".".join(parts[start:]) for start in range(len(parts))]


class PythonImports:
    """Which of some Python files import which."""

    def __init__(self, files: Iterable[str]) -> None:
        self._importers: dict[str, list[str]] = {}
        for file in files:
            for name in python_imports(file):
                self._importers.setdefault(name, []).append(file)

    def with_dependents(self, file: str) -> list[str]:
        """The file, and those that import it directly or indirectly."""
        return reached_from([file], self._importers_of)

    def _importers_of(self, file: str) -> list[str]:
        found = []
        for name in python_names(file):
            found += self._importers.get(name, [])
        return found


def python_source_root(file: str) -> str:
    """The folder that has to be on the import path for a file: the one above its top package."""
    folder = os.path.dirname(file)
    while has(folder, "__init__.py") and folder != os.path.dirname(folder):
        folder = os.path.dirname(folder)
    return folder


def javascript_imports(file: str) -> set[str]:
    """The packages that a file imports by name, and the absolute paths of its relative imports."""
    found = set()
    for specifier in _JAVASCRIPT_IMPORT.findall(read("", file)):
        if specifier.startswith("."):
            found.add(os.path.normpath(os.path.join(os.path.dirname(file), specifier)))
        else:
            length = 2 if specifier.startswith("@") else 1
            found.add("/".join(specifier.split("/")[:length]))
    return found


def go_module(folder: str) -> str:
    """The import path of the Go module in a folder."""
    match = re.search(r'(?m)^module +"?([^\s"]+)', read(folder, "go.mod"))
    return match[1] if match else ""


def go_dependents(module_folder: str, changed: list[str], files: Iterable[str]) -> list[str]:
    """The changed package folders of a module, and those that import them directly or not."""
    own_import = re.compile(rf'"{re.escape(go_module(module_folder))}(/[^"\n]*)?"')
    importers: dict[str, list[str]] = {}
    for file in files:
        for path in own_import.findall(read("", file)):
            imported = os.path.normpath(module_folder + path)
            importers.setdefault(imported, []).append(os.path.dirname(file))
    return reached_from(changed, lambda folder: importers.get(folder, []))


def _parts(file: str) -> list[str]:
    return [part for part in os.path.splitext(file)[0].split(os.sep) if part]


def _with_packages(name: str) -> list[str]:
    parts = name.split(".")
    return [".".join(parts[: end + 1]) for end in range(len(parts))]
