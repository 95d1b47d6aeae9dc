"""Choosing the recipes for an event from the generated index, without importing the others."""

from __future__ import annotations

import os
import sys
import time

from common import installation
from common.config import Config
from common.context import launch_dir
from common.declaration import wants_tool
from common.events import WORKTREE_EVENTS, SessionStart, UserPromptExpansion, UserPromptSubmit
from common.runtime import handover, idle, pause, quiet_call
from common.runtime.hook_process import answer_host, read_input

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping, Sequence
    from typing import NoReturn

    from common.events import Event
    from common.recipe import Recipe
    from common.reply import Reply
    from common.runtime.hosts.host import Host
    from common.runtime.own_recipes import OwnRecipe
    from common.runtime.runner import Run

    # on by default, guard, user config only, Claude Code only, order, {event: tools}
    Row = tuple[bool, bool, bool, bool, int, Mapping[str, Sequence[str]]]
    Index = Mapping[str, Row]


class IndexEntry:
    """What the index says about one recipe, which is enough to decide whether to import it."""

    def __init__(self, name: str, row: Row) -> None:
        self.name = name
        self.default, self.guard, self.user_only, self.claude_code_only = row[:4]
        self.order, self.events = row[4:]

    def is_enabled(self, config: Config) -> bool:
        return config.enabled(self.name, self.default, user_only=self.user_only)

    def runs_in(self, host: Host) -> bool:
        if host.runs_only_guards:
            return self.guard
        return host.is_claude_code or not self.claude_code_only

    def handles(self, event: Event) -> bool:
        tools = self.events.get(event.hook_event_name)
        return tools is not None and wants_tool(tools, event)


class Lineup:
    """The recipes that there are for one event: this tree's and, in the plugin, people's own.

    `entries` are in running order, and lack the own recipes that are switched off. `slots` has the
    recipes that each slot serves. With `refresh`, nothing about own recipes comes from the cache.
    """

    def __init__(
        self,
        index: Index,
        slots: Mapping[str, Sequence[str]],
        config: Config,
        *,
        refresh: bool = False,
    ) -> None:
        self.entries = [IndexEntry(name, row) for name, row in index.items()]
        self.slots = slots
        self.own: dict[str, OwnRecipe] = {}
        #: The folders for own recipes, and the files that those depend on.
        self.own_files = [] if installation.is_copy() else list(config.recipe_folders)
        if any(map(os.path.isdir, self.own_files)):
            self._add_own(config, refresh=refresh)
        self.names = [*index, *self.own]
        self.enabled = {entry.name for entry in self.entries if entry.is_enabled(config)}

    def due_in(self, slot: str) -> set[str]:
        """The enabled recipes that a slot serves, apart from those that are on demand."""
        return self.enabled.intersection(self.slots.get(slot, ()))

    def idle_slots(self) -> list[str]:
        return [slot for slot in self.slots if not self.due_in(slot)]

    def load(self, name: str) -> Recipe:
        return self.own[name].load() if name in self.own else load(name)

    def _add_own(self, config: Config, *, refresh: bool) -> None:
        from common.runtime import own_recipes  # most people have none

        for folder in config.recipe_folders:
            self.own_files += own_recipes.dependencies(folder)
        self.own = own_recipes.find(config, taken=[entry.name for entry in self.entries])
        wanted = [own for own in self.own.values() if not own.is_switched_off(config)]
        slots = {slot: list(names) for slot, names in self.slots.items()}
        for name, row in own_recipes.rows(wanted, refresh=refresh).items():
            default = self.own[name].is_on_by_default(user_only=row["user_only"])
            fields = (default, row["guard"], row["user_only"], False, row["order"], row["events"])
            self.entries.append(IndexEntry(name, fields))
            for slot in slots.keys() & row["slots"]:
                slots[slot].append(name)
            for problem in row["problems"]:
                config.report(problem)
        self.slots = slots
        self.entries.sort(key=lambda entry: (entry.order, entry.name))


def load(name: str) -> Recipe:
    """Import one of this tree's recipes by its name."""
    module = installation.recipe_module(name)
    __import__(module)
    recipe: Recipe = sys.modules[module].recipe
    return recipe


