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
_COLUMN_PROPERTIES = ("IDENTITY", "EXPRESSION")
_ALWAYS_TRUE = re.compile(r"1|TRUE|(\S+) = \1|ID IS NOT NULL|ID > =? ?0|\S+ LIKE '%'")
#: A statement may follow these with no semicolon: a common table, or T-SQL's `USE x DROP ...`.
_PREAMBLES = ("WITH", "USE", "IF")
_VERBS = ("SELECT", "INSERT", "MERGE", "DELETE", "UPDATE", "DROP", "TRUNCATE", "ALTER")
#: The clients' own spellings of USE.
_RECONNECT = re.compile(r"\\(?:c|connect|u|r)[ \t]+([^\s;]+)")
_CLAUSE_ENDS = ("RETURNING", "ORDER")


class SqlLoss:
    """A statement that loses data. `kind` is DROPS or EMPTIES.

    `names` are the tables or databases concerned.
    """

    #: What the last USE before it chose.
    database = ""

    def __init__(self, kind: str, verb: str, names: list[str]) -> None:
        self.kind = kind
        self.verb = verb
        self.names = [_plain(name) for name in names]
        self.text = f"{verb} {shown(', '.join(names))}".strip()

    @property
    def is_ddl(self) -> bool:
        return self.kind == DROPS or self.verb == "TRUNCATE"

    @property
    def is_temporary(self) -> bool:
        """Whether the names say that all of these tables are made for the moment."""
        return bool(self.names) and all(name.startswith(("tmp_", "temp_")) for name in self.names)


def losses(text: str, *, mysql: bool = False) -> list[SqlLoss]:
    """The statements that lose data, apart from what the text itself made, copied or rolls back.

    In MySQL a backslash escapes a quote, and a DROP or TRUNCATE cannot be rolled back.
    """
    session = _SqlSession(mysql=mysql)
    for statement in _statements(text, backslashes=mysql):
        session.run(statement)
    return session.losses


class _SqlSession:
    """Follows the statements of one text in order."""

    def __init__(self, *, mysql: bool) -> None:
        self.losses: list[SqlLoss] = []
        self._mysql = mysql
        #: What the text has created or copied, and so may drop.
        self._expendable: set[str] = set()
        #: How many losses there were when the open transaction began.
        self._transaction_start: int | None = None
        self._database = ""

    def run(self, statement: list[str]) -> None:
        words = [token.upper() for token in statement]
        verb = words[0]
        if verb == "USE" and len(statement) > 1:
            self._database = _plain(statement[1])
        if verb in ("BEGIN", "START"):
            self._transaction_start = len(self.losses)
        elif verb in ("COMMIT", "END"):
            self._transaction_start = None
        elif verb in ("ROLLBACK", "ABORT") and "TO" not in words:
            self._roll_back()
        elif verb == "CREATE":
            self._expendable.update(map(_plain, _created_or_copied(statement, words)))
        elif verb == "INSERT" and "SELECT" in words and "FROM" in words[-2:]:
            # SQLite's way to alter a table: copy, drop, rename.
            self._expendable.add(_plain(statement[-1]))
        elif loss := _loss(statement, words):
            self._add(loss)

    def _add(self, loss: SqlLoss) -> None:
        if not loss.names or not self._expendable.issuperset(loss.names):
            loss.database = self._database
            self.losses.append(loss)

    def _roll_back(self) -> None:
        start = self._transaction_start
        if start is not None:
            self.losses[start:] = [
                loss for loss in self.losses[start:] if self._mysql and loss.is_ddl
            ]
        self._transaction_start = None


def _created_or_copied(statement: list[str], words: list[str]) -> list[str]:
    """What a CREATE surely makes anew, and the tables of which that is a whole copy."""
    if "EXISTS" in words[:6] or "REPLACE" in words[:3]:
        return []
    for position, word in enumerate(words[:4]):
        if word in _HOLD_DATA:
            names = statement[position + 1 : position + 2]
            if "AS" in words and "FROM" in words and "WHERE" not in words:
                names += _names(statement, words.index("FROM"))
            return names
    return []


