"""Judges the deleting and overwriting of paths, for every family."""

from __future__ import annotations

import os

from common.paths import is_within
from recipes.engines import file_kinds
from recipes.engines.file_kinds import is_database, is_secret
from recipes.engines.guard import system_paths
from recipes.engines.guard.files import file_rules
from recipes.engines.guard.predicted_state import moves
from recipes.engines.guard.rules import Rule, listing
from recipes.engines.shell.command import join_path, pattern_of
from recipes.engines.shell.globs import expand_glob
from recipes.engines.shell.unknown import (
    CLOSE,
    OPEN,
    is_known,
    labels,
    placeholder,
    replace_unknown,
    shown,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from recipes.engines.guard.judge import Judge
    from recipes.engines.shell.command import Command

_EVERYTHING = ("*", ".*", "**", "*.*")
_KNOW_THEIR_CACHE = ("npm", "yarn", "pnpm", "bun", "pip", "pip3", "uv", "go", "brew", "composer")
_TEMP_VARIABLES = ("TMPDIR", "TMP", "TEMP", "RUNNER_TEMP", "XDG_CACHE_HOME", "XDG_RUNTIME_DIR")


def judge_deletion(
    judge: Judge, arguments: list[str], command: Command, recursive: bool, bulk: bool = False
) -> None:
    """`bulk`: the paths come from a search, so the agent has not named them one by one."""
    deletion = _Deletion(judge, command, recursive)
    for argument in dict.fromkeys(arguments):
        if argument and "\0" not in argument:
            deletion.add(argument, named=not bulk and not pattern_of(argument))
    deletion.finish()


class _Deletion:
    def __init__(self, judge: Judge, command: Command, recursive: bool) -> None:
        self.judge, self.command, self.recursive = judge, command, recursive
        self.stakes = judge.stakes(command)
        self.moves, self.links = moves(self.stakes, command), moves(self.stakes, command, "ln")
        self.found: dict[Rule, list[str]] = {}
        self.paths: dict[bool, list[str]] = {True: [], False: []}

    def flag(self, rule: Rule, text: str) -> None:
        self.found.setdefault(rule, []).append(shown(text))

    def add(self, argument: str, named: bool) -> None:
        self.judge.seconds_left()
        path = self.command.path(argument)
        if self.command.sources(argument) and self._add_selection(argument):
            return
        if path is None:
            self._add_remote(argument)
        elif not is_known(path):
            self._add_unknown(path)
        elif self.command.place and pattern_of(argument):
            self._add_pattern(path)
        else:
            self._check_pattern(pattern_of(argument))
            follows_link = argument.endswith(("/", "/.")) and os.path.islink(path)
            self._add_local(join_path("/", os.path.realpath(path)) if follows_link else path, named)

    def _add_selection(self, argument: str) -> bool:
        from recipes.engines.effects.selection import select

        selection = select(argument, self.command, self.judge)
        if selection is None:
            return False
        outer = self.recursive
        for paths, recursive in ((selection.paths, outer), (selection.trees, True)):
            self.recursive = recursive
            for path in paths:
                local = self.command.path(path) if pattern_of(argument) else None
                if local and is_known(local):
                    self._add_pattern(local)
                else:
                    self.add(path, named=False)
        self.recursive = outer
        return True

    def _check_pattern(self, pattern: str) -> None:
        """`~/*` is the home folder in all but name."""
        folder, _, last = (self.command.path(pattern) or "").rpartition("/")
        if pattern and last in _EVERYTHING and self.recursive:
            folder = join_path("/", os.path.realpath(folder or "/"))
            if system_paths.is_vital(folder, self.stakes.home) and folder not in self.stakes.temps:
                self.flag(file_rules.WIPE, f"everything in {folder}")
            elif folder in self.stakes.temps:
                self.flag(file_rules.SYSTEM, f"every program's files in {folder}")

    def _add_pattern(self, pattern: str) -> None:
        self._check_pattern(pattern)
        paths = expand_glob(pattern, "/")
        if paths is None:
            self.flag(file_rules.UNKNOWN_TARGET, pattern)
        for path in paths or []:
            self._add_local(path, named=False)

    def _add_local(self, path: str, named: bool) -> None:
        stakes = self.stakes
        linked, path = path, stakes.physical(path)
        self._add_moved(path)
        if (os.path.isdir(path) and not self.recursive) or stakes.is_scratch(path):
            return
        if path in stakes.temps or linked in system_paths.TEMP_FOLDERS:
            self.flag(file_rules.SYSTEM, f"every program's files in {path}")
        elif system_paths.is_vital(path, stakes.home) and self.recursive:
            self.flag(file_rules.WIPE, path)
        elif history := stakes.history_in(path):
            self.flag(file_rules.REPOSITORY, history)
        elif stakes.is_system(path) and not stakes.repository(os.path.dirname(path)):
            # With sudo the command sees more than the hook does, so absence proves little.
            if (self.recursive or os.path.lexists(path)) and not system_paths.is_replaceable(path):
                self.flag(file_rules.SYSTEM, path)
        elif (
            self.recursive
            and system_paths.is_volume(path.removesuffix("/*"))
            and not os.path.exists(path)
        ):
            # It may be mounted on demand, or by an earlier step.
            self.flag(file_rules.UNKNOWN_TARGET, f"{path}, a volume that the guard cannot see")
        else:
            self.paths[named].append(path)

    def _add_moved(self, path: str) -> None:
        """What an earlier step will have put there, or made reachable through a link."""
        origins = [old for old, new in self.moves if is_within(new, path)]
        for old, new in self.moves + self.links:
            if path.startswith(new + "/"):
                origins += expand_glob(old + path[len(new) :], "/") or []
        for origin in origins:
            if history := self.stakes.history_in(origin):
                self.flag(file_rules.REPOSITORY, history)
            else:
                self.paths[False].append(origin)

    def _add_unknown(self, path: str) -> None:
        names = labels(path)
        if any(name.endswith(":required") for name in names):
            return
        if path.startswith(OPEN):
            below = path.rpartition(CLOSE)[2]
            if file_kinds.is_generated(below) or file_kinds.output_folder(below, True):
                return
            if self._starts_in_scratch(path):
                return
            is_bulk = "*" in below or "MANY:" in names or self.command.sources(path)
            if self.recursive or is_bulk or file_kinds.is_data_name(os.path.basename(below)):
                self.flag(file_rules.UNKNOWN_TARGET, f"whatever {path} turns out to be")
            return
        # A known start bounds the damage: judge all that the path could stand for.
        start = path.partition(OPEN)[0]
        folder = self.stakes.physical(start + "x").rpartition("/")[0] or "/"
        may_be_empty = start.endswith("/") and any(":" not in name for name in names)
        if folder in self.stakes.temps and not (may_be_empty and self.recursive):
            return
        if self.stakes.is_scratch(folder):
            return
        worst = _Deletion(self.judge, self.command, self.recursive)
        worst._add_pattern(replace_unknown(path, "*"))
        if may_be_empty:
            worst._add_pattern(replace_unknown(path, "").rstrip("/") or "/")
        worst.collect()
        if worst.found:
            texts = [text for texts in worst.found.values() for text in texts]
            self.flag(file_rules.UNKNOWN_TARGET, f"{path}, which could be {listing(texts, 3)}")

    def _starts_in_scratch(self, path: str) -> bool:
        """As `$TMPDIR/run-1` and `$(go env GOCACHE)` do. The unknown part may still be empty."""
        start, _, below = path.partition(CLOSE)
        sources = self.command.sources(start + CLOSE)
        asks_a_tool = len(sources) == 1 and sources[0].name in _KNOW_THEIR_CACHE
        is_scratch = asks_a_tool and "cache" in " ".join(sources[0].args).lower()
        if len(sources) == 1 and "mkdtemp" in " ".join(sources[0].args):
            is_scratch = True
        if not is_scratch and start[1:] not in _TEMP_VARIABLES:
            return False
        if not below:
            return is_scratch
        top = "/" + below.lstrip("/").partition("/")[0]
        is_free = not os.path.exists(top) and not system_paths.is_system(top)
        return is_free and top[1:2].isalnum() and ".." not in below

    def _add_remote(self, argument: str) -> None:
        place = self.command.place
        assert place is not None
        path = argument if argument.startswith("~") else join_path(self.command.cwd, argument)
        if self.stakes.home.count("/") > 1 and is_within(path, self.stakes.home):
            path = "~" + path[len(self.stakes.home) :]  # an unquoted ~ was expanded on this side
        in_volume = any(is_within(path, inside) for inside in place.mounts)
        for inside, local in place.mounts.items():
            if self.recursive and is_within(inside, path.removesuffix("/*") or "/"):
                in_volume |= local is None
                if local and is_known(local):
                    self._add_local(local, named=False)
        if place.kind == "new-container" and not in_volume:
            return
        is_bulk = self.recursive or pattern_of(argument) or not is_known(argument)
        if is_remote_scratch(path) or not (is_bulk or _is_remote_data(path)):
            return
        self.flag(
            file_rules.REMOTE,
            f"{path.removeprefix(placeholder('WORKDIR:') + '/')} on {place.name}",
        )

    def collect(self) -> None:
        if file_rules.WIPE in self.found:
            self.found = {file_rules.WIPE: self.found[file_rules.WIPE]}
            return
        for named, paths in self.paths.items():
            for text in self.stakes.losses(paths, self.command, named):
                self.flag(file_rules.DELETE, text)

    def finish(self) -> None:
        self.collect()
        for rule, texts in self.found.items():
            self.judge.report(rule, self.command, listing(list(dict.fromkeys(texts))))
        if not self.found:
            self.judge.note(self.command, "deletes nothing that could not be had again")


def is_remote_scratch(path: str) -> bool:
    if any(
        path.startswith(folder + "/")
        for folder in (*system_paths.TEMP_FOLDERS, *system_paths.SYSTEM_CACHES)
    ):
        return True
    if path.startswith("/var/log/") and path.endswith((".gz", ".old", ".1")):
        return True
    return file_kinds.is_generated(path) or bool(file_kinds.output_folder(path, True))


def _is_remote_data(path: str) -> bool:
    name = os.path.basename(path)
    is_personal = "/.ssh/" in path or (path.startswith("~/.") and path.count("/") == 1)
    return (
        is_personal
        or file_kinds.is_data_name(name)
        or path.startswith(("/etc/", "/var/lib/", "/boot/"))
    )


def judge_overwrite(
    judge: Judge, arguments: list[str], command: Command, rewrite: bool = False, bulk: bool = False
) -> None:
    """`rewrite`: the new content is an edit of the file, which is ordinary work in a project."""
    if command.branch and command.branch.ruled_out:  # as in `[ -f .env ] || cp example .env`
        judge.note(command, "a test before it keeps it from running")
        return
    stakes = judge.stakes(command)
    paths = []
    for argument in _selected(arguments, command, judge):
        path = command.path(argument)
        if system_paths.is_disk(path or argument):
            judge.report(file_rules.DEVICE, command, shown(path or argument))
        elif _may_be_disk(argument, command):
            judge.report(file_rules.UNKNOWN_TARGET, command, f"{shown(argument)}, maybe a disk")
        elif path is None:
            _overwrite_remote(judge, argument, command)
        elif os.path.isfile(path) and not path.startswith(("/dev/", "/proc/", "/sys/")):
            paths.append(join_path("/", os.path.realpath(path)))
    named = not bulk and all(map(is_known, arguments))
    rest = []
    for path in paths:
        name = os.path.basename(path)
        in_project = any(is_within(path, base) for base in stakes.projects if base != stakes.home)
        if stakes.is_scratch(path) or stakes.is_copied(path, command):
            continue
        if history := stakes.history_in(path):
            judge.report(file_rules.REPOSITORY, command, history)
        elif stakes.is_system(path) and not stakes.repository(os.path.dirname(path)):
            if not path.startswith("/usr/local/bin/") and os.path.getsize(path):
                judge.report(file_rules.SYSTEM, command, path)
        elif rewrite and in_project and not is_secret(name) and not is_database(name):
            judge.note(command, f"rewrites {stakes.shown(path)}, as the Write tool would")
        else:
            rest.append(path)
    if losses := stakes.losses(rest, command, named):
        judge.report(file_rules.OVERWRITE, command, listing(losses))
    elif rest:
        judge.note(command, "replaces nothing that could not be had again")


def _may_be_disk(argument: str, command: Command) -> bool:
    is_bare = argument.startswith(OPEN) and not replace_unknown(argument, "")
    by_dd = command.name == "dd" and is_bare and not command.sources(argument)
    return by_dd or argument.startswith("/dev/" + OPEN)


def _selected(arguments: list[str], command: Command, judge: Judge) -> list[str]:
    paths = []
    for argument in arguments:
        if command.sources(argument):
            from recipes.engines.effects.selection import select

            selection = select(argument, command, judge, each_file=True)
            paths += selection.paths if selection else []
        else:
            paths.append(argument)
    return paths


def _overwrite_remote(judge: Judge, argument: str, command: Command) -> None:
    place = command.place
    assert place is not None
    path = argument if argument.startswith("~") else join_path(command.cwd, argument)
    is_output = is_remote_scratch(path) or path.endswith((".sql", ".sql.gz", ".dump"))
    if place.kind == "host" and _is_remote_data(path) and not is_output:
        judge.report(file_rules.REMOTE, command, f"{shown(path)} on {place.name}")
