"""Pipelines that do what `git checkout` does: a reversed diff, and an unpacked `git archive`."""

from __future__ import annotations

from recipes.engines.effects.archives import tar_arguments
from recipes.engines.shell.arguments import Arguments
from recipes.engines.shell.git_call import GitCall

TYPE_CHECKING = False
if TYPE_CHECKING:
    from recipes.engines.guard.judge import Judge
    from recipes.engines.shell.command import Command


def check_reversed_diff(command: Command, judge: Judge) -> None:
    """Judge `git diff | git apply -R`, or the same with patch, as `git checkout -- .`."""
    arguments = Arguments(command.args)
    if arguments.has("--check", "--stat", "--cached", "--dry-run"):
        return
    for diff in _git_sources(command, "diff"):
        is_reversed = arguments.has("-R", "--reverse") != diff.has("-R")
        if is_reversed and not diff.has("--cached"):
            specs = [spec for spec in diff.operands if spec != "HEAD"] or [":/"]
            judge.check_as(["git", "checkout", "--", *specs], command, diff.directory)


def check_unpacked_archive(command: Command, judge: Judge) -> None:
    """Judge `git archive HEAD | tar x` in the same folder as `git checkout HEAD -- .`."""
    arguments = tar_arguments(command)
    if not arguments.has("-x", "--extract"):
        return
    folder = command.path(arguments.value("-C", "--directory") or ".")
    for call in _git_sources(command, "archive"):
        archive = Arguments(call.args, "--format --prefix")
        if call.directory == folder and archive.operands and not archive.has("--prefix"):
            revision, *paths = archive.operands
            argv = ["git", "checkout", revision, "--", *(paths or ["."])]
            judge.check_as(argv, call.command, call.directory)


def _git_sources(command: Command, subcommand: str) -> list[GitCall]:
    """The git commands of one kind whose output reaches this command."""
    calls = [GitCall(source) for source in command.upstream() if source.name == "git"]
    return [call for call in calls if call.subcommand == subcommand]
