"""Reading what a repository holds: its commits, its index and its blobs.

Paths count from the repository's top, with `/`. Everything here may raise GitError.
"""

from __future__ import annotations

import os
import stat

from common import git, repository

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    #: A mode and an object id, as git prints them.
    Stored = tuple[str, str]

SUBMODULE_MODE = "160000"
MAX_PATHSPECS = 200
_BLOB_SECONDS = 60
_BLOB_BYTES_AT_ONCE = 20_000_000
_REFLOG_TAIL_BYTES = 64_000
_CONVERTING_ATTRIBUTES = ("filter", "ident", "working-tree-encoding", "eol")
# The first matches nothing. Without it, git 2.39 looks attributes up under a name that lacks the
# folders which all the paths have in common.
_WITH_OWN_FILTER = (":(literal).git", ":(exclude,attr:!filter)", ":(exclude,attr:filter=lfs)")
_EMPTY_TREES = {
    40: "4b825dc642cb6eb9a060e54bf8d69288fbee4904",
    64: "6ef19b41225c5369f1c104d45d8d85efa9b057b53b14b4b9b939dd74decc5321",
}


def _listing(root: str, command: str, *arguments: str) -> Iterator[str]:
    return git.records(git.git(root, command, "-z", *arguments, trusted=True))  # none runs a filter


def files_of(root: str, commit: str) -> Iterator[tuple[str, Stored]]:
    """Each file and submodule of a commit."""
    for row in _listing(root, "ls-tree", "-r", commit):
        about, _, path = row.partition("\t")
        mode, _, object_id = about.split()
        yield path, (mode, object_id)


def differences(root: str, old: str, new: str) -> Iterator[tuple[str, Stored, Stored]]:
    """Each path in which two commits differ, with both sides. "" stands for no commit yet."""
    empty = _EMPTY_TREES.get(len(old or new), "")
    options = ("-r", "--raw", "--no-renames", "--no-abbrev")
    fields = _listing(root, "diff-tree", *options, old or empty, new or empty, "--")
    for about, path in zip(fields, fields):
        old_mode, new_mode, old_id, new_id, _ = about[1:].split()
        yield path, (old_mode, old_id), (new_mode, new_id)


def only_committed_since(root: str, old_head: str) -> bool:
    """Whether HEAD's reflog shows nothing but commits since it stood at `old_head`."""
    try:
        with open(os.path.join(repository.git_dir(root) or root, "logs", "HEAD"), "rb") as file:
            file.seek(max(file.seek(0, os.SEEK_END) - _REFLOG_TAIL_BYTES, 0))
            lines = file.read().decode(errors="replace").splitlines()
    except OSError:  # it is switched off, or in the reftable format
        return False
    for line in reversed(lines):
        ids, _, reason = line.partition("\t")
        old, _, rest = ids.partition(" ")
        is_commit = reason.startswith(("commit:", "commit (initial)", "commit (amend)"))
        if not is_commit and not rest.startswith(old):
            return False
        if old == old_head or not old.strip("0"):
            return True
    return False


def overlooked_files(root: str, paths: list[str]) -> list[str]:
    """The tracked files under `paths`, or anywhere, of which `git status` cannot be believed.

    They are marked assume-unchanged or skip-worktree, or have a filter, which may keep only a part
    of them, as nbstripout does.
    """
    specs = git.literal(root, *paths)
    if not specs or len(specs) > MAX_PATHSPECS:
        specs = ["."]
    filtered = git.GitRun(root, ["ls-files", "-z", "--", *specs, *_WITH_OWN_FILTER], trusted=True)
    try:
        marked = _listing(root, "ls-files", "-v", "--", *specs)
        found = [row[2:] for row in marked if row[0] in "hsS"]
        found += git.records(filtered.output())
    finally:
        filtered.cancel()
    return [path for path in dict.fromkeys(found) if os.path.isfile(os.path.join(root, path))]


def staged(root: str, paths: list[str]) -> Iterator[tuple[str, Stored]]:
    """What the index holds for these files."""
    for row in _listing(root, "ls-files", "--stage", "--", *(f":(literal){p}" for p in paths)):
        about, _, path = row.partition("\t")
        mode, object_id, _ = about.split()
        yield path, (mode, object_id)


