import json

import pytest

from hookbook import catalog, cli
from tests.support import harness

GUARD = "block-dangerous-commands"


def enabled(stage):
    return {row["name"] for row in json.loads(stage.cli("list", "--json").stdout) if row["enabled"]}


def test_scopes_and_where_each_value_came_from(stage):
    assert GUARD in enabled(stage)
    stage.cli("disable", GUARD)
    assert GUARD not in enabled(stage)
    stage.cli("enable", GUARD, "--project")
    assert "still has it on here" in stage.cli("disable", GUARD).stdout
    stage.cli("disable", "--local", GUARD)
    values = json.loads(stage.cli("config", "--json").stdout)["recipes"][GUARD]
    local = str(stage.root / ".claude" / "hookbook.local.json")
    assert values["enabled"] == {"value": False, "source": local}
    assert values["unattended"] == {"value": False, "source": "default"}
    assert local in stage.cli("config").stdout


@pytest.mark.parametrize(
    "words, status, told",
    [
        (["enable", "block-dangerous-comands"], 1, f"Did you mean {GUARD}?"),
        (["enabel"], 2, "Did you mean enable?"),
        (["enable"], 2, "usage: hookbook enable"),
        (["pause"], 1, "no session"),
    ],
)
def test_a_slip_is_explained_and_changes_nothing(stage, words, status, told):
    done = stage.cli(*words)
    assert done.returncode == status and told in done.stderr
    assert not (stage.config_dir / "hookbook.json").exists()


def test_a_broken_config_is_named_and_not_edited(stage):
    file = stage.write("../.claude/hookbook.json", '{\n"recipes": {,}}').resolve()
    done = stage.cli("disable", GUARD)
    assert done.returncode == 1 and f"{file}, line 2" in done.stderr
    assert file.read_text() == '{\n"recipes": {,}}'
    assert stage.cli("config").returncode == 1


def test_help_version_and_no_colour_in_a_pipe(stage):
    assert stage.cli("--version").stdout == f"hookbook {catalog.version()}\n"
    assert all(name in stage.cli("--help").stdout for name in ("enable", "copy", "Examples"))
    assert "\x1b" not in stage.cli("list").stdout
    for name in cli.names():
        assert f"  hookbook {name}" in cli.parser_for(name).format_help(), name


def test_a_pause_lasts_one_session(stage):
    stage.start()
    assert "Paused" in stage.cli("pause", GUARD).stdout
    assert stage.propose("rm -rf ~/x /").decision != "deny"
    assert f"paused  {GUARD}" in stage.slash("list")
    paused_session, stage.session_id = stage.session_id, "another"
    assert stage.propose("rm -rf /").decision == "deny"
    stage.session_id = paused_session
    resumed = stage.send("SessionStart", source="resume")
    assert f"still paused in this session: {GUARD}." in resumed.message
    stage.slash("pause")
    assert stage.propose("rm -rf /").silent
    assert "Resumed" in stage.slash(f"resume {GUARD}")
    assert stage.propose("rm -rf /").decision == "deny"


def test_slash_commands_cost_no_model_request(client, stage):
    run = client.run(
        prompts=["/hookbook:list", f"/hookbook:disable {GUARD} --project", "/hookbook:enable nope"]
    )
    assert run.requests == []
    shown = str(run.events)
    assert "/hookbook:enable NAME" in shown and "nope is no recipe" in shown
    assert GUARD not in enabled(stage)


def test_the_model_cannot_call_a_slash_command(client, stage):
    run = client.run(harness.tool("Skill", skill="hookbook:disable", args=GUARD), "Done.")
    assert run.tool_results()[0]["is_error"]
    assert GUARD in enabled(stage)
