"""Groups the tokens of a Python or JavaScript file into statements, blocks and functions."""

from __future__ import annotations

from recipes.engines.shell.inline.tokens import NAME, Token, split

# The kinds of statement.
SIMPLE = "simple"
IF = "if"  # also `elif` and `case`, which follow one
ELSE = "else"
BLOCK = "block"  # a loop, `with`, `try` or `finally`: its head and its body both run
FUNCTION = "function"
CLASS = "class"
HANDLER = "handler"  # `except` and `catch`, which run only after an error
SWITCH = "switch"

_KINDS = {
    **dict.fromkeys(("if", "elif", "case"), IF),
    **dict.fromkeys(("for", "while", "with", "try", "finally", "do"), BLOCK),
    **dict.fromkeys(("def", "function"), FUNCTION),
    **dict.fromkeys(("except", "catch"), HANDLER),
    **dict.fromkeys(("switch", "match"), SWITCH),
    "else": ELSE,
    "class": CLASS,
}
_MODIFIERS = ("async", "export", "default", "static", "private", "public")
DECLARATIONS = ("const", "let", "var")
#: In JavaScript, a line that ends or starts with one of these is not a statement of its own.
_CONTINUES = (".", "=", "=>", "+", ",", "?", "&", "|")


class CodeStatement:
    """`head` holds the tokens before the body, without the keyword: a condition, for example.

    A function's `head` is its name, then the brackets with its parameters.
    """

    def __init__(self, kind: str, head: list[Token], keyword: Token | None = None) -> None:
        self.kind = kind
        self.head = head
        self.keyword = keyword
        self.body: list[CodeStatement] = []
        #: It is an `elif` or an `else if`.
        self.continues_if = False

    def parameters(self) -> list[list[Token]]:
        """The tokens of each of a function's parameters, apart from `self`."""
        for item in self.head:
            if item.is_group("("):
                return [one for one in split(item.items, ",") if one[0].text != "self"]
        return []


def python_outline(tokens: list[Token], code: str) -> list[CodeStatement]:
    """The statements of Python code, nested by their indentation."""
    top: list[CodeStatement] = []
    open_blocks = [(-1, top)]
    for line in _python_lines(tokens):
        before = code[code.rfind("\n", 0, line[0].start) + 1 : line[0].start]
        if not before.strip():  # not after a `;`
            while len(before) <= open_blocks[-1][0]:
                open_blocks.pop()
        statement = _python_statement(line)
        open_blocks[-1][1].append(statement)
        if statement.kind != SIMPLE:
            open_blocks.append((len(before), statement.body))
    return top


def _python_lines(tokens: list[Token]) -> list[list[Token]]:
    lines: list[list[Token]] = []
    for line in split(tokens, ";"):
        if lines and lines[-1] and lines[-1][-1].is_symbol("\\"):
            lines[-1][-1:] = line
        else:
            lines.append(line)
    return lines


def _python_statement(line: list[Token]) -> CodeStatement:
    first, *rest = line
    if first.text == "async" and rest:
        first = rest.pop(0)
    colons = [at for at, item in enumerate(rest) if item.is_symbol(":")]
    is_keyword = first.kind == NAME and first.text in _KINDS and first.text not in ("do", "catch")
    if not is_keyword or not colons or rest[0].is_symbol("=", "."):
        return CodeStatement(SIMPLE, line)
    statement = CodeStatement(_KINDS[first.text], rest[: colons[0]], first)
    statement.continues_if = first.text == "elif"
    if inline := rest[colons[0] + 1 :]:
        statement.body.append(CodeStatement(SIMPLE, inline))
    return statement


def javascript_outline(tokens: list[Token]) -> list[CodeStatement]:
    """The statements of a JavaScript or TypeScript block."""
    remaining = _joined_lines(tokens)[::-1]
    statements = []
    while remaining:
        if statement := _take_statement(remaining):
            statements.append(statement)
    return statements


