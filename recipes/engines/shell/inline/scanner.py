"""Finds the calls among the tokens of inline code, following assignments and loops on the way."""

from __future__ import annotations

from recipes.engines.shell.inline.tokens import GROUP, NAME, SHELL, STRING, Token

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from recipes.engines.shell.inline.values import Evaluator

#: The name of the call that stands for a command in backticks.
BACKTICKS = "`"
_MAX_TOKENS_IN_EXPRESSION = 60
_ENDS_EXPRESSION = ("or", "and", "if", "unless", "for", "foreach", "do", "as")
_DEFINES_FUNCTION = ("def", "function", "sub")
_DECLARES_LOOP_VARIABLE = ("for", "const", "let", "var")
#: Prisma runs the template that follows one of these, with a `$` before it.
_TAGS = ("executeRaw", "queryRaw")
_ITERATORS = ("forEach", "each", "map")
#: The tokens of `for folder, folders, files` before an `in`.
_WALK_HEADER_LENGTH = 6
#: How far after an iterator its block is looked for, and how far into the block its parameter.
_BLOCK_LOOK_AHEAD = 3


class CallSite:
    """The tokens of `receiver.name(group)`."""

    def __init__(self, name: str, receiver: list[Token], group: Token) -> None:
        self.name = name
        self.receiver = receiver
        self.group = group


def call_sites(items: list[Token], values: Evaluator, *, statements: bool) -> Iterator[CallSite]:
    """Yield each call, while `values` holds the variables of that moment.

    `statements`: the tokens are a block, where `a = b` is no keyword argument.
    """
    if not statements:
        _bind_comprehensions(items, values)
    chain_start = 0  # of the run of names and calls that the scan is in
    for at, item in enumerate(items):
        if not _continues_chain(items, at):
            chain_start = at
        if item.kind == GROUP:
            yield from call_sites(item.items, values, statements=item.text == "{")
        elif item.kind == SHELL or (item.kind == STRING and _text_before(items, at) == "$"):
            yield CallSite(BACKTICKS, [], _parenthesised([Token(STRING, "", item.pieces)]))
        elif item.kind == NAME:
            values.command.script.seconds_left()  # raises when the time is up
            _bind(items, at, values, statements=statements)
            if site := _call_at(items, at, chain_start, values):
                yield site
                if site.name in _ITERATORS:
                    _bind_parameter(site, items[at + 1 : at + 1 + _BLOCK_LOOK_AHEAD], values)


def required_module(group: Token) -> str:
    """The module that the brackets of `require('node:fs')` name."""
    return "".join(group.items[0].pieces).removeprefix("node:")


def _text_before(items: list[Token], at: int) -> str:
    return items[at - 1].text if at else ""


def _name_before(items: list[Token], at: int) -> str:
    if at and items[at - 1].kind == NAME:
        return items[at - 1].text
    return ""


def _continues_chain(items: list[Token], at: int) -> bool:
    if at == 0:
        return False
    before = items[at - 1]
    if items[at].is_symbol(".", "::") or before.is_symbol(".", "::"):
        return True
    return items[at].kind == GROUP and before.kind in (NAME, GROUP)


def _call_at(items: list[Token], at: int, chain_start: int, values: Evaluator) -> CallSite | None:
    """The call that the name at `at` makes, if it makes one."""
    if _text_before(items, at) in _DEFINES_FUNCTION:
        return None
    if at + 1 < len(items) and items[at + 1].is_group("("):
        group = items[at + 1]
    elif items[at].text[1:] in _TAGS and at + 1 < len(items) and items[at + 1].kind == STRING:
        group = _parenthesised([items[at + 1]])
    elif values.language in ("ruby", "perl"):  # their calls need no brackets
        group = _parenthesised(_expression(items, at + 1))
    else:
        return None
    start = max(chain_start, at - _MAX_TOKENS_IN_EXPRESSION)
    receiver = items[start:at][:-1]  # without the dot
    name = items[at].text
    if not receiver:
        name = values.aliases.get(name, name)
    return CallSite(name, receiver, group)


def _parenthesised(items: list[Token]) -> Token:
    group = Token(GROUP, "(")
    group.items = items
    return group


def _expression(items: list[Token], start: int, *ends: str) -> list[Token]:
    """The tokens from `start` to the end of the expression, or to one of the symbols `ends`."""
    found = []
    for item in items[start : start + _MAX_TOKENS_IN_EXPRESSION]:
        if item.is_symbol(";", "|", *ends) or (item.kind == NAME and item.text in _ENDS_EXPRESSION):
            break
        found.append(item)
    return found


def _bind_comprehensions(items: list[Token], values: Evaluator) -> None:
    """Set loop variables ahead of time: in `[f.unlink() for f in files]` the loop comes last."""
    for at, item in enumerate(items):
        if item.kind == NAME and item.text == "for":
            _bind(items, at, values, statements=False)


def _bind(items: list[Token], at: int, values: Evaluator, *, statements: bool) -> None:
    """Note what a name at `at`, or the loop, import or `with` that it belongs to, sets."""
    name = items[at].text
    following = items[at + 1 : at + 3]
    if statements and following and following[0].is_symbol("="):
        _bind_assignment(name, _expression(items, at + 2, ","), values)
    elif name in ("in", "of"):
        _bind_loop(items, at, values)
    elif name == "for" and len(following) == 2 and following[1].text == "in":
        _bind(items, at + 2, values, statements=statements)
    elif name == "as" and following and (original := _name_before(items, at)):
        values.aliases[following[0].text] = original
    elif name == "with":
        _bind_with(items, at, values)


def _bind_assignment(name: str, source: list[Token], values: Evaluator) -> None:
    if len(source) == 2 and source[0].text == "require" and source[1].items:
        values.aliases[name] = required_module(source[1])
        values.variables.assign(name, None)
    else:
        values.variables.assign(name, values.value(source))


def _bind_loop(items: list[Token], at: int, values: Evaluator) -> None:
    """Set the variables before the `in` or `of` at `at`, if that belongs to a loop."""
    variable = _name_before(items, at)
    if not variable:
        return
    header = items[max(at - _WALK_HEADER_LENGTH, 0) : at]
    iterated = _expression(items, at + 1, ":")
    if any(item.text in _DECLARES_LOOP_VARIABLE for item in header[-2:]):
        values.variables.assign(variable, values.value(iterated))
    elif len(header) == _WALK_HEADER_LENGTH and header[0].text == "for" and not values.filters:
        # `for folder, folders, files in os.walk(top)`: the first round stands for all.
        tops = values.value(iterated)
        values.variables.assign(header[1].text, tops)
        values.variables.assign(variable, values.names_in(tops))


def _bind_with(items: list[Token], at: int, values: Evaluator) -> None:
    subject = _expression(items, at + 1, ":")
    end = at + 1 + len(subject)
    target = items[end : end + 2]
    if len(target) == 2 and target[0].text == "as":
        values.variables.assign(target[1].text, values.value(subject))


def _bind_parameter(site: CallSite, following: list[Token], values: Evaluator) -> None:
    """Set the `p` of `paths.forEach(p => ...)` or `paths.each { |p| ... }`."""
    while following and following[0].kind == GROUP:
        following = following[0].items
    for item in following[:_BLOCK_LOOK_AHEAD]:
        if item.kind == NAME and item.text != "do":
            values.variables.assign(item.text, values.value(site.receiver))
            return
