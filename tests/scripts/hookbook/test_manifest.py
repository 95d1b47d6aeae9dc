import pytest

from common import installation
from tests.support.command_line import GUARD, doctor_findings, enabled_recipes, ok

pytestmark = pytest.mark.once


def test_a_recipe_that_is_only_imported_does_not_count_as_copied(stage):
    ok(stage.cli("copy", "approve-commands"))
    copy = stage.root / installation.COPY_DIR
    assert {GUARD, "project-rules"} <= set(installation.recipe_names(str(copy)))
    assert "Copied into this project: approve-commands\n" in ok(stage.cli("list"))
    assert "project-rules" not in enabled_recipes(stage)
    assert stage.propose("rm -rf ~").decision == "deny"  # the plugin still answers for the guard
    fine = doctor_findings(stage, "ok")
    assert fine["copy"]["text"] == "approve-commands, up to date"
    assert "approve-commands" in fine

    ok(stage.cli("copy", GUARD))
    assert f"Copied into this project: approve-commands, {GUARD}\n" in ok(stage.cli("list"))
