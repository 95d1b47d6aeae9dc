"""Finds the command inside a wrapper: sudo, env, xargs, `sh -c`, package runners and their kin."""

from __future__ import annotations

import os

from common.repository import find_root
from recipes.engines.shell.arguments import Arguments, words
from recipes.engines.shell.command import Command, Place, join_path
from recipes.engines.shell.git_call import GitCall
from recipes.engines.shell.parser import parse
from recipes.engines.shell.syntax import ShellError
from recipes.engines.shell.unknown import CLOSE, OPEN, is_known, labels, placeholder, shown
from recipes.engines.shell.wrapper_names import AWKS, REMOTES, SHELLS, SUBCOMMANDS


class Inner:
    """Something that a wrapper runs: shell text or an argv, and how its surroundings differ."""

    cwd = ""
    place: Place | None = None
    positional: list[str] | None = None
    keeps_stdin = True
    same_shell = False
    exits_on_error = False
    #: A trap, which runs later.
    deferred = False
    #: It is the wrapper in other words. See `Command.restates_via`.
    restates = False

    def __init__(self, code: str | list[str]) -> None:
        self.code = code
        self.env: dict[str, str] = {}


_UV = (
    "--with --with-requirements --with-editable --python -p --project --directory --package"
    " --extra --group --only-group --env-file --from --index --index-url --spec"
)
#: program -> (its options that take a value, operands of its own before the command)
_PREFIXES = {
    "sudo": ("-u -g -h -p -C -D -R -T -U -r -t --user --group --host --prompt --chdir", 0),
    "doas": ("-u -C", 0),
    "pkexec": ("--user", 0),
    "run0": ("-u -g -D --user --group --chdir", 0),
    "gosu": ("", 1),
    "env": ("-u -C -S -P --unset --chdir --split-string", 0),
    "exec": ("-a", 0),
    "time": ("-f -o --format --output", 0),
    "timeout": ("-s -k --signal --kill-after", 1),
    "nice": ("-n --adjustment", 0),
    "ionice": ("-c -n -p --class --classdata", 0),
    "chrt": ("", 1),
    "taskset": ("", 1),
    "stdbuf": ("-i -o -e", 0),
    "caffeinate": ("-t -w", 0),
    "flock": ("-w -E --timeout --conflict-exit-code", 1),
    "strace": ("-o -e -p -s -u -E -P", 0),
    "ltrace": ("-o -e -p -s -u", 0),
    "xvfb-run": ("-n -s -f -e -p -w --server-args --server-num", 0),
    "sshpass": ("-p -f -d -P", 0),
    "systemd-run": ("-u -p -E --unit --property --uid --gid --setenv", 0),
    "screen": ("-S -c -e -h -p -t -T -Logfile", 0),
    "unshare": ("-S -G -w --setuid --setgid --wd", 0),
    "proxychains": ("-f", 0),
    "proxychains4": ("-f", 0),
    "fnm": ("--using", 0),
    "volta": ("--node --npm --yarn --env", 0),
    "dotenv": ("-e -f -v -c --file", 0),
    "npx": ("-p -c -w --package --call --workspace", 0),
    "npm": ("-p -c -w --package --call --workspace --prefix", 0),
    "pnpm": ("-C -F --dir --filter --package", 0),
    "yarn": ("-p --cwd --package", 0),
    "bun": ("-p --cwd --filter --package", 0),
    "bunx": ("-p --package", 0),
    "uv": (_UV, 0),
    "uvx": (_UV, 0),
    "pipx": (_UV, 0),
    "poetry": ("-C -P --directory --project", 0),
    "pdm": ("-p --project --venv", 0),
    "hatch": ("-e --env", 0),
    "pixi": ("-e --environment --manifest-path", 0),
    "conda": ("-n -p --name --prefix --cwd", 0),
    "mamba": ("-n -p --name --prefix --cwd", 0),
    "micromamba": ("-n -p --name --prefix --cwd", 0),
    "direnv": ("", 1),
    "aws-vault": ("-d --duration --region", 1),
    "railway": ("-s -e --service --environment", 0),
}
_CHANGES_DIRECTORY = {"sudo": "-D", "run0": "-D", "env": "-C", "pnpm": "-C"}
_PACKAGE_RUNNERS = ("npx", "pnpx", "bunx", "uvx", "npm", "pnpm", "yarn", "bun", "pipx", "uv")
_AFTER_DASHES = ("mise", "doppler", "op", "infisical", "dotenvx", "aws-vault", "dotenv")
# `pnpm prisma ...` runs a binary, but these are the package manager's own.
_OWN_COMMANDS = frozenset(words("""
    add audit bin build cache config create dedupe deploy dev env fetch help import info init
    install i link lint list ls login logout npm outdated owner pack patch prune publish rebuild
    remove rm root run set setup start store tag test t uninstall unlink unpublish up update upgrade
    version view why workspace workspaces deprecate dist-tag global
"""))


