"""A command's surroundings: its project, and the terminal or session that it talks to."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import TextIO, Union

from common import credentials, installation, known_secrets
from common.config import Config
from common.project import Project
from common.runtime import pause
from common.text import printable
from hookbook import manifest

# Plain text, or (text, style).
StyledText = Union[str, tuple[str, str]]

_ANSI_CODES = {"bold": 1, "dim": 2, "red": 31, "green": 32, "yellow": 33, "cyan": 36}
_COLUMN_GAP = 2


class CommandError(Exception):
    """Ends a command with status 1. The message says what is wrong, and how to fix it."""


class Console:
    """What a command prints to, asks through, and learns its project from.

    `session` is the id and the transcript of the session, for a slash command. All text is
    stripped of control characters on its way out, whoever wrote it.
    """

    def __init__(
        self, out: TextIO, cwd: str, launch_dir: str = "", session: tuple[str, str] | None = None
    ) -> None:
        self.out = out
        self.cwd = cwd
        self.in_session = session is not None
        self.on_terminal = out.isatty()
        self._launch_dir = launch_dir
        self._session = session
        wants_plain = os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb"
        self._use_colour = self.on_terminal and not wants_plain
        credentials.project_values.load_with(lambda: known_secrets.of_project(self.project))

    @cached_property
    def config(self) -> Config:
        return self.read_config()

    def read_config(self) -> Config:
        """Read the config files again, as after changing one."""
        return Config(self.cwd, self._launch_dir)

    @property
    def project(self) -> Project:
        return self.config.project

    @property
    def settings_folder(self) -> str:
        """The folder whose .claude/settings.json the client reads for this project."""
        if self.in_session and self.project.root == self.project.session_root:
            return self.project.launch_dir
        return self.project.root

    @property
    def copy_root(self) -> str:
        """Where the project's copied tree is, or would be."""
        return os.path.join(self.settings_folder, installation.COPY_DIR)

    def copied_recipes(self) -> list[str]:
        """The recipes in the project's copied tree, its own among them. None if it is untrusted."""
        if not self.project.trusted:
            return []
        return manifest.recipe_names(self.copy_root)

    def own_recipes(self) -> list[str]:
        """The recipes in the project's copied tree that this installation does not have."""
        built_in = manifest.recipe_names()
        return [name for name in self.copied_recipes() if name not in built_in]

    def all_recipes(self) -> list[str]:
        """Every recipe that a command can name here: Hookbook's, then the project's own."""
        return manifest.recipe_names() + self.own_recipes()

    def session(self) -> tuple[str, str]:
        """The id and transcript of this session or, in a terminal, of the project's latest."""
        session_id, transcript = self._session or pause.latest_session(self.project.root)
        if not session_id:
            raise CommandError(f"Hookbook has seen no session in {self.project.root} yet.")
        return session_id, transcript

    def session_id(self) -> str:
        """The id of that session."""
        return self.session()[0]

    def session_id_if_any(self) -> str:
        """The same, but empty if the project has had no session."""
        try:
            return self.session_id()
        except CommandError:
            return ""

    def command(self, words: str) -> str:
        """A Hookbook command, in the form that the reader can run."""
        if not self.in_session and _runs_as_installed_script():
            return f"hookbook {words}"
        return installation.command(words, in_session=self.in_session)

    def say(self, text: str = "", style: str = "") -> None:
        """Print one line or more. The styles are bold, dim, red, green, yellow and cyan."""
        self.line((text, style))

    def line(self, *pieces: StyledText) -> None:
        """Print one line whose pieces may differ in style."""
        rendered = [self._render(*_with_style(piece)) for piece in pieces]
        print("".join(rendered), file=self.out, flush=True)

    def table(self, rows: Iterable[Sequence[StyledText]]) -> None:
        """Print rows in aligned columns, with no padding at the end of a line."""
        table = [list(map(_with_style, row)) for row in rows]
        widths = [max(len(text) for text, _ in column) for column in zip(*table)]
        for row in table:
            while len(row) > 1 and not row[-1][0]:
                row.pop()
            *cells, last_cell = row
            padded = []
            for (text, style), width in zip(cells, widths):
                padded.append((text.ljust(width + _COLUMN_GAP), style))
            self.line(*padded, last_cell)

    def json(self, value: object, indent: int | None = 2) -> None:
        print(json.dumps(value, indent=indent), file=self.out, flush=True)

    def progress(self, text: str) -> None:
        """Show a line that the next one replaces; empty text clears it. Only a terminal gets it."""
        if not self.in_session and sys.stderr.isatty():
            print(f"\r\x1b[K{printable(text)}", end="", file=sys.stderr, flush=True)

    def send_to_terminal(self, sequence: str) -> bool:
        """Write an escape sequence that Hookbook made. Returns False if there is no terminal."""
        if not self.on_terminal:
            return False
        if os.environ.get("TMUX") and sequence.startswith("\x1b"):  # tmux's passthrough form
            sequence = "\x1bPtmux;" + sequence.replace("\x1b", "\x1b\x1b") + "\x1b\\"
        print(sequence, end="", file=self.out, flush=True)
        return True

    def confirm(self, question: str) -> bool | None:
        """Ask for a yes or no. Returns None where nobody can be asked."""
        if self.in_session or not sys.stdin or not sys.stdin.isatty():
            return None
        try:
            answer = input(f"{printable(question)} [y/N] ")
        except EOFError:
            return False
        return answer.strip().lower() in ("y", "yes")

    def _render(self, text: str, style: str) -> str:
        text = printable(text).encode(errors="replace").decode()
        if style and self._use_colour:
            return f"\x1b[{_ANSI_CODES[style]}m{text}\x1b[0m"
        return text


def _with_style(piece: StyledText) -> tuple[str, str]:
    if isinstance(piece, str):
        return piece, ""
    return piece


def _runs_as_installed_script() -> bool:
    """Whether this is pip's `hookbook` script, and not the folder scripts/hookbook."""
    return os.path.basename(sys.argv[0]) == "hookbook" and os.path.isfile(sys.argv[0])
