"""The few facts that Hookbook reads from other tools' config files.

Python 3.9 has no TOML parser, so a value is read only where it is written the usual way: a key
under its `[table]` heading.
"""

from __future__ import annotations

import os
import re

from common import fastjson
from recipes.engines.toolchain import locate

_MAX_BYTES = 1_000_000
_TOML_STRING = r"""'''\n?(.*?)'''|'([^'\n]*)'|"{3}\n?(.*?)"{3}|"((?:[^"\\\n]|\\.)*)\""""
_TOML_ESCAPES = {"n": "\n", "t": "\t", '"': '"', "\\": "\\"}
_BLACK_DEFAULT_EXCLUDE = (
    r"/(\.direnv|\.eggs|\.git|\.hg|\.ipynb_checkpoints|\.mypy_cache|\.nox|\.pytest_cache"
    r"|\.ruff_cache|\.tox|\.svn|\.venv|\.vscode|__pypackages__|_build|buck-out|build|dist|venv)/"
)


def read(path: str) -> str:
    """The text of a config file; nothing if there is none."""
    if not os.path.isfile(path):
        return ""
    try:
        with open(path, encoding="utf-8-sig", errors="replace") as file:
            return file.read(_MAX_BYTES)
    except OSError:
        return ""


def has_json_key(text: str, key: str) -> bool:
    try:
        document = fastjson.loads(text.encode())
    except (ValueError, RecursionError):
        return False
    return isinstance(document, dict) and key in document


def table(text: str, name: str) -> str:
    """The lines under a heading of a TOML or INI file."""
    heading = rf"^[ \t]*\[ *{re.escape(name)} *\][^\n]*"
    following = r"^[ \t]*\[\[?[\w .\"'*,:-]+\]\]?[ \t]*(?:#|$)"
    found = re.search(rf"{heading}(.*?)(?={following}|\Z)", text, re.MULTILINE | re.DOTALL)
    return found[1] if found else ""


def strings(lines: str, key: str) -> list[str]:
    """The string, or the list of strings, that a key of a TOML table has."""
    value = rf"{_TOML_STRING}|\[(?:[\s,]|#[^\n]*\n|{_TOML_STRING})*"
    found = re.search(rf"^[ \t]*{key}[ \t]*=[ \t]*({value})", lines, re.MULTILINE | re.DOTALL)
    items = re.findall(rf"(#[^\n]*)|{_TOML_STRING}", found[1], re.DOTALL) if found else []
    return [
        long_literal + literal + re.sub(r"\\(\n\s*|.)", _unescape, long_basic + basic)
        for comment, long_literal, literal, long_basic, basic in items
        if not comment
    ]


def _unescape(escape: re.Match[str]) -> str:
    return "" if escape[1].isspace() else _TOML_ESCAPES.get(escape[1], escape[0])


def black_excludes(path: str, folder: str, root: str) -> bool:
    """black applies `exclude` and `extend-exclude` only to files that it finds by itself."""
    own = table(read(os.path.join(folder, "pyproject.toml")), "tool.black")
    patterns = strings(own, "exclude") or [_BLACK_DEFAULT_EXCLUDE]
    patterns += strings(own, "extend[-_]exclude") + strings(own, "force[-_]exclude")
    names = [f"/{name}" for name in _with_parents(path, folder)]
    included = strings(own, "include")
    if included and not _searches(included[0], names[-1]):
        return True
    return any(_searches(pattern, name) for pattern in filter(None, patterns) for name in names)


def mypy_excludes(path: str, folder: str, root: str) -> bool:
    """mypy, too, checks any file that is named, whatever `exclude` says."""
    patterns = filter(None, mypy_setting(folder, "exclude"))
    return any(_searches(one, name) for one in patterns for name in _with_parents(path, folder))


def mypy_setting(folder: str, key: str) -> list[str]:
    for name in ("mypy.ini", ".mypy.ini", "pyproject.toml", "setup.cfg"):
        toml = name.endswith(".toml")
        own = table(read(os.path.join(folder, name)), "tool.mypy" if toml else "mypy")
        if own and toml:
            return strings(own, key)
        if own:
            found = re.search(rf"^{key}[ \t]*[=:](.*(?:\n[ \t]+.*)*)", own, re.MULTILINE)
            return [found[1].strip()] if found else []
    return []


def editorconfig_ignores(path: str, folder: str, root: str) -> bool:
    """shfmt applies `ignore = true` to a named file only with a flag that it lacked until 3.8."""
    for above in locate.folders_up(os.path.dirname(path), root):
        preamble, *sections = re.split(
            r"(?m)^[ \t]*\[(.+)\][ \t]*$", read(os.path.join(above, ".editorconfig"))
        )
        names = [name.rstrip("/") for name in _with_parents(path, above)]
        for glob, body in reversed(list(zip(sections[::2], sections[1::2]))):
            setting = re.search(r"(?im)^\s*ignore\s*=\s*(\w+)", body)
            pattern = _glob(glob.lstrip("/") if "/" in glob else f"**/{glob}")
            if setting and any(_searches(rf"^{pattern}$", name) for name in names):
                return setting[1].lower() == "true"
        if re.search(r"(?im)^\s*root\s*=\s*true", preamble):
            break
    return False


def rust_edition(path: str, folder: str, root: str) -> tuple[str, ...]:
    """What `cargo fmt` would pass. Left to itself, rustfmt reads all code as Rust 2015."""
    above = locate.folders_up(os.path.dirname(path), root)
    manifests = [read(os.path.join(one, "Cargo.toml")) for one in above]
    package = next(filter(None, (table(text, "package") for text in manifests)), "")
    editions = strings(package, "edition")
    if re.search(r"(?m)^\s*edition(\.workspace|\s*=\s*\{)", package):
        inherited = next(filter(None, (table(text, "workspace.package") for text in manifests)), "")
        editions = strings(inherited, "edition")
    own = locate.nearest(("rustfmt.toml", ".rustfmt.toml"), above[0], root)
    if not package and not strings(read(own or ""), "edition"):
        editions = ["2021"]
    return (f"--edition={editions[0]}",) if editions else ()


def prettier_ignore_files(path: str, folder: str, root: str) -> tuple[str, ...]:
    """prettier reads only the one in its working folder. Version 2 takes the last one given."""
    above = reversed(locate.folders_up(os.path.dirname(path), root))
    files = (os.path.join(one, ".prettierignore") for one in above)
    return tuple(f"--ignore-path={file}" for file in files if os.path.isfile(file))


def _with_parents(path: str, folder: str) -> list[str]:
    """`a/`, `a/b/`, `a/b/c.py`: what a tool tests on its way down from the folder."""
    parts = os.path.relpath(path, folder).split(os.sep)
    return [*("/".join(parts[:depth]) + "/" for depth in range(1, len(parts))), "/".join(parts)]


def _searches(pattern: str, name: str) -> bool:
    try:
        return bool(re.search(pattern, name, re.VERBOSE if "\n" in pattern else 0))
    except re.error:  # the tool itself will say so
        return False


def _glob(glob: str) -> str:
    """A glob with `**` and `{a,b}` as a regular expression."""
    meaning = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}

    def translate(token: re.Match[str]) -> str:
        text = token[0]
        if len(text) > 1 and text[0] == "{":
            return f"(?:{'|'.join(map(_glob, text[1:-1].split(',')))})"
        if len(text) > 1 and text[0] == "[":
            return text.replace("[!", "[^", 1)
        return meaning.get(text) or re.escape(text)

    return re.sub(r"\*\*/?|\{[^{}]*\}|\[[^\]]+\]|.", translate, glob)
