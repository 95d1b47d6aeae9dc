"""Which findings count as new."""

import pytest

from tests.support.toolchain import make_edits, places, run_linters

pytestmark = pytest.mark.once

RUFF = {"ruff.toml": 'fix = true\nlint.select = ["F", "E501"]\n'}


def test_an_edit_to_a_line_does_not_make_its_old_finding_new(stage):
    stage.commit({**RUFF, "a.py": f"x = '{'a' * 90}'\ny = 1\nz = 2\n"})
    assert (
        run_linters(stage, make_edits(stage, {"a.py": f"\nx = '{'a' * 95}'\ny = 1\nz = 2\n"})) == []
    )


def test_fixing_one_finding_does_not_pay_for_a_new_one(stage):
    stage.commit({**RUFF, "a.py": "print(a, 1)\ny = 1\nz = 2\n"})
    edits = make_edits(stage, {"a.py": "print(1)\ny = 1\nz = 2\nprint(a, 2)\n"})
    assert places(run_linters(stage, edits)) == ["a.py:4"]


def test_a_finding_that_a_deletion_causes_elsewhere_is_new(stage):
    stage.commit({**RUFF, "a.py": "import os\n\nprint(os)\n"})
    assert run_linters(stage, make_edits(stage, {"a.py": "print(os)\n"})) == [
        "a.py:1: Undefined name `os` [F821] (ruff)"
    ]


def test_fixing_a_syntax_error_does_not_make_the_hidden_findings_new(stage):
    stage.commit({**RUFF, "a.py": "print(a)\nprint(\n"})
    assert places(run_linters(stage, make_edits(stage, {"a.py": "print(a)\nprint(b)\n"}))) == [
        "a.py:2"
    ]
