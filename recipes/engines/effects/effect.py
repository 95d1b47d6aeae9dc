"""One thing that a command or a tool call does to one path."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from recipes.engines.shell.command import Command

READ = "read"  # uses the content, and does not show it
PRINT = "print"  # puts the content on standard output
CREATE = "create"  # makes it if it is missing, and leaves what is there already
OVERWRITE = "overwrite"  # replaces the whole content
APPEND = "append"
EDIT = "edit"  # changes the content, starting from what is there
DELETE = "delete"
MOVE = "move"  # takes it away from this path, and keeps it elsewhere
CHMOD = "chmod"  # changes its mode, owner or attributes
STAGE = "stage"  # puts it in git's index
UNKNOWN = "unknown"  # may do anything, to any file

#: The kinds after which the path itself is not as it was.
CHANGES = (CREATE, OVERWRITE, APPEND, EDIT, DELETE, MOVE, CHMOD)


class Effect:
    """`name` is the path as the command gives it. It may be relative, or hold a placeholder.

    recursive:    it applies to everything below the path too.
    cause:        the argument that brings it about, such as `-i`, unless it is the program's
                  ordinary job.
    source:       for a copy, a move or a link that lands here, what it comes from.
    destination:  for READ and MOVE, where all of the content goes, if it is kept whole.
    is_rewrite:   the new content stands in the call, as with the Write tool or a here-document.
    by_git:       git does it to files that it knows, so what is lost depends on the repository.
    """

    #: The call does not name the file: a search or a comparison of two trees came up with it.
    is_bulk = False
    #: The name is `host:path`, on another machine.
    is_remote = False
    #: For READ and MOVE: it may succeed and yet leave something out of `destination`.
    may_skip = False
    #: For READ and MOVE: it replaces a file that is at `destination`.
    clobbers = False
    #: What is made here is a link to `source`.
    is_link = False
    #: Where the path is a link, the link is replaced and the file behind it stays.
    replaces_link = False

    def __init__(
        self,
        kind: str,
        name: str,
        command: Command,
        *,
        recursive: bool = False,
        cause: str = "",
        source: str = "",
        destination: str = "",
        is_rewrite: bool = False,
        by_git: bool = False,
    ) -> None:
        self.kind = kind
        self.name = name
        self.command = command
        self.recursive = recursive
        self.cause = cause
        self.source = source
        self.destination = destination
        self.is_rewrite = is_rewrite
        self.by_git = by_git

    def __repr__(self) -> str:
        return f"Effect({self.kind}, {self.name!r})"

    @property
    def path(self) -> str | None:
        """The absolute path on this machine. None if it is on another, or if none is named."""
        if self.is_remote or not self.name:
            return None
        return self.command.path(self.name)

    @property
    def only_reads(self) -> bool:
        return self.kind in (READ, PRINT)


class Extraction(Effect):
    """Unpacking into a folder, over what is there. `archive_contents` gives each file's effect.

    `archive` is its name as the command gives it, or "-" for standard input.
    """

    #: Names or patterns of the members to unpack, if not all, and of those to leave out.
    wanted: tuple[str, ...] = ()
    excluded: tuple[str, ...] = ()
    #: How many folders are cut from the start of each name. With `flattens`, all are.
    stripped = 0
    flattens = False
    #: A file is replaced only by a newer one.
    only_newer = False
    replaces_link = True

    def __init__(self, archive: str, folder: str, command: Command) -> None:
        super().__init__(OVERWRITE, folder, command, recursive=True)
        self.archive = archive


def unknown_effect(command: Command, cause: str = "") -> Effect:
    """The effect of a command that does more than Hookbook can tell."""
    return Effect(UNKNOWN, "", command, cause=cause)
