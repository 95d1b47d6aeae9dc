"""The linters, one row each. All that a project configured for a file are run."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from common import repository, state
from recipes.engines.formatting.formatters import RUFF_SIGNS, SCRIPTS
from recipes.engines.linting import lint_output
from recipes.engines.linting.lint_output import Finding
from recipes.engines.toolchain import locate, tool_config
from recipes.engines.toolchain.tool import Sign, Tool


class Linter(Tool):
    """A fast linter looks at single files: `many` takes their names, and `one` a text on stdin.

    A `slow` one looks at the whole project, and waits for the end of the turn.
    """

    slow = False
    many: tuple[str, ...] = ()
    one: tuple[str, ...] = ()

    def findings(self, output: str) -> Iterator[Finding]:
        return lint_output.compiler_style(output)

    def calls(self, folder: str, files: list[str], earlier: bool) -> list[list[str]]:
        """The arguments of each call. With `earlier`, they run in a copy of the folder."""
        if self.slow:
            return [list(self.many)]
        return [[*self.many, *files]] if files else []


def _cache(folder: str, name: str, earlier: bool) -> str:
    """Outside the project. The copy has its own, or each run would spoil the other's."""
    store = state.cache_store(folder)
    state.make_private_dirs(store.path())
    os.utime(store.path())  # in use, so not to be pruned
    return store.path(name + ("-earlier" if earlier else ""))


class Ruff(Linter):
    name, programs, install, tried = "ruff", ("ruff",), "pip ruff", "0.17.8"
    suffixes, signs = (".py", ".pyi"), RUFF_SIGNS
    many = (
        *("check", "--no-fix", "--no-fix-only", "--no-cache"),
        *("--force-exclude", "--output-format=json"),
    )
    one = (*many, "--stdin-filename={file}", "-")
    findings = staticmethod(lint_output.ruff)


class Eslint(Linter):
    name, programs, install, tried = "eslint", ("eslint",), "npm eslint", "10.17.0"
    suffixes = (*SCRIPTS, ".vue", ".svelte", ".astro")
    signs = (
        Sign(*(f"eslint.config.{end}" for end in ("js", "mjs", "cjs", "ts", "mts", "cts"))),
        Sign(".eslintrc"),
        Sign(*(f".eslintrc.{end}" for end in ("js", "cjs", "json", "yaml", "yml"))),
        Sign(
            "package.json",
            holds=lambda text: tool_config.has_json_key(text, "eslintConfig"),
            note='`"eslintConfig"`',
        ),
    )
    # Without --cache, eslint deletes the cache file, so it is pointed away from the project's.
    many = ("--format=json", "--cache-location=.hookbook-has-no-eslintcache")
    one = (*many, "--stdin", "--stdin-filename={file}")
    findings = staticmethod(lint_output.eslint)


class Shellcheck(Linter):
    name, programs, tried = "shellcheck", ("shellcheck",), "0.11.0"
    install = "system shellcheck"
    suffixes, needs_sign = (".sh", ".bash", ".bats"), False
    signs = (Sign(".shellcheckrc", "shellcheckrc"),)
    many, one = ("--format=gcc",), ("--format=gcc", "-")
    findings = staticmethod(lint_output.shellcheck)


class Mypy(Linter):
    name, programs, install, tried = "mypy", ("mypy",), "pip mypy", "2.5.0"
    suffixes, slow = (".py", ".pyi"), True
    signs = (
        Sign("mypy.ini", ".mypy.ini"),
        Sign("pyproject.toml", holds=r"^\s*\[\[?tool\.mypy[.\]]", note="`[tool.mypy]`"),
        Sign("setup.cfg", holds=r"^\[mypy\]", note="`[mypy]`"),
    )
    many = ("--no-pretty", "--no-color-output", "--no-error-summary", "--show-error-codes")
    findings = staticmethod(lint_output.mypy)
    excludes = staticmethod(tool_config.mypy_excludes)

    def calls(self, folder: str, files: list[str], earlier: bool) -> list[list[str]]:
        """What its config names; if that is nothing, the changed files."""
        words = [*self.many, f"--cache-dir={_cache(folder, 'mypy', earlier)}"]
        if any(tool_config.mypy_setting(folder, key) for key in ("files", "packages", "modules")):
            return [words]
        files = [file for file in files if f"{file}i" not in files]  # a stub stands for its module
        return [[*words, *files]] if files else []


class Tsc(Linter):
    name, programs, install, tried = "tsc", ("tsc",), "npm typescript", "7.1.2"
    suffixes, slow = SCRIPTS, True
    signs = (Sign("tsconfig.json"),)
    many = ("--noEmit", "--pretty", "false", "--incremental")
    findings = staticmethod(lint_output.tsc)

    def calls(self, folder: str, files: list[str], earlier: bool) -> list[list[str]]:
        """A tsconfig.json that only refers to others, as Vite's does, checks nothing by itself."""
        text = tool_config.read(os.path.join(folder, "tsconfig.json"))
        hollow = re.search(r'"(files|include)"\s*:\s*\[\s*\]', text)
        listed = re.search(r'"references"\s*:\s*\[([^\]]*)', text) if hollow else None
        projects = re.findall(r'"path"\s*:\s*"([^"]+)"', listed[1]) if listed else ["."]
        return [
            [
                *(*self.many, "--project", os.path.join(os.curdir, project)),
                *("--tsBuildInfoFile", _cache(folder, f"tsc-{state.safe_name(project)}", earlier)),
            ]
            for project in projects
        ]


class GoVet(Linter):
    name, programs, tried = "go vet", ("go",), "1.26.3"
    install = "Go, from https://go.dev/dl"
    suffixes, slow, signs = (".go",), True, (Sign("go.mod"),)
    many = ("vet", "./...")


class Clippy(Linter):
    name, programs, tried = "clippy", ("cargo",), "0.1.95"
    install = "rustup component add clippy"
    suffixes, slow, signs = (".rs",), True, (Sign("Cargo.toml"),)
    many = (
        *("clippy", "--quiet", "--workspace", "--all-targets"),
        *("--color=never", "--message-format=short"),
    )

    def sign_in(self, folder: str) -> str | None:
        """A member of a workspace is checked from the workspace's top, where paths start."""
        workspace = Sign("Cargo.toml", holds=r"^\s*\[workspace[.\]]")
        above = locate.folders_up(folder, repository.find_root(folder) or folder)
        top = next((one for one in above if workspace.found_in(one)), folder)
        return super().sign_in(folder) if top == folder else None

    def calls(self, folder: str, files: list[str], earlier: bool) -> list[list[str]]:
        """In the project's own build folder, cargo would take the copy's results for its own."""
        target = os.path.join(folder, os.environ.get("CARGO_TARGET_DIR") or "target")
        apart = [f"--target-dir={os.path.join(target, 'hookbook-earlier')}"]
        return [[*self.many, *(apart if earlier else [])]]


class Command(Linter):
    """A command line from config that prints `file:line: message`. A fast one gets the files."""

    def __init__(self, command: str, slow: bool) -> None:
        self.command, self.name, self.slow = command, f"`{command}`", slow


LINTERS: tuple[Linter, ...] = (Ruff(), Eslint(), Shellcheck(), Mypy(), Tsc(), GoVet(), Clippy())
