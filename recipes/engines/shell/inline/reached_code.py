"""The statements that a Python or JavaScript file reaches when it runs with given arguments.

It starts at the top, and enters a function where that is called. A branch whose condition cannot
be decided is left out, as is a callback that waits for an event, such as a server's route.
"""

from __future__ import annotations

from recipes.engines.shell.command import join_path
from recipes.engines.shell.inline import outline
from recipes.engines.shell.inline.code_calls import CodeCall
from recipes.engines.shell.inline.code_conditions import CodeConditions
from recipes.engines.shell.inline.outline import CodeStatement
from recipes.engines.shell.inline.parsed_options import parsed_options
from recipes.engines.shell.inline.scanner import call_sites
from recipes.engines.shell.inline.tokens import (
    GROUP,
    NAME,
    SYMBOL,
    Token,
    is_keyword_argument,
    joined_text,
    split,
    tokenize,
)
from recipes.engines.shell.inline.values import UNKNOWN, Evaluator, first_text, flatten
from recipes.engines.shell.tasks.conditions import all_of, any_of, negated

#: Methods that call the function that they are given, at once or when a step has succeeded.
_CALLS_BACK = ("then", "finally", "forEach", "map", "$transaction", "transaction", "serialize")
_ARGUMENT_READERS = ("argv", "argparse", "click", "typer", "Deno.args", "parseArgs", "commander")
_COMMAND_PREFIXES = ("", "cmd", "do", "run", "handle")
_EXITS = ("exit", "quit", "_exit")
_MAX_CALL_DEPTH = 12
_STATEMENT_COST = 100  # in the units of `Script.charge`


class ReachedStatement:
    """A statement that runs: its tokens, and its calls with the values of that moment."""

    def __init__(self, tokens: list[Token], calls: list[CodeCall]) -> None:
        self.tokens = tokens
        self.calls = calls


def reached_statements(code: str, values: Evaluator, args: list[str]) -> list[ReachedStatement]:
    """Those that make a call, in the order in which they would run."""
    tokens = tokenize(code, values.language)
    if values.language == "python":
        statements = outline.python_outline(tokens, code)
    else:
        statements = outline.javascript_outline(tokens)
    reads_arguments = any(word in code for word in _ARGUMENT_READERS)
    run = _CodeRun(values, CodeConditions(values, args, reads_arguments=reads_arguments), args)
    run.block(statements)
    if reads_arguments and args:
        run.subcommand(args)
    return run.reached


