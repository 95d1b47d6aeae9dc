"""Finds the statements in SQL text that drop or empty something."""

from __future__ import annotations

import re

from recipes.engines.shell.unknown import shown

DROPS = "drops"
EMPTIES = "empties"

# An unclosed string or comment runs to the end, so that no text is scanned twice.
_TOKEN = r"""
    --[^\n]* | /\*.*?(?:\*/|\Z) | \$(?P<tag>[A-Za-z_]*)\$.*?(?:\$(?P=tag)\$|\Z)
  | '(?:[^'%s]|''%s)*'? | ^[ \t]*[\\.][a-z][^\n]*
  | (?:[\w\ue000\ue001:.]|"[^"]*"|`[^`]*`|\[\w+\])+ | [;(),=<>!]
"""
_HOLD_DATA = ("DATABASE", "SCHEMA", "TABLE", "KEYSPACE", "TABLESPACE", "OWNED", "USER", "ROLE")
_IN_COLUMNS = ("TYPE", "DOMAIN", "EXTENSION")  # CASCADE drops the columns that use them
_FILLERS = ("IF", "NOT", "EXISTS", "ONLY", "TABLE", "FROM", ",", "LOW_PRIORITY", "IGNORE", "BY")
_NOT_COLUMNS = ("CONSTRAINT", "INDEX", "KEY", "PRIMARY", "FOREIGN", "CHECK", "DEFAULT", "NOT")
_ALWAYS_TRUE = re.compile(r"1|TRUE|(\S+) = \1|ID IS NOT NULL|ID > =? ?0|\S+ LIKE '%'")
#: A statement may follow these with no semicolon: a common table, or T-SQL's `USE x DROP ...`.
_PREAMBLES = ("WITH", "USE", "IF")
_VERBS = ("SELECT", "INSERT", "MERGE", "DELETE", "UPDATE", "DROP", "TRUNCATE", "ALTER")
_CLAUSE_ENDS = ("RETURNING", "ORDER")


class Loss:
    """`kind` is DROPS or EMPTIES. `names` are the tables or databases concerned."""

    #: What the last USE before it chose.
    database = ""

    def __init__(self, kind: str, verb: str, names: list[str]) -> None:
        self.kind, self.names = kind, [_plain(name) for name in names]
        self.text = f"{verb} {shown(', '.join(names))}".strip()
        self.is_ddl = kind == DROPS or verb == "TRUNCATE"


def losses(text: str, mysql: bool = False) -> list[Loss]:
    """Leaves out what the text itself made, copied or rolls back.

    In MySQL a backslash escapes a quote, and a DROP or TRUNCATE cannot be rolled back.
    """
    found: list[Loss] = []
    made: set[str] = set()
    transaction: int | None = None
    database = ""
    for statement in _statements(text, backslashes=mysql):
        words = [token.upper() for token in statement]
        if words[0] == "USE":
            database = _plain("".join(statement[1:2]))
        if words[0] in ("BEGIN", "START"):
            transaction = len(found)
        elif words[0] in ("COMMIT", "END"):
            transaction = None
        elif words[0] in ("ROLLBACK", "ABORT") and "TO" not in words and transaction is not None:
            found[transaction:] = [loss for loss in found[transaction:] if mysql and loss.is_ddl]
            transaction = None
        elif words[0] == "CREATE" and "EXISTS" not in words[:6] and "REPLACE" not in words[:3]:
            kinds = [at for at, word in enumerate(words[:4]) if word in _HOLD_DATA]
            if kinds:
                made.update(map(_plain, statement[kinds[0] + 1 : kinds[0] + 2]))
                if "AS" in words and "WHERE" not in words and "FROM" in words:
                    made.update(map(_plain, _names(statement, words.index("FROM"))))  # a copy
        elif words[0] == "INSERT" and "SELECT" in words and "FROM" in words[-2:]:
            made.add(_plain(statement[-1]))  # SQLite's way to alter a table: copy, drop, rename
        elif (loss := _loss(statement, words)) and not (loss.names and made >= set(loss.names)):
            loss.database = database
            found.append(loss)
    return found


def _statements(text: str, backslashes: bool) -> list[list[str]]:
    pattern = _TOKEN % ((r"\\", r"|\\.") if backslashes else ("", ""))
    statements: list[list[str]] = [[]]
    for match in re.finditer(pattern, text, re.VERBOSE | re.DOTALL | re.MULTILINE):
        token = match.group().lstrip()
        if token in (";", "GO") or token[0] in "\\.":
            statements.append([])
        elif match.group("tag") is not None and statements[-1] == ["DO"]:
            body = token.strip("$").removeprefix(match.group("tag")).replace("$", " ")
            statements += _statements(re.sub(r"(?i)\b(BEGIN|THEN|LOOP)\b", ";", body), False)
        elif not token.startswith(("--", "/*")):
            statements[-1].append(token)
    return [statement for statement in statements if statement]


def _loss(statement: list[str], words: list[str]) -> Loss | None:
    start = 0
    if words[0] in _PREAMBLES or words[:2] == ["EXPLAIN", "ANALYZE"]:  # ANALYZE really runs it
        start = next((at for at in _top_level(words) if words[at] in _VERBS), 0)
    statement, words = statement[start:], words[start:]
    verb, second = words[0], "".join(words[1:2])
    if verb == "DROP" and (second in _HOLD_DATA or (second in _IN_COLUMNS and "CASCADE" in words)):
        return Loss(DROPS, f"DROP {second}", _names(statement, 2))
    if verb == "TRUNCATE":
        return Loss(EMPTIES, verb, _names(statement, 1))
    if (verb == "DELETE" or (verb == "UPDATE" and "SET" in words)) and _takes_every_row(words):
        return Loss(EMPTIES, f"{verb} of every row in", _names(statement, 1))
    if verb == "ALTER" and second == "TABLE":
        following = [b for a, b in zip(words, words[1:]) if a == "DROP"]
        if any(word not in (*_NOT_COLUMNS, "IDENTITY", "EXPRESSION") for word in following):
            return Loss(DROPS, "a column or partition of", _names(statement, 2))
    return None


def _top_level(words: list[str]) -> list[int]:
    positions, depth = [], 0
    for at, word in enumerate(words):
        depth += (word == "(") - (word == ")")
        if depth == 0:
            positions.append(at)
    return positions


def _takes_every_row(words: list[str]) -> bool:
    outer = [words[at] for at in _top_level(words)]
    if "WHERE" not in outer:
        return "LIMIT" not in outer and "JOIN" not in outer and "TOP" not in outer
    condition = outer[outer.index("WHERE") + 1 :]
    ends = [at for at, word in enumerate(condition) if word in _CLAUSE_ENDS]
    choices = " ".join(condition[: ends[0] if ends else None]).split(" OR ")
    return any(map(_ALWAYS_TRUE.fullmatch, choices))


def _names(statement: list[str], start: int) -> list[str]:
    """The list of names that begins at `start`, after words such as IF EXISTS."""
    names: list[str] = []
    for at in range(start, len(statement)):
        if statement[at].upper() not in _FILLERS:
            names.append(statement[at])
            if statement[at + 1 : at + 2] != [","]:
                break
    return names


def _plain(name: str) -> str:
    return name.strip('"`[]').lower()
