import pytest

from tests.support.command_line import (
    doctor_findings,
    the_problem,
)

pytestmark = pytest.mark.once


def test_an_old_client(stage):
    client = stage.write("../bin/claude", "#!/bin/sh\necho '1.0.38 (Claude Code)'\n")
    client.chmod(0o755)
    stage.only().env["PATH"] = f"{client.parent}:{stage.env['PATH']}"
    assert the_problem(stage)["fix"] == "claude update"
    stage.env["AI_AGENT"] = "claude-code_2-1-300_harness"  # the one that is running counts
    assert doctor_findings(stage, "note")["client"]["text"].startswith(
        "Claude Code 2.1.300 may lack"
    )


def test_no_python(stage):
    stage.env["HOOKBOOK_PYTHON"] = "no-such-python"
    assert "no Python 3.9" in the_problem(stage)["text"]
