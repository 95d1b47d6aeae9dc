"""Which env files count in a folder, and the options that say so."""

from __future__ import annotations

import os

from common import repository
from common.option import Option
from common.paths import is_within

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from common.project import Project

RECIPE = "env-file"
OPTIONS = {
    "files": Option(
        [".env", ".env.local"],
        "The files to load, in each folder from the project's top down to the current one. "
        "Later ones win.",
    ),
    "include": Option([], "If not empty, load only these names. `*` matches any text."),
    "exclude": Option([], "Never load these names. `*` matches any text."),
    "allow": Option([], "Names such as PATH or NODE_OPTIONS to load although they are refused."),
    "expand": Option(True, "Fill in `${NAME}` and `${NAME:-default}`, except in single quotes."),
    "virtualenv": Option(True, "Activate the nearest virtualenv of the project."),
    "direnv": Option(True, "Apply the nearest `.envrc`, if you have allowed it in direnv."),
}


def trusted_folder(project: Project, folder: str) -> str:
    """The folder whose environment applies. In an untrusted tree, the session's own stays."""
    real = os.path.realpath(folder)
    return real if project.trusts(real) else project.launch_dir


def top_of(project: Project, folder: str) -> str:
    inside = is_within(folder, project.session_root)
    return repository.find_root(folder) or (project.session_root if inside else folder)


def candidates(project: Project, folder: str, names: Sequence[str]) -> list[str]:
    """The paths to load for a trusted folder, weakest first. They need not exist.

    A linked worktree without any env file of its own uses the main checkout's.
    """
    top = top_of(project, folder)
    steps = [] if folder == top else os.path.relpath(folder, top).split(os.sep)

    def below(root: str) -> list[str]:
        folders = [os.path.join(root, *steps[:depth]) for depth in range(len(steps) + 1)]
        paths = [os.path.join(at, os.path.expanduser(name)) for at in folders for name in names]
        paths = [os.path.normpath(path) for path in paths]
        return [path for path in paths if _may_load(project, path, root)]

    paths, main = below(top), repository.main_checkout(top)
    own = [path for path in paths if is_within(path, top)]
    if main != top and not any(map(os.path.isfile, own)):
        paths = below(main) + paths
    return list(dict.fromkeys(reversed(paths)))[::-1]


def _may_load(project: Project, path: str, root: str) -> bool:
    """A name such as `vendor/.env` must not reach into a clone. Config may name files outside."""
    return not is_within(path, root) or project.trusts(os.path.dirname(path))
