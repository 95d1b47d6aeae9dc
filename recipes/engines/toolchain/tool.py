"""What formatters and linters share: how a project shows that it uses one, and running it."""

from __future__ import annotations

import os
import re
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from fnmatch import fnmatchcase
from typing import Generic, TypeVar

from common import process
from common.config import Config
from common.text import one_line
from recipes.engines.envfile import tool_environment
from recipes.engines.toolchain import locate, tool_config

_SHELL_SHEBANG = re.compile(rb"#![^\n]*[/ ](?:ba|da)?sh\b")
_MAX_COMMAND_LINE = 6000 if sys.platform == "win32" else 100_000
_NOT_FOUND = 127  # from a shell, or from a version manager's shim
_ADDERS = {
    "pip": {"uv.lock": "uv add --dev", "poetry.lock": "poetry add --group dev"},
    "npm": {
        "pnpm-lock.yaml": "pnpm add -D",
        "yarn.lock": "yarn add -D",
        "bun.lock": "bun add -D",
        "bun.lockb": "bun add -D",
    },
}


class Sign:
    """A config file with one of these names, and, if `holds` is given, with such a content."""

    def __init__(self, *names: str, holds: str | Callable[[str], bool] = "", note: str = ""):
        self.names, self.holds, self.note = names, holds, note

    def found_in(self, folder: str) -> str | None:
        for name in self.names:
            path = os.path.join(folder, name)
            if os.path.isfile(path) and (not self.holds or self._fits(tool_config.read(path))):
                return path
        return None

    def _fits(self, text: str) -> bool:
        if callable(self.holds):
            return self.holds(text)
        return bool(re.search(self.holds, text, re.MULTILINE))


class Tool:
    """One row of a table. Rows set what differs from the defaults here.

    The tool runs in the folder of the nearest sign. Without `needs_sign` it runs in the project's
    top if there is none. `excludes` and `arguments` get the file, that folder and the top.
    """

    name = ""
    programs: tuple[str, ...] = ()
    suffixes: tuple[str, ...] = ()
    signs: tuple[Sign, ...] = ()
    needs_sign = True
    install = ""  # a command; or "pip NAME", "npm NAME" or "system NAME"
    tried = ""  # the version that this row was run against
    command = ""  # a command line from config, instead of a program

    def excludes(self, path: str, folder: str, root: str) -> bool:
        return False

    def arguments(self, path: str, folder: str, root: str) -> tuple[str, ...]:
        return ()

    def takes(self, path: str, content: bytes = b"") -> bool:
        suffix = os.path.splitext(path)[1]
        return (suffix or (".sh" if _SHELL_SHEBANG.match(content) else "")) in self.suffixes

    def sign_in(self, folder: str) -> str | None:
        return next(filter(None, (sign.found_in(folder) for sign in self.signs)), None)


SomeTool = TypeVar("SomeTool", bound=Tool)


class Trouble(Exception):
    """A tool could not do its work. The text is for the person; `key` is the kind of trouble."""

    def __init__(self, key: str, text: str) -> None:
        super().__init__(text)
        self.key = key


class Workshop:
    """What the runs in one tree share: the project, the options and the deadline."""

    def __init__(
        self, config: Config, seconds: float = 0, load_env: bool = False, started: float = 0
    ) -> None:
        self.config, self.project, self.load_env = config, config.project, load_env
        self.root, self.seconds = config.project.root, seconds
        self.deadline = (started or time.monotonic()) + seconds
        self.notices: dict[str, str] = {}
        self.passed_over = 0  # changed files beyond the limit

    def shown(self, path: str) -> str:
        return os.path.relpath(path, self.root).replace(os.sep, "/")

    def note(self, trouble: Trouble) -> None:
        self.notices.setdefault(trouble.key, str(trouble))

    def matching(self, commands: Mapping[str, str], path: str) -> list[str]:
        """The commands whose glob fits the file's name or its path from the top."""
        names = (os.path.basename(path), self.shown(path))
        return [line for glob, line in commands.items() if any(fnmatchcase(n, glob) for n in names)]


