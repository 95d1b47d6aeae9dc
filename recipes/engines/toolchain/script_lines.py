"""Where a project writes down its tasks, and the shell text in each such file."""

from __future__ import annotations

import os
import re
import shlex
from typing import Any

from common import fastjson
from recipes.engines.toolchain import tool_config

_TASK_FILES = frozenset(
    {
        *("package.json", "pyproject.toml", "tox.ini", "noxfile.py", "Makefile", "GNUmakefile"),
        *("justfile", "Justfile", "Taskfile.yml", "Taskfile.yaml", "mise.toml", "lefthook.yml"),
        ".gitlab-ci.yml",
    }
)
_SHELL_SCRIPT_NAME = re.compile(r"(format|fmt|lint|check)(\.sh)?")
_SCRIPT_FOLDERS = ("scripts", "script", "bin")
_WORKFLOWS = os.path.join(".github", "workflows")
_LINT_STAGED_FILES = (".lintstagedrc", ".lintstagedrc.json")

_STRING = re.compile(r""""((?:[^"\\]|\\.)*)"|'([^']*)'""")
# A list's dash, make's `@`, and the key of `run: ...` or `commands = ...`.
_LINE_PREFIX = re.compile(r"^\s*[-@+]*\s*(?:[\w.-]+(?::|\s+=)\s+)?")
_MAKE_ASSIGNMENT = re.compile(r"(?m)^(\w+)\s*[:?]?=[ \t]*(.*)")
_MAKE_VARIABLE = re.compile(r"\$[({](\w+)[)}]")
# `${{ x }}`, `{{ x }}` and `{posargs}`, which the task runner fills in.
_SUBSTITUTION = re.compile(r"\$?\{\{.*?\}\}|(?<!\$)\{[\w\[][^{},]*\}")
_UNKNOWN = "${UNKNOWN}"


def task_files(folder: str) -> list[str]:
    """The files that may say which commands the project in this folder runs."""
    files = [os.path.join(folder, name) for name in _names_in(folder) if name in _TASK_FILES]
    for scripts in (os.path.join(folder, name) for name in _SCRIPT_FOLDERS):
        names = filter(_SHELL_SCRIPT_NAME.fullmatch, _names_in(scripts))
        files += [os.path.join(scripts, name) for name in names]
    workflows = os.path.join(folder, _WORKFLOWS)
    return files + [os.path.join(workflows, name) for name in _names_in(workflows)]


def shell_texts(path: str, text: str) -> list[str]:
    """The pieces of a task file that may be shell commands. Many will be none."""
    name = os.path.basename(path)
    if name == "package.json":
        return list(map(str, _json_object(text, "scripts").values()))
    if _SHELL_SCRIPT_NAME.fullmatch(name):
        return [text]
    lines = [line.partition(" #")[0] for line in text.replace("\\\n", " ").splitlines()]
    lines = [line for line in lines if not line.lstrip().startswith("#")]
    if name.endswith(".py"):  # session.run("black", ".")
        lines = [shlex.join(_strings(line)) for line in lines if ".run(" in line]
    elif name.endswith(".toml"):
        lines = _strings("\n".join(lines))
    elif name.lower().endswith("makefile"):
        lines = _recipes(lines)
    commands = [_SUBSTITUTION.sub(_UNKNOWN, _LINE_PREFIX.sub("", line)) for line in lines]
    if re.search(r"(?m)^\s*(working-directory|change_?dir|dir)\s*[:=]", text):
        return [f"cd {_UNKNOWN}; {command}" for command in commands]
    return commands


def lint_staged(folder: str) -> tuple[str, dict[str, list[str]]]:
    """The folder's lint-staged config, if it is JSON: the file, and the commands for each glob."""
    path = os.path.join(folder, "package.json")
    config = _json_object(tool_config.read(path), "lint-staged")
    for name in _LINT_STAGED_FILES:
        if text := tool_config.read(os.path.join(folder, name)):
            path = os.path.join(folder, name)
            config = _json_object(text)
    commands = {}
    for glob, lines in config.items():
        commands[glob] = list(map(str, lines)) if isinstance(lines, list) else [str(lines)]
    return path, commands


def _recipes(lines: list[str]) -> list[str]:
    """A makefile's commands, with the variables filled in that it sets plainly."""
    values = dict(_MAKE_ASSIGNMENT.findall("\n".join(lines)))
    recipes = []
    for line in lines:
        if line.startswith("\t"):
            filled = _MAKE_VARIABLE.sub(lambda variable: values.get(variable[1], _UNKNOWN), line)
            recipes.append(_MAKE_VARIABLE.sub(_UNKNOWN, filled).replace("$$", "$"))
    return recipes


def _strings(text: str) -> list[str]:
    found = []
    for line in text.splitlines():
        found += [double.replace('\\"', '"') or single for double, single in _STRING.findall(line)]
    return found


def _json_object(text: str, key: str = "") -> dict[str, Any]:
    """The JSON object in the text, or the one under its `key`. Empty if there is none."""
    try:
        document = fastjson.loads(text.encode())
    except (ValueError, RecursionError):
        return {}
    if key and isinstance(document, dict):
        document = document.get(key)
    return document if isinstance(document, dict) else {}


def _names_in(folder: str) -> list[str]:
    try:
        return sorted(os.listdir(folder))
    except OSError:
        return []
