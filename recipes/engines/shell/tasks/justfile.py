"""Parses a justfile into its recipes, variables, aliases, settings and modules."""

from __future__ import annotations

import os
import sys

from recipes.engines.shell.command import Command, Location, join_path
from recipes.engines.shell.tasks.just_expressions import TOKEN, JustScope, string_value
from recipes.engines.shell.tasks.step import UnreadableFile, file_exists, read_file

_MAX_FILES = 20
_SYSTEMS = {"linux": ("linux", "unix"), "darwin": ("macos", "unix"), "win32": ("windows",)}
_SYSTEM_ATTRIBUTES = ("linux", "unix", "macos", "windows", "openbsd")


class JustRecipe:
    """`header` holds the tokens after the name: parameters, a colon, and dependencies."""

    def __init__(self, header: list[str], attributes: list[str]) -> None:
        colon = header.index(":")
        self.parameters = header[:colon]
        self.dependencies = header[colon + 1 :]
        #: The tokens of the `[...]` lines before it.
        self.attributes = attributes
        self.body: list[tuple[str, Location]] = []


class Justfile:
    """A justfile with the files that it imports. Raises UnreadableFile."""

    def __init__(self, path: str, command: Command) -> None:
        self.folder = os.path.dirname(path)
        self.scope = JustScope(command, self.folder)
        self.recipes: dict[str, JustRecipe] = {}
        self.aliases: dict[str, str] = {}
        #: name -> the tokens of its value
        self.settings: dict[str, list[str]] = {}
        self.exported: list[str] = []
        #: name -> the paths at which its file may be
        self.modules: dict[str, list[str]] = {}
        #: What a call without arguments runs.
        self.default_recipe = ""
        self._path = path
        self._command = command
        self._files = 0
        self._read(path)

    def is_on(self, setting: str) -> bool:
        """Whether `set NAME` or `set NAME := true` is there."""
        return self.settings.get(setting) in ([], ["true"])

    def _read(self, path: str) -> None:
        self._files += 1
        if self._files > _MAX_FILES:
            raise UnreadableFile(f"it imports more than {_MAX_FILES} files")
        text = read_file(path, self._command) + "\n"
        attributes: list[str] = []
        recipe = None
        at = 0
        while at < len(text):
            self._command.script.seconds_left()  # raises when the time is up
            if text[at] in " \t\n":
                end = text.index("\n", at) + 1
                if recipe and text[at:end].strip():
                    location = Location(path, text.count("\n", 0, at) + 1)
                    recipe.body.append((text[at : end - 1], location))
                at = end
                continue
            tokens, at = _statement_at(text, at)
            if tokens[:1] == ["["]:
                attributes += tokens
            elif tokens:
                recipe = self._statement(tokens, attributes, path)
                attributes = []

    def _statement(self, tokens: list[str], attributes: list[str], path: str) -> JustRecipe | None:
        """Take in one statement. Returns the recipe that it starts, if it does."""
        first, *rest = tokens
        if ":" in tokens and ":=" not in tokens:
            return self._recipe(tokens, attributes, path)
        names = [token for token in rest if token != "?"]
        if not names:
            raise UnreadableFile(f"{path} has a line that is not understood")
        if rest[0] == ":=":
            self.scope.expressions[first] = rest[1:]
        elif first == "export":
            self.scope.expressions[rest[0]] = rest[2:]
            self.exported.append(rest[0])
        elif first == "alias":
            self.aliases[rest[0]] = "".join(rest[2:])
        elif first == "set":
            self.settings[rest[0]] = rest[2:]
        elif first == "import":
            imported = join_path(os.path.dirname(path), string_value(names[0]))
            if file_exists(imported, self._command):
                self._read(imported)
        elif first == "mod":
            self.modules[names[0]] = _module_paths(names, os.path.dirname(path))
        return None

    def _recipe(self, tokens: list[str], attributes: list[str], path: str) -> JustRecipe:
        if tokens[0] == "@":
            tokens = tokens[1:]
        name, *header = tokens
        if ":" not in header:
            raise UnreadableFile("a recipe has no name")
        recipe = JustRecipe(header, attributes)
        systems = set(attributes).intersection(_SYSTEM_ATTRIBUTES)
        if not systems or systems.intersection(_SYSTEMS.get(sys.platform, ("unix",))):
            self.recipes[name] = recipe
        if "default" in attributes or (path == self._path and not self.default_recipe):
            self.default_recipe = name
        return recipe


def _statement_at(text: str, start: int) -> tuple[list[str], int]:
    """The tokens up to the first line break outside brackets, and the position after it."""
    tokens: list[str] = []
    depth = 0
    for match in TOKEN.finditer(text, start):
        token = match.group()
        if token == "\n" and depth <= 0:
            return tokens, match.end()
        if token in ("(", "[", "{"):
            depth += 1
        elif token in (")", "]", "}"):
            depth -= 1
        if not token.startswith(("#", "\n", "\\\n")):
            tokens.append(token)
    return tokens, len(text)


def _module_paths(tokens: list[str], folder: str) -> list[str]:
    name = tokens[0]
    if len(tokens) > 1:
        name = string_value(tokens[1])
    places = ("", ".just", "/mod.just", "/justfile", "/Justfile", "/.justfile")
    return [join_path(folder, name + place) for place in places]
