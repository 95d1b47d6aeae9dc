"""What the user has configured for the command guard, and what it may know about the session."""

from __future__ import annotations

from recipes.engines.shell.syntax import MAX_SECONDS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

PROTECTED_BRANCHES = ("main", "master", "trunk", "develop", "production", "prod", "release/*")


def _never(path: str) -> bool:
    return False


class GuardSettings:
    """The first three are the recipe's options.

    rules:        a rule's id, or `family.*`, to "off", "ask" or "deny".
    project_dir:  where the session started.
    agent_owns:   whether all uncommitted content of a file is the agent's own, with a copy in
                  the store.
    store_holds:  whether the store has a copy of a file.
    trusts:       whether git may run the filters of the repository at a root.
    environment:  the shell's variables. The default is those of this process.
    seconds:      how long one command line may take to judge.
    """

    def __init__(
        self,
        *,
        rules: dict[str, str] | None = None,
        protected_branches: Iterable[str] = PROTECTED_BRANCHES,
        disposable_paths: Iterable[str] = (),
        project_dir: str = "",
        agent_owns: Callable[[str], bool] = _never,
        store_holds: Callable[[str], bool] = _never,
        trusts: Callable[[str], bool] = _never,
        environment: dict[str, str] | None = None,
        seconds: float = MAX_SECONDS,
    ) -> None:
        self.rules = rules or {}
        self.protected_branches = list(protected_branches)
        self.disposable_paths = list(disposable_paths)
        self.project_dir = project_dir
        self.agent_owns = agent_owns
        self.store_holds = store_holds
        self.trusts = trusts
        self.environment = environment
        self.seconds = seconds
