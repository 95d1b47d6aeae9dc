"""Walks one simple command: assignments, redirections, functions, substitutions, wrappers."""

from __future__ import annotations

from recipes.engines.shell import syntax
from recipes.engines.shell.arguments import words
from recipes.engines.shell.builtins import DECLARATIONS, SILENT, run_builtin
from recipes.engines.shell.command import Command, Input, Redirect, Script, join_path
from recipes.engines.shell.expansion import Expander
from recipes.engines.shell.interpreters import (
    FRAMEWORK_SCRIPTS,
    READABLE_LANGUAGES,
    inline_code,
    invocation_of,
)
from recipes.engines.shell.parser import Parser, assigned_name, parse
from recipes.engines.shell.shell_state import State
from recipes.engines.shell.syntax import LimitError, ShellError, Text
from recipes.engines.shell.unknown import is_known, placeholder, shown
from recipes.engines.shell.wrapper_names import may_wrap

TYPE_CHECKING = False
if TYPE_CHECKING:
    from recipes.engines.shell.wrappers import Inner

_STANDARD_OUTPUT = ("", "1")
_PREDICTABLE = words(
    "echo printf pwd mktemp whoami dirname basename realpath readlink which command"
)


def _may_be_told(command: Command) -> bool:
    """A quick look at whether `outputs` could know the output. It spares most lines an import."""
    if command.name in ("cat", "tee"):
        return bool(command.script.files or (command.stdin and command.stdin.text is not None))
    return command.name in (*_PREDICTABLE, *SILENT) or command.args[:1] == ["rev-parse"]


