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
_SHELLS_OWN = """
    _ UID EUID GID EGID USERNAME GROUPS PPID RANDOM SRANDOM SECONDS LINENO OPTIND HISTCMD BASHPID
    EPOCHSECONDS EPOCHREALTIME SHELLOPTS BASHOPTS BASH_VERSINFO BASH_SUBSHELL BASH_ARGV0 FUNCNAME
    PIPESTATUS DIRSTACK ARGC ARGV0 TTYIDLE ZSH_SUBSHELL ZSH_EVAL_CONTEXT status pipestatus argv
    options commands functions aliases builtins parameters modules history signals watch
    path cdpath fpath manpath mailpath module_path psvar fignore
"""
# These are evaluated as arithmetic, which can run a command.
_NUMBERS = """
    COLUMNS LINES SHLVL HISTSIZE SAVEHIST FUNCNEST KEYTIMEOUT LISTMAX MAILCHECK LOGCHECK ERRNO
    TRY_BLOCK_ERROR TRY_BLOCK_INTERRUPT ZLE_RPROMPT_INDENT
"""


@dataclass
class Composed:
    code: str
    names: list[str]
    problems: list[str]
    watched: list[str]


def compose(
    project: Project, folder: str, options: Mapping[str, Any], venv: str, envrc: str
) -> Composed:
    loaded, problems = variables.load(project, folder, options)
    changes = direnv.export(envrc) if envrc else direnv.Changes()
    problems += filter(None, [changes.problem])
    values: dict[str, str | None] = dict(loaded)
    if venv:
        values.update(VIRTUAL_ENV=venv, PYTHONHOME=None)
    from_envrc = {n: v for n, v in changes.values.items() if variables.is_wanted(n, options)}
    values.update(from_envrc)
    reserved = [name for name, value in values.items() if _is_shells_own(name, value or "")]
    if reserved:
        problems.append(
            f"{', '.join(reserved)} not loaded, as the shell keeps such names for itself."
            ' List a name in the option "exclude" to hear no more.'
        )
    for name in reserved:
        del values[name]
    path_first = [*changes.path_first, *([locate.scripts_folder(venv)] if venv else [])]
    code = exports.script(values, list(dict.fromkeys(path_first)))
    if len(code.encode(errors="replace")) > MAX_TOTAL_BYTES:
        limit = MAX_TOTAL_BYTES // 1000
        problem = f"The variables for {folder} add up to over {limit} kB, so none is loaded."
        return Composed("", [], [problem], changes.watched)
    names = [name for name in {**loaded, **from_envrc} if values.get(name) is not None]
    return Composed(code, names, problems, changes.watched)


def _is_shells_own(name: str, value: str) -> bool:
    return name in _SHELLS_OWN.split() or (name in _NUMBERS.split() and not value.isdecimal())
