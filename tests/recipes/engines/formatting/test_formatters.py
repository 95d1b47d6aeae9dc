"""Each row of the formatter table, against the real program."""

import os
import random

import pytest

from hookbook.checkup import configured_tools
from recipes.engines.formatting import format_edits
from recipes.engines.formatting.formatters import FORMATTERS
from recipes.engines.toolchain.edits import Edit, differs_only_in
from tests.support import made_up
from tests.support.toolchain import counted, edits, need, workshop

pytestmark = pytest.mark.once

OPTIONS = {"commands": {}, "skip": []}
RUFF, BLACK = {"ruff.toml": ""}, {"pyproject.toml": "[tool.black]\n"}
PRETTIER, BIOME = {".prettierrc": "{}"}, {"biome.json": "{}"}
SHFMT = {".editorconfig": "[*.sh]\nindent_style = space\nindent_size = 2\n"}
PYTHON = (".py", "", "x{} = [ 1,'é' ]\n", 'x{} = [1, "é"]\n', "def (\n")
SCRIPT = (".js", "", "let x{} = [ 1,'😀' ]\n", 'let x{} = [1, "😀"];\n', "let = (\n")
# program: config, suffix, header, a line as written, that line formatted, a syntax error
CASES = {
    "ruff": (RUFF, *PYTHON),
    "black": (BLACK, *PYTHON),
    "prettier": (PRETTIER, *SCRIPT),
    "biome": (BIOME, *SCRIPT),
    "gofmt": ({}, ".go", "package a\n\n", "var x{}=1\n", "var x{} = 1\n", "func (\n"),
    "rustfmt": ({}, ".rs", "", "async fn x{}( ){{}}\n", "async fn x{}() {{}}\n", "fn (\n"),
    "clang-format": ({".clang-format": "{}"}, ".c", "", "int  x{}=1;\n", "int x{} = 1;\n", None),
    "shfmt": (SHFMT, ".sh", "", "echo   {}\n", "echo {}\n", "if x\n"),
    "terraform": ({}, ".tf", "", "x{:03}=1\n", "x{:03} = 1\n", "a = {\n"),
}
WITH_RANGES = ("ruff", "black", "prettier", "clang-format")


def format_made(stage, made, seconds=120, **options):
    shop, work = workshop(stage, seconds), {}
    for edit in made:
        setup = format_edits.formatter_for(shop, edit.path, edit.after, {**OPTIONS, **options})
        if setup:
            work.setdefault(setup, []).append(edit)
    outcome = format_edits.format_edits(shop, work)
    outcome.notices = list(shop.notices.values())
    return outcome


def agent_writes(stage, files, **options):
    return format_made(stage, edits(stage, files), **options)


def test_every_row_has_a_case():
    assert {row.programs[0] for row in FORMATTERS} == set(CASES)


@pytest.mark.parametrize("program", CASES)
def test_one_call_formats_new_and_edited_files_and_touches_no_other(stage, monkeypatch, program):
    need(program, monkeypatch)
    config, suffix, head, messy, tidy, _ = CASES[program]
    calls = counted(stage, program)
    old, new, fine = (f"{name}{suffix}" for name in ("-o ld", "src/[né]w $(x)", "fine"))
    stage.commit({**config, old: head + tidy.format(1), f"other{suffix}": head + messy.format(1)})
    (stage.root / old).chmod(0o751)
    made = edits(
        stage,
        {
            old: head + tidy.format(1) + messy.format(2),
            new: head + messy.format(3),
            fine: head + tidy.format(4),
        },
    )
    untouched = os.stat(stage.root / fine).st_mtime_ns
    outcome = format_made(stage, made)
    assert (outcome.errors, outcome.notices, calls()) == ({}, [], 1)
    assert stage.read(old) == head + tidy.format(1) + tidy.format(2)
    assert stage.read(new) == head + tidy.format(3)
    assert os.stat(stage.root / fine).st_mtime_ns == untouched
    assert os.stat(stage.root / old).st_mode & 0o777 == 0o751
    assert len(stage.git("status", "--porcelain", "--ignored").splitlines()) == 3


@pytest.mark.parametrize("program", CASES)
def test_one_edit_to_200_legacy_lines_changes_one_line_at_most(stage, monkeypatch, program):
    need(program, monkeypatch)
    config, suffix, head, messy, tidy, _ = CASES[program]
    lines = [messy.format(number) for number in range(200)]
    stage.commit({**config, f"a{suffix}": head + "".join(lines)})
    lines[100] = messy.format(999)
    outcome = agent_writes(stage, {f"a{suffix}": head + "".join(lines)})
    if program in WITH_RANGES:
        lines[100] = tidy.format(999)
    assert stage.read(f"a{suffix}") == head + "".join(lines)
    assert len(outcome.notices) == (program not in WITH_RANGES)


