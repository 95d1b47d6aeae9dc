"""Whether a command line does nothing but run listed commands. In doubt it does not."""

from __future__ import annotations

from recipes.engines.protect.programs import IN_PLACE, OUTPUTS
from recipes.engines.shell.arguments import Arguments
from recipes.engines.shell.command import pattern_of
from recipes.engines.shell.unknown import is_known

TYPE_CHECKING = False
if TYPE_CHECKING:
    from recipes.engines.shell.command import Command, Script

#: A shell can compute or run something in these, even out of quoted text.
_COMPUTING = ("`", "$(", "${", "$[", "$'", "((", "[[", "<(", ">(", "=(")
#: They set variables, or change how later words are read.
_CHANGE_THE_SHELL = ("read", "alias", "hash", "let", "shopt", "enable", "getopts", "mapfile")
_WRITING_OPTIONS = ("--output", "--out-file", "--outfile", "-fprint", "-fls")
_ACTING = {
    "find": "-delete",
    "git": "--ext-diff --upload-pack --receive-pack --exec --open-files-in-pager",
    "rg": "--pre",
    "sort": "--compress-program",
}


def is_listed(text: str, script: Script, listed: list[str]) -> bool:
    if script.gaps or script.assigned or script.expanded or not script.commands:
        return False
    if any(sign in text for sign in _COMPUTING) or not text.replace("\n", "").isprintable():
        return False
    starts = [entry.split() for entry in listed if entry.strip()]
    return all(
        _is_plain(command) and any(_is_covered(command, start) for start in starts)
        for command in script.commands
        if not command.restates_via
    )


def _is_covered(command: Command, start: list[str]) -> bool:
    """An option that makes a reader write, or run a program, counts only if the entry has it."""
    if command.argv[: len(start)] != start:
        return False
    options = " ".join(table.get(command.name, "") for table in (IN_PLACE, OUTPUTS, _ACTING))
    rest = command.argv[len(start) :]
    return not Arguments(rest, clusters=command.name != "find").has(*options.split())


def _is_plain(command: Command) -> bool:
    if command.name in _CHANGE_THE_SHELL or command.argv[:2] == ["printf", "-v"]:
        return False
    for redirect in command.redirects:
        if redirect.target != "/dev/null" and (redirect.writes or redirect.target[:5] == "/dev/"):
            return False
    # In zsh, a glob's qualifiers in brackets can run code.
    return all(
        is_known(word) and "(" not in pattern_of(word) and not word.startswith(_WRITING_OPTIONS)
        for word in command.argv
    )
