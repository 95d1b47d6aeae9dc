"""Rewriting the text in a tool's response. The client wants the response back in the same shape."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_BINARY_TYPES = ("image", "audio", "base64")
_BINARY_KEY = "blob"  # of an MCP resource


def map_text(response: object, rewrite: Callable[[str], str]) -> object:
    """Apply `rewrite` to every string in a response, except the bytes of images and other files."""
    if isinstance(response, str):
        return rewrite(response)
    if isinstance(response, list):
        return [map_text(item, rewrite) for item in response]
    if not isinstance(response, dict):
        return response
    if response.get("isImage") is True or response.get("type") in _BINARY_TYPES:
        return response
    rewritten = dict(response)
    for key, value in response.items():
        if key != _BINARY_KEY:
            rewritten[key] = map_text(value, rewrite)
    return rewritten