def checkout_mode(*, executable: bool) -> int:
    """The mode that git gives a file."""
    mask = os.umask(0)
    os.umask(mask)
    return (0o777 if executable else 0o666) & ~mask


def with_unusual_modes(root: str, limit: int) -> list[str]:
    """Of the first `limit` tracked files, those with a mode of their own; private ones first."""
    if os.name == "nt":
        return []
    usual = (checkout_mode(executable=False), checkout_mode(executable=True))
    found = []
    for _, path in zip(range(limit), _listing(root, "ls-files")):
        try:
            mode = os.lstat(os.path.join(root, path)).st_mode
        except OSError:
            continue
        if stat.S_ISREG(mode) and stat.S_IMODE(mode) not in usual:
            found.append((mode & (stat.S_IRWXG | stat.S_IRWXO), path))
    return [path for _, path in sorted(found)]


class Blobs:
    """Reads files as a checkout would write them. After `expect`, many cost a few git calls."""

    def __init__(self, root: str, *, trusted: bool) -> None:
        self.root = root
        #: The expected paths that a checkout writes just as they are stored.
        self.unconverted: set[str] = set()
        #: The size of each expected blob that exists.
        self.sizes: dict[str, int] = {}
        self._trusted = trusted
        self._fetched: dict[str, bytes] = {}

    def expect(self, wanted: list[tuple[str, str]]) -> None:
        """Announce paths with their blob ids, in the order in which they will be read."""
        self.unconverted = set()
        ids = "".join(f"{blob_id}\n" for _, blob_id in wanted).encode()
        rows = map(
            str.split, self._git("cat-file", "--batch-check", stdin=ids).decode().splitlines()
        )
        self.sizes = {row[0]: int(row[2]) for row in rows if row[1] == "blob"}
        self.unconverted = self._find_unconverted([path for path, _ in wanted])

    def read(self, path: str, blob_id: str, *, is_link: bool) -> bytes | None:
        if path in self.unconverted and blob_id in self.sizes:
            if blob_id not in self._fetched:
                self._fetch_from(blob_id)
            return self._fetched.get(blob_id)
        if is_link:
            return self._git("cat-file", "blob", blob_id)
        return self._git("cat-file", "--filters", f"--path={path}", blob_id)

    def _fetch_from(self, first: str) -> None:
        """Fetch a blob, and with it those that are expected next."""
        ids = list(self.sizes)
        batch: list[str] = []
        room = _BLOB_BYTES_AT_ONCE
        for blob_id in ids[ids.index(first) :]:
            room -= self.sizes[blob_id]
            if batch and room < 0:
                break
            batch.append(blob_id)
        output = self._git("cat-file", "--batch", stdin="\n".join(batch).encode())
        self._fetched = {}
        position = 0
        for blob_id in batch:
            start = output.index(b"\n", position) + 1
            if output[position:start].split()[1] == b"blob":
                self._fetched[blob_id] = output[start : start + self.sizes[blob_id]]
                start += self.sizes[blob_id] + 1
            position = start

    def _find_unconverted(self, paths: list[str]) -> set[str]:
        query = ("config", "--get-regexp", r"^core\.(autocrlf|eol)$")
        values = set(self._git(*query, ok=(0, 1)).lower().split())
        if os.name == "nt" or values - {b"core.autocrlf", b"core.eol", b"false", b"input", b"lf"}:
            return set()
        listed = os.fsencode("\0".join(paths))
        output = self._git("check-attr", "-z", "--stdin", *_CONVERTING_ATTRIBUTES, stdin=listed)
        fields = list(git.records(output))
        plain = ("unspecified", "unset", "lf")
        converted = {path for path, value in zip(fields[::3], fields[2::3]) if value not in plain}
        return set(paths) - converted

    def _git(self, *arguments: str, stdin: bytes = b"", ok: tuple[int, ...] = (0,)) -> bytes:
        return git.git(
            self.root, *arguments, trusted=self._trusted, timeout=_BLOB_SECONDS, stdin=stdin, ok=ok
        )
