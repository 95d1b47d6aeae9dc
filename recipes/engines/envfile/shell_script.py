"""The script for one folder: its env files, then its virtualenv, then its .envrc."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from common.project import Project
from recipes.engines.client import exports
from recipes.engines.envfile import direnv, variables
from recipes.engines.toolchain import locate

MAX_TOTAL_BYTES = 500_000  # macOS starts no program once arguments and environment pass 1 MB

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
    watched: list[str]  # the files that direnv's part depends on


def build(
    project: Project, folder: str, options: Mapping[str, Any], *, virtualenv: str, envrc: str
) -> EnvScript:
    """Make the script for a trusted folder. `virtualenv` and `envrc` are paths, or empty."""
    from_files, problems = variables.load(project, folder, options)
    envrc_result = direnv.export(envrc) if envrc else direnv.EnvrcResult()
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
        return EnvScript(code="", names=[], problems=[problem], watched=envrc_result.watched)
    names = [name for name in {**from_files, **from_envrc} if values.get(name) is not None]
    return EnvScript(code, names, problems, envrc_result.watched)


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
