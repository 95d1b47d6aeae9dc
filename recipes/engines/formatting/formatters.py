"""The formatters, one row each, and which of them a file gets."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import Any

from recipes.engines.formatting import formatter_config
from recipes.engines.toolchain import tool_config
from recipes.engines.toolchain.project_tool import ProjectTool, find_nearest
from recipes.engines.toolchain.tool import (
    JAVASCRIPT_SUFFIXES,
    PYTHON_SUFFIXES,
    RUFF_MARKERS,
    SHELL_SUFFIXES,
    ConfigMarker,
    Tool,
)
from recipes.engines.toolchain.tool_job import ToolJob

# How a formatter answers for many files in one call.
DIFF = "diff"
PRINT = "print"
REWRITE = "rewrite"  # it can only rewrite files, so it is given copies

_PRE_COMMIT = ".pre-commit-config.yaml"


class Formatter(Tool):
    """A row of the formatter table."""

    mode = PRINT
    #: The arguments of the call for all files of a batch.
    batch_arguments: tuple[str, ...] = ()
    #: The arguments of the call for one text on stdin. `{file}` is the text's file.
    stdin_arguments: tuple[str, ...] = ()
    #: With PRINT, a small file follows each real one, to show where its text ends. This is that
    #: file's suffix and its content, in which `{}` stands for a random word.
    separator_suffix = ""
    separator_content = ""
    #: The arguments that limit a call to some lines. They may use `{first}` and `{last}` (lines
    #: from 1), `{column}` (just past the last line), and `{start}` and `{end}` (UTF-16 offsets).
    range_arguments: tuple[str, ...] = ()
    takes_several_ranges = False
    #: A pattern that tells a syntax error in the code from a fault in the tool or its config.
    syntax_error = r"(?!)"

    def supports_ranges(self, path: str) -> bool:
        """Whether it can format only some lines of this file."""
        return bool(self.range_arguments)


class RuffFormat(Formatter):
    name = "ruff"
    programs = ("ruff",)
    install = "pip ruff"
    tested_version = "0.17.8"
    suffixes = PYTHON_SUFFIXES
    markers = RUFF_MARKERS
    mode = DIFF
    batch_arguments = ("format", "--no-cache", "--force-exclude", "--diff")
    stdin_arguments = ("format", "--no-cache", "--force-exclude", "--stdin-filename={file}", "-")
    range_arguments = ("--range={first}-{last}:{column}",)
    syntax_error = r"Failed to parse .*:\d+:\d+: "

    _formats_with_ruff = (
        ConfigMarker("ruff.toml", ".ruff.toml", containing=r"^\s*(\[format\]|format\.)"),
        ConfigMarker("pyproject.toml", containing=r"^\s*\[tool\.ruff\.format\]"),
        ConfigMarker(_PRE_COMMIT, containing=r"^[\s-]*id: *ruff-format\b"),
    )
    _formats_with_another = (
        ConfigMarker(".style.yapf"),
        ConfigMarker(
            "pyproject.toml",
            "setup.cfg",
            containing=r"^\s*\[(tool\.)?(black|yapf|autopep8|pyink|blue)\]",
        ),
        ConfigMarker(_PRE_COMMIT, containing=r"^[\s-]*id: *(black|yapf|autopep8|pyink|blue)\b"),
    )

    def config_in(self, folder: str) -> str | None:
        """ruff's config, unless the project only lints with ruff and formats with another tool."""
        has_another = any(marker.find_in(folder) for marker in self._formats_with_another)
        if has_another and not any(marker.find_in(folder) for marker in self._formats_with_ruff):
            return None
        return super().config_in(folder)


