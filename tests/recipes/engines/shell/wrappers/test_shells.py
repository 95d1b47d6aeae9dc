"""Text that is handed to another shell."""

import pytest

from tests.recipes.engines.shell.reading import commands


@pytest.mark.parametrize("text", ["pwsh -c 'Get-Content a'", "cmd /c type a"])
def test_powershell_and_cmd_are_wrappers(text):
    outer, inner = commands(text)
    assert outer.wraps
    assert inner.argv == ["cat", "a"]
    assert inner.via is outer


def test_every_guard_sees_the_command_inside_powershell(stage):
    stage.write(".env", "MAIL_PASSWORD=made-up-for-this-test\n")
    answer = stage.propose("pwsh -c 'Get-Content .env'")
    assert answer.decision == "deny"
    assert "secrets.read" in answer.reason
