"""Works out the paths and commands that expressions in inline code stand for.

A value is a list of texts: the items of a list, or what a loop's variable may be. What cannot be
told is a placeholder, as in the shell engine.
"""

from __future__ import annotations

import bisect
import os

from recipes.engines.shell.arguments import words
from recipes.engines.shell.builtins import TEMPORARY_MARK
from recipes.engines.shell.command import Command
from recipes.engines.shell.inline.tokens import (
    GROUP,
    NAME,
    SHELL,
    STRING,
    SYMBOL,
    Token,
    is_keyword_argument,
    joined_text,
    split,
    tokenize,
)
from recipes.engines.shell.pathname_expansion import expand_glob
from recipes.engines.shell.unknown import OPEN, is_known, placeholder

UNKNOWN = [placeholder("value:")]
_MAX_VALUES = 200
_MAX_LENGTH = 20_000
_MAX_INDEX_DIGITS = 4
# Functions and attributes, by what they give.
_NEW_TEMPS = words("""
    mkdtemp mkdtempSync mktmpdir TemporaryDirectory NamedTemporaryFile mkstemp tempdir tempnam
    makeTempDir makeTempDirSync
""")
_JOINS = words("join joinpath resolve Path PurePath Pathname catfile catdir new")
_UNCHANGED = words("""
    str String fspath abspath realpath normpath normalize absolute as_posix to_s toString strip
    trim name list sorted text parents fileURLToPath sql SQL
""")
_ENVIRONMENTS = ("environ", "env", "ENV", "$ENV", "$_ENV")
_OWN_FILE = ("__file__", "__filename", "meta.url", "meta.filename")
_OWN_FOLDER = ("__dirname", "meta.dirname", "meta.dir")
_GLOBS = ("glob", "iglob", "globSync", "rglob", "iterdir")
_PREFIX_WORDS = ("await", "new")
#: What follows the last token.
_END = Token(SYMBOL, ";")


class Variables:
    """Every value that each variable has had, so that a snapshot copies nothing."""

    def __init__(self) -> None:
        #: name -> (when it was set, its value or None), oldest first
        self._history: dict[str, list[tuple[int, list[str] | None]]] = {}
        self._now = 0

    def get(self, name: str) -> list[str] | None:
        """The value as of this moment; None if the variable is not set."""
        history = self._history.get(name, [])
        later = bisect.bisect_left(history, (self._now + 1,))
        return history[later - 1][1] if later else None

    def assign(self, name: str, value: list[str] | None) -> None:
        """Set a variable from now on, or unset it with None."""
        self._now += 1
        self._history.setdefault(name, []).append((self._now, value))

    def snapshot(self) -> Variables:
        """A view for reading, which later assignments do not change."""
        view = Variables()
        view._history = self._history
        view._now = self._now
        return view