@pytest.mark.parametrize("program", [name for name in CASES if CASES[name][-1]])
def test_a_syntax_error_is_reported_and_the_other_file_is_formatted(stage, monkeypatch, program):
    need(program, monkeypatch)
    config, suffix, head, messy, tidy, broken = CASES[program]
    stage.commit(config)
    files = {f"a{suffix}": head + broken, f"b{suffix}": head + messy.format(1)}
    outcome = agent_writes(stage, files)
    assert list(outcome.errors) == [str(stage.root / f"a{suffix}")] and not outcome.notices
    assert stage.read(f"a{suffix}") == head + broken
    assert stage.read(f"b{suffix}") == head + tidy.format(1)


@pytest.mark.parametrize("program", ["ruff", "black", "prettier", "clang-format"])
def test_a_bom_and_crlf_stay_and_change_nothing_else(stage, program):
    need(program)
    config, suffix, _, messy, tidy, _ = CASES[program]

    def saved(*lines):
        return "\ufeff" + "".join(line.format(n) for n, line in enumerate(lines)).replace(
            "\n", "\r\n"
        )

    stage.commit({**config, f"a{suffix}": saved(tidy), f"b{suffix}": saved(messy, messy)})
    agent_writes(stage, {f"a{suffix}": saved(tidy, messy), f"b{suffix}": saved(*[messy] * 3)})
    assert stage.read(f"a{suffix}") == saved(tidy, tidy)
    assert stage.read(f"b{suffix}") == saved(messy, messy, tidy)


@pytest.mark.parametrize(
    ("program", "config"),
    [
        ("ruff", {"pyproject.toml": '[tool.ruff]\nextend-exclude = ["gen"]\n'}),
        ("ruff", {"ruff.toml": '[format]\nexclude = ["gen/*.py"]\n'}),
        ("black", {"pyproject.toml": "[tool.black]\nexclude = '''\n/(\n  a # b\n| gen\n)/\n'''\n"}),
        ("black", {"pyproject.toml": '\ufeff[tool.black]\r\nextend-exclude = "^/gen/\\\\w"\r\n'}),
        ("prettier", {**PRETTIER, ".prettierignore": "gen\n"}),
        ("prettier", {"gen/.prettierrc": "{}", ".prettierignore": "gen\n"}),
        ("biome", {"biome.json": '{"files": {"includes": ["**", "!gen"]}}'}),
        ("clang-format", {".clang-format": "{}", ".clang-format-ignore": "gen/*\n"}),
        ("shfmt", {".editorconfig": SHFMT[".editorconfig"] + "[{gen,x}/**]\nignore = true\n"}),
    ],
)
def test_the_tools_excludes_hold(stage, program, config):
    need(program)
    _, suffix, head, messy, _, _ = CASES[program]
    stage.commit(config)
    outcome = agent_writes(stage, {f"gen/a{suffix}": head + messy.format(1)})
    assert (outcome.written, outcome.errors, outcome.notices) == ([], {}, [])


@pytest.mark.parametrize(
    ("files", "path", "expected"),
    [
        ({}, "a.py", None),
        ({"pyproject.toml": "[project]\n# [tool.ruff]\n"}, "a.py", None),
        ({"pyproject.toml": "[tool.ruff.lint]\n"}, "a.py", "ruff"),
        ({"pyproject.toml": "[tool.ruff]\n[tool.black]\n"}, "a.py", "black"),
        ({"pyproject.toml": "[tool.black]\n[tool.ruff.format]\n"}, "a.py", "ruff"),
        ({**RUFF, ".pre-commit-config.yaml": "  - id: black\n"}, "a.py", None),
        ({**BLACK, "api/ruff.toml": ""}, "api/src/a.py", "ruff"),
        ({**BLACK, "api/ruff.toml": ""}, "web/a.py", "black"),
        ({"../ruff.toml": ""}, "a.py", None),
        ({"package.json": '{"devDependencies": {"prettier": "3"}}'}, "a.js", None),
        ({"package.json": '\ufeff{"prettier": {}}'}, "a.js", "prettier"),
        ({**PRETTIER, **BIOME}, "a.js", "biome"),
        ({**PRETTIER, **BIOME}, "a.md", "prettier"),
        ({**PRETTIER, "biome.json": '{"formatter": {"enabled": false}}'}, "a.js", "prettier"),
        ({"biome.json": '{"css": {"formatter": {"enabled": false}}}'}, "a.js", "biome"),
        ({".editorconfig": "[*]\nindent_size = 2\n[*.sh]\nend_of_line = lf\n"}, "a.sh", None),
        (SHFMT, "bin/deploy", "shfmt"),
        ({}, "testdata/a.go", None),
    ],
)
def test_which_formatter_a_file_gets(stage, files, path, expected):
    edits(stage, files)
    file = str(stage.root / path)
    setup = format_edits.formatter_for(workshop(stage), file, b"#!/usr/bin/env bash\n", OPTIONS)
    assert (setup and setup.tool.name) == expected