def unwrap(command: Command) -> list[Inner]:
    name = command.name
    if name in SHELLS:
        return _shell(command)
    if name in REMOTES:
        from recipes.engines.shell.remote import unwrap_remote

        return unwrap_remote(command)
    if name in ("xargs", "parallel", "find", "fd", "fdfind"):
        from recipes.engines.shell.repeaters import unwrap_repeater

        return unwrap_repeater(command)
    if name in ("eval", "source", ".", "trap"):
        return _in_this_shell(command)
    if name in ("at", "batch"):
        return _from_stdin(command) if command.stdin else []
    if name in AWKS:
        from recipes.engines.shell.generated import awk_system_calls

        return [Inner(text) for text in awk_system_calls(command)]
    if name in ("pwsh", "powershell", "cmd"):
        return _powershell(command)
    if name in ("git", "hub") and (call := GitCall(command)).may_be_alias():
        return _git_alias(call)
    if name == "git":
        return _git(command)
    if name in ("hyperfine", "concurrently"):
        arguments = Arguments(command.args, "-p -c -s -w -r -n --prepare --cleanup --setup")
        extra = arguments.values("-p", "--prepare", "--cleanup", "--setup")
        return [Inner(text) for text in extra * (name == "hyperfine") + arguments.operands]
    if name in ("su", "sg", "runuser", "script", "nix-shell", "watch", "tmux", "nix"):
        return _command_in_option(command)
    if name.startswith("python"):
        arguments = Arguments(command.args, "-W -X -c", permute=False)
        at = command.args.index("-m")
        is_own = not arguments.has("-c") and len(command.args) - len(arguments.operands) > at
        return [Inner(command.args[at + 1 :])] if is_own and command.args[at + 1 :] else []
    if name.startswith(OPEN):
        # As in `$SUDO rm ...`: a variable that nothing has set may well be empty.
        is_bare = name.endswith(CLOSE) and ":" not in labels(name)[-1] and command.args
        return [Inner(command.args)] if is_bare and command.args[0][:1] != "-" else []
    written = command.script.files.get(command.path(command.argv[0]) or "")
    if written is not None and "/" in command.argv[0]:
        interpreter = written.partition("\n")[0].replace("/", " ").split()
        if not written.startswith("#!") or SHELLS.intersection(interpreter):
            return _script_file(command, command.argv)
        return []
    return _prefix(command)


def _prefix(command: Command) -> list[Inner]:
    name = command.name
    valued, own_operands = _PREFIXES.get(name, ("", 0))
    arguments = Arguments(command.args, valued, permute=False)
    options, argv = arguments.options, arguments.operands
    verbs = SUBCOMMANDS.get(name) or (("exec", "dlx") if name in ("pnpm", "yarn") else ())
    if name == "screen" and arguments.has("-X", "-r", "-x"):
        return []
    if name == "uv" and argv[:1] == ["tool"]:
        argv = argv[1:]
    if name == "yarn" and argv[:1] == ["workspace"]:
        argv = argv[2:]
    if argv and (argv[0] in verbs or (name == "dotenv" and argv[0] == "run")):
        arguments = Arguments(argv[1:], valued, permute=False)
        arguments.options += options
        argv = arguments.operands
    elif name in SUBCOMMANDS or (verbs and (not argv or argv[0] in _OWN_COMMANDS)):
        return []
    argv = argv[own_operands:]
    if name in _AFTER_DASHES and "--" in command.args:
        argv = command.args[command.args.index("--") + 1 :]
    if name == "npm" and argv[1:2] == ["--"]:
        del argv[1]
    if arguments.has("--help", "--version") or (name == "command" and arguments.has("-v", "-V")):
        return []
    if name == "sudo" and arguments.has("-l", "-e", "-v", "--list", "--edit"):
        return []
    inner = Inner(argv[1:] if argv[:1] == ["-"] else argv)
    inner.same_shell = name in ("command", "builtin", "noglob", "nocorrect")
    directory = arguments.value("--chdir", "--cwd", "--dir", _CHANGES_DIRECTORY.get(name, ""))
    directory = directory or arguments.value("--directory")
    inner.cwd = join_path(command.cwd, directory) if directory else ""
    take_assignments(inner)
    if name == "flock" and argv[:1] in (["-c"], ["--command"]):
        inner.code = " ".join(argv[1:2])
    elif name in ("npx", "npm") and arguments.has("-c", "--call"):
        inner.code = arguments.value("-c", "--call") or ""
    elif name == "env" and (split := arguments.value("-S", "--split-string")):
        inner.code = " ".join([split, *map(quote, argv)])
    elif name == "sudo" and not argv and arguments.has("-s", "-i", "--shell", "--login"):
        inner.code = ["sh"]
    elif name in _PACKAGE_RUNNERS and argv and "@" in argv[0][1:]:
        inner.code = [argv[0][0] + argv[0][1:].partition("@")[0], *argv[1:]]
    return [inner] if inner.code else []


