"""The tables of formatters and linters, from their rows."""

from __future__ import annotations

from generators.markdown import table
from recipes.engines.formatting.formatters import FORMATTERS
from recipes.engines.linting.linters import LINTERS
from recipes.engines.toolchain.tool import Tool


def tables() -> dict[str, str]:
    """By the name of the recipe whose page shows it."""
    formatters = [_row(row, "yes" if row.range else "no") for row in FORMATTERS]
    linters = [_row(row, "end of turn" if row.slow else "each batch") for row in LINTERS]
    return {
        "format-on-edit": table(_head("Formatter", "Ranges"), formatters),
        "lint-on-edit": table(_head("Linter", "When"), linters),
    }


def _head(kind: str, own: str) -> tuple[str, ...]:
    return (kind, "Files", "Configured by", own, "Run against")


def _row(row: Tool, own: str) -> tuple[str, ...]:
    signs = [_names(sign.names) + (f" with {sign.note}" if sign.note else "") for sign in row.signs]
    configured = "; ".join(signs) if row.needs_sign else "needs no config"
    return (row.name, " ".join(f"`{one}`" for one in row.suffixes), configured, own, row.tried)


def _names(names: tuple[str, ...]) -> str:
    stems = {name.rpartition(".")[0] for name in names}
    if len(names) > 2 and len(stems) == 1:
        return f"`{stems.pop()}.*`"
    return ", ".join(f"`{name}`" for name in names)
