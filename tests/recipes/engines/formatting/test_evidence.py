"""Which formatter a file gets, and on what evidence."""

import json

import pytest

from recipes.engines.formatting.evidence import FormatterChooser
from tests.support.toolchain import FORMAT_OPTIONS, count_calls, job_in, need, write_and_format

pytestmark = pytest.mark.once

LINT_ONLY = {"pyproject.toml": "[tool.ruff.lint]\nselect = ['F']\n"}
RUFF = {"ruff.toml": "[format]\n"}
BLACK = {"pyproject.toml": "[tool.black]\n"}
PRETTIER = {".prettierrc": "{}"}
BIOME = {"biome.json": '{"formatter": {}}'}
SHFMT = {".editorconfig": "[*.sh]\nindent_size = 2\n"}


def hook(name, settings="", top=""):
    config = f"{top}repos:\n- repo: x\n  hooks:\n  - id: {name}\n    {settings}\n"
    return {".pre-commit-config.yaml": config}


def script(command):
    return {"package.json": json.dumps({"scripts": {"format": command}})}


def modules(line, number=4, folder="."):
    """Some files that are long enough to show a style."""
    return {f"{folder}/m{n}.py": line * 60 for n in range(number)}


TIDY = modules('name = "a"\n')
UNTIDY = modules("name = 'a'\n")
SOURCES = {**PRETTIER, **script('prettier --write "src/**/*.{ts,js}" "!src/gen/**"')}


def choose(stage, path):
    content = b"#!/usr/bin/env bash\n"
    return FormatterChooser(job_in(stage), FORMAT_OPTIONS).choose(str(stage.root / path), content)