class Evaluator:
    """Evaluates expressions in the code of `command`, which gets the arguments `argv`.

    `filters`: the code has conditions, so a loop may not act on all that it lists.
    """

    #: The path of the file that the code is in, if it is in one.
    file = ""

    def __init__(self, command: Command, language: str, argv: list[str], *, filters: bool) -> None:
        self.command = command
        self.language = language
        self.argv = argv
        self.filters = filters
        self.variables = Variables()
        #: What `import a as b` has renamed.
        self.aliases: dict[str, str] = {}
        self.cwd = command.cwd

    def snapshot(self) -> Evaluator:
        """An evaluator that keeps the variables and the directory of this moment."""
        frozen = Evaluator(self.command, self.language, self.argv, filters=self.filters)
        frozen.variables = self.variables.snapshot()
        frozen.aliases = self.aliases
        frozen.cwd = self.cwd
        frozen.file = self.file
        return frozen

    def value(self, items: list[Token]) -> list[str]:
        """The value of an expression, which may join strings with `+` and paths with `/`."""
        if not items:
            return UNKNOWN
        if self.language == "perl" and len(items) > 2 and items[0].text + items[-1].text == "<>":
            return self._glob(["."], [self._from_home(joined_text(items[1:-1]))])
        if self.file and len(choices := alternatives(items)) > 1:
            return self._first_that_is_set(choices)
        concatenation = "." if self.language in ("perl", "php") else "+"
        result = [""]
        for term in split(items, concatenation):
            components = [self._chain(part) for part in split(term, "/")]
            result = _product(result, _joined(components or [UNKNOWN]))
        return result

    def _first_that_is_set(self, choices: list[list[Token]]) -> list[str]:
        for choice in choices:
            value = self.value(choice)
            is_unset = len(value) == 1 and value[0].startswith(OPEN) and ":" not in value[0]
            if not is_unset:
                break
        return value

    def arguments(self, group: Token) -> list[list[str]]:
        """The value of each positional argument in the brackets."""
        values = []
        for part in split(group.items, ","):
            if not is_keyword_argument(part) and not part[0].is_group("{"):
                values.append(self.value(part))
        return values

    def names_in(self, folders: list[str]) -> list[str]:
        """The names of the entries in these folders."""
        return [os.path.basename(path) for path in self._glob(folders, ["*"])]

    def _chain(self, items: list[Token]) -> list[str]:
        """The value of `os.path.join(a, 'b')`, `Path.home().parent`, `ENV['A']` or a literal."""
        value: list[str] | None = None
        owner = ""  # the last name so far
        for at, item in enumerate(items):
            if item.kind == NAME:
                if item.text in _PREFIX_WORDS:
                    continue
                following = items[at + 1] if at + 1 < len(items) else _END
                if following.kind == STRING:  # a call without brackets
                    return self._member(value, owner, item.text, [self._string(following)]) or []
                arguments = self.arguments(following) if following.is_group("(") else []
                value = self._member(value, owner, item.text, arguments)
                owner = item.text
            elif item.kind in (STRING, SHELL) or (item.kind == GROUP and at == 0):
                value = self._literal(item)
            elif item.is_group("[") and owner == "parents" and value:
                value = [_ancestor(path, joined_text(item.items)) for path in value]
            elif item.is_group("[{"):
                value = self._index(owner, item)
            elif item.is_symbol("*") and at == 0:  # it spreads a list
                continue
            elif item.kind != GROUP and not item.is_symbol(".", "::"):
                return UNKNOWN
        if value is None:
            return UNKNOWN
        return value

    def _literal(self, token: Token) -> list[str]:
        """The value of a string or a list. Backticks and comprehensions are unknown."""
        if token.kind == STRING:
            return self._string(token)
        if token.kind == SHELL or any(item.text == "for" for item in token.items):
            return UNKNOWN
        return flatten(self.arguments(token))[:_MAX_VALUES]

    def _string(self, token: Token) -> list[str]:
        result = [""]
        for at, piece in enumerate(token.pieces):
            is_expression = at % 2 == 1
            if is_expression:
                result = _product(result, self.value(tokenize(piece, self.language)))
            else:
                result = _product(result, [piece])
        return result

    def _index(self, owner: str, group: Token) -> list[str]:
        """The value of `owner[key]`."""
        key = "".join(item.text or "".join(item.pieces) for item in group.items)
        if owner in _ENVIRONMENTS:
            return [self._environment_variable(key)]
        if owner in ("argv", "ARGV", "$ARGV") and key.isdecimal():
            index = int(key[:_MAX_INDEX_DIGITS])
            if owner == "argv":  # it starts with the program's name
                index -= 1
            return self.argv[index : index + 1] or [placeholder("ARGUMENT")]
        if owner == "Dir":
            return self._glob(["."], [key])
        return UNKNOWN

    def _environment_variable(self, name: str) -> str:
        value = self.command.env.get(name)
        # Any other variable may differ in the agent's shell, or be a secret that a message shows.
        if value is None and name in ("HOME", "USER", "TMPDIR") and self.command.place is None:
            value = self.command.script.environment.get(name)
        if value:
            return value
        if self.file and name.isidentifier() and name in self.command.script.environment:
            return placeholder(name + ":")
        if name.isidentifier():
            return placeholder(name)
        return UNKNOWN[0]

    def _member(
        self, value: list[str] | None, owner: str, name: str, arguments: list[list[str]]
    ) -> list[str] | None:
        """The value after `.name(arguments)`. None while the chain only names modules."""
        if (attribute := self.variables.get(f"{owner}.{name}")) is not None:
            return attribute
        if not owner and value is None and (variable := self.variables.get(name)) is not None:
            return variable
        if len(arguments) == 2 and self._reads_unset_variable(owner, name, arguments[0]):
            return arguments[1]
        subject = arguments[0] if arguments else value
        if (text := self._from_surroundings(owner, name, subject)) is not None:
            return [text]
        if name in _JOINS and value:
            return _joined([value, *arguments])
        if name in _JOINS and arguments:
            return _joined(arguments)
        if subject is None or name == "require":
            return None
        if name in _GLOBS:
            return self._call_glob(name, value or ["."], arguments)
        if name == "split" and value is not None and arguments:  # at a separator of its own
            return UNKNOWN
        return self._apply(name, subject)

    def _reads_unset_variable(self, owner: str, name: str, key: list[str]) -> bool:
        """Whether it is a file's `getenv(key, default)`, and so gives the default."""
        if not self.file or not (name == "getenv" or (owner in _ENVIRONMENTS and name == "get")):
            return False
        variable = first_text(key)
        return variable not in self.command.env and variable not in self.command.script.environment

    def _from_surroundings(self, owner: str, name: str, subject: list[str] | None) -> str | None:
        """An environment variable or a well-known folder, if the name asks for one."""
        if name == "getenv" or (owner in _ENVIRONMENTS and name in ("get", "fetch")):
            return self._environment_variable("".join(subject or []))
        if owner in _ENVIRONMENTS:
            return self._environment_variable(name)
        if self.file and (name in _OWN_FILE or f"{owner}.{name}" in _OWN_FILE):
            return self.file
        if self.file and (name in _OWN_FOLDER or f"{owner}.{name}" in _OWN_FOLDER):
            return os.path.dirname(self.file)
        if name in ("home", "homedir"):
            return self._environment_variable("HOME")
        if name in ("cwd", "getcwd", "pwd", "__dirname"):
            return self.cwd
        if name in ("gettempdir", "tmpdir", "sys_get_temp_dir"):
            return "/tmp"
        if name in _NEW_TEMPS:
            return f"/tmp/{TEMPORARY_MARK}"
        return None

    def _apply(self, function: str, subject: list[str]) -> list[str]:
        """The result of a function of one value."""
        if function in ("expanduser", "expand_path"):
            return [self._from_home(path) for path in subject]
        if function in ("dirname", "parent"):
            return [_dirname(path) for path in subject]
        if function == "split":
            return " ".join(subject).split()
        if function == "walk":  # its folder comes first in `for folder, _, files in ...`
            return subject
        if function in ("listdir", "readdirSync") and not self.filters:
            return self.names_in(subject)
        if function in _UNCHANGED:
            return subject
        return UNKNOWN

    def _from_home(self, path: str) -> str:
        if path == "~" or path.startswith("~/"):
            return self._environment_variable("HOME") + path[1:]
        return path

    def _call_glob(self, name: str, folders: list[str], arguments: list[list[str]]) -> list[str]:
        patterns = ["*"]
        if arguments:
            patterns = [self._from_home(pattern) for pattern in arguments[0]]
        if name == "rglob":
            patterns = ["**/" + pattern for pattern in patterns]
        return self._glob(folders, patterns)

    def _glob(self, folders: list[str], patterns: list[str]) -> list[str]:
        return flatten([self._matches(pattern) for pattern in _joined([folders, patterns])])

    def _matches(self, pattern: str) -> list[str]:
        if not is_known(pattern) or (self.filters and pattern.endswith("/*")):
            return UNKNOWN
        start, any_depth, rest = pattern.partition("/**/")
        if any_depth:  # the guard already knows what a search would find
            search = self.command.stand_in(["find", start, "-name", rest.rpartition("/")[2]])
            search.cwd = self.cwd
            return [self.command.script.output_of([search])]
        if self.command.place:
            return UNKNOWN
        paths = expand_glob(pattern, self.cwd)
        if paths is None:
            return UNKNOWN
        return paths