class Black(Formatter):
    name = "black"
    programs = ("black",)
    install = "pip black"
    tested_version = "26.12.0"
    suffixes = PYTHON_SUFFIXES
    markers = (
        ConfigMarker("pyproject.toml", containing=r"^\s*\[tool\.black\]", note="`[tool.black]`"),
    )
    mode = DIFF
    batch_arguments = ("--quiet", "--config=pyproject.toml", "--diff", "--no-color")
    stdin_arguments = ("--quiet", "--config=pyproject.toml", "--stdin-filename={file}", "-")
    range_arguments = ("--line-ranges={first}-{last}",)
    takes_several_ranges = True
    syntax_error = r"(?i)cannot parse|unindent does not match|EOF in multi-line"
    excludes = staticmethod(formatter_config.black_excludes)


class Biome(Formatter):
    name = "biome"
    programs = ("biome",)
    install = "npm @biomejs/biome"
    tested_version = "2.6.11"
    suffixes = (*JAVASCRIPT_SUFFIXES, ".json", ".jsonc", ".css", ".graphql", ".gql")
    markers = (
        ConfigMarker(
            "biome.json",
            "biome.jsonc",
            ".biome.json",
            ".biome.jsonc",
            containing=formatter_config.biome_formatter_is_on,
            note="the formatter on",
        ),
    )
    mode = REWRITE  # on stdin it ignores its excludes and, before 2.0, turns `✔` into `√`
    batch_arguments = ("format", "--write", "--colors=off", "--no-errors-on-unmatched")
    syntax_error = r"due to parsing errors"


class Prettier(Formatter):
    _code_endings = ("js", "cjs", "mjs", "ts", "cts", "mts")
    _data_endings = ("json", "json5", "yaml", "yml", "toml")

    name = "prettier"
    programs = ("prettier",)
    install = "npm prettier"
    tested_version = "3.10.3"
    suffixes = (
        *JAVASCRIPT_SUFFIXES,
        *(".json", ".jsonc", ".json5", ".css", ".scss", ".less", ".html", ".vue", ".svelte"),
        *(".astro", ".md", ".mdx", ".yaml", ".yml", ".graphql", ".gql"),
    )
    markers = (
        ConfigMarker(".prettierrc"),
        ConfigMarker(*(f".prettierrc.{ending}" for ending in _data_endings + _code_endings)),
        ConfigMarker(*(f"prettier.config.{ending}" for ending in _code_endings)),
        ConfigMarker(
            "package.json",
            containing=lambda text: tool_config.has_json_key(text, "prettier"),
            note='a top-level `"prettier"`',
        ),
        ConfigMarker("package.yaml", containing=r"^prettier:", note="`prettier:`"),
    )
    batch_arguments = ("--ignore-unknown",)
    stdin_arguments = ("--ignore-unknown", "--stdin-filepath={file}")
    separator_suffix = ".json"
    separator_content = '"{}"'
    range_arguments = ("--range-start={start}", "--range-end={end}")
    syntax_error = r"SyntaxError: .*\(\d+:\d+\)"
    arguments = staticmethod(formatter_config.prettier_ignore_arguments)

    def supports_ranges(self, path: str) -> bool:
        return path.endswith((*JAVASCRIPT_SUFFIXES, ".json", ".graphql", ".gql"))


class Gofmt(Formatter):
    name = "gofmt"
    programs = ("gofmt",)
    install = "Go, from https://go.dev/dl"
    tested_version = "1.26.3"
    suffixes = (".go",)
    needs_config = False
    separator_suffix = ".go"
    separator_content = "package {}"
    syntax_error = r":\d+:\d+: "

    def excludes(self, path: str, folder: str, root: str) -> bool:
        """Whether `go fmt ./...` would skip the file."""
        parts = os.path.relpath(path, root).split(os.sep)
        return any(part == "testdata" or part.startswith((".", "_")) for part in parts)


class Rustfmt(Formatter):
    name = "rustfmt"
    programs = ("rustfmt",)
    install = "rustup component add rustfmt"
    tested_version = "1.9.0"
    suffixes = (".rs",)
    markers = (ConfigMarker("rustfmt.toml", ".rustfmt.toml"),)
    needs_config = False
    batch_arguments = ("--quiet", "--emit=stdout", "--config=skip_children=true")
    stdin_arguments = ("--emit=stdout",)
    separator_suffix = ".rs"
    # A rustfmt that followed `mod` lines after all would fail on this, and so be found out.
    separator_content = "mod {};"
    syntax_error = r"--> .*:\d+:\d+"
    arguments = staticmethod(formatter_config.rust_edition_arguments)


