"""Rewriting the text in a tool's response. The client wants the response back in the same shape."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_BINARY_TYPES = ("image", "audio", "base64")
#: The bytes of an MCP resource or a PDF, and the path that the client knows a file by.
_KEYS_WITHOUT_TEXT = ("blob", "base64", "filePath")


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
        if key not in _KEYS_WITHOUT_TEXT:
            rewritten[key] = map_text(value, rewrite)
    return rewritten


def texts(value: object) -> list[str]:
    """Every string in a response or in a tool's input, as `map_text` finds them."""
    found: list[str] = []

    def collect(text: str) -> str:
        found.append(text)
        return text

    map_text(value, collect)
    return found
