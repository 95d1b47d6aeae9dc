"""Which files hold secrets."""

from __future__ import annotations

import os

from common import state
from common.paths import is_within
from recipes.engines.file_kinds import is_rebuildable, is_secret
from recipes.engines.protect.project_paths import is_covered, spellings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from common.project import Project

#: A name that holds none of these is no secret's, outside a hidden folder.
LIKELY_WORDS = ("env", "secret", "credential", "key", ".pem", "id_", "service", ".tfstate", "rc")
_MAX_READ = 1 << 18
_MAX_FOLDERS = 40
_MAX_ENTRIES = 300
_TOKEN_FILES = (".npmrc", ".yarnrc.yml")
#: A Helm template, a file that sops has encrypted, and manifests that only refer to secrets.
_WITHOUT_VALUES = (".Values.", "ENC[AES256_GCM,", "kind: SealedSecret", "kind: ExternalSecret")


class SecretFiles:
    """`more` and `allowed` are globs from the config, which add files and take them away."""

    def __init__(self, project: Project, more: list[str], allowed: list[str]) -> None:
        self.project = project
        self._more = more
        self._allowed = allowed
        self._state_folder = spellings(state.path())[-1] if state.client_dir() else ""

    def holds(self, path: str) -> bool:
        """Whether a file holds secrets: by its name, or by that of the file that it links to."""
        names = spellings(path)
        if not any(map(self._is_secret, names)) or os.path.isdir(path):
            return False
        return not any(is_covered(names[-1], glob, self.project) for glob in self._allowed)

    def under(self, top: str, skipped_folders: Iterable[str] = ()) -> Iterator[str]:
        """The secret files in the folders nearest `top`, which is where projects keep them."""
        skipped = {".git", *skipped_folders}
        folders = [top]
        for folder in folders:
            for entry in _first_entries(folder):
                path = f"{folder.rstrip('/')}/{entry.name}"
                if not entry.is_dir(follow_symlinks=False):
                    if self._is_worth_a_look(path) and self.holds(path):
                        yield path
                elif entry.name not in skipped and not is_rebuildable(entry.name):
                    has_room = len(folders) < _MAX_FOLDERS
                    if has_room or self._is_stored_copy(path):
                        folders.append(path)

    def _is_worth_a_look(self, path: str) -> bool:
        """A quick test, which spares most files of a folder the resolving of their links."""
        folder, _, name = path.rpartition("/")
        if self._more or "/." in folder or self._is_stored_copy(folder):
            return True
        return any(word in name for word in LIKELY_WORDS)

    def _is_stored_copy(self, path: str) -> bool:
        """Whether it is one of Hookbook's own copies: of a changed file, or of exported values."""
        if not self._state_folder or not is_within(path, self._state_folder, ignore_case=True):
            return False
        parts = path[len(self._state_folder) + 1 :].split("/")
        return parts[0] == "changes" or (len(parts) > 2 and parts[2].startswith("shell."))

    def _is_secret(self, path: str) -> bool:
        if self._is_stored_copy(path) or (path.startswith("/proc/") and path.endswith("/environ")):
            return True
        if any(is_covered(path, glob, self.project) for glob in self._more):
            return True
        if path.endswith(_TOKEN_FILES):
            return any(map(_holds_token, start_of(path).lower().split("\n")))
        return is_secret(path) and not _shows_no_values(path)


def start_of(path: str) -> str:
    """The text at the start of a file. Nothing if it is missing, unreadable or no plain file."""
    if not os.path.isfile(path):  # a pipe would hang
        return ""
    try:
        with open(path, "rb") as file:
            return file.read(_MAX_READ).decode("utf-8-sig", "replace")
    except OSError:
        return ""


def _holds_token(line: str) -> bool:
    return ("_auth" in line or "authtoken" in line) and "${" not in line


def _shows_no_values(path: str) -> bool:
    """Whether the content of a file with a secret's name shows that it holds none."""
    if path.endswith("/.envrc"):
        text = start_of(path)
        return bool(text) and "=" not in text  # only `use flake` and the like
    if path.endswith((".yml", ".yaml")):
        text = start_of(path)
        return any(sign in text for sign in _WITHOUT_VALUES)
    if path.endswith((".pem", ".key")):
        text = start_of(path)
        return "-----BEGIN" in text and "PRIVATE KEY" not in text  # a certificate
    return False


def _first_entries(folder: str) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as entries:
            return [entry for _, entry in zip(range(_MAX_ENTRIES), entries)]
    except (OSError, ValueError):
        return []
