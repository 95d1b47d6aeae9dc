"""Where an interpreter gets its program: from an option, from a file or from standard input."""

from __future__ import annotations

from recipes.engines.shell.arguments import Arguments, words
from recipes.engines.shell.wrapper_names import SHELLS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from recipes.engines.shell.command import Command

_NODE = ("javascript", "-e -p --eval --print", "-r --require --import --loader --input-type")
#: program -> (language, options that hold code, other options with a value)
_INTERPRETERS = {
    "python": ("python", "-c", "-W -X -m"),
    "pypy": ("python", "-c", "-W -X -m"),
    "py": ("python", "-c", "-W -X -m"),
    "node": _NODE,
    "nodejs": _NODE,
    "bun": _NODE,
    "deno": _NODE,
    "tsx": _NODE,
    "ts-node": _NODE,
    "ruby": ("ruby", "-e", "-r -I -C"),
    "perl": ("perl", "-e -E", "-I -M"),
    "php": ("php", "-r", "-d -c"),
    "pwsh": ("powershell", "-c -Command", "-ExecutionPolicy"),
    "source": ("shell", "", ""),
    ".": ("shell", "", ""),
    **dict.fromkeys(SHELLS, ("shell", "-c", "-o -O")),
}
#: A framework's own interpreter: program -> (language, subcommands, options that hold code)
_CONSOLES = {
    "manage.py": ("python", ("shell", "shell_plus"), "-c --command"),
    "django-admin": ("python", ("shell",), "-c --command"),
    "flask": ("python", ("shell",), ""),
    "rails": ("ruby", ("runner", "r", "console", "c"), ""),
    "artisan": ("php", ("tinker",), "--execute"),
}
#: The languages that `inline` reads.
READABLE_LANGUAGES = ("python", "javascript", "ruby", "perl", "php")
#: Scripts that are programs in their own right, as in `php artisan migrate:fresh`.
FRAMEWORK_SCRIPTS = words(
    "manage.py artisan console ace rails rake prisma setup.py yii phinx spark"
)


class Invocation:
    """With neither `code` nor `script`, the program is on standard input."""

    def __init__(self, language: str, code: str | None, script: str, args: list[str]) -> None:
        self.language, self.code, self.script, self.args = language, code, script, args


def invocation_of(command: Command) -> Invocation | None:
    """None for other programs, and for calls that run no code of the caller's choosing."""
    name = command.name.rstrip("0123456789.") or command.name
    if name in _CONSOLES:
        return _console(command, name)
    if name not in _INTERPRETERS:
        return None
    language, inline, valued = _INTERPRETERS[name]
    args = ["-p" if arg == "-pe" and language == "javascript" else arg for arg in command.args]
    if name == "deno" and args[:1] in (["eval"], ["run"]):
        args = ["-e", args[-1]] if args[0] == "eval" else args[1:]
    arguments = Arguments(args, f"{inline} {valued}", permute=False)
    operands = arguments.operands
    only_checks = {"shell": "-n", "python": "-m", "javascript": "--check", "php": "-l"}
    if arguments.has("--version", only_checks.get(language, "-c")):
        return None
    if pieces := [piece for piece in arguments.values(*inline.split()) if piece != "-"]:
        return Invocation(language, "\n".join(pieces), "", operands)
    from_stdin = language == "shell" and arguments.has("-s")
    from_stdin |= language == "php" and arguments.separator == 0
    if from_stdin or not operands or operands[0] in ("-", "/dev/stdin"):
        return Invocation(language, None, "", operands[not from_stdin :])
    return Invocation(language, None, operands[0], operands[1:])


def _console(command: Command, name: str) -> Invocation | None:
    language, subcommands, inline = _CONSOLES[name]
    arguments = Arguments(command.args, inline + " -e --environment")
    if not arguments.operands or arguments.operands[0] not in subcommands:
        return None
    pieces = arguments.values(*inline.split()) if inline else arguments.operands[1:2]
    return Invocation(language, "\n".join(pieces) if pieces else None, "", [])


def inline_code(command: Command, invocation: Invocation) -> str:
    """The program, if the command line itself holds it or has just written it to a file."""
    if invocation.script:
        return command.script.files.get(command.path(invocation.script) or "", "")
    if invocation.code is None and command.stdin:
        return command.stdin.text or ""
    return invocation.code or ""
