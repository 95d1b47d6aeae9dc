"""Where a command runs and whom it talks to: a terminal, or a session by way of a slash command."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import TextIO

from common import installation
from common.config import Config
from common.project import Project
from common.runtime import pause
from common.text import printable

_STYLES = {"bold": 1, "dim": 2, "red": 31, "green": 32, "yellow": 33, "cyan": 36}


class CommandError(Exception):
    """Ends a command with status 1. The message says what is wrong, and how to put it right."""


class Console:
    """All text is stripped of control characters on its way out, whoever wrote it."""

    def __init__(
        self, out: TextIO, cwd: str, launch_dir: str = "", session: tuple[str, str] | None = None
    ) -> None:
        self.out, self.cwd, self._launch_dir, self._session = out, cwd, launch_dir, session
        self.in_session = session is not None
        self.on_terminal = out.isatty()
        plain = os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb"
        self._colour = self.on_terminal and not plain

    @cached_property
    def config(self) -> Config:
        return self.read_config()

    def read_config(self) -> Config:
        return Config(self.cwd, self._launch_dir)

    @property
    def project(self) -> Project:
        return self.config.project

    @property
    def settings_folder(self) -> str:
        """The folder whose .claude/settings.json the client reads for this project."""
        project = self.project
        at_home = self.in_session and project.root == project.session_root
        return project.launch_dir if at_home else project.root

    @property
    def copy_root(self) -> str:
        return os.path.join(self.settings_folder, installation.COPY_DIR)

    def copied_recipes(self) -> list[str]:
        """The recipes in the project's copied tree, its own among them."""
        return installation.recipe_names(self.copy_root) if self.project.trusted else []

    def own_recipes(self) -> list[str]:
        return [name for name in self.copied_recipes() if name not in installation.recipe_names()]

    def session(self) -> tuple[str, str]:
        """The id and transcript of this session or, in a terminal, of the project's latest."""
        found = self._session or pause.latest_session(self.project.root)
        if not found[0]:
            raise CommandError(f"Hookbook has seen no session in {self.project.root} yet.")
        return found

    def command(self, words: str) -> str:
        """A Hookbook command, in the form that the reader can run."""
        if (
            not self.in_session
            and os.path.basename(sys.argv[0]) == "hookbook"
            and (os.path.isfile(sys.argv[0]))
        ):
            return f"hookbook {words}"
        return installation.command(words, self.in_session)

    def say(self, text: str = "", style: str = "") -> None:
        """One line or more. Styles: bold, dim, red, green, yellow, cyan."""
        self.line((text, style))

    def line(self, *pieces: str | tuple[str, str]) -> None:
        """One line from pieces, each plain or (text, style)."""
        styled = [(piece, "") if isinstance(piece, str) else piece for piece in pieces]
        print("".join(self._paint(*piece) for piece in styled), file=self.out, flush=True)

    def table(self, rows: Iterable[Sequence[str | tuple[str, str]]]) -> None:
        """Aligned columns. A cell is plain or (text, style)."""
        cells = [[(c, "") if isinstance(c, str) else c for c in row] for row in rows]
        widths = [max(len(text) for text, _ in column) for column in zip(*cells)]
        for row in cells:
            while len(row) > 1 and not row[-1][0]:
                row.pop()
            padded = [(t.ljust(width + 2), s) for (t, s), width in zip(row[:-1], widths)]
            self.line(*padded, row[-1])

    def json(self, value: object, indent: int | None = 2) -> None:
        print(json.dumps(value, indent=indent), file=self.out, flush=True)

    def progress(self, text: str) -> None:
        """A line that the next one replaces; empty text clears it. Only a terminal gets it."""
        if not self.in_session and sys.stderr.isatty():
            print(f"\r\x1b[K{printable(text)}", end="", file=sys.stderr, flush=True)

    def send_to_terminal(self, sequence: str) -> bool:
        """An escape sequence of Hookbook's own making. False if there is no terminal to take it."""
        if self.on_terminal:
            if os.environ.get("TMUX") and sequence.startswith("\x1b"):
                sequence = "\x1bPtmux;" + sequence.replace("\x1b", "\x1b\x1b") + "\x1b\\"
            print(sequence, end="", file=self.out, flush=True)
        return self.on_terminal

    def confirm(self, question: str) -> bool | None:
        """The person's yes or no; None where nobody can be asked."""
        if self.in_session or not sys.stdin or not sys.stdin.isatty():
            return None
        try:
            return input(f"{printable(question)} [y/N] ").strip().lower() in ("y", "yes")
        except EOFError:
            return False

    def _paint(self, text: str, style: str) -> str:
        text = printable(text).encode(errors="replace").decode()
        return f"\x1b[{_STYLES[style]}m{text}\x1b[0m" if style and self._colour else text
