"""Running git so that it takes no lock and starts no program that a repository names."""

from __future__ import annotations

import os
import time

from common import process
from common.file_tree import FileTree
from common.paths import ignores_case

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Sequence

_SETTINGS = (
    "core.fsmonitor=",
    f"core.hooksPath={os.devnull}",
    "core.quotePath=false",
    "color.ui=false",
    "diff.autoRefreshIndex=false",  # `git diff` rewrites the index even without optional locks
    "gc.auto=0",
    "log.showSignature=false",
    "maintenance.auto=false",
)
_OFFLINE = "protocol.allow=never"  # a partial clone would fetch what it lacks
_COMMANDS_THAT_SHOW_DIFFS = ("diff", "diff-files", "diff-index", "diff-tree", "log", "show")
_COMMANDS_THAT_ENTER_SUBMODULES = ("status", "diff", "diff-files", "diff-index")
# Variables that would point git at another repository, index or program.
_UNSET_VARIABLES = (
    "GIT_COMMON_DIR",
    "GIT_DIR",
    "GIT_EXTERNAL_DIFF",
    "GIT_INDEX_FILE",
    "GIT_NAMESPACE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_WORK_TREE",
)
# Once git has hung in a repository, further calls get little time for a while. Otherwise each
# recipe of one hook would wait in turn.
_HUNG_AFTER_SECONDS = 4
_HUNG_FOR_SECONDS = 5
_TIMEOUT_WHILE_HUNG = 1

_hung_until: dict[str, float] = {}
_filter_settings: dict[str, list[str]] = {}


class GitError(Exception):
    """git is missing, or failed."""


class GitTimeout(GitError):
    """git did not answer in time."""


def git(
    root: str,
    *arguments: str,
    trusted: bool = False,
    timeout: float = 10,
    stdin: bytes = b"",
    ok: Sequence[int] = (0,),
    online: bool = False,
) -> bytes:
    """The stdout of a git command in `root`. Raises GitError unless its exit status is in `ok`.

    Only a trusted repository's filters may run, and only such a one can be `online`.
    """
    run = GitRun(root, arguments, trusted=trusted, timeout=timeout, stdin=stdin, online=online)
    return run.output(ok)


class GitRun:
    """`git` in two steps: the command starts at once. Call `output`, `cancel`, or both."""

    def __init__(
        self,
        root: str,
        arguments: Sequence[str],
        *,
        trusted: bool,
        timeout: float = 10,
        stdin: bytes = b"",
        online: bool = False,
    ) -> None:
        self._root = root
        self._command = arguments[0]
        self._timeout = timeout
        self._online = online and trusted
        argv = ["git", "-C", root, "--no-pager"]
        for setting in _settings(root, timeout, trusted=trusted, online=self._online):
            argv += ["-c", setting]
        argv += [self._command, *_safety_options(self._command, trusted=trusted), *arguments[1:]]
        env = _environment(trusted=trusted, online=self._online)
        try:
            self._running = process.Running(argv, env=env, stdin=stdin)
        except OSError as error:
            raise GitError(f"git could not be started: {error}") from None

    def output(self, ok: Sequence[int] = (0,)) -> bytes:
        """Wait for its stdout. Raises GitError unless its exit status is in `ok`."""
        timeout = self._timeout
        if time.monotonic() < _hung_until.get(self._root, 0):
            timeout = min(timeout, _TIMEOUT_WHILE_HUNG)
        with self._running:
            result = self._running.result(timeout)
        if result.timed_out:
            if timeout > _HUNG_AFTER_SECONDS and not self._online:
                _hung_until[self._root] = time.monotonic() + _HUNG_FOR_SECONDS
            raise GitTimeout(f"git {self._command} took more than {timeout:g} s")
        if result.cut:
            raise GitError(f"git {self._command} failed: too much output")
        if result.code not in ok:
            cause = result.stderr.decode(errors="replace").strip()
            raise GitError(f"git {self._command} failed: {cause}")
        return result.stdout

    def cancel(self) -> None:
        """End it, if it is still running."""
        self._running.close()


def _settings(root: str, timeout: float, *, trusted: bool, online: bool) -> list[str]:
    settings = list(_SETTINGS)
    if not online:
        settings.append(_OFFLINE)
    if not trusted:
        if root not in _filter_settings:
            _filter_settings[root] = _settings_that_disable_filters(root, timeout)
        settings += _filter_settings[root]
    return settings


def _settings_that_disable_filters(root: str, timeout: float) -> list[str]:
    query = ("config", "-z", "--name-only", "--get-regexp", r"^filter\.")
    keys = os.fsdecode(git(root, *query, trusted=True, timeout=timeout, ok=(0, 1)))
    if "=" in keys:
        raise GitError("a filter with '=' in its name cannot be switched off")
    filters = {key.rpartition(".")[0] for key in keys.split("\0") if key}
    settings = []
    for name in filters:
        for setting in ("clean=", "smudge=", "process=", "required=false"):
            settings.append(f"{name}.{setting}")
    return settings


