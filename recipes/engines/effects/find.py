"""Works out what a `find` expression selects, by walking the real tree."""

from __future__ import annotations

import os

from common.paths import is_within
from recipes.engines import file_kinds
from recipes.engines.shell.arguments import words
from recipes.engines.shell.globs import matches
from recipes.engines.shell.repeaters import FIND_ACTIONS, action_end
from recipes.engines.shell.syntax import MAX_NESTING, LimitError
from recipes.engines.shell.unknown import is_known, replace_unknown

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from recipes.engines.guard.judge import Judge
    from recipes.engines.shell.command import Command

    #: True, False, or None for "perhaps".
    Test = Callable[["_Entry", bool], "bool | None"]

MAX_VISITED = 100_000
_NAME_TESTS = ("-name", "-iname", "-path", "-ipath", "-wholename", "-iwholename")
_PRINTS = ("-print", "-print0", "-printf")
_FLAGS = frozenset(words("""
    -depth -d -xdev -mount -follow -daystart -noleaf -ls -true -print -print0 -delete -quit
    -ignore_readdir_race
"""))
_BARE_TESTS = ("-readable", "-writable", "-executable", "-nouser", "-nogroup")


class Selection:
    """`paths` as the search prints them. Of `trees`, everything inside is selected too."""

    def __init__(self, paths: list[str], trees: list[str] | None = None) -> None:
        self.paths = paths
        self.trees = trees or []


class _Entry:
    """A file to test. With no `local` path it stands for any file that is worth keeping."""

    def __init__(self, path: str, local: str = "", kind: str = "f") -> None:
        self.path, self.local, self.kind = path, local, kind
        self.selected = self.pruned = False


class _Expression:
    """Tests by age, size, owner or a command count as "perhaps": time changes what they match."""

    def __init__(self, words: list[str], action: str) -> None:
        self._words, self._at, self._action = words, 0, action
        self.depths = [0, 1 << 30]
        self.narrowed = self.has_action = False
        self._test = self._any(0)

    def selects(self, entry: _Entry) -> bool:
        result = self._test(entry, True)
        return entry.selected if self.has_action else result is not False

    def _peek(self) -> str:
        return self._words[self._at] if self._at < len(self._words) else ")"

    def _next(self) -> str:
        self._at += 1
        return self._words[self._at - 1] if self._at <= len(self._words) else ""

    def _any(self, depth: int) -> Test:
        choices = [self._all(depth)]
        while self._peek() in ("-o", "-or", ","):
            self._next()
            choices.append(self._all(depth))
        return _chain(choices, stops_on=True)

    def _all(self, depth: int) -> Test:
        tests = []
        while self._peek() not in ("-o", "-or", ",", ")"):
            tests.append(self._one(depth))
        return _chain(tests, stops_on=False)

    def _one(self, depth: int) -> Test:
        if depth > MAX_NESTING:
            raise LimitError(f"it is nested more than {MAX_NESTING} deep")
        word = self._next()
        if word == "(":
            group = self._any(depth + 1)
            self._next()
            return group
        if word in ("!", "-not"):
            inner = self._one(depth + 1)
            return lambda entry, sure: None if (r := inner(entry, sure)) is None else not r
        if word == self._action or (word in _PRINTS and self._action == "-print"):
            self._at += word == "-printf"
            self.has_action = True
            return _select
        if word in _FLAGS or word in ("-a", "-and"):
            return lambda entry, sure: True
        if word in ("-mindepth", "-maxdepth"):
            limit = self._next()
            if limit.isdecimal():
                self.depths[word == "-maxdepth"] = int(limit[:9])
            return lambda entry, sure: True
        if word == "-type":
            wanted = self._next().split(",")
            self.narrowed |= "f" not in wanted
            return lambda entry, sure: entry.kind in wanted if entry.local else None
        self.narrowed = True
        if word in _NAME_TESTS:
            return _name_test(word, replace_unknown(self._next(), "*"))
        if word in ("-regex", "-iregex"):
            return _regex_test(self._next(), word == "-iregex")
        if word in ("-xtype", "-lname") and (word == "-lname" or self._peek() == "l"):
            self._next()
            return _is_empty  # removing a link loses nothing either
        if word == "-inum" and self._peek().isdecimal():
            inode = int(self._next()[:30])
            return lambda entry, sure: _has_inode(entry.local, inode) if entry.local else None
        if word == "-prune":
            return _prune
        if word == "-empty" or (word == "-size" and self._peek() in ("0", "0c")):
            self._at += word == "-size"
            return _is_empty
        if word in FIND_ACTIONS:
            self._at = action_end(self._words, self._at - 1) + 1
        elif word not in _BARE_TESTS:
            self._next()
        return lambda entry, sure: None


