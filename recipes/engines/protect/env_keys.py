"""The key names in an env file."""

from __future__ import annotations

_QUOTES = ("'", '"', "`")
#: A longer word in mixed case that ends in `=` is the last line of some base64.
_LONGEST_MIXED_CASE_KEY = 12


def env_keys(text: str) -> list[str]:
    """The key names, in order, each once. No part of a value is ever among them."""
    keys: dict[str, None] = {}
    open_quote = ""
    in_pem = False
    for line in text.lstrip("\ufeff").split("\n"):
        if open_quote:
            if _closes(line, open_quote):
                open_quote = ""
        elif in_pem:
            in_pem = "-----END" not in line
        elif not line.lstrip().startswith("#"):
            key, equals, value = line.strip().removeprefix("export ").partition("=")
            key = key.strip()
            value = value.strip()
            if equals and _is_key(key, value):
                keys[key] = None
            if value.startswith(_QUOTES) and not _closes(value[1:], value[0]):
                open_quote = value[0]
            else:
                in_pem = "-----BEGIN" in line and "-----END" not in line
    return list(keys)


def _is_key(key: str, value: str) -> bool:
    """Whether what stands before a `=` is a name, and not base64 before its padding."""
    if not key.isascii() or not key.replace(".", "_").replace("-", "_").isidentifier():
        return False
    if value:
        return bool(value.strip("="))
    return len(key) <= _LONGEST_MIXED_CASE_KEY or key.isupper()


def _closes(text: str, quote: str) -> bool:
    return quote in text.replace("\\\\", "").replace("\\" + quote, "")
