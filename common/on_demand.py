"""Tables that name a function in place of importing it, so that a hook loads only the rows it uses.

A reference is written as for an entry point, with a module beside the table's own:
`.copying:effects_of_cp`. `copy` and the tests of the layout follow these as they follow imports.
"""

from __future__ import annotations

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class FunctionTable:
    """`rows` has a reference for each group of names, which are separated by spaces.

    `module` is the `__name__` of the module that holds the table.
    """

    def __init__(self, module: str, rows: dict[str, str]) -> None:
        self._package = module.rpartition(".")[0]
        self.references: dict[str, str] = {}
        for names, reference in rows.items():
            self.references.update(dict.fromkeys(names.split(), reference))

    def __contains__(self, name: str) -> bool:
        return name in self.references

    def __getitem__(self, name: str) -> Any:
        """The function for a name. Its module is imported now, if need be."""
        relative, _, function = self.references[name].partition(":")
        __import__(self._package + relative)
        return getattr(sys.modules[self._package + relative], function)
