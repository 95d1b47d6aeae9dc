"""Give your team Hookbook and your recipes, in two small files and no code.

It names the plugin and its source in .claude/settings.json, and switches the recipes on in
.claude/hookbook.json. Without names those are the recipes that you have switched on here. Your own
values for their options are not shared. The source is where your Hookbook came from, unless you
name a git URL or a GitHub OWNER/NAME. Add #TAG to pin it.

examples:
  hookbook share
  hookbook share tests-must-pass env-file
  hookbook share --source https://example.com/team/hookbook.git
"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from typing import Any

from common import jsonfile
from common.paths import real_path
from hookbook import (
    catalog,
    config_file,
    hook_entries,
    jsonedit,
    option_values,
    plugin_source,
    switching,
)
from hookbook.config_file import ConfigFile
from hookbook.console import CommandError, Console
from hookbook.plugin_source import MARKETPLACE, PLUGIN_ID, RemoteSource
from recipes.engines.client import settings

_MARKETPLACES = "extraKnownMarketplaces"
_PLUGINS = "enabledPlugins"


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("names", nargs="*", metavar="NAME", help="recipes")
    parser.add_argument("--source", metavar="URL", help="where the team installs Hookbook from")


def run(args: Namespace, console: Console) -> int:
    names = catalog.check_names(args.names, console.all_recipes()) or _switched_on(console)
    for name, own in console.folder_recipes().items():
        if name in names and own.scope == "user":
            path = config_file.shown(own.path, console)
            raise CommandError(f"only you have {name}. Move {path} to .claude/recipes/ first.")
    file = ConfigFile("project", console)
    settings_file = hook_entries.project_file(console.settings_folder)
    _check_settings(settings_file, console)
    source = _source(args.source, console)

    written = [settings_file]
    if names:
        switching.switch(names, file, console, on=True)
        written.append(file.path)
    jsonedit.edit(settings_file, lambda document: _add_plugin(document, source))
    console.say(f"{config_file.shown(settings_file, console)} names the plugin, from {source}")
    _show_unshared_options(names, console)
    _show_next_steps(written, source, console)
    file.report_problems()
    return 0


def _switched_on(console: Console) -> list[str]:
    """The recipes that are on here, but not by default. Some only a user can enable."""
    return [
        recipe.name
        for recipe in catalog.recipes()
        if not (recipe.default or recipe.user_only) and catalog.is_on(recipe, console.config)
    ]


def _check_settings(path: str, console: Console) -> None:
    if not console.project.trusted:
        raise CommandError(
            f"this session was not started in {console.project.root}. Start a session there, or "
            "run the command in a terminal."
        )
    if real_path(path) == real_path(hook_entries.user_file()):
        raise CommandError("this folder holds your own settings. Run the command in a project.")
    document = settings.read_document(path)
    for key in (_MARKETPLACES, _PLUGINS):
        if not isinstance(document.get(key, {}), dict):
            raise jsonfile.BadFile(f'{path}: "{key}" must be an object')


def _source(typed: str | None, console: Console) -> RemoteSource:
    if typed is not None:
        source = RemoteSource.parse(typed)
        fault = "--source takes a git URL or a GitHub OWNER/NAME, which a teammate can reach."
    else:
        source = (
            plugin_source.of_project(console.settings_folder) or plugin_source.of_installation()
        )
        fault = (
            "your Hookbook came from a folder, which a teammate cannot reach. Push it to a git "
            "host, and name that with --source."
        )
    if not source:
        raise CommandError(fault)
    return source


def _add_plugin(document: dict[str, Any], source: RemoteSource) -> None:
    marketplaces = document.setdefault(_MARKETPLACES, {})
    if not isinstance(marketplaces.get(MARKETPLACE), dict):
        marketplaces[MARKETPLACE] = {}
    entry = marketplaces[MARKETPLACE]
    if RemoteSource.from_settings(entry.get("source")) != source:
        entry["source"] = source.for_settings()
    document.setdefault(_PLUGINS, {})[PLUGIN_ID] = True


def _show_unshared_options(names: list[str], console: Console) -> None:
    unshared = []
    for recipe in catalog.named(name for name in names if name in catalog.names()):
        for key, current in option_values.in_force(recipe, console).items():
            is_own = current.layer and current.layer.scope != "project" and not current.is_default
            if is_own and key != "enabled" and not current.option.user_only:
                unshared.append(f"{recipe.name}.{key}")
    if unshared:
        how = console.command("config set RECIPE.OPTION VALUE --project")
        console.say(f"Only you have your {', '.join(unshared)}. To share a value: {how}", "yellow")


def _show_next_steps(written: list[str], source: RemoteSource, console: Console) -> None:
    console.say("\nWhere nobody is at the client, as in CI, run first:")
    console.line(f"  {plugin_source.add_command(source)}")
    console.line(f"  {plugin_source.INSTALL} --scope project")
    names = {path: config_file.shown(path, console) for path in written}
    console.say(
        f"\nCommit {' and '.join(names.values())}. The client installs nothing by itself, so each "
        "teammate trusts the folder and then runs, once:"
    )
    console.line((f"  /plugin install {PLUGIN_ID}", "cyan"))
    for path, name in names.items():
        if console.project.in_git and config_file.is_kept_from_git(path):
            console.say(f"git ignores {name}. Commit it with `git add --force`.", "yellow")
