"""Which secret file a PRINT effect would show."""

from __future__ import annotations

import os

from common.assignments import assignments, start_of
from common.secret_names import is_env_file
from common.secret_values import is_ordinary_setting
from recipes.engines.effects.deadline import Deadline
from recipes.engines.effects.text_search import GREPS, GrepCall, TreeSearch
from recipes.engines.protect.secret_files import LIKELY_WORDS
from recipes.engines.shell.command import pattern_of
from recipes.engines.shell.pathname_expansion import expand_braces, matches
from recipes.engines.shell.unknown import is_known, shown

TYPE_CHECKING = False
if TYPE_CHECKING:
    from recipes.engines.effects.effect import Effect
    from recipes.engines.effects.line_pattern import LinePattern
    from recipes.engines.protect.secret_files import SecretFiles
    from recipes.engines.shell.command import Command


def printed_secret(effect: Effect, secrets: SecretFiles) -> str | None:
    """The path of the first secret file of which it prints something.

    For a file on another machine, that is its name as the command gives it.
    """
    if isinstance(effect, TreeSearch):
        return _found_by_search(effect, secrets)
    is_unmatched_glob = "*" in effect.name and pattern_of(effect.name)
    if effect.path and is_unmatched_glob:
        return None
    for name in _selected_names(effect, secrets):
        path = effect.command.path(name)
        is_secret = secrets.holds(path or "/" + shown(name), by_name=_shows_history(effect))
        if is_secret and not _greps_only_settings(effect, path):
            return path or name
    return None


def _greps_only_settings(effect: Effect, path: str | None) -> bool:
    """Whether it is like `grep DB_HOST .env`, where no line that matches may hold a secret."""
    command = effect.command
    if command.name not in GREPS or not path or not is_env_file(path) or not start_of(path):
        return False
    pattern = GrepCall(command).pattern
    is_pattern_known = bool(pattern.texts) and all(map(is_known, pattern.texts))
    return is_pattern_known and not _has_match(path, pattern)


def _shows_history(effect: Effect) -> bool:
    """Whether git prints an earlier version, which may hold what the file no longer does."""
    command = effect.command
    if command.name != "git":
        return False
    revisions = [word.partition(":")[0] for word in command.args if ":" in word]
    return "log" in command.args or any(revision not in ("", "HEAD") for revision in revisions)


def _selected_names(effect: Effect, secrets: SecretFiles) -> list[str]:
    """The effect's name, or the files that a `find` hands over when secrets may be among them.

    Listing every file for each `find | xargs grep` would make ordinary searches slow.
    """
    if not effect.command.sources(effect.name):
        return [effect.name]
    globs = _globs_searched_for(effect)
    looks_for_secrets = any(word in glob.lower() for glob in globs for word in LIKELY_WORDS)
    in_reach = set() if looks_for_secrets else _shown_if_selected(effect, globs, secrets)
    if not looks_for_secrets and not in_reach:
        return [effect.name]
    from recipes.engines.effects.selection import Selector

    selector = Selector(Deadline(), secrets.project.trusts)
    selection = selector.select(effect.name, effect.command, each_file=True)
    if selection is None:
        return [effect.name]
    if looks_for_secrets:
        return selection.paths
    return [name for name in selection.paths if effect.command.path(name) in in_reach]


def _shown_if_selected(effect: Effect, globs: list[str], secrets: SecretFiles) -> set[str]:
    """The secret files below where a `find` starts, of which the command would print a line."""
    from recipes.engines.effects.find import FindExpression

    command = effect.command
    searches = [step for step in _steps_before(effect) if step.name == "find"]
    starts = [step.path(start) for step in searches for start in FindExpression(step.args).starts]
    found = {path for start in filter(None, starts) for path in secrets.under(start)}
    found = {path for path in found if _is_searched(os.path.basename(path), globs)}
    if command.name in GREPS:
        return {path for path in found if _has_match(path, GrepCall(command).pattern)}
    return found


def _steps_before(effect: Effect) -> list[Command]:
    """The commands whose output is in the effect's name, and those that feed them."""
    sources = effect.command.sources(effect.name)
    return [step for source in sources for step in (source, *source.upstream())]


def _globs_searched_for(effect: Effect) -> list[str]:
    """The names that `ls` is given, and the values of `-name`; with `!` if it leaves files out."""
    globs = []
    for step in _steps_before(effect):
        if step.name == "ls":
            globs += step.args
        for before, option, value in zip(["", *step.args], step.args, step.args[1:]):
            if option.endswith("name"):
                globs.append("!" + value if before in ("!", "-not") else value)
    return globs


def _found_by_search(search: TreeSearch, secrets: SecretFiles) -> str | None:
    """A search through folders counts only when it would print a line of a secret file."""
    for path in secrets.under(search.path or "", search.skipped_folders):
        is_shown = _is_searched(os.path.basename(path), search.globs) and _has_match(
            path, search.pattern
        )
        if is_shown and (search.sees_ignored or not is_ignored(path)):
            return path
    return None


def _is_searched(name: str, globs: list[str]) -> bool:
    wanted = []
    for given in globs:
        for glob in expand_braces(given) or []:
            fits = matches(glob.removeprefix("!").rpartition("/")[2], name)
            if not glob.startswith("!"):
                wanted.append(fits)
            elif fits:
                return False
    return not wanted or any(wanted)


def _has_match(path: str, pattern: LinePattern) -> bool:
    lines = [line for line in start_of(path).splitlines() if line]
    if is_env_file(path) and not pattern.with_context:
        lines = list(filter(_may_hold_secret, lines))
    return any(map(pattern.may_match, lines))


def _may_hold_secret(line: str) -> bool:
    """False for a line of an env file that has no value, or an ordinary setting."""
    return not all(is_ordinary_setting(name, value) for name, value in assignments(line))


def is_ignored(path: str) -> bool:
    """Whether git ignores a file."""
    from common.git import GitError, git

    try:
        return bool(git(os.path.dirname(path), "check-ignore", "--", path, timeout=5))
    except GitError:  # also its answer for a file that is not ignored
        return False
