"""The formatters and linters that a project has configured, for `hookbook doctor`."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from common import git
from common.config import Config
from recipes.engines.formatting import format_edits
from recipes.engines.formatting.formatters import FORMATTERS
from recipes.engines.linting import new_findings
from recipes.engines.linting.linters import LINTERS
from recipes.engines.toolchain.edits import is_source
from recipes.engines.toolchain.tool import Setup, Workshop

MAX_FILES = 50_000


class Found(NamedTuple):
    """`configured_in` is relative to the top, and empty for a tool that needs no config.

    If `program` is None the tool is missing, and `install` gets it. A command line from
    Hookbook's config is its own program.
    """

    name: str
    configured_in: str
    program: str | None
    install: str


def formatters(config: Config, options: Mapping[str, Any]) -> list[Found]:
    """Those that would format a file of this project. `options` are format-on-edit's."""
    shop = Workshop(config)
    paths = _samples(shop, options["commands"])
    return _describe(format_edits.formatter_for(shop, path, b"", options) for path in paths)


def linters(config: Config, options: Mapping[str, Any]) -> list[Found]:
    """Those that would check a file of this project. `options` are lint-on-edit's."""
    shop = Workshop(config)
    paths = _samples(shop, {**options["commands"], **options["slow_commands"]})
    return _describe(
        one for path in paths for one in new_findings.linters_for(shop, path, b"", options)
    )


def _describe(setups: Iterable[Setup[Any] | None]) -> list[Found]:
    found = {
        Found(
            setup.tool.name,
            setup.sign and setup.shop.shown(setup.sign),
            setup.tool.command or setup.program,
            setup.install,
        )
        for setup in setups
        if setup
    }
    return sorted(found, key=lambda one: (one.name, one.configured_in, one.program or ""))


def _samples(shop: Workshop, commands: Mapping[str, str]) -> list[str]:
    """One file of each kind in each folder. Nothing, in a project that is not trusted."""
    suffixes = {suffix for row in (*FORMATTERS, *LINTERS) for suffix in row.suffixes}
    samples = {}
    for _, path in zip(range(MAX_FILES), _files(shop) if shop.project.trusted else ()):
        suffix, matching = os.path.splitext(path)[1], shop.matching(commands, path)
        if (suffix in suffixes or matching) and is_source(shop.shown(path)):
            samples[os.path.dirname(path), suffix, tuple(matching)] = path
    return list(samples.values())


def _files(shop: Workshop) -> Iterator[str]:
    try:
        listed = git.git(shop.root, "ls-files", "-zco", "--exclude-standard", trusted=True)
    except git.GitError:
        for folder, folders, names in os.walk(shop.root):
            folders[:] = [name for name in folders if name[0] != "." and is_source(f"{name}/")]
            yield from (os.path.join(folder, name) for name in names)
        return
    for name in os.fsdecode(listed).split("\0"):
        yield os.path.normpath(os.path.join(shop.root, name))
