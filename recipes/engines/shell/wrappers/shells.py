"""Wrappers that hand text to a shell: `sh -c`, eval, source, su, PowerShell and script files."""

from __future__ import annotations

from recipes.engines.shell.arguments import Arguments
from recipes.engines.shell.command import Command
from recipes.engines.shell.interpreters import SHELLS
from recipes.engines.shell.unknown import shown
from recipes.engines.shell.wrappers.wrapped import Wrapped, wrap

#: `+e` switches off what `-e` switches on. Either is an option, and no script's name.
_PLUS_OPTIONS = {"+o": "-o", "+O": "-O", "+e": "-e", "+x": "-x"}


def shell(command: Command) -> list[Wrapped]:
    """What sh, bash and their kin run: the text of `-c`, a script file or standard input."""
    args = [_PLUS_OPTIONS.get(argument, argument) for argument in command.args]
    arguments = Arguments(args, "-o -O --rcfile --init-file", permute=False)
    if arguments.has("-n", "--version", "--help"):
        return []
    operands = arguments.operands
    if arguments.starts_with("-"):
        operands = operands[1:]
    if arguments.has("-c"):
        found = [Wrapped(operands[0])] if operands else []
        positional = operands[1:] or [command.name]
    elif operands and not arguments.has("-s") and operands[0] != "/dev/stdin":
        found = _script_file(command, operands)
        positional = operands
    else:
        found = _standard_input(command)
        positional = [command.name, *operands]
    for wrapped in found:
        wrapped.positional = positional
        wrapped.exits_on_error = arguments.has("-e")
    return found


def written_script(command: Command) -> list[Wrapped]:
    """The shell script in `./run.sh`, if the same text has written that file."""
    if not command.script.files or not command.name or "/" not in command.argv[0]:
        return []
    text = command.written_text(command.argv[0])
    if text is None:
        return []
    first_line = text.partition("\n")[0].replace("/", " ").split()
    if text.startswith("#!") and not any(word in SHELLS for word in first_line):
        return []
    return _script_file(command, command.argv)


def zsh_function(command: Command) -> list[Wrapped]:
    """What zargs, zmv and their kin run."""
    from recipes.engines.shell.zsh.functions import commands_of

    return commands_of(command)


def evaluate(command: Command) -> list[Wrapped]:
    """The text of an `eval`."""
    args = _builtin_arguments(command)
    if not args:
        return []
    return _in_same_shell([Wrapped(" ".join(args))])


def source(command: Command) -> list[Wrapped]:
    """The script that `source` or `.` reads."""
    args = _builtin_arguments(command)
    if not args:
        return []
    if args[0] == "/dev/stdin":
        return _in_same_shell(_standard_input(command))
    return _in_same_shell(_script_file(command, args))


def trap(command: Command) -> list[Wrapped]:
    """The text that `trap` sets for a signal."""
    args = _builtin_arguments(command)
    if len(args) < 2 or args[0].startswith("-"):
        return []
    wrapped = Wrapped(args[0])
    wrapped.deferred = True
    return _in_same_shell([wrapped])


def scheduler(command: Command) -> list[Wrapped]:
    """The job that `at` or `batch` reads."""
    if command.stdin is None:
        return []
    return _standard_input(command)


def command_option(command: Command) -> list[Wrapped]:
    """What su and its kin run, which is mostly the text of `-c`."""
    arguments = Arguments(command.args, "-c --command --run -u -g -s --user --shell")
    code = arguments.value("-c", "--command", "--run")
    if code is not None:
        return wrap(code)
    if command.name == "runuser" and arguments.has("-u", "--user"):
        return wrap(Arguments(command.args, "-u -g --user", permute=False).operands)
    if command.name == "su":
        return _standard_input(command)
    return []


def powershell(command: Command) -> list[Wrapped]:
    """The command in `pwsh -c` or `cmd /c`, translated to bash."""
    from recipes.engines.shell.powershell import cmd, statements, translation  # they load `re`

    if command.name == "cmd":
        line = cmd.line_of(command.args)
        return [Wrapped(cmd.as_bash(line))] if line else []
    code = statements.nested_text(command.args)
    return [Wrapped(translation.as_bash(code))] if code else []


def _builtin_arguments(command: Command) -> list[str]:
    if command.args[:1] == ["--"]:
        return command.args[1:]
    return command.args


def _in_same_shell(found: list[Wrapped]) -> list[Wrapped]:
    for wrapped in found:
        wrapped.same_shell = True
    return found


def _standard_input(command: Command) -> list[Wrapped]:
    """The script that a shell reads from its standard input, as far as that is known."""
    stdin = command.stdin
    text = stdin.text if stdin else None
    if text is None:
        command.script.gaps.append(f"{command.name} runs what it reads")
        if stdin and len(stdin.commands) == 1:
            from recipes.engines.shell.wrappers.generated_code import printed_code  # loads `re`

            text = printed_code(stdin.commands[0])
    if text is None:
        return []
    wrapped = Wrapped(text)
    wrapped.keeps_stdin = False
    return [wrapped]


def _script_file(command: Command, argv: list[str]) -> list[Wrapped]:
    """The script that `argv` starts. Only one that this same text has written is read."""
    text = command.written_text(argv[0])
    if text is None:
        command.script.gaps.append(f"{command.name} runs the file {shown(argv[0])}")
        return []
    if any(argv[0] in wrapper.argv for wrapper in command.wrappers()):
        return []  # a script that starts itself
    wrapped = Wrapped(text)
    wrapped.positional = list(argv)
    return [wrapped]
