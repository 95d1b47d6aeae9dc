"""Which files hold secrets, and what a refusal says about one."""

from __future__ import annotations

import os

from common import state
from common.text import one_line
from recipes.engines.file_kinds import is_env_file, is_secret
from recipes.engines.protect.env_keys import env_keys
from recipes.engines.protect.places import covers, display, is_below, slashed, spellings
from recipes.engines.protect.stop import SECRETS, SECRETS_OPTIONS, Stop

TYPE_CHECKING = False
if TYPE_CHECKING:
    from common.context import Context

_MAX_READ = 1 << 18
_MAX_KEYS = 60
_TOKEN_FILES = (".npmrc", ".yarnrc.yml")
#: A Helm template, a file that sops has encrypted, and manifests that only refer to secrets.
_WITHOUT_VALUES = (".Values.", "ENC[AES256_GCM,", "kind: SealedSecret", "kind: ExternalSecret")


def start_of(path: str) -> str:
    if not os.path.isfile(path):  # a pipe would hang
        return ""
    try:
        with open(path, "rb") as file:
            return file.read(_MAX_READ).decode("utf-8-sig", "replace")
    except OSError:
        return ""


class Secrets:
    def __init__(self, context: Context) -> None:
        self.project, self.event = context.project, context.event
        self.options = context.config.options(SECRETS, SECRETS_OPTIONS)
        self.state = spellings(state.path())[-1] if state.client_dir() else ""

    def holds(self, path: str) -> bool:
        """By its name, its link's target, or its place among Hookbook's stored copies."""
        names = spellings(path)
        if not any(map(self._is_secret, names)) or os.path.isdir(path):
            return False
        return not any(
            covers(g, n, self.project) for g in self.options["allow"] for n in names[-1:]
        )

    def is_stored_copy(self, path: str) -> bool:
        """The record of changes keeps ignored files, and env-file keeps the values it exports."""
        if not self.state or not is_below(path, self.state):
            return False
        parts = path[len(self.state) + 1 :].split("/")
        return parts[0] == "changes" or "".join(parts[2:3]).startswith("shell.")

    def _is_secret(self, path: str) -> bool:
        if self.is_stored_copy(path) or (path.startswith("/proc/") and path.endswith("/environ")):
            return True
        if any(covers(glob, path, self.project) for glob in self.options["paths"]):
            return True
        if path.endswith(_TOKEN_FILES):
            lines = start_of(path).lower().split("\n")
            return any(
                ("_auth" in line or "authtoken" in line) and "${" not in line for line in lines
            )
        if not is_secret(path):
            return False
        if path.endswith("/.envrc") and (text := start_of(path)):
            return "=" in text  # else only `use flake` and the like
        if path.endswith((".yml", ".yaml")):
            return not any(map(start_of(path).__contains__, _WITHOUT_VALUES))
        text = start_of(path) if path.endswith((".pem", ".key")) else ""
        return "-----BEGIN" not in text or "PRIVATE KEY" in text  # else a certificate

    def stop(self, rule: str, text: str) -> Stop:
        return Stop(rule, text, self.options["action"])

    def refuse_reading(self, path: str, is_local: bool = True, advice: str = "") -> Stop:
        name = display(slashed(path), self.project)
        lines = [f"{name} holds secrets, and what is read stays in the conversation."]
        if is_local and not os.path.lexists(path):
            lines = [f"{name} would hold secrets. There is no such file now."]
        elif is_local and any(map(is_env_file, spellings(path))):
            keys = env_keys(start_of(path))
            more = f", and {len(keys) - _MAX_KEYS:,} more" if len(keys) > _MAX_KEYS else ""
            listed = ", ".join(one_line(key, 80) for key in keys[:_MAX_KEYS])
            lines.append(f"Its keys, without values: {listed or 'none'}{more}")
            advice = advice or "Load it without printing it (`source`), or add a key with `>>`."
        advice = advice or "Give its path to the program that needs it, or ask the user."
        lines += [
            f"Safer: {advice}",
            f"The user can list the file in the `allow` option of {SECRETS}.",
        ]
        return self.stop("secrets.read", "\n".join(lines))
