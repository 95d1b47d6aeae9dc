"""Secret files that `git add` would put in the index for the first time."""

from __future__ import annotations

import os

from common.repository import find_root
from recipes.engines.guard.rules import listing
from recipes.engines.protect.places import display, slashed
from recipes.engines.shell.git_call import GitCall
from recipes.engines.shell.unknown import is_known

TYPE_CHECKING = False
if TYPE_CHECKING:
    from recipes.engines.protect.secrets import Secrets
    from recipes.engines.protect.stop import Stop
    from recipes.engines.shell.command import Command


def stop_in_add(command: Command, secrets: Secrets) -> Stop | None:
    call = GitCall(command)
    folder = call.directory
    if call.subcommand not in ("add", "stage") or call.has("-n", "--dry-run", "-u", "--update"):
        return None
    if folder is None or not is_known(folder) or not (call.operands or call.has("-A", "--all")):
        return None
    paths = [os.path.join(folder, spec) for spec in call.operands if spec[:1] != ":"]
    named = [slashed(os.path.normpath(path)) for path in paths if secrets.holds(path)]
    if not named and 0 < len(paths) == len(call.operands) and all(map(os.path.isfile, paths)):
        return None
    found = [path for path in _new_files(call, folder, named, secrets) if secrets.holds(path)]
    found = [path for path in found if not os.path.islink(path)]  # git keeps only its target's name
    if not call.has("-f", "--force"):
        found = [path for path in found if path in named or not _will_be_ignored(path, command)]
    if not found:
        return None
    names = listing([display(path, secrets.project) for path in found])
    safer = (
        "Add it to .gitignore first, or name the files to add. Commit an example without values."
    )
    text = f"This would stage secrets, and git's history keeps them: {names}\nSafer: {safer}"
    return secrets.stop("secrets.stage", text)


def _new_files(call: GitCall, folder: str, named: list[str], secrets: Secrets) -> list[str]:
    """What is tracked already was somebody's decision, and is left out."""
    from common.git import git

    root = find_root(folder)
    if root is None:  # `git init` comes earlier in the same line
        from recipes.engines.protect.searches import secrets_under

        top = slashed(folder)
        entries = {path[len(top) + 1 :]: "" for path in secrets_under(top, secrets, [])}
        return [f"{top}/{name}" for name in call.select(entries, call.operands, top)]
    root = slashed(root)
    # Without -f git leaves an ignored file alone, unless it is named: then the intent is plain.
    honours_ignores = not named and not call.has("-f", "--force")
    options = ["--exclude-standard"] if honours_ignores else []
    specs = [spec for spec in call.operands if is_known(spec)] if not honours_ignores else []
    inside = [
        spec for spec in specs if os.path.realpath(os.path.join(folder, spec)).startswith(root)
    ]
    start = folder if inside and os.path.isdir(folder) else root
    listed = git(start, "ls-files", "-z", "--others", "--full-name", *options, "--", *inside)
    entries = dict.fromkeys(filter(None, os.fsdecode(listed).split("\0")), "")
    chosen = [f"{root}/{name}" for name in call.select(entries, call.operands, root)]
    return chosen + [path for path in named if not os.path.lexists(path)]


def _will_be_ignored(path: str, command: Command) -> bool:
    """By a .gitignore that git cannot see yet: this line writes it, or makes the repository."""
    from recipes.engines.protect.secrets import start_of
    from recipes.engines.shell.globs import matches

    texts = [text for file, text in command.script.files.items() if file.endswith("/.gitignore")]
    if find_root(os.path.dirname(path)) is None:
        texts.append(start_of(os.path.join(command.cwd, ".gitignore")))
    globs = [line.strip("/").removeprefix("**/") for text in texts for line in text.split()]
    return any(matches(f"*/{glob}{end}", path) for glob in globs for end in ("", "/*"))
