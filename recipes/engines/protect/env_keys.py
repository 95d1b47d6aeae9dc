"""The key names in an env file."""

from __future__ import annotations


def env_keys(text: str) -> list[str]:
    """The key names in an env file, in order, each once. No part of a value is ever among them."""
    keys: dict[str, None] = {}
    open_quote, in_pem = "", False
    for line in text.lstrip("\ufeff").split("\n"):
        if open_quote:
            open_quote = "" if _closes(line, open_quote) else open_quote
        elif in_pem:  # the last line of base64 looks like `KEY=`
            in_pem = "-----END" not in line
        else:
            key, equals, value = line.strip().removeprefix("export ").partition("=")
            key, value = key.strip(), value.strip()
            named = key.isascii() and key.replace(".", "_").replace("-", "_").isidentifier()
            padding = not value.strip("=") and (value or (len(key) > 12 and not key.isupper()))
            if equals and named and not padding:
                keys[key] = None
            if line.lstrip().startswith("#"):
                continue
            if value[:1] in ("'", '"', "`") and not _closes(value[1:], value[0]):
                open_quote = value[0]
            else:
                in_pem = "-----BEGIN" in line and "-----END" not in line
    return list(keys)


def _closes(text: str, quote: str) -> bool:
    return quote in text.replace("\\\\", "").replace("\\" + quote, "")
