"""Finding a command, running it, and turning its errors into a message and an exit status."""

from __future__ import annotations

import argparse
import importlib
import io
import itertools
import os
import pkgutil
import sys
from types import ModuleType
from typing import NoReturn

from common import jsonfile
from common.git import GitError
from common.runtime import packages
from common.text import did_you_mean, printable
from hookbook import catalog, commands
from hookbook.console import CommandError, Console

EXIT_FAILURE = 1
EXIT_USAGE = 2
EXIT_INTERRUPTED = 130
# Errors whose message is all that the person needs. Any other is a bug, and gets its traceback.
_EXPECTED_ERRORS = (CommandError, GitError, OSError, jsonfile.BadFile)
_EXAMPLES = ("list", "enable tests-must-pass --project", "undo --dry-run", "setup --help")


class UsageError(CommandError):
    """The command line is wrong."""


class _RaisingArgumentParser(argparse.ArgumentParser):
    """Raises where argparse would exit, since a slash command runs inside a hook."""

    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message}\n{self.format_usage().rstrip()}")


def names() -> list[str]:
    """The commands that this installation has. A copy has only some."""
    return [module.name.replace("_", "-") for module in pkgutil.iter_modules(commands.__path__)]


def load(name: str) -> ModuleType:
    """Import a command's module."""
    if name not in names():
        raise UsageError(f"{name} is no command.{did_you_mean(name, names())}")
    return importlib.import_module(f"{commands.__name__}.{name.replace('-', '_')}")


def summary(name: str) -> str:
    """The first line of a command's help."""
    return str(load(name).__doc__).partition("\n")[0]


def has_slash_form(name: str) -> bool:
    return bool(getattr(load(name), "SLASH", True))


def parser_for(name: str, program: str = "hookbook ") -> argparse.ArgumentParser:
    """A command's argument parser. `program` is what comes before its name in the usage line."""
    module = load(name)
    parser = _RaisingArgumentParser(
        prog=f"{program}{name}",
        description=module.__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        add_help=False,
        allow_abbrev=False,
    )
    if hasattr(module, "arguments"):
        module.arguments(parser)
    return parser


def run(words: list[str], console: Console) -> tuple[int, str]:
    """Run a command line. Returns the exit status, and the error message if there is one."""
    try:
        return _dispatch(words, console), ""
    except BrokenPipeError:
        raise
    except UsageError as error:
        return EXIT_USAGE, str(error)
    except _EXPECTED_ERRORS as error:
        return EXIT_FAILURE, str(error)
    except ModuleNotFoundError as error:
        setup = console.command("setup")
        return EXIT_FAILURE, f"the package '{error.name}' is missing. Install it: {setup}"


def in_terminal(words: list[str]) -> int:
    """Run a command line on the standard streams, and return the exit status."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    try:
        status, message = run(words, Console(sys.stdout, os.getcwd()))
    except FileNotFoundError:
        status = EXIT_FAILURE
        message = "the current folder no longer exists."
    except KeyboardInterrupt:
        return EXIT_INTERRUPTED
    except BrokenPipeError:  # as under `| head`; Python's last flush must not fail too
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    if message:
        print(f"hookbook: {printable(message)}", file=sys.stderr)
    return status


def _dispatch(words: list[str], console: Console) -> int:
    name, *arguments = words or ["help"]
    if name in ("-h", "--help", "help"):
        if arguments:
            return _dispatch([arguments[0], "--help"], console)
        _show_overview(console)
        return 0
    if name in ("-V", "--version"):
        console.say(f"hookbook {catalog.version()}")
        return 0
    return _run_command(name, arguments, console)


def _run_command(name: str, arguments: list[str], console: Console) -> int:
    parser = parser_for(name, "/hookbook:" if console.in_session else "hookbook ")
    options = list(itertools.takewhile(lambda word: word != "--", arguments))
    if "-h" in options or "--help" in options:
        console.say(parser.format_help().rstrip())
        return 0
    packages.activate()
    if "--" in arguments:  # which parse_intermixed_args mishandles
        args = parser.parse_args(arguments)
    else:
        args = parser.parse_intermixed_args(arguments)
    return int(load(name).run(args, console))


def _show_overview(console: Console) -> None:
    console.say("usage: hookbook COMMAND [ARGUMENTS]\n\nGuard rails for Claude Code.\n")
    console.table([(f"  {name}", "bold"), summary(name)] for name in names())
    console.say("\nExamples:")
    for example in _EXAMPLES:
        if example.split()[0] in names():
            console.say(f"  hookbook {example}")
    console.say("\n--version prints the version. In a session, commands are /hookbook:COMMAND.")
