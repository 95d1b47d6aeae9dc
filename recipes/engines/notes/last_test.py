"""The agent's last test run, told from the words of its commands.

This only chooses what the notes show, so `shlex` is exact enough and the notes do without the shell
parser. It expands no variables and reads no scripts.
"""

from __future__ import annotations

import os
import re
import shlex
from itertools import dropwhile, groupby

from recipes.engines.client.session_history import SessionHistory, ShellRun
from recipes.engines.test_gate.runner_commands import is_test_command

_OPERATORS = ";&|()\n"
_HEREDOC = re.compile(r"""<<-?[ \t]*["'\\]?(\w+)["']?([^\n]*)\n.*?^\t*\1$""", re.M | re.S)
_COMMENT_LINE = re.compile(r"^[ \t]*#.*", re.M)
_NOT_THE_PROGRAM = re.compile(r"\w+=.*|[!{]|if|then|elif|else|while|until|do", re.S)
_SHELLS = ("sh", "bash", "zsh")
# After one of these, a test runner may stand anywhere among the arguments.
_LAUNCHERS = """
    bun bundle bunx composer conda corepack cross-env direnv docker docker-compose doppler dotenv
    env exec hatch kubectl mamba micromamba mise nice nix nohup npm npx pdm pipenv pipx pixi pnpm
    podman poetry rye ssh stdbuf sudo time timeout uv uvx xargs xvfb-run yarn
"""
_PACKAGE_COMMANDS = {"add", "i", "info", "install", "list", "ls", "pip", "remove", "show", "why"}


def last_test_run(history: SessionHistory) -> ShellRun | None:
    """The latest of the history's commands that ran tests."""
    for run in history.shell_runs():
        if runs_tests(run.command):
            return run
    return None


def runs_tests(command_line: str) -> bool:
    """Whether a test runner stands where a program does: `uv run pytest`, not `grep pytest`."""
    text = _COMMENT_LINE.sub("", _HEREDOC.sub(r"\2", command_line)).replace("\\\n", " ")
    lexer = shlex.shlex(text, posix=True, punctuation_chars=_OPERATORS)
    lexer.whitespace = " \t\r"
    lexer.whitespace_split = True
    lexer.commenters = ""  # a comment would take the end of its line with it
    try:
        words = list(lexer)
    except ValueError:  # an unclosed quote
        return False
    groups = groupby(words, key=lambda word: word != "" and not word.strip(_OPERATORS))
    return any(_is_test(list(dropwhile(_NOT_THE_PROGRAM.fullmatch, group))) for _, group in groups)


def _is_test(words: list[str]) -> bool:
    """Whether one command runs tests, by itself or through a launcher."""
    if words and os.path.basename(words[0]) in _LAUNCHERS.split():
        for start, word in enumerate(words):
            if word in _PACKAGE_COMMANDS:
                return False
            if _starts_tests(words[start:]):
                return True
    return bool(words) and _starts_tests(words)


def _starts_tests(words: list[str]) -> bool:
    program = os.path.basename(words[0])
    arguments = words[1:]
    if program in _SHELLS and len(arguments) > 1 and re.fullmatch(r"-\w*c", arguments[0]):
        return runs_tests(arguments[1])
    return is_test_command(program, arguments)
