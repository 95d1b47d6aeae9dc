import pytest

from common import installation
from common.events import EVENTS, WORKTREE_EVENTS
from hookbook.commands import new
from tests.support.command_line import (
    GUARD,
    ok,
)

pytestmark = pytest.mark.once


def test_a_new_recipe_works_and_leaves_the_hosts_checks_green(stage):
    strict = (
        '[tool.ruff]\nline-length = 60\nlint.select = ["E", "F", "I", "PTH", "PGH"]\n[tool.black]\n'
    )
    stage.write(".editorconfig", "[*]\nindent_style = tab\n")
    stage.write(".claude/settings.json", '{\n\t"model": "opus"\n}\n')
    stage.commit({"pyproject.toml": strict, "test_a.py": "def test_a() -> None:\n    assert 1\n"})
    ok(stage.cli("copy", GUARD))
    ok(stage.cli("new", "my-rule", "--event", "PreToolUse", "--tool", "Edit"))
    assert "tells you: Hello." in ok(stage.cli("try", "my-rule"))
    assert "says nothing" in ok(stage.cli("try", "my-rule", "--event", "PreToolUse"))
    for check in (
        "prettier --check .",
        "ruff check .",
        "ruff format --check .",
        "black --check .",
        "mypy --strict .",
        "pytest",
    ):
        stage.run(*check.split())
    assert "taken" in stage.cli("new", "my-rule", "--event", "Stop").stderr
    assert "deletes its file" in stage.cli("copy", "--remove", "my-rule").stderr
    ok(stage.cli("copy", "--remove", "--force", "my-rule", GUARD))
    assert not (stage.root / installation.COPY_DIR).exists()


def test_the_scaffold_of_every_event_is_typed(stage):
    for event in set(EVENTS) - set(WORKTREE_EVENTS):
        stage.write(f"on_{event}.py", new.source("mine", event, []))
    stage.env["MYPYPATH"] = installation.ROOT
    assert "no issues found in 33" in stage.run("mypy", "--strict", ".").text
