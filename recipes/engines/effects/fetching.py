"""The local files that a platform's client writes with what it fetches or decrypts."""

from __future__ import annotations

import os

from recipes.engines.effects.effect import OVERWRITE, Effect

TYPE_CHECKING = False
if TYPE_CHECKING:
    from recipes.engines.shell.call_patterns import PatternCall
    from recipes.engines.shell.command import Command


class _Fetch:
    """A use of some programs that writes a file. `pattern` is in the notation of `call_patterns`.

    option:    the option that names the file.
    operand:   which operand after the pattern names it, counted from 0.
    default:   the file that it writes when none is named.
    """

    def __init__(
        self, pattern: str, *, option: str = "", operand: int | None = None, default: str = ""
    ) -> None:
        self.pattern = pattern
        self.programs = pattern.partition(" ")[0].split("|")
        self.option = option
        self.operand = operand
        self.default = default

    def file(self, call: PatternCall) -> str:
        """The file that the call writes; or nothing."""
        rest = call.find(self.pattern)
        if rest is None or call.is_dry_run():
            return ""
        if named := call.values(self.option):
            return named[-1]
        if self.operand is None or len(rest) <= self.operand:
            return self.default
        target = rest[self.operand]
        if self.operand and os.path.isdir(call.command.path(target) or ""):
            return f"{target}/{os.path.basename(rest[0].rpartition(':')[2])}"
        return target


_FETCHES = [
    _Fetch("vercel|vc env pull", operand=0, default=".env.local"),
    _Fetch("eas env:pull", option="--path", default=".env.local"),
    _Fetch("dotenv-vault pull", operand=1, default=".env"),
    _Fetch("heroku config:pull -o|--overwrite", option="-f|--file", default=".env"),
    _Fetch("doppler secrets download !--no-file", operand=0),
    _Fetch("doppler secrets substitute", option="--output"),
    _Fetch("infisical export", option="-o|--output-file"),
    _Fetch("op inject|read|document", option="-o|--out-file"),
    _Fetch("sops|gpg|age|chamber|ansible-vault", option="-o|--output|--output-file"),
    _Fetch("gcloud ... secrets versions access", option="--out-file"),
    _Fetch("gh release download --clobber", option="-O|--output"),
    _Fetch("aws s3 cp|mv !--recursive", operand=1),
    _Fetch("gcloud storage cp|mv !-n !--no-clobber !-r", operand=1),
    _Fetch("gsutil cp|mv !-n !-r", operand=1),
    _Fetch("docker|podman|kubectl|oc cp", operand=1),
    _Fetch("docker|podman compose cp", operand=1),
    _Fetch("rclone copyto|moveto !-n !--ignore-existing", operand=1),
]


def fetched_files(command: Command) -> list[Effect]:
    fetches = [fetch for fetch in _FETCHES if command.name in fetch.programs]
    if not fetches:
        return []
    from recipes.engines.shell.call_patterns import PatternCall

    call = PatternCall(command)
    files = [fetch.file(call) for fetch in fetches]
    local = [file for file in files if file not in ("", "-") and ":" not in file[len("C:") :]]
    return [Effect(OVERWRITE, file, command) for file in local]