def alternatives(items: list[Token]) -> list[list[Token]]:
    """The sides of `a or b`, `a || b` and `a ?? b`."""
    parts: list[list[Token]] = [[]]
    for at, item in enumerate(items):
        is_doubled = any(other.text == item.text for other in items[max(at - 1, 0) : at + 2 : 2])
        if item.text == "or" or (item.is_symbol("|", "?") and is_doubled):
            parts.append([])
        else:
            parts[-1].append(item)
    return [part for part in parts if part]


def flatten(values: list[list[str]]) -> list[str]:
    """The texts of all these values, in one list."""
    return [text for value in values for text in value]


def first_text(value: list[str]) -> str:
    """The first text of a value; the empty string if it has none."""
    return value[0] if value else ""


def _dirname(path: str) -> str:
    if is_known(path):
        return os.path.dirname(path)
    return UNKNOWN[0]


def _ancestor(path: str, index: str) -> str:
    """The value of `path.parents[index]`."""
    if len(index) != 1 or not index.isdecimal():
        return UNKNOWN[0]
    for _ in range(int(index) + 1):
        path = _dirname(path)
    return path


def _product(starts: list[str], ends: list[str], separator: str = "") -> list[str]:
    """Each start joined with each end, up to a limit. With a separator, they are paths."""
    limit = max(_MAX_VALUES, len(ends))
    texts = []
    for start in starts[:_MAX_VALUES]:
        for end in ends:
            text = start + separator + end
            if separator and end.startswith("/"):
                text = end
            if start and len(text) >= _MAX_LENGTH:
                text = UNKNOWN[0]
            texts.append(text)
            if len(texts) >= limit:
                return texts
    return texts


def _joined(components: list[list[str]]) -> list[str]:
    """The paths that these components make."""
    result = components[0]
    for component in components[1:]:
        result = _product(result, component, "/")
    return result
