"""Switching recipes on and off in a config file, with all that they need."""

from __future__ import annotations

from typing import Any

from common import config
from common.recipe import Recipe
from common.runtime import packages
from hookbook import catalog, config_file, hook_entries, installer, project_catalog, worktree_hook
from hookbook.checkup import project_tools
from hookbook.checkup.check_result import OK
from hookbook.config_file import ConfigFile
from hookbook.console import Console
from recipes.engines.changes.tracking import keep_record


def switch(
    names: list[str],
    file: ConfigFile,
    console: Console,
    *,
    on: bool,
    options: dict[tuple[str, ...], Any] | None = None,
) -> None:
    """Set `enabled` for these recipes. Whatever can fail comes before the config changes.

    `options` are written with it, as `ConfigFile.set` takes them.
    """
    if on:  # an own recipe may need its packages in order to load
        own = project_catalog.own_files(console)
        installer.install_missing([own[name] for name in names if name in own], console)
        packages.activate()
        recipes = project_catalog.named(names, console)
    else:  # one that is broken can be switched off too
        recipes = [one for one in project_catalog.recipes(console) if one.name in names]
    for recipe in recipes:
        if recipe.user_only:
            file.refuse_if_not_users(recipe.name)
    if worktree_hook.RECIPE in names:
        hook_entries.read_hooks(hook_entries.user_file())  # raises if the settings are broken
        if on:
            worktree_hook.refuse_rivals(console.settings_folder)
    if on:
        recipe_files = [project_catalog.file_of(name, console) for name in names]
        for_options = catalog.option_packages(recipes, console.config)
        installer.install_missing(recipe_files, console, also=for_options)

    values: dict[tuple[str, ...], Any] = {("recipes", name, "enabled"): on for name in names}
    file.set({**values, **(options or {})})
    console.say(f"{'Enabled' if on else 'Disabled'} {', '.join(names)} in {file.name}.")
    if worktree_hook.RECIPE in names:
        _switch_worktree_hook(file.path, console, on=on)
    _report_effect(recipes, console, on=on)


def show_what_runs(names: list[str], console: Console) -> None:
    """Say what these recipes will run or load in this project, or what they still need."""
    built_in = catalog.named(name for name in names if name in catalog.names())
    for result in project_tools.check(built_in, console):
        style = "" if result.status == OK else "yellow"
        console.row((f"  {result.subject}: ", "bold"), (result.text, style))
        if result.fix:
            console.row("    Run: ", (console.unbroken(result.fix), "cyan"))


def show_choices(console: Console, *, on: bool) -> None:
    """List the recipes that could be switched on, or off."""
    copied = console.copied_recipes()
    choices = project_catalog.for_listing(console)
    recipes = [one for one in choices if catalog.is_on(one, console.config, copied) != on]
    if not recipes:
        console.say(f"Every recipe is {'on' if on else 'off'}.")
        return
    console.say(f"{'Off' if on else 'On'} here:", "bold")
    console.table([(f"  {recipe.name}", "bold"), recipe.summary] for recipe in recipes)
    console.say(f"\nWhat one does: {console.command('help NAME')}")
    if on:
        console.say(f"What suits this project: {console.command('init')}")
        console.say(f"Switch one on: {console.command('enable NAME')}")
    else:
        console.say(f"Switch one off: {console.command('disable NAME')}")


def _switch_worktree_hook(path: str, console: Console, *, on: bool) -> None:
    settings_file = config_file.shown(hook_entries.user_file(), console)
    if on:
        if worktree_hook.register(path):
            console.say(f"Registered the worktree hooks in {settings_file}.")
    elif worktree_hook.unregister_if_unwanted():
        console.say(f"Took the worktree hooks out of {settings_file}.")
    elif worktree_hook.is_registered():
        console.say(
            f"The worktree hooks stay, for {', '.join(worktree_hook.still_wanted_by())}. "
            "Where the recipe is off, they put worktrees where the client would."
        )


def _report_effect(recipes: list[Recipe], console: Console, *, on: bool) -> None:
    """Say where the change does not take effect, or not yet."""
    for recipe in recipes:
        value, source = console.config.lookup(
            recipe.name, "enabled", config.ENABLED, recipe.user_only
        )
        if source and value != on:
            command, current = ("enable", "off") if on else ("disable", "on")
            fix = console.command(f"{command} {recipe.name} --{source.scope}")
            name = config_file.shown(source.path, console)
            console.say(f"{name} still has it {current} here. To change that: {fix}", "yellow")
    late = [recipe.name for recipe in recipes if _starts_with_session(recipe)]
    if on and late and console.in_session:
        console.say(f"{', '.join(late)}: fully in effect from the next session, or /clear.", "dim")


def _starts_with_session(recipe: Recipe) -> bool:
    """Whether it has work at SessionStart. The record of changes can also begin at a prompt."""
    at_start = [handler for event, _, handler in recipe.handlers if event == "SessionStart"]
    return any(handler is not keep_record for handler in at_start)
