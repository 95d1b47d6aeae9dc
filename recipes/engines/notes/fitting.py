"""Fitting prompts and a command's output into a number of characters, with credentials masked."""

from __future__ import annotations

from common.credentials import mask
from common.text import clip, length, printable

_MIN_PROMPT = 300  # characters; less of a prompt would not be worth reading
_OUTPUT_TAIL = 8_000  # masked at once: more than can be shown, so that no secret is cut first
_CUT = "\n[... cut ...]\n"


class FittedPrompts:
    """Prompts, each in `<said>` tags. `left_out` counts those between `first` and `later`."""

    def __init__(self, texts: list[str], left_out: int) -> None:
        self.first, *self.later = map(_quote, texts)
        self.left_out = left_out


def clean(text: str) -> str:
    """The text without control characters and credentials."""
    return mask(printable(text).strip())


def fit_prompts(prompts: list[str], room: int) -> FittedPrompts:
    """As much of one or more prompts as fits, a line each. A repeated one is shown once.

    The first and the latest get two thirds of the room, if they need it. Of those between them,
    newer ones come first.
    """
    ends = [prompts[0]]
    if len(prompts) > 1:
        ends.append(prompts[-1])
    between = [text for text in dict.fromkeys(reversed(prompts[1:-1])) if text not in ends]
    ends = [clean(text) for text in ends]
    room_for_ends = min(sum(map(_size, ends)), room * 2 // 3)
    middle = _newest_that_fit(between, room - room_for_ends)
    ends = _share_room(ends, room - sum(map(_min_size, middle)))
    middle = _share_room(middle, room - sum(map(_size, ends)))
    return FittedPrompts([ends[0], *middle, *ends[1:]], left_out=len(between) - len(middle))


def last_lines(output: str, max_lines: int, limit: int) -> str:
    """The last lines of a command's output that are not blank. If too long, their start is cut."""
    lines = [line for line in clean(output[-_OUTPUT_TAIL:]).splitlines() if line.strip()]
    return _clip_start("\n".join(lines[-max_lines:]), limit)


def _newest_that_fit(newest_first: list[str], room: int) -> list[str]:
    """The newest prompts that fit when shortened as far as is useful: cleaned, oldest first."""
    chosen: list[str] = []
    for text in map(clean, newest_first):
        room -= _min_size(text)
        if room < 0:
            break
        chosen.insert(0, text)
    return chosen


def _share_room(texts: list[str], room: int) -> list[str]:
    """Shorten the texts to fit. Short ones stay whole, and long ones share the rest equally."""
    fitted = list(texts)
    remaining = len(texts)
    for index in sorted(range(len(texts)), key=lambda index: length(texts[index])):
        share = room // remaining
        fitted[index] = _cut_middle(texts[index], share - _size(""))
        room -= _size(fitted[index])
        remaining -= 1
    return fitted


def _cut_middle(text: str, limit: int) -> str:
    """Shorten a text, and keep both its ends: after a pasted log, the request comes last."""
    if length(text) <= limit:
        return text
    half = (limit - len(_CUT)) // 2
    start = clip(text, half).removesuffix("…")
    end = _clip_start(text, half).removeprefix("…")
    return start + _CUT + end


def _clip_start(text: str, limit: int) -> str:
    """Like `clip`, but the end of the text stays."""
    return clip(text[::-1], limit)[::-1]


def _quote(text: str) -> str:
    return f"<said>{text}</said>"


def _size(text: str) -> int:
    """The room that a prompt takes, with its tags and its line end."""
    return length(_quote(text)) + 1


def _min_size(text: str) -> int:
    return min(_size(text), _MIN_PROMPT)
