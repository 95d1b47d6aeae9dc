"""Changes of mode and owner that cannot be put back, since nothing records the old ones."""

from __future__ import annotations

import os

from common.paths import is_within
from common.secret_names import is_secret
from recipes.engines.effects.irregular import ModeChange
from recipes.engines.guard import system_paths
from recipes.engines.guard.families.name_hints import in_container
from recipes.engines.guard.files import remote_paths
from recipes.engines.guard.rules import Rule, listing
from recipes.engines.shell.call_patterns import fits
from recipes.engines.shell.command import join_path, pattern_of
from recipes.engines.shell.unknown import OPEN, labels, replace_unknown, shown

TYPE_CHECKING = False
if TYPE_CHECKING:
    from recipes.engines.guard.judge import Judge
    from recipes.engines.shell.command import Command

SYSTEM = Rule(
    "permissions.system",
    harm="Changes modes or owners in the system or across a home folder. That breaks sudo and SSH.",
    safer="Change only the one file or folder that gave the error.",
    stops=["sudo chmod -R 755 /", "chown -R www-data /etc", "chmod 666 /etc/shadow"],
    passes=[
        "sudo chmod +x /usr/local/bin/tool",
        'sudo chown -R "$USER" ~/.npm',
        "sudo chown -R www-data /var/www/shop",
    ],
)
EXPOSE = Rule(
    "permissions.expose",
    harm="Opens keys or secrets to other users. SSH then refuses to use them.",
    safer="Use 600 for a key and 700 for its folder.",
    stops=["chmod 777 ~/.ssh", "chmod 644 ~/.ssh/id_ed25519", "chmod a+rw .env"],
    passes=["chmod 700 ~/.ssh", "chmod 600 .env", "chmod 644 ~/.ssh/id_ed25519.pub"],
)
TREE = Rule(
    "permissions.tree",
    harm="Makes a whole tree writable by everyone, or shuts its owner out. The old modes are lost.",
    safer="Add just the right that is missing, as in `chmod -R u+rwX`.",
    stops=["chmod -R 777 .", "chmod -R 000 src", "chmod -R 644 ~/Documents"],
    passes=["chmod -R 777 build", "chmod -R u+rwX .", "chmod -R 755 docs", "chmod 777 README.md"],
)
RULES = [SYSTEM, EXPOSE, TREE]

_CORE = ("/bin", "/sbin", "/lib", "/lib64", "/boot", "/usr/bin", "/usr/sbin", "/usr/lib", "/System")
_LOGIN_FILES = ("/etc/passwd", "/etc/shadow", "/etc/group", "/etc/sudoers", "/etc/ssh")
#: These services refuse their data under another owner or mode.
_SERVICE_DATA = "/var/lib/postgresql*|/var/lib/pgsql|/var/lib/mysql|/var/lib/mongo*|/var/lib/docker"
_KEY_FOLDERS = (".ssh", ".gnupg", ".aws", ".kube")
_OTHERS_READ = 0o004
_OTHERS_WRITE = 0o002
_OWNER_ENTERS = 0o500  # a folder needs r and x


class _Mode:
    """What a mode such as 640 or `go+w,u-x` does. The empty one does nothing."""

    def __init__(self, text: str) -> None:
        self.others_read = False
        self.others_write = False
        self.shuts_out = False
        if text and not text.strip("01234567"):
            self._read_number(int(text, 8))
        else:
            for clause in text.split(","):
                self._read_clause(clause, restores_folders="+X" in text)

    def _read_number(self, bits: int) -> None:
        self.others_read = bool(bits & _OTHERS_READ)
        self.others_write = bool(bits & _OTHERS_WRITE)
        self.shuts_out = bits & _OWNER_ENTERS != _OWNER_ENTERS

    def _read_clause(self, clause: str, *, restores_folders: bool) -> None:
        change = clause.lstrip("ugoa")
        who = set(clause.removesuffix(change))
        if change.startswith(("+", "=")) and who & {"o", "a"}:
            if "r" in change:
                self.others_read = True
            if "w" in change:
                self.others_write = True
        is_for_owner = not who or who & {"u", "a"}
        takes_entry = "r" in change or ("x" in change and not restores_folders)
        if change.startswith("-") and is_for_owner and takes_entry:
            self.shuts_out = True

    @property
    def is_harmful(self) -> bool:
        return self.others_write or self.shuts_out