def take_assignments(inner: Inner) -> None:
    """Move leading `NAME=value` words into the environment."""
    for position, word in enumerate(inner.code):
        name, equals, value = word.partition("=")
        if not equals or not name.isidentifier():
            inner.code = inner.code[position:]
            return
        inner.env[name] = value
    inner.code = []


def quote(word: str) -> str:
    return "'" + word.replace("'", "'\\''") + "'"


def _shell(command: Command) -> list[Inner]:
    args = ["-" + arg[1:] if arg in ("+o", "+O", "+e", "+x") else arg for arg in command.args]
    arguments = Arguments(args, "-o -O --rcfile --init-file", permute=False)
    operands = arguments.operands[1:] if arguments.operands[:1] == ["-"] else arguments.operands
    if arguments.has("-n", "--version", "--help"):
        return []
    if arguments.has("-c"):
        inners = [Inner(text) for text in operands[:1]]
        for inner in inners:
            inner.positional = operands[1:] or [command.name]
    elif operands and not arguments.has("-s") and operands[0] != "/dev/stdin":
        inners = _script_file(command, operands)
    else:
        inners = _from_stdin(command)
        for inner in inners:
            inner.positional = [command.name, *operands]
    for inner in inners:
        inner.exits_on_error = arguments.has("-e")
    return inners


def _from_stdin(command: Command) -> list[Inner]:
    stdin = command.stdin
    text = stdin.text if stdin else None
    if text is None:
        command.script.gaps.append(f"{command.name} runs what it reads")
        if stdin and len(stdin.commands) == 1:
            from recipes.engines.shell.generated import printed_code

            text = printed_code(stdin.commands[0])
    if text is None:
        return []
    inner = Inner(text)
    inner.keeps_stdin = False
    return [inner]


def _script_file(command: Command, argv: list[str]) -> list[Inner]:
    """Only a script that this same text has written is read."""
    text = command.script.files.get(command.path(argv[0]) or "")
    if text is None:
        command.script.gaps.append(f"{command.name} runs the file {shown(argv[0])}")
        return []
    if any(argv[0] in wrapper.argv for wrapper in command.wrappers()):
        return []  # a script that starts itself
    inner = Inner(text)
    inner.positional = list(argv)
    return [inner]


def _in_this_shell(command: Command) -> list[Inner]:
    args = command.args[1:] if command.args[:1] == ["--"] else command.args
    if not args:
        return []
    if command.name == "eval":
        inners = [Inner(" ".join(args))]
    elif command.name == "trap":
        inners = [Inner(args[0])] if len(args) > 1 and args[0][:1] != "-" else []
    else:
        inners = _from_stdin(command) if args[0] == "/dev/stdin" else _script_file(command, args)
    for inner in inners:
        inner.same_shell, inner.deferred = True, command.name == "trap"
    return inners


