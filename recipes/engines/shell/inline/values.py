"""Works out the paths and commands that expressions in inline code stand for.

A value is a list of texts: the items of a list, or what a loop's variable may be. What cannot be
told is a placeholder, as in the shell engine.
"""

from __future__ import annotations

import bisect
import os

from recipes.engines.shell.arguments import words
from recipes.engines.shell.command import Command
from recipes.engines.shell.globs import expand_glob
from recipes.engines.shell.inline.tokens import GROUP, NAME, SHELL, STRING, Token, split, tokenize
from recipes.engines.shell.unknown import is_known, placeholder

UNKNOWN = [placeholder("value:")]
_MAX_VALUES = 200
_MAX_LENGTH = 20_000
_NEW_TEMPS = words("""
    mkdtemp mkdtempSync mktmpdir TemporaryDirectory NamedTemporaryFile mkstemp tempdir tempnam
    makeTempDir makeTempDirSync
""")
_JOINS = words("join joinpath resolve Path PurePath Pathname catfile catdir new")
_UNCHANGED = words("""
    str String fspath abspath realpath normpath normalize absolute as_posix to_s toString strip
    trim name list sorted text
""")
_ENVIRONMENTS = ("environ", "env", "ENV", "$ENV", "$_ENV")
_GLOBS = ("glob", "iglob", "globSync", "rglob", "iterdir")
_PREFIX_WORDS = ("await", "new")


class Variables:
    """Every value that each variable has had, so that a snapshot copies nothing."""

    def __init__(self) -> None:
        #: name -> (when it was set, its value or None), oldest first
        self._history: dict[str, list[tuple[int, list[str] | None]]] = {}
        self._now = 0

    def get(self, name: str) -> list[str] | None:
        history = self._history.get(name, [])
        later = bisect.bisect_left(history, (self._now + 1,))
        return history[later - 1][1] if later else None

    def __setitem__(self, name: str, value: list[str] | None) -> None:
        self._now += 1
        self._history.setdefault(name, []).append((self._now, value))

    def snapshot(self) -> Variables:
        """A view for reading, which later assignments do not change."""
        view = Variables()
        view._history = self._history
        view._now = self._now
        return view