class ClangFormat(Formatter):
    name = "clang-format"
    programs = ("clang-format",)
    install = "pip clang-format"
    tested_version = "23.1.5"
    suffixes = (
        *(".c", ".h", ".cc", ".hh", ".cpp", ".hpp", ".cxx", ".hxx"),
        *(".cu", ".cuh", ".m", ".mm", ".ino"),
    )
    markers = (ConfigMarker(".clang-format", "_clang-format"),)
    batch_arguments = ("--style=file", "--fallback-style=none")
    stdin_arguments = (*batch_arguments, "--assume-filename={file}")
    separator_suffix = ".c"
    separator_content = "// {}"
    range_arguments = ("--lines={first}:{last}",)
    takes_several_ranges = True


class Shfmt(Formatter):
    name = "shfmt"
    programs = ("shfmt",)
    install = "system shfmt"
    tested_version = "3.6.0"
    suffixes = SHELL_SUFFIXES
    # Nearly every project has an .editorconfig, so it counts only if it speaks of the shell.
    markers = (
        ConfigMarker(
            ".editorconfig",
            containing=r"^\s*(shell_variant|binary_next_line|switch_case_indent|space_redirects"
            r"|keep_padding|function_next_line|simplify)\s*="
            r"|^\s*\[.*\b(sh|bash|bats|shell)\b.*\][^\[]*^\s*indent_s",
            note="a key of shfmt's, or an indent for shell files",
        ),
    )
    stdin_arguments = ("-filename={file}",)
    separator_suffix = ".sh"
    separator_content = "# {}"
    syntax_error = r":\d+:\d+: "
    excludes = staticmethod(formatter_config.editorconfig_ignores)


class Terraform(Formatter):
    name = "terraform fmt"
    programs = ("terraform", "tofu")
    install = "Terraform, from https://developer.hashicorp.com/terraform/install"
    tested_version = "1.11.4"
    suffixes = (".tf", ".tfvars")
    needs_config = False
    batch_arguments = ("fmt", "-no-color", "-write=false", "-list=false")
    stdin_arguments = ("fmt", "-no-color", "-")
    separator_suffix = ".tf"
    separator_content = "# {}"
    syntax_error = r"on .* line \d+"


class CustomFormatter(Formatter):
    """A command line from config. It gets the files as arguments, and rewrites them."""

    mode = REWRITE
    syntax_error = ""  # there is no telling, so any failure counts as one

    def __init__(self, command: str) -> None:
        self.command = command
        self.name = f"`{command}`"


# Of two that one folder configures, the earlier wins.
FORMATTERS: tuple[Formatter, ...] = (
    RuffFormat(),
    Black(),
    Biome(),
    Prettier(),
    Gofmt(),
    Rustfmt(),
    ClangFormat(),
    Shfmt(),
    Terraform(),
)


def formatter_for(
    job: ToolJob, path: str, content: bytes, options: Mapping[str, Any]
) -> ProjectTool[Formatter] | None:
    """The formatter for a file, if it has one. `options` are format-on-edit's.

    The last of the `commands` whose glob covers the file comes first. An empty one means none.
    """
    if not _is_utf8(content):  # prettier would write U+FFFD for each letter that it cannot read
        return None
    commands = job.commands_for(path, options["commands"])
    if commands:
        if not commands[-1].strip():
            return None
        return ProjectTool(job, CustomFormatter(commands[-1]), path)
    rows = [
        row for row in FORMATTERS if row.name not in options["skip"] and row.handles(path, content)
    ]
    formatter = find_nearest(job, rows, path)
    if formatter and formatter.excludes(path):
        return None
    return formatter


def _is_utf8(content: bytes) -> bool:
    try:
        content.decode()
    except UnicodeDecodeError:
        return False
    return True
