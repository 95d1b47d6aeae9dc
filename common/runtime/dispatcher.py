"""Choosing the recipes for an event from the index, without importing the others."""

from __future__ import annotations

import os
import sys
import time

from common import installation, jsonfile, state
from common.config import Config
from common.context import launch_dir
from common.events import WORKTREE_EVENTS
from common.recipe import Recipe, wants_tool
from common.runtime import idle, pause
from common.runtime.runner import Run, read_event

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping, Sequence
    from typing import NoReturn

    from common.events import Event
    from common.reply import Reply

    # name -> (on by default, guard, user config only, {event: tools}), in running order
    Index = Mapping[str, tuple[bool, bool, bool, Mapping[str, Sequence[str]]]]


def load(name: str) -> Recipe:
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
    """`arguments` are the launcher's: the slot, then what `common.runtime.idle` needs."""
    expected = arguments[0].partition(":")[0] if arguments else ""
    event = read_event(expected, lambda: _any_guard_is_on(index))
    before_config = time.time()
    run = Run(event)
    enabled = _enabled(index, run.config)
    if len(arguments) == 4:
        unwanted = [slot for slot, names in slots.items() if not enabled.intersection(names)]
        idle.publish(arguments[1:], unwanted, run.config, before_config)
    name = event.hook_event_name
    if name == "UserPromptExpansion" and not installation.is_copy():
        run.reply = answer_slash(event)
        if run.reply:
            run.finish()
    copied = _copied_recipes(name)
    if name in ("SessionStart", "UserPromptSubmit"):
        _keep_house(run)
    if name == "SessionStart":
        _review_config(run, index, copied)
        _check_worktree_hook(run, index, enabled.difference(copied))
    paused = pause.paused(event.session_id)
    if paused and name == "SessionStart" and event.raw.get("source") == "resume":
        _recall_pause(run, paused)
    for recipe, (_, guard, _, wanted) in index.items():
        if name in wanted and wants_tool(wanted[name], event) and recipe not in copied:
            active = recipe in enabled and recipe not in paused and pause.ALL not in paused
            if active or name in WORKTREE_EVENTS:
                run.add(recipe, load, guard, active)
    run.finish()


def leave(ending: SystemExit) -> NoReturn:
    """End without taking the interpreter apart, which is a tenth of a hook's time.

    Not where something may count on that: exit handlers, threads, or a project's own recipes.
    """
    awaited = "atexit" in sys.modules or "threading" in sys.modules or installation.is_copy()
    if awaited or not isinstance(ending.code, int):
        raise ending
    if sys.stderr:
        sys.stderr.flush()
    os._exit(ending.code)


def _enabled(index: Index, config: Config) -> set[str]:
    return {name for name, row in index.items() if config.enabled(name, row[0], row[2])}


def _any_guard_is_on(index: Index) -> bool:
    return any(index[name][1] for name in _enabled(index, Config(launch_dir() or os.sep)))


def _copied_recipes(event_name: str) -> list[str]:
    """What the project's own copy runs for this event, and any other tree so must not."""
    copy = os.path.join(launch_dir(), installation.COPY_DIR)
    if not launch_dir() or not os.path.isfile(
        os.path.join(launch_dir(), installation.COPY_LAUNCHER)
    ):
        return []
    settings = os.path.join(launch_dir(), ".claude", "settings.json")
    if os.path.samefile(copy, installation.ROOT) or not _registers(
        settings, event_name, installation.COPY_LAUNCHER
    ):
        return []
    try:
        names = jsonfile.read(os.path.join(copy, installation.MANIFEST)).get("recipes")
    except jsonfile.BadFile:
        return []
    return list(names) if isinstance(names, dict) else []


def _registers(settings: str, event_name: str, launcher: str) -> bool:
    try:
        hooks = jsonfile.read(settings).get("hooks")
    except jsonfile.BadFile:
        return False
    return isinstance(hooks, dict) and launcher in str(hooks.get(event_name))


def _keep_house(run: Run) -> None:
    event = run.event
    try:
        pause.note_latest_session(run.config.project.root, event.session_id, event.transcript_path)
        if event.hook_event_name == "SessionStart":
            idle.forget_old_calls()
            state.prune_sessions(event.session_id)
    except OSError:  # a recipe that needs the state folder will say so itself
        pass


def _review_config(run: Run, index: Index, copied: list[str]) -> None:
    from common.runtime import config_review

    if not installation.is_copy():  # a copy does not know the recipes that it lacks
        config_review.report_unknown_recipes(run.config, [*index, *copied])
    recipes = []
    for name in config_review.mentioned(run.config):
        if name in index and name not in copied:
            try:
                recipes.append(load(name))
            except Exception:  # it is reported when the recipe is to run
                continue
    recipes.sort(key=lambda recipe: recipe.name)
    config_review.report_bad_options(run.config, recipes)
    if run.event.raw.get("source") != "compact":
        for line in config_review.loosened(run.config, recipes):
            run.tell(line)


def _recall_pause(run: Run, paused: list[str]) -> None:
    """A session may be resumed weeks later, with its guards still off."""
    if not installation.is_copy():
        what = "every recipe, the guards too" if pause.ALL in paused else ", ".join(paused)
        run.tell(
            f"still paused in this session: {what}."
            f" To go on: {installation.command('resume', True)}"
        )


def _check_worktree_hook(run: Run, index: Index, enabled: set[str]) -> None:
    """Config alone, say a teammate's, cannot register it. Unsaid, it would just not work."""
    settings = os.path.join(state.client_dir(), "settings.json")
    for name in enabled:
        unregistered = "WorktreeCreate" in index[name][3] and not installation.is_copy()
        if unregistered and not _registers(
            settings, "WorktreeCreate", installation.WORKTREE_LAUNCHER
        ):
            run.tell(
                f"{name} is on, but not set up for you yet: {installation.command('setup', True)}"
            )