def _statements(text: str, *, backslashes: bool) -> list[list[str]]:
    """The tokens of each statement, without comments and the client's own commands."""
    escapes = (r"\\", r"|\\.") if backslashes else ("", "")
    statements: list[list[str]] = [[]]
    for match in re.finditer(_TOKEN % escapes, text, re.VERBOSE | re.DOTALL | re.MULTILINE):
        token = match.group().lstrip()
        if connection := _RECONNECT.match(token):
            statements += [["USE", connection.group(1)], []]
        elif token in (";", "GO") or token[0] in "\\.":
            statements.append([])
        elif match.group("tag") is not None and statements[-1] == ["DO"]:
            body = token.strip("$").removeprefix(match.group("tag")).replace("$", " ")
            body = re.sub(r"(?i)\b(BEGIN|THEN|LOOP)\b", ";", body)
            statements += _statements(body, backslashes=False)
        elif not token.startswith(("--", "/*")):
            statements[-1].append(token)
    return [statement for statement in statements if statement]


def _loss(statement: list[str], words: list[str]) -> SqlLoss | None:
    start = _position_of_verb(words)
    statement = statement[start:]
    words = words[start:]
    verb = words[0]
    if verb == "DROP" and _drops_data(words):
        return SqlLoss(DROPS, f"DROP {words[1]}", _names(statement, 2))
    if verb == "TRUNCATE":
        return SqlLoss(EMPTIES, verb, _names(statement, 1))
    changes_rows = verb == "DELETE" or (verb == "UPDATE" and "SET" in words)
    if changes_rows and _takes_every_row(words):
        return SqlLoss(EMPTIES, f"{verb} of every row in", _names(statement, 1))
    if words[:2] == ["ALTER", "TABLE"] and _drops_column(words):
        return SqlLoss(DROPS, "a column or partition of", _names(statement, 2))
    return None


def _position_of_verb(words: list[str]) -> int:
    if words[0] in _PREAMBLES or words[:2] == ["EXPLAIN", "ANALYZE"]:  # ANALYZE really runs it
        for position in _top_level(words):
            if words[position] in _VERBS:
                return position
    return 0


def _drops_data(words: list[str]) -> bool:
    if len(words) < 2:
        return False
    return words[1] in _HOLD_DATA or (words[1] in _IN_COLUMNS and "CASCADE" in words)


def _drops_column(words: list[str]) -> bool:
    dropped = [following for word, following in zip(words, words[1:]) if word == "DROP"]
    return any(word not in _NOT_COLUMNS + _COLUMN_PROPERTIES for word in dropped)


def _top_level(words: list[str]) -> list[int]:
    """The positions that are in no parentheses."""
    positions = []
    depth = 0
    for position, word in enumerate(words):
        if word == "(":
            depth += 1
        elif word == ")":
            depth -= 1
        if depth == 0:
            positions.append(position)
    return positions


def _takes_every_row(words: list[str]) -> bool:
    outer = [words[position] for position in _top_level(words)]
    if "WHERE" not in outer:
        return "LIMIT" not in outer and "JOIN" not in outer and "TOP" not in outer
    condition = []
    for word in outer[outer.index("WHERE") + 1 :]:
        if word in _CLAUSE_ENDS:
            break
        condition.append(word)
    return any(map(_ALWAYS_TRUE.fullmatch, " ".join(condition).split(" OR ")))


def _names(statement: list[str], start: int) -> list[str]:
    """The list of names that begins at `start`, after words such as IF EXISTS."""
    names: list[str] = []
    for position in range(start, len(statement)):
        if statement[position].upper() not in _FILLERS:
            names.append(statement[position])
            if statement[position + 1 : position + 2] != [","]:
                break
    return names


def _plain(name: str) -> str:
    return name.strip('"`[]').lower()
