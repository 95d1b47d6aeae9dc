"""Tells by spelling alone whether a git command may lose work. Most need no further look."""

from __future__ import annotations

from recipes.engines.shell.arguments import words

TYPE_CHECKING = False
if TYPE_CHECKING:
    from recipes.engines.shell.git_call import GitCall

CHANGE_FILES = frozenset(words("""
    reset checkout switch restore rm clean stash worktree submodule read-tree checkout-index
"""))
CHANGE_HISTORY = frozenset(words("""
    reset checkout switch branch update-ref push filter-branch filter-repo reflog gc prune fetch
"""))
#: subcommand -> the options without which it loses nothing
_RISKY_OPTIONS = {
    "branch": words("-f --force -D -M -C"),
    "reset": words("--hard --merge --keep"),
    "switch": words("-f --force --discard-changes -C --force-create"),
    **dict.fromkeys(words("rm submodule checkout-index"), words("-f --force")),
}
#: subcommand -> the first operands without which it loses nothing
_RISKY_ACTIONS = {
    "stash": words("drop clear"),
    "worktree": words("remove"),
    "reflog": words("expire delete drop"),
}


def may_lose_work(call: GitCall) -> bool:
    """Whether to look at the repository. Config can make any push a forced one."""
    name = call.subcommand
    if name not in CHANGE_FILES | CHANGE_HISTORY or _is_dry_run(call):
        return False
    if name in _RISKY_OPTIONS:
        return call.has(*_RISKY_OPTIONS[name])
    if name in _RISKY_ACTIONS:
        return bool(call.operands) and call.operands[0] in _RISKY_ACTIONS[name]
    if name == "fetch":
        return _is_forced_fetch(call)
    if name == "checkout":
        return call.has("-f", "--force") or not call.has("-b", "--orphan")
    return True


def _is_dry_run(call: GitCall) -> bool:
    if call.has("-h", "--dry-run"):
        return True
    return call.has("-n") and call.subcommand in ("clean", "push", "rm", "prune")


def _is_forced_fetch(call: GitCall) -> bool:
    """Whether it may overwrite a local branch."""
    specs = [spec for spec in call.operands[1:] if ":" in spec]
    return any(call.has("-f", "--force") or spec.startswith("+") for spec in specs)
