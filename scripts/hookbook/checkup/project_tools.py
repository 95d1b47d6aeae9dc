"""The project's own formatters, linters and test command, as the recipes that are on find them."""

from __future__ import annotations

from collections.abc import Iterator

from common.recipe import Recipe
from hookbook.checkup import configured_tools
from hookbook.checkup.check_result import CheckResult, edit, note, ok, problem
from hookbook.console import Console


def check(recipes: list[Recipe], console: Console) -> Iterator[CheckResult]:
    """Say which tools each of these recipes would run, and which of them are missing."""
    config = console.config
    if not config.project.trusted:
        yield note("project", f"{config.project.root} is not trusted, so its tools are not run.")
        return
    for recipe in recipes:
        options = config.options(recipe.name, recipe.options)
        if recipe.name == "format-on-edit":
            yield from _check_formatters(configured_tools.formatters(config, options))
        elif recipe.name == "lint-on-edit":
            yield from _check_tools("linter", configured_tools.linters(config, options))
        elif recipe.name == "tests-must-pass":
            yield from _check_tests(options["command"], console)


def _check_formatters(report: configured_tools.FormatterReport) -> Iterator[CheckResult]:
    yield from _check_tools("formatter", report.used)
    for reason in report.reasons_against:
        yield note("formatter", f"none for {reason}.")


def _check_tools(subject: str, tools: list[configured_tools.ToolStatus]) -> Iterator[CheckResult]:
    if not tools:
        yield note(subject, "this project is not seen to use any.")
    for tool in tools:
        label = tool.name
        if tool.configured_in:
            label += f" ({tool.configured_in})"
        if tool.program and tool.evidence:
            yield ok(subject, f"{label}: {tool.program}, for {tool.evidence}")
        elif tool.program:
            yield ok(subject, f"{label}: {tool.program}")
        elif tool.configured_in:
            yield problem(subject, f"{label} is not installed.", tool.install)
        else:  # a tool that needs no config may be one that the project does without
            yield note(subject, f"{label} is not installed.", tool.install)


def _check_tests(command: str, console: Console) -> Iterator[CheckResult]:
    for usable, text in configured_tools.suite_statuses(console.project, command):
        if usable:
            yield ok("tests", text)
        else:
            yield problem("tests", f"{text}.", edit(console.config.layers[-1].path))
