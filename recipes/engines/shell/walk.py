"""Follows a syntax tree as the shell would, and lists the commands that it could run.

Every branch is read, even one that is known not to be taken. What is known about success
only decides which directory and variables hold afterwards.
"""

from __future__ import annotations

import os

from recipes.engines.shell import syntax
from recipes.engines.shell.builtins import run_builtin
from recipes.engines.shell.command import Branch, Command, Input, Script, join_path
from recipes.engines.shell.lexer import is_name
from recipes.engines.shell.parser import parse
from recipes.engines.shell.shell_state import State
from recipes.engines.shell.simple import SimpleWalker
from recipes.engines.shell.unknown import is_known, placeholder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_MAX_UNROLLED = 32
_UNROLL_UNTIL = 1000
_TESTS = ("test", "[", "grep", "diff", "cmp", "which", "command", "false")


def read_script(
    text: str,
    cwd: str,
    environment: dict[str, str] | None = None,
    seconds: float = syntax.MAX_SECONDS,
    *,
    powershell: bool = False,
) -> Script:
    """The commands that `text` could run, started in `cwd`. Raises ShellError."""
    if powershell:
        from recipes.engines.shell.powershell.translation import as_bash

        text = as_bash(text)
    environment = dict(os.environ if environment is None else environment)
    if not environment.get("HOME") and (home := os.path.expanduser("~")) != "~":
        environment["HOME"] = home
    walker = Walker(Script(environment, seconds))
    state = State(join_path("/", cwd))
    # JSON can hold a NUL or half a surrogate pair, which no argument can.
    walker.walk(parse(text.replace("\0", "").encode(errors="replace").decode()), state)
    walker.run_traps(state)
    return walker.script


def read_once(text: str, cwd: str, shared: dict[str, Any], *, powershell: bool = False) -> Script:
    """`read_script` for a hook: all its recipes get one reading, through `context.shared`."""
    scripts: dict[tuple[str, str, bool], Script] = shared.setdefault("shell.scripts", {})
    key = (text, cwd, powershell)
    if key not in scripts:
        scripts[key] = read_script(text, cwd, powershell=powershell)
    return scripts[key]


def read_nested(code: str | list[str], parent: Command, cwd: str | None = None) -> list[Command]:
    """The commands of a shell line or an argv that `parent` starts. They join its script."""
    start = len(parent.script.commands)
    Walker(parent.script).start_process(code, parent, cwd or ".", None)
    return parent.script.commands[start:]


def _is_test(command: Command) -> bool:
    compares = command.argv[:2] in (["git", "diff"], ["git", "diff-index"])
    return command.name in _TESTS or (compares and "--quiet" in command.args)


