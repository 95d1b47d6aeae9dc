"""Lists the calls in inline code, in order, following assignments and loops on the way."""

from __future__ import annotations

from recipes.engines.shell.arguments import words
from recipes.engines.shell.command import join_path
from recipes.engines.shell.inline.tokens import GROUP, NAME, SHELL, STRING, Token, split, tokenize
from recipes.engines.shell.inline.values import UNKNOWN, Evaluator
from recipes.engines.shell.interpreters import invocation_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from recipes.engines.shell.command import Command

#: The name of the call that stands for a command in backticks.
BACKTICKS = "`"
_MAX_CHAIN = 60
_ENDS_EXPRESSION = ("or", "and", "if", "unless", "for", "foreach", "do", "as")
_WRITES = ("write_text", "write_bytes")
_WRITES_TO_ARGUMENT = ("writeFileSync", "writeFile", "writeTextFile", "file_put_contents")
_READS = ("read_text", "read_bytes", "readFileSync", "readFile", "file_get_contents")
_RUNS = words("""
    system popen execSync execFile execFileSync spawn spawnSync shell_exec passthru getoutput
    check_call check_output Popen capture2 capture3
""")
_PROCESS_MODULES = ("subprocess", "sp", "child_process", "cp")
#: They give the output to the code, unless they are told otherwise.
_CAPTURES = words("` popen shell_exec getoutput check_output capture2 capture3")


class Process:
    """A shell line or an argv that code starts. If `captured`, its output goes to the code."""

    def __init__(self, code: str | list[str], cwd: str, *, captured: bool) -> None:
        self.code = code
        self.cwd = cwd
        self.captured = captured


class CodeCall:
    """A call in inline code. `values` holds the variables and the directory of its moment."""

    def __init__(self, name: str, receiver: list[Token], group: Token, values: Evaluator) -> None:
        self.name, self.receiver, self.group = name, receiver, group
        self.values = values.snapshot()
        #: The names before it: `os` and `path` in `os.path.join()`, `fs` in `require('fs').rm()`.
        self.owners = [values.aliases.get(t.text, t.text) for t in receiver if t.kind == NAME]
        if self.owners[:1] in (["require"], ["__import__"]) and receiver[1:] and receiver[1].items:
            self.owners[0] = "".join(receiver[1].items[0].pieces).removeprefix("node:")

    @property
    def arguments(self) -> list[list[str]]:
        return self.values.arguments(self.group)

    def option(self, name: str) -> list[Token]:
        """What is given as `name=...`, `name: ...` or `{name: ...}`."""
        parts = split(self.group.items, ",")
        parts += [
            p for part in parts if part[0].is_group("{") for p in split(part[0].items, ",", ";")
        ]
        found = [p for p in parts if p[0].text == name and p[1:] and p[1].is_symbol("=", ":", "=>")]
        return found[0][2:] if found else []

    def is_set(self, name: str) -> bool:
        return [item.text.lower() for item in self.option(name)] in (["true"], ["1"])

    def paths(self, of_receiver: bool = False) -> list[str]:
        """What it acts on: its first argument, or else what it is called on."""
        arguments = [] if of_receiver else self.arguments
        paths = arguments[0] if arguments else self.values.value(self.receiver)
        moved = self.values.cwd != self.values.command.cwd
        return [join_path(self.values.cwd, path) if moved else path for path in paths]

    def opened(self) -> tuple[str, list[str]]:
        """The mode, r, w or a, and the paths, if this call opens files."""
        is_file = self.owners[-1:] in (["File"], ["IO"])
        if self.name in _WRITES:
            return "w", self.paths(of_receiver=True)
        if self.name in _WRITES_TO_ARGUMENT or (is_file and self.name == "write"):
            appends = self.option("flag") or self.option("mode") or len(self.arguments) > 2
            return "a" if appends and self.name != "writeFileSync" else "w", self.paths()
        if self.name in ("appendFileSync", "appendFile"):
            return "a", self.paths()
        if self.name in _READS or (is_file and self.name in ("read", "readlines")):
            return "r", self.paths(of_receiver=self.name.startswith("read_"))
        if self.name not in ("open", "fopen", "openSync"):
            return "", []
        arguments = self.arguments
        if self.values.language == "perl":  # the handle comes first, then `>` and the name
            text = "".join(text for argument in arguments[1:] for text in argument[:1])
            mode = "a" if text[:2] == ">>" else "w" if text[:1] == ">" else "r"
            return mode, [text.lstrip("<> ")]
        is_method = bool(self.owners) and self.values.value(self.receiver) != UNKNOWN
        modes = arguments[not is_method :] or [self.values.value(self.option("mode"))]
        mode = "".join(modes[0])[:1]
        return mode if mode in ("w", "a") else "r", self.paths(of_receiver=is_method)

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

    def processes(self) -> list[Process]:
        """What it starts: several where a loop's variable is in the line."""
        if not self.starts_process:
            return []
        folder = self.option("cwd") or self.option("chdir")
        cwd = self.values.cwd
        if folder:
            cwd = join_path(cwd, "".join(self.values.value(folder)[:1]))
        captured = self._captures_output()
        return [Process(code, cwd, captured=captured) for code in self._command_lines()]

    def _command_lines(self) -> list[str | list[str]]:
        if self.name == "kill":
            target, _, signal = "".join(item.text for item in self.group.items).partition(",")
            return [["kill", "-0" if signal == "0" else "-TERM", target]]
        arguments = self.arguments
        argv = [text for argument in arguments for text in argument]
        if not argv:
            return []
        is_list = self.group.items[0].is_group("[")
        if len(arguments) == 1 and not is_list and all(" " in text for text in argv):
            return list(argv)
        return [argv[0]] if " " in argv[0] else [argv]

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
    invocation = invocation_of(command) if command.inline_code else None
    if invocation is None:
        return []
    cache = command.script.cache
    key = ("code calls", command)
    if key not in cache:
        found = []
        for call in calls(command.inline_code, invocation.language, command, invocation.args):
            command.script.seconds_left()
            found.append(call)
        cache[key] = found
    result: list[CodeCall] = cache[key]
    return result


