"""Pushes that rewrite or delete branches on a remote."""

from __future__ import annotations

from common.text import count
from recipes.engines.guard.git import git_rules
from recipes.engines.guard.git.branches import current_branch
from recipes.engines.guard.git.effective_config import EffectiveConfig
from recipes.engines.guard.git.reachability import describe_unreachable
from recipes.engines.shell.pathname_expansion import matches
from recipes.engines.shell.unknown import is_known, shown, split_at_colon

TYPE_CHECKING = False
if TYPE_CHECKING:
    from recipes.engines.guard.git_queries import Repository
    from recipes.engines.guard.judge import Judge
    from recipes.engines.shell.git_call import GitCall

#: The refspec for every branch that the remote has too.
_MATCHING_BRANCHES = ":"


def check_push(call: GitCall, judge: Judge) -> None:
    """Report each branch of the remote that the push takes commits from."""
    _Push(call, judge).check()


class _Push:
    def __init__(self, call: GitCall, judge: Judge) -> None:
        self._call = call
        self._command = call.command
        self._judge = judge
        self._repository = judge.workspace.repository(call.directory)
        self._config = EffectiveConfig(call, judge, self._repository)
        self._branch = current_branch(call, judge, self._repository)
        self._remote = call.operands[0] if call.operands else self._default_remote()
        self._specs = call.operands[1:]
        self._is_forced = call.has("-f", "--force", "--force-with-lease")

    def _default_remote(self) -> str:
        branch = f"branch.{self._branch}"
        keys = (f"{branch}.pushRemote", "remote.pushDefault", f"{branch}.remote")
        configured = next(filter(None, map(self._config.value, keys)), "origin")
        return self._call.arguments.value("--repo") or configured

    def check(self) -> None:
        call = self._call
        is_folder = self._remote.startswith(("/", "."))
        if is_folder and self._judge.is_disposable(self._remote, self._command):
            return
        if self._rewrites_every_branch():
            self._report_every("branch")
        elif self._specs:
            for spec in self._specs:
                self._check_refspec(self._with_configured_target(spec))
        elif call.has("--tags"):
            if call.has("-f", "--force"):
                self._report_every("tag")
        elif not call.has("--all", "--branches"):
            for spec in self._default_refspecs():
                self._check_refspec(spec)

    def _rewrites_every_branch(self) -> bool:
        if self._call.has("--mirror", "--prune"):
            return True
        if not self._specs and self._config.is_on(f"remote.{self._remote}.mirror"):
            return True
        return self._is_forced and self._call.has("--all", "--branches")

    def _default_refspecs(self) -> list[str]:
        """What a push sends when it names nothing."""
        if configured := self._config.values(f"remote.{self._remote}.push"):
            return configured
        mode = self._config.value("push.default")
        if mode == "matching":
            return [_MATCHING_BRANCHES]
        if mode == "nothing":
            return []
        return [self._with_configured_target(self._branch or "HEAD")]

    def _with_configured_target(self, spec: str) -> str:
        """The refspec that config makes of a plain branch name, or else the same one."""
        if self._call.has("-d", "--delete") or ":" in spec:
            return spec
        name = spec.lstrip("+").removeprefix("refs/heads/")
        for configured in self._config.values(f"remote.{self._remote}.push"):
            source, _, target = configured.lstrip("+").replace("refs/heads/", "").partition(":")
            if target and source in (name, "*"):
                force = "+" if configured.startswith("+") else ""
                return f"{force}{spec}:{target.replace('*', name)}"
        upstream = self._config.value(f"branch.{name}.merge")
        if upstream and self._config.value("push.default") in ("upstream", "tracking"):
            return f"{spec}:{upstream}"
        return spec

    def _report_every(self, kind: str) -> None:
        at_stake = f"every {kind} on {shown(self._remote)}"
        self._judge.report(git_rules.FORCE_PUSH, self._command, at_stake)

    def _check_refspec(self, spec: str) -> None:
        if spec.lstrip("+") == _MATCHING_BRANCHES:
            if self._is_forced or spec.startswith("+"):
                self._report_every("branch")
            return
        source, _, target = split_at_colon(spec.lstrip("+"))
        if self._call.has("-d", "--delete") or (target and not source):
            rule = git_rules.DELETE_REMOTE_BRANCH
            at_stake = self._loss_on(self._branch_of(target or source), replacement=None)
        elif self._is_forced or spec.startswith("+"):
            rule = git_rules.FORCE_PUSH
            at_stake = self._loss_on(self._branch_of(target or source), replacement=source)
        else:
            return
        if at_stake:
            self._judge.report(rule, self._command, at_stake)

    def _branch_of(self, ref: str) -> str:
        """The remote's branch that a ref stands for. Empty if that cannot be told."""
        branch = ref.removeprefix("refs/").removeprefix("heads/")
        if branch in ("HEAD", "@") or self._is_current_branch(branch):
            return self._branch
        return branch

    def _is_current_branch(self, word: str) -> bool:
        """Whether the word is from `$(git branch --show-current)` or the like."""
        sources = [source for source in self._command.sources(word) if source.name == "git"]
        return any("--show-current" in source.args or "HEAD" in source.args for source in sources)

    def _loss_on(self, branch: str, *, replacement: str | None) -> str:
        """What is at stake when a revision replaces the remote's branch, or None deletes it."""
        if not branch or not is_known(branch):
            return "a branch that cannot be told in advance"
        if self._is_protected(branch):
            return f"{shown(self._remote)}/{branch}, a protected branch"
        repository = self._repository
        name = f"{self._remote}/{branch}"
        if repository is None or not (tip := repository.commit(f"refs/remotes/{name}")):
            return ""
        if replacement is None:
            others = ["--branches", "--tags", f"--exclude={name}", "--remotes"]
            return describe_unreachable(repository, name, tip, others)
        return _describe_others_commits(repository, name, tip, replacement)

    def _is_protected(self, branch: str) -> bool:
        patterns = self._judge.settings.protected_branches
        if any(matches(pattern, branch) or matches(branch, pattern) for pattern in patterns):
            return True
        if self._repository is None or not patterns:
            return False
        prefix = f"refs/remotes/{self._remote}/"
        return self._repository.lines("symbolic-ref", "-q", prefix + "HEAD") == [prefix + branch]


def _describe_others_commits(repository: Repository, name: str, tip: str, source: str) -> str:
    """Describe the commits by other people that the remote branch has and `source` has not."""
    new = repository.commit(source)
    if not new:
        return ""
    options = ("--format=%ae", "--cherry-pick", "--right-only", "--no-merges")
    authors = repository.lines("log", *options, f"{new}...{tip}", "--")
    if not authors:
        return ""
    mine = repository.lines("config", "user.email")
    others = [author for author in authors if author not in mine]
    if not others:
        return ""
    return f"{name}, {count(len(others), 'commit')} by {', '.join(sorted(set(others)))}"
