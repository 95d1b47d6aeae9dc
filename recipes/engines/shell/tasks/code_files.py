"""Turns the statements of a Python or JavaScript file into commands with inline code."""

from __future__ import annotations

from recipes.engines.shell.arguments import words
from recipes.engines.shell.command import Command, Location
from recipes.engines.shell.syntax import Simple
from recipes.engines.shell.tasks.step import TaskStep

TYPE_CHECKING = False
if TYPE_CHECKING:
    from recipes.engines.shell.inline.code_calls import CodeCall

_INTERPRETERS = {"python": "python", "javascript": "node"}
#: Code that has none of these in it destroys nothing, starts nothing and prints no file.
_SIGNS_OF_ACTING = words("""
    rm( rmtree rmsync rmdir rimraf remove unlink emptydir delete drop truncate flush terminate
    update force: move rename copy cpsync write open( read_text readfile
    subprocess system( popen child_process exec spawn kill( $`
""")
#: Standard modules whose destructive calls are all known.
_PLAIN_MODULES = words("""
    __future__ argparse datetime glob json logging os pathlib re shutil sqlite3 subprocess sys
    tempfile time typing child_process fs path process url util
""")
_MAX_STATEMENTS = 500


def imports_unknown_modules(step: TaskStep) -> bool:
    """Whether the file uses a library or a module of its project, whose code is not read."""
    return any(module not in _PLAIN_MODULES for module in _imported_modules(step))


def _imported_modules(step: TaskStep) -> list[str]:
    if step.language == "javascript":
        text = step.code.replace("'", '"').replace('"node:', '"')
        for start in ('require("', 'import("', 'import "'):
            text = text.replace(start, ' from "')
        return [rest.partition('"')[0].partition("/")[0] for rest in text.split(' from "')[1:]]
    modules = []
    for line in step.code.split("\n"):
        keyword, _, rest = line.strip().partition(" ")
        if keyword == "import" or (keyword == "from" and " import " in rest):
            names = rest.partition(" import ")[0].split(",")
            modules += [name.strip().partition(" ")[0].partition(".")[0] for name in names]
    return modules


def acting_statements(step: TaskStep, context: Command) -> list[Command]:
    """A command for each statement with a call that the file reaches. None is listed yet.

    `context` is a command without words, in the process that runs the file.
    """
    lowered = step.code.lower()
    if not any(sign in lowered for sign in _SIGNS_OF_ACTING):
        return []
    # These load `re`.
    from recipes.engines.shell.inline.code_calls import CONNECTS, set_calls
    from recipes.engines.shell.inline.reached_code import reached_statements
    from recipes.engines.shell.inline.values import Evaluator

    script, *args = step.positional
    argv = args
    if step.language == "javascript":  # `process.argv` starts with node's own name
        argv = [script, *args]
    values = Evaluator(context, step.language, argv, filters=False)
    values.file = step.location.file
    commands = []
    connection: list[CodeCall] = []
    reads: dict[str, CodeCall] = {}
    for statement in reached_statements(step.code, values, args)[:_MAX_STATEMENTS]:
        start = statement.tokens[0].start
        text = " ".join(step.code[start : statement.tokens[-1].end].split())
        line = step.location.line + step.code.count("\n", 0, start)
        command = _statement_command(text, step, context)
        command.location = Location(step.location.file, line)
        # What a query does depends on the database that an earlier statement has opened.
        set_calls(command, connection + _earlier_reads(statement.calls, reads) + statement.calls)
        connection = [call for call in statement.calls if call.name in CONNECTS] or connection
        commands.append(command)
    return commands


def _earlier_reads(calls: list[CodeCall], reads: dict[str, CodeCall]) -> list[CodeCall]:
    """The calls that have read what these calls write, which makes the writing an edit.

    `reads` holds the last call that has read each path, and is kept up to date.
    """
    written = []
    for call in calls:
        mode, paths = call.opened()
        if mode == "r":
            reads.update(dict.fromkeys(paths, call))
        elif mode == "w":
            written += paths
    return [reads[path] for path in written if path in reads]


def _statement_command(text: str, step: TaskStep, context: Command) -> Command:
    command = context.stand_in([_INTERPRETERS[step.language]])
    command.inline_code = text
    command.is_statement = True
    command.node = Simple()
    command.node.is_tested = False
    command.exits_on_error = True  # an exception ends the program
    command.via = context.via
    command.env = context.env
    command.branch = context.branch
    command.depth = context.depth
    command.captured = context.captured
    return command
