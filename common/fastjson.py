"""Reading and writing JSON without importing `json`, which would slow every hook's start."""

from __future__ import annotations

from common import cpython

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_JSON_WHITESPACE = " \t\r\n"


def _refuse(value: object) -> None:
    raise TypeError(f"a {type(value).__name__} cannot be written as JSON")


_scan = cpython.json_scanner()
_encode = cpython.json_encoder(_refuse)


def loads(data: bytes) -> Any:
    """The same result as `json.loads(data)`, and the same errors."""
    if _scan:
        try:
            text = data.decode().strip(_JSON_WHITESPACE)
            value, end = _scan(text, 0)
            if end == len(text):
                return value
        except Exception:  # `json` reads other encodings too, and raises the proper error
            pass
    import json

    return json.loads(data)


def dumps(value: object) -> str:
    """The value as one line of ASCII JSON, without spaces."""
    if _encode:
        try:
            return _encode(value)
        except Exception:  # `json` raises it again if the value is to blame
            pass
    import json

    return json.dumps(value, separators=(",", ":"), default=_refuse)
