"""Changes of mode and owner that cannot be put back, since nothing records the old ones."""

from __future__ import annotations

import os

from common.paths import is_within
from recipes.engines.file_kinds import is_secret
from recipes.engines.guard import system_paths
from recipes.engines.guard.patterns import in_container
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
_FLAG_LETTERS = frozenset("RfvchHLP")


class _Mode:
    """What a mode such as 640 or `go+w,u-x` does."""

    def __init__(self, text: str) -> None:
        self.others_read = self.others_write = self.shuts_out = False
        if text and not text.strip("01234567"):
            bits = int(text, 8)
            self.others_read, self.others_write = bool(bits & 0o004), bool(bits & 0o002)
            self.shuts_out = bits & 0o500 != 0o500  # a folder needs x
            return
        for clause in text.split(","):
            rest = clause.lstrip("ugoa")
            who, operator, rights = clause[: len(clause) - len(rest)], rest[:1], rest[1:]
            if operator in ("+", "=") and ("o" in who or "a" in who):
                self.others_read |= "r" in rights
                self.others_write |= "w" in rights
            if operator == "-" and (not who or "u" in who or "a" in who):
                self.shuts_out |= "r" in rights or ("x" in rights and "+X" not in text)


def check(command: Command, judge: Judge) -> None:
    flags = {a for a in command.args if a[:2] == "--" or (a[:1] == "-" and _is_flag(a, command))}
    operands = [argument for argument in command.args if argument not in flags]
    recursive = any(flag == "--recursive" or (flag[1:2] != "-" and "R" in flag) for flag in flags)
    setting = "" if any(flag.startswith("--reference") for flag in flags) else "".join(operands[:1])
    mode = _Mode(setting if command.name == "chmod" else "")
    found: dict[Rule, list[str]] = {}
    for argument in operands[bool(setting) :]:
        for target, deep in _targets(argument, recursive, command):
            judge.deadline.check()
            if rule := _rule_for(target, deep, mode, command, judge):
                found.setdefault(rule, []).append(shown(target))
    for rule, targets in found.items():
        judge.report(rule, command, listing(list(dict.fromkeys(targets))))


def _is_flag(argument: str, command: Command) -> bool:
    return command.name != "chmod" or _FLAG_LETTERS.issuperset(argument[1:])  # `-x` is a mode


def _targets(argument: str, recursive: bool, command: Command) -> list[tuple[str, bool]]:
    """Each path, and whether all that is below it changes too."""
    searches = [source for source in command.sources(argument) if source.name == "find"]
    if searches:
        whole = [s for s in searches if not {"-name", "-iname", "-path"}.intersection(s.args)]
        # With `-type f` the folders keep their modes, so only a wide start matters.
        return [(s.args[0], True) for s in whole if s.args and _is_wide(s.args[0], command)]
    if recursive and pattern_of(argument).endswith("/*"):
        return [(pattern_of(argument)[:-1], True)]
    if argument.startswith(OPEN) and all(":" not in label for label in labels(argument)):
        return [(empty, recursive) for empty in [replace_unknown(argument, "")] if empty]
    return [(argument, recursive)]


def _is_wide(start: str, command: Command) -> bool:
    path = join_path(command.cwd, start)
    return system_paths.is_vital(path, command.script.environment.get("HOME", ""))


def _rule_for(
    target: str, recursive: bool, mode: _Mode, command: Command, judge: Judge
) -> Rule | None:
    local = command.path(target)
    if local is None and in_container(command):
        return None
    path = local or (target if target[:1] == "~" else join_path(command.cwd, target))
    home = join_path("/", command.script.environment.get("HOME", "/")) if local else "~"
    plain = system_paths.without_private(path.rstrip("/") or "/")
    if plain == home:
        changes_owner = command.name != "chmod"
        is_harmful = recursive or mode.others_write or mode.shuts_out
        return SYSTEM if is_harmful and (recursive or not changes_owner) else None
    if system_paths.is_vital(plain, home) or any(is_within(plain, core) for core in _CORE):
        return SYSTEM
    if plain in _LOGIN_FILES or (recursive and fits(_SERVICE_DATA, plain)):
        return SYSTEM
    if plain in ("/tmp", "/var/tmp") and (recursive or mode.shuts_out):
        return SYSTEM
    if is_within(plain, "/etc") and (recursive or mode.others_write):
        return SYSTEM
    if plain.startswith(("/dev/sd", "/dev/nvme")) or plain.endswith("/docker.sock"):
        return SYSTEM if mode.others_write else None
    is_key_folder = os.path.basename(path) in (".ssh", ".gnupg", ".aws", ".kube")
    if is_key_folder or "/.ssh/" in path or is_secret(path):
        is_key = is_secret(path) and ("/.ssh/" in path or path.endswith((".pem", ".key")))
        exposed = mode.others_write or (mode.others_read and (is_key or recursive))
        return EXPOSE if exposed and not judge.is_disposable(target, command) else None
    if recursive and (mode.others_write or mode.shuts_out) and not os.path.isfile(path):
        return None if judge.is_disposable(target, command) else TREE
    return None