def check(command: Command, judge: Judge) -> None:
    found: dict[Rule, list[str]] = {}
    for effect in judge.checked[command]:
        if not isinstance(effect, ModeChange):
            continue
        for change in _resolved(effect):
            judge.deadline.check()
            if rule := _rule_for(change, judge):
                found.setdefault(rule, []).append(shown(change.name))
    for rule, targets in found.items():
        judge.report(rule, command, listing(list(dict.fromkeys(targets))))


def _resolved(change: ModeChange) -> list[ModeChange]:
    """What a change comes to when its path is from a search, a glob or an unset variable."""
    command = change.command
    name = change.name

    def at(path: str, *, recursive: bool) -> ModeChange:
        return ModeChange(path, command, change.setting, recursive=recursive)

    if searches := [source for source in command.sources(name) if source.name == "find"]:
        return [at(search.args[0], recursive=True) for search in searches if _is_wide(search)]
    if change.recursive and pattern_of(name).endswith("/*"):
        return [at(pattern_of(name).removesuffix("*"), recursive=True)]
    if name.startswith(OPEN) and all(":" not in label for label in labels(name)):
        if_unset = replace_unknown(name, "")
        if not if_unset:
            return []
        return [at(if_unset, recursive=change.recursive)]
    return [change]


def _is_wide(search: Command) -> bool:
    """Whether a `find` takes files of any name from the root, a home or a system folder.

    With `-type f` the folders keep their modes, so only such a start matters.
    """
    if not search.args or {"-name", "-iname", "-path"}.intersection(search.args):
        return False
    start = join_path(search.cwd, search.args[0])
    return system_paths.is_vital(start, search.script.environment.get("HOME", ""))


def _rule_for(change: ModeChange, judge: Judge) -> Rule | None:
    command = change.command
    if change.path is None and in_container(command):
        return None
    path = change.path or remote_paths.path_there(change.name, command)
    home = join_path("/", command.script.environment.get("HOME", "/")) if change.path else "~"
    mode = _Mode(change.setting if command.name == "chmod" else "")
    plain = system_paths.without_private(path.rstrip("/") or "/")
    if plain == home:
        if change.recursive or mode.is_harmful:
            return SYSTEM
        return None
    if _breaks_system(plain, home, mode, recursive=change.recursive):
        return SYSTEM
    rule = _rule_for_own_files(path, mode, recursive=change.recursive)
    if rule and not judge.is_disposable(change.name, command):
        return rule
    return None


def _breaks_system(path: str, home: str, mode: _Mode, *, recursive: bool) -> bool:
    if system_paths.is_vital(path, home) or path in _LOGIN_FILES:
        return True
    if any(is_within(path, core) for core in _CORE):
        return True
    if path in ("/tmp", "/var/tmp"):
        return recursive or mode.shuts_out
    if is_within(path, "/etc"):
        return recursive or mode.others_write
    if path.startswith(("/dev/sd", "/dev/nvme")) or path.endswith("/docker.sock"):
        return mode.others_write
    return recursive and fits(_SERVICE_DATA, path)


def _rule_for_own_files(path: str, mode: _Mode, *, recursive: bool) -> Rule | None:
    if os.path.basename(path) in _KEY_FOLDERS or "/.ssh/" in path or is_secret(path):
        shows_keys = mode.others_read and (recursive or _is_private_key(path))
        if mode.others_write or shows_keys:
            return EXPOSE
        return None
    if recursive and mode.is_harmful and not os.path.isfile(path):
        return TREE
    return None


def _is_private_key(path: str) -> bool:
    return is_secret(path) and ("/.ssh/" in path or path.endswith((".pem", ".key")))
