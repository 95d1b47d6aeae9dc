"""Which lines a search would print."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from recipes.engines.shell.arguments import Arguments

FIXED = "fixed"
BASIC = "basic"
EXTENDED = "extended"

_SPECIAL = frozenset("\\.^$*+?()[]{}|")
_CONTEXT_OPTIONS = ("-A", "-B", "-C", "--context", *(f"-{digit}" for digit in range(10)))
_MAX_LINE = 2000  # unlike grep, Python backtracks, and `.*x` takes minutes on a minified file
_CLASSES = {
    "alnum": "a-zA-Z0-9",
    "alpha": "a-zA-Z",
    "blank": r" \t",
    "digit": "0-9",
    "lower": "a-z",
    "space": r"\s",
    "upper": "A-Z",
    "xdigit": "0-9a-fA-F",
}


class LinePattern:
    """The patterns of one search. One that Python cannot read is taken to select every line."""

    ignores_case = False
    whole_words = False
    inverted = False
    #: The lines around a match are printed too.
    with_context = False

    def __init__(self, texts: list[str], syntax: str = EXTENDED) -> None:
        self.texts = texts
        self.syntax = syntax

    @classmethod
    def of_search(cls, program: str, arguments: Arguments) -> LinePattern:
        """The pattern on the command line of grep or one of its kin."""
        texts = arguments.values("-e", "--regexp") or arguments.operands[:1]
        pattern = cls(texts, _syntax_of(program, arguments))
        pattern.ignores_case = arguments.has("-i", "-S", "--ignore-case", "--smart-case")
        pattern.whole_words = arguments.has("-w")
        pattern.inverted = arguments.has("-v", "--invert-match")
        pattern.with_context = arguments.has(*_CONTEXT_OPTIONS)
        return pattern

    def may_match(self, line: str) -> bool:
        return any(self._finds(text, line) for text in self.texts) != self.inverted

    def _finds(self, text: str, line: str) -> bool:
        is_plain = self.syntax == FIXED or _SPECIAL.isdisjoint(text)
        if not is_plain or self.whole_words:
            return self._finds_by_regex(text, line)
        if self.ignores_case:
            return text.lower() in line.lower()
        return text in line

    def _finds_by_regex(self, text: str, line: str) -> bool:
        import re  # most searches are for plain text, and are spared it
        import warnings

        regex = re.escape(text) if self.syntax == FIXED else self._for_python(text)
        if self.whole_words:
            regex = rf"(?<!\w)(?:{regex})(?!\w)"
        flags = re.IGNORECASE if self.ignores_case else 0
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("error")  # of a `[[`, which may not mean what it does to grep
                return bool(re.search(regex, line[:_MAX_LINE], flags))
        except (re.error, Warning, OverflowError):
            return not self.inverted

    def _for_python(self, text: str) -> str:
        """A POSIX pattern in the syntax of `re`."""
        import re

        swaps = {r"\<": r"\b", r"\>": r"\b"}
        if self.syntax == BASIC:  # there, these signs are special only after a backslash
            for sign in "(){}|+?":
                swaps[sign] = "\\" + sign
                swaps["\\" + sign] = sign
        for name, members in _CLASSES.items():
            text = text.replace(f"[:{name}:]", members)
        return re.sub(r"\\?.", lambda found: swaps.get(found[0], found[0]), text)


def _syntax_of(program: str, arguments: Arguments) -> str:
    if program == "fgrep" or arguments.has("-F", "--fixed-strings"):
        return FIXED
    if program == "grep" and not arguments.has("-E", "-P", "--extended-regexp", "--perl-regexp"):
        return BASIC
    return EXTENDED
