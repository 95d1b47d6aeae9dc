"""Linting the earlier state, and what happens when that or the linter fails."""

import pytest

from recipes.engines.toolchain import scratch_tree
from recipes.engines.toolchain.file_edit import FileEdit
from tests.support.toolchain import make_edits, places, run_linters

pytestmark = pytest.mark.once

TSC = {"tsconfig.json": '{"compilerOptions": {"composite": true, "types": [], "lib": ["es5"]}}'}


def test_a_moved_file_keeps_its_old_findings(stage):
    stage.commit({**TSC, "a.ts": "export const x: string = 1;\n"})
    gone, new = make_edits(stage, {"a.ts": None, "lib/b.ts": stage.read("a.ts")})
    assert run_linters(stage, [FileEdit(new.path, lambda: gone.before, new.after, gone.path)]) == []


def test_a_project_too_large_to_copy_is_judged_by_the_written_lines(stage, monkeypatch):
    monkeypatch.setattr(scratch_tree, "MAX_FILES", 0)
    stage.commit({**TSC, "a.ts": "old;\n"})
    assert places(run_linters(stage, make_edits(stage, {"a.ts": "old;\nfresh;\n"}))) == ["a.ts:2"]


@pytest.mark.parametrize("option", ["commands", "slow_commands"])
def test_a_command_from_config(stage, option):
    stage.commit({"a.txt": "TODO old\n"})
    command = "f() { ! grep -Hn TODO *.txt | sed 's/:TODO/: TODO/'; }; f"
    edits = make_edits(stage, {"a.txt": "TODO new\nTODO old\n"})
    [finding] = run_linters(stage, edits, **{option: {"*.txt": command}})
    assert finding.startswith("a.txt:1: TODO new")


def test_a_linter_that_fails_is_a_notice_and_not_a_pass(stage):
    stage.commit({"ruff.toml": "nonsense = 1\n"})
    [notice] = run_linters(stage, make_edits(stage, {"a.py": "x = 1\n"}))
    assert notice.startswith("ruff failed: ") and "nonsense" in notice
