"""Matching a user's own rules against parsed commands, and rewriting what they match."""

from __future__ import annotations

import os

from common.repository import branch, find_root
from recipes.engines.shell.call_patterns import PatternCall, fits
from recipes.engines.shell.command import span_of
from recipes.engines.shell.git_call import GitCall

TYPE_CHECKING = False
if TYPE_CHECKING:
    from recipes.engines.shell.command import Command, Script

    #: {(start, end) in the command line: what to put there}
    Replacements = dict[tuple[int, int], str]


class CommandRule:
    """One of the user's rules. `patterns` and `unless` are in the notation of `call_patterns`.

    branches:  globs for the branches on which it holds. None given means all.
    to:        the words that a matched command is to start with, if it is to be rewritten.
    """

    def __init__(
        self, name: str, patterns: list[str], branches: list[str], unless: list[str], to: str
    ) -> None:
        self.name = name
        self.patterns = patterns
        self.branches = branches
        self.unless = unless
        self.to = to


class RuleMatch:
    """A command that a rule matches. `pattern` is what matched after the program's name."""

    def __init__(self, rule: CommandRule, command: Command, pattern: str) -> None:
        self.rule = rule
        self.command = command
        self.pattern = pattern


def find_matches(script: Script, rules: list[CommandRule]) -> list[RuleMatch]:
    found = []
    switched_to: dict[str, str] = {}  # a repository's root -> the branch that this line checks out
    for command in script.commands:
        for rule in rules:
            patterns = _matching_patterns(rule, command)
            if patterns and _holds_here(rule, command, switched_to):
                found += [RuleMatch(rule, command, pattern) for pattern in patterns]
        if command.name == "git" and (name := _branch_checked_out(GitCall(command))):
            switched_to[_root_of(command)] = name
    return found


def _matching_patterns(rule: CommandRule, command: Command) -> list[str]:
    """Those of the rule's patterns that match, each without its program."""
    matching = []
    for text in rule.patterns if command.argv else ():
        program, _, pattern = " ".join(text.split()).partition(" ")
        is_program = fits(program, command.name) or fits(program, command.argv[0])
        if is_program and PatternCall(command).does(pattern):
            matching.append(pattern)
    return matching


def _holds_here(rule: CommandRule, command: Command, switched_to: dict[str, str]) -> bool:
    if _is_excused(rule, command):
        return False
    if not rule.branches:
        return True
    root = _root_of(command)
    current = switched_to.get(root) or (branch(root) if root else "")
    return fits("|".join(rule.branches), current)


def _is_excused(rule: CommandRule, command: Command) -> bool:
    """Whether `unless` matches, or the command already stands in what it would be rewritten to."""
    excuses = "\n".join(rule.unless)
    if any(PatternCall(step).find(excuses) is not None for step in (command, *command.wrappers())):
        return True
    new = rule.to.split()
    return len(new) > 1 and any(step.argv[: len(new)] == new for step in command.wrappers())


def _root_of(command: Command) -> str:
    """The top of the repository that a command works in; or nothing."""
    folder = GitCall(command).directory if command.name == "git" else command.path(".")
    return (folder and find_root(folder)) or ""


def _branch_checked_out(call: GitCall) -> str:
    """The branch that a git command switches to; or nothing."""
    if call.subcommand not in ("checkout", "switch"):
        return ""
    if created := call.arguments.value("-b", "-B", "-c", "-C", "--create", "--orphan"):
        return created
    if len(call.operands) != 1 or call.arguments.separator is not None:
        return ""
    name = call.operands[0]
    is_file = call.subcommand == "checkout" and os.path.exists(call.command.path(name) or "")
    return "" if is_file else name


def replacements_for(match: RuleMatch, text: str) -> Replacements | None:
    """How to rewrite a match in the command line. None if its words are not plainly there.

    The words of `to` replace the program and the matched words in turn. Matched options go.
    """
    command = match.command
    if command.via and command.via.name.startswith("python"):  # a module is no program
        return None
    call = PatternCall(command)
    old = [command.argv[0], *(call.words[index] for index in call.positions(match.pattern) or [])]
    new = match.rule.to.split(None, len(old) - 1)
    options = _matched_options(match)
    if options is None:
        return None
    replacements = {}
    for index, word in enumerate(old + options):
        span = span_of(word)
        if span is None or text[span[0] : span[1]] != word:
            return None
        start, end = span
        if index < len(new):
            replacements[start, end] = new[index]
        elif text[start - 1] == " ":
            replacements[start - 1, end] = ""
        else:
            replacements[start, end] = ""
    return replacements


def _matched_options(match: RuleMatch) -> list[str] | None:
    """The arguments that the pattern's options match.

    None if one is not a word of its own: it is one letter of several, or its value stands apart.
    """
    found = []
    for token in match.pattern.split():
        if token.startswith("-"):
            args = match.command.args
            given = [
                word for word in args if fits(token, word) or fits(token, word.partition("=")[0])
            ]
            if not given:
                return None
            found += given
    return found


def rewritten(text: str, replacements: Replacements) -> str:
    pieces = []
    position = 0
    for (start, end), replacement in sorted(replacements.items()):
        pieces += [text[position:start], replacement]
        position = end
    return "".join([*pieces, text[position:]])
