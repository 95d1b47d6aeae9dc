import json

from tests.support.command_line import (
    GUARD,
    enabled_recipes,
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
    assert local in stage.cli("config").stdout


def test_a_broken_config_is_named_and_not_edited(stage):
    file = stage.write("../.claude/hookbook.json", '{\n"recipes": {,}}').resolve()
    done = stage.cli("disable", GUARD)
    assert done.returncode == 1 and f"{file}, line 2" in done.stderr
    assert file.read_text() == '{\n"recipes": {,}}'
    assert stage.cli("config").returncode == 1
