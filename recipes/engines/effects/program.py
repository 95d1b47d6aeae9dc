"""A row of the table of programs, and the effects that follow from it."""

from __future__ import annotations

import os

from recipes.engines.effects.effect import (
    EDIT,
    OVERWRITE,
    PRINT,
    READ,
    Effect,
    unknown_effect,
)
from recipes.engines.effects.streams import is_prompt_unanswered, is_stream, writes_heredoc
from recipes.engines.shell.arguments import Arguments
from recipes.engines.shell.pathname_expansion import expand_glob, is_pattern
from recipes.engines.shell.unknown import is_known

TYPE_CHECKING = False
if TYPE_CHECKING:
    from recipes.engines.shell.command import Command

ALWAYS = "always"


class Program:
    """What some programs do to the files that they are given. Lists are separated by spaces.

    subcommand:      the row holds only when the operands start with these words.
    operands:        the kind of effect on each operand. None if the operands are no files.
    switches:        {options: the kind of effect on the operands when one of them is given}.
    options:         {options whose value is a file: the kind of effect on that file}.
    valued:          the other options that take a value.
    recursive:       the options that make it enter folders, or ALWAYS.
    script:          the first operand is a script, unless one of these options gives it.
    second_is_output:  a second operand is a file to write, as in `uniq IN OUT`.
    reads_first:     it reads all its input before it writes, so writing to that file is an edit.
    prints_input:    it prints what it reads from standard input. So do all that print operands.
    expands_globs:   it expands a quoted glob itself.
    prompts:         the options that make it ask before it acts.
    dry_run:         the options with which it changes nothing.
    runs:            the options that make it start some other program.
    does_more:       it has further effects that the row cannot tell.
    clusters:        `-rf` means `-r -f`.
    """

    def __init__(
        self,
        names: str,
        *,
        subcommand: str = "",
        operands: str | None = None,
        switches: dict[str, str] | None = None,
        options: dict[str, str] | None = None,
        valued: str = "",
        recursive: str = "",
        script: str = "",
        second_is_output: bool = False,
        reads_first: bool = False,
        prints_input: bool = False,
        expands_globs: bool = False,
        prompts: str = "",
        dry_run: str = "",
        runs: str = "",
        does_more: bool = False,
        clusters: bool = True,
    ) -> None:
        self.names = names.split()
        self.subcommand = subcommand.split()
        self.operands = operands
        self.switches = switches or {}
        self.options = options or {}
        self.valued = " ".join([valued, script, *self.options])
        self.recursive = recursive
        self.script = script.split()
        self.second_is_output = second_is_output
        self.reads_first = reads_first
        self.prints_input = prints_input or operands == PRINT
        self.expands_globs = expands_globs
        self.prompts = prompts.split()
        self.dry_run = dry_run.split()
        self.runs = runs.split()
        self.does_more = does_more
        self.clusters = clusters

    def describes(self, command: Command) -> bool:
        """Whether the row holds for a command that has one of its names."""
        return not self.subcommand or self._parse(command).starts_with(*self.subcommand)

    def effects(self, command: Command) -> list[Effect]:
        arguments = self._parse(command)
        if arguments.has("--version", *self.dry_run):
            return []
        if is_prompt_unanswered(command, arguments, self.prompts):
            return []
        files = self._file_operands(command, arguments)
        outputs = self._effects_of_options(command, arguments)
        if self.second_is_output and len(files) > 1:
            output = files.pop(1)
            outputs.append(Effect(OVERWRITE, output, command, cause=output))
        on_operands = self._effects_on(files, command, arguments)
        if any(effect.kind == OVERWRITE and not is_stream(effect.name) for effect in outputs):
            _print_no_more(on_operands)
        effects = on_operands + outputs
        if self.reads_first:
            _mark_edits(effects, command)
        return effects + self._unknown_effects(command, arguments)

    def _parse(self, command: Command) -> Arguments:
        return Arguments(command.args, self.valued, clusters=self.clusters)

    def _file_operands(self, command: Command, arguments: Arguments) -> list[str]:
        files = arguments.operands[len(self.subcommand) :]
        if self.script and not arguments.has(*self.script):
            files = files[1:]
        if self.expands_globs:
            return [match for file in files for match in _expanded(file, command)]
        return [file for file in files if file != "-"]

    def _effects_on(self, files: list[str], command: Command, arguments: Arguments) -> list[Effect]:
        kind, cause = self._kind_for_operands(arguments)
        if kind is None:
            return []
        if kind == PRINT and self.script:
            files = [file for file in files if may_be_file(file, command)]
        recursive = self.recursive == ALWAYS or arguments.has(*self.recursive.split())
        is_rewrite = kind == OVERWRITE and writes_heredoc(command)
        return [
            Effect(kind, file, command, recursive=recursive, cause=cause, is_rewrite=is_rewrite)
            for file in files
        ]

    def _kind_for_operands(self, arguments: Arguments) -> tuple[str | None, str]:
        """The kind of effect, and the switch that chose it, if one did."""
        for switches, kind in self.switches.items():
            for switch in switches.split():
                if arguments.has(switch):
                    return kind, switch
        return self.operands, ""

    def _effects_of_options(self, command: Command, arguments: Arguments) -> list[Effect]:
        effects = []
        for names, kind in self.options.items():
            for name, value in arguments.options:
                if name in names.split():
                    effects.append(Effect(kind, value, command, cause=name))
        return effects

    def _unknown_effects(self, command: Command, arguments: Arguments) -> list[Effect]:
        effects = [unknown_effect(command, option) for option in self.runs if arguments.has(option)]
        if self.does_more:
            effects.append(unknown_effect(command))
        return effects


def may_be_file(word: str, command: Command) -> bool:
    """Whether an operand of a filter names a file, and is not a pattern such as `process.env`.

    A pattern ends up among the files when an option before it takes a value that we do not know.
    """
    if "/" in word or word.startswith(".env") or not is_known(word):
        return True
    path = command.path(word)
    return path is None or os.path.lexists(path)


def _expanded(pattern: str, command: Command) -> list[str]:
    if command.place is None and is_pattern(pattern):
        return expand_glob(pattern, command.cwd) or [pattern]
    return [pattern]


def _print_no_more(effects: list[Effect]) -> None:
    """Turn printing into reading, for a command whose output goes to a file."""
    for effect in effects:
        if effect.kind == PRINT:
            effect.kind = READ


def _mark_edits(effects: list[Effect], command: Command) -> None:
    """Turn the overwriting of a file that the command or its pipeline has read into an edit."""
    read = {effect.path for effect in effects if effect.only_reads}
    for feeder in command.upstream():
        read.update(map(feeder.path, feeder.args))
    for effect in effects:
        if effect.kind == OVERWRITE and effect.path in read:
            effect.kind = EDIT
