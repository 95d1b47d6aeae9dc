"""The effects of grep, rg and their kin."""

from __future__ import annotations

from recipes.engines.effects.effect import PRINT, READ, Effect, unknown_effect
from recipes.engines.effects.line_pattern import LinePattern
from recipes.engines.effects.program import may_be_file
from recipes.engines.shell.arguments import Arguments

TYPE_CHECKING = False
if TYPE_CHECKING:
    from recipes.engines.shell.command import Command

GREPS = ("grep", "egrep", "fgrep", "rg", "ag", "ack")
_VALUED = (
    "-e -f -m -A -B -C -g -t --regexp --file --include --exclude --exclude-dir --glob --type"
    " --max-count --context --pre --label --group-separator"
)
_PRINT_NO_LINES = ("-q", "-c", "-l", "-L", "--quiet", "--count", "--files-with-matches", "--files")


class TreeSearch(Effect):
    """A PRINT of the lines that match a pattern, in the files under a folder.

    globs:  those that select files by name, and with `!` those that leave files out.
    """

    #: The names of folders that it does not enter.
    skipped_folders: tuple[str, ...] = ()
    #: It also reads the files that git ignores.
    sees_ignored = True

    def __init__(self, top: str, command: Command, pattern: LinePattern, globs: list[str]) -> None:
        super().__init__(PRINT, top, command, recursive=True)
        self.pattern = pattern
        self.globs = globs


class GrepCall:
    """The command line of a search, taken apart."""

    def __init__(self, command: Command) -> None:
        self.command = command
        self.arguments = Arguments(command.args, _VALUED)
        self.is_grep = command.name.endswith("grep")
        self.pattern = LinePattern.of_search(command.name, self.arguments)
        self.files = self.arguments.operands
        if not self.arguments.has("-e", "-f", "--regexp", "--file", "--files"):
            self.files = self.files[1:]

    @property
    def prints_lines(self) -> bool:
        """False when it gives only names, a count or its exit status."""
        return not self.arguments.has(*_PRINT_NO_LINES)

    @property
    def enters_folders(self) -> bool:
        if self.is_grep:
            return self.arguments.has("-r", "-R", "--recursive")
        return self.command.stdin is None


def effects_of_grep(command: Command) -> list[Effect]:
    call = GrepCall(command)
    kind = PRINT if call.prints_lines else READ
    effects = [Effect(kind, file, command) for file in call.files if may_be_file(file, command)]
    only_source_files = not call.is_grep and call.arguments.has("-t", "--type")
    if call.prints_lines and call.enters_folders and not only_source_files:
        effects += [_tree_search(top, call) for top in call.files or ["."]]
    if call.arguments.has("--pre"):
        effects.append(unknown_effect(command, "--pre"))
    return effects


def _tree_search(top: str, call: GrepCall) -> TreeSearch:
    """Unlike grep, the others leave out hidden and ignored files, unless told or given a glob."""
    arguments = call.arguments
    globs = arguments.values("--include", "-g", "--glob")
    sees_all = call.is_grep or selects_by_name(globs)
    unrestricted = len(arguments.values("-u"))
    globs += ["!" + glob for glob in arguments.values("--exclude")]
    if not (sees_all or unrestricted > 1 or arguments.has("--hidden", "-.")):
        globs.append("!.*")
    search = TreeSearch(top, call.command, call.pattern, globs)
    search.skipped_folders = tuple(arguments.values("--exclude-dir"))
    search.sees_ignored = sees_all or unrestricted > 0 or arguments.has("--no-ignore")
    return search


def selects_by_name(globs: list[str]) -> bool:
    """Whether one of the globs asks for files, which overrides .gitignore."""
    return any(not glob.startswith("!") for glob in globs)
