import pytest

from tests.support.command_line import (
    doctor_findings,
)

pytestmark = pytest.mark.once


def test_the_projects_formatter_and_test_command(stage):
    stage.only("format-on-edit", "tests-must-pass")
    stage.commit({"app.py": "", "ruff.toml": "[format]\n", "Makefile": "test:\n\ttrue\n"})
    fine = doctor_findings(stage, "ok")
    assert fine["formatter"]["text"].startswith("ruff (ruff.toml): ")
    assert fine["tests"]["text"] == "`make test`"

    stage.env["PATH"] = "/usr/bin:/bin"
    (stage.root / "Makefile").unlink()
    problems = doctor_findings(stage, "problem")
    assert problems["formatter"]["fix"] == "pip install ruff"
    assert "no test runner" in problems["tests"]["text"]
