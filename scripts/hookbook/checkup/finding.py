"""One line of the doctor's report."""

from __future__ import annotations

import shlex
from dataclasses import dataclass

OK = "ok"
NOTE = "note"
PROBLEM = "problem"


@dataclass
class Finding:
    """The result of one check. `fix` is a command: every problem has one, and a note may."""

    status: str
    subject: str
    text: str
    fix: str = ""


def ok(subject: str, text: str) -> Finding:
    """A check that passed."""
    return Finding(OK, subject, text)


def note(subject: str, text: str, fix: str = "") -> Finding:
    """Something worth knowing, which does not fail the report."""
    return Finding(NOTE, subject, text, fix)


def problem(subject: str, text: str, fix: str) -> Finding:
    """A check that failed."""
    return Finding(PROBLEM, subject, text, fix)


def edit(path: str) -> str:
    """The command that opens a file: the fix for what only its owner can decide."""
    return f"${{EDITOR:-vi}} {shlex.quote(path)}"
