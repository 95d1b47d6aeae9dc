"""The tables of formatters and linters, from their rows."""

from __future__ import annotations

from generators.markdown import table
from recipes.engines.formatting.formatters import FORMATTERS
from recipes.engines.linting.linters import LINTERS
from recipes.engines.toolchain.tool import ConfigMarker, Tool


def tables() -> dict[str, str]:
    """Each table, by the name of the recipe whose page shows it."""
    formatters = [_row(row, "yes" if row.range_arguments else "no") for row in FORMATTERS]
    linters = [_row(row, "end of turn" if row.slow else "each batch") for row in LINTERS]
    return {
        "format-on-edit": table(_header("Formatter", "Ranges"), formatters),
        "lint-on-edit": table(_header("Linter", "When"), linters),
    }


def _header(kind: str, own_column: str) -> tuple[str, ...]:
    return (kind, "Files", "Configured by", own_column, "Run against")


def _row(tool: Tool, own_cell: str) -> tuple[str, ...]:
    suffixes = " ".join(f"`{suffix}`" for suffix in tool.suffixes)
    configured_by = "needs no config"
    if tool.needs_config:
        configured_by = "; ".join(map(_describe, tool.markers))
    return (tool.name, suffixes, configured_by, own_cell, tool.tested_version)


def _describe(marker: ConfigMarker) -> str:
    if marker.note:
        return f"{_file_names(marker.names)} with {marker.note}"
    return _file_names(marker.names)


def _file_names(names: tuple[str, ...]) -> str:
    """The names; or `stem.*`, if there are several and they differ only in their suffix."""
    stems = {name.rpartition(".")[0] for name in names}
    if len(names) > 2 and len(stems) == 1:
        return f"`{stems.pop()}.*`"
    return ", ".join(f"`{name}`" for name in names)