class _CodeRun:
    def __init__(self, values: Evaluator, conditions: CodeConditions, args: list[str]) -> None:
        self.reached: list[ReachedStatement] = []
        self._values = values
        self._conditions = conditions
        self._args = args
        self._declared_options: list[CodeCall] = []
        self._classes: set[str] = set()
        #: The variables that hold an object of one of those classes.
        self._instances = {"self", "this"}
        self._functions: dict[str, CodeStatement] = {}
        self._called: set[CodeStatement] = set()
        self._call_stack: list[CodeStatement] = []
        #: `return`, `continue` or `exit`, while what follows it is skipped.
        self._left_by = ""

    def block(self, statements: list[CodeStatement]) -> None:
        """Run the statements of one block."""
        self._define(statements)
        was_taken: bool | None = False  # whether an earlier arm of this `if` has run
        for statement in statements:
            if self._left_by:
                return
            self._values.command.script.charge(_STATEMENT_COST)
            if statement.kind == outline.SIMPLE:
                self._simple(statement.head)
            elif statement.kind == outline.IF:
                was_taken = self._arm(statement, statement.continues_if and was_taken)
            elif statement.kind == outline.ELSE:
                self._branch(statement.body, negated(was_taken))
            elif statement.kind == outline.BLOCK:
                self._loop_or_block(statement)
                was_taken = None
            elif statement.kind == outline.SWITCH:
                self._switch(statement)

    def subcommand(self, args: list[str]) -> None:
        """Run the function that the first operand names, which a library or a table would call."""
        operands = [argument for argument in args if not argument.startswith("-")]
        if not operands or self._left_by:
            return
        wanted = [prefix + _plain(operands[0]) for prefix in _COMMAND_PREFIXES]
        for name, function in list(self._functions.items()):
            if _plain(name) in wanted and function not in self._called:
                self._call(function, None)

    def _define(self, statements: list[CodeStatement]) -> None:
        for statement in statements:
            if statement.kind == outline.FUNCTION and statement.head:
                self._functions[statement.head[0].text] = statement
            elif statement.kind == outline.CLASS and statement.head:
                self._classes.add(statement.head[0].text)
                self._define(statement.body)

    def _arm(self, statement: CodeStatement, was_taken: bool | None) -> bool | None:
        """Run an `if` or an `elif`. Returns whether it or an arm before it is taken."""
        if was_taken:
            return True
        self._scan(statement.head)
        holds = self._conditions.holds(statement.head)
        self._branch(statement.body, all_of([negated(was_taken), holds]))
        return any_of([was_taken, holds])

    def _branch(self, body: list[CodeStatement], runs: bool | None) -> None:
        if runs:
            self.block(body)
        elif runs is None:
            self._forget_assignments(body)

    def _forget_assignments(self, body: list[CodeStatement]) -> None:
        """Take in a branch that may run: what it sets is no longer known.

        If it skips a round of a loop, what follows is not sure to run for any one value.
        """
        for statement in body:
            head = statement.head
            if statement.kind == outline.SIMPLE and head and head[0].text == "continue":
                self._left_by = "continue"
            elif statement.kind == outline.SIMPLE and head and (name := _assignment(head)[0]):
                self._values.variables.assign(name, UNKNOWN)
                self._conditions.flags[name] = None
            elif statement.kind != outline.FUNCTION:
                self._forget_assignments(statement.body)

    def _loop_or_block(self, statement: CodeStatement) -> None:
        assert statement.keyword is not None
        if statement.head:
            self._scan([statement.keyword, *statement.head])
        self.block(statement.body)
        if statement.keyword.text in ("for", "while"):
            self._resume_after("continue", "break")

    def _switch(self, switch: CodeStatement) -> None:
        """Run the `case` that fits. In Python it holds its body, in JavaScript that follows it."""
        for at, case in enumerate(switch.body):
            if case.keyword is None or case.keyword.text not in ("case", "default"):
                continue
            is_default = not case.head or case.head[0].text == "_"
            fits = is_default or self._conditions.are_equal(switch.head, case.head)
            if fits:
                rest = [one for one in switch.body[at:] if one.kind != outline.IF or one.body]
                self.block(case.body or rest)
            if fits is not False:
                break
        self._resume_after("break")

    def _simple(self, tokens: list[Token]) -> None:
        if not tokens or tokens[0].is_symbol("@") or tokens[0].text in ("import", "from"):
            self._scan([item for item in tokens if item.kind != GROUP])  # for `import a as b`
            return
        first = tokens[0].text
        target, value = _assignment(tokens)
        if target:
            self._assign(target, value, tokens)
            return
        *tests, action = split(tokens, "&") or [tokens]  # as in `force && remove(path)`
        if all(map(self._conditions.holds, tests)):
            self._scan(action, tokens)
        if not self._left_by and first in ("return", "continue", "break"):
            self._left_by = first
        elif first in ("raise", "throw"):
            self._left_by = "exit"

    def _assign(self, target: str, value: list[Token], statement: list[Token]) -> None:
        if len(value) == 2 and value[0].text == "require":
            self._scan(statement)  # it notes the module's name
            return
        self._scan(value, statement)
        self._conditions.flags[target] = self._conditions.holds(value)
        self._values.variables.assign(target, self._values.value(value))
        names = [item.text for item in value if item.kind == NAME and item.text != "new"]
        if names and names[0] in self._classes:
            self._instances.add(target)
        elif "parse_args" in names:
            for name, given in parsed_options(self._declared_options, self._args).items():
                self._values.variables.assign(f"{target}.{name}", given)

    def _scan(self, tokens: list[Token], statement: list[Token] | None = None) -> None:
        """Note the calls among the tokens, and enter the functions that they call."""
        callbacks: list[CodeStatement] = []
        calls: list[CodeCall] = []
        own = self._without_functions(tokens, callbacks)
        for site in call_sites(own, self._values, statements=True):
            call = CodeCall(site, self._values)
            if self._is_own_function(call):
                self._call(self._functions[call.name], call)
            elif call.name in self._classes:
                self._call_named("__init__", call)
                self._call_named("constructor", call)
            elif not self._left_by:
                calls.append(call)
        if calls:
            self.reached.append(ReachedStatement(statement or tokens, calls))
        for call in calls:  # only now, as `sys.exit(main())` runs `main` first
            self._apply(call)
        for callback in callbacks:
            self._call(callback, None)

    def _without_functions(self, items: list[Token], callbacks: list[CodeStatement]) -> list[Token]:
        """The tokens without the bodies of functions. Those that are called join `callbacks`."""
        if any(item.kind == NAME and item.text == "if" for item in items[1:]):
            return [Token(NAME, "undecided")]  # a comprehension with a filter, or `a if b else c`
        result = []
        for at, item in enumerate(items):
            if item.is_symbol("=>") or item.text in ("lambda", "function"):
                break
            if item.kind == GROUP:
                is_called = at > 0 and items[at - 1].text in _CALLS_BACK
                is_called = is_called or (at + 1 < len(items) and items[at + 1].is_group("("))
                item = self._group_without_functions(item, callbacks, is_called=is_called)
            result.append(item)
        return result

    def _group_without_functions(
        self, group: Token, callbacks: list[CodeStatement], *, is_called: bool
    ) -> Token:
        copy = Token(GROUP, group.text)
        for part in split(group.items, ","):
            function = outline.function_expression(part)
            if len(part) == 1:
                function = self._functions.get(part[0].text)
            if function and is_called:
                callbacks.append(function)
            is_method = len(part) > 2 and part[-2].is_group("(") and part[-1].is_group("{")
            if not is_method:
                copy.items += [*self._without_functions(part, callbacks), Token(SYMBOL, ",")]
        del copy.items[-1:]
        return copy

    def _is_own_function(self, call: CodeCall) -> bool:
        if call.name not in self._functions:
            return False
        if len(call.owners) > 1:
            return False
        return not call.owners or call.owners[0] in self._instances | self._classes

    def _apply(self, call: CodeCall) -> None:
        """Carry out a call that changes what follows it."""
        has_no_answer = call.name in ("input", "confirm") and self._values.command.stdin is None
        if call.name == "add_argument":
            self._declared_options.append(call)
        elif call.name == "chdir":
            self._values.cwd = join_path(self._values.cwd, first_text(call.paths()))
        elif has_no_answer or (call.name in _EXITS and call.owners in ([], ["sys"], ["process"])):
            self._left_by = "exit"
        elif call.name == "run" and call.owners == ["typer"]:
            self._call_named(joined_text(call.group.items))

    def _call_named(self, name: str, call: CodeCall | None = None) -> None:
        if name in self._functions:
            self._call(self._functions[name], call)

    def _call(self, function: CodeStatement, call: CodeCall | None) -> None:
        if self._left_by or function in self._call_stack:
            return
        if len(self._call_stack) >= _MAX_CALL_DEPTH:
            return
        self._called.add(function)
        self._call_stack.append(function)
        outer_values = self._values.variables.snapshot()
        outer_flags = dict(self._conditions.flags)
        local_names = self._bind_parameters(function, call)
        local_names += _local_names(function.body, self._values.language)
        self.block(function.body)
        for name in local_names:
            self._values.variables.assign(name, outer_values.get(name))
            self._conditions.flags[name] = outer_flags.get(name)
        self._call_stack.pop()
        self._resume_after("return", "continue", "break")

    def _resume_after(self, *keywords: str) -> None:
        if self._left_by in keywords:
            self._left_by = ""

    def _bind_parameters(self, function: CodeStatement, call: CodeCall | None) -> list[str]:
        """Set the parameters, and return their names. Without a `call`, a library gives them."""
        if call is None and function.keyword is None:  # an iterator has set its one parameter
            return []
        names = []
        for at, parameter in enumerate(function.parameters()):
            name = next((item.text for item in parameter if item.kind == NAME), "")
            names.append(name)
            if call and parameter[0].is_symbol("*", "."):  # it takes the rest
                self._values.variables.assign(name, flatten(call.arguments[at:]))
                continue
            tokens = _argument(call, name, at) or _default_of(parameter)
            flag = self._conditions.holds(tokens)
            if not (flag or (call and call.group.items)):  # click and typer hand over the options
                flag = self._conditions.is_given(name)
            self._conditions.flags[name] = flag
            self._values.variables.assign(name, self._values.value(tokens))
        return names


