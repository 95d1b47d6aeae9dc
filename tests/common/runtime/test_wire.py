import json

import pytest

from common import events, reply
from common.reply import Reply, ReplyError
from common.runtime import wire
from tests.support import own_recipes
from tests.support.client import Client, told_user
from tests.support.harness import tool


def sent(event, answer, **fields):
    wire.check(events.from_payload({"hook_event_name": event, **fields}), answer)
    return wire.render(event, answer)


def verdict(decision, reason):
    return {"permissionDecision": decision, "permissionDecisionReason": reason}


RULE = {"toolName": "Bash", "ruleContent": "ls"}
UPDATES = [
    {"type": "addRules", "rules": [RULE], "behavior": "allow", "destination": "session"},
    {"type": "setMode", "mode": "plan", "destination": "session"},
]


@pytest.mark.parametrize(
    "event, answer, specific",
    [
        ("PreToolUse", reply.allow(), {"permissionDecision": "allow"}),
        ("PreToolUse", reply.allow() + reply.ask("why"), verdict("ask", "why")),
        ("PreToolUse", reply.ask("a") + reply.defer(), {"permissionDecision": "defer"}),
        ("PreToolUse", reply.deny("a") + reply.ask("b") + reply.deny("c"), verdict("deny", "a\nc")),
        ("PreToolUse", reply.updated_input({"a": 1}), {"updatedInput": {"a": 1}}),
        ("PreToolUse", reply.updated_input({"a": 1}) + reply.deny("no"), verdict("deny", "no")),
        ("PreSkillShellCommand", reply.deny("no", rule="r"), verdict("deny", "no")),
        ("PreModelSwitch", reply.deny("no"), verdict("deny", "no")),
        (
            "PostToolUse",
            reply.updated_output({"stdout": ""}),
            {"updatedToolOutput": {"stdout": ""}},
        ),
        (
            "PermissionRequest",
            reply.allow() + reply.add_rule("Bash", "ls") + reply.set_mode("plan"),
            {"decision": {"behavior": "allow", "updatedPermissions": UPDATES}},
        ),
        (
            "PermissionRequest",
            reply.allow() + reply.deny("no", interrupt=True),
            {"decision": {"behavior": "deny", "message": "no", "interrupt": True}},
        ),
        ("PermissionDenied", reply.retry(), {"retry": True}),
        ("UserPromptSubmit", reply.session_title("T"), {"sessionTitle": "T"}),
        ("Elicitation", reply.accept_form({"a": 1}), {"action": "accept", "content": {"a": 1}}),
        ("Elicitation", reply.decline_form(), {"action": "decline"}),
        ("ElicitationResult", reply.cancel_form(), {"action": "cancel"}),
        ("SubagentStart", reply.context("a") + reply.context("b"), {"additionalContext": "a\nb"}),
        ("SessionStart", reply.watch(["/a"]) + reply.watch(["/b"]), {"watchPaths": ["/a", "/b"]}),
        ("MessageDisplay", reply.display("x"), {"displayContent": "x"}),
    ],
)
def test_event_specific_forms(event, answer, specific):
    expected = {"hookSpecificOutput": {"hookEventName": event, **specific}}
    assert json.loads(sent(event, answer).stdout) == expected


@pytest.mark.parametrize(
    "event", ["Stop", "TaskCreated", "ConfigChange", "PreCompact", "PostToolBatch"]
)
def test_blocks_are_json(event):
    output = sent(event, reply.block("No such file"))
    assert json.loads(output.stdout) == {"decision": "block", "reason": "No such file"}
    assert output.code == 0


def test_general_fields():
    answer = reply.halt("enough") + reply.suppress_output() + reply.message("a\x1b[2Jb")
    assert json.loads(sent("Stop", answer + reply.terminal("\a")).stdout) == {
        "continue": False,
        "stopReason": "enough",
        "suppressOutput": True,
        "systemMessage": "a[2Jb",
        "terminalSequence": "\a",
    }


def test_events_that_take_no_json():
    assert sent("WorktreeCreate", reply.worktree("/w")).stdout == "/w"
    assert sent("PreCompact", reply.compaction_instructions("Keep it")).stdout == "Keep it"
    assert vars(sent("TeammateIdle", reply.block("go"))) == {
        "stdout": "",
        "stderr": "go",
        "code": 2,
    }
    assert vars(sent("WorktreeRemove", reply.block("no"))) == {
        "stdout": "",
        "stderr": "no",
        "code": 1,
    }


def test_nothing_is_nothing():
    for event in events.EVENTS:
        answer = reply.context("") + reply.message("") + reply.watch([]) + None
        assert vars(sent(event, answer)) == {"stdout": "", "stderr": "", "code": 0}


@pytest.mark.parametrize(
    "event, answer",
    [
        ("Stop", reply.deny("no")),
        ("PreToolUse", reply.block("no")),
        ("PreSkillShellCommand", reply.ask("?")),
        ("PreCompact", reply.context("x")),
        ("PreCompact", reply.message("x")),
        ("PostCompact", reply.context("x")),
        ("WorktreeCreate", reply.worktree("/a\nb")),
        ("PermissionRequest", reply.set_mode("plan")),
        ("UserPromptSubmit", reply.hide_prompt()),
        ("PostToolUse", reply.updated_output("a bare string")),
        ("PostToolUse", Reply(context=None)),
    ],
)
def test_a_reply_that_the_client_would_ignore_is_an_error(event, answer):
    with pytest.raises(ReplyError):
        sent(event, answer, tool_response={"stdout": ""})


def test_text_fits_the_limit_as_the_client_counts_it():
    output = sent("SessionStart", reply.context("\U0001f600" * 9000))
    text = json.loads(output.stdout)["hookSpecificOutput"]["additionalContext"]
    assert 9990 < len(text.encode("utf-16-le")) // 2 <= 10_000


def test_the_real_client_honours_the_replies(client_binary, stage):
    own_recipes.write(
        stage,
        "everything",
        SessionStart="return reply.context('AT START') + reply.message('FOR THE USER')",
        UserPromptSubmit="return reply.block('HELD') if 'bad' in event.prompt else None",
        PreToolUse="return reply.updated_input({'command': 'touch new'}) "
        "if 'old' in event.command else reply.deny('DENIED') if 'no' in event.command else None",
        PermissionRequest="return reply.allow() + reply.add_rule('Bash', 'touch:*') "
        "if context.once('rule') else reply.deny('ASKED AGAIN')",
        PostToolUse="return reply.updated_output({**event.tool_response, 'stdout': 'SWAPPED'})"
        " + reply.block('FEEDBACK')",
        PostToolBatch="return reply.context('AFTER BATCH')",
        Stop="return reply.block('NOT YET') if context.may_block(2) else None",
    )
    own_recipes.register(stage)
    commands = ["touch old", "touch no", "touch third"]
    turns = [
        *(tool("Bash", command=c) for c in commands),
        "Done.",
        tool("Bash", command="ls"),
        "2",
        "3",
    ]
    run = Client(client_binary, stage).run(*turns, prompts=["a bad prompt", "go"], allow="")
    assert {f.name for f in stage.root.glob("[a-z]*")} == {"new", "third"}
    for text in ("AT START", "DENIED", "SWAPPED", "FEEDBACK", "AFTER BATCH", "NOT YET"):
        assert run.model_saw(text), text
    assert not run.model_saw("a bad prompt") and not run.model_saw("FOR THE USER")
    assert "FOR THE USER" in told_user(run)
    assert run.result["result"] == "3"
