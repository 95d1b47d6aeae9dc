"""Keeps the compiled code of the hooks' modules in one file, from which they import faster.

A hook imports over a hundred small modules, and Python's search for each `.pyc` file costs as much
as the code in it. A module comes from here only while its source has the size and time that it had
when it was added. Any other is imported as usual, and added when the hook ends.

The file has each module's marshalled code, then the index `(_OWNER, {name: _Entry})`, and last the
index's offset and `_END`, which a file that was cut short lacks.
"""

from __future__ import annotations

import marshal
import mmap
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from importlib.machinery import ModuleSpec, SourceFileLoader
    from types import CodeType

    _Stamp = tuple[int, int]
    # The source's path and stamp, and the offset and length of its code.
    _Entry = tuple[str, _Stamp, int, int]
else:  # the same two classes, since `importlib.machinery` is slow to import
    ModuleSpec = type(__spec__)
    SourceFileLoader = type(__spec__.loader)

_FOLDER = os.path.join(os.path.dirname(__file__), "__pycache__")
_FILE = os.path.join(_FOLDER, f"hooks.{sys.implementation.cache_tag}.code")
_OWNER = (_FOLDER, sys.version)  # a tree may be copied or moved with the file in it
_OUR_NAMES = ("common", "recipes", "recipe_index")
_OFFSET_BYTES = 4
_END = b"end of cache"
_UNREADABLE = (OSError, ValueError, EOFError, TypeError)


class _CachedLoader(SourceFileLoader):
    """Python's usual loader, with the module's code already at hand."""

    code: CodeType

    def get_code(self, fullname: str | None) -> CodeType:
        return self.code


class CodeCache:
    """A finder for `sys.meta_path`. If the file is missing or damaged, it finds nothing."""

    def __init__(self) -> None:
        self._entries: dict[str, _Entry] = {}
        self._content: mmap.mmap | bytes = b""
        self._missed: list[str] = []
        try:
            with open(_FILE, "rb", buffering=0) as file:
                self._content = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
            ending = self._content[-_OFFSET_BYTES - len(_END) :]
            if not ending.endswith(_END):
                return
            offset = int.from_bytes(ending[:_OFFSET_BYTES], "big")
            owner, entries = marshal.loads(self._content[offset:])
        except _UNREADABLE:
            return
        if owner == _OWNER:
            self._entries = entries

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        """How to import one of our modules from the cache; None leaves it to Python."""
        if name.partition(".")[0] not in _OUR_NAMES:
            return None
        loader = self._loader_for(name)
        if loader is None:
            self._missed.append(name)
            return None
        spec = ModuleSpec(name, loader, origin=loader.path)
        spec.has_location = True
        spec.cached = _FILE
        if loader.path.endswith("__init__.py"):
            spec.submodule_search_locations = [os.path.dirname(loader.path)]
        return spec

    def save(self) -> None:
        """Add the modules that had to be imported as usual, if the folder can be written."""
        imported = [sys.modules[name] for name in self._missed if name in sys.modules]
        loaders = [module.__spec__.loader for module in imported if module.__spec__]
        sources = [loader for loader in loaders if isinstance(loader, SourceFileLoader)]
        if not sources or not os.access(_FOLDER, os.W_OK):
            return
        try:
            self._replace_file(self._content_with(sources))
        except (OSError, ImportError, SyntaxError):  # the next hook tries again
            pass

    def _loader_for(self, name: str) -> _CachedLoader | None:
        if name not in self._entries:
            return None
        source, stamp, _, _ = self._entries[name]
        loader = _CachedLoader(name, source)
        try:
            loader.code = marshal.loads(self._marshalled(name))
            return loader if _stamp_of(source) == stamp else None
        except _UNREADABLE:
            return None

    def _marshalled(self, name: str) -> bytes:
        _, _, offset, length = self._entries[name]
        return self._content[offset : offset + length]

    def _content_with(self, sources: list[SourceFileLoader]) -> bytes:
        """The file's content, with the code of these modules added or replaced."""
        modules = {}
        for name, (source, stamp, _, _) in self._entries.items():
            modules[name] = (source, stamp, self._marshalled(name))
        for loader in sources:
            stamp = _stamp_of(loader.path)  # first, so that a change from now on outdates the code
            modules[loader.name] = (loader.path, stamp, marshal.dumps(loader.get_code(loader.name)))
        body = bytearray()
        entries = {}
        for name, (source, stamp, code) in modules.items():
            entries[name] = (source, stamp, len(body), len(code))
            body += code
        index = marshal.dumps((_OWNER, entries))
        return bytes(body) + index + len(body).to_bytes(_OFFSET_BYTES, "big") + _END

    def _replace_file(self, content: bytes) -> None:
        self._entries = {}
        self._content = b""  # Windows replaces no file that is still mapped
        temporary = f"{_FILE}.{os.urandom(6).hex()}"
        try:
            with open(temporary, "wb") as file:
                file.write(content)
            os.replace(temporary, _FILE)
        except OSError:
            os.unlink(temporary)


def _stamp_of(source: str) -> _Stamp:
    status = os.stat(source)
    return (status.st_mtime_ns, status.st_size)
