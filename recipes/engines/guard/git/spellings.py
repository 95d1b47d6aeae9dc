"""Git commands that stand for another one: a reversed diff, `git mv --force`."""

from __future__ import annotations

from recipes.engines.shell.arguments import Arguments

TYPE_CHECKING = False
if TYPE_CHECKING:
    from recipes.engines.guard.judge import Judge
    from recipes.engines.shell.git_call import GitCall


def check_other_spelling(call: GitCall, judge: Judge) -> None:
    if call.command.name == "patch" or call.subcommand == "apply":
        _reversed_diff(call, judge)
    elif call.has("-f", "--force") and not call.has("-n", "--dry-run"):
        judge.run(["mv", "--", *call.operands], call.command, call.directory)


def _reversed_diff(call: GitCall, judge: Judge) -> None:
    """`git diff | git apply -R` is `git checkout -- .`."""
    command = call.command
    arguments = Arguments(command.args)
    only_looks = arguments.has("--check", "--stat", "--cached", "--dry-run")
    for source in [] if only_looks else command.upstream():
        diff = judge.stakes(command).git_call(source)
        if arguments.has("-R", "--reverse") == diff.has("-R"):
            continue
        if source.name == "git" and diff.subcommand == "diff" and not diff.has("--cached"):
            specs = [spec for spec in diff.operands if spec != "HEAD"]
            judge.run(["git", "checkout", "--", *(specs or [":/"])], command, diff.directory)
