"""Whether the committed files near a file are already as a formatter would write them."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import islice
from typing import NamedTuple
from zlib import crc32

from common import git, state
from recipes.engines.formatting import dialects
from recipes.engines.formatting.formatter_calls import UnparsableError, format_files, format_text
from recipes.engines.formatting.formatters import Formatter, suffixes_like
from recipes.engines.toolchain import locate
from recipes.engines.toolchain.file_edit import is_source, read_bytes, split_lines
from recipes.engines.toolchain.project_tool import ProjectTool
from recipes.engines.toolchain.tool_job import ToolJob

#: For each file that the agent has changed: what it held when the session began. None if it is new.
Originals = Mapping[str, Callable[[], "bytes | None"]]

MAX_SAMPLES = 8
# A short file conforms to any formatter by chance, and a long one takes time.
_MIN_TELLING_BYTES = 400
_MAX_TELLING_BYTES = 20_000
_MAX_BYTES = 200_000
_MAX_CANDIDATES = 200
_MAX_FILES_OUTSIDE_GIT = 5000
# Besides a tool's own config, these change what it does.
_SETTINGS_FILES = (".editorconfig", ".prettierignore", "pyproject.toml", "package.json")


class Conformity(NamedTuple):
    """Of `compared` files, `conforming` are formatted. `telling` of these are not short."""

    compared: int
    conforming: int
    telling: int


class Neighbours:
    """The committed files of a checkout. Outside git, the files that the agent did not make."""

    def __init__(self, job: ToolJob, originals: Originals) -> None:
        self._job = job
        self._originals = originals

    def sample(
        self,
        formatter: ProjectTool[Formatter],
        path: str,
        skip: Callable[[str], bool],
        *,
        widely: bool,
    ) -> dict[str, bytes]:
        """The contents of a few files of the same kind, by path.

        They are the nearest ones or, with `widely`, from all over the formatter's folder.
        """
        order = self._scattered if widely else self._nearest_first
        candidates = (
            file
            for file in order(path, formatter.folder)
            if not skip(file) and not formatter.excludes(file)
        )
        sizes = {file: _size_of(file) for file in islice(candidates, _MAX_CANDIDATES)}
        telling = [file for file, size in sizes.items() if _is_telling(size)]
        others = [file for file, size in sizes.items() if 0 < size <= _MAX_BYTES]
        chosen = telling or others
        samples = {}
        for file, content in self._contents(chosen[: 2 * MAX_SAMPLES]):
            is_own = is_source(self._job.relative(file), content)
            if is_own and content.strip() and not dialects.is_foreign(file, content):
                samples[file] = content
        return dict(islice(samples.items(), MAX_SAMPLES))

    def conformity(
        self, formatter: ProjectTool[Formatter], samples: dict[str, bytes]
    ) -> Conformity:
        """How many of the samples the formatter would leave as they are. Raises ToolError."""
        if not samples:
            return Conformity(0, 0, 0)
        contents = [(file, state.digest(content)) for file, content in samples.items()]
        key = ("conformity", self._fingerprint(formatter, list(samples)), contents)
        return Conformity(*self._job.cached(key, lambda: _compare(formatter, samples)))

    def _nearest_first(self, path: str, top: str) -> Iterator[str]:
        suffixes = suffixes_like(path)
        names = [name for name in self._names if name.endswith(suffixes)]
        for folder in locate.folders_up(os.path.dirname(path), top):
            prefix = self._prefix_of(folder)
            inside = [name for name in names if name.startswith(prefix)]
            names = [name for name in names if not name.startswith(prefix)]
            yield from self._sources(sorted(inside, key=lambda name: name.count("/")))

    def _scattered(self, path: str, top: str) -> Iterator[str]:
        """In an order that has nothing to do with their place, and that new files barely alter."""
        suffixes = suffixes_like(path)
        prefix = self._prefix_of(top)
        names = [
            name for name in self._names if name.endswith(suffixes) and name.startswith(prefix)
        ]
        return self._sources(sorted(names, key=lambda name: crc32(os.fsencode(name))))

    def _prefix_of(self, folder: str) -> str:
        return f"{self._job.relative(folder)}/".removeprefix("./")

    def _sources(self, names: list[str]) -> Iterator[str]:
        for name in filter(is_source, names):
            yield os.path.normpath(os.path.join(self._job.root, name))

    @cached_property
    def _names(self) -> list[str]:
        """Each file's path from the top."""
        if not self._job.project.in_git:
            files = islice(walk_sources(self._job.root), _MAX_FILES_OUTSIDE_GIT)
            return sorted(map(self._job.relative, files))
        try:
            listed = git.git(self._job.root, "ls-tree", "-rz", "--name-only", "HEAD", trusted=True)
        except git.GitTimeout:
            raise
        except git.GitError:  # nothing is committed yet
            return []
        return os.fsdecode(listed).split("\0")

    def _contents(self, files: Sequence[str]) -> Iterator[tuple[str, bytes]]:
        """What the files hold in the last commit. The agent's own commits are no evidence."""
        for file, committed in zip(files, self._committed(files)):
            present = read_bytes(file) or b""
            content: bytes | None = committed
            if split_lines(committed) == split_lines(present):
                content = self._originals[file]() if file in self._originals else present
            if content:
                yield file, content

    def _committed(self, files: Sequence[str]) -> list[bytes]:
        if not self._job.project.in_git or not files:
            return [read_bytes(file) or b"" for file in files]
        asked = "".join(f"HEAD:{self._job.relative(file)}\n" for file in files)
        output = git.git(
            self._job.root, "cat-file", "--batch", stdin=os.fsencode(asked), trusted=True
        )
        blobs = []
        for _ in files:
            header, _, output = output.partition(b"\n")
            size = header.rpartition(b" ")[2]
            if size.isdigit():
                blobs.append(output[: int(size)])
                output = output[int(size) + 1 :]
            else:
                blobs.append(b"")
        return blobs

    def _fingerprint(self, formatter: ProjectTool[Formatter], files: list[str]) -> list[object]:
        """What else decides the formatter's answer: its program, its arguments and its config."""
        names = list(_SETTINGS_FILES)
        for marker in formatter.tool.markers:
            names += marker.names
        folders = set()
        for file in files:
            folders.update(locate.folders_up(os.path.dirname(file), self._job.root))
        inputs = [formatter.program or ""]
        inputs += [word.partition("=")[2] for word in formatter.arguments]  # as in --config=FILE
        for folder in sorted(folders):
            inputs += [os.path.join(folder, name) for name in names]
        stamps = [(file, os.stat(file).st_ctime_ns) for file in inputs if os.path.isfile(file)]
        return [formatter.name, formatter.arguments, stamps]


