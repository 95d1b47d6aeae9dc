import json

import pytest

from tests.support.command_line import (
    GUARD,
    ok,
)

pytestmark = pytest.mark.once


def test_try_explains_a_given_payload(stage):
    payload = {
        "hook_event_name": "PreToolUse",
        "tool_name": "Bash",
        "tool_input": {"command": "rm -rf ~"},
    }
    assert "denies it" in ok(stage.cli("try", GUARD, "--payload", "-", stdin=json.dumps(payload)))
    assert "cut off" in stage.cli("try", GUARD, "--payload", "-", stdin="{").stderr
