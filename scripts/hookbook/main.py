"""The entry point of the `hookbook` command."""

from __future__ import annotations

import os
import sys


def main() -> int:
    """Put `common` and `recipes` on the import path, then run the command line."""
    sys.path.insert(0, _tree_root())

    from hookbook import cli

    return cli.in_terminal(sys.argv[1:])


def _tree_root() -> str:
    package = os.path.dirname(os.path.abspath(__file__))
    in_wheel = os.path.join(package, "_tree")
    if os.path.isdir(in_wheel):
        return in_wheel
    return os.path.dirname(os.path.dirname(package))
