"""The variables that must not be exported, because the project would then behave differently.

Loaders such as dotenv never override a variable that is set already. So an exported value beats
the one that a test suite, a sub-project or the project's own loader would have chosen.
"""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from common import secret_names
from common.paths import is_within, slashed
from recipes.engines import file_kinds
from recipes.engines.envfile import dotenv_file

_MAX_DEPTH = 4
_MAX_FOLDERS = 2000
_MAX_WATCHED_FOLDERS = 100
_MAX_READ = 1_000_000

#: Test runners set these to "test" only while they are unset.
_MODE_VARIABLES = ("NODE_ENV", "BABEL_ENV", "RAILS_ENV", "RACK_ENV", "MIX_ENV")
_TEST_WORDS = frozenset(["test", "tests", "testing", "e2e", "ci", "spec", "integration"])
_MODE_WORDS = frozenset(["dev", "development", "prod", "production", "staging"])
#: The loaders of these projects pick a file such as `.env.production` by themselves.
_PICK_BY_MODE = ("package.json", "Gemfile", "composer.json")
_MANIFESTS = (*_PICK_BY_MODE, "pyproject.toml", "go.mod", "Cargo.toml")
#: Watched though they are missing, so that a new one counts from the next command.
_USUAL_NAMES = (".env", ".env.local", ".env.test", ".env.testing", ".env.test.local")

_PHPUNIT = r"<(?:env|server)\s[^>]*?name=\"(\w+)\""
_PYTEST = r"(?:\bD:|^\s*(?=DJANGO_SETTINGS_MODULE))(\w+)\s*="
#: A test runner's own files, with the pattern of a variable that they give a default.
_TEST_DEFAULTS = {
    **dict.fromkeys(("phpunit.xml", "phpunit.xml.dist", "phpunit.dist.xml"), _PHPUNIT),
    **dict.fromkeys(("pytest.ini", "pyproject.toml", "setup.cfg", "tox.ini"), _PYTEST),
    "conftest.py": r"environ\.setdefault\(\s*[\"'](\w+)",
}


@dataclass
class Conflicts:
    """`reasons` has the end of a sentence for each name. `watched` are the files that decide."""

    reasons: dict[str, str]
    watched: list[str]


def find(roots: Sequence[str], loaded: Sequence[str], folder: str) -> Conflicts:
    """The conflicts of the env files that are `loaded`, weakest first, for commands in a folder.

    `roots` are the folder's checkout and, if its files come from there, the main checkout.
    """
    conflicts = Conflicts(dict.fromkeys(_MODE_VARIABLES, "test runners set it themselves"), [])
    scopes = {}
    for path in filter(os.path.isfile, loaded):
        _add_read_differently(path, conflicts)
        scopes.update(dict.fromkeys(dotenv_file.as_written(path), _scope_of(path, roots, folder)))
    for root in roots:
        for path in _other_files(root, loaded, conflicts.watched):
            shown = os.path.relpath(path, root)
            for name in _names_set_by(path):
                if name in scopes and _overlap(
                    scopes[name], _from_top(os.path.dirname(path), root)
                ):
                    conflicts.reasons.setdefault(name, f"{shown} sets it too")
    return conflicts


def _scope_of(path: str, roots: Sequence[str], folder: str) -> str:
    """The part of the project that a loaded file is for, such as `/api`."""
    here = _from_top(folder, roots[0])
    for root in roots:
        own = _from_top(os.path.dirname(path), root)
        if is_within(path, root) and is_within(here, own):
            return own
    return "/"


def _from_top(folder: str, root: str) -> str:
    return "/" + slashed(folder[len(root) :]).strip("/")


def _overlap(first: str, second: str) -> bool:
    """Whether one folder holds the other. What `web/` sets is nothing to a command in `api/`."""
    return is_within(first, second) or is_within(second, first)


def _other_files(root: str, loaded: Sequence[str], watched: list[str]) -> list[str]:
    """The project's files that set variables and are not loaded. It adds to `watched`."""
    loaded_folders = {os.path.dirname(path) for path in loaded}
    files = []
    projects = []
    for folder, names in _folders(root):
        is_loaded = folder in loaded_folders
        for name in names:
            path = os.path.join(folder, name)
            if path not in loaded and _may_set_variables(name, names, is_loaded=is_loaded):
                files.append(path)
        if is_loaded or os.path.dirname(folder) == root or not set(_MANIFESTS).isdisjoint(names):
            projects.append(folder)
    watched += files
    for folder in projects[:_MAX_WATCHED_FOLDERS]:
        watched += [os.path.join(folder, name) for name in _USUAL_NAMES]
    return files


