"""Finding, by reading the source, where a project's own and edited files do not fit Hookbook's.

Loading a recipe proves only its top-level imports. This also finds the imports inside handlers,
and each `module.name` that is used but not defined.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass

from hookbook.copying import bundle
from hookbook.copying.python_source import NameUse, PythonSource, module_name, with_parents


@dataclass(frozen=True)
class Incompatibility:
    """Why a copied tree would not work. `path` is the file to change, where that is known."""

    path: str
    text: str


def check(files: Mapping[str, bytes], local: Collection[str]) -> list[Incompatibility]:
    """Check the Python `files` of a tree, of which `local` are the project's own or edited."""
    found = []
    for path in local:
        try:
            PythonSource(path, files[path])
        except SyntaxError as error:
            text = f"{path}, line {error.lineno}, does not load: SyntaxError: {error.msg}"
            found.append(Incompatibility(path, text))
    if found:
        return found
    return list(_ImportChecker(files, local).incompatibilities())


class _ImportChecker:
    def __init__(self, files: Mapping[str, bytes], local: Collection[str]) -> None:
        self._files = files
        self._local = local
        self._paths = {module_name(path): path for path in files if path.endswith(".py")}
        self._parsed: dict[str, PythonSource] = {}
        self._modules: set[str] = set()  # folders without an __init__.py count
        for module in self._paths:
            self._modules.update(with_parents(module))

    def incompatibilities(self) -> Iterator[Incompatibility]:
        """One for each missing name, and each file that has to change because of it."""
        reported = set()
        for path in filter(self._may_be_affected, sorted(self._paths.values())):
            for use in self._source(path).required_names():
                missing = self._first_missing_part(use.name)
                if not missing:
                    continue
                found = self._describe(path, NameUse(missing, use.line))
                if found and (found.path, missing) not in reported:
                    reported.add((found.path, missing))
                    yield found

    def _may_be_affected(self, path: str) -> bool:
        """Whether a file is local or names a local module. Hookbook's files fit each other."""
        if path in self._local:
            return True
        short_names = (module_name(local).rpartition(".")[2] for local in self._local)
        return any(name.encode() in self._files[path] for name in short_names)

    def _first_missing_part(self, dotted_name: str) -> str | None:
        """The shortest start of a dotted name that the tree should have and lacks."""
        top, *longer = with_parents(dotted_name)
        if top not in self._modules:  # the standard library, or a third-party package
            return None
        for name in longer:
            if name in bundle.PLUGIN_ONLY:
                return None
            if name not in self._modules:
                return None if self._is_defined(name) else name
        return None

    def _is_defined(self, name: str) -> bool:
        module, _, attribute = name.rpartition(".")
        return module in self._paths and self._source(self._paths[module]).defines(attribute)

    def _describe(self, user: str, missing: NameUse) -> Incompatibility | None:
        module, _, attribute = missing.name.rpartition(".")
        owner = self._paths.get(module, "")
        place = f"{user}, line {missing.line},"
        if owner in self._local:
            return Incompatibility(owner, f"{owner} lacks {attribute}, which {place} needs")
        if user in self._local:
            text = f"{place} needs {missing.name}, which this version of Hookbook does not have"
            return Incompatibility(user, text)
        return None

    def _source(self, path: str) -> PythonSource:
        if path not in self._parsed:
            self._parsed[path] = PythonSource(path, self._files[path])
        return self._parsed[path]
