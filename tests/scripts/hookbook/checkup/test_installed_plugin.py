import json
import shutil

import pytest

from tests.support.client import install_plugin
from tests.support.command_line import (
    GUARD,
    doctor_findings,
    the_problem,
)
from tests.support.sandbox import ROOT

pytestmark = pytest.mark.once


def plugin_source(stage):
    source = stage.folder / "a marketplace"
    for part in (".claude-plugin", "common", "recipes", "scripts"):
        shutil.copytree(ROOT / part, source / part)
    shutil.copy(ROOT / "hooks.json", source)
    return source


def test_it_finds_an_installed_plugin_that_has_gone_silent(stage, client_binary):
    source = plugin_source(stage)
    install_plugin(client_binary, stage.home, source)
    fine = doctor_findings(stage, "ok")
    assert str(source) in fine["plugin"]["text"] and GUARD in fine
    assert fine["client"]["text"].startswith("Claude Code 2.")

    (source / "scripts" / "dispatch.py").write_text("")
    problem = the_problem(stage)
    assert problem["subject"] == GUARD and "the hook says nothing" in problem["text"]

    (source / "scripts" / "run-hook").chmod(0o644)
    assert "not executable" in doctor_findings(stage, "problem")["plugin"]["text"]


def test_settings_that_silence_the_plugin(stage, client_binary):
    install_plugin(client_binary, stage.home)
    stage.write(".claude/settings.json", '{"disableAllHooks": true}')
    assert "settings.json has disableAllHooks" in the_problem(stage)["text"]
    off = {"disableAllHooks": False, "enabledPlugins": {"hookbook@hookbook": False}}
    stage.write(".claude/settings.local.json", json.dumps(off))
    assert the_problem(stage)["fix"] == "claude plugin enable hookbook@hookbook --scope local"
