"""The key names in an env file."""

from __future__ import annotations

from common.assignments import line_assignments


def env_keys(text: str) -> list[str]:
    """The key names, in order, each once. No part of a value is ever among them."""
    names = [name for name, _ in line_assignments(text)]
    return list(dict.fromkeys(filter(_is_key, names)))


def _is_key(name: str) -> bool:
    return name.isascii() and name.replace(".", "_").replace("-", "_").isidentifier()