def _command_in_option(command: Command) -> list[Inner]:
    name, args = command.name, command.args
    code: str | list[str] | None = None
    if name == "watch":
        arguments = Arguments(args, "-n --interval", permute=False)
        code = arguments.operands if arguments.has("-x") else " ".join(arguments.operands)
    elif name == "nix":
        marks = [at for at, arg in enumerate(args) if arg in ("-c", "--command")]
        code = args[marks[0] + 1 :] if marks else None
    elif name == "tmux":
        operands = Arguments(args, "-s -n -t -c -e -x -y -L -S -f -F").operands
        starts = ("new", "new-session", "new-window", "neww", "split-window", "splitw")
        if len(operands) == 2 and operands[0] in starts:
            code = operands[1]
        elif operands[:1] in (["send-keys"], ["send"]) and operands[-1] in ("Enter", "C-m"):
            code = _typed("".join(operands[1:-1]))
    else:
        arguments = Arguments(args, "-c --command --run -u -g -s --user --shell")
        code = arguments.value("-c", "--command", "--run")
        if code is None and name == "runuser" and arguments.has("-u", "--user"):
            code = Arguments(args, "-u -g --user", permute=False).operands
        elif code is None and name == "su":
            return _from_stdin(command)
    return [Inner(code)] if code else []


def _typed(keys: str) -> str:
    """Keys may be meant for any program, so what is not shell is left alone."""
    try:
        parse(keys)
    except ShellError:
        return ""
    return keys


def _powershell(command: Command) -> list[Inner]:
    from recipes.engines.shell.powershell.cmdlets import nested_text
    from recipes.engines.shell.powershell.translation import as_bash

    code = nested_text(command.args)
    return [Inner(as_bash(code))] if code else []


def _git_alias(call: GitCall) -> list[Inner]:
    key = f"alias.{call.subcommand}"
    root = None
    if call.directory and is_known(call.directory) and os.path.isdir(call.directory):
        root = find_root(call.directory)
    text = call.config.get(key)
    if text is None and root:
        text = _git_setting(key, root, call.command)
    if not text:
        return []
    args = " ".join(map(quote, call.args))
    if text.startswith("!"):
        inner = Inner(f"{text[1:]} {args}")
        inner.cwd = join_path("/", root) if root and not call.command.place else call.cwd
    else:
        inner = Inner(f"git {text} {args}")
        inner.cwd = call.cwd
        inner.restates = True
    return [inner]


def _git_setting(key: str, root: str, command: Command) -> str:
    from common.git import GitError, git

    script = command.script
    cache_key = ("git setting", (root, key))
    if cache_key not in script.cache:
        # Half of what is left, so that the rest of the text is still read if git hangs.
        seconds = round(script.seconds_left() / 2, 1)
        try:
            # Reading a setting runs no filter, so there is none to switch off.
            output = git(root, "config", "--get", key, trusted=True, timeout=seconds, ok=(0, 1))
            script.cache[cache_key] = os.fsdecode(output).strip("\n")
        except GitError as error:
            script.cache[cache_key] = error
    answer: str | GitError = script.cache[cache_key]
    if isinstance(answer, GitError):
        command.lookup_error = answer
        script.gaps.append(f"git could not be asked for {key}")
        return ""
    return answer


def _git(command: Command) -> list[Inner]:
    arguments = Arguments(command.args, "-C -c", permute=False)
    operands = arguments.operands
    if operands[:2] == ["bisect", "run"] and operands[2:]:
        return [Inner(operands[2:])]
    if operands[:1] == ["rebase"]:
        return [Inner(text) for text in Arguments(operands, "-x --exec").values("-x", "--exec")]
    if operands[:1] != ["submodule"] or "foreach" not in operands:
        return []
    code = " ".join(Arguments(operands[operands.index("foreach") + 1 :], permute=False).operands)
    directory = join_path(command.cwd, arguments.value("-C") or ".")
    inners = []
    for folder in _submodules(directory, command):
        inners.append(Inner(code))
        inners[-1].cwd = folder
    return inners


def _submodules(directory: str, command: Command) -> list[str]:
    if command.place or not is_known(directory):
        return [join_path(directory, placeholder("SUBMODULE:"))]
    root = find_root(directory) or directory
    if not os.path.isfile(root + "/.gitmodules"):
        return []
    with open(root + "/.gitmodules", "rb") as file:
        settings = [os.fsdecode(line).partition("=") for line in file]
    paths = [value.strip().strip('"') for key, _, value in settings if key.strip() == "path"]
    return [join_path(root, path) for path in paths]
