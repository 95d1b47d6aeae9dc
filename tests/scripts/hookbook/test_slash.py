from tests.support import harness
from tests.support.command_line import GUARD, enabled_recipes


def test_slash_commands_cost_no_model_request(client, stage):
    run = client.run(
        prompts=["/hookbook:list", f"/hookbook:disable {GUARD} --project", "/hookbook:enable nope"]
    )
    assert run.requests == []
    shown = str(run.events)
    assert "/hookbook:enable NAME" in shown and "nope is no recipe" in shown
    assert GUARD not in enabled_recipes(stage)


def test_the_model_cannot_call_a_slash_command(client, stage):
    run = client.run(harness.tool("Skill", skill="hookbook:disable", args=GUARD), "Done.")
    assert run.tool_results()[0]["is_error"]
    assert GUARD in enabled_recipes(stage)
