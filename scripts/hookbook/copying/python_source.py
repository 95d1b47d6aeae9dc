"""What a Python file imports, uses and defines, read from its source without running it."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_SCOPES = (*_DEFINITIONS, *_COMPREHENSIONS, ast.Lambda)
_BLOCK_FIELDS = ("body", "handlers", "orelse", "finalbody", "cases")
_FUNCTION_REFERENCE = re.compile(rb'"\.(\w+):(\w+)"')  # in a table of `common.on_demand`
_ANNOTATION_FIELDS = ("annotation", "returns")


@dataclass(frozen=True)
class NameUse:
    """A full dotted name, such as `common.text.clip`, and the line that needs it."""

    name: str
    line: int


def module_name(path: str) -> str:
    """The name by which a file of a copied tree is imported. scripts/ is on the import path."""
    path = path.removeprefix("scripts/").removesuffix(".py").removesuffix("/__init__")
    return path.replace("/", ".")


def with_parents(name: str) -> list[str]:
    """`a.b.c` gives `a`, `a.b` and `a.b.c`."""
    parts = name.split(".")
    return [".".join(parts[: index + 1]) for index in range(len(parts))]


class PythonSource:
    """One parsed file, at `path` in a copied tree. Raises SyntaxError if it cannot be parsed."""

    def __init__(self, path: str, content: bytes) -> None:
        try:
            self._module = ast.parse(content, path)
        except ValueError as error:  # a NUL byte, before Python 3.12
            raise SyntaxError(str(error)) from None
        self._content = content
        self._package = module_name(path.rpartition("/")[0] + "/__init__.py")

    def imported_names(self, *, only_needed: bool = False) -> Iterator[str]:
        """Every dotted name that is imported anywhere in the file, whether or not that runs.

        The functions that a `FunctionTable` names count too.
        `only_needed` leaves out what is under TYPE_CHECKING or guarded by `except ImportError`.
        """
        walk = _needed_statements if only_needed else _all_statements
        for statement in walk(self._module):
            if isinstance(statement, (ast.Import, ast.ImportFrom)):
                for alias in statement.names:
                    yield _imported_name(statement, alias, self._package)
        if b"FunctionTable(" in self._content:
            for module, function in _FUNCTION_REFERENCE.findall(self._content):
                yield f"{self._package}.{module.decode()}.{function.decode()}"

    def required_names(self) -> list[NameUse]:
        """The imports, and attributes of imports, that must exist for all of the file to run.

        That includes those inside functions. It leaves out annotations, imports under
        TYPE_CHECKING, and imports that the file guards with `except ImportError`.
        """
        finder = _RequiredNameFinder(self._package)
        finder.visit(self._module)
        return finder.found

    def defines(self, name: str) -> bool:
        """Whether the module may have this attribute once it has run."""
        names = set(_module_level_names(self._module))
        for statement in _all_statements(self._module):
            if isinstance(statement, ast.Global):
                names.update(statement.names)
        can_have_any_name = "*" in names or "__getattr__" in names
        return name in names or name.startswith("__") or can_have_any_name


class _RequiredNameFinder(ast.NodeVisitor):
    def __init__(self, package: str) -> None:
        self.found: list[NameUse] = []
        self._package = package
        self._imports: dict[str, str] = {}  # a name in the current scope -> its dotted name

    def generic_visit(self, node: ast.AST) -> None:
        outer_imports = self._imports
        if isinstance(node, _SCOPES):
            shadowed = set(_local_names(node))
            self._imports = {k: v for k, v in outer_imports.items() if k not in shadowed}
        for field, value in ast.iter_fields(node):
            if field not in _ANNOTATION_FIELDS:
                self._visit_all(value if isinstance(value, list) else [value])
        self._imports = outer_imports

    def visit_If(self, node: ast.If) -> None:
        if _is_type_checking(node):
            self._visit_all(node.orelse)
        else:
            self.generic_visit(node)

    def visit_Try(self, node: ast.Try) -> None:
        if any(map(_catches_import_error, node.handlers)):
            self._visit_all(node.finalbody)
        else:
            self.generic_visit(node)

    def visit_Import(self, node: ast.Import) -> None:
        for alias in node.names:
            self.found.append(NameUse(alias.name, node.lineno))
            bound = _bound_name(alias)
            self._imports[bound] = alias.name if alias.asname else bound

    def visit_ImportFrom(self, node: ast.ImportFrom) -> None:
        for alias in node.names:
            name = _imported_name(node, alias, self._package)
            self.found.append(NameUse(name, node.lineno))
            self._imports[_bound_name(alias)] = name

    def visit_Name(self, node: ast.Name) -> None:
        if isinstance(node.ctx, ast.Store):
            self._imports.pop(node.id, None)

    def visit_Attribute(self, node: ast.Attribute) -> None:
        name = self._dotted_name(node)
        if name and isinstance(node.ctx, ast.Load):
            self.found.append(NameUse(name, node.lineno))
        else:
            self.generic_visit(node)

    def _dotted_name(self, node: ast.expr) -> str | None:
        if isinstance(node, ast.Name):
            return self._imports.get(node.id)
        if isinstance(node, ast.Attribute):
            owner = self._dotted_name(node.value)
            if owner:
                return f"{owner}.{node.attr}"
        return None

    def _visit_all(self, nodes: Sequence[object]) -> None:
        for node in nodes:
            if isinstance(node, ast.AST):
                self.visit(node)


def _inner_statements(node: ast.AST) -> list[ast.AST]:
    """What is directly in a node's blocks. Expressions are most of a file, and hold no import."""
    return [child for block in _BLOCK_FIELDS for child in getattr(node, block, ())]


