"""Running programs so that they cannot hang a hook: with a deadline, and no pipes."""

from __future__ import annotations

import errno
import os
import sys
import time

from common import state

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from subprocess import Popen
    from typing import IO

OUTPUT_LIMIT = 64_000_000
_GRACE_SECONDS = 0.5
_SIGPIPE = 13  # Python ignores it, and a child would inherit that
_MIN_POLL_SECONDS = 0.0002
_MAX_POLL_SECONDS = 0.01
_POLL_SHARE = 0.02  # of the time waited so far


class Result:
    """How a program ended, and what it printed.

    `code` is None after a timeout. `cut` says that only the end of the output is here.
    """

    def __init__(
        self, code: int | None, stdout: bytes, stderr: bytes, seconds: float, cut: bool = False
    ) -> None:
        self.code = code
        self.stdout = stdout
        self.stderr = stderr
        self.seconds = seconds
        self.cut = cut

    @property
    def timed_out(self) -> bool:
        return self.code is None

    @property
    def text(self) -> str:
        """Both streams, for a person or the model to read."""
        return (self.stdout + self.stderr).decode(errors="replace")


def which(program: str, search_path: str | None = None) -> str | None:
    """The program on PATH. Relative entries do not count: they follow `cd` into any repository."""
    if search_path is None:
        search_path = os.environ.get("PATH", os.defpath)
    endings = (".exe", ".cmd", ".bat", "") if sys.platform == "win32" else ("",)
    for folder in filter(os.path.isabs, search_path.split(os.pathsep)):
        for ending in endings:
            candidate = os.path.join(folder, program + ending)
            if os.path.isfile(candidate) and os.access(candidate, os.X_OK):
                return candidate
    return None


def client_pid() -> int:
    """The process id of the client that started this hook; 0 if it does not say."""
    pid = os.environ.get("CLAUDE_PID", "")
    return int(pid) if pid.isdecimal() else 0


def shell(command: str, *arguments: str) -> list[str]:
    """The argv that runs a command line from config. Arguments arrive as "$@", never as code."""
    return [find_sh() or "sh", "-c", command, "sh", *arguments]


def find_sh() -> str | None:
    """The POSIX shell. On Windows it comes with Git, which puts only `git` itself on PATH."""
    if sys.platform != "win32":
        return which("sh") or "/bin/sh"
    folders = [os.path.dirname(os.environ.get("CLAUDE_CODE_GIT_BASH_PATH", ""))]
    git_folder = os.path.dirname(which("git") or "")
    if git_folder:  # it is Git\cmd or Git\mingw64\bin. Git\bin\sh.exe also sets PATH up
        places = ("../bin", "../../bin", "../usr/bin", "../../usr/bin")
        folders += [os.path.normpath(os.path.join(git_folder, place)) for place in places]
    return which("sh", os.pathsep.join(folders)) or which("sh")


def run(
    argv: Sequence[str],
    *,
    timeout: float,
    cwd: str | None = None,
    env: Mapping[str, str] | None = None,
    stdin: bytes = b"",
    log: str | None = None,
    limit: int = OUTPUT_LIMIT,
    end_leftovers: bool = False,
) -> Result:
    """Run a program to its end or its deadline. Raises OSError if it cannot be started.

    `env` replaces the environment. With `log`, both streams go to that private file, in order, and
    come back as `stdout`. Its whole process group is ended on a timeout, and with `end_leftovers`
    after a normal exit too.
    """
    with Running(argv, cwd=cwd, env=env, stdin=stdin, log=log) as running:
        return running.result(timeout, limit=limit, end_leftovers=end_leftovers)


class Running:
    """`run` in two steps, for a caller that has work to do meanwhile.

    The program starts at once. If it is still running at the end of `with`, it is ended.
    """

    def __init__(
        self,
        argv: Sequence[str],
        *,
        cwd: str | None = None,
        env: Mapping[str, str] | None = None,
        stdin: bytes = b"",
        log: str | None = None,
    ) -> None:
        program = _resolve_program(argv[0], env)
        self._started = time.monotonic()
        self._stdout = _output_file(log)
        self._stderr = _temporary_file()
        try:
            with _input_file(stdin) as input_file:
                streams = (input_file, self._stdout, self._stdout if log else self._stderr)
                self._child = _start([program, *argv[1:]], cwd, env, streams)
        except BaseException:
            self._close_files()
            raise

    def __enter__(self) -> Running:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def result(
        self, timeout: float, *, limit: int = OUTPUT_LIMIT, end_leftovers: bool = False
    ) -> Result:
        """Wait for its end, at most `timeout` seconds from now."""
        try:
            _wait(self._child, timeout)
        finally:
            code = self._child.returncode
            if code is None or end_leftovers:
                _end_group(self._child)
        cut = self._stdout.seek(0, os.SEEK_END) > limit
        seconds = time.monotonic() - self._started
        return Result(code, _tail(self._stdout, limit), _tail(self._stderr, limit), seconds, cut)

    def close(self) -> None:
        """End the program if it is still running, and drop its output."""
        if self._child.poll() is None:
            _end_group(self._child)
        self._close_files()

    def _close_files(self) -> None:
        self._stdout.close()
        self._stderr.close()


