"""The machine's own paths: the system, disks, temp folders and caches."""

from __future__ import annotations

import os

from common.paths import is_within
from recipes.engines.file_kinds import DATA_FOLDERS
from recipes.engines.shell.arguments import words

TEMP_FOLDERS = ("/tmp", "/var/tmp", "/var/folders", "/dev/shm")
#: Relative to the home folder.
HOME_CACHES = words("""
    .cache Library/Caches Library/Developer/Xcode/DerivedData Library/Logs .npm .pnpm-store
    .yarn/cache .yarn/berry/cache .bun/install/cache .m2/repository .ivy2/cache .gradle/caches
    .cargo/registry .cargo/git go/pkg .nuget/packages .composer/cache .pub-cache .node-gyp
    .local/share/pnpm/store .conda/pkgs AppData/Local/Temp
""")
SYSTEM_CACHES = ("/var/cache", "/var/lib/apt/lists")
_SYSTEM_FOLDERS = frozenset(words("""
    bin boot dev etc lib lib32 lib64 libx32 opt proc root run sbin snap srv sys usr var nix
    Applications Library System Windows
"""))
_VITAL_FOLDERS = frozenset(words("""
    /home /Users /Volumes /mnt /media /private /usr/bin /usr/sbin /usr/lib /usr/lib64 /usr/local
    /usr/share /var/lib
"""))
_DISKS = tuple("/dev/" + name for name in words("""
    sd hd vd xvd nvme mmcblk disk rdisk md dm- mapper/ nbd root mem kmem
"""))


def without_private(path: str) -> str:
    """macOS keeps /tmp, /var and /etc under /private."""
    if path.startswith("/private/"):
        return path[len("/private") :]
    return path


def is_system(path: str) -> bool:
    drive, _, rest = without_private(path).partition("/")
    top = rest.partition("/")[0]
    return (top in _SYSTEM_FOLDERS and drive[1:] in ("", ":")) or top.startswith("Program Files")


def is_replaceable(path: str) -> bool:
    """Of the system's files: a stale lock, or a package that npm installs again."""
    name = os.path.basename(path)
    is_lock = name.endswith((".pid", ".sock", ".lock")) or name in ("lock", "lock-frontend")
    return is_lock or "/node_modules/" in path


def is_vital(path: str, home: str) -> bool:
    """The root, a home folder, or a folder that the system cannot start without."""
    if path == "/" or path[1:] in (":", ":/") or (home and is_within(home, path)):
        return True
    path = without_private(path)
    drive, users, rest = path.removeprefix("/mnt").partition("/Users")
    if users and len(drive) == 2:  # Windows, as it is spelled there, in Git Bash and in WSL
        path = users + rest
    if os.path.dirname(path) in ("/home", "/Users"):
        return not os.path.exists(path + "/.git")  # containers keep projects there
    return path in _VITAL_FOLDERS or (path.count("/") == 1 and is_system(path))


def is_volume(path: str) -> bool:
    """Where a disk or a share is mounted."""
    folder, name = os.path.split(path)
    return folder in ("/mnt", "/media", "/Volumes") or (folder == "/" and name in DATA_FOLDERS)


def is_disk(path: str) -> bool:
    if path.startswith(_DISKS):
        return True
    # A logical volume is /dev/GROUP/NAME, under any names.
    return path.startswith("/dev/") and os.path.realpath(path).startswith(_DISKS)
