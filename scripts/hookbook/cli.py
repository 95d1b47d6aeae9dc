"""Finding a command and running it, with the one crash boundary of the CLI."""

from __future__ import annotations

import argparse
import importlib
import io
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

_EXPECTED = (CommandError, GitError, OSError, jsonfile.BadFile)


class UsageError(CommandError):
    """The command line is wrong."""


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message}\n{self.format_usage().rstrip()}")


def names() -> list[str]:
    return [found.name.replace("_", "-") for found in pkgutil.iter_modules(commands.__path__)]


def load(name: str) -> ModuleType:
    if name not in names():
        raise UsageError(f"{name} is no command.{did_you_mean(name, names())}")
    return importlib.import_module(f"{commands.__name__}.{name.replace('-', '_')}")


def summary(name: str) -> str:
    return str(load(name).__doc__).partition("\n")[0]


def has_slash_form(name: str) -> bool:
    return bool(getattr(load(name), "SLASH", True))


def parser_for(name: str, program: str = "hookbook ") -> argparse.ArgumentParser:
    module = load(name)
    parser = _Parser(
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
    """The exit status, and what went wrong, if anything."""
    try:
        if not words or words[0] in ("-h", "--help", "help"):
            return run([words[1], "--help"], console) if words[1:] else _overview(console)
        if words[0] in ("-V", "--version"):
            console.say(f"hookbook {catalog.version()}")
            return 0, ""
        parser = parser_for(words[0], "/hookbook:" if console.in_session else "hookbook ")
        flags = words[: words.index("--")] if "--" in words else words
        if "-h" in flags or "--help" in flags:
            console.say(parser.format_help().rstrip())
            return 0, ""
        packages.activate()
        parse = parser.parse_args if "--" in words else parser.parse_intermixed_args
        return int(load(words[0]).run(parse(words[1:]), console)), ""
    except BrokenPipeError:
        raise
    except UsageError as error:
        return 2, str(error)
    except _EXPECTED as error:
        return 1, str(error)
    except ModuleNotFoundError as error:
        return 1, f"the package '{error.name}' is missing. Install it: {console.command('setup')}"


def in_terminal(words: list[str]) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    try:
        status, problem = run(words, Console(sys.stdout, os.getcwd()))
    except FileNotFoundError:
        status, problem = 1, "the current folder no longer exists."
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # `| head` has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    if problem:
        print(f"hookbook: {printable(problem)}", file=sys.stderr)
    return status


def _overview(console: Console) -> tuple[int, str]:
    console.say("usage: hookbook COMMAND [ARGUMENTS]\n\nGuard rails for Claude Code.\n")
    console.table([(f"  {name}", "bold"), summary(name)] for name in names())
    examples = ["list", "enable tests-must-pass --project", "undo --dry-run", "setup --help"]
    console.say("\nExamples:")
    for example in examples:
        if example.split()[0] in names():
            console.say(f"  hookbook {example}")
    console.say("\n--version prints the version. In a session, commands are /hookbook:COMMAND.")
    return 0, ""