class Walker(SimpleWalker):
    def walk(self, node: syntax.Node, state: State) -> bool | None:
        if isinstance(node, syntax.Simple):
            return self.simple(node, state)
        if isinstance(node, syntax.Sequence):
            status = None
            for item in node.items:
                status = self.walk(item, state)
                if status is False and state.exits_on_error:
                    state.stop()
            return status
        if isinstance(node, syntax.AndOr):
            return self._and_or(node, state)
        if isinstance(node, syntax.Pipeline):
            return self._pipeline(node, state)
        if isinstance(node, syntax.Redirected):
            return self._redirected(node, state)
        self.charge(50)
        if isinstance(node, syntax.Subshell):
            inner = self.fork(state)
            if node.background:
                inner.background, inner.branch = True, Branch(state.branch)
            self.walk(node.body, inner)
        elif isinstance(node, syntax.If):
            self._if(node, state)
        elif isinstance(node, syntax.While):
            self.walk(node.condition, state)
            self._alternatives([node.body], state)
        elif isinstance(node, syntax.For):
            self._for(node, state)
        elif isinstance(node, syntax.Case):
            self._read_words(node.words, state)
            self._alternatives(node.bodies, state)
        elif isinstance(node, syntax.Test):
            args = self._read_words(node.words, state)
            return run_builtin(self.new_command(["test", *args], state), state)
        elif isinstance(node, syntax.Function):
            self.charge(len(state.functions))
            state.functions = {**state.functions, node.name: (node.body, state.nested)}
            self.script.gaps.append(f"it defines the function {node.name}")
        return None

    def _read_words(self, words: list[syntax.Word], state: State) -> list[str]:
        return [self.string(word.parts, state) for word in words]

    def _either(self, name: str, first: list[str], second: list[str]) -> str | None:
        """A placeholder that stands for both values of a variable, when they are plain."""
        if len(first) != 1 or len(second) != 1:
            return None
        return self._any_of(name, first + second) if is_known(first[0] + second[0]) else None

    def _any_of(self, name: str, values: list[str]) -> str:
        label = f"{name if is_name(name) else 'ITEM'}:of{len(self.script.origins)}"
        self.script.origins[label] = [Command(self.script, ["printf", "%s\\n", *values], "/")]
        return placeholder(label)

    def _branch(self, state: State, failed: range = range(0)) -> State:
        inner = self.fork(state)
        inner.branch = Branch(state.branch, failed)
        inner.exited = False
        return inner

    def _dead_branch(self, node: syntax.Node, state: State) -> State:
        inner = self._branch(state)
        assert inner.branch is not None
        inner.branch.ruled_out |= not state.failed_cd
        inner.cwd = state.failed_cd or state.cwd
        inner.sink = None if state.sink is None else []
        self.walk(node, inner)
        return inner

    def _alternatives(self, bodies: list[syntax.Node], state: State) -> None:
        outcomes = [self._branch(state) for _ in bodies]
        for body, inner in zip(bodies, outcomes):
            self.walk(body, inner)
        state.merge([*outcomes, self.fork(state)], self._either)

    def _and_or(self, node: syntax.AndOr, state: State) -> bool | None:
        commands, outer = self.script.commands, state.branch
        start = len(commands)
        status = self.walk(node.first, state)
        dead: State | None = None
        before: syntax.Node | None = node.first
        for operator, item in node.rest:
            if status is (operator == "||"):
                dead = self._dead_branch(item, dead or state)
                dead.failed_cd = ""
            elif operator == "&&" or status is False:
                # Steps are taken to succeed; what follows a test may not run at all.
                if status is None and (len(commands) == start or _is_test(commands[-1])):
                    state.branch = Branch(state.branch)
                    state.branch.passed = self._sole_command(before)
                exited, certain = state.exited, status is not None
                result = self.walk(item, state)
                state.exited = state.exited if certain else exited
                status = result if certain or result is False else None
                dead = None
            else:
                state.branch = outer  # any step so far may be the one that failed
                inner = self._branch(state, range(start, len(commands)))
                self.walk(item, inner)
                state.merge([self.fork(state), inner], self._either)
            before = item if operator == "&&" else None
        state.branch = outer
        # `set -e` ignores a failure inside such a list.
        return status or None

    def _sole_command(self, node: syntax.Node | None) -> Command | None:
        """The command just read, if the node's success is that command's."""
        if isinstance(node, syntax.Sequence):
            return self._sole_command(node.items[-1] if node.items else None)
        return self.script.commands[-1] if isinstance(node, syntax.Simple) else None

    def _pipeline(self, node: syntax.Pipeline, state: State) -> bool | None:
        if len(node.stages) == 1:
            status = self.walk(node.stages[0], state)
            return None if status is None else not status
        stdin = state.stdin
        for stage in node.stages:
            inner = self.fork(state)
            inner.stdin = stdin
            if stage is node.stages[-1]:
                self.walk(stage, inner)
            else:
                inner.sink = []
                self.walk(stage, inner)
                stdin = Input(self.printed(inner.sink), commands=inner.sink)
        return None

    def _redirected(self, node: syntax.Redirected, state: State) -> bool | None:
        holder = self.new_command([], state)
        self.redirect(holder, node.redirections, state)
        self.add(holder)
        outer, state.stdin = state.stdin, holder.stdin
        status = self.walk(node.body, state)
        state.stdin = outer
        return status

    def _if(self, node: syntax.If, state: State) -> None:
        outcomes = []
        decided = False
        failed = range(0)
        for condition, body in node.arms:
            start = len(self.script.commands)
            status = self.walk(condition, state)
            failed = range(start, len(self.script.commands))
            if decided or status is False:
                self._dead_branch(body, state)
                continue
            negated = isinstance(condition, syntax.Sequence) and any(
                isinstance(item, syntax.Pipeline) and item.negated for item in condition.items
            )
            outcomes.append(self._branch(state, failed if negated else range(0)))
            assert outcomes[-1].branch is not None
            outcomes[-1].branch.passed = self._sole_command(condition)
            self.walk(body, outcomes[-1])
            failed = range(0) if negated else failed
            decided = status is True
        if not decided:
            outcomes.append(self._branch(state, failed))
            if node.otherwise:
                self.walk(node.otherwise, outcomes[-1])
        elif node.otherwise:
            self._dead_branch(node.otherwise, state)
        if all(outcome.exited for outcome in outcomes):
            state.stop()
        state.merge(outcomes, self._either)

    def _for(self, node: syntax.For, state: State) -> None:
        self.script.assigned.add(node.name)
        if node.words is None:
            values = self.lookup("@", state) or []
        else:
            values = self.arguments(node.words, state)
        crowded = len(self.script.commands) > _UNROLL_UNTIL and len(values) > 1
        if crowded or not 0 < len(values) <= _MAX_UNROLLED:
            # One pass, with a placeholder that stands for all the values.
            known = all(map(is_known, values))
            values = [self._any_of(node.name, values) if known else self.script.output_of([])]
        for value in values:
            state.assign(node.name, [value])
            self.walk(node.body, state)
