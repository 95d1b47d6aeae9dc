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
_REFUSED_NAMES = """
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
    """The variables that env-file would load in a folder, on or off. Empty if it is untrusted."""
    if not config.project.trusts(folder):
        return {}
    values, _problems = load(config.project, folder, discovery.loading_options(config))
    return values


def load(
    project: Project, folder: str, options: Mapping[str, Any]
) -> tuple[dict[str, str], list[str]]:
    """Return the variables that apply in a folder, and a sentence for each thing left out.

    `options` has a value for each of `discovery.LOADING_OPTIONS`.
    """
    known = dict(os.environ)  # what `${NAME}` may refer to
    loaded: dict[str, str] = {}
    problems: list[str] = []
    folder = discovery.trusted_folder(project, folder)
    for path in discovery.candidates(project, folder, options["files"]):
        values, file_problems = dotenv_file.read(path, known if options["expand"] else None)
        known.update(values)
        problems += file_problems
        accepted, refused_names = _filter(values, options)
        loaded.update(accepted)
        if refused_names:
            problems.append(
                f"{path}: {', '.join(refused_names)} not loaded, "
                "as such names change which programs run. "
                'List a name in the option "allow" to load it, or in "exclude" to hear no more.'
            )
    return loaded, problems


def is_included(name: str, options: Mapping[str, Any]) -> bool:
    """Whether the options `include` and `exclude` let a name through."""
    if options["include"] and not _matches_any(name, options["include"]):
        return False
    return not _matches_any(name, options["exclude"])


def is_allowed(name: str, options: Mapping[str, Any]) -> bool:
    """Whether the option `allow` has a name loaded that would be left out."""
    return _matches_any(name, options["allow"])


def _filter(
    values: Mapping[str, str], options: Mapping[str, Any]
) -> tuple[dict[str, str], list[str]]:
    """Split the included variables into those to load and the names of those that are refused."""
    accepted = {}
    refused_names = []
    for name, value in values.items():
        if not is_included(name, options):
            continue
        if _is_refused(name, value) and not is_allowed(name, options):
            refused_names.append(name)
        else:
            accepted[name] = value
    return accepted, refused_names


def _is_refused(name: str, value: str) -> bool:
    if name == "ENV" and value.replace("-", "").isalnum():  # "production" is no start-up file
        return False
    name = name.upper()  # Windows ignores case, and zsh has `path`
    if name.startswith("LD_") and name.endswith(("_KEY", "_ID", "_TOKEN")):
        return False  # LaunchDarkly's, not the dynamic linker's
    return _matches_any(name, _REFUSED_NAMES.split())


def _matches_any(name: str, patterns: Iterable[str]) -> bool:
    return any(fnmatchcase(name, pattern) for pattern in patterns)
