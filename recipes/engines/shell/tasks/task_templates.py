"""Fills in the templates of a Taskfile, such as `{{.NAME | default "x"}}`."""

from __future__ import annotations

from recipes.engines.shell.command import Command
from recipes.engines.shell.tasks.conditions import negated, without_unset
from recipes.engines.shell.tasks.step import UnreadableFile, environment_value, is_inherited
from recipes.engines.shell.unknown import is_known, placeholder

UNKNOWN = placeholder("task:")


def render(template: str, variables: dict[str, str], command: Command) -> str:
    """The text of a template. Raises UnreadableFile for a loop or an `if` that is not decided."""
    first, *pieces = template.split("{{")
    result = [first]
    open_ifs: list[bool] = []
    for piece in pieces:
        action, _, rest = piece.partition("}}")
        keyword, _, test = action.strip("- ").partition(" ")
        if keyword == "if":
            open_ifs.append(_decide(test, variables, command))
        elif keyword == "else" and open_ifs and not test:
            open_ifs[-1] = not open_ifs[-1]
        elif keyword == "end" and open_ifs:
            open_ifs.pop()
        elif keyword in ("range", "with", "else"):
            raise UnreadableFile("a template is not understood")
        elif all(open_ifs):
            result.append(_pipeline(action.strip("- "), variables, command))
        if all(open_ifs):
            result.append(rest)
    text = "".join(result)
    command.script.charge(len(text))
    return text


def _decide(test: str, variables: dict[str, str], command: Command) -> bool:
    function, *terms = test.split() or [""]
    if not terms:
        terms = [function]
    values = [without_unset(_term(term, variables, command)) for term in terms]
    holds = None
    if all(map(is_known, values)) and len(values) == 1:
        holds = values[0] not in ("", "false")
    elif all(map(is_known, values)) and function in ("eq", "ne"):
        holds = values[0] in values[1:]
    if function in ("not", "ne"):
        holds = negated(holds)
    if holds is None:
        raise UnreadableFile("a template depends on what is not known")
    return holds


def _pipeline(action: str, variables: dict[str, str], command: Command) -> str:
    """The value of a term, which may have a `default` before it or after a `|`."""
    value = UNKNOWN
    for position, stage in enumerate(action.split("|")):
        function, _, rest = stage.strip().partition(" ")
        if function != "default":
            if position:  # another function changes the value
                return UNKNOWN
            value = _term(stage.strip(), variables, command)
            continue
        if not position:
            rest, _, term = rest.rpartition(" ")
            value = _term(term, variables, command)
        if not without_unset(value):
            value = _term(rest.strip(), variables, command)
    return value


def _term(term: str, variables: dict[str, str], command: Command) -> str:
    if len(term) > 1 and term[0] == term[-1] and term[0] in '"`':
        return term[1:-1]
    name = term.removeprefix(".")
    if name == term or not name.isidentifier():
        return term if term.isdigit() else UNKNOWN
    if name in variables:
        return variables[name]
    if not is_inherited(name, command):
        return placeholder(name)
    return environment_value(name, command) or ""