class Evaluator:
    def __init__(self, command: Command, language: str, argv: list[str], filters: bool) -> None:
        """`filters`: the code has conditions, so a loop may not act on all that it lists."""
        self.command, self.language, self.argv, self.filters = command, language, argv, filters
        self.variables = Variables()
        #: What `import a as b` has renamed.
        self.aliases: dict[str, str] = {}
        self.cwd = command.cwd

    def snapshot(self) -> Evaluator:
        """An evaluator that keeps the variables and the directory of this moment."""
        frozen = Evaluator(self.command, self.language, self.argv, self.filters)
        frozen.variables = self.variables.snapshot()
        frozen.aliases = self.aliases
        frozen.cwd = self.cwd
        return frozen

    def value(self, items: list[Token]) -> list[str]:
        if self.language == "perl" and items[2:] and items[0].text + items[-1].text == "<>":
            pattern = "".join(item.text for item in items[1:-1])
            return self._glob(["."], [self._from_home(pattern)], False)
        glue = "." if self.language in ("perl", "php") else "+"
        result = [""]
        for term in split(items, glue):
            first, *below = [self._chain(part) for part in split(term, "/")] or [UNKNOWN]
            result = _product(result, _joined([first, *below]), "")
        return result if items else UNKNOWN

    def arguments(self, group: Token) -> list[list[str]]:
        """The positional ones."""
        parts = split(group.items, ",")
        parts = [p for p in parts if not (p[1:2] and p[1].is_symbol("=", ":", "=>"))]
        return [self.value(part) for part in parts if not part[0].is_group("{")]

    def _chain(self, items: list[Token]) -> list[str]:
        """`os.path.join(a, 'b')`, `Path.home().parent`, `ENV['HOME']`, a literal or a variable."""
        value: list[str] | None = None
        previous = ""
        for at, item in enumerate(items):
            following = items[at + 1] if at + 1 < len(items) else None
            if item.kind in (STRING, SHELL):
                value = self._string(item) if item.kind == STRING else UNKNOWN
            elif item.kind == NAME and item.text not in _PREFIX_WORDS:
                called = following is not None and following.is_group("(")
                arguments = self.arguments(following) if following and called else []
                if following and following.kind == STRING:  # a call without brackets
                    return self._step(value, previous, item.text, [self._string(following)]) or []
                value = self._step(value, previous, item.text, arguments)
                previous = item.text
            elif item.kind == GROUP and at == 0:
                is_literal = not any(part.text == "for" for part in item.items)
                members = self.arguments(item) if is_literal else [UNKNOWN]
                value = [text for member in members for text in member][:_MAX_VALUES]
            elif item.is_group("[{"):
                value = self._index(previous, item)
            elif item.kind != GROUP and not item.is_symbol(".", "::") and item.kind != NAME:
                return UNKNOWN
        return UNKNOWN if value is None else value

    def _string(self, token: Token) -> list[str]:
        result = [""]
        for at, piece in enumerate(token.pieces):
            value = self.value(tokenize(piece, self.language)) if at % 2 else [piece]
            result = _product(result, value, "")
        return result

    def _index(self, owner: str, group: Token) -> list[str]:
        key = "".join(item.text or "".join(item.pieces) for item in group.items)
        if owner in _ENVIRONMENTS:
            return self._variable(key)
        if owner in ("argv", "ARGV", "$ARGV") and key.isdecimal():
            at = int(key[:4]) - (owner == "argv")
            return self.argv[at : at + 1] or UNKNOWN
        return self._glob(["."], [key], False) if owner == "Dir" else UNKNOWN

    def _variable(self, name: str) -> list[str]:
        # Any other variable may differ in the agent's shell, or be a secret that a message shows.
        is_shared = name in ("HOME", "USER", "TMPDIR") and self.command.place is None
        inherited = self.command.script.environment if is_shared else {}
        value = self.command.env.get(name, inherited.get(name))
        return [value] if value else [placeholder(name) if name.isidentifier() else UNKNOWN[0]]

    def _step(
        self, value: list[str] | None, previous: str, name: str, arguments: list[list[str]]
    ) -> list[str] | None:
        """The value after `.name(arguments)`. None while the chain only names modules."""
        subject = arguments[0] if arguments else value
        if not previous and value is None and (known := self.variables.get(name)) is not None:
            return known
        if name == "getenv" or (previous in _ENVIRONMENTS and name in ("get", "fetch")):
            return self._variable("".join(subject or []))
        if previous in _ENVIRONMENTS:
            return self._variable(name)
        if name in ("home", "homedir"):
            return self._variable("HOME")
        if name in ("cwd", "getcwd", "pwd", "__dirname"):
            return [self.cwd]
        if name in ("gettempdir", "tmpdir", "sys_get_temp_dir", *_NEW_TEMPS):
            return ["/tmp/XXXXXX" if name in _NEW_TEMPS else "/tmp"]
        if name in _JOINS and (arguments or value):
            return _joined([value, *arguments] if value else arguments)
        if subject is None:
            return None
        if name in ("expanduser", "expand_path"):
            return [self._from_home(path) for path in subject]
        if name in ("dirname", "parent"):
            return [os.path.dirname(path) if is_known(path) else UNKNOWN[0] for path in subject]
        if name == "split" and (value is None or not arguments):
            return " ".join(subject).split()
        if name == "walk":  # its folder comes first in `for folder, _, files in ...`
            return subject
        if name in ("listdir", "readdirSync") and not self.filters:
            return self.names_in(subject)
        if name in _GLOBS:
            patterns = [self._from_home(p) for p in arguments[0]] if arguments else ["*"]
            return self._glob(value or ["."], patterns, name == "rglob")
        if name == "require" or (value is None and not arguments):
            return None
        return subject if name in _UNCHANGED else UNKNOWN

    def names_in(self, folders: list[str]) -> list[str]:
        return [os.path.basename(path) for path in self._glob(folders, ["*"], False)]

    def _from_home(self, path: str) -> str:
        return self._variable("HOME")[0] + path[1:] if path[:2] in ("~", "~/") else path

    def _glob(self, folders: list[str], patterns: list[str], deep: bool) -> list[str]:
        found: list[str] = []
        for pattern in _joined([folders, ["**/" * deep + pattern for pattern in patterns]]):
            start, is_deep, name = pattern.partition("/**/")
            if not is_known(pattern) or (self.filters and pattern.endswith("/*")):
                found += UNKNOWN
            elif is_deep:  # the guard already knows what a search would find
                argv = ["find", start, "-name", name.rpartition("/")[2]]
                search = Command(self.command.script, argv, self.cwd)
                search.place = self.command.place
                found.append(self.command.script.output_of([search]))
            else:
                paths = None if self.command.place else expand_glob(pattern, self.cwd)
                found += UNKNOWN if paths is None else paths
        return found


def _product(starts: list[str], ends: list[str], between: str) -> list[str]:
    pairs = ((start, end) for start in starts[:_MAX_VALUES] for end in ends)
    texts = []
    for start, end in pairs:
        is_absolute = between and end.startswith("/")
        text = end if is_absolute else start + between + end
        texts.append(text if len(text) < _MAX_LENGTH or not start else UNKNOWN[0])
        if len(texts) >= max(_MAX_VALUES, len(ends)):
            break
    return texts


def _joined(parts: list[list[str]]) -> list[str]:
    result = parts[0]
    for part in parts[1:]:
        result = _product(result, part, "/")
    return result