def dispatch(
    index: Index,
    slots: Mapping[str, Sequence[str]],
    arguments: Sequence[str],
    answer_slash: Callable[[Event], Reply],
) -> NoReturn:
    """Answer the input on stdin, and raise SystemExit.

    A slot is one of Hookbook's entries in the client's hook settings: see `common.runtime.idle`.
    `slots` has the recipes that each one serves. `arguments` are the launcher's: the slot that the
    client called, then what `idle.publish` needs.
    """
    slot = arguments[0] if arguments else ""
    host = read_input(slot.partition(":")[0], lambda: _any_guard_is_on(index, slots))
    config_read_at = time.time()

    def add_recipes(run: Run) -> None:
        lineup = Lineup(index, slots, run.config, refresh=isinstance(run.event, SessionStart))
        idle_slots = lineup.idle_slots()
        idle.publish(arguments[1:], idle_slots, run.config, lineup.own_files, config_read_at)
        handover.check_in(run.event)
        if isinstance(run.event, UserPromptExpansion) and not installation.is_copy():
            run.reply = answer_slash(run.event)
        if not run.reply:
            _answer_event(run, lineup, lineup.slots.get(slot))
        if not installation.is_copy():  # for which the plugin may be waiting
            quiet_call.publish(arguments[1:], run.event, run.shared, lineup.due_in)

    answer_host(host, add_recipes)


def exit_quickly(system_exit: SystemExit) -> NoReturn:
    """Exit without the interpreter's clean-up, which is a tenth of a hook's time.

    It exits normally where something may count on that: exit handlers, threads, or own recipes.
    """
    signs = ("atexit", "threading", "common.runtime.own_import")
    needs_cleanup = not sys.modules.keys().isdisjoint(signs) or installation.is_copy()
    if needs_cleanup or not isinstance(system_exit.code, int):
        raise system_exit
    if sys.stderr:
        sys.stderr.flush()
    os._exit(system_exit.code)


def _any_guard_is_on(index: Index, slots: Mapping[str, Sequence[str]]) -> bool:
    lineup = Lineup(index, slots, Config(launch_dir() or os.sep))
    return any(entry.guard and entry.name in lineup.enabled for entry in lineup.entries)


def _answer_event(run: Run, lineup: Lineup, always_run: Sequence[str] | None) -> None:
    """`always_run` are the slot's recipes that are not on demand; None if the slot never idles."""
    event = run.event
    entries = [entry for entry in lineup.entries if entry.runs_in(run.host)]
    wanted = [entry.name for entry in entries if entry.handles(event)]
    if always_run is None:
        awaited = {entry.name for entry in entries}
    else:  # the copy's launcher may skip a slot where all that is due is on demand
        awaited = lineup.enabled.intersection(wanted, always_run)
    copied = _left_to_copy(event, awaited)
    # No recipe of a project's stands in for a personal one.
    personal = [name for name, own in lineup.own.items() if own.scope == "user"]
    left_to_copy = [name for name in copied if name not in personal]
    entries = [entry for entry in entries if entry.name not in left_to_copy]
    if isinstance(event, (SessionStart, UserPromptSubmit)):
        pause.note_latest_session(run.config.project.root, event.session_id, event.transcript_path)
    if isinstance(event, SessionStart):
        from common.runtime import session_start  # which no tool call needs

        session_start.prune_state(run)
        in_use = [entry.name for entry in lineup.entries if entry.name not in left_to_copy]
        session_start.review_config(run, lineup.names, in_use, lineup.load)
        session_start.mention_old_copy(run, left_to_copy)
        for entry in entries:
            if entry.name in lineup.enabled and "WorktreeCreate" in entry.events:
                session_start.check_worktree_hook(run, entry.name)
        session_start.remind_of_pause(run)
        session_start.welcome(run)
    _run_recipes(run, entries, lineup)


def _left_to_copy(event: Event, awaited: set[str]) -> list[str]:
    """The recipes that the project's copy runs for this event, and that this tree so must not.

    It waits for the copy only if that holds one of the `awaited`.
    """
    copied = handover.copied_recipes(event.hook_event_name)
    if not copied:
        return []
    if not handover.copy_answers(event, is_expected=not awaited.isdisjoint(copied)):
        return []
    return copied


def _run_recipes(run: Run, entries: list[IndexEntry], lineup: Lineup) -> None:
    paused = pause.paused(run.event.session_id)
    active = set() if pause.ALL in paused else lineup.enabled.difference(paused)
    # A registered worktree hook replaces the client's own behaviour, so it always has to answer.
    must_answer = run.event.hook_event_name in WORKTREE_EVENTS
    for entry in entries:
        if entry.handles(run.event) and (entry.name in active or must_answer):
            run.add(entry.name, lineup.load, guard=entry.guard, active=entry.name in active)
