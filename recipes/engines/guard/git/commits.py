"""Git commands that leave commits unreachable or remove the means of getting them back."""

from __future__ import annotations

from common.text import count
from recipes.engines.guard.git import git_rules
from recipes.engines.guard.rules import listing
from recipes.engines.shell.unknown import is_known

TYPE_CHECKING = False
if TYPE_CHECKING:
    from recipes.engines.guard.git_queries import Repository
    from recipes.engines.guard.judge import Judge
    from recipes.engines.shell.git_call import GitCall

_AT_ONCE = ("now", "all", "0")
_MAIN_LINES = (
    "remotes/origin/HEAD",
    "remotes/origin/main",
    "remotes/origin/master",
    "heads/master",
)
_MAX_FILES = 200
_MAX_NAMED = 6


def check_history(call: GitCall, judge: Judge) -> None:
    name, command = call.subcommand, call.command
    if name in ("checkout", "switch") and not call.has("-B", "-C", "--force-create"):
        return
    repository = judge.workspace.repository(call.directory)
    is_visible = call.directory and is_known(call.directory)
    if is_visible and (repository is None or judge.workspace.is_scratch(repository.root)):
        return
    if name in ("filter-branch", "filter-repo"):
        if not call.has("--analyze", "--version"):
            judge.report(git_rules.REWRITE_HISTORY, command)
    elif name in ("reflog", "gc", "prune"):
        ages = call.arguments.values("--expire", "--expire-unreachable", "--prune")
        ages += [
            age for key, age in call.config.items() if key.startswith("gc.") and "expire" in key
        ]
        by_default = name == "prune" or call.operands[:1] in (["delete"], ["drop"])
        if any(age.startswith(_AT_ONCE) for age in ages) or (by_default and not ages):
            judge.report(git_rules.PRUNE, command)
    elif name == "update-ref" and call.has("-d") and call.operands[:1] == ["refs/stash"]:
        judge.check_as(["git", "stash", "clear"], command, call.directory)
    elif repository is not None:
        _check_refs(call, judge, repository)


def current_branch(call: GitCall, judge: Judge, repository: Repository | None) -> str:
    """The branch that is checked out when the call runs."""
    steps = judge.losses.predicted.git_calls(call.command)
    for step in reversed(steps):
        if step.directory != call.directory and (
            repository is None or judge.workspace.repository(step.directory) is not repository
        ):
            continue
        if step.subcommand == "branch" and step.has("-m", "-M") and len(step.operands) == 1:
            return step.operands[0]
        if step.subcommand not in ("checkout", "switch"):
            continue
        if created := step.arguments.value("-b", "-B", "-c", "-C", "--create", "--orphan"):
            return created
        if len(step.operands) == 1 and step.arguments.separator is None:
            name = step.operands[0]
            if repository is None or (step.subcommand == "switch" and name != "-"):
                return name
            if name == "-":
                return "".join(repository.lines("rev-parse", "--abbrev-ref", "@{-1}"))
            if repository.commit(name) or repository.commit("origin/" + name):
                return name
    return repository.branch() if repository else ""


def _moved_refs(call: GitCall, judge: Judge, repository: Repository) -> tuple[list[str], str]:
    """The branches that the call deletes or moves, and where they will point, if anywhere."""
    name, operands = call.subcommand, call.operands
    if name == "reset":
        branch = current_branch(call, judge, repository) if operands else ""
        target = "".join(operands[:1])
        if target.startswith(("HEAD", "@")) and "{" not in target:
            target = branch + target.removeprefix("HEAD").removeprefix("@")
        return ([branch] if branch and repository.commit(target) else []), target
    if name == "update-ref":
        refs = [ref[11:] for ref in operands[:1] if ref.startswith("refs/heads/")]
        if operands[:1] == ["HEAD"]:
            refs = [current_branch(call, judge, repository)]
        return refs, "" if call.has("-d") else "".join(operands[1:2])
    if name == "fetch":
        source, _, branch = operands[-1].lstrip("+").replace("refs/heads/", "").partition(":")
        return [branch], f"{operands[0]}/{source}"
    if name != "branch":
        branch = call.arguments.value("-B", "-C", "--force-create") or ""
        return [branch], operands[0] if operands else "HEAD"
    if call.has("-r", "--remotes"):
        return [], ""
    if call.has("-D", "-d", "--delete"):
        return [b for word in operands for b in _branches(word, call, repository)], ""
    if call.has("-M", "-m", "-C", "-c", "--move", "--copy"):
        return operands[-1:], operands[0] if len(operands) > 1 else "HEAD"
    return operands[:1], operands[1] if operands[1:] else "HEAD"


