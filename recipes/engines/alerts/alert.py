"""An alert's title and body, and the one option that every recipe with alerts reads."""

from __future__ import annotations

from common import credentials
from common.option import Option
from common.text import one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from common.project import Project

RECIPE = "notify"  # its section of the config holds CHANNEL, and its switch turns all alerts off
CHANNEL = Option(
    "auto",
    "How to alert on this machine. `auto` takes the first that works of terminal, desktop "
    "and bell. An `osc` value forces that escape sequence.",
    choices=("auto", "osc9", "osc99", "osc777", "desktop", "bell", "none"),
)
_MAX_TITLE_CHARS = 100
_MAX_BODY_CHARS = 200


class Alert:
    """A title and a body, each made one short printable line with secrets masked."""

    def __init__(self, title: str, body: str) -> None:
        self.title = _sanitize(title, _MAX_TITLE_CHARS)
        self.body = _sanitize(body, _MAX_BODY_CHARS)


def for_project(project: Project, body: str) -> Alert:
    """An alert whose title names the project and its branch.

    The title starts with a letter, so that no notifier takes it for an option.
    """
    title = f"Claude Code: {project.name}"
    branch = project.branch
    if branch:
        title += f" ({branch})"
    return Alert(title, body)


def _sanitize(text: str, max_chars: int) -> str:
    masked = credentials.excerpt(text, max_chars * 2)  # joining the lines shortens it
    line = one_line(masked, max_chars)
    return line.encode(errors="replace").decode()  # a lone surrogate cannot be sent
