"""Hookbook's state folder: private, versioned, written atomically, pruned."""

from __future__ import annotations

import errno
import os
import sys
import time

from common import cpython, fastjson

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, TypeVar

    Result = TypeVar("Result")

KEEP_SESSIONS_DAYS = 30
FILE_CLOCK_LAG_SECONDS = 0.02  # the clock that dates files runs a tick behind `time.time`
_SECONDS_PER_DAY = 24 * 60 * 60
_LOCK_POLL_SECONDS = 0.005
_IN_USE_SECONDS = 2
_DIGEST_BYTES = 20
_MAX_UNCHANGED_NAME = 80
_READABLE_PART = 40  # how many characters of a text, and of its digest, a made-up name keeps
_DIGEST_PART = 16
_BINARY = getattr(os, "O_BINARY", 0)
_SAFE_CHARACTERS = frozenset("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_")


def client_dir() -> str:
    """The client's config folder, or nothing when the environment names no home."""
    home = os.environ.get("USERPROFILE" if sys.platform == "win32" else "HOME")
    default = os.path.join(home, ".claude") if home else ""
    return os.environ.get("CLAUDE_CONFIG_DIR") or default


def path(*parts: str) -> str:
    """A path in the state folder. Raises OSError when there is no such folder to be had."""
    base = client_dir()
    if not base:
        raise OSError("neither HOME nor CLAUDE_CONFIG_DIR is set, so nothing can be stored")
    return os.path.join(base, "hookbook", *parts)


def is_unwritable(error: OSError) -> bool:
    """Whether the error is caused by a state folder that is missing, full or read-only."""
    if not client_dir() or error.errno in (errno.ENOSPC, errno.EROFS):
        return True
    return isinstance(error, PermissionError) and str(error.filename).startswith(path())


def digest(data: bytes) -> str:
    """A hash in hex. Stored files are named by it, so it must never change."""
    return cpython.blake2b(data, digest_size=_DIGEST_BYTES).hexdigest()


def safe_name(text: str) -> str:
    """A file name that stands for any text, and for no other."""
    if 0 < len(text) <= _MAX_UNCHANGED_NAME and _SAFE_CHARACTERS.issuperset(text):
        return text
    readable = "".join(c if c in _SAFE_CHARACTERS else "_" for c in text[-_READABLE_PART:])
    unique = digest(text.encode("utf-8", "surrogatepass"))[:_DIGEST_PART]
    return f"{readable}.{unique}"


def make_private_dirs(folder: str) -> None:
    """Like `os.makedirs`, but every folder that it makes is 0700."""
    if folder and not os.path.isdir(folder):
        make_private_dirs(os.path.dirname(folder))
        os.makedirs(folder, 0o700, exist_ok=True)
        if client_dir() and folder.startswith(path()):
            hide_from_git()


def hide_from_git() -> None:
    """Keep the state folder, with its copies of secret files, out of a dotfiles repository."""
    ignore_file = path(".gitignore")
    if not os.path.exists(ignore_file):
        write_atomically(ignore_file, b"*\n")


def when_free(action: Callable[[], Result]) -> Result:
    """Do something to a file, and on Windows try again for a while if that is refused.

    There a file cannot be replaced or deleted while another process has it open, as another hook,
    an editor or a virus scanner may. Nor can it be opened while it is being replaced.
    """
    deadline = time.monotonic() + _IN_USE_SECONDS
    while True:
        try:
            return action()
        except PermissionError:
            if sys.platform != "win32" or time.monotonic() > deadline:
                raise
        time.sleep(_LOCK_POLL_SECONDS)


def write_atomically(target: str, data: bytes, mode: int = 0o600) -> None:
    """Replace a file so that a reader sees the old bytes or the new, even if this is killed."""
    folder = os.path.dirname(target)
    make_private_dirs(folder)
    temporary = os.path.join(folder, f".hookbook-{os.urandom(6).hex()}.tmp")
    descriptor = os.open(temporary, os.O_WRONLY | os.O_CREAT | os.O_EXCL | _BINARY, 0o600)
    try:
        with open(descriptor, "wb") as file:
            file.write(data)
        os.chmod(temporary, mode)
        when_free(lambda: os.replace(temporary, target))
    except BaseException:
        os.unlink(temporary)
        raise


def append(target: str, data: bytes) -> int:
    """Add to a private file in one write, so that writers do not interleave. Returns its size."""
    make_private_dirs(os.path.dirname(target))
    descriptor = os.open(target, os.O_WRONLY | os.O_CREAT | os.O_APPEND | _BINARY, 0o600)
    try:
        os.write(descriptor, data)
        return os.fstat(descriptor).st_size
    finally:
        os.close(descriptor)


