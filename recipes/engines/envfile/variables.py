"""The app's variables: what a project's env files give, after filters and refusals.

Importing this needs python-dotenv, which `hookbook enable env-file` installs.
"""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase
from typing import Any

from common.config import Config
from common.project import Project
from recipes.engines.envfile import discovery, dotenv_file

# These choose which programs and code run, or steer the client and Hookbook.
_REFUSED = """
    PATH PATHEXT COMSPEC LD_* DYLD_* GCONV_PATH HOME SHELL PWD OLDPWD XDG_CONFIG_HOME
    BASH_ENV BASH_FUNC_* BASH_XTRACEFD ENV ZDOTDIR FPATH IFS CDPATH GLOBIGNORE POSIXLY_CORRECT
    PROMPT_COMMAND PS[0-4] EDITOR VISUAL PAGER MANPAGER LESSOPEN LESSCLOSE SSH_ASKPASS SUDO_ASKPASS
    NODE_OPTIONS NODE_PATH PYTHONPATH PYTHONHOME PYTHONSTARTUP PYTHONUSERBASE VIRTUAL_ENV
    RUBYOPT RUBYLIB PERL5OPT PERL5LIB PERLLIB JAVA_TOOL_OPTIONS _JAVA_OPTIONS JDK_JAVA_OPTIONS
    DOTNET_STARTUP_HOOKS RUSTC_WRAPPER NPM_CONFIG_SCRIPT_SHELL NPM_CONFIG_NODE_OPTIONS
    GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE GIT_COMMON_DIR GIT_OBJECT_DIRECTORY GIT_CONFIG*
    GIT_EXEC_PATH GIT_SSH GIT_SSH_COMMAND GIT_ASKPASS GIT_PROXY_COMMAND GIT_EXTERNAL_DIFF
    GIT_PAGER GIT_EDITOR GIT_SEQUENCE_EDITOR GIT_TEMPLATE_DIR
    CLAUDECODE CLAUDE_CODE_* CLAUDE_CONFIG_DIR CLAUDE_ENV_FILE CLAUDE_PROJECT_DIR HOOKBOOK_*
"""


def app_variables(config: Config, folder: str) -> dict[str, str]:
    """What env-file's options give in a folder, on or off. Nothing in an untrusted tree."""
    if not config.project.trusts(folder):
        return {}
    return load(config.project, folder, config.options(discovery.RECIPE, discovery.OPTIONS))[0]


def all_variables(config: Config, folder: str) -> list[tuple[str, str]]:
    """Every name and value in the env files that apply, filtered and overridden ones too."""
    options = config.options(discovery.RECIPE, discovery.OPTIONS)
    folder = discovery.trusted_folder(config.project, folder)
    paths = discovery.candidates(config.project, folder, options["files"])
    written = [pair for path in paths for pair in dotenv_file.read(path)[0].items()]
    return list(dict.fromkeys([*written, *load(config.project, folder, options)[0].items()]))


def load(
    project: Project, folder: str, options: Mapping[str, Any]
) -> tuple[dict[str, str], list[str]]:
    """The variables that apply in a folder, and a line for each thing that was left out."""
    known = dict(os.environ)
    loaded: dict[str, str] = {}
    problems: list[str] = []
    folder = discovery.trusted_folder(project, folder)
    for path in discovery.candidates(project, folder, options["files"]):
        values, faults = dotenv_file.read(path, known if options["expand"] else None)
        known.update(values)
        wanted = {name: value for name, value in values.items() if is_wanted(name, options)}
        refused = [
            name
            for name, value in wanted.items()
            if _is_refused(name, value) and not _matches(name, options["allow"])
        ]
        loaded.update((name, value) for name, value in wanted.items() if name not in refused)
        problems += faults
        if refused:
            problems.append(
                f"{path}: {', '.join(refused)} not loaded, as such names change which programs run."
                ' List a name in the option "allow" to load it, or in "exclude" to hear no more.'
            )
    return loaded, problems


def is_wanted(name: str, options: Mapping[str, Any]) -> bool:
    return _matches(name, options["include"] or ["*"]) and not _matches(name, options["exclude"])


def _is_refused(name: str, value: str) -> bool:
    if name == "ENV" and value.replace("-", "").isalnum():  # "production" is no start-up file
        return False
    if name.upper().startswith("LD_") and name.upper().endswith(("_KEY", "_ID", "_TOKEN")):
        return False  # LaunchDarkly's, not the dynamic linker's
    return _matches(name.upper(), _REFUSED.split())  # Windows ignores case, and zsh has `path`


def _matches(name: str, patterns: Iterable[str]) -> bool:
    return any(fnmatchcase(name, pattern) for pattern in patterns)
