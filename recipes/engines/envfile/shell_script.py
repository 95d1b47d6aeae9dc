"""The script for one folder: its env files, then its virtualenv, then its .envrc."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from common import repository
from common.paths import is_within
from common.project import Project
from common.text import first_few
from recipes.engines.client import exports
from recipes.engines.envfile import conflicts, direnv, discovery, variables
from recipes.engines.toolchain import locate

MAX_TOTAL_BYTES = 500_000  # macOS starts no program once arguments and environment pass 1 MB
_MAX_NAMES_SHOWN = 10

# bash or zsh refuses to set these, or gives them a meaning of its own: zsh changes user on UID.
_RESERVED_NAMES = """
    _ UID EUID GID EGID USERNAME GROUPS PPID RANDOM SRANDOM SECONDS LINENO OPTIND HISTCMD BASHPID
    EPOCHSECONDS EPOCHREALTIME SHELLOPTS BASHOPTS BASH_VERSINFO BASH_SUBSHELL BASH_ARGV0 FUNCNAME
    PIPESTATUS DIRSTACK ARGC ARGV0 TTYIDLE ZSH_SUBSHELL ZSH_EVAL_CONTEXT status pipestatus argv
    options commands functions aliases builtins parameters modules history signals watch
    path cdpath fpath manpath mailpath module_path psvar fignore
"""
# These are evaluated as arithmetic, which can run a command.
_NUMERIC_NAMES = """
    COLUMNS LINES SHLVL HISTSIZE SAVEHIST FUNCNEST KEYTIMEOUT LISTMAX MAILCHECK LOGCHECK ERRNO
    TRY_BLOCK_ERROR TRY_BLOCK_INTERRUPT ZLE_RPROMPT_INDENT
"""


@dataclass
class EnvScript:
    """Shell code for one folder, and what may be told about it."""

    code: str
    names: list[str]  # of the variables that it sets from env files and the .envrc
    problems: list[str]
    watched: list[str]  # the files that it depends on, besides those that it loads


def build(
    project: Project, folder: str, options: Mapping[str, Any], *, virtualenv: str, envrc: str
) -> EnvScript:
    """Make the script for a trusted folder. `virtualenv` and `envrc` are paths, or empty."""
    from_files, problems = variables.load(project, folder, options)
    watched = []
    if from_files:
        found = _find_conflicts(project, folder, options)
        problems += _drop_conflicts(from_files, found.reasons, options)
        watched = found.watched
    envrc_result = direnv.export(envrc) if envrc else direnv.EnvrcResult()
    watched += envrc_result.watched
    if envrc_result.problem:
        problems.append(envrc_result.problem)
    from_envrc = {
        name: value
        for name, value in envrc_result.values.items()
        if variables.is_included(name, options)
    }

    values: dict[str, str | None] = dict(from_files)
    prepend_path = list(envrc_result.prepend_path)
    if virtualenv:
        values.update(VIRTUAL_ENV=virtualenv, PYTHONHOME=None)
        prepend_path.append(locate.scripts_folder(virtualenv))
    values.update(from_envrc)
    problems += _drop_reserved(values)

    code = exports.script(values, list(dict.fromkeys(prepend_path)))
    if len(code.encode(errors="replace")) > MAX_TOTAL_BYTES:
        limit = MAX_TOTAL_BYTES // 1000
        problem = f"The variables for {folder} add up to over {limit} kB, so none is loaded."
        return EnvScript(code="", names=[], problems=[problem], watched=watched)
    names = [name for name in {**from_files, **from_envrc} if values.get(name) is not None]
    return EnvScript(code, names, problems, watched)


def _find_conflicts(
    project: Project, folder: str, options: Mapping[str, Any]
) -> conflicts.Conflicts:
    files = discovery.candidates(project, folder, options["files"])
    root = discovery.search_root(project, folder)
    main = repository.main_checkout(root)
    uses_main = main != root and any(not is_within(path, root) for path in files)
    return conflicts.find([root, main] if uses_main else [root], files, folder)


def _drop_conflicts(
    values: dict[str, str], reasons: Mapping[str, str], options: Mapping[str, Any]
) -> list[str]:
    """Remove the variables that are in conflict, and return a sentence for each reason."""
    names_by_reason: dict[str, list[str]] = {}
    for name in list(values):
        if name in reasons and not variables.is_allowed(name, options):
            del values[name]
            names_by_reason.setdefault(reasons[name], []).append(name)
    return [
        f"{first_few(names, _MAX_NAMES_SHOWN)} not exported, as {reason}."
        ' List a name in the option "allow" to export it, or in "exclude" to hear no more.'
        for reason, names in names_by_reason.items()
    ]


def _drop_reserved(values: dict[str, str | None]) -> list[str]:
    """Remove the variables that the shell keeps for itself, and return the problem to report."""
    reserved = [name for name, value in values.items() if _is_reserved(name, value or "")]
    if not reserved:
        return []
    for name in reserved:
        del values[name]
    return [
        f"{', '.join(reserved)} not loaded, as the shell keeps such names for itself."
        ' List a name in the option "exclude" to hear no more.'
    ]


def _is_reserved(name: str, value: str) -> bool:
    if name in _NUMERIC_NAMES.split():
        return not value.isdecimal()
    return name in _RESERVED_NAMES.split()
