"""What Hookbook itself does when a session starts: prune old state, and warn about the setup."""

from __future__ import annotations

import os

from common import installation, state
from common.runtime import config_review, handover, idle, pause
from common.runtime.signals import load_contained

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from common.declaration import Declaration
    from common.runtime.runner import Run

WELCOMED = "welcomed"


def prune_state(run: Run) -> None:
    """Delete what sessions that ended long ago have left in the state folder."""
    try:
        idle.prune_wake_files()
        state.prune_sessions(run.event.session_id)
    except OSError:  # a recipe that needs the state folder will say so itself
        pass


def review_config(
    run: Run, names: list[str], in_use: list[str], load: Callable[[str], Declaration]
) -> None:
    """Report mistakes in the config, and guards that the project loosens.

    `names` are all the recipes that there are. Only those `in_use` are loaded: not an own recipe
    that is switched off, nor one that is left to the project's copy, which reviews it.
    """
    if not installation.is_copy():  # a copy does not know the recipes that it lacks
        copied = handover.copied_recipes("SessionStart")
        config_review.report_unknown_recipes(run.config, [*names, *copied])
    recipes = []
    for name in sorted(config_review.mentioned(run.config).intersection(in_use)):
        try:
            recipes.append(load_contained(load, name))
        except Exception:  # it is reported when the recipe is to run
            continue
    config_review.report_bad_options(run.config, recipes)
    config_review.remember(run.config, recipes)
    if run.event.raw.get("source") != "compact":
        for line in config_review.loosened(run.config, recipes):
            run.tell(line)


def mention_old_copy(run: Run, left_to_copy: list[str]) -> None:
    """Say once for a project that its copy cannot show that it runs, and how to change that."""
    if not left_to_copy or handover.copy_can_check_in() or installation.is_copy():
        return
    if state.project_store(run.config.project.session_root).try_claim("old copy"):
        update = installation.command("copy", in_session=True)
        run.tell(f"this project's copy is too old to show that it runs. Update it: {update}")


def check_worktree_hook(run: Run, recipe: str) -> None:
    """Warn if an enabled recipe needs the worktree hook, and the user's settings lack it.

    Config alone, say a teammate's, cannot register that hook, so the recipe would just not work.
    """
    if installation.is_copy():
        return
    settings_file = os.path.join(state.client_dir(), "settings.json")
    launcher = installation.WORKTREE_LAUNCHER
    if not installation.is_registered(launcher, "WorktreeCreate", settings_file):
        setup = installation.command("setup", in_session=True)
        run.tell(f"{recipe} is on, but not set up for you yet: {setup}")


def remind_of_pause(run: Run) -> None:
    """Say what is still paused in a resumed session, which may have been left weeks ago."""
    if run.event.raw.get("source") != "resume" or installation.is_copy():
        return
    paused = pause.paused(run.event.session_id)
    if paused:
        what = "every recipe, the guards too" if pause.ALL in paused else ", ".join(paused)
        resume = installation.command("resume", in_session=True)
        run.tell(f"still paused in this session: {what}. To go on: {resume}")


def welcome(run: Run) -> None:
    """Point to `init` in the first session after an install, unless the user has a config."""
    if installation.is_copy() or not run.host.is_claude_code:
        return
    if config_review.mentioned(run.config.users_own()):
        return
    if state.Store().try_claim(WELCOMED):
        init = installation.command("init", in_session=True)
        run.tell(f"the guards and undo are on. For more here: {init}")
