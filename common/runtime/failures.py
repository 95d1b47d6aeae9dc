"""Telling the person why a recipe failed, and what to do about it."""

from __future__ import annotations

import os
import sys
import traceback

from common import installation, state
from common.runtime import log, packages
from common.runtime.signals import GUARD_SECONDS, GuardTimeout
from common.text import one_line

_MAX_LENGTH = 300


def describe_failure(name: str, error: BaseException) -> str:
    """A sentence for the person about a recipe's error, with the fix where one is known."""
    if isinstance(error, ModuleNotFoundError) and (declared := _declared_packages(name, error)):
        install = packages.how_to_install(declared)
        return f"{name} lacks the Python package '{error.name}'. Install it with: {install}"
    if isinstance(error, GuardTimeout):
        return f"{name} took more than {GUARD_SECONDS} s."
    git = sys.modules.get("common.git")  # which a copy has only if its recipes run git
    if git and isinstance(error, git.GitError):
        return f"{name} got no answer from git ({one_line(str(error), _MAX_LENGTH)})."
    if isinstance(error, OSError) and state.is_unwritable(error):
        check = _command_or_state_path("doctor")
        return f"{name} cannot write its files ({error.strerror or error}). Check: {check}"
    cause = one_line(f"{type(error).__name__}: {error}", _MAX_LENGTH)
    details = _command_or_state_path("log --errors", "log", log.CURRENT)
    return f"{name} failed ({cause}). Details: {details}"


def _command_or_state_path(words: str, *parts: str) -> str:
    """A command for the person to run; or, in a copy that lacks it, a path to look at."""
    if installation.has_command(words.split()[0]):
        return installation.command(words, in_session=True)
    return state.path(*parts) if state.client_dir() else "HOME, which is not set"


def _declared_packages(name: str, error: BaseException) -> list[str]:
    """Those in the recipe's PEP 723 header. An own recipe's file is known by the traceback."""
    files = [frame.filename for frame in traceback.extract_tb(error.__traceback__)]
    sources = [file for file in files if installation.recipe_name(file) == name]
    sources.append(installation.recipe_file(name))
    return next(filter(None, map(packages.required, filter(os.path.isfile, sources))), [])