def _branches(word: str, call: GitCall, repository: Repository) -> list[str]:
    """A name from a pipe may be any branch, unless the listing shows that it is merged."""
    if is_known(word):
        return [word]
    sources = call.command.sources(word)
    steps = [step for source in sources for step in (source, *source.upstream())]
    if any(arg.startswith("--merged") for step in steps for arg in step.args):
        return []
    names = [ref[len("heads/") :] for ref in repository.refs() if ref.startswith("heads/")]
    for step in steps:
        plain = len(step.args) == 1 and step.args[0].strip("^").replace("/", "").isalnum()
        if step.name == "grep" and plain and step.args[0] != "gone":
            names = [name for name in names if step.args[0].strip("^") in name]
    return names


def _check_refs(call: GitCall, judge: Judge, repository: Repository) -> None:
    command = call.command
    branches, target = _moved_refs(call, judge, repository)
    keep = [commit for name in [target] if name and (commit := repository.commit(name))]
    for step in judge.losses.predicted.git_calls(command, repository):
        goes_too = step.subcommand == "branch" and set(step.operands[:1]) & set(branches)
        if command.follows(step.command) and not goes_too:
            keep += filter(None, map(repository.commit, _kept_by(step)))
    lost: list[str] = []
    tips = {name: tip for name in branches if (tip := repository.refs().get("heads/" + name))}
    others = [*(f"--exclude={name}" for name in tips), "--branches", "--tags", "--remotes", *keep]
    for branch, tip in tips.items():
        if len(lost) > _MAX_NAMED:
            break
        if text := unreachable(repository, branch, tip, others):
            lost.append(text)
    if lost:
        judge.report(git_rules.DROP_COMMITS, command, listing(lost))
    elif branches:
        judge.note(command, "every commit stays on a branch, a tag or a remote")


def _kept_by(step: GitCall) -> list[str]:
    """The revisions to which an earlier step gives a second name."""
    name, operands = step.subcommand, step.operands
    if step.has("-d", "-D", "--delete", "--abort"):
        return []
    if name in ("merge", "cherry-pick"):
        return [operand.rpartition("..")[2] for operand in operands]
    if name == "bundle" and operands[:1] == ["create"]:
        return operands[2:]
    if name == "push":
        return [spec.lstrip("+").partition(":")[0] or "-" for spec in operands[1:]] or ["HEAD"]
    if name in ("branch", "tag") and operands and not step.has("-f", "-m", "-M", "--list"):
        return operands[1:2] or ["HEAD"]
    return []


def unreachable(repository: Repository, name: str, tip: str, others: list[str]) -> str:
    """Describes the commits that only `tip` leads to, unless they live on squashed or rebased."""
    rows = repository.ask("log", "--format=%H %s", tip, "--not", *others, "--").split("\n")[:-1]
    if not rows:
        return ""
    refs = repository.refs()
    main = next((refs[ref] for ref in _MAIN_LINES if ref in refs), "")
    lines = [main, refs.get("heads/main"), refs.get("heads/" + repository.branch())]
    for line in dict.fromkeys(line for line in lines if line and line != tip):
        marks = repository.lines("rev-list", "--cherry-mark", "--left-right", f"{line}...{tip}")
        if all(mark[0] == ">" for mark in marks):
            continue  # the line has not moved on, so it holds no copy
        copied = {mark[1:] for mark in marks if mark[0] == "="}
        rows = [row for row in rows if row.partition(" ")[0] not in copied]
        if not rows or _was_squashed(repository, tip, line):
            return ""
    latest = rows[0].partition(" ")[2]
    return f'{name}, {count(len(rows), "commit")} found nowhere else (latest: "{latest}")'


def _was_squashed(repository: Repository, tip: str, line: str) -> bool:
    """Whether the line has since held every file exactly as the branch leaves it."""
    base = "".join(repository.lines("merge-base", line, tip))
    rows = repository.names("diff-tree", "-r", "--no-renames", base, tip) if base else []
    if not 0 < len(rows) <= 2 * _MAX_FILES:
        return False
    paths = [":(literal)" + path for path in rows[1::2]]
    options = ("--raw", "--no-abbrev", "--no-renames", "--format=")
    log = repository.lines("log", *options, f"{base}..{line}", "--", *paths)
    return {row.split()[3] for row in rows[::2]} <= {r.split()[3] for r in log if r[0] == ":"}
