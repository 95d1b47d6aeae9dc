"""format-on-edit's options. lint-on-edit reads them too, to format a file that it has fixed."""

from __future__ import annotations

from common.option import Option


def _check_formatter_names(names: list[str]) -> str | None:
    # This file is loaded before every call that may write, and the table is not.
    from recipes.engines.formatting.formatters import FORMATTERS
    from recipes.engines.toolchain.tool import check_names

    return check_names(names, FORMATTERS)


FORMAT_OPTIONS = {
    "commands": Option(
        {},
        'Your own formatters, such as `{"*.ex": "mix format"}`. The files are added as arguments. '
        'The last glob that fits wins, and `""` leaves its files alone.',
    ),
    "skip": Option([], "Formatters never to run, by name.", check=_check_formatter_names),
}
