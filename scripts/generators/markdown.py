"""Tables, and pages that are partly written and partly generated."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from hookbook.catalog import ROOT

_BEGIN = "<!-- begin generated: scripts/generate -->"
_END = "<!-- end generated -->"


def table(head: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """A Markdown table."""
    rule = ["---"] * len(head)
    return "\n".join(_table_line(cells) for cells in (head, rule, *rows))


def _table_line(cells: Sequence[str]) -> str:
    escaped = [" ".join(cell.split()).replace("|", r"\|") for cell in cells]
    return f"| {' | '.join(escaped)} |"


def with_block(path: str, title: str, block: str) -> dict[str, str]:
    """{path: the page with its generated block replaced}. A new block goes under the title."""
    page = ROOT / path
    text = page.read_text("utf-8") if page.exists() else f"# {title}\n"
    if _BEGIN in text:
        before = text.partition(_BEGIN)[0]
        after = text.partition(_END)[2]
    else:
        heading, _, rest = text.partition("\n")
        before = f"{heading}\n\n"
        after = f"\n{rest}"
    return {path: f"{before}{_BEGIN}\n{block}\n{_END}{after}"}
