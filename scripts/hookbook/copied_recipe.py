"""Stand-ins for the own recipes in a project's copied tree, which only another process can import.

A stand-in has the recipe's text, options and events, so commands treat it like any other recipe.
"""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import Any

from common.option import Option
from common.recipe import Recipe
from hookbook import tree_process
from hookbook.console import CommandError

_ITEM_TYPES = {kind.__name__: kind for kind in (bool, int, float, str, list, dict)}


def load(root: Path, name: str) -> Recipe:
    """Run the recipe's file in its tree. Raises CommandError if it does not load."""
    described = _ask(root, name, {"action": "options"})
    options = {key: _option(root, name, key, one) for key, one in described["options"].items()}
    user_only = described["user_only"]
    recipe = Recipe(name, described["doc"], default=True, user_only=user_only, options=options)
    for event, tools in described["events"].items():
        recipe.handlers.append((event, tuple(tools), lambda event, context: None))
    return recipe


def _option(root: Path, name: str, key: str, described: dict[str, Any]) -> Option:
    option = Option(**described["fields"], items=_ITEM_TYPES.get(described["items"], object))
    for function in described["functions"]:
        setattr(option, function, partial(_call, root, name, key, function))
    return option


def _call(root: Path, name: str, key: str, function: str, *arguments: object) -> Any:
    """Call a function of an option, such as its `check`, in the tree."""
    request = {"action": "call", "option": key, "function": function, "arguments": arguments}
    return _ask(root, name, request)["result"]


def _ask(root: Path, name: str, request: dict[str, Any]) -> dict[str, Any]:
    response = tree_process.run_as_hooks(root, {**request, "recipe": name})
    if "error" in response:
        error = tree_process.LoadError(**response["error"])
        error.path = str(root / error.path)
        raise CommandError(str(error))
    return response