def walk_sources(root: str) -> Iterator[str]:
    """The files below a folder, without those in hidden folders and in dependencies."""
    for folder, subfolders, names in os.walk(root):
        visible = [name for name in subfolders if not name.startswith(".")]
        subfolders[:] = [name for name in visible if is_source(f"{name}/")]
        for name in names:
            yield os.path.join(folder, name)


def _compare(formatter: ProjectTool[Formatter], samples: dict[str, bytes]) -> list[int]:
    on_disk = {file: content for file, content in samples.items() if read_bytes(file) == content}
    outputs = format_files(formatter, on_disk) if on_disk else {}
    for file, content in samples.items():
        if file not in outputs:
            try:
                outputs[file] = format_text(formatter, file, content)
            except UnparsableError:
                continue
    conforming = [file for file, output in outputs.items() if output == samples[file]]
    telling = [file for file in conforming if len(samples[file]) >= _MIN_TELLING_BYTES]
    return [len(outputs), len(conforming), len(telling)]


def _is_telling(size: int) -> bool:
    return _MIN_TELLING_BYTES <= size <= _MAX_TELLING_BYTES


def _size_of(file: str) -> int:
    """The size of a regular file. 0 for a link, and for a file that is gone."""
    if os.path.islink(file) or not os.path.isfile(file):
        return 0
    return os.path.getsize(file)