class Setup(Generic[SomeTool]):
    """A tool as one part of a project has it. Files with equal setups go into one call."""

    def __init__(self, shop: Workshop, tool: SomeTool, path: str, sign: str = "") -> None:
        self.shop, self.tool, self.sign = shop, tool, sign
        self.folder = os.path.dirname(sign) or shop.root
        start, main = os.path.dirname(path), shop.project.main
        found = (locate.program(name, start, shop.root, main) for name in tool.programs)
        self.program = next(filter(None, found), None)
        self.arguments = tool.arguments(path, self.folder, shop.root)
        self._start = start
        self._key = (tool.name, tool.command, self.folder, self.program, self.arguments)
        self._env: dict[str, str] = {}

    def __hash__(self) -> int:
        return hash(self._key)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Setup) and self._key == other._key

    @property
    def install(self) -> str:
        """The command that installs the tool, with this project's package manager."""
        kind, _, package = self.tool.install.partition(" ")
        if kind == "system":
            managers = {"darwin": "brew install", "win32": "scoop install"}
            return f"{managers.get(sys.platform, 'sudo apt install')} {package}"
        if kind not in _ADDERS:
            return self.tool.install
        lock = locate.nearest(tuple(_ADDERS[kind]), self.folder, self.shop.root)
        usual = "pip install" if kind == "pip" else "npm install -D"
        return f"{_ADDERS[kind][os.path.basename(lock)] if lock else usual} {package}"

    def argument(self, path: str) -> str:
        """A file as an argument that no tool takes for an option."""
        return os.path.join(os.curdir, os.path.relpath(path, self.folder))

    def run(self, words: Sequence[str], stdin: bytes = b"", cwd: str = "") -> process.Result:
        """Raises Trouble if the tool is missing, cannot start, or passes the deadline."""
        if self.tool.command:
            argv = process.shell(self.tool.command + (' "$@"' if words else ""), *words)
        elif self.program:
            argv = [self.program, *words]
        else:
            raise self._missing()
        # cmd.exe, which runs npm's wrappers, would read these as its own syntax.
        if argv[0].lower().endswith((".cmd", ".bat")) and re.search(r'[&|<>^%"]', "".join(words)):
            raise self.failure("a file name holds a character that cmd.exe cannot pass on")
        left = self.shop.deadline - time.monotonic()
        try:
            env, cwd = self._environment(), cwd or self.folder
            done = left > 0 and process.run(argv, timeout=left, cwd=cwd, env=env, stdin=stdin)
        except (OSError, tool_environment.NoEnvironment) as error:
            raise self.failure(str(error)) from None
        if not done or done.timed_out:
            raise Trouble(
                f"slow {self.tool.name}",
                f"{self.tool.name} did not finish within {self.shop.seconds:g} s. "
                "An option of the recipe can give it longer.",
            )
        if done.code == _NOT_FOUND:
            raise self.failure(done.text) if self.tool.command else self._missing()
        return done

    @contextmanager
    def noting_trouble(self) -> Iterator[None]:
        """One tool's trouble becomes a notice, and the other tools still run."""
        try:
            yield
        except Trouble as trouble:
            self.shop.note(trouble)
        except OSError as error:
            self.shop.note(self.failure(str(error)))

    def failure(self, cause: str) -> Trouble:
        cause = one_line(plain(cause), 400) or "it gave no reason"
        return Trouble(f"failed {self.tool.name}", f"{self.tool.name} failed: {cause}")

    def _missing(self) -> Trouble:
        name = self.tool.name
        why = f"{self.shop.shown(self.sign)} calls for {name}, which" if self.sign else name
        return Trouble(f"missing {name}", f"{why} is not installed. Install it: {self.install}")

    def _environment(self) -> dict[str, str]:
        if not self._env:
            env = tool_environment.for_tools(
                self.shop.config, self._start, self.shop.load_env, True
            )
            for name in ("FORCE_COLOR", "CLICOLOR_FORCE", "MYPY_FORCE_COLOR", "RUFF_OUTPUT_FORMAT"):
                env.pop(name, None)
            self._env = {**env, **locate.NO_DOWNLOADS, "NO_COLOR": "1", "PYTHONUTF8": "1"}
        return self._env


def nearest(shop: Workshop, tools: Sequence[SomeTool], path: str) -> Setup[SomeTool] | None:
    """Of these tools, the one whose sign is nearest to the file. In one folder, the first."""
    for folder in locate.folders_up(os.path.dirname(path), shop.root) if tools else ():
        for tool in tools:
            sign = tool.sign_in(folder)
            if sign:
                return Setup(shop, tool, path, sign)
    return next((Setup(shop, tool, path) for tool in tools if not tool.needs_sign), None)


def unknown_among(names: Sequence[str], tools: Sequence[Tool]) -> str | None:
    """What is wrong with an option that lists tools by name, if anything."""
    known = [tool.name for tool in tools]
    return None if set(names) <= set(known) else f"takes only {', '.join(known)}"


def in_portions(paths: Sequence[str]) -> Iterator[list[str]]:
    """All at once, unless that is more than a command line holds."""
    portion: list[str] = []
    length = 0
    for path in paths:
        if portion and length + len(path) + 100 > _MAX_COMMAND_LINE:
            yield portion
            portion, length = [], 0
        portion.append(path)
        length += len(path) + 100  # a separator file may follow each
    if portion:
        yield portion


def plain(output: str) -> str:
    """A tool's output without colour codes, which a config file can force."""
    return re.sub(r"\x1b\[[0-9;]*[A-Za-z]", "", output)
