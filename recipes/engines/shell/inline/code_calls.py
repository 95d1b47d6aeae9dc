"""The calls in inline code, with the files that they open and the processes that they start."""

from __future__ import annotations

from recipes.engines.shell.arguments import words
from recipes.engines.shell.command import join_path
from recipes.engines.shell.inline.scanner import BACKTICKS, CallSite, call_sites, required_module
from recipes.engines.shell.inline.tokens import (
    NAME,
    Token,
    is_keyword_argument,
    joined_text,
    split,
    tokenize,
)
from recipes.engines.shell.inline.values import UNKNOWN, Evaluator, first_text, flatten
from recipes.engines.shell.interpreters import invocation_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from recipes.engines.shell.command import Command

#: These open a database.
CONNECTS = ("connect", "Database", "DatabaseSync", "create_engine", "getSiblingDB")
_CONDITIONS = ("if ", "if(", "filter", "select", "grep")
#: function -> mode, for those that open the path that they are called on
_OPEN_RECEIVER = {"write_text": "w", "write_bytes": "w", "read_text": "r", "read_bytes": "r"}
# These open the path in their first argument.
_WRITES = ("writeFileSync", "writeFile", "writeTextFile", "file_put_contents")
_APPENDS = ("appendFileSync", "appendFile")
_READS = ("readFileSync", "readFile", "file_get_contents")
_RUNS = words("""
    system popen execSync execFile execFileSync spawn spawnSync shell_exec passthru getoutput
    check_call check_output Popen capture2 capture3
""")
_PROCESS_MODULES = ("subprocess", "sp", "child_process", "cp")
#: They give the output to the code.
_CAPTURES = (BACKTICKS, "popen", "shell_exec", "getoutput", "check_output", "capture2", "capture3")


class ChildProcess:
    """A shell line or an argv that code starts. If `captured`, its output goes to the code."""

    def __init__(self, code: str | list[str], cwd: str, *, captured: bool) -> None:
        self.code = code
        self.cwd = cwd
        self.captured = captured


