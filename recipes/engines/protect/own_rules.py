"""The user's own rules over parsed commands."""

from __future__ import annotations

from common.option import Option
from common.text import did_you_mean, one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from recipes.engines.shell.call_patterns import Call
    from recipes.engines.shell.command import Command, Script

RECIPE = "project-rules"
_KEYS = ["match", "action", "message", "to", "branches", "unless"]
_ACTIONS = ["deny", "ask", "warn", "rewrite", "off"]


def _texts(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _fault(rules: dict[str, dict[str, Any]]) -> str | None:
    for name, rule in rules.items():
        start = f"has a rule {one_line(name, 60)}"
        action = rule.get("action", "deny")
        for key, value in rule.items():
            if key not in _KEYS:
                return f"{start} with the unknown key {key}{_hint(key, _KEYS)}"
            texts = _texts(value) if key in ("match", "branches", "unless") else [value]
            if not all(isinstance(text, str) and text.strip() for text in texts):
                return f"{start} whose {key} is not text"
        if action not in _ACTIONS:
            return f"{start} with the unknown action {action}{_hint(action, _ACTIONS)}"
        if action != "off" and not rule.get("match"):
            return f'{start} without a "match"'
        if action != "off" and ("to" in rule) != (action == "rewrite"):
            return f'{start} that needs both "to" and "action": "rewrite", or neither'
    return None


def _hint(word: str, known: list[str]) -> str:
    return f" ({did_you_mean(word, known).strip() or 'there are ' + ', '.join(known)})"


OPTIONS = {
    "rules": Option(
        {},
        "Each rule by a name of your choice, with `match`, and optionally `action`, `message`,"
        " `to`, `branches` and `unless`.",
        items=dict,
        check=_fault,
        loosens=lambda value, users: any(value.get(name) != rule for name, rule in users.items()),
    ),
}


class Breach:
    """A command that a rule matches. `pattern` is what matched after the program."""

    def __init__(self, name: str, rule: dict[str, Any], call: Call, pattern: str) -> None:
        self.id = f"project.{one_line(name, 60)}"
        self.action: str = rule.get("action", "deny")
        self.to: str = rule.get("to", "")
        self.call, self.pattern = call, pattern
        fallback = (
            f"Use `{self.to}` instead." if self.to else "A rule of this project is against it."
        )
        self.message = one_line(rule.get("message", fallback), 500)

    def __str__(self) -> str:
        return f"`{one_line(str(self.call.command), 120)}`\n{self.message}"


def breaches(script: Script, rules: dict[str, dict[str, Any]]) -> list[Breach]:
    from recipes.engines.shell.call_patterns import Call, fits

    patterns = [
        (name, rule, *" ".join(text.split()).partition(" ")[::2])
        for name, rule in rules.items()
        if rule.get("action") != "off"
        for text in _texts(rule["match"])
    ]
    found = []
    switched: dict[str, str] = {}
    for command in script.commands:
        for name, rule, program, pattern in patterns:
            if command.argv and (fits(program, command.name) or fits(program, command.argv[0])):
                call = Call(command)
                branches = "|".join(_texts(rule.get("branches", [])))
                is_hit = call.does(pattern) and not _is_excused(command, rule)
                if is_hit and (not branches or fits(branches, _branch(command, switched))):
                    found.append(Breach(name, rule, call, pattern))
        if command.name == "git" and ("checkout" in command.args or "switch" in command.args):
            _note_switch(command, switched)
    return found


def _is_excused(command: Command, rule: dict[str, Any]) -> bool:
    """By `unless`, or because it already stands in what it would be rewritten to."""
    from recipes.engines.shell.call_patterns import Call

    new = rule.get("to", "").split()
    excuses = "\n".join(_texts(rule.get("unless", [])))
    if any(Call(step).find(excuses) is not None for step in (command, *command.wrappers())):
        return True
    return len(new) > 1 and any(step.argv[: len(new)] == new for step in command.wrappers())


def _root(command: Command) -> str:
    from common.repository import find_root
    from recipes.engines.shell.git_call import GitCall

    folder = GitCall(command).directory if command.name == "git" else command.path(".")
    return (folder and find_root(folder)) or ""


def _branch(command: Command, switched: dict[str, str]) -> str:
    from common.repository import branch

    root = _root(command)
    return switched.get(root) or (branch(root) if root else "")


def _note_switch(command: Command, switched: dict[str, str]) -> None:
    import os

    from recipes.engines.shell.git_call import GitCall

    call = GitCall(command)
    name = call.arguments.value("-b", "-B", "-c", "-C", "--create", "--orphan")
    if name is None and len(call.operands) == 1 and call.arguments.separator is None:
        is_file = call.subcommand == "checkout" and os.path.exists(
            command.path(call.operands[0]) or ""
        )
        name = None if is_file else call.operands[0]
    if name and call.subcommand in ("checkout", "switch"):
        switched[_root(command)] = name


def edits(breach: Breach, text: str) -> dict[tuple[int, int], str] | None:
    """What to put where in the command line; None if the matched words are not plainly there.

    The words of `to` replace the program and the matched words in turn. Matched options go.
    """
    from recipes.engines.shell.call_patterns import fits
    from recipes.engines.shell.command import span_of

    call = breach.call
    command = call.command
    if command.via and command.via.name.startswith("python"):  # a module is no program
        return None
    old = [command.argv[0], *(call.words[at] for at in call.positions(breach.pattern) or [])]
    new = breach.to.split(None, len(old) - 1)
    for token in breach.pattern.split():
        if token[0] == "-":
            given = [a for a in command.args if fits(token, a) or fits(token, a.partition("=")[0])]
            if not given:  # it is one letter of several, or its value stands apart
                return None
            old += given
    found = {}
    for word, replacement in zip(old, new + [""] * len(old)):
        span = span_of(word)
        if span is None or text[span[0] : span[1]] != word:
            return None
        start = span[0] - (not replacement and text[span[0] - 1] == " ")
        found[start, span[1]] = replacement
    return found


def rewritten(text: str, changes: dict[tuple[int, int], str]) -> str:
    pieces, position = [], 0
    for (start, end), replacement in sorted(changes.items()):
        pieces += [text[position:start], replacement]
        position = end
    return "".join([*pieces, text[position:]])
