"""Each row of the linter table, against the real program."""

import pytest

from recipes.engines.linting.linters import LINTERS
from tests.support.toolchain import make_edits, need, places, run_linters

pytestmark = pytest.mark.once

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


def test_every_row_has_a_case():
    assert {row.programs[0] for row in LINTERS} == {*CASES, "vue-tsc"}


@pytest.mark.parametrize("program", CASES)
def test_only_the_new_finding_is_reported_and_nothing_is_written(stage, monkeypatch, program):
    need(program, monkeypatch)
    config, file, head, line, word = CASES[program]
    stage.commit({**config, ".eslintcache": "[]", file: head + line.format(1) + line.format(2)})
    text = head + line.format(3) + line.format(1) + line.format(2)
    [finding] = run_linters(stage, make_edits(stage, {file: text}))
    line_number = len(head.splitlines()) + 1
    assert finding.startswith(f"{file}:{line_number}: ") and word in finding
    assert stage.read(file) == text and len(stage.git("status", "--porcelain").splitlines()) == 1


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
    assert run_linters(stage, make_edits(stage, {file: text})) == []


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
    edits = make_edits(
        stage, {"web/lib.ts": "export const f = (a: string) => a;\n", "web/gone.ts": None}
    )
    assert places(run_linters(stage, edits)) == ["web/app.ts:2", "web/app.ts:4"]


def test_a_vue_project_is_checked_by_vue_tsc_on_the_project_that_its_script_names(stage):
    script = '{"scripts": {"check": "vue-tsc --noEmit -p tsconfig.app.json"}}'
    stage.commit({**TSC, "tsconfig.app.json": "{}", "package.json": script})
    # The real one needs an older TypeScript than the tests have.
    stand_in = '#!/bin/sh\necho "About.vue(1,1): error TS2322: $*"\nexit 2\n'
    stage.write("node_modules/.bin/vue-tsc", stand_in).chmod(0o755)
    files = {"About.vue": "<template></template>\n", "router.ts": 'import "./About.vue";\n'}
    [finding] = run_linters(stage, make_edits(stage, files))
    assert "--project ./tsconfig.app.json" in finding and finding.endswith("(vue-tsc)")


def test_projects_that_refer_to_each_other_are_built_but_not_in_the_project(stage):
    options = '"compilerOptions": {"composite": true, "types": [], "lib": ["es5"], "outDir": ".o"}'
    stage.commit(
        {
            "tsconfig.json": '{"files": [], "references": [{"path": "lib"}, {"path": "app"}]}',
            "lib/tsconfig.json": f"{{{options}}}",
            "lib/a.ts": "export const f = (a: number) => a;\n",
            "app/tsconfig.json": f'{{{options}, "references": [{{"path": "../lib"}}]}}',
            "app/b.ts": 'import {f} from "../lib/a";\nf(1);\nold;\n',
            "lib/.o/keep": "",
        }
    )
    edits = make_edits(stage, {"lib/a.ts": "export const f = (a: string) => a;\n"})
    assert places(run_linters(stage, edits)) == ["app/b.ts:2"]
    assert stage.git("status", "--porcelain") == " M lib/a.ts"
