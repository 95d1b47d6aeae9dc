"""Where an interpreter gets its program: from an option, from a file or from standard input."""

from __future__ import annotations

from recipes.engines.shell.arguments import Arguments, words

TYPE_CHECKING = False
if TYPE_CHECKING:
    from recipes.engines.shell.command import Command

SHELLS = words("sh bash zsh dash ksh ash mksh fish")
#: The languages that `inline` reads.
READABLE_LANGUAGES = ("python", "javascript", "ruby", "perl", "php")
#: Scripts that are programs in their own right, as in `php artisan migrate:fresh`.
FRAMEWORK_SCRIPTS = words(
    "manage.py artisan console ace rails rake prisma setup.py yii phinx spark"
)
#: program -> the kind of file that its tasks are in
TASK_RUNNERS = {
    **dict.fromkeys(words("npm pnpm yarn bun run-s run-p npm-run-all turbo lerna"), "package"),
    **dict.fromkeys(words("make gmake"), "make"),
    **dict.fromkeys(words("task go-task"), "task"),
    "composer": "composer",
    "deno": "deno",
    "just": "just",
}
JAVASCRIPT_ENDINGS = words(".js .mjs .cjs .ts .mts .cts")
#: `python -m` with these is no script of the project's.
_EVERYDAY_MODULES = words("pytest unittest pip venv mypy ruff black json.tool http.server")


class _Interpreter:
    """The options of an interpreter, each kind separated by spaces.

    code:     those that hold code.
    valued:   the others that take a value.
    no_code:  the one with which it runs no code of the caller's, such as a syntax check.
    """

    def __init__(self, language: str, *, code: str, valued: str, no_code: str) -> None:
        self.language = language
        self.code = code
        self.valued = valued
        self.no_code = no_code


class _Console:
    """A framework's own interpreter. Without `code` options, code follows the subcommand."""

    def __init__(self, language: str, *, subcommands: str, code: str = "") -> None:
        self.language = language
        self.subcommands = subcommands.split()
        self.code = code


_PYTHON = _Interpreter("python", code="-c", valued="-W -X -m", no_code="-m")
_NODE = _Interpreter(
    "javascript",
    code="-e -p --eval --print",
    valued="-r --require --import --loader --input-type --env-file -P --project --tsconfig",
    no_code="--check",
)
_SHELL = _Interpreter("shell", code="-c", valued="-o -O", no_code="-n")
_SOURCE = _Interpreter("shell", code="", valued="", no_code="-n")
_INTERPRETERS = {
    **dict.fromkeys(words("python pypy py"), _PYTHON),
    **dict.fromkeys(words("node nodejs bun deno tsx ts-node"), _NODE),
    **dict.fromkeys(SHELLS, _SHELL),
    **dict.fromkeys(words("source ."), _SOURCE),
    "ruby": _Interpreter("ruby", code="-e", valued="-r -I -C", no_code="-c"),
    "perl": _Interpreter("perl", code="-e -E", valued="-I -M", no_code="-c"),
    "php": _Interpreter("php", code="-r", valued="-d -c", no_code="-l"),
    "pwsh": _Interpreter("powershell", code="-c -Command", valued="-ExecutionPolicy", no_code="-c"),
}
_CONSOLES = {
    "manage.py": _Console("python", subcommands="shell shell_plus", code="-c --command"),
    "django-admin": _Console("python", subcommands="shell", code="-c --command"),
    "flask": _Console("python", subcommands="shell"),
    "rails": _Console("ruby", subcommands="runner r console c"),
    "artisan": _Console("php", subcommands="tinker", code="--execute"),
}


class Invocation:
    """How an interpreter is started. With neither `code` nor `script`, it reads standard input."""

    def __init__(self, language: str, code: str | None, script: str, args: list[str]) -> None:
        self.language = language
        self.code = code
        self.script = script
        #: The arguments that the program gets.
        self.args = args


def invocation_of(command: Command) -> Invocation | None:
    """How the command starts an interpreter.

    None for other programs, and for calls that run no code of the caller's choosing.
    """
    name = command.name.rstrip("0123456789.") or command.name
    if name in _CONSOLES:
        return _console_invocation(_CONSOLES[name], command.args)
    if name not in _INTERPRETERS:
        return None
    interpreter = _INTERPRETERS[name]
    args = command.args
    if interpreter is _NODE:
        args = _as_node_arguments(name, args)
    return _interpreter_invocation(interpreter, args)


def script_file(command: Command, invocation: Invocation) -> str:
    """The name of the file with the interpreter's program, also in `sh < x` and `cat x | sh`."""
    stdin = command.stdin
    if invocation.script or invocation.code is not None or stdin is None:
        return invocation.script
    if len(stdin.commands) == 1 and stdin.commands[0].name == "cat":
        files = stdin.commands[0].args
        return files[0] if len(files) == 1 else ""
    return stdin.file


def may_start_file(command: Command) -> bool:
    """Whether the command may run a script file or a task, by its words alone."""
    if not command.argv:
        return False
    if command.name in TASK_RUNNERS:
        return True
    if invocation := invocation_of(command):
        file = script_file(command, invocation)
        return bool(file) and not file.endswith("/bin/activate")
    if command.name.startswith("python") and command.args[:1] == ["-m"]:
        return len(command.args) > 1 and command.args[1] not in _EVERYDAY_MODULES
    return "/" in command.argv[0] or command.name.endswith((".py", *JAVASCRIPT_ENDINGS))


def inline_code(command: Command, invocation: Invocation) -> str:
    """The program, if the command line itself holds it or has just written it to a file."""
    if invocation.script:
        return command.written_text(invocation.script) or ""
    if invocation.code is None and command.stdin:
        return command.stdin.text or ""
    return invocation.code or ""


def _as_node_arguments(program: str, args: list[str]) -> list[str]:
    """Spell `-pe`, `deno eval` and `deno run` in node's plain way."""
    args = ["-p" if argument == "-pe" else argument for argument in args]
    if program == "deno" and args[:1] == ["eval"]:
        return ["-e", args[-1]]
    if program == "deno" and args[:1] == ["run"]:
        return args[1:]
    return args


def _interpreter_invocation(interpreter: _Interpreter, args: list[str]) -> Invocation | None:
    language = interpreter.language
    arguments = Arguments(args, f"{interpreter.code} {interpreter.valued}", permute=False)
    operands = arguments.operands
    if arguments.has("--version", interpreter.no_code):
        return None
    pieces = [piece for piece in arguments.values(*interpreter.code.split()) if piece != "-"]
    if pieces:
        return Invocation(language, "\n".join(pieces), "", operands)
    if language == "shell" and arguments.has("-s"):
        return Invocation(language, None, "", operands)
    if language == "php" and arguments.separator == 0:
        return Invocation(language, None, "", operands)
    if not operands or operands[0] in ("-", "/dev/stdin"):
        return Invocation(language, None, "", operands[1:])
    return Invocation(language, None, operands[0], operands[1:])


def _console_invocation(console: _Console, args: list[str]) -> Invocation | None:
    arguments = Arguments(args, console.code + " -e --environment")
    if not arguments.operands or arguments.operands[0] not in console.subcommands:
        return None
    pieces = arguments.operands[1:2]
    if console.code:
        pieces = arguments.values(*console.code.split())
    code = "\n".join(pieces) if pieces else None
    return Invocation(console.language, code, "", [])