def _all_statements(node: ast.AST) -> Iterator[ast.AST]:
    for child in _inner_statements(node):
        yield child
        yield from _all_statements(child)


def _needed_statements(node: ast.AST) -> Iterator[ast.AST]:
    """`_all_statements`, without the blocks whose imports the file can do without."""
    skipped = _optional_block(node)
    for child in _inner_statements(node):
        if child not in skipped:
            yield child
            yield from _needed_statements(child)


def _optional_block(node: ast.AST) -> list[ast.stmt]:
    if isinstance(node, ast.If) and _is_type_checking(node):
        return node.body
    if isinstance(node, ast.Try) and any(map(_catches_import_error, node.handlers)):
        return node.body
    return []


def _imported_name(statement: ast.Import | ast.ImportFrom, alias: ast.alias, package: str) -> str:
    if isinstance(statement, ast.Import):
        return alias.name
    parts = []
    if statement.level:  # a relative import: each dot after the first goes up one package
        parts = package.rsplit(".", statement.level - 1)[:1]
    if statement.module:
        parts.append(statement.module)
    if alias.name != "*":
        parts.append(alias.name)
    return ".".join(parts)


def _bound_name(alias: ast.alias) -> str:
    return alias.asname or alias.name.partition(".")[0]


def _module_level_names(node: ast.AST) -> Iterator[str]:
    if isinstance(node, _DEFINITIONS):
        yield node.name
    elif isinstance(node, ast.alias):
        yield _bound_name(node)
    elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
        yield node.id
    elif isinstance(node, ast.If) and _is_type_checking(node):
        for statement in node.orelse:
            yield from _module_level_names(statement)
    elif not isinstance(node, _SCOPES):
        for child in ast.iter_child_nodes(node):
            yield from _module_level_names(child)


def _local_names(scope: ast.AST) -> Iterator[str]:
    """The parameters and variables of a scope and of those inside it."""
    for node in ast.walk(scope):
        if isinstance(node, ast.arg):
            yield node.arg
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            yield node.id
        elif isinstance(node, ast.ExceptHandler) and node.name:
            yield node.name


def _is_type_checking(node: ast.If) -> bool:
    return ast.unparse(node.test) in ("TYPE_CHECKING", "typing.TYPE_CHECKING")


def _catches_import_error(handler: ast.ExceptHandler) -> bool:
    """ModuleNotFoundError does not count: recipes catch it to report a missing package."""
    return handler.type is not None and "ImportError" in ast.unparse(handler.type)
