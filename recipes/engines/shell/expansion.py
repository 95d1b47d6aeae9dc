"""Turns words into arguments: parameters, substitutions, braces, `~`, splitting and globs.

Plain words need nothing from `globs`, so it is imported only where it is used.
"""

from __future__ import annotations

import os
import time

from recipes.engines.shell.command import Arg
from recipes.engines.shell.syntax import (
    MAX_LENGTH,
    Arithmetic,
    Array,
    LimitError,
    Parameter,
    Part,
    Substitution,
    Text,
    Word,
)
from recipes.engines.shell.unknown import is_known, placeholder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from recipes.engines.shell.command import Script
    from recipes.engines.shell.shell_state import State

_PLAIN = frozenset("*?[({~").isdisjoint
_INHERITED = ("HOME", "USER", "LOGNAME", "TMPDIR", "SHELL")
# The client gives these to hooks but not to the shell.
_HOOK_ONLY = ("CLAUDE_PROJECT_DIR", "CLAUDE_PLUGIN_", "CLAUDE_ENV_FILE", "OLDPWD")
_COMPUTED = ("RANDOM", "SECONDS", "UID", "EUID", "PPID", "BASHPID", "HOSTNAME", "EPOCHSECONDS")
_SPECIAL = {"$": "PID:", "!": "JOB:", "?": "STATUS:", "#": "COUNT:", "-": "FLAGS:"}
_MAX_WORK = 16 * MAX_LENGTH
_MAX_TRIMMED = 512