class Lock:
    """A file lock that excludes other processes within `with`, or raises TimeoutError.

    The system frees it if the holder is killed.
    """

    def __init__(self, target: str, timeout: float = 10) -> None:
        self.target = target
        self.timeout = timeout

    def __enter__(self) -> None:
        make_private_dirs(os.path.dirname(self.target))
        self._descriptor = os.open(self.target, os.O_RDWR | os.O_CREAT, 0o600)
        deadline = time.monotonic() + self.timeout
        while not self._acquire():
            if time.monotonic() > deadline:
                os.close(self._descriptor)
                raise TimeoutError(f"another process holds {self.target}")
            time.sleep(_LOCK_POLL_SECONDS)

    def __exit__(self, *exception: object) -> None:
        os.close(self._descriptor)

    def _acquire(self) -> bool:
        try:
            if sys.platform == "win32":
                import msvcrt

                msvcrt.locking(self._descriptor, msvcrt.LK_NBLCK, 1)
            else:
                import fcntl

                fcntl.flock(self._descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError as error:
            if sys.platform != "win32" and not isinstance(
                error, (BlockingIOError, PermissionError)
            ):
                raise
            return False  # Windows's C libraries differ in the error that they give for that
        return True


class Store:
    """A folder of named JSON documents in the state folder. Nothing is made until it is written."""

    def __init__(self, *parts: str) -> None:
        self._parts = parts

    def path(self, *names: str) -> str:
        """A path in this store's folder."""
        return path(*self._parts, *names)

    def load(self, name: str, version: int = 1) -> dict[str, Any]:
        """The document, or an empty one if it is missing, damaged or of another version."""
        try:
            with when_free(lambda: open(self.path(f"{name}.json"), "rb")) as file:
                document = fastjson.loads(file.read())
        except (OSError, ValueError, RecursionError):
            return {}
        if isinstance(document, dict) and document.pop("version", None) == version:
            return document
        return {}

    def save(self, name: str, document: dict[str, Any], version: int = 1) -> None:
        """Replace the document. Raises OSError if the state folder cannot be written."""
        text = fastjson.dumps({"version": version, **document})
        write_atomically(self.path(f"{name}.json"), text.encode())

    def delete(self, name: str) -> None:
        """Delete the document, if there is one."""
        try:
            when_free(lambda: os.unlink(self.path(f"{name}.json")))
        except FileNotFoundError:
            pass

    def lock(self, name: str, timeout: float = 10) -> Lock:
        """A lock to hold around a load and a save that belong together."""
        return Lock(self.path(f"{name}.lock"), timeout)

    def claim(self, key: str) -> bool:
        """True for the one caller that is first with this key. Raises OSError like `save`."""
        make_private_dirs(self.path("claims"))
        try:
            os.close(os.open(self.path("claims", safe_name(key)), os.O_CREAT | os.O_EXCL, 0o600))
        except FileExistsError:
            return False
        return True

    def try_claim(self, key: str) -> bool:
        """Like `claim`, but False if the state folder cannot be written.

        So what should happen once is then left out, instead of happening every time.
        """
        try:
            return self.claim(key)
        except OSError:
            return False

    def is_claimed(self, key: str) -> bool:
        """Whether any caller has claimed this key."""
        return bool(client_dir()) and os.path.exists(self.path("claims", safe_name(key)))


def session_store(session_id: str) -> Store:
    """The store of one session, which is pruned once the session has long been unused."""
    return Store("sessions", safe_name(session_id))


def project_store(root: str) -> Store:
    """The store of one project, which is never pruned."""
    return Store("projects", safe_name(root))


def cache_store(root: str) -> Store:
    """The store for what is worth keeping only while the project is worked on."""
    return Store("cache", safe_name(root))


def prune_sessions(current: str) -> None:
    """Delete the sessions, other than `current`, and the caches that have long been unused."""
    for folder in (path("sessions"), path("cache")):
        others = [entry for entry in newest_first(folder) if entry.name != safe_name(current)]
        remove_older(others, KEEP_SESSIONS_DAYS * _SECONDS_PER_DAY)


def newest_first(folder: str) -> list[os.DirEntry[str]]:
    """What a folder holds, if there is such a folder."""
    dated = []
    for entry in list(os.scandir(folder)) if os.path.isdir(folder) else []:
        try:
            dated.append((entry.stat().st_mtime, entry))
        except FileNotFoundError:  # a temporary file that has just got its name
            continue
    return [entry for _, entry in sorted(dated, key=lambda pair: -pair[0])]


def remove_older(entries: list[os.DirEntry[str]], seconds: float) -> None:
    """Delete the files and folders that have not changed for so long."""
    for entry in entries:
        if entry.stat().st_mtime >= time.time() - seconds:
            continue
        if entry.is_dir():
            import shutil

            shutil.rmtree(entry.path, ignore_errors=True)
        else:
            os.unlink(entry.path)