class CodeCall:
    """A call in inline code. `values` holds the variables and the directory of its moment."""

    def __init__(self, site: CallSite, values: Evaluator) -> None:
        self.name = site.name
        #: The tokens of what it is called on, and the brackets with its arguments.
        self.receiver = site.receiver
        self.group = site.group
        self.values = values.snapshot()
        #: The names before it: `os` and `path` in `os.path.join()`, `fs` in `require('fs').rm()`.
        self.owners = _owners(site.receiver, values.aliases)

    @property
    def arguments(self) -> list[list[str]]:
        """The value of each positional argument."""
        return self.values.arguments(self.group)

    def option(self, name: str) -> list[Token]:
        """What is given as `name=...`, `name: ...` or `{name: ...}`."""
        arguments = split(self.group.items, ",")
        fields = []
        for argument in arguments:
            if argument[0].is_group("{"):
                fields += split(argument[0].items, ",", ";")
        for tokens in arguments + fields:
            if tokens[0].text == name and is_keyword_argument(tokens):
                return tokens[2:]
        return []

    def is_set(self, name: str) -> bool:
        """Whether the option of this name is given as true."""
        return [item.text.lower() for item in self.option(name)] in (["true"], ["1"])

    def paths(self, *, of_receiver: bool = False) -> list[str]:
        """What it acts on: its first argument, or else what it is called on."""
        if not of_receiver and (arguments := self.arguments):
            paths = arguments[0]
        else:
            paths = self.values.value(self.receiver)
        if self.values.cwd == self.values.command.cwd:
            return list(paths)
        return [join_path(self.values.cwd, path) for path in paths]

    def opened(self) -> tuple[str, list[str]]:
        """The mode, r, w or a, and the paths, if this call opens files."""
        name = self.name
        of_file_class = self.owners[-1:] in (["File"], ["IO"])
        if name in _OPEN_RECEIVER:
            return _OPEN_RECEIVER[name], self.paths(of_receiver=True)
        if name in _WRITES or (of_file_class and name == "write"):
            return self._write_mode(), self.paths()
        if name in _APPENDS:
            return "a", self.paths()
        if name in _READS or (of_file_class and name in ("read", "readlines")):
            return "r", self.paths()
        if name not in ("open", "fopen", "openSync"):
            return "", []
        if self.values.language == "perl":
            return self._perl_open()
        return self._open()

    def _write_mode(self) -> str:
        """A function that writes a whole file is taken to append when it is given flags."""
        has_flags = self.option("flag") or self.option("mode") or len(self.arguments) > 2
        if has_flags and self.name != "writeFileSync":
            return "a"
        return "w"

    def _open(self) -> tuple[str, list[str]]:
        """Read `open(path, mode)` or `path.open(mode)`."""
        is_method = bool(self.owners) and self.values.value(self.receiver) != UNKNOWN
        after_path = self.arguments
        if not is_method:
            after_path = after_path[1:]
        given = after_path[0] if after_path else self.values.value(self.option("mode"))
        mode = first_text(given)[:1]
        if mode not in ("w", "a"):
            mode = "r"
        return mode, self.paths(of_receiver=is_method)

    def _perl_open(self) -> tuple[str, list[str]]:
        """Read `open(handle, ">name")` or `open(handle, ">", name)`."""
        text = "".join(map(first_text, self.arguments[1:]))
        paths = [text.lstrip("<> ")]
        if text.startswith(">>"):
            return "a", paths
        if text.startswith(">"):
            return "w", paths
        return "r", paths

    @property
    def starts_process(self) -> bool:
        """Whether the script lists this call as commands. A signal counts, as `kill`."""
        if self.name == "kill":
            return self.owners in (["os"], ["process"])
        if self.name == "exec" and self.values.language == "python":
            return False
        if self.name in ("run", "call", "exec"):
            return not self.owners or self.owners[-1] in _PROCESS_MODULES
        return self.name == BACKTICKS or self.name in _RUNS

    def processes(self) -> list[ChildProcess]:
        """What it starts: several where a loop's variable is in the line."""
        if not self.starts_process:
            return []
        cwd = self.values.cwd
        if folder := self.option("cwd") or self.option("chdir"):
            cwd = join_path(cwd, first_text(self.values.value(folder)))
        captured = self._captures_output()
        return [ChildProcess(code, cwd, captured=captured) for code in self._command_lines()]

    def _command_lines(self) -> list[str | list[str]]:
        if self.name == "kill":
            target, _, signal = joined_text(self.group.items).partition(",")
            option = "-0" if signal == "0" else "-TERM"
            return [["kill", option, target]]
        arguments = self.arguments
        texts = flatten(arguments)
        if not texts:
            return []
        is_list = self.group.items[0].is_group("[")
        if len(arguments) == 1 and not is_list and all(" " in text for text in texts):
            return list(texts)  # each is a line
        if " " in texts[0]:
            return [texts[0]]
        return [texts]  # together they are an argv

    def _captures_output(self) -> bool:
        if self.values.language == "javascript":
            return not any("inherit" in item.pieces for item in self.option("stdio"))
        if self.name in _CAPTURES or self.is_set("capture_output"):
            return True
        if self.name == "exec":
            return self.values.language == "php"
        return any(item.text in ("PIPE", "DEVNULL") for item in self.option("stdout"))


def calls_of(command: Command) -> list[CodeCall]:
    """The calls in `command.inline_code`, in order. The code is read once for each command."""
    if not command.inline_code:
        return []
    script = command.script
    key = ("code calls", command)
    if key not in script.cache:
        invocation = invocation_of(command)
        assert invocation is not None
        found = calls(command.inline_code, invocation.language, command, invocation.args)
        script.cache[key] = list(found)
    result: list[CodeCall] = script.cache[key]
    return result


def set_calls(command: Command, found: list[CodeCall]) -> None:
    """Give a statement of a file its calls, whose values come from the statements before it."""
    command.script.cache["code calls", command] = found


def calls(code: str, language: str, command: Command, argv: list[str]) -> Iterator[CodeCall]:
    """The calls in any code that `command` runs with the arguments `argv`, in order."""
    filters = any(word in code for word in _CONDITIONS)
    values = Evaluator(command, language, argv, filters=filters)
    for site in call_sites(tokenize(code, language), values, statements=True):
        call = CodeCall(site, values)
        if call.name == "chdir":
            values.cwd = join_path(values.cwd, first_text(call.paths()))
        yield call


def _owners(receiver: list[Token], aliases: dict[str, str]) -> list[str]:
    owners = [aliases.get(item.text, item.text) for item in receiver if item.kind == NAME]
    is_import = owners[:1] in (["require"], ["__import__"])
    if is_import and len(receiver) > 1 and receiver[1].items:
        owners[0] = required_module(receiver[1])
    return owners
