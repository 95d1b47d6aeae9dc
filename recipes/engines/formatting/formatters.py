"""The formatters, one row each. Of two that one folder configures, the earlier row wins."""

from __future__ import annotations

import os
import re

from recipes.engines.toolchain import tool_config
from recipes.engines.toolchain.tool import Sign, Tool

# How a formatter answers for many files in one call.
DIFF, PRINT, IN_PLACE = "diff", "print", "in place"

SCRIPTS = (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts")
RUFF_SIGNS = (
    Sign("ruff.toml", ".ruff.toml"),
    Sign("pyproject.toml", holds=r"^\s*\[tool\.ruff[.\]]", note="`[tool.ruff]`"),
)
_PRE_COMMIT = ".pre-commit-config.yaml"
_OTHER_PYTHON_FORMATTERS = (
    Sign(".style.yapf"),
    Sign("pyproject.toml", "setup.cfg", holds=r"^\s*\[(tool\.)?(black|yapf|autopep8|pyink|blue)\]"),
    Sign(_PRE_COMMIT, holds=r"^[\s-]*id: *(black|yapf|autopep8|pyink|blue)\b"),
)


class Formatter(Tool):
    """`many` is the call for all files of a batch, `one` the call for a text on stdin.

    With PRINT, a small file stands after each real one, to tell where its text ends: `separator`
    has its suffix and its content. `range` has `{first}` and `{last}` (lines from 1), `{column}`
    (just past the last line), or `{start}` and `{end}` (UTF-16 offsets). `syntax` tells a fault in
    the code from one in the tool or its config.
    """

    mode = PRINT
    many: tuple[str, ...] = ()
    one: tuple[str, ...] = ()
    separator = ("", "")
    range: tuple[str, ...] = ()
    several_ranges = False
    syntax = r"(?!)"

    def ranges_for(self, path: str) -> bool:
        return bool(self.range)


class Ruff(Formatter):
    name, programs, install, tried = "ruff", ("ruff",), "pip ruff", "0.17.8"
    suffixes, signs = (".py", ".pyi"), RUFF_SIGNS
    mode, many = DIFF, ("format", "--no-cache", "--force-exclude", "--diff")
    one = ("format", "--no-cache", "--force-exclude", "--stdin-filename={file}", "-")
    range = ("--range={first}-{last}:{column}",)
    syntax = r"Failed to parse .*:\d+:\d+: "
    _formats = (
        Sign("ruff.toml", ".ruff.toml", holds=r"^\s*(\[format\]|format\.)"),
        Sign("pyproject.toml", holds=r"^\s*\[tool\.ruff\.format\]"),
        Sign(_PRE_COMMIT, holds=r"^[\s-]*id: *ruff-format\b"),
    )

    def sign_in(self, folder: str) -> str | None:
        """Many projects lint with ruff and format with something else."""
        rival = any(sign.found_in(folder) for sign in _OTHER_PYTHON_FORMATTERS)
        if rival and not any(sign.found_in(folder) for sign in self._formats):
            return None
        return super().sign_in(folder)


class Black(Formatter):
    name, programs, install, tried = "black", ("black",), "pip black", "26.12.0"
    suffixes = (".py", ".pyi")
    signs = (Sign("pyproject.toml", holds=r"^\s*\[tool\.black\]", note="`[tool.black]`"),)
    mode, many = DIFF, ("--quiet", "--config=pyproject.toml", "--diff", "--no-color")
    one = ("--quiet", "--config=pyproject.toml", "--stdin-filename={file}", "-")
    range, several_ranges = ("--line-ranges={first}-{last}",), True
    syntax = r"(?i)cannot parse|unindent does not match|EOF in multi-line"
    excludes = staticmethod(tool_config.black_excludes)


def _biome_formats(text: str) -> bool:
    """Unless the top-level formatter is off. One in `overrides` or a language does not count."""
    off = re.finditer(r'"formatter"\s*:\s*\{[^{}]*"enabled"\s*:\s*false', text)
    before = (re.sub(r'"[^"\n]*"', "", text[: found.start()]) for found in off)
    return not any(head.count("{") - head.count("}") == 1 for head in before)


class Biome(Formatter):
    name, programs, install, tried = "biome", ("biome",), "npm @biomejs/biome", "2.6.11"
    suffixes = (*SCRIPTS, ".json", ".jsonc", ".css", ".graphql", ".gql")
    signs = (
        Sign(
            *("biome.json", "biome.jsonc", ".biome.json", ".biome.jsonc"),
            holds=_biome_formats,
            note="the formatter on",
        ),
    )
    mode, many = IN_PLACE, ("format", "--write", "--colors=off", "--no-errors-on-unmatched")
    one = ("format", "--colors=off", "--stdin-file-path={file}")
    syntax = r"due to parsing errors"


class Prettier(Formatter):
    name, programs, install, tried = "prettier", ("prettier",), "npm prettier", "3.10.3"
    suffixes = (
        *(*SCRIPTS, ".json", ".jsonc", ".json5", ".css", ".scss", ".less", ".html", ".vue"),
        *(".svelte", ".astro", ".md", ".mdx", ".yaml", ".yml", ".graphql", ".gql"),
    )
    _code = ("js", "cjs", "mjs", "ts", "cts", "mts")
    signs = (
        Sign(".prettierrc"),
        Sign(*(f".prettierrc.{end}" for end in ("json", "json5", "yaml", "yml", "toml", *_code))),
        Sign(*(f"prettier.config.{end}" for end in _code)),
        Sign(
            "package.json",
            holds=lambda text: tool_config.has_json_key(text, "prettier"),
            note='a top-level `"prettier"`',
        ),
        Sign("package.yaml", holds=r"^prettier:", note="`prettier:`"),
    )
    many, separator = ("--ignore-unknown",), (".json", '"{}"')
    one = ("--ignore-unknown", "--stdin-filepath={file}")
    range = ("--range-start={start}", "--range-end={end}")
    syntax = r"SyntaxError: .*\(\d+:\d+\)"
    arguments = staticmethod(tool_config.prettier_ignore_files)

    def ranges_for(self, path: str) -> bool:
        return path.endswith((*SCRIPTS, ".json", ".graphql", ".gql"))


class Gofmt(Formatter):
    name, programs, tried = "gofmt", ("gofmt",), "1.26.3"
    install = "Go, from https://go.dev/dl"
    suffixes, needs_sign = (".go",), False
    separator = (".go", "package {}")
    syntax = r":\d+:\d+: "

    def excludes(self, path: str, folder: str, root: str) -> bool:
        """What `go fmt ./...` passes over."""
        parts = os.path.relpath(path, root).split(os.sep)
        return any(part == "testdata" or part[0] in "._" for part in parts)


class Rustfmt(Formatter):
    name, programs, tried = "rustfmt", ("rustfmt",), "1.9.0"
    install = "rustup component add rustfmt"
    suffixes, needs_sign = (".rs",), False
    signs = (Sign("rustfmt.toml", ".rustfmt.toml"),)
    many = ("--quiet", "--emit=stdout", "--config=skip_children=true")
    # A rustfmt that followed `mod` lines after all would fail on this, and so be found out.
    separator = (".rs", "mod {};")
    one = ("--emit=stdout",)
    syntax = r"--> .*:\d+:\d+"
    arguments = staticmethod(tool_config.rust_edition)


class ClangFormat(Formatter):
    name, programs, tried = "clang-format", ("clang-format",), "23.1.5"
    install = "pip clang-format"
    suffixes = (
        *(".c", ".h", ".cc", ".hh", ".cpp", ".hpp", ".cxx", ".hxx"),
        *(".cu", ".cuh", ".m", ".mm", ".ino"),
    )
    signs = (Sign(".clang-format", "_clang-format"),)
    many, separator = ("--style=file", "--fallback-style=none"), (".c", "// {}")
    one = (*many, "--assume-filename={file}")
    range, several_ranges = ("--lines={first}:{last}",), True


class Shfmt(Formatter):
    name, programs, install, tried = "shfmt", ("shfmt",), "system shfmt", "3.6.0"
    suffixes = (".sh", ".bash", ".bats")
    # Nearly every project has an .editorconfig, so it has to speak of the shell.
    signs = (
        Sign(
            ".editorconfig",
            holds=r"^\s*(shell_variant|binary_next_line|switch_case_indent|space_redirects"
            r"|keep_padding|function_next_line|simplify)\s*="
            r"|^\s*\[.*\b(sh|bash|bats|shell)\b.*\][^\[]*^\s*indent_s",
            note="a key of shfmt's, or an indent for shell files",
        ),
    )
    separator, one = (".sh", "# {}"), ("-filename={file}",)
    syntax = r":\d+:\d+: "
    excludes = staticmethod(tool_config.editorconfig_ignores)


class Terraform(Formatter):
    name, programs, tried = "terraform fmt", ("terraform", "tofu"), "1.11.4"
    install = "Terraform, from https://developer.hashicorp.com/terraform/install"
    suffixes, needs_sign = (".tf", ".tfvars"), False
    many, separator = ("fmt", "-no-color", "-write=false", "-list=false"), (".tf", "# {}")
    one = ("fmt", "-no-color", "-")
    syntax = r"on .* line \d+"


class Command(Formatter):
    """A command line from config. It gets the files as arguments, and rewrites them."""

    mode = IN_PLACE

    def __init__(self, command: str) -> None:
        self.command, self.name = command, f"`{command}`"


FORMATTERS: tuple[Formatter, ...] = (
    *(Ruff(), Black(), Biome(), Prettier()),
    *(Gofmt(), Rustfmt(), ClangFormat(), Shfmt(), Terraform()),
)
