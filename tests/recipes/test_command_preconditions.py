import json
import re

import pytest

from recipes.command_preconditions import unmet_requirements
from tests.support import made_up
from tests.support.harness import tool
from tests.support.sandbox import ROOT


def unmet(stage, seconds=60, **needs):
    return "\n".join(unmet_requirements(needs, str(stage.root), seconds))


def typed(stage, name="deploy", **fields):
    return stage.replay("UserPromptExpansion", command_name=name, **fields)


def test_branch_and_tree(stage):
    assert not unmet(stage, clean=True, branch=["release/*", "main"])
    stage.git("switch", "-qc", "fix")
    stage.write("notes.txt", "")
    assert unmet(stage, clean=True, branch="main", command="touch ran").split("\n") == [
        "It needs the branch main, and you are on fix.",
        "It needs a clean tree, and git has 1 change: notes.txt",
    ]
    assert not (stage.root / "ran").exists()
    stage.git("switch", "-q", "--detach")
    assert "you are on none" in unmet(stage, branch="*")


def test_a_long_list_of_changes_is_shortened(stage):
    for name in "abcdefg":
        stage.write(name, "")
    assert unmet(stage, clean=True).endswith("7 changes: a, b, c, d, e and 2 more")


def test_a_command_finds_the_projects_tools_and_its_output_is_masked(stage):
    script = f"#!/bin/sh\nseq 100; echo {made_up.github_token()} >&2; exit 3\n"
    stage.write("node_modules/.bin/check", script).chmod(0o755)
    told = unmet(stage, command="check").split("\n")
    assert told[0] == "It needs `check` to pass, which ended with status 3:"
    assert told[-2:] == ["  100", "  [masked GitHub token]"] and len(told) == 16
    assert not unmet(stage, command='test "$CI" = true')


def test_what_cannot_be_checked_is_unmet(stage):
    assert "took more than 0.1 s" in unmet(stage, 0.1, command="sleep 30")
    assert "could not be checked" in unmet_requirements({"clean": True}, str(stage.home), 5)[0]


@pytest.mark.parametrize(
    "needs, hint", [({"claen": True}, "Did you mean clean?"), ({"clean": "yes"}, "true or false")]
)
def test_a_mistyped_requirement_stops_the_command(stage, needs, hint):
    stage.only("command-preconditions", commands={"deploy": needs})
    assert hint in typed(stage).reason


def test_which_commands_are_covered(stage):
    stage.only(
        "command-preconditions", commands={"/deploy": {"branch": "x"}, "rel*": {"branch": "x"}}
    )
    names = ("deploy", "ops:deploy", "release", "deploy-docs")
    assert [typed(stage, name).decision for name in names] == ["block", "block", "block", ""]


def test_nothing_runs_in_an_untrusted_clone(stage):
    stage.only("command-preconditions", commands={"deploy": {"command": "touch ran"}})
    stage.git("init", "-q", "clone")
    assert typed(stage, cwd=str(stage.root / "clone")).silent
    assert (stage.root / "ran").exists() and not (stage.root / "clone" / "ran").exists()


def test_in_the_client(client, stage):
    stage.only("command-preconditions", commands={"deploy": {"clean": True}})
    stage.write(".claude/commands/deploy.md", "---\ndescription: Deploy\n---\nSHIP IT $ARGUMENTS")
    turns = [tool("Skill", skill="deploy", args="second"), "Refused.", "Shipped."]
    run = client.run(*turns, prompts=("/deploy first", "go", stage.commit, "/deploy third"))
    assert "Hookbook stopped /deploy" in str(run.events)
    assert "needs a clean tree" in run.tool_results()[0]["text"]
    shipped = [run.model_saw(f"SHIP IT {nth}") for nth in ("first", "second", "third")]
    assert shipped == [False, False, True]


def test_a_skill_gets_ten_minutes_for_its_command():
    groups = json.loads((ROOT / "hooks.json").read_text())["hooks"]["PreToolUse"]
    matching = [group for group in groups if re.match(group["matcher"], "Skill")]
    assert [group["hooks"][0]["timeout"] for group in matching] == [600]
