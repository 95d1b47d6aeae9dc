import json

import pytest

from tests.support.command_line import (
    GUARD,
    enabled_recipes,
    in_process,
    ok,
)


def test_scopes_and_where_each_value_came_from(stage):
    assert GUARD in enabled_recipes(stage)
    stage.cli("disable", GUARD)
    assert GUARD not in enabled_recipes(stage)
    stage.cli("enable", GUARD, "--project")
    assert "still has it on here" in stage.cli("disable", GUARD).stdout
    stage.cli("disable", "--local", GUARD)
    values = json.loads(stage.cli("config", "--json").stdout)["recipes"][GUARD]
    local = str(stage.root / ".claude" / "hookbook.local.json")
    assert values["enabled"] == {"value": False, "source": local}
    assert values["unattended"] == {"value": False, "source": "default"}
    assert ".claude/hookbook.local.json" in stage.cli("config").stdout


def test_a_broken_config_is_named_and_not_edited(stage):
    file = stage.write("../.claude/hookbook.json", '{\n"recipes": {,}}').resolve()
    done = stage.cli("disable", GUARD)
    assert done.returncode == 1 and f"{file}, line 2" in done.stderr
    assert file.read_text() == '{\n"recipes": {,}}'
    assert stage.cli("config").returncode == 1


def test_without_a_name_it_lists_the_choices(stage):
    off = ok(in_process(stage, "enable"))
    on = ok(in_process(stage, "disable"))
    assert "tests-must-pass" in off and GUARD not in off
    assert GUARD in on and "tests-must-pass" not in on
    assert not (stage.config_dir / "hookbook.json").exists()


@pytest.mark.parametrize(
    "recipe, files, told",
    [
        ("tests-must-pass", {"Makefile": "test:\n\ttrue\n"}, "tests: `make test`"),
        ("tests-must-pass", {}, "no test runner was found"),
        ("project-rules", {}, "does nothing until its option `rules` is set"),
    ],
)
def test_enable_says_what_will_run_or_is_needed(stage, recipe, files, told):
    stage.commit(files)
    assert told in ok(in_process(stage, f"enable {recipe}"))


@pytest.mark.parametrize("line", ["enable task-rules", "config set notify.min_seconds 5"])
def test_a_local_file_is_kept_from_git_or_else_announced_last(stage, line):
    def is_announced():
        return ".gitignore" in ok(in_process(stage, f"{line} --local")).splitlines()[-1]

    stage.write(".git/info/exclude", "mine.txt")
    stage.write("mine.txt", "")
    assert not is_announced()
    assert stage.git("status", "-s", "-uall") == ""
    stage.git("add", "--force", ".claude")
    assert is_announced()


def test_only_a_recipe_with_work_at_the_start_waits_for_the_next_session(stage):
    stage.start()
    assert "next session" not in stage.slash("enable tests-must-pass")
    assert "next session" in stage.slash("enable session-context")
