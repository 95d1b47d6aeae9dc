"""Judges a command line: reads it, hands each command to its families, collects the findings."""

from __future__ import annotations

import sys
import time

from recipes.engines.guard.families.table import FAMILIES
from recipes.engines.guard.rules import ASK, DENY, OFF, Finding, Rule, Verdict
from recipes.engines.shell.syntax import MAX_SECONDS, LimitError, ShellError
from recipes.engines.shell.walk import read_nested, read_once, read_script

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from types import ModuleType
    from typing import Any

    from recipes.engines.guard.losses import Stakes
    from recipes.engines.shell.command import Command

PROTECTED_BRANCHES = ("main", "master", "trunk", "develop", "production", "prod", "release/*")
_SINKS = ("/dev/null", "/dev/stdout", "/dev/stderr", "/dev/tty")
_ROUTINE = ("test", "build", "lint", "check", "typecheck", "install", "ci")
# Searching text is quicker than building sets for the few lookups of one hook.
_PROGRAMS = [(module, f" {programs} ") for module, (_, programs) in FAMILIES.items()]


class Settings:
    """What the user has configured, and what the guard may know about the session.

    rules:       rule id, or `family.*`, to "off", "ask" or "deny".
    project_dir: where the session started.
    agent_owns:  (root, path) -> whether all uncommitted content of the file is the agent's own,
                 with a copy in the store.
    trusts:      whether git may run the filters of the repository at this root.
    """

    def __init__(
        self,
        *,
        rules: dict[str, str] | None = None,
        protected_branches: Iterable[str] = PROTECTED_BRANCHES,
        disposable_paths: Iterable[str] = (),
        unattended: bool = False,
        project_dir: str = "",
        agent_owns: Callable[[str, str], bool] | None = None,
        trusts: Callable[[str], bool] | None = None,
        environment: dict[str, str] | None = None,
        seconds: float = MAX_SECONDS,
    ) -> None:
        self.rules = rules or {}
        self.protected_branches = list(protected_branches)
        self.disposable_paths = list(disposable_paths)
        self.unattended = unattended
        self.project_dir = project_dir
        self.agent_owns = agent_owns
        self.trusts = trusts
        self.environment = environment
        self.seconds = seconds


class OutOfTime(Exception):
    pass


def judge_text(
    text: str,
    cwd: str,
    settings: Settings | None = None,
    shared: dict[str, Any] | None = None,
    powershell: bool = False,
) -> Verdict:
    """The verdict on a command line. It does not raise: whatever goes wrong asks.

    A recipe passes `context.shared`, so that the text is read once for all recipes.
    """
    judge = Judge(cwd, settings or Settings())
    try:
        if powershell:
            from recipes.engines.shell.powershell.translation import as_bash

            text = as_bash(text)
        if shared is None:
            script = read_script(text, cwd, judge.settings.environment, judge.settings.seconds)
        else:
            shared["guard.judged"] = True
            script = read_once(text, cwd, shared)
    except Exception as error:
        judge.failed(error, None)
    else:
        judge.check_all(list(script.commands))
    return judge.verdict()


def load_family(module: str) -> ModuleType:
    name = "recipes.engines.guard.families." + module
    __import__(name)
    return sys.modules[name]


def families_of(program: str) -> list[str]:
    if " " in program:
        return []
    exact, stem, bare = (
        f" {program} ",
        f" {program.partition('.')[0]} ",
        f" {program.rstrip('0123456789.')} ",
    )
    return [name for name, known in _PROGRAMS if exact in known or stem in known or bare in known]