def _resolve_program(name: str, env: Mapping[str, str] | None) -> str:
    if os.path.dirname(name):
        return name
    program = which(name, (env or {}).get("PATH"))
    if program is None:
        raise FileNotFoundError(errno.ENOENT, "Program not found", name)
    return program


class _Spawned:
    """A child started by `os.posix_spawn`, with the part of Popen's interface that `run` uses."""

    def __init__(self, pid: int) -> None:
        self.pid = pid
        self.returncode: int | None = None

    def poll(self) -> int | None:
        if self.returncode is None:
            pid, status = os.waitpid(self.pid, os.WNOHANG)
            if pid:
                self.returncode = os.waitstatus_to_exitcode(status)
        return self.returncode


def _start(
    argv: list[str], cwd: str | None, env: Mapping[str, str] | None, streams: Sequence[IO[bytes]]
) -> Popen[bytes] | _Spawned:
    """Start a program in a process group of its own, on `streams`: stdin, stdout and stderr."""
    # Importing subprocess takes longer than asking git, which needs no `cwd`.
    if cwd is None and sys.platform != "win32":
        redirections = [(os.POSIX_SPAWN_DUP2, file.fileno(), fd) for fd, file in enumerate(streams)]
        if env is None:
            env = os.environ
        pid = os.posix_spawn(
            argv[0], argv, env, file_actions=redirections, setpgroup=0, setsigdef=[_SIGPIPE]
        )
        return _Spawned(pid)
    import subprocess

    stdin, stdout, stderr = streams
    return subprocess.Popen(
        argv, cwd=cwd, env=env, stdin=stdin, stdout=stdout, stderr=stderr, start_new_session=True
    )


def _wait(child: Popen[bytes] | _Spawned, timeout: float) -> None:
    """Wait until the child exits or the time is up.

    It polls more often than `Popen.wait(timeout)`, which would add up to 50 ms to every call.
    """
    started = time.monotonic()
    while child.poll() is None:
        waited = time.monotonic() - started
        if waited >= timeout:
            return
        pause = max(waited * _POLL_SHARE, _MIN_POLL_SECONDS)
        time.sleep(min(pause, _MAX_POLL_SECONDS))


def _end_group(child: Popen[bytes] | _Spawned) -> None:
    """Send the child's process group SIGTERM, and SIGKILL if any of it outlives a grace period."""
    if sys.platform == "win32":
        import subprocess

        subprocess.run(["taskkill", "/F", "/T", "/PID", str(child.pid)], capture_output=True)
        _wait(child, _GRACE_SECONDS)
        return
    import signal

    try:
        os.killpg(child.pid, signal.SIGTERM)
        deadline = time.monotonic() + _GRACE_SECONDS
        while time.monotonic() < deadline:
            time.sleep(_MAX_POLL_SECONDS)
            child.poll()  # until it is reaped, it counts as a member of the group
            os.killpg(child.pid, 0)  # raises once the group is empty
        os.killpg(child.pid, signal.SIGKILL)
    except (ProcessLookupError, PermissionError):  # macOS says the latter of a group of zombies
        pass
    _wait(child, _GRACE_SECONDS)


def _input_file(content: bytes) -> IO[bytes]:
    if not content:
        return open(os.devnull, "r+b")
    file = _temporary_file()
    file.write(content)
    file.seek(0)
    return file


def _output_file(log: str | None) -> IO[bytes]:
    if not log:
        return _temporary_file()
    state.make_private_dirs(os.path.dirname(log))
    return open(log, "w+b", opener=lambda name, flags: os.open(name, flags, 0o600))


def _temporary_file() -> IO[bytes]:
    """A private file without a name. Importing `tempfile` takes longer than asking git."""
    if sys.platform == "linux" and hasattr(os, "memfd_create"):  # needs no disk
        return open(os.memfd_create("hookbook"), "w+b")
    if sys.platform != "win32":  # macOS, and Pythons built for an old glibc, as conda's are
        path = os.path.join(os.environ.get("TMPDIR") or "/tmp", f"hookbook-{os.urandom(8).hex()}")
        try:
            descriptor = os.open(path, os.O_RDWR | os.O_CREAT | os.O_EXCL, 0o600)
            os.unlink(path)
            return open(descriptor, "w+b")
        except OSError:  # `tempfile` tries other folders too
            pass
    import tempfile

    return tempfile.TemporaryFile()


def _tail(file: IO[bytes], limit: int) -> bytes:
    size = file.seek(0, os.SEEK_END)
    file.seek(max(size - limit, 0))
    return file.read(min(size, limit))
