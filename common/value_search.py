"""Finding a known value in text: as it is, escaped, percent-encoded or wrapped over lines."""

from __future__ import annotations

_MIN_WRAPPED_LENGTH = 12  # a shorter value could be put together from two lines by chance
_LINE_BREAK = r"(?:\\?\r?\n[ \t]{0,80})?"
_ESCAPE_LETTERS = {"\n": "n", "\r": "r", "\t": "t"}
_OTHER_SPELLINGS = {" ": r"\+", "\n": r"\r\n|\\r\\n", "'": "''|'\\\\''|'\"'\"'"}
_SEPARATORS = {code: " " for code in range(128) if not chr(code).isalnum()}


def alphanumeric_runs(text: str) -> list[str]:
    """The stretches of ASCII letters and digits, which no escaping changes."""
    return text.encode("ascii", "replace").decode().translate(_SEPARATORS).split()


def is_one_word(value: str) -> bool:
    """Whether a value is a single word in lower case, as ordinary text and code are full of."""
    return value.isalpha() and value.islower()


class ValueSearch:
    """Searches one text for many values. It imports `re` only for one that may be disguised."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._unwrapped: str | None = None

    def places(self, value: str) -> list[tuple[int, int]]:
        """The start and end of each use of the value."""
        places = self._literal_places(value)
        if self._may_be_disguised(value, len(places)):
            import re

            places = [match.span() for match in re.finditer(_pattern(value), self._text)]
        if is_one_word(value):
            return [place for place in places if not self._is_inside_word(*place)]
        if value.isdigit():
            return [place for place in places if not self._is_inside_number(*place)]
        return places

    def _literal_places(self, value: str) -> list[tuple[int, int]]:
        places = []
        start = self._text.find(value)
        while value and start >= 0:
            places.append((start, start + len(value)))
            start = self._text.find(value, start + len(value))
        return places

    def _may_be_disguised(self, value: str, literal_uses: int) -> bool:
        """Whether each run of the value occurs more often than the value itself."""
        if self._unwrapped is None:
            self._unwrapped = "".join(self._text.replace("\\\n", "").split())
        runs = sorted(alphanumeric_runs(value), key=len, reverse=True)
        return bool(runs) and all(self._unwrapped.count(run) > literal_uses for run in runs)

    def _is_inside_word(self, start: int, end: int) -> bool:
        """One letter before it may be an option or an escape, as in `-p` and `\\n`."""
        two_before = self._text[max(start - 2, 0) : start]
        return self._text[end : end + 1].isalpha() or (start > 1 and two_before.isalpha())

    def _is_inside_number(self, start: int, end: int) -> bool:
        return self._text[end : end + 1].isdigit() or self._text[start - 1 : start].isdigit()


def _pattern(value: str) -> str:
    """One backslash stands for a run of them, which could be shared out in very many ways."""
    while "\\\\" in value:
        value = value.replace("\\\\", "\\")
    between = _LINE_BREAK if len(value) >= _MIN_WRAPPED_LENGTH else ""
    return between.join(map(_character_pattern, value))


def _character_pattern(character: str) -> str:
    """A pattern for one character in any of the forms that JSON, URLs, HTML and shells give it."""
    import re

    if character.isascii() and character.isalnum():
        return character
    if character == "\\":
        return r"(?:\\{1,200}|(?:%5[cC]){1,50})"
    utf8 = character.encode("utf-8", "replace")
    utf16 = character.encode("utf-16-be", "replace").hex(" ", 2).split()
    forms = [
        "".join(f"%(?i:{byte:02x})" for byte in utf8),
        "".join(rf"\\{{1,2}}u(?i:{unit})" for unit in utf16),
        r"&(?:amp|lt|gt|quot|apos|#\w{2,5});",
        r"\\{1,3}" + re.escape(_ESCAPE_LETTERS.get(character, character)),
        re.escape(character),
    ]
    if character in _OTHER_SPELLINGS:
        forms.insert(0, _OTHER_SPELLINGS[character])
    return f"(?:{'|'.join(forms)})"
