"""Searches through folders, which stop only when they would print a line of a secret file."""

from __future__ import annotations

import os

from recipes.engines.file_kinds import is_env_file, is_rebuildable
from recipes.engines.protect.pattern import Pattern
from recipes.engines.protect.places import slashed
from recipes.engines.protect.reads import GREP_VALUED
from recipes.engines.protect.secrets import Secrets, start_of
from recipes.engines.shell.arguments import Arguments
from recipes.engines.shell.globs import expand_braces, matches

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from recipes.engines.protect.stop import Stop
    from recipes.engines.shell.command import Command

MAX_FOLDERS = 40
_MAX_ENTRIES = 300
_LIKELY = ("env", "secret", "credential", "key", ".pem", "id_", "service", ".tfstate", "rc")


def secrets_under(top: str, secrets: Secrets, skipped: list[str]) -> Iterator[str]:
    """In the folders nearest the top, which is where projects keep such files."""
    folders = [top]
    for folder in folders:
        try:
            entries = [entry for _, entry in zip(range(_MAX_ENTRIES), os.scandir(folder))]
        except (OSError, ValueError):
            continue
        is_private = "/." in folder or secrets.is_stored_copy(folder)
        for entry in entries:
            name, path = entry.name, f"{folder.rstrip('/')}/{entry.name}"
            if entry.is_dir(follow_symlinks=False):
                is_open = len(folders) < MAX_FOLDERS or secrets.is_stored_copy(path)
                if is_open and name not in (".git", *skipped) and not is_rebuildable(name):
                    folders.append(path)
            elif is_private or secrets.options["paths"] or any(word in name for word in _LIKELY):
                yield from [path] if secrets.holds(path) else []


def _matching(
    tops: list[str], pattern: Pattern, globs: list[str], skipped: list[str], secrets: Secrets
) -> Iterator[str]:
    """`globs` select files by name, or with `!` leave them out."""
    globs = [one for glob in globs for one in expand_braces(glob) or []]
    wanted = [glob.rpartition("/")[2] for glob in globs if glob[:1] != "!"]
    unwanted = [glob[1:].rpartition("/")[2] for glob in globs if glob[:1] == "!"]
    for top in tops:
        for path in secrets_under(top, secrets, skipped):
            name = os.path.basename(path)
            if any(matches(glob, name) for glob in unwanted):
                continue
            if not wanted or any(matches(glob, name) for glob in wanted):
                lines = start_of(path).splitlines()
                if is_env_file(path) and not pattern.with_context:
                    lines = list(filter(_may_hold_secret, lines))
                if any(map(pattern.may_match, filter(None, lines))):
                    yield path


def _may_hold_secret(line: str) -> bool:
    """Not a line of an env file that has no value, or only a switch or a port."""
    key, _, value = line.lower().partition("=")
    value = value.strip().strip("'\"")
    return value not in ("", "true", "false") and not (key.endswith("port") and value.isdigit())


def _is_ignored(path: str) -> bool:
    from common.git import GitError, git

    try:
        return bool(git(os.path.dirname(path), "check-ignore", "--", path, timeout=5))
    except GitError:  # also its answer for a file that is not ignored
        return False


def stop_in_search(command: Command, secrets: Secrets) -> Stop | None:
    arguments = Arguments(command.args, GREP_VALUED)
    is_grep = command.name.endswith("grep")
    if (is_grep and not arguments.has("-r", "-R", "--recursive")) or arguments.has("--files"):
        return None
    given = arguments.values("-e", "--regexp")
    pattern = Pattern.of_search(command.name, arguments)
    tops = [command.path(top) or "" for top in arguments.operands[not given :] or ["."]]
    globs = arguments.values("--include", "-g", "--glob")
    by_name = any(glob[:1] != "!" for glob in globs)
    globs += ["!" + glob for glob in arguments.values("--exclude")]
    unrestricted = len(arguments.values("-u"))
    if arguments.has("-t", "--type") and not is_grep:
        return None
    if not (is_grep or by_name or unrestricted > 1 or arguments.has("--hidden", "-.")):
        globs.append("!.*")
    sees_ignored = is_grep or by_name or unrestricted or arguments.has("--no-ignore")
    for path in _matching(tops, pattern, globs, arguments.values("--exclude-dir"), secrets):
        from recipes.engines.protect.exposure import reaches_model

        if reaches_model(command) and (sees_ignored or not _is_ignored(path)):
            flag = "--exclude=" if is_grep else "--glob=!"
            advice = f"Leave it out of the search with '{flag}{os.path.basename(path)}', or use -l."
            return secrets.refuse_reading(path, advice=advice)
    return None


def stop_in_grep_tool(tool_input: dict[str, Any], secrets: Secrets) -> Stop | None:
    given = {key: value for key, value in tool_input.items() if isinstance(value, str)}
    mode = given.get("output_mode")
    top = os.path.join(secrets.project.cwd, os.path.expanduser(given.get("path", "")))
    if mode in ("count", "files_with_matches"):
        return None
    if secrets.holds(top):
        return secrets.refuse_reading(top)
    if mode != "content" or given.get("type"):
        return None
    pattern = Pattern([given.get("pattern", "")], tool_input.get("-i") is True)
    pattern.with_context = any(map(tool_input.get, ("-A", "-B", "-C", "context")))
    globs = given.get("glob", "").split()
    by_name = any(glob[:1] != "!" for glob in globs)  # such a glob overrides .gitignore
    for path in _matching([slashed(os.path.normpath(top))], pattern, globs, [], secrets):
        if by_name or not _is_ignored(path):
            advice = "Narrow the search with `path` or `glob`, or list only the files that match."
            return secrets.refuse_reading(path, advice=advice)
    return None


def files_found(files: list[str], command: Command) -> list[str]:
    """With what `find` would hand over in place of its placeholder, if it looks for secrets."""
    from recipes.engines.effects.selection import select
    from recipes.engines.guard.judge import Judge, Settings

    judge, found = Judge(command.cwd, Settings()), []
    for file in files:
        sources = command.sources(file)
        steps = sources + [feeder for source in sources for feeder in source.upstream()]
        names = [
            b for step in steps for a, b in zip(step.args, step.args[1:]) if a.endswith("name")
        ]
        # Listing every file for each `find | xargs grep` would make ordinary searches slow.
        is_likely = any(word in name for name in names for word in _LIKELY)
        selection = select(file, command, judge, each_file=True) if is_likely else None
        found += selection.paths if selection else [file]
    return found