class Expander:
    script: Script

    def substitute(self, part: Substitution, state: State) -> str:
        """Walk a substitution and give its value."""
        raise NotImplementedError

    def charge(self, work: int) -> None:
        """Short text can ask for endless work, as in `a=$a$a` forty times."""
        self.script.work += work
        if self.script.work > _MAX_WORK:
            raise LimitError("it expands to too much")
        if time.monotonic() > self.script.deadline:
            raise LimitError("it takes too long to read")

    def arguments(self, words: list[Word], state: State) -> list[str]:
        result: list[str] = []
        for word in words:
            first = word.parts[0] if len(word.parts) == 1 else None
            if isinstance(first, Text) and (first.quoted or _PLAIN(first.value)):
                self.charge(10)
                fields = [Arg(first.value)]
            else:
                fields = self._fields(self._masked(word.parts, state), state)
            if not state.nested:
                for field in fields:
                    field.span = word.span
            result += fields
        return result

    def string(self, parts: list[Part], state: State) -> str:
        """One value, neither split nor globbed, as in an assignment."""
        from recipes.engines.shell.globs import unmask

        return unmask(self._tilde(self._masked(parts, state), state))

    def _fields(self, masked: str, state: State) -> list[Arg]:
        from recipes.engines.shell.globs import expand_braces, is_pattern, unmask

        fields = []
        words = expand_braces(masked)
        for word in words or [masked.partition("{")[0] + placeholder("MANY:")]:
            self.charge((len(masked) + 10) * (8 if "{" in masked else 1))
            for field in self._tilde(word, state).replace("\n", " ").replace("\t", " ").split(" "):
                if is_pattern(field):
                    fields += self._glob(field, state)
                elif field:
                    fields.append(Arg(unmask(field)))
        return fields

    def _glob(self, pattern: str, state: State) -> list[Arg]:
        from recipes.engines.shell.globs import expand_glob, unmask

        paths: list[str] | None = []
        if state.place is None and is_known(pattern) and (pattern[0] == "/" or is_known(state.cwd)):
            paths = expand_glob(pattern, state.cwd, state.globs_hidden)
        if paths is None:
            self.charge(_MAX_WORK // 8)
            paths = [unmask(pattern.partition("*")[0]) + placeholder("MANY:")]
        self.charge(1000 + 10 * len(paths))
        spelled = unmask(pattern)
        fields = [Arg(path) for path in paths or [spelled]]
        for field in fields:
            field.pattern = spelled
        return fields

    def _tilde(self, word: str, state: State) -> str:
        from recipes.engines.shell.globs import mask

        name, equals, value = word.partition("=")
        if value.startswith("~") and name.isidentifier():
            return name + equals + self._tilde(value, state)
        if not word.startswith("~"):
            return word
        user, slash, rest = word[1:].partition("/")
        variable = {"": "HOME", "+": "PWD", "-": "OLDPWD"}.get(user)
        if variable:
            home = (self.lookup(variable, state) or [placeholder(variable)])[0]
        elif user == self.script.environment.get("USER") and state.place is None:
            return self._tilde("~" + slash + rest, state)
        elif user.isidentifier() and state.place is None:
            home = os.path.expanduser("~" + user)
        else:
            return word
        return mask(home) + slash + rest

    def _masked(self, parts: list[Part], state: State) -> str:
        from recipes.engines.shell.globs import mask, mask_braces

        pieces = []
        for part in parts:
            if isinstance(part, Text):
                pieces.append(mask(part.value) if part.quoted else part.value)
                continue
            values = self._values(part, state)
            self.charge(sum(map(len, values)) + 10 * len(values))
            pieces.append(" ".join(map(mask if part.quoted else mask_braces, values)))
        return "".join(pieces)

    def _values(self, part: Part, state: State) -> list[str]:
        if isinstance(part, Parameter):
            return self._parameter(part, state)
        if isinstance(part, Substitution):
            return [self.substitute(part, state)]
        if isinstance(part, Array):
            return self.arguments(part.words, state)
        assert isinstance(part, Arithmetic)
        self._masked(part.parts, state)
        return [placeholder("NUMBER:")]

    def lookup(self, name: str, state: State) -> list[str] | None:
        """A variable's elements. None when nothing visible has set it."""
        if name in state.variables:
            return state.variables[name]
        if name == "PWD":
            return [state.cwd]
        if name in _SPECIAL or name in _COMPUTED:
            return [placeholder(_SPECIAL.get(name, name + ":"))]
        if name in ("@", "*") or name.isdigit():
            if state.positional is None:
                return None
            return state.positional[int(name[:9]) :][:1] if name.isdigit() else state.positional[1:]
        if state.place is not None:
            return ["~"] if name == "HOME" else None
        value = self.script.environment.get(name, "/bin/sh" if name == "SHELL" else "")
        if not value or name.startswith(_HOOK_ONLY):
            return None
        # Only paths are taken from the hook's environment, so no secret can reach a message.
        if name in _INHERITED or (os.path.isabs(value) and os.path.exists(value)):
            return [value.replace(os.sep, "/")]
        return None

    def _parameter(self, part: Parameter, state: State) -> list[str]:
        from recipes.engines.shell.globs import unmask

        self.script.expanded.add(part.name)
        name = part.name if part.name.isalnum() or "_" in part.name else "ARGUMENTS"
        values = self.lookup(part.name, state)
        index = self.string(part.index, state) if part.index else "0"
        if values is not None and part.name != "@" and index != "@":
            if "*" in (part.name, index):
                values = [" ".join(values)]
            elif index.isdecimal():
                values = values[int(index[:9]) :][:1] or [""]
            else:
                values = [placeholder(name + ":")]
        operator = part.operator
        if not operator:
            return [placeholder(name)] if values is None else values
        masked = self._masked(part.argument, state)
        argument = self._tilde(masked, state)  # still masked: its own quotes hold
        missing = values is None or (operator[0] == ":" and not any(values))
        kind = operator.lstrip(":")
        if kind == "+":
            return [""] if missing else [argument]
        if kind == "?" and missing:
            return [placeholder(name + ":required")]
        if kind in ("-", "=") and missing:
            if kind == "=":
                self.script.assigned.add(part.name)
                state.assign(part.name, [unmask(argument)])
            return [argument]
        if values is None:
            return [placeholder(name)]
        if kind in ("-", "=", "?"):
            return values
        self.charge(sum(min(len(value), _MAX_TRIMMED) ** 2 for value in values) // 8)
        edited = [_edited(value, operator, masked) for value in values]
        return [placeholder(name + ":") if value is None else value for value in edited]


def _edited(value: str, operator: str, pattern: str) -> str | None:
    """`${x%pattern}`, `${x#pattern}` and `${x/old/new}`. None when it cannot be told."""
    from recipes.engines.shell.globs import is_pattern, matches, unmask

    if operator == "other" or not is_known(value + pattern) or len(value + pattern) > _MAX_TRIMMED:
        return None
    if operator[0] == "/":
        old, _, new = pattern.partition("/")
        if is_pattern(old) or old[:1] in "#%":
            return None
        return value.replace(unmask(old), unmask(new), -1 if operator == "//" else 1)
    cuts = range(len(value) + 1)
    for cut in cuts if operator in ("#", "%%") else reversed(cuts):
        head, tail = value[:cut], value[cut:]
        if matches(pattern, head if operator[0] == "#" else tail):
            return tail if operator[0] == "#" else head
    return value
