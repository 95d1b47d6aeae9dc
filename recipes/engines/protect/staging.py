"""The secret files that a STAGE effect would put in git's index for the first time.

What is tracked already was somebody's decision, and is left out.
"""

from __future__ import annotations

import os

from common.git import git
from common.paths import is_within, slashed
from common.repository import find_root
from recipes.engines.protect.secret_files import start_of
from recipes.engines.shell.git_call import GitCall
from recipes.engines.shell.pathname_expansion import matches
from recipes.engines.shell.unknown import is_known

TYPE_CHECKING = False
if TYPE_CHECKING:
    from recipes.engines.effects.effect import Effect
    from recipes.engines.protect.secret_files import SecretFiles
    from recipes.engines.shell.command import Command


def staged_secrets(effect: Effect, secrets: SecretFiles) -> list[str]:
    call = GitCall(effect.command)
    folder = call.directory
    if folder is None or not is_known(folder):
        return []
    paths = [os.path.join(folder, spec) for spec in call.operands if not spec.startswith(":")]
    named = [slashed(os.path.normpath(path)) for path in paths if secrets.holds(path)]
    names_only_files = len(paths) == len(call.operands) > 0 and all(map(os.path.isfile, paths))
    if names_only_files and not named:
        return []
    found = []
    for path in _new_files(call, folder, named, secrets):
        if not secrets.holds(path) or os.path.islink(path):  # of a link, git keeps only a name
            continue
        if call.has("-f", "--force") or path in named or not _will_be_ignored(path, call.command):
            found.append(path)
    return found


def _new_files(call: GitCall, folder: str, named: list[str], secrets: SecretFiles) -> list[str]:
    """The untracked files that the pathspecs cover. `named` are the secrets among those specs."""
    root = find_root(folder)
    if root is None:  # `git init` comes earlier in the same line
        root = slashed(folder)
        names = [path[len(root) + 1 :] for path in secrets.under(root)]
        return _covered(names, call, root)
    root = slashed(root)
    # Without -f git leaves an ignored file alone, but naming one makes the intent plain.
    if named or call.has("-f", "--force"):
        names = _untracked_or_ignored(call, folder, root)
    else:
        names = _list_others(root, "--exclude-standard")
    not_there_yet = [path for path in named if not os.path.lexists(path)]
    return _covered(names, call, root) + not_there_yet


def _untracked_or_ignored(call: GitCall, folder: str, root: str) -> list[str]:
    """Those under the pathspecs, where git can be given them: all ignored files are very many."""
    specs = []
    for spec in filter(is_known, call.operands):
        if is_within(os.path.realpath(os.path.join(folder, spec)), root):
            specs.append(spec)
    start = folder if specs and os.path.isdir(folder) else root
    return _list_others(start, "--", *specs)


def _list_others(folder: str, *arguments: str) -> list[str]:
    listed = git(folder, "ls-files", "-z", "--others", "--full-name", *arguments)
    return [name for name in os.fsdecode(listed).split("\0") if name]


def _covered(names: list[str], call: GitCall, root: str) -> list[str]:
    return [f"{root}/{name}" for name in call.select(dict.fromkeys(names, ""), call.operands, root)]


def _will_be_ignored(path: str, command: Command) -> bool:
    """Whether a .gitignore that git cannot see yet covers it.

    That is one which this line writes, or one in a folder that this line makes a repository.
    """
    texts = [text for file, text in command.script.files.items() if file.endswith("/.gitignore")]
    if find_root(os.path.dirname(path)) is None:
        texts.append(start_of(os.path.join(command.cwd, ".gitignore")))
    for line in " ".join(texts).split():
        glob = line.strip("/").removeprefix("**/")
        if matches(f"*/{glob}", path) or matches(f"*/{glob}/*", path):
            return True
    return False
