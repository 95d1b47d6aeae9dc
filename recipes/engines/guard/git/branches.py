"""Which branch is checked out when a git command runs, after the earlier steps of its line."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from recipes.engines.guard.git_queries import Repository
    from recipes.engines.guard.judge import Judge
    from recipes.engines.shell.git_call import GitCall


def current_branch(call: GitCall, judge: Judge, repository: Repository | None) -> str:
    """The branch that is checked out when the call runs. Empty if none is, or nobody can tell."""
    for step in reversed(judge.losses.predicted.git_calls(call.command)):
        in_same_repository = repository and judge.workspace.repository(step.directory) is repository
        if step.directory != call.directory and not in_same_repository:
            continue
        branch = _branch_after(step, repository)
        if branch is not None:
            return branch
    return repository.branch() if repository else ""


def _branch_after(step: GitCall, repository: Repository | None) -> str | None:
    """The branch that a step leaves checked out. None if it stays on the same one."""
    has_one_operand = len(step.operands) == 1
    if step.subcommand == "branch" and step.has("-m", "-M") and has_one_operand:
        return step.operands[0]
    if step.subcommand not in ("checkout", "switch"):
        return None
    if created := step.arguments.value("-b", "-B", "-c", "-C", "--create", "--orphan"):
        return created
    if has_one_operand and step.arguments.separator is None:
        return _branch_named(step, repository)
    return None


def _branch_named(step: GitCall, repository: Repository | None) -> str | None:
    """The branch that the one operand of a checkout names. None if it names a file."""
    name = step.operands[0]
    if repository is None:
        return name
    if name == "-":
        return "".join(repository.lines("rev-parse", "--abbrev-ref", "@{-1}"))
    if step.subcommand == "switch":
        return name
    if repository.commit(name) or repository.commit("origin/" + name):
        return name
    return None