def calls(code: str, language: str, command: Command, argv: list[str]) -> Iterator[CodeCall]:
    filters = any(word in code for word in ("if ", "if(", "filter", "select", "grep"))
    return _walk(tokenize(code, language), Evaluator(command, language, argv, filters), True)


def _walk(items: list[Token], values: Evaluator, statements: bool) -> Iterator[CodeCall]:
    start = 0  # of the chain of names and calls that the walk is in
    if not statements:  # in `[f.unlink() for f in files]` the loop comes last
        for at, item in enumerate(items):
            if item.kind == NAME and item.text == "for":
                _bind(items, at, values, False)
    for at, item in enumerate(items):
        is_link = item.is_symbol(".", "::") or (at and items[at - 1].is_symbol(".", "::"))
        if not is_link and not (item.kind == GROUP and at and items[at - 1].kind in (NAME, GROUP)):
            start = at
        if item.kind == GROUP:
            yield from _walk(item.items, values, item.text == "{")
        elif item.kind == SHELL or (item.kind == STRING and at and items[at - 1].text == "$"):
            yield CodeCall(BACKTICKS, [], _group([Token(STRING, "", item.pieces)]), values)
        elif item.kind == NAME:
            _bind(items, at, values, statements)
            receiver = items[max(start, at - _MAX_CHAIN) : max(start, at - 1)]
            group = _arguments_after(items, at, values.language)
            if group is None or (at and items[at - 1].text in ("def", "function", "sub")):
                continue
            name = item.text if receiver else values.aliases.get(item.text, item.text)
            call = CodeCall(name, receiver, group, values)
            if call.name == "chdir":
                values.cwd = join_path(values.cwd, "".join(call.paths()[:1]))
            elif call.name in ("forEach", "each", "map"):
                _bind_parameter(call, items[at + 1 : at + 4], values)
            yield call


def _group(items: list[Token]) -> Token:
    group = Token(GROUP, "(")
    group.items = items
    return group


def _arguments_after(items: list[Token], at: int, language: str) -> Token | None:
    if at + 1 < len(items) and items[at + 1].is_group("("):
        return items[at + 1]
    return _group(_expression(items, at + 1)) if language in ("ruby", "perl") else None


def _expression(items: list[Token], start: int, *ends: str) -> list[Token]:
    found = []
    for item in items[start : start + _MAX_CHAIN]:
        if item.is_symbol(";", "|", *ends) or (item.kind == NAME and item.text in _ENDS_EXPRESSION):
            break
        found.append(item)
    return found


def _bind(items: list[Token], at: int, values: Evaluator, statements: bool) -> None:
    """Note what a name at `at`, or the loop or `with` that begins there, is set to."""
    name, following = items[at].text, items[at + 1 : at + 3]
    if statements and following and following[0].is_symbol("="):
        source = _expression(items, at + 2, ",")
        values.variables[name] = values.value(source)
        if len(source) == 2 and source[0].text == "require" and source[1].items:
            values.aliases[name] = "".join(source[1].items[0].pieces).removeprefix("node:")
            values.variables[name] = None
    elif name in ("in", "of") and at and items[at - 1].kind == NAME:
        if any(item.text in ("for", "const", "let", "var") for item in items[max(at - 2, 0) : at]):
            values.variables[items[at - 1].text] = values.value(_expression(items, at + 1, ":"))
        elif at > 5 and items[at - 6].text == "for" and not values.filters:
            # `for folder, folders, files in os.walk(top)`: the first round stands for all.
            tops = values.value(_expression(items, at + 1, ":"))
            values.variables[items[at - 5].text] = tops
            values.variables[items[at - 1].text] = values.names_in(tops)
    elif name == "for" and len(following) == 2 and following[1].text == "in":
        _bind(items, at + 2, values, statements)
    elif name == "as" and at and following and items[at - 1].kind == NAME:
        values.aliases[following[0].text] = items[at - 1].text
    elif name == "with":
        subject = _expression(items, at + 1, ":")
        target = items[at + len(subject) + 1 : at + len(subject) + 3]
        if len(target) == 2 and target[0].text == "as":
            values.variables[target[1].text] = values.value(subject)


def _bind_parameter(call: CodeCall, following: list[Token], values: Evaluator) -> None:
    """`paths.forEach(p => ...)` and `paths.each { |p| ... }`."""
    while following and following[0].kind == GROUP:
        following = following[0].items
    names = [item.text for item in following[:3] if item.kind == NAME and item.text != "do"]
    if names:
        values.variables[names[0]] = values.value(call.receiver)
