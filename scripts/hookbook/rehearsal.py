"""The argument of `checkup.tools.check`."""

from __future__ import annotations

from dataclasses import dataclass

from common.recipe import Recipe


@dataclass
class Part:
    """One of Hookbook's recipes that is on in the project."""

    recipe: Recipe