def _folders(root: str) -> Iterator[tuple[str, list[str]]]:
    """The project's own folders with the names in each, nearest the top first."""
    waiting = [(root, 0)]
    for folder, depth in waiting:
        try:
            entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
        except OSError:
            continue
        names = [entry.name for entry in entries]
        if depth > 0 and ".git" in names:  # another repository
            continue
        yield folder, names
        for entry in entries:
            is_own = not entry.name.startswith(".") and not file_kinds.is_rebuildable(entry.name)
            has_room = depth < _MAX_DEPTH and len(waiting) < _MAX_FOLDERS
            if is_own and has_room and entry.is_dir(follow_symlinks=False):
                waiting.append((entry.path, depth + 1))


def _may_set_variables(name: str, neighbours: list[str], *, is_loaded: bool) -> bool:
    """Whether something in the project reads this file by itself. A `.env.backup` is not read."""
    if name in _TEST_DEFAULTS:
        return True
    if name.startswith(".envrc") or not secret_names.is_env_file(name):
        return False
    words = set(re.split(r"[._-]", name))
    if words & _TEST_WORDS:
        return True
    if words & _MODE_WORDS:
        return any(manifest in neighbours for manifest in _PICK_BY_MODE)
    return not is_loaded and name in _USUAL_NAMES


def _names_set_by(path: str) -> list[str]:
    pattern = _TEST_DEFAULTS.get(os.path.basename(path))
    if pattern:
        return re.findall(pattern, _text_of(path), re.MULTILINE)
    return list(dotenv_file.as_written(path))


def _differs_in_javascript(written: str) -> bool:
    """dotenv and its kin: only some expand, `#` always starts a comment, backticks quote."""
    if re.search(r"\$[\w{]", written) or written.startswith("`"):
        return True
    if written.startswith('"'):
        return bool(re.search(r"\\[^nr]", written))
    if written.startswith("'"):
        return "\\" in written
    return bool(re.search(r"(?<!\s)#", written))


def _differs_in_python(written: str) -> bool:
    """python-dotenv expands in single quotes too."""
    return written.startswith("'") and "${" in written


def _differs_like_a_shell(written: str) -> bool:
    """Compose, and the dotenv of Ruby, PHP, Go and Rust: `$NAME` and backslashes count."""
    if written.startswith("'"):
        return "\\" in written
    return bool(re.search(r"\$[\w($]|\\[^n\"\\]", written))


#: A file beside the env file, a word in it, and whether that loader reads a value differently.
_LOADERS: list[tuple[str, str, Callable[[str], bool]]] = [
    ("package.json", "", _differs_in_javascript),
    ("pyproject.toml requirements.txt Pipfile", "dotenv|pydantic.settings", _differs_in_python),
    ("Gemfile composer.json go.mod Cargo.toml", "dotenv|laravel", _differs_like_a_shell),
    ("compose.yaml compose.yml docker-compose.yaml docker-compose.yml", "", _differs_like_a_shell),
]


def _add_read_differently(path: str, conflicts: Conflicts) -> None:
    values = dotenv_file.as_written(path)
    known = {*os.environ, *values}
    for manifests, word, differs in _LOADERS:
        paths = [os.path.join(os.path.dirname(path), name) for name in manifests.split()]
        conflicts.watched += paths
        if not any(os.path.isfile(one) and re.search(word, _text_of(one)) for one in paths):
            continue
        for name, written in values.items():
            # Every loader that expands makes nothing of an unknown name, which we leave as it is.
            references = set(re.findall(r"\$\{(\w+)\}", written))
            has_unknown = not written.startswith("'") and not references <= known
            if differs(written) or has_unknown:
                conflicts.reasons[name] = "the project's own loader may read it differently"


def _text_of(path: str) -> str:
    if not os.path.isfile(path):  # a pipe would hang
        return ""
    try:
        with open(path, encoding="utf-8-sig", errors="replace") as file:
            return file.read(_MAX_READ)
    except OSError:
        return ""