def test_each_package_gets_its_own_config(stage):
    stage.commit({**RUFF, "api/ruff.toml": '[format]\nquote-style = "single"\n'})
    agent_writes(stage, {"a.py": "x='a'", "api/a.py": 'x="a"'})
    assert (stage.read("a.py"), stage.read("api/a.py")) == ('x = "a"\n', "x = 'a'\n")


def test_a_formatted_file_is_formatted_beyond_the_edited_line(stage):
    stage.commit({**RUFF, "a.py": "call(\n    one,\n    two,\n)\n"})
    agent_writes(stage, {"a.py": "call(\n    one,\n    two\n)\n"})
    assert stage.read("a.py") == "call(one, two)\n"


def test_a_long_legacy_statement_is_not_restyled_for_one_of_its_lines(stage):
    rows = [f"  '{number}':{number},\n" for number in range(200)]
    stage.commit({**RUFF, "a.py": "".join(["x = {\n", *rows, "}\n"])})
    outcome = agent_writes(stage, {"a.py": "".join(["x = {\n", *rows, "  'a':1\n}\n"])})
    assert not outcome.written and "was not formatted before" in outcome.notices[0]


@pytest.mark.parametrize("seed", range(8))
def test_random_edits_to_legacy_code_keep_every_other_line_and_the_meaning(stage, seed):
    import ast

    chance = random.Random(seed)
    shapes = ["v{}=[ 1,2 ]\n", "def f{}( a ):\n    return  a\n", "\n", "g( {},\n  2 )\n"]
    parts = [chance.choice(shapes).format(number) for number in range(40)]
    stage.commit({**RUFF, "a.py": "".join(parts)})
    for number in range(3):
        del parts[chance.randrange(len(parts))]
        parts.insert(chance.randrange(len(parts)), f"new{number}=( 1,2 )\n")
    agent_writes(stage, {"a.py": "".join(parts)})
    text = stage.read("a.py")
    assert ast.dump(ast.parse(text)) == ast.dump(ast.parse("".join(parts)))
    assert [line for line in text.split("\n") if line and "new" not in line] == [
        line for line in "".join(parts).split("\n") if line and "new" not in line
    ]
    assert "=( 1,2 )" not in text


@pytest.mark.parametrize(
    ("output", "inside"),
    [(b"a\nX\nY\nc\n", True), (b"a\nc\n", True), (b"a\nb\n c\n", False), (b"\na\nb\nc\n", False)],
)
def test_differs_only_in(output, inside):
    assert differs_only_in([(1, 2)], b"a\nb\nc\n", output) == inside


def test_a_rewrite_of_a_very_long_file_is_compared_quickly_and_rightly():
    before = [b"%d\n" % number for number in range(40_000)]
    after = [b"x" + line if number % 2 else line for number, line in enumerate(before)]
    assert Edit("a", lambda: b"".join(before), b"".join(after)).written == set(range(1, 40_000, 2))


def test_a_just_added_import_survives_even_a_command_that_fixes(stage):
    stage.commit({"ruff.toml": 'fix = true\nlint.select = ["F"]\n'})
    agent_writes(stage, {"a.py": "import os\nx=1\n"})
    assert stage.read("a.py") == "import os\n\nx = 1\n"
    fixer = {"*.py": "ruff check --no-cache --fix"}
    agent_writes(stage, {"b.py": "from os import (\n    path,\n)\n"}, commands=fixer)
    assert "path" in stage.read("b.py")


def test_what_a_config_file_prints_never_lands_in_the_code(stage):
    stage.commit({"prettier.config.mjs": "console.log('loading secrets'); export default {}\n"})
    outcome = agent_writes(stage, {"a.js": "let a=1\n"})
    assert stage.read("a.js") == "let a=1\n" and "printed more" in outcome.notices[0]


def test_a_file_that_is_not_utf8_keeps_its_bytes(stage):
    stage.commit(PRETTIER)
    source = 'let a="é"\n'.encode("latin-1")
    outcome = agent_writes(stage, {"a.js": source})
    assert (stage.root / "a.js").read_bytes() == source and not outcome.notices


