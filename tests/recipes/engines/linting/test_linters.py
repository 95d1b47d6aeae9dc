"""Each row of the linter table, against the real program."""

import pytest

from hookbook.checkup import configured_tools
from recipes.engines.linting import earlier_tree, new_findings
from recipes.engines.linting.linters import LINTERS
from recipes.engines.toolchain.edits import Edit
from tests.support.toolchain import edits, need, workshop

pytestmark = pytest.mark.once

OPTIONS = {"commands": {}, "slow_commands": {}, "skip": []}
RUFF = {"ruff.toml": 'fix = true\nlint.select = ["F", "E501"]\n'}
ESLINT = {"eslint.config.mjs": 'export default [{ignores: ["gen"]}, {rules: {eqeqeq: "warn"}}]\n'}
TSC = {"tsconfig.json": '{"compilerOptions": {"composite": true, "types": [], "lib": ["es5"]}}'}
CARGO = {"Cargo.toml": '[workspace]\nmembers = ["a"]\nresolver = "2"\n'}
CARGO["a/Cargo.toml"] = '[package]\nname = "a"\nversion = "0.1.0"\nedition = "2021"\n'
CARGO[".gitignore"] = "target\nCargo.lock\n"
# program: config, file, header, a line with a finding, a word of that finding
CASES = {
    "ruff": (RUFF, "a b.py", "", "print(missing, {})\n", "F821"),
    "mypy": ({"mypy.ini": "[mypy]\npretty = True\n"}, "a.py", "", "x{}: str = 1\n", "assignment"),
    "eslint": (ESLINT, "src/[id].js", "", "if (a == {}) b();\n", "eqeqeq"),
    "tsc": (TSC, "src/(a).ts", "", "export const x{}: string = 1;\n", "TS2322"),
    "shellcheck": ({}, "run", "#!/bin/sh\n", "echo $1 {}\n", "SC2086"),
    "go": (
        {"go.mod": "module a\n"},
        "a.go",
        "package a\n",
        "func F{}(a int) {{ a = a }}\n",
        "self",
    ),
    "cargo": (CARGO, "a/src/lib.rs", "", "pub fn f{}() -> u8 {{ return 1; }}\n", "unneeded"),
}


def lint(stage, made, **options):
    shop, work = workshop(stage), {}
    for edit in made:
        for setup in new_findings.linters_for(shop, edit.path, edit.after, {**OPTIONS, **options}):
            work.setdefault(setup, []).append(edit)
    report = new_findings.introduced(shop, work, made)
    return new_findings.in_words(shop, report) + list(shop.notices.values())


def places(lines):
    return [line.partition(": ")[0] for line in lines]


def test_every_row_has_a_case():
    assert {row.programs[0] for row in LINTERS} == set(CASES)


@pytest.mark.parametrize("program", CASES)
def test_only_the_new_finding_is_reported_and_nothing_is_written(stage, monkeypatch, program):
    need(program, monkeypatch)
    config, file, head, line, word = CASES[program]
    stage.commit({**config, ".eslintcache": "[]", file: head + line.format(1) + line.format(2)})
    text = head + line.format(3) + line.format(1) + line.format(2)
    [finding] = lint(stage, edits(stage, {file: text}))
    assert finding.startswith(f"{file}:{head.count(chr(10)) + 1}: ") and word in finding
    assert stage.read(file) == text and len(stage.git("status", "--porcelain").splitlines()) == 1


def test_an_edit_to_a_line_does_not_make_its_old_finding_new(stage):
    stage.commit({**RUFF, "a.py": f"x = '{'a' * 90}'\ny = 1\nz = 2\n"})
    assert lint(stage, edits(stage, {"a.py": f"\nx = '{'a' * 95}'\ny = 1\nz = 2\n"})) == []


def test_mending_one_finding_does_not_pay_for_a_new_one(stage):
    stage.commit({**RUFF, "a.py": "print(a, 1)\ny = 1\nz = 2\n"})
    made = edits(stage, {"a.py": "print(1)\ny = 1\nz = 2\nprint(a, 2)\n"})
    assert places(lint(stage, made)) == ["a.py:4"]


def test_a_finding_that_a_deletion_causes_elsewhere_is_new(stage):
    stage.commit({**RUFF, "a.py": "import os\n\nprint(os)\n"})
    assert lint(stage, edits(stage, {"a.py": "print(os)\n"})) == [
        "a.py:1: Undefined name `os` [F821] (ruff)"
    ]