def _assignment(tokens: list[Token]) -> tuple[str, list[Token]]:
    """The name and the value in `const a: string = b` or `self.a = b`; no name for the rest."""
    if tokens[0].text in outline.DECLARATIONS:
        tokens = tokens[1:]
    for at, item in enumerate(tokens):
        if item.is_symbol("=") and at:
            target = joined_text(tokens[:at]).partition(":")[0]
            if target.replace(".", "").replace("$", "").isidentifier():
                return target, tokens[at + 1 :]
            break
    return "", []


def _local_names(body: list[CodeStatement], language: str) -> list[str]:
    """The variables that a function's body makes for itself."""
    names = []
    for statement in body:
        head = statement.head
        if statement.kind != outline.SIMPLE:
            names += _local_names(statement.body, language)
        elif head and (language == "python" or head[0].text in outline.DECLARATIONS):
            names.append(_assignment(head)[0])
    return [name for name in names if "." not in name]


def _argument(call: CodeCall | None, name: str, position: int) -> list[Token]:
    """What a call gives for a parameter, by its name or its position; nothing if it does not."""
    if call is None:
        return []
    positional = [one for one in split(call.group.items, ",") if not is_keyword_argument(one)]
    if position < len(positional):
        return positional[position]
    return call.option(name)


def _default_of(parameter: list[Token]) -> list[Token]:
    sides = split(parameter, "=")
    return sides[1] if len(sides) > 1 else []


def _plain(name: str) -> str:
    return "".join(filter(str.isalnum, name)).lower()
