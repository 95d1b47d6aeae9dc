"""Look at this project, and switch on the recipes that suit it.

It looks for a formatter, a test command, env files and lockfiles. It only shows what it would
switch on, until you add --yes. A recipe that you have switched off stays off.

examples:
  hookbook init
  hookbook init --yes
  hookbook init --yes --project
"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from typing import Any

from hookbook import (
    catalog,
    config_file,
    installer,
    option_values,
    project_catalog,
    project_survey,
    switching,
    worktree_hook,
)
from hookbook.config_file import ConfigFile
from hookbook.console import CommandError, Console, StyledText
from hookbook.project_survey import ProjectFeature

_DEFAULT_SCOPE = "local"


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("-y", "--yes", action="store_true", help="switch them on")
    config_file.add_scopes(parser, default=_DEFAULT_SCOPE)


def run(args: Namespace, console: Console) -> int:
    if not console.project.trusted:
        raise CommandError(
            f"this session was not started in {console.project.root}, so nothing is run from it. "
            "Start a session there, or run the command in a terminal."
        )
    file = ConfigFile(args.scope or _DEFAULT_SCOPE, console)
    features = project_survey.survey(console)
    _show_found(features, console)
    wanted = _to_switch_on(features, console)
    failures = []
    if not wanted:
        console.say(f"Nothing to switch on. For the other recipes: {console.command('enable')}")
    elif args.yes:
        failures = _apply(wanted, file, console)
    else:
        _show_plan(wanted, file, console)
    file.report_problems()
    if failures:
        raise CommandError("\n".join(failures))
    return 0


def _show_found(features: list[ProjectFeature], console: Console) -> None:
    rows: list[list[StyledText]] = []
    for feature in features:
        found = "\n".join(feature.found) or ("none", "dim")
        rows.append([f"  {feature.subject}", found])
    console.say(f"Found in {console.project.name}:", "bold")
    console.table(rows)
    console.say()


def _to_switch_on(features: list[ProjectFeature], console: Console) -> list[ProjectFeature]:
    """The features whose recipe would be switched on. Says why the others' would not."""
    wanted = []
    for feature in filter(lambda feature: feature.usable, features):
        if reason := _reason_to_leave(feature.recipe, console):
            console.say(f"{feature.recipe} {reason}")
        else:
            wanted.append(feature)
    return wanted


def _reason_to_leave(name: str, console: Console) -> str:
    (recipe,) = catalog.named([name])
    enabled = option_values.in_force(recipe, console)["enabled"]
    if enabled.value:
        return "is on already."
    if enabled.layer:
        return f"stays off, as {config_file.shown(enabled.layer.path, console)} says."
    if name == worktree_hook.RECIPE:
        try:
            worktree_hook.refuse_rivals(console.settings_folder)
        except CommandError as error:
            return f"stays off: {error}"
    return ""


def _show_plan(wanted: list[ProjectFeature], file: ConfigFile, console: Console) -> None:
    console.say(f"To switch on, in {file.name}:", "bold")
    console.table([(f"  {feature.recipe}", "bold"), feature.effect] for feature in wanted)
    if packages := installer.missing(_recipe_file(feature, console) for feature in wanted):
        console.say(f"To install with pip, for Hookbook's own use: {', '.join(packages)}")
    flag = "" if file.scope == _DEFAULT_SCOPE else f" --{file.scope}"
    console.say(f"\nNothing is changed yet. To go ahead: {console.command(f'init --yes{flag}')}")


def _apply(wanted: list[ProjectFeature], file: ConfigFile, console: Console) -> list[str]:
    """Switch on each recipe whose packages can be had. Returns a sentence on each other one."""
    ready = []
    failures = []
    for feature in wanted:
        try:
            installer.install_missing([_recipe_file(feature, console)], console)
            ready.append(feature)
        except CommandError as error:
            failures.append(f"{feature.recipe} stays off: {error}")
    if ready:
        _switch_on(ready, file, console)
    return failures


def _recipe_file(feature: ProjectFeature, console: Console) -> str:
    return project_catalog.file_of(feature.recipe, console)


def _switch_on(wanted: list[ProjectFeature], file: ConfigFile, console: Console) -> None:
    options: dict[tuple[str, ...], Any] = {}
    for feature in wanted:
        for key, value in feature.options.items():
            options["recipes", feature.recipe, key] = value
    names = [feature.recipe for feature in wanted]
    switching.switch(names, file, console, on=True, options=options)
    console.say(f"To give your team these recipes: {console.command('share')}", "dim")
