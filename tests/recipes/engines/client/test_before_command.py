"""The line in CLAUDE_ENV_FILE, in real shells."""

import os

import pytest

from common import state
from recipes.engines.client import before_command

SESSION = "it's a session"


@pytest.mark.parametrize("shell", ["sh", "bash"])
def test_the_function_runs_only_before_a_command_that_has_waited(stage, monkeypatch, shell):
    monkeypatch.setenv("CLAUDE_ENV_FILE", str(stage.env_file))
    mark = stage.folder / "called"
    script = state.session_store(SESSION).path("before-command.sh")
    before_command.connect(SESSION)

    def arm(*, at_once):
        """`shelve.open(file, flag, protocol)` stands in for ours: it makes files."""
        before_command.arm(SESSION, "shelve.open", [str(mark), "c"], at_once=at_once)

    def is_called():
        for file in stage.folder.glob("called*"):
            file.unlink()
        assert stage.run(shell, "-ec", stage.env_file.read_text() + "echo ran").text == "ran\n"
        return any(stage.folder.glob("called*"))

    assert not is_called()
    arm(at_once=False)
    os.utime(script, (2**32, 2**32))  # its deadline is far off
    assert not is_called()
    os.utime(script, (0, 0))
    assert is_called()
    arm(at_once=True)
    assert is_called()
    before_command.disarm(SESSION)
    assert not is_called()