def _joined_lines(tokens: list[Token]) -> list[Token]:
    """The tokens without the line breaks that end no statement."""
    result: list[Token] = []
    for item in tokens:
        if item.is_symbol(";") and (not result or result[-1].is_symbol(";", *_CONTINUES)):
            continue
        if result and result[-1].is_symbol(";") and item.is_symbol(*_CONTINUES, ":"):
            result.pop()
        result.append(item)
    return result


def _take_statement(remaining: list[Token]) -> CodeStatement | None:
    """Remove one statement from the tokens, which are in reverse order."""
    while remaining and _is_filler(remaining):
        remaining.pop()
    if not remaining:
        return None
    first = remaining[-1]
    kind = _KINDS.get(first.text)
    if first.is_group("{"):
        kind = BLOCK
    elif first.text in ("case", "default"):
        remaining.pop()
        return CodeStatement(IF, _take_until(remaining, ":"), first)
    elif kind is None or first.text in ("elif", "def", "except", "match"):
        return _simple_or_function(_take_until(remaining, ";"))
    else:
        remaining.pop()
    return _take_body(CodeStatement(kind, _take_head(kind, remaining), first), remaining)


def _take_body(statement: CodeStatement, remaining: list[Token]) -> CodeStatement:
    """Give a statement its block, or the one statement after it. `else if` becomes one arm."""
    while remaining and remaining[-1].is_symbol(";"):
        remaining.pop()
    if remaining and remaining[-1].is_group("{"):
        statement.body = javascript_outline(remaining.pop().items)
    elif inner := _take_statement(remaining):
        if statement.kind == ELSE and inner.kind == IF:
            inner.continues_if = True
            return inner
        statement.body = [inner]
    return statement


def _is_filler(remaining: list[Token]) -> bool:
    if remaining[-1].text == "default":
        return len(remaining) < 2 or not remaining[-2].is_symbol(":")
    return remaining[-1].is_symbol(";") or remaining[-1].text in _MODIFIERS


def _take_head(kind: str, remaining: list[Token]) -> list[Token]:
    head = []
    if kind in (FUNCTION, CLASS):
        while remaining and not remaining[-1].is_group("{"):
            head.append(remaining.pop())
        return head
    if remaining and remaining[-1].text == "await" and kind == BLOCK:
        remaining.pop()
    if remaining and remaining[-1].is_group("(") and kind != ELSE:
        return remaining.pop().items
    return []


def _take_until(remaining: list[Token], symbol: str) -> list[Token]:
    taken = []
    while remaining and not (item := remaining.pop()).is_symbol(symbol):
        taken.append(item)
    return taken


def _simple_or_function(line: list[Token]) -> CodeStatement:
    """Tell `const name = (a) => {...}` and a method, `name(a) {...}`, from other statements."""
    if len(line) > 3 and line[0].text in DECLARATIONS and line[2].is_symbol("="):
        if function := function_expression(line[3:]):
            function.head.insert(0, line[1])
            return function
    elif len(line) > 2 and line[1].is_group("(") and line[-1].is_group("{"):
        method = CodeStatement(FUNCTION, line[:2])
        method.body = javascript_outline(line[-1].items)
        return method
    return CodeStatement(SIMPLE, line)


def function_expression(items: list[Token]) -> CodeStatement | None:
    """The function that the tokens are, without a name; None if they are something else."""
    if items and items[0].text == "async":
        items = items[1:]
    arrows = [at for at, item in enumerate(items) if item.is_symbol("=>")]
    if items and items[0].text == "function":
        head = [item for item in items if item.is_group("(")][:1]
        body = items[-1:]
    elif arrows and (arrows[0] == 1 or items[0].is_group("(")):
        head = items[:1]
        body = items[arrows[0] + 1 :]
    else:
        return None
    function = CodeStatement(FUNCTION, head)
    function.body = javascript_outline(body)
    return function
