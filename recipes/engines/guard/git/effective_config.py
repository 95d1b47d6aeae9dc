"""Git's config as one command sees it. Some settings make a mild spelling destructive."""

from __future__ import annotations

from recipes.engines.shell.arguments import Arguments

TYPE_CHECKING = False
if TYPE_CHECKING:
    from recipes.engines.guard.git_queries import Repository
    from recipes.engines.guard.judge import Judge
    from recipes.engines.shell.git_call import GitCall

_FALSE = ("false", "no", "off", "0")


class EffectiveConfig:
    """The files' settings, then those of earlier `git config` steps, then those of `-c`."""

    def __init__(self, call: GitCall, judge: Judge, repository: Repository | None) -> None:
        self._values: dict[str, list[str]] = {}
        if repository:
            for entry in "\n".join(repository.lines("config", "--list", "-z")).split("\0"):
                key, _, value = entry.partition("\n")
                self._add(key, value)
        for step in judge.losses.predicted.git_calls(call.command, repository):
            if step.subcommand == "config":
                self._add_step(step)
        for key, value in call.config.items():
            self._add(key, value)

    def _add(self, key: str, value: str) -> None:
        self._values.setdefault(key.lower(), []).append(value)

    def _add_step(self, step: GitCall) -> None:
        operands = Arguments(step.args, "-f --file --type").operands
        if operands[:1] == ["set"]:
            operands = operands[1:]
        if len(operands) > 1:
            self._add(operands[0], operands[1])

    def values(self, key: str) -> list[str]:
        return self._values.get(key.lower(), [])

    def value(self, key: str) -> str:
        """The value that wins; or nothing."""
        values = self.values(key)
        return values[-1] if values else ""

    def is_on(self, key: str, *, default: bool = False) -> bool:
        if not self.values(key):
            return default
        return self.value(key).lower() not in _FALSE