class Judge:
    """What a family works with while one command line is judged."""

    def __init__(self, cwd: str, settings: Settings) -> None:
        self.cwd = cwd
        self.settings = settings
        self.findings: list[Finding] = []
        self.checked: list[Command] = []
        self.notes: list[tuple[Command, str]] = []
        #: The last exception that a family raised.
        self.crash: Exception | None = None
        self._deadline = time.monotonic() + settings.seconds
        self._stakes: Stakes | None = None

    def report(
        self, rule: Rule, command: Command | None, at_stake: str = "", safer: str = ""
    ) -> None:
        """Stop `command`. `at_stake` names what would be lost; `safer` overrides the rule's."""
        chosen = self.settings.rules
        action = chosen.get(rule.id) or chosen.get(rule.id.partition(".")[0] + ".*")
        action = action if action in (OFF, ASK, DENY) else rule.action
        if action == OFF:
            self.note(command, f"{rule.id} would stop this, but it is off")
            return
        action = DENY if self.settings.unattended else action
        self.findings.append(Finding(rule, action, command, at_stake, safer or rule.safer))

    def note(self, command: Command | None, text: str) -> None:
        """Say why something was let through. Only `hookbook explain` shows it."""
        if command:
            self.notes.append((command, text))

    def run(self, code: str | list[str], parent: Command, cwd: str | None = None) -> None:
        """Judge a shell line, or an argv, that `parent` would start."""
        self.check_all(read_nested(code, parent, cwd))

    def delete(self, paths: list[str], command: Command, recursive: bool = True) -> None:
        """Judge deleting these paths, which are relative to the command's directory and place."""
        from recipes.engines.guard.files.deletion import judge_deletion

        judge_deletion(self, paths, command, recursive)

    def overwrite(self, path: str, command: Command) -> None:
        """Judge replacing the content of this file or device."""
        from recipes.engines.guard.files.deletion import judge_overwrite

        judge_overwrite(self, [path], command)

    def is_disposable(self, path: str, command: Command) -> bool:
        """Whether the path lies in build output, a cache, a temp folder or a configured path."""
        local = command.path(path)
        return local is not None and self.stakes(command).is_disposable(local)

    def stakes(self, command: Command) -> Stakes:
        """The state of files and repositories, read once and only when somebody asks."""
        if self._stakes is None:
            from recipes.engines.guard.losses import Stakes

            self._stakes = Stakes(self, command.script.environment)
        return self._stakes

    def seconds_left(self) -> float:
        """Raises OutOfTime when there are none, which makes the guard ask."""
        left = self._deadline - time.monotonic()
        if left <= 0:
            raise OutOfTime(f"no answer within {self.settings.seconds:g} s")
        return left

    def check_all(self, commands: list[Command]) -> None:
        for command in commands:
            self.checked.append(command)
            try:
                self._check(command)
            except Exception as error:
                self.failed(error, command)
                if time.monotonic() >= self._deadline:
                    return

    def _check(self, command: Command) -> None:
        for redirect in command.redirects:
            if redirect.writes and redirect.target not in _SINKS:
                from recipes.engines.guard.redirects import check_redirect

                self.seconds_left()
                check_redirect(redirect, command, self)
        if command.recursive and command.background and command.captured:
            from recipes.engines.guard.core_rules import FORK_BOMB

            self.report(FORK_BOMB, command)
        modules = [] if _is_routine(command) else families_of(command.name)
        if modules and not _asks_for_help(command.args):
            for module in modules:
                self.seconds_left()
                load_family(module).check(command, self)

    def failed(self, error: Exception, command: Command | None) -> None:
        from recipes.engines.guard.core_rules import TOO_BIG, UNDECIDED, UNREADABLE

        if isinstance(error, ShellError):
            self.report(
                TOO_BIG if isinstance(error, LimitError) else UNREADABLE, command, str(error)
            )
        else:
            self.crash = error
            self.report(UNDECIDED, command, _cause(error))

    def verdict(self) -> Verdict:
        verdict = Verdict(self.findings, self.checked, self.notes)
        verdict.crash = self.crash
        return verdict


def _cause(error: Exception) -> str:
    """In words where the world is at fault, and with the place where the guard is."""
    from common.git import GitError

    if isinstance(error, (GitError, OutOfTime)):
        return str(error)
    import traceback

    frame = traceback.extract_tb(error.__traceback__)[-1]
    return f"{type(error).__name__} in {frame.name}, line {frame.lineno}: {error}"


def _is_routine(command: Command) -> bool:
    """The commonest commands of all, spared the families that their programs are in."""
    task = command.args[command.args[:1] == ["run"] :][:1]
    return command.name in ("npm", "pnpm", "yarn", "cargo") and "".join(task) in _ROUTINE


def _asks_for_help(args: list[str]) -> bool:
    return "--help" in args and "--" not in args[: args.index("--help")]