def test_mending_a_syntax_error_does_not_make_the_hidden_findings_new(stage):
    stage.commit({**RUFF, "a.py": "print(a)\nprint(\n"})
    assert places(lint(stage, edits(stage, {"a.py": "print(a)\nprint(b)\n"}))) == ["a.py:2"]


@pytest.mark.parametrize(
    ("config", "file", "text"),
    [
        ({"ruff.toml": 'exclude = ["gen"]\n'}, "gen/a.py", "print(a)\n"),
        ({"pyproject.toml": "[tool.mypy]\nexclude = [\n 'x', # y\n '^gen/']\n"}, "gen/a.py", "a\n"),
        ({"setup.cfg": "[mypy]\nexclude = (?x)(\n  ^x$\n  | ^gen/\n  )\n"}, "gen/a.py", "a\n"),
        (ESLINT, "gen/a.js", "if (a == 1) b();\n"),
        ({}, "a.py", "print(a)\n"),
    ],
)
def test_excluded_and_unconfigured_files_are_not_linted(stage, config, file, text):
    stage.commit(config)
    assert lint(stage, edits(stage, {file: text})) == []


def test_a_caller_that_an_edit_broke_is_reported_in_a_vite_style_project(stage):
    stage.commit(
        {
            "web/tsconfig.json": '{"files": [], "references": [{"path": "./tsconfig.app.json"}]}',
            "web/tsconfig.app.json": TSC["tsconfig.json"],
            "web/lib.ts": "export const f = (a: number) => a;\n",
            "web/gone.ts": "export const g = 1;\n",
            "web/app.ts": 'import {f} from "./lib";\nimport {g} from "./gone";\nf(g);\nf(1);\nz;\n',
        }
    )
    made = edits(stage, {"web/lib.ts": "export const f = (a: string) => a;\n", "web/gone.ts": None})
    assert places(lint(stage, made)) == ["web/app.ts:2", "web/app.ts:4"]


def test_a_moved_file_keeps_its_old_findings(stage):
    stage.commit({**TSC, "a.ts": "export const x: string = 1;\n"})
    gone, new = edits(stage, {"a.ts": None, "lib/b.ts": stage.read("a.ts")})
    assert lint(stage, [Edit(new.path, lambda: gone.before, new.after, gone.path)]) == []


def test_a_project_too_large_to_copy_is_judged_by_the_written_lines(stage, monkeypatch):
    monkeypatch.setattr(earlier_tree, "MAX_FILES", 0)
    stage.commit({**TSC, "a.ts": "old;\n"})
    assert places(lint(stage, edits(stage, {"a.ts": "old;\nfresh;\n"}))) == ["a.ts:2"]


def test_the_copy_never_writes_into_the_project(stage):
    stage.commit({"app/a.py": "1", ".hidden/b.py": "1", "lib/c.py": "1", "lib/d.py": "1"})
    made = edits(stage, {".hidden/b.py": "2", "lib/c.py": None, "app/new/e.py": "2"})
    edits(stage, {"app/target/CACHEDIR.TAG": "", "app/target/built.py": "3"})
    status = stage.git("diff")
    with earlier_tree.earlier_tree(str(stage.root), str(stage.root / "app"), made) as top:
        listed = stage.run("find", "-L", top, "-name", "*.py", "-exec", "cat", "{}", "+").text
    assert listed == "1111" and stage.git("diff") == status


@pytest.mark.parametrize("option", ["commands", "slow_commands"])
def test_a_command_from_config(stage, option):
    stage.commit({"a.txt": "TODO old\n"})
    command = "f() { ! grep -Hn TODO *.txt | sed 's/:TODO/: TODO/'; }; f"
    made = edits(stage, {"a.txt": "TODO new\nTODO old\n"})
    [finding] = lint(stage, made, **{option: {"*.txt": command}})
    assert finding.startswith("a.txt:1: TODO new")


def test_a_linter_that_fails_is_a_notice_and_not_a_pass(stage):
    stage.commit({"ruff.toml": "nonsense = 1\n"})
    [notice] = lint(stage, edits(stage, {"a.py": "x = 1\n"}))
    assert notice.startswith("ruff failed: ") and "nonsense" in notice


def test_the_survey_names_each_linter(stage):
    stage.commit({"pyproject.toml": "[tool.ruff]\n[tool.mypy]\n", "uv.lock": "", "src/a.py": ""})
    assert configured_tools.linters(workshop(stage).config, OPTIONS) == [
        ("mypy", "pyproject.toml", need("mypy"), "uv add --dev mypy"),
        ("ruff", "pyproject.toml", need("ruff"), "uv add --dev ruff"),
    ]
