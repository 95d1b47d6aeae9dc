import json
import shlex
import shutil

import pytest

from common import installation
from tests.support import own_recipes
from tests.support.client import install_plugin
from tests.support.sandbox import ROOT

pytestmark = pytest.mark.once

GUARD = "block-dangerous-commands"


@pytest.fixture
def stage(stage):
    return stage.only(GUARD)


def report(stage, status):
    done = stage.cli("doctor", "--json")
    findings = json.loads(done.stdout)
    problems = [finding for finding in findings if finding["status"] == "problem"]
    assert done.returncode == bool(problems)
    assert all(finding["fix"] for finding in problems)
    return {finding["subject"]: finding for finding in findings if finding["status"] == status}


def the_problem(stage):
    (problem,) = report(stage, "problem").values()
    return problem


def mend(stage, problem):
    """Run the command that the doctor gave."""
    _, program, *words = shlex.split(problem["fix"])
    assert stage.cli(*words, program=program).returncode == 0
    assert report(stage, "problem") == {}


def plugin_source(stage):
    source = stage.folder / "a marketplace"
    for part in (".claude-plugin", "common", "recipes", "scripts"):
        shutil.copytree(ROOT / part, source / part)
    shutil.copy(ROOT / "hooks.json", source)
    return source


def test_with_nothing_wrong_it_says_so_and_changes_nothing(stage):
    done = stage.cli("doctor")
    assert done.returncode == 0 and done.stdout.endswith("No problem found.\n")
    assert "not installed. No recipe runs here" in done.stdout and "\x1b" not in done.stdout
    assert "answered 4 events as it should" in done.stdout
    assert stage.git("status", "--porcelain", "--ignored") == ""
    assert "No problem found" in stage.slash("doctor")


def test_it_finds_an_installed_plugin_that_has_gone_silent(stage, client_binary):
    source = plugin_source(stage)
    install_plugin(client_binary, stage.home, source)
    fine = report(stage, "ok")
    assert str(source) in fine["plugin"]["text"] and GUARD in fine
    assert fine["client"]["text"].startswith("Claude Code 2.")

    (source / "scripts" / "dispatch.py").write_text("")
    problem = the_problem(stage)
    assert problem["subject"] == GUARD and "the hook says nothing" in problem["text"]

    (source / "scripts" / "run-hook").chmod(0o644)
    assert "not executable" in report(stage, "problem")["plugin"]["text"]


def test_settings_that_silence_the_plugin(stage, client_binary):
    install_plugin(client_binary, stage.home)
    stage.write(".claude/settings.json", '{"disableAllHooks": true}')
    assert "settings.json has disableAllHooks" in the_problem(stage)["text"]
    off = {"disableAllHooks": False, "enabledPlugins": {"hookbook@hookbook": False}}
    stage.write(".claude/settings.local.json", json.dumps(off))
    assert the_problem(stage)["fix"] == "claude plugin enable hookbook@hookbook --scope local"


def test_an_old_client(stage):
    client = stage.write("../bin/claude", "#!/bin/sh\necho '1.0.38 (Claude Code)'\n")
    client.chmod(0o755)
    stage.only().env["PATH"] = f"{client.parent}:{stage.env['PATH']}"
    assert the_problem(stage)["fix"] == "claude update"
    stage.env["AI_AGENT"] = "claude-code_2-1-300_harness"  # the one that is running counts
    assert report(stage, "note")["client"]["text"].startswith("Claude Code 2.1.300 may lack")


def test_no_python(stage):
    stage.env["HOOKBOOK_PYTHON"] = "no-such-python"
    assert "no Python 3.9" in the_problem(stage)["text"]