def _chain(tests: list[Test], stops_on: bool) -> Test:
    def run(entry: _Entry, sure: bool) -> bool | None:
        doubt = False
        for test in tests:
            result = test(entry, sure and not doubt)
            if result is stops_on:
                return stops_on
            doubt |= result is None
        return None if doubt else not stops_on

    return run


def _select(entry: _Entry, sure: bool) -> bool:
    entry.selected = True
    return True


def _prune(entry: _Entry, sure: bool) -> bool:
    entry.pruned |= sure
    return True


def _is_empty(entry: _Entry, sure: bool) -> bool:
    return False  # for the guard's purpose: nothing is lost with an empty file


def _has_inode(path: str, inode: int) -> bool:
    return os.path.lexists(path) and os.lstat(path).st_ino == inode


def _name_test(option: str, pattern: str) -> Test:
    fold = str.lower if option.startswith("-i") else str
    whole = "path" in option or "whole" in option
    only_generated = file_kinds.is_generated(pattern.removesuffix("/*"))

    def test(entry: _Entry, sure: bool) -> bool | None:
        if not entry.local:
            return False if only_generated else None
        return matches(fold(pattern), fold(entry.path if whole else os.path.basename(entry.path)))

    return test


def _regex_test(pattern: str, ignore_case: bool) -> Test:
    """Groups count both as Emacs and as extended POSIX writes them: either may be meant."""
    import re

    if not is_known(pattern) or "[:" in pattern:
        return lambda entry, sure: None
    try:
        compiled = re.compile(re.sub(r"\\([(|){}])", r"\1", pattern), re.I if ignore_case else 0)
    except re.error:
        return lambda entry, sure: None
    return lambda entry, sure: bool(compiled.fullmatch(entry.path)) if entry.local else None


def search(
    command: Command, args: list[str], judge: Judge, each_file: bool, action: str = "-print"
) -> Selection:
    """What reaches `action`. A tree that cannot be seen counts as selected whole."""
    while args[:1] and args[0] in ("-H", "-L", "-P", "-E", "-x", "-s", "-d", "--"):
        args = args[1:]
    starts = (n for n, arg in enumerate(args) if arg[:1] == "-" or arg in ("(", "!"))
    count = next(starts, len(args))
    expression = _Expression(args[count:], action)
    stakes = judge.stakes(command)
    only_generated = not expression.selects(_Entry(""))
    takes_all = not expression.narrowed and expression.depths[0] <= 1 < expression.depths[1]
    selection = Selection([])
    for root in args[:count] or ["."]:
        local = command.path(root)
        is_system = local is not None and stakes.is_system(local)
        if only_generated and not is_system:
            continue
        if local and stakes.is_scratch(stakes.physical(local)):
            continue
        if local and expression.narrowed and os.path.realpath(local) in stakes.temps:
            # Of a temp folder, only the user's own trees in it matter.
            for own in stakes.own_roots:
                if is_within(own, os.path.realpath(local)):
                    _walk(expression, own, own, selection.paths, judge)
            continue
        if (
            local is None
            or not is_known(local)
            or (is_system and not os.access(local, os.R_OK))
            or (takes_all and not each_file)
        ):
            selection.trees.append(root)
        else:
            _walk(expression, root, local, selection.paths, judge)
    return selection


def _walk(expression: _Expression, root: str, local: str, found: list[str], judge: Judge) -> None:
    waiting = [(_Entry(root, local, "d" if os.path.isdir(local) else "f"), 0)]
    lowest, deepest = expression.depths
    for entry, depth in waiting:
        if depth >= lowest and expression.selects(entry):
            found.append(entry.path)
        name = os.path.basename(entry.local)
        if (
            entry.kind != "d"
            or entry.pruned
            or depth >= deepest
            or name in file_kinds.GENERATED_FOLDERS
        ):
            continue
        judge.seconds_left()
        try:
            children = list(os.scandir(entry.local))
        except OSError:
            continue
        if entry.local.endswith("/.git/objects"):
            children = children[:3]  # they are all alike
        for child in children:
            kind = "l" if child.is_symlink() else "d" if child.is_dir() else "f"
            path = f"{entry.path.rstrip('/')}/{child.name}"
            waiting.append((_Entry(path, f"{entry.local}/{child.name}", kind), depth + 1))
        if len(waiting) > MAX_VISITED:
            raise LimitError(f"it searches more than {MAX_VISITED:,} files")
