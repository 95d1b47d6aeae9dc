"""Where the content comes from that a command puts into a tree without naming the files."""

from __future__ import annotations

from recipes.engines.shell.arguments import words
from recipes.engines.shell.git_call import GitCall

TYPE_CHECKING = False
if TYPE_CHECKING:
    from recipes.engines.shell.command import Command

_GIT_CHECKOUTS = words("""
    am bisect checkout checkout-index cherry-pick merge pull read-tree rebase reset restore revert
    sparse-checkout stash submodule switch
""")


def brings_in_history(command: Command) -> bool:
    """Whether it writes files from commits or a stash, which may be anybody's work."""
    if command.name == "gh":
        return "checkout" in command.args[:2]
    if command.name != "git":
        return False
    call = GitCall(command)
    only_branches = call.has("-b", "-c") and not call.operands
    return call.subcommand in _GIT_CHECKOUTS and not only_branches
