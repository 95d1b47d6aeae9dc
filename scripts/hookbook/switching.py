"""What `enable` and `disable` share."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from typing import Any

from common import config, installation, jsonfile
from common.recipe import Recipe
from hookbook import catalog, hook_entries, installer, jsonedit, worktree_hook
from hookbook.console import CommandError, Console

_SCOPES = {
    "user": "in your own config, for every project (the default)",
    "project": "in .claude/hookbook.json, which the team shares",
    "local": "in .claude/hookbook.local.json, for you in this project",
}


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("names", nargs="+", metavar="NAME", help="recipes")
    scope = parser.add_mutually_exclusive_group()
    for name, where in _SCOPES.items():
        scope.add_argument(f"--{name}", dest="scope", action="store_const", const=name, help=where)


def switch(args: Namespace, console: Console, on: bool) -> int:
    names = catalog.check_names(args.names, catalog.names() + console.own_recipes())
    recipes = catalog.named(name for name in names if name in catalog.names())
    scope = args.scope or "user"
    path = _file_for(scope, recipes, console)
    config.check_shape(path, jsonfile.read(path))
    if worktree_hook.RECIPE in names:
        hook_entries.read_hooks(hook_entries.user_file())
        if on:
            worktree_hook.refuse_rivals(console.settings_folder)
    if on:
        installer.install_missing(
            (installation.recipe_file(recipe.name) for recipe in recipes), console
        )

    def change(document: dict[str, Any]) -> None:
        document.setdefault("version", config.VERSION)
        sections = document.setdefault("recipes", {})
        for name in names:
            section = sections.get(name)
            sections[name] = {**(section if isinstance(section, dict) else {}), "enabled": on}

    jsonedit.edit(path, change)
    console.say(f"{'Enabled' if on else 'Disabled'} {', '.join(names)} in {path}.")
    if worktree_hook.RECIPE in names:
        if on and worktree_hook.register(path):
            console.say(f"Registered the worktree hooks in {hook_entries.user_file()}.")
        elif not on and worktree_hook.unregister_if_unwanted():
            console.say(f"Took the worktree hooks out of {hook_entries.user_file()}.")
        elif not on and worktree_hook.is_registered():
            console.say(
                f"The worktree hooks stay, for {', '.join(worktree_hook.still_wanted_by())}. "
                "Where the recipe is off, they put worktrees where the client would."
            )
    _tell_what_follows(recipes, on, console)
    return 0


def _file_for(scope: str, recipes: list[Recipe], console: Console) -> str:
    if scope == "user":
        if not config.user_file():
            raise CommandError("neither HOME nor CLAUDE_CONFIG_DIR is set.")
        return config.user_file()
    for recipe in recipes:
        if recipe.user_only:
            raise CommandError(
                f"{recipe.name} counts only in your own config. Leave out --{scope}."
            )
    project = console.project
    root = project.root if project.trusted else project.session_root
    return config.project_file(root) if scope == "project" else config.local_file(root)


def _tell_what_follows(recipes: list[Recipe], on: bool, console: Console) -> None:
    now = console.read_config()
    for recipe in recipes:
        value, source = now.lookup(recipe.name, "enabled", config.ENABLED, recipe.user_only)
        if source and value != on:
            fix = console.command(f"{'enable' if on else 'disable'} {recipe.name} --{source.scope}")
            state = "on" if value else "off"
            console.say(f"{source.path} still has it {state} here. To change that: {fix}", "yellow")
    late = [recipe.name for recipe in recipes if "SessionStart" in recipe.events]
    if on and late and console.in_session:
        console.say(f"{', '.join(late)}: fully in effect from the next session, or /clear.", "dim")
    for problem in now.problems:
        console.say(problem, "red")