def test_the_lines_that_a_syntax_error_quotes_are_masked(stage):
    stage.commit(PRETTIER)
    outcome = agent_writes(stage, {"a.js": f'let a = "{made_up.github_token()}" +;\n'})
    assert "[masked GitHub token]" in outcome.errors[str(stage.root / "a.js")]


def test_a_template_that_never_parsed_is_no_news(stage):
    stage.commit({**RUFF, "a.py": "{% if a %}\n"})
    outcome = agent_writes(stage, {"a.py": "{% if b %}\n"})
    assert (outcome.errors, outcome.notices) == ({}, [])


@pytest.mark.parametrize(
    ("config", "file"),
    [({"ruff.toml": "line-length = [\n"}, "a.py"), ({".prettierrc": "{ a: ["}, "a.js")],
)
def test_a_broken_config_goes_to_the_person_and_is_no_syntax_error(stage, config, file):
    stage.commit(config)
    outcome = agent_writes(stage, {file: "x=1\n"})
    assert not outcome.errors and not outcome.written and next(iter(config)) in outcome.notices[0]


def test_a_command_from_config_formats_new_files_and_spares_legacy_ones(stage):
    stage.commit({"old.txt": "a = 1\n", "legacy.txt": "a=1\n"})
    commands = {"*.txt": "ruff format --no-cache --extension txt:python"}
    files = {"new $(x).txt": "b=2\n", "old.txt": "a = 1\nb=2\n", "legacy.txt": "a=1\nb=2\n"}
    outcome = agent_writes(stage, files, commands=commands)
    assert [stage.read(name) for name in files] == ["b = 2\n", "a = 1\nb = 2\n", "a=1\nb=2\n"]
    assert len(outcome.notices) == 1


def test_a_formatter_that_is_cut_off_halfway_loses_nothing(stage):
    commands = {"*.txt": 'f() { printf wo > "$1"; sleep 30; }; f'}
    outcome = format_made(stage, edits(stage, {"a.txt": "work\n"}), 0.5, commands=commands)
    assert stage.read("a.txt") == "work\n" and "did not finish" in outcome.notices[0]


def test_a_save_made_while_the_formatter_ran_is_kept(stage):
    stage.commit(RUFF)
    made = edits(stage, {"a.py": "x=1\n"})
    stage.write("a.py", "x=1\nmine=2\n")
    assert not format_made(stage, made).written and stage.read("a.py") == "x=1\nmine=2\n"


def test_a_save_made_while_a_command_rewrote_in_place_is_kept(stage):
    stage.commit({"a.txt": "old  one\n"})
    formats_and_is_saved = """f() { printf 'old one\\nnew\\nmine\\n' > "$1"; }; f"""
    agent_writes(stage, {"a.txt": "old  one\nnew\n"}, commands={"*.txt": formats_and_is_saved})
    assert stage.read("a.txt").endswith("mine\n")


@pytest.mark.parametrize("commands", [{}, {"*.js": "biome format --write"}])
def test_a_namesake_of_a_broken_file_keeps_its_exclusion(stage, commands):
    need("biome")
    stage.commit({"biome.json": '{"files": {"includes": ["**", "!gen"]}}'})
    files = {"index.js": "let = (\n", "gen/index.js": "let a=1\n"}
    outcome = agent_writes(stage, files, commands=commands)
    assert str(stage.root / "index.js") in outcome.errors and not outcome.written


def test_rustfmt_leaves_child_modules_alone_and_takes_the_workspaces_edition(stage, monkeypatch):
    need("rustfmt", monkeypatch)
    stage.commit(
        {
            "Cargo.toml": '[workspace]\n[workspace.package]\nedition = "2021"\n',
            "a/Cargo.toml": "[package]\nedition.workspace = true\n",
            "a/src/child.rs": "fn  f(){}\n",
        }
    )
    agent_writes(stage, {"a/src/lib.rs": "mod child;\nmod unwritten;\nasync fn  g(){}\n"})
    assert stage.read("a/src/lib.rs") == "mod child;\nmod unwritten;\nasync fn g() {}\n"
    assert stage.read("a/src/child.rs") == "fn  f(){}\n"


def test_the_survey_names_each_formatter_and_how_to_get_a_missing_one(stage, monkeypatch):
    stage.commit(
        {**RUFF, "a.py": "", "web/.prettierrc": "", "web/pnpm-lock.yaml": "", "web/a.ts": ""}
    )
    counted(stage, "ruff")
    monkeypatch.setenv("PATH", os.path.dirname(need("git")))
    prettier, ruff = configured_tools.formatters(workshop(stage).config, OPTIONS)
    assert prettier == ("prettier", "web/.prettierrc", None, "pnpm add -D prettier")
    assert ruff.program == str(stage.root / "node_modules/.bin/ruff")