class SimpleWalker(Expander):
    def __init__(self, script: Script) -> None:
        self.script = script
        self.depth = 0
        self._calling: list[syntax.Node] = []
        self._traps: list[tuple[str, State]] = []

    def walk(self, node: syntax.Node, state: State) -> bool | None:
        """Follow a node. Gives its success, or None when that cannot be told."""
        raise NotImplementedError

    def descend(self) -> None:
        self.depth += 1
        if self.depth > syntax.MAX_NESTING:
            raise LimitError(f"it is nested more than {syntax.MAX_NESTING} deep")

    def fork(self, state: State) -> State:
        self.charge(20 + len(state.variables))
        return state.copy()

    def walk_text(self, text: str, state: State) -> bool | None:
        self.descend()
        self.charge(4 * len(text))
        outer, state.nested = state.nested, True
        status = self.walk(parse(text, self.depth), state)
        state.nested = outer
        self.depth -= 1
        return status

    def run_traps(self, state: State) -> None:
        """A trap is read last, with the variables that its shell ends with."""
        for text, owner in self._traps:
            self.walk_text(text, self.fork(owner))
        self._traps = []

    def printed(self, commands: list[Command]) -> str | None:
        if commands and not _may_be_told(commands[-1]):
            return None
        from recipes.engines.shell.outputs import printed_by

        text = printed_by(commands)
        self.charge(len(text or ""))
        return text

    def substitute(self, part: syntax.Substitution, state: State) -> str:
        inner = self.fork(state)
        sink: list[Command] = []
        inner.sink = sink
        if part.process == ">":
            inner.stdin = Input()
        if isinstance(part.body, str):
            self.walk_text(part.body, inner)
        else:
            self.descend()
            self.walk(part.body, inner)
            self.depth -= 1
        certain = all(command.branch is state.branch for command in sink)
        text = self.printed(sink) if certain else None
        if text is not None and not part.process:
            return text.rstrip("\n")
        value = self.script.output_of(sink)
        if text is not None:
            self.script.files[value] = text
        return value

    def new_command(self, argv: list[str], state: State) -> Command:
        command = Command(self.script, argv, state.cwd)
        command.place, command.via, command.stdin = state.place, state.via, state.stdin
        command.env, command.branch, command.depth = state.exported, state.branch, self.depth
        command.background, command.captured = state.background, state.sink is not None
        return command

    def add(self, command: Command) -> None:
        command.index = len(self.script.commands)
        if command.index >= syntax.MAX_COMMANDS:
            raise LimitError(f"it has more than {syntax.MAX_COMMANDS:,} commands")
        self.script.commands.append(command)

    def simple(self, node: syntax.Simple, state: State) -> bool | None:
        first = node.words[0].parts[0] if node.words and node.words[0].parts else None
        if isinstance(first, Text) and first.value in DECLARATIONS:
            argv = self._declare(node.words, state)
        else:
            argv = self.arguments(node.words, state)
        scope = self.fork(state) if argv and node.assignments else state
        assigned = dict(self._assign(word, scope) for word in node.assignments)
        command = self.new_command(argv, state)
        command.span = None if state.nested else node.span
        if assigned:
            self.charge(len(command.env))
            command.env = {**command.env, **assigned}
        self.redirect(command, node.redirections, state)
        return self.run(command, state)

    def _assign(self, word: syntax.Word, state: State) -> tuple[str, str]:
        name = assigned_name(word)
        first, *rest = word.parts
        assert isinstance(first, Text)
        target, _, start = first.value.partition("=")
        if rest and isinstance(rest[0], syntax.Array):
            value = self.arguments(rest[0].words, state)
            self.string(rest[1:], state)
        else:
            value = [self.string([Text(start, False), *rest], state)]
        if "[" in target:
            value = [placeholder(name + ":")]
        elif target.endswith("+"):
            old = self.lookup(name, state) or []
            is_array = rest and isinstance(rest[0], syntax.Array)
            value = old + value if is_array else ["".join(old[:1] + value)]
        text = " ".join(value)
        self.charge(len(text) + len(value) + len(state.exported))
        self.script.assigned.add(name)
        state.assign(name, value)
        return name, text

    def _declare(self, words: list[syntax.Word], state: State) -> list[str]:
        argv: list[str] = []
        for word in words:
            if assigned_name(word):
                argv.append("=".join(self._assign(word, state)))
                continue
            for argument in self.arguments([word], state):
                name, equals, value = argument.partition("=")
                if equals:
                    self.script.assigned.add(name)
                    state.assign(name, [value])
                argv.append(argument)
        if argv[0] == "export" or "-x" in argv:
            names = [argument.partition("=")[0] for argument in argv[1:]]
            values = {n: " ".join(state.variables[n]) for n in names if n in state.variables}
            state.exported = {**state.exported, **values}
        return argv

    def redirect(self, command: Command, nodes: list[syntax.Redirection], state: State) -> None:
        for node in nodes:
            operator = node.operator
            if operator == "<<<":
                command.stdin = Input(self.string(node.target.parts, state) + "\n")
            elif operator in ("<<", "<<-"):
                command.stdin = Input(self._heredoc(node, state))
            else:
                for target in self.arguments([node.target], state):
                    if operator in ("<&", ">&") and (target == "-" or target.rstrip("-").isdigit()):
                        continue
                    command.redirects.append(Redirect(node.descriptor, operator, target))
                    if operator == "<" and node.descriptor in ("", "0"):
                        text = self.script.files.get(command.path(target) or "")
                        command.stdin = Input(text, file=target)

    def _heredoc(self, node: syntax.Redirection, state: State) -> str:
        if any(part.quoted for part in node.target.parts):
            return node.heredoc
        self.charge(len(node.heredoc))
        outer, state.nested = state.nested, True
        text = self.string(Parser(node.heredoc, self.depth).heredoc_parts(), state)
        state.nested = outer
        return text

    def run(self, command: Command, state: State) -> bool | None:
        self.add(command)
        if command.argv and command.argv[0] in state.functions:
            return self._call(command, state)
        if not is_known(command.name):
            self.script.gaps.append(f"the program {shown(command.name)} is not known")
        files = [r for r in command.redirects if r.writes and r.descriptor in _STANDARD_OUTPUT]
        if may_wrap(command):
            from recipes.engines.shell.wrappers import unwrap

            if inners := unwrap(command):
                command.wraps = True
                statuses = [self._run_inner(inner, command, state) for inner in inners]
                if command.name not in ("find", "fd", "fdfind"):
                    return statuses[-1]
        sink = state.sink
        if sink is not None and files:
            sink = []
        if sink is not None:
            sink.append(command)
        self._follow_interpreter(command, sink)
        if files or command.name == "tee":
            self._remember_written(command, files)
        return run_builtin(command, state)

    def _follow_interpreter(self, command: Command, sink: list[Command] | None) -> None:
        """List what an interpreter starts: a framework's script, or its inline code's processes."""
        invocation = invocation_of(command)
        if invocation is None or invocation.language not in READABLE_LANGUAGES:
            return
        command.inline_code = inline_code(command, invocation)
        if invocation.script.rpartition("/")[2] in FRAMEWORK_SCRIPTS:
            start = len(self.script.commands)
            # A plain string has no span, so nobody rewrites the script's name as a program's.
            self.start_process([str(invocation.script), *invocation.args], command, ".", sink)
            self.script.commands[start].restates_via = True
        if not command.inline_code:
            return
        from recipes.engines.shell.inline.code_calls import calls_of

        for call in calls_of(command):
            for process in call.processes():
                try:
                    output = [] if process.captured else sink
                    self.start_process(process.code, command, process.cwd, output)
                except LimitError:
                    raise
                except ShellError:  # the shell would refuse it too, or it is no shell line at all
                    self.script.gaps.append(f"{command.name} runs a line that cannot be read")

    def start_process(
        self, code: str | list[str], parent: Command, cwd: str, sink: list[Command] | None
    ) -> None:
        """Walk a shell line or an argv as a child process of `parent`."""
        walker = type(self)(self.script)
        walker.depth = parent.depth
        state = walker.child_state(parent)
        state.cwd = join_path(parent.cwd, cwd)
        state.nested = True
        state.sink = sink
        if isinstance(code, str):
            walker.walk_text(code, state)
        else:
            walker.descend()
            walker.charge(10 * len(code))
            walker.run(walker.new_command(code, state), state)
        walker.run_traps(state)

    def _remember_written(self, command: Command, files: list[Redirect]) -> None:
        """So that a script which is written and then run in one go is read too."""
        targets = [(file.target, file.truncates) for file in files if file.target != "/dev/null"]
        if command.name == "tee":
            targets += [(arg, "-a" not in command.args) for arg in command.args if arg[:1] != "-"]
        text = self.printed([command]) if targets else None
        for target, truncates in targets:
            path = command.path(target) or ""
            before = self.script.files.pop(path, "")
            if path and text is not None:
                self.charge(len(before) // 16)
                self.script.files[path] = text if truncates else before + text

    def _call(self, command: Command, state: State) -> bool | None:
        body, nested = state.functions[command.argv[0]]
        command.wraps = True
        if body in self._calling:
            command.recursive = True
            return None
        self.descend()
        self._calling.append(body)
        outer = (state.positional, state.stdin, state.nested, state.exited)
        before, start = self.fork(state).variables, len(self.script.commands)
        state.nested = nested
        state.positional, state.stdin = list(command.argv), command.stdin
        self.walk(body, state)
        state.positional, state.stdin, state.nested, state.exited = outer
        for inner in self.script.commands[start:]:
            if inner.name == "local" and inner.depth == self.depth:
                for local in (argument.partition("=")[0] for argument in inner.args):
                    state.variables.pop(local, None)
                    if local in before:
                        state.variables[local] = before[local]
        self._calling.pop()
        self.depth -= 1
        return None

    def child_state(self, parent: Command) -> State:
        """The state of a new process: it has only what was exported to it."""
        self.charge(len(parent.env))
        child = State(parent.cwd)
        child.variables = {name: [value] for name, value in parent.env.items()}
        child.exported, child.place, child.stdin = parent.env, parent.place, parent.stdin
        child.via, child.branch, child.background = parent, parent.branch, parent.background
        return child

    def _run_inner(self, inner: Inner, wrapper: Command, state: State) -> bool | None:
        if inner.deferred:
            assert isinstance(inner.code, str)
            self._traps.append((inner.code, state))
            return None
        scope = state if inner.same_shell else self.child_state(wrapper)
        outer = (scope.via, scope.stdin, scope.functions)
        scope.via, scope.sink, scope.nested = wrapper, state.sink, state.nested
        scope.stdin = wrapper.stdin if inner.keeps_stdin else None
        if inner.place:
            scope.place, scope.variables, scope.exported = inner.place, {}, {}
        if not inner.same_shell:
            scope.cwd = inner.cwd or scope.cwd
            scope.positional, scope.exits_on_error = inner.positional, inner.exits_on_error
            scope.exported = {**scope.exported, **inner.env}
            scope.variables.update({name: [value] for name, value in inner.env.items()})
        self.script.assigned.update(inner.env)
        if isinstance(inner.code, str):
            start = len(self.script.commands)
            status = self.walk_text(inner.code, scope)
            if inner.restates:
                self.script.commands[start].restates_via = True
        else:
            self.descend()
            self.charge(10 * len(inner.code))
            command = self.new_command(inner.code, scope)
            command.span = wrapper.span
            scope.functions = {}  # `command git` inside a function named git is the program
            status = self.run(command, scope)
            scope.functions = outer[2]
            self.depth -= 1
        scope.via, scope.stdin = outer[:2]
        return status if inner.same_shell else None
