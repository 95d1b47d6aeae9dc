"""What a rule works with while one command line is judged."""

from __future__ import annotations

from recipes.engines.effects.deadline import Deadline
from recipes.engines.guard.rules import ASK, DENY, OFF, RuleFinding, Verdict
from recipes.engines.shell.walk import read_nested

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from recipes.engines.effects.effect import Effect
    from recipes.engines.guard.guard_settings import GuardSettings
    from recipes.engines.guard.losses import Losses
    from recipes.engines.guard.rules import Rule
    from recipes.engines.guard.workspace import Workspace
    from recipes.engines.shell.command import Command

#: How much of the time the commands in files may take. The rest is kept for the line itself.
_SHARE_FOR_FILES = 0.4


class Judge:
    """It collects the findings, and gives the rules the real state of this machine.

    `check` applies every rule to one command.
    """

    def __init__(
        self, cwd: str, settings: GuardSettings, check: Callable[[Command, Judge], None]
    ) -> None:
        self.settings = settings
        self.deadline = Deadline(settings.seconds)
        self.files_deadline = Deadline(settings.seconds * _SHARE_FOR_FILES)
        #: The commands so far, the one that is being judged included, each with its effects.
        self.checked: dict[Command, list[Effect]] = {}
        #: The last exception that a rule raised.
        self.crash: Exception | None = None
        #: The last one raised over a script or a task, which stops nothing.
        self.file_crash: Exception | None = None
        #: The commands of the line whose scripts or tasks hold something that could not be judged.
        self.starters_of_guesses: dict[Command, None] = {}
        self._cwd = cwd
        self._check = check
        self._findings: list[RuleFinding] = []
        self._reported: set[Command | None] = set()
        self._notes: list[tuple[Command, str]] = []
        self._losses: Losses | None = None

    def report(
        self, rule: Rule, command: Command | None, at_stake: str = "", safer: str = ""
    ) -> None:
        """Stop `command`. `at_stake` names what would be lost; `safer` overrides the rule's."""
        if command and command.location:
            from recipes.engines.guard.definite import is_definite

            if not is_definite(rule, command):
                self.skip_guess(command, f"{rule.id} would be a guess")
                return
        self._reported.add(command)
        action = self._action_for(rule)
        if action != OFF:
            self._findings.append(RuleFinding(rule, action, command, at_stake, safer or rule.safer))
        elif command:
            self.note(command, f"{rule.id} would stop this, but it is off")

    def skip_guess(self, command: Command, why: str) -> None:
        """Let a command in a script or a task through, since nothing definite can be said."""
        self.note(command, why)
        self.starters_of_guesses[command.starter()] = None

    def has_reported(self, command: Command) -> bool:
        """Whether a rule has already spoken about the command, even one that is off."""
        return command in self._reported

    def _action_for(self, rule: Rule) -> str:
        chosen = self.settings.rules
        action = chosen.get(rule.id) or chosen.get(rule.family + ".*")
        if action in (OFF, ASK, DENY):
            return action
        return rule.action

    def note(self, command: Command, text: str) -> None:
        """Say why something was let through. Only `hookbook explain` shows it."""
        self._notes.append((command, text))

    def check(self, commands: list[Command]) -> None:
        for command in commands:
            self._check(command, self)
            if self.crash and self.deadline.has_passed:
                return

    def check_as(self, argv: str | list[str], command: Command, cwd: str | None = None) -> None:
        """Judge a command as another one that does the same, given as an argv or a shell line."""
        self.check(read_nested(argv, command, cwd))

    @property
    def losses(self) -> Losses:
        """What would be lost with a path. Most commands never ask, so it is loaded on demand."""
        if self._losses is None:
            from recipes.engines.guard.losses import Losses

            self._losses = Losses(self._cwd, self.settings, self.deadline, self.checked)
        return self._losses

    @property
    def workspace(self) -> Workspace:
        return self.losses.workspace

    def is_disposable(self, name: str, command: Command) -> bool:
        """Whether an argument lies in build output, a cache, a temp folder or a configured path."""
        path = command.path(name)
        return path is not None and self.workspace.is_disposable(path)

    def verdict(self) -> Verdict:
        crash = self.crash or self.file_crash
        return Verdict(self._findings, list(self.checked), self._notes, crash)
