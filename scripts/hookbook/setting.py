"""One setting that a person names, and changing it: `config set` and `config unset`."""

from __future__ import annotations

import shlex
from dataclasses import dataclass
from typing import Any

from common import config
from common.option import Option
from common.recipe import Recipe
from common.text import did_you_mean
from hookbook import (
    catalog,
    config_file,
    installer,
    option_values,
    project_catalog,
    switching,
    worktree_hook,
)
from hookbook.config_file import ConfigFile
from hookbook.console import CommandError, Console

_TRUSTED_ROOTS = "trusted_roots"


@dataclass
class Setting:
    """RECIPE.OPTION; RECIPE.OPTION.KEY for one `entry` of an object; or trusted_roots."""

    recipe: Recipe | None
    key: str
    option: Option
    entry: str = ""

    @classmethod
    def named(cls, name: str, console: Console) -> Setting:
        """Raises CommandError if there is no such setting."""
        if name == _TRUSTED_ROOTS:
            return cls(None, name, config.TRUSTED_ROOTS)
        recipe_name, _, rest = name.partition(".")
        (recipe,) = project_catalog.named([recipe_name], console)
        key, _, entry = rest.partition(".")
        key = key.replace("-", "_")
        options = {"enabled": config.ENABLED, **recipe.options}
        if not key:
            raise CommandError(f"name {recipe.name}.OPTION. It has: {', '.join(options)}.")
        if key not in options:
            hint = did_you_mean(key, list(options)) or f" It has: {', '.join(options)}."
            raise CommandError(f"{recipe.name} has no option {key}.{hint}")
        if entry and options[key].json_type != "object":
            raise CommandError(f"{recipe.name}.{key} has no keys. Leave out .{entry}")
        return cls(recipe, key, options[key], entry)

    @property
    def keys(self) -> tuple[str, ...]:
        """Where it is in a config file."""
        section = ("recipes", self.recipe.name) if self.recipe else ()
        return (*section, self.key, self.entry) if self.entry else (*section, self.key)

    def __str__(self) -> str:
        return ".".join(self.keys).removeprefix("recipes.")

    def checked_value(self, words: list[str]) -> Any:
        """The value that the words stand for. Raises CommandError unless the option takes it."""
        option = self.option
        if self.entry:
            value = option_values.parse(words, option.items)
            whole = {self.entry: value}
        else:
            value = whole = option_values.parse(words, type(option.default), option.items)
        if fault := option.fault(whole):
            name = str(self).removesuffix(f".{self.entry}")
            raise CommandError(f"{name} {fault}.")
        if option.known_keys:
            known = option.known_keys()
            for key in whole:
                if key not in known:
                    raise CommandError(f"{self.key} has no {key}.{did_you_mean(key, known)}")
        return value

    def in_force(self, console: Console) -> tuple[str, config.Layer | None]:
        """Its value here as text, without secrets; and the last file that sets it."""
        if not self.recipe:
            return option_values.as_text(console.config.trusted_roots), None
        current = option_values.in_force(self.recipe, console)[self.key]
        if not self.entry:
            return current.text, current.layer
        if self.entry not in current.value:
            return "not set", None
        layers = [layer for layer in console.config.layers if self._is_in(layer)]
        return option_values.as_text(current.value[self.entry]), layers[-1] if layers else None

    def _is_in(self, layer: config.Layer) -> bool:
        return _holds(layer.sections, self.keys[1:])


def set_value(name: str, words: list[str], file: ConfigFile, console: Console) -> None:
    """Check a value and write it. Whatever can fail comes before the config changes."""
    setting = Setting.named(name, console)
    recipe = setting.recipe
    value = setting.checked_value(words)
    if setting.option.user_only or (recipe and recipe.user_only):
        file.refuse_if_not_users(str(setting))
    if recipe and setting.key == "enabled":
        switching.switch([recipe.name], file, console, on=value)
        return
    if value:
        installer.install_missing([], console, also=setting.option.packages)

    before, _ = setting.in_force(console)
    file.set({setting.keys: value}, private=setting.option.secret)
    shown = option_values.as_text(option_values.masked(value, setting.key, setting.option))
    console.say(f"Set {setting} to {shown} in {file.name}.")
    after, source = setting.in_force(console)
    if after != before:
        console.say(f"It was {before}.", "dim")
    if source and source.path != file.path:
        other = config_file.shown(source.path, console)
        console.say(f"{other} sets it too, so here it is {after}.", "yellow")
    if recipe and not catalog.is_on(recipe, console.config, console.copied_recipes()):
        enable = console.command(f"enable {recipe.name}{config_file.scope_flag(file.scope)}")
        console.say(f"{recipe.name} is off. Switch it on: {enable}", "yellow")


def unset_value(name: str, file: ConfigFile, console: Console) -> None:
    """Remove a value from the file. That may be a mistyped one, which no recipe declares."""
    as_typed = ("recipes", *name.split(".", 2))
    try:
        setting = Setting.named(name, console)
    except CommandError:
        if "." not in name or not _holds(file.document, as_typed):
            raise
        file.unset(as_typed)
        console.say(f"Removed {name} from {file.name}.")
        return
    is_removed = file.unset(setting.keys)
    if is_removed:
        console.say(f"Removed {setting} from {file.name}.")
    else:
        console.say(f"{file.name} does not set {setting}.")
    value, source = setting.in_force(console)
    origin = f", from {config_file.shown(source.path, console)}" if source else ""
    console.say(f"Here it is {value}{origin}.")
    if source and not is_removed:
        unset_there = console.command(f"config unset {shlex.quote(name)} --{source.scope}")
        console.say(f"To remove that: {unset_there}")
    if setting.keys[1:] == (worktree_hook.RECIPE, "enabled"):
        worktree_hook.unregister_if_unwanted()


def _holds(parent: object, keys: tuple[str, ...]) -> bool:
    """Whether there is a value under these nested keys."""
    for key in keys:
        if not isinstance(parent, dict) or key not in parent:
            return False
        parent = parent[key]
    return True
