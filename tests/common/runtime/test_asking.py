import json

import pytest

from common import process, reply
from common.answer import Answer
from common.config import Config
from common.runtime import asking
from tests.support import own_recipes
from tests.support.sandbox import ROOT

pytestmark = pytest.mark.once

BASH = {"tool_name": "Bash", "tool_input": {"command": "ls"}}
DECLARING_RECIPE = "block-dangerous-commands"


def can_ask(stage, event="PreToolUse"):
    return asking.can_ask(event, Config(str(stage.root)))


def test_a_skills_inline_command_cannot_ask(stage):
    assert can_ask(stage)
    assert not can_ask(stage, "PreSkillShellCommand")


def test_later_files_win_within_a_section_and_any_section_counts(stage):
    stage.configure("first", unattended=True)
    assert not can_ask(stage)
    stage.configure("second", "project", unattended=False)
    stage.configure("first", "project", unattended="no")
    assert not can_ask(stage)
    stage.configure("first", "local", unattended=False)
    assert can_ask(stage)


def test_the_deny_keeps_the_rest_of_the_reply(stage):
    question = reply.ask("Sure?", rule="mine") + reply.message("Noted.")
    denial = asking.deny_if_nobody_answers(
        question, "PreSkillShellCommand", Config(str(stage.root))
    )
    assert denial == reply.deny("Sure?", rule="mine") + reply.message("Noted.")


def test_a_projects_own_guard_only_has_to_ask(stage):
    ask = "return reply.ask('Sure?')"
    own_recipes.write(stage, "mine", "guard=True", PreToolUse=ask, PreSkillShellCommand=ask)
    own_recipes.register(stage)
    assert stage.send("PreToolUse", **BASH).decision == "ask"
    answer = stage.send("PreSkillShellCommand", **BASH)
    assert (answer.decision, answer.reason) == ("deny", "Sure?")

    stage.configure(DECLARING_RECIPE, unattended=True)  # which this copy does not have
    answer = stage.send("PreToolUse", **BASH)
    assert (answer.decision, answer.reason) == ("deny", "Sure?")
    own_recipes.write(stage, "mine", "syntax error")
    assert stage.send("PreToolUse", **BASH).decision == "deny"


def test_a_recipe_that_is_no_guard_still_asks(stage):
    own_recipes.write(stage, "mine", PreToolUse="return reply.ask('Sure?')")
    own_recipes.register(stage)
    stage.configure(DECLARING_RECIPE, unattended=True)
    assert stage.send("PreToolUse", **BASH).decision == "ask"


@pytest.mark.parametrize("enabled", [True, False])
def test_bad_input_is_denied_whether_or_not_the_declaring_recipe_is_on(stage, enabled):
    stage.configure(DECLARING_RECIPE, enabled=enabled, unattended=True)
    cut_off = json.dumps(stage.payload("PreToolUse", **BASH)).encode()[:-5]
    assert stage.send_bytes("PreToolUse", cut_off).decision == "deny"


def test_a_guard_that_runs_alone_denies_too(stage):
    source = own_recipes.write(stage, "mine", "guard=True", PreToolUse="1 / 0").read_text()
    program = f"import sys; sys.path.insert(0, {str(ROOT)!r})\n{source}\nrecipe.main()"

    def run_alone():
        payload = json.dumps(stage.payload("PreToolUse", **BASH)).encode()
        done = process.run([stage.python, "-c", program], timeout=60, env=stage.env, stdin=payload)
        return Answer("PreToolUse", done.code, done.stdout.decode(), done.stderr.decode())

    assert run_alone().decision == "ask"
    stage.configure(DECLARING_RECIPE, enabled=False, unattended=True)
    assert run_alone().decision == "deny"