@pytest.mark.parametrize(
    "file, content, cause",
    [
        ("hookbook.json", '{\n"recipes": {},\n}', "line 2: JSON allows no trailing comma"),
        ("hookbook.local.json", '{"recipes": {"block-dangerous": {}}}', f"Did you mean {GUARD}"),
        ("settings.json", '{"hooks": []}', '"hooks" must give each event a list'),
    ],
)
def test_a_broken_file_is_named(stage, file, content, cause):
    path = stage.only().write(f".claude/{file}", content)
    problem = the_problem(stage)
    assert cause in problem["text"] and problem["fix"].endswith(f" {path}")


@pytest.mark.parametrize(
    "command, dangles",
    [
        ('python3 "$CLAUDE_PROJECT_DIR"/.claude/gone.py', True),
        ("${CLAUDE_PROJECT_DIR}/.claude/gone.sh --flag", True),
        ("sh ~/gone.sh", True),
        ('python3 "$CLAUDE_PROJECT_DIR/here.py"', False),
        ("test -f ~/gone.sh && sh ~/gone.sh", False),
        ("$UNKNOWN/gone.sh", False),
    ],
)
def test_a_hook_whose_script_is_gone(stage, command, dangles):
    stage.only().write("here.py", "")
    hooks = {"Stop": [{"hooks": [{"type": "command", "command": command}]}]}
    stage.write(".claude/settings.json", json.dumps({"hooks": hooks}))
    assert list(report(stage, "problem")) == ["settings"] * dangles


def test_a_copy_that_is_stale_unregistered_or_gone(stage):
    stage.cli("copy", GUARD)
    copy = stage.root / installation.COPY_DIR
    assert report(stage, "ok")["copy"]["text"] == f"{GUARD}, up to date"

    (copy / "common" / "runtime" / "wire.py").unlink()
    problems = report(stage, "problem")
    assert "common/runtime/wire.py" in problems["copy"]["text"] and GUARD in problems
    mend(stage, problems["copy"])

    stage.write(".claude/settings.json", "{}")
    mend(stage, the_problem(stage))

    shutil.rmtree(copy)
    mend(stage, the_problem(stage))


def test_a_projects_own_recipe_is_examined_too(stage):
    file = own_recipes.write(stage, "mine", Stop="return None")
    with file.open("a") as source:
        source.write("recipe.scenario(lambda s: s.expect(s.stop().decision, 'a block'))\n")
    stage.cli("copy")
    problem = the_problem(stage)
    assert problem["text"].startswith("expected a block") and problem["fix"].endswith("mine.py")


def test_the_projects_formatter_and_test_command(stage):
    stage.only("format-on-edit", "tests-must-pass")
    stage.commit({"app.py": "", "ruff.toml": "[format]\n", "Makefile": "test:\n\ttrue\n"})
    fine = report(stage, "ok")
    assert fine["formatter"]["text"].startswith("ruff (ruff.toml): ")
    assert fine["tests"]["text"] == "`make test`"

    stage.env["PATH"] = "/usr/bin:/bin"
    (stage.root / "Makefile").unlink()
    problems = report(stage, "problem")
    assert problems["formatter"]["fix"] == "pip install ruff"
    assert "no test runner" in problems["tests"]["text"]


@pytest.mark.parametrize(
    "recipe, options", [("env-file", {}), ("format-on-edit", {"load_env": True})]
)
def test_a_missing_package(stage, recipe, options):
    shutil.rmtree(stage.only(recipe, **options).packages_dir)
    problem = the_problem(stage)
    assert "python-dotenv" in problem["text"] and problem["fix"].endswith(" setup")


def test_worktree_hooks_that_are_unregistered_outdated_or_gone(stage):
    stage.only("worktree-placement")
    copy = stage.state_dir / installation.WORKTREE_HOOK_DIR
    for cause, spoil in {
        "not registered": lambda: None,
        "outdated": (copy / "common" / "runtime" / "wire.py").unlink,
        "which is gone": lambda: shutil.rmtree(copy),
    }.items():
        spoil()
        problem = the_problem(stage)
        assert cause in problem["text"]
        mend(stage, problem)
