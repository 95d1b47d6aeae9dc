"""Which of a tree's recipe files are recipes that it runs, according to its manifest."""

from __future__ import annotations

import os

from common import installation, jsonfile


def recipe_names(root: str = installation.ROOT) -> list[str]:
    """The names of a tree's recipes, sorted.

    A copy may hold one of Hookbook's recipes only because another file imports it, as
    approve-commands does the guards. It does not run that recipe, so that is left out.
    """
    names = installation.recipe_names(root)
    try:
        manifest = jsonfile.read(os.path.join(root, installation.MANIFEST))
    except jsonfile.BadFile:  # `copy` and `doctor` report it
        return names
    files = manifest.get("files")
    recipes = manifest.get("recipes")
    if not isinstance(files, dict) or not isinstance(recipes, dict):
        return names
    return [name for name in names if name in recipes or _path_of(name) not in files]


def _path_of(name: str) -> str:
    return installation.recipe_module(name).replace(".", "/") + ".py"
