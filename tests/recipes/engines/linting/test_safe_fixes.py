"""Which safe fixes are asked for, and which lines they may change."""

import pytest

from recipes.engines.linting.linters import LinterChooser
from recipes.engines.linting.safe_fixes import fixed_contents
from tests.support.toolchain import LINT_OPTIONS, job_in, make_edits

pytestmark = pytest.mark.once

RULES = 'lint.select = ["F", "I", "E711"]\n'
HOOK = "repos:\n- repo: x\n  hooks:\n  - id: ruff\n    args: [--fix]\n    exclude: ^old/\n"


def fixed(stage, name, text):
    [edit] = make_edits(stage, {name: text})
    fixers = LinterChooser(job_in(stage), LINT_OPTIONS).fixers(edit.path, edit.after)
    contents = fixed_contents({linter: [edit] for linter in fixers})
    return contents.get(edit.path, edit.after).decode()


@pytest.mark.parametrize(
    ("files", "name", "asked"),
    [
        ({}, "a.py", False),
        ({".pre-commit-config.yaml": HOOK}, "a.py", True),
        ({".pre-commit-config.yaml": HOOK}, "old/a.py", False),
        ({"Makefile": "lint:\n\truff check --fix .\n"}, "a.py", True),
        ({"Makefile": "lint:\n\truff check .\nfix:\n\truff check --fix .\n"}, "a.py", False),
    ],
)
def test_fixes_are_applied_only_where_the_project_asks(stage, files, name, asked):
    stage.commit({"ruff.toml": RULES, **files})
    assert (fixed(stage, name, "a = f'é'\n") == "a = 'é'\n") == asked


def test_unsafe_fixes_and_other_peoples_lines_are_left(stage):
    old = "import sys\nimport os\n\nprint(f'old', os, sys)\n"
    stage.commit({"ruff.toml": "fix = true\n" + RULES, "a.py": old})
    text = fixed(stage, "a.py", old + "print('😀', f'new', os == None)\n")
    assert text == old + "print('😀', 'new', os == None)\n"
    without_the_use = old.replace("print(f'old', os, sys)", "print(sys)")
    assert fixed(stage, "a.py", without_the_use) == without_the_use


def test_eslint_fixes_what_lint_staged_has_it_fix(stage):
    stage.commit(
        {
            "eslint.config.mjs": 'export default [{rules: {semi: "error"}}]\n',
            "package.json": '{"lint-staged": {"*.js": "eslint --fix"}}',
            "a.js": "old('😀')\r\n",
        }
    )
    assert fixed(stage, "a.js", "old('😀')\r\nf('😀')\r\n") == "old('😀')\r\nf('😀');\r\n"