@pytest.mark.parametrize(
    ("files", "path", "expected"),
    [
        # A new project: its config decides.
        ({}, "a.py", None),
        ({"pyproject.toml": "[project]\n# [tool.ruff]\n"}, "a.py", None),
        (LINT_ONLY, "a.py", "ruff"),
        ({"pyproject.toml": "[tool.ruff]\n[tool.black]\n"}, "a.py", "black"),
        ({"pyproject.toml": "[tool.black]\n[tool.ruff.format]\n"}, "a.py", "ruff"),
        ({"pyproject.toml": "[tool.ruff]\n[tool.yapf]\n"}, "a.py", None),
        ({"ruff.toml": "lint.flake8-quotes.inline-quotes = 'single'"}, "a.py", None),
        ({**BLACK, "api/ruff.toml": "[format]"}, "api/src/a.py", "ruff"),
        ({**BLACK, "api/ruff.toml": "[format]"}, "web/a.py", "black"),
        ({**BLACK, "tests/ruff.toml": "[lint]"}, "tests/a.py", "black"),
        ({"../ruff.toml": "[format]"}, "a.py", None),
        ({"package.json": '{"devDependencies": {"prettier": "3"}}'}, "a.js", None),
        ({"package.json": '\ufeff{"prettier": {}}'}, "a.js", "prettier"),
        ({**PRETTIER, **BIOME}, "a.js", "biome"),
        ({**PRETTIER, **BIOME}, "a.css", "biome"),
        ({**PRETTIER, "biome.json": '{"linter": {}}'}, "a.js", "prettier"),
        ({**PRETTIER, "biome.json": '{"formatter": {"enabled": false}}'}, "a.js", "prettier"),
        ({"biome.json": '{"css": {"formatter": {"enabled": false}}}'}, "a.js", "biome"),
        ({".editorconfig": "[*]\nindent_size = 2\n[*.sh]\nend_of_line = lf\n"}, "a.sh", None),
        (SHFMT, "bin/deploy", "shfmt"),
        ({}, "testdata/a.go", None),
        # Hooks.
        ({**RUFF, **hook("black")}, "a.py", "black"),
        ({**UNTIDY, **hook("ruff-format")}, "a.py", "ruff"),
        ({**UNTIDY, **hook("ruff", "args: [--fix]")}, "a.py", None),
        (hook("x", "entry: uv run black"), "a.py", "black"),
        ({**RUFF, **hook("ruff-format", top="exclude: ^tests/fix\n")}, "tests/fix/a.py", None),
        ({**BLACK, **hook("black", "files: ^src/")}, "docs/conf.py", None),
        ({**PRETTIER, **hook("prettier", "types_or: [ts, css]")}, "a.css", "prettier"),
        ({**PRETTIER, **hook("prettier", "types_or: [ts, css]")}, "a.html", None),
        ({**PRETTIER, **hook("prettier", "exclude_types: [html]")}, "a.html", None),
        ({"package.json": '{"lint-staged": {"*.md": "prettier -w"}}'}, "docs/a.md", "prettier"),
        # Scripts.
        (SOURCES, "src/api/a.ts", "prettier"),
        (SOURCES, "src/gen/a.ts", None),
        (SOURCES, "docs/a.md", None),
        ({"Makefile": "D = lib\nf:\n\t@$(PY) -m black $(D)\n", "lib/b": ""}, "lib/a.py", "black"),
        ({"Makefile": "f:\n\tblack lib\n", "lib/b": ""}, "a.py", None),
        ({"tox.ini": "deps =\n  black\n  black >= 24\ncommands = pip install black"}, "a.py", None),
        ({"noxfile.py": 'session.run("ruff", "format", ".")'}, "a.py", "ruff"),
        ({".github/workflows/ci.yml": "  - run: uvx ruff format --check\n"}, "a.py", "ruff"),
        # Neighbours.
        ({**LINT_ONLY, **UNTIDY}, "a.py", None),
        ({**LINT_ONLY, **TIDY}, "a.py", "ruff"),
        ({**LINT_ONLY, **TIDY, **modules("a=[ 1,2 ]\n", 3, "old")}, "old/a.py", None),
        (TIDY, "a.py", "ruff"),
        ({"b.py": "b = 1\n"}, "a.py", None),
        ({**RUFF, **UNTIDY}, "a.py", None),
        ({**RUFF, **UNTIDY, **modules("a = 1\n" * 2, number=2, folder="new")}, "new/a.py", None),
        ({**RUFF, **modules("name = 'a'\n", number=1)}, "a.py", "ruff"),
        ({**SHFMT, "b.sh": "if a;then b;fi\n"}, "a.sh", None),
        ({**PRETTIER, **BIOME}, "a.md", "prettier"),
        ({**PRETTIER, "README.md": "Shop\n====\n\n* one\n"}, "a.md", None),
    ],
)
def test_which_formatter_a_file_gets(stage, files, path, expected):
    need("ruff")
    stage.commit(files)
    formatter = choose(stage, path).formatter
    assert (formatter and formatter.name) == expected


def test_the_arguments_of_a_hook_and_of_a_script_are_followed(stage):
    stage.commit({**hook("black", "args: [-S, -l, '12']"), **script("prettier --no-semi -w .")})
    write_and_format(stage, {"a.py": "a=['x', 'yyy']\n", "a.js": "a=1;\n"})
    assert stage.read("a.py") == "a = [\n    'x',\n    'yyy',\n]\n"
    assert stage.read("a.js") == "a = 1\n"


def test_a_tool_that_only_pre_commit_has_is_not_asked_for(stage, monkeypatch):
    stage.commit(hook("black"))
    monkeypatch.setenv("PATH", str(stage.folder))
    assert write_and_format(stage, {"a.py": "a=1\n"}).notices == []


def test_neighbours_are_compared_once_until_they_or_the_config_change(stage):
    calls = count_calls(stage, "ruff")
    stage.commit({**LINT_ONLY, **TIDY})
    stage.write("m0.py", "not_committed=[ 1 ]\n" * 60)
    assert choose(stage, "a.py").evidence == "4 of 4 neighbours conform to ruff"
    first = calls()
    assert choose(stage, "b.py").formatter and calls() == first
    stage.write("pyproject.toml", "[tool.ruff]\nline-length = 80\n")
    assert choose(stage, "a.py").formatter and calls() > first
    stage.commit(UNTIDY)
    assert not choose(stage, "a.py").formatter
