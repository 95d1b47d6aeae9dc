"""The project's own formatters, linters and test command, as the recipes that are on find them."""

from __future__ import annotations

from collections.abc import Iterator

from hookbook.checkup import configured_tools
from hookbook.checkup.finding import Finding, edit, note, ok, problem
from hookbook.console import Console
from hookbook.rehearsal import Part
from recipes.engines.test_gate import suites

_SURVEYS = {
    "format-on-edit": ("formatter", configured_tools.formatters),
    "lint-on-edit": ("linter", configured_tools.linters),
}


def check(parts: list[Part], console: Console) -> Iterator[Finding]:
    config = console.config
    if not config.project.trusted:
        yield note("project", f"{config.project.root} is not trusted, so its tools are not run.")
        return
    for recipe in (part.recipe for part in parts):
        options = config.options(recipe.name, recipe.options)
        if recipe.name in _SURVEYS:
            subject, find = _SURVEYS[recipe.name]
            yield from _programs(subject, find(config, options))
        elif recipe.name == "tests-must-pass":
            yield from _tests(options["command"], console)


def _programs(subject: str, found: list[configured_tools.Found]) -> Iterator[Finding]:
    if not found:
        yield note(subject, "this project configures none.")
    for tool in found:
        named = f"{tool.name} ({tool.configured_in})" if tool.configured_in else tool.name
        if tool.program:
            yield ok(subject, f"{named}: {tool.program}")
        else:  # a tool that needs no config may be one that the project does without
            report = problem if tool.configured_in else note
            yield report(subject, f"{named} is not installed.", tool.install)


def _tests(command: str, console: Console) -> Iterator[Finding]:
    for usable, text in suites.describe(console.project, command):
        if usable:
            yield ok("tests", text)
        else:
            yield problem("tests", f"{text}.", edit(console.config.layers[-1].path))
