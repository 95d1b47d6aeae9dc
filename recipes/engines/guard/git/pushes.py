"""Pushes that rewrite or delete branches on a remote."""

from __future__ import annotations

from recipes.engines.guard.git import git_rules
from recipes.engines.guard.git.commits import current_branch, unreachable
from recipes.engines.shell.pathname_expansion import matches
from recipes.engines.shell.unknown import is_known, shown, split_at_colon

TYPE_CHECKING = False
if TYPE_CHECKING:
    from recipes.engines.guard.git_queries import Repository
    from recipes.engines.guard.judge import Judge
    from recipes.engines.shell.git_call import GitCall


def check_push(call: GitCall, judge: Judge) -> None:
    command = call.command
    repository = judge.workspace.repository(call.directory)
    remote, *specs = call.operands or ["origin"]
    if remote.startswith(("/", ".")) and judge.is_disposable(remote, command):
        return
    forced = call.has("-f", "--force", "--force-with-lease")
    if call.has("--mirror", "--prune") or (forced and call.has("--all", "--branches")):
        judge.report(git_rules.FORCE_PUSH, command, f"every branch on {shown(remote)}")
        return
    if not specs and call.has("--tags"):
        if call.has("-f", "--force"):
            judge.report(git_rules.FORCE_PUSH, command, f"every tag on {shown(remote)}")
        return
    for spec in specs or ["HEAD"]:
        source, colon, target = split_at_colon(spec.lstrip("+"))
        deletes = call.has("-d", "--delete") or (bool(colon) and not source and bool(target))
        if not (deletes or forced or spec.startswith("+")):
            continue
        branch = (target or source).removeprefix("refs/").removeprefix("heads/")
        if branch in ("HEAD", "@") or _prints_current_branch(call, branch):
            branch = current_branch(call, judge, repository)
            if repository and not specs:
                branch = _push_target(repository, branch)
        rule = git_rules.DELETE_REMOTE_BRANCH if deletes else git_rules.FORCE_PUSH
        if not branch or not is_known(branch):
            judge.report(rule, command, "a branch that cannot be told in advance")
        elif _is_protected(branch, remote, judge, repository):
            judge.report(rule, command, f"{shown(remote)}/{branch}, a protected branch")
        elif repository and (tip := repository.commit(f"refs/remotes/{remote}/{branch}")):
            name = f"{remote}/{branch}"
            if deletes:
                others = ["--branches", "--tags", f"--exclude={name}", "--remotes"]
                lost = unreachable(repository, name, tip, others)
            else:
                lost = _others_commits(repository, name, tip, source)
            if lost:
                judge.report(rule, command, lost)


def _prints_current_branch(call: GitCall, word: str) -> bool:
    sources = call.command.sources(word)
    return any(
        source.name == "git" and ("--show-current" in source.args or "HEAD" in source.args)
        for source in sources
    )


def _push_target(repository: Repository, branch: str) -> str:
    """With push.default=upstream, a bare push goes to the branch that this one tracks."""
    if repository.lines("config", "push.default") not in (["upstream"], ["tracking"]):
        return branch
    upstream = "".join(repository.lines("config", f"branch.{branch}.merge"))
    return upstream.removeprefix("refs/heads/") or branch


def _is_protected(branch: str, remote: str, judge: Judge, repository: Repository | None) -> bool:
    patterns = judge.settings.protected_branches
    if any(matches(pattern, branch) or matches(branch, pattern) for pattern in patterns):
        return True
    if repository is None or not patterns:
        return False
    default = repository.lines("symbolic-ref", "-q", f"refs/remotes/{remote}/HEAD")
    return default == [f"refs/remotes/{remote}/{branch}"]


def _others_commits(repository: Repository, name: str, tip: str, source: str) -> str:
    """Commits by other people that the remote branch has and the pushed one has no copy of."""
    new = repository.commit(source)
    if not new:
        return ""
    options = ("--format=%ae", "--cherry-pick", "--right-only", "--no-merges")
    authors = repository.lines("log", *options, f"{new}...{tip}", "--")
    mine = repository.lines("config", "user.email") if authors else []
    others = [author for author in authors if author not in mine]
    if not others:
        return ""
    return (
        f"{name}, {len(others)} commit{'s' * (len(others) > 1)} by {', '.join(sorted(set(others)))}"
    )