def _safety_options(command: str, *, trusted: bool) -> list[str]:
    options = []
    if not trusted and command in _COMMANDS_THAT_ENTER_SUBMODULES:
        options.append("--ignore-submodules=dirty")  # each has filters of its own
    if command in _COMMANDS_THAT_SHOW_DIFFS:
        options += ["--no-ext-diff", "--no-textconv"]
    return options


def _environment(*, trusted: bool, online: bool) -> dict[str, str]:
    env = {name: value for name, value in os.environ.items() if name not in _UNSET_VARIABLES}
    env.update(GIT_OPTIONAL_LOCKS="0", GIT_TERMINAL_PROMPT="0", LC_ALL="C")
    if not online:
        env["GIT_NO_LAZY_FETCH"] = "1"
    if not trusted:
        env["GIT_ALLOW_PROTOCOL"] = ""  # outranks a repository's protocol.<name>.allow
    return env


def literal(root: str, *paths: str) -> list[str]:
    """Pathspecs for these very paths. Where the disk ignores case, the index may have another."""
    magic = ":(literal,icase)" if paths and ignores_case(root) else ":(literal)"
    return [magic + path for path in paths]


class Entry:
    """One path in `git status`, relative to the root, with `/`. A whole folder ends in `/`.

    It is spelled as on the disk, which git's index does not follow after `mv Notes.md notes.md`.

    `kind` is "changed", "unmerged", "untracked" or "ignored". `staged` and `unstaged` are git's
    letters, "." for no change. Modes and ids are empty where the file is absent or git gives none.
    """

    staged = "."
    unstaged = "."
    submodule = False
    head_mode = ""
    head_id = ""
    index_id = ""

    def __init__(self, kind: str, path: str) -> None:
        self.kind = kind
        self.path = path


class Status:
    """What `git status` says. `head` is empty before the first commit, `branch` when detached."""

    def __init__(self) -> None:
        self.head = ""
        self.branch = ""
        self.upstream = ""
        self.entries: list[Entry] = []


def status(
    root: str,
    *pathspecs: str,
    untracked: str = "all",
    ignored: str = "no",
    trusted: bool = False,
    timeout: float = 10,
) -> Status:
    """HEAD and what differs from it, from one `git status`. A rename is a delete and an add."""
    arguments = status_arguments(*pathspecs, untracked=untracked, ignored=ignored)
    return parse_status(root, git(root, *arguments, trusted=trusted, timeout=timeout))


def status_arguments(*pathspecs: str, untracked: str = "all", ignored: str = "no") -> list[str]:
    """The `git status` whose output `parse_status` reads."""
    options = ["--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames"]
    options += [f"--untracked-files={untracked}", f"--ignored={ignored}"]
    return ["status", *options, "--", *pathspecs]


def parse_status(root: str, output: bytes, each: Callable[[Entry], None] | None = None) -> Status:
    """With `each`, the entries go to that function instead of into a list, which saves memory."""
    result = Status()
    tree = FileTree(root)
    keep = each or result.entries.append

    def add(entry: Entry) -> None:
        if entry.staged != "D":  # after `git mv`, the old name is no name of the new file
            entry.path = tree.spelled(entry.path)
        keep(entry)

    for line in records(output):
        line_type, _, record = line.partition(" ")
        if line_type == "#":
            _read_header(record, result)
        elif line_type == "?":
            add(Entry("untracked", record))
        elif line_type == "!":
            add(Entry("ignored", record))
        elif line_type == "1":
            add(_changed_entry(record))
        elif line_type == "u":
            add(_unmerged_entry(record))
    return result


def records(output: bytes) -> Iterator[str]:
    """The texts that git has ended with NUL for `-z`, one at a time."""
    start = 0
    while (end := output.find(b"\0", start)) >= 0:
        yield os.fsdecode(output[start:end])
        start = end + 1


def _read_header(header: str, result: Status) -> None:
    key, _, value = header.partition(" ")
    if key == "branch.oid" and value != "(initial)":
        result.head = value
    elif key == "branch.head" and value != "(detached)":
        result.branch = value
    elif key == "branch.upstream":
        result.upstream = value


def _changed_entry(record: str) -> Entry:
    letters, submodule, head_mode, _, _, head_id, index_id, path = record.split(" ", 7)
    entry = _tracked_entry("changed", path, letters, submodule)
    entry.head_mode = _unless_zeros(head_mode)
    entry.head_id = _unless_zeros(head_id)
    entry.index_id = _unless_zeros(index_id)
    return entry


def _unmerged_entry(record: str) -> Entry:
    letters, submodule, _, our_mode, _, _, _, our_id, _, path = record.split(" ", 9)
    entry = _tracked_entry("unmerged", path, letters, submodule)
    # In a conflict, "ours" (stage 2) is what HEAD holds.
    entry.head_mode = _unless_zeros(our_mode)
    entry.head_id = _unless_zeros(our_id)
    return entry


def _tracked_entry(kind: str, path: str, letters: str, submodule: str) -> Entry:
    entry = Entry(kind, path)
    entry.staged = letters[0]
    entry.unstaged = letters[1]
    entry.submodule = submodule.startswith("S")
    return entry


def _unless_zeros(value: str) -> str:
    """The mode or id, or "" for the zeros that git writes where a file is absent."""
    return value if value.strip("0") else ""
