"""What Hookbook must read from a formatter's config, because the formatter would not apply it.

The patterns here keep the meaning that their own tool gives them.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterable

from recipes.engines.toolchain import locate
from recipes.engines.toolchain.tool_config import (
    matches_any,
    name_or_path_matches,
    path_and_parents,
    read,
    strings,
    table,
)

_BLACK_DEFAULT_EXCLUDE = (
    r"/(\.direnv|\.eggs|\.git|\.hg|\.ipynb_checkpoints|\.mypy_cache|\.nox|\.pytest_cache"
    r"|\.ruff_cache|\.tox|\.svn|\.venv|\.vscode|__pypackages__|_build|buck-out|build|dist|venv)/"
)
_DEFAULT_RUST_EDITION = "2021"


def black_excludes(path: str, folder: str, root: str) -> bool:
    """Whether black's config leaves a file out. black checks only the files that it finds."""
    settings = table(read(os.path.join(folder, "pyproject.toml")), "tool.black")
    names = [f"/{name}" for name in path_and_parents(path, folder)]
    included = strings(settings, "include")
    if included and not matches_any(included[0], names[-1:]):
        return True
    patterns = strings(settings, "exclude") or [_BLACK_DEFAULT_EXCLUDE]
    patterns += strings(settings, "extend[-_]exclude")
    patterns += strings(settings, "force[-_]exclude")
    return any(matches_any(pattern, names) for pattern in patterns if pattern)


def black_config_arguments(path: str, folder: str, root: str) -> tuple[str, ...]:
    """The config of the folder, if it has one. black would look above all files of a call."""
    if table(read(os.path.join(folder, "pyproject.toml")), "tool.black"):
        return ("--config=pyproject.toml",)
    return ()


def prettier_ignores(path: str, folder: str, root: str) -> bool:
    """Whether a .prettierignore lists the file. prettier would pass it off as formatted."""
    is_ignored = False
    for above in reversed(locate.folders_up(os.path.dirname(path), root)):
        names = path_and_parents(path, above)
        for line in map(str.strip, read(os.path.join(above, ".prettierignore")).splitlines()):
            is_rule = line and not line.startswith("#")
            if is_rule and name_or_path_matches(line.removeprefix("!"), *names):
                is_ignored = not line.startswith("!")
    return is_ignored


def biome_formatter_is_on(text: str) -> bool:
    """Whether biome.json leaves the top-level formatter on.

    One that is off in `overrides`, or for a language, does not count.
    """
    for switched_off in re.finditer(r'"formatter"\s*:\s*\{[^{}]*"enabled"\s*:\s*false', text):
        before = re.sub(r'"[^"\n]*"', "", text[: switched_off.start()])
        depth = before.count("{") - before.count("}")
        if depth == 1:
            return False
    return True


def prettier_ignore_arguments(path: str, folder: str, root: str) -> tuple[str, ...]:
    """An argument for each .prettierignore above a file, the nearest last.

    prettier reads only the one in its working folder, and version 2 takes the last one given.
    """
    folders = reversed(locate.folders_up(os.path.dirname(path), root))
    files = [os.path.join(above, ".prettierignore") for above in folders]
    return tuple(f"--ignore-path={file}" for file in files if os.path.isfile(file))


def rust_edition_arguments(path: str, folder: str, root: str) -> tuple[str, ...]:
    """The `--edition` that `cargo fmt` would pass. Without it, rustfmt reads all as Rust 2015."""
    folders = locate.folders_up(os.path.dirname(path), root)
    manifests = [read(os.path.join(above, "Cargo.toml")) for above in folders]
    package = _first_table(manifests, "package")
    editions = strings(package, "edition")
    if re.search(r"(?m)^\s*edition(\.workspace|\s*=\s*\{)", package):
        editions = strings(_first_table(manifests, "workspace.package"), "edition")
    if not package:
        own_config = locate.nearest(("rustfmt.toml", ".rustfmt.toml"), folders[0], root)
        if not strings(read(own_config or ""), "edition"):
            editions = [_DEFAULT_RUST_EDITION]
    if editions:
        return (f"--edition={editions[0]}",)
    return ()


def _first_table(texts: Iterable[str], name: str) -> str:
    for text in texts:
        if lines := table(text, name):
            return lines
    return ""


def editorconfig_ignores(path: str, folder: str, root: str) -> bool:
    """Whether an .editorconfig says `ignore = true` for a file.

    shfmt applies that to a named file only with a flag that it lacked until 3.8.
    """
    for above in locate.folders_up(os.path.dirname(path), root):
        text = read(os.path.join(above, ".editorconfig"))
        preamble, *parts = re.split(r"(?m)^[ \t]*\[(.+)\][ \t]*$", text)
        sections = list(zip(parts[::2], parts[1::2]))
        names = path_and_parents(path, above)
        for glob, body in reversed(sections):
            setting = re.search(r"(?im)^\s*ignore\s*=\s*(\w+)", body)
            if setting and name_or_path_matches(glob, *names):
                return setting[1].lower() == "true"
        if re.search(r"(?im)^\s*root\s*=\s*true", preamble):
            break
    return False
