from concurrent.futures import ThreadPoolExecutor

import pytest

from common.events import EVENTS, WORKTREE_EVENTS, from_payload
from hookbook import catalog
from recipes import audit_log
from recipes.engines.client import event_summary
from tests.support import made_up, mcp_server
from tests.support.harness import tool
from tests.support.log_lines import logged_lines
from tests.support.sandbox import PAYLOADS, captured

TOKEN = made_up.github_token()
LEFT_OUT = {*WORKTREE_EVENTS, "MessageDisplay"}


def details(name, **changes):
    event = from_payload({**captured(name), **changes})
    return event_summary.summarize(event, audit_log.logged_fields(event))


def test_every_event_but_one_has_a_recipe():
    assert set(audit_log.recipe.events) == set(EVENTS) - LEFT_OUT
    used = {event for recipe in catalog.recipes() for event in recipe.events}
    assert set(EVENTS) - used <= LEFT_OUT


def test_each_event_is_one_line(stage):
    stage.only("audit-log")
    one_each = {file.name.split(".")[0]: file.stem for file in sorted(PAYLOADS.glob("*.json"))}
    wanted = [name for event, name in one_each.items() if event not in LEFT_OUT]
    with ThreadPoolExecutor(2) as pool:
        assert all(answer.silent for answer in pool.map(stage.replay, wanted))
    assert sorted(line["event"] for line in logged_lines()) == sorted(audit_log.recipe.events)
    assert all(line["details"] for line in logged_lines())


@pytest.mark.parametrize(
    "name, expected",
    [
        ("PostToolUse.Bash", {"input": "echo hello", "outcome": "ok", "duration_ms": 56}),
        ("PostToolUseFailure.Bash", {"outcome": "failed", "error": "Exit code 3"}),
        ("PermissionDenied.Bash", {"outcome": "denied", "reason": "Classifier unavailable"}),
        ("PostModelSwitch.command", {"from_model": "example-model", "to_model": "other-model"}),
        ("InstructionsLoaded.nested_traversal", {"load_reason": "nested_traversal"}),
        ("ElicitationResult", {"action": "accept", "fields": ["colour"]}),
        ("PostToolUse.mcp__demo__ask", {"arguments": ["q"]}),
    ],
)
def test_details(name, expected):
    assert expected.items() <= details(name).items()


def test_answers_output_and_contents_are_never_kept():
    for name in ("ElicitationResult", "PostToolUse.mcp__demo__ask"):
        assert "blue" not in str(details(name))
    written = {"file_path": "a", "content": "private"}
    assert "private" not in str(details("PostToolUse.Write", tool_input=written))


def test_a_secret_is_masked_wherever_the_cut_falls():
    for lead in (0, 470, 490, 499):
        kept = details("UserPromptSubmit", prompt=" " * lead + TOKEN + " x" * 100_000)["prompt"]
        assert len(kept) == 500 and TOKEN[:8] not in kept


def test_wrong_types_are_left_out():
    odd = details("PostToolUseFailure.Bash", error={"a": TOKEN}, duration_ms=float("nan"))
    assert not {"error", "duration_ms"} & set(odd)


def test_a_prompt_that_was_held_back_leaves_only_its_length(stage):
    stage.only("audit-log", "mask-secrets").write(".env", "DB_PASSWORD=blue-heron-dances\n")
    stage.prompt("try blue-heron-dances")
    assert logged_lines()[0]["details"]["prompt_length"] == 21 and "heron" not in str(
        logged_lines()
    )


def test_decisions_are_recorded_while_it_is_off(stage):
    stage.only("block-dangerous-commands").write("README.md", "An hour of work.\n")
    rule = "[" + stage.propose("git reset --hard").reason.partition("[")[2].partition("]")[0]
    assert "details" not in logged_lines()[0]
    shown = stage.slash("log --stops")
    assert "block-dangerous-commands ask [git." in shown and "README.md" in shown and rule in shown


def test_a_log_that_cannot_be_written_is_said(stage):
    (stage.only("audit-log").state_dir / "log").write_text("in the way")
    assert "the log cannot be written" in stage.stop().message


def test_in_the_client(client, stage):
    stage.only("audit-log", "answer-forms")
    stage.configure("answer-forms", forms=[{"server": "demo", "values": {"colour": "mauve"}}])
    stage.write("api/CLAUDE.md", "Be brief.\n")  # the top's may load before the plugin does
    schema = {"type": "object", "properties": {"colour": {"type": "string"}}}
    client.run(
        tool("Bash", command=f"echo {TOKEN}; exit 3"),
        tool("Read", file_path=str(stage.write("api/app.py", "pass\n"))),
        tool("mcp__demo__ask", message="Which colour?", requestedSchema=schema),
        "Done.",
        prompts=("go", "/compact"),
        allow="Bash,Read,mcp__demo__ask",
        args=mcp_server.config(),
    )
    events = [line["event"] for line in logged_lines()]
    assert events.count("PreToolUse") == events.count("PostToolBatch") == 3
    expected = "SessionStart InstructionsLoaded UserPromptSubmit PostToolUse PostToolUseFailure "
    assert {*(expected + "Elicitation Stop PreCompact PostCompact").split()} <= set(events)
    assert TOKEN not in str(logged_lines()) and "mauve" not in str(logged_lines())
