import json
import shutil
import subprocess

import pytest

from tests.support.client import told_user
from tests.support.command_line import ok
from tests.support.harness import tool

RECIPE = "worktree-placement"
TOOLS = "Bash,Agent,EnterWorktree,ExitWorktree"
WHERE = tool("Bash", command="pwd; git branch --show-current; printenv PORT; true")
LEAVE = tool("ExitWorktree", action="remove", discard_changes=True)

pytestmark = pytest.mark.once


def hook(command):
    return [{"hooks": [{"type": "command", "command": command}]}]


def hooks(stage):
    """The hooks in the user's settings."""
    file = stage.config_dir / "settings.json"
    if not file.exists():
        return {}
    return json.loads(file.read_text()).get("hooks", {})


def cli(stage, *words):
    return ok(stage.cli(*words))


def registered_answer(stage, name):
    """Run the registered WorktreeCreate hook, as the client would."""
    [group] = hooks(stage)["WorktreeCreate"]
    payload = json.dumps(stage.payload("WorktreeCreate", name=name))
    argv = ["sh", "-c", group["hooks"][0]["command"]]
    return subprocess.run(argv, input=payload, env=stage.env, capture_output=True, text=True)


def tool_outputs(run, lane="main"):
    return [" ".join(result["text"].split()) for result in run.tool_results(lane)]


def test_enabling_registers_once_and_disabling_leaves_the_rest(stage):
    settings = stage.config_dir / "settings.json"
    theirs = {"model": "x", "hooks": {"WorktreeRemove": hook("log it")}}
    settings.write_text(json.dumps(theirs))
    for words in (["enable", RECIPE], ["enable", RECIPE, "--local"], ["setup"]):
        cli(stage, *words)
    assert [len(hooks(stage)[event]) for event in ("WorktreeCreate", "WorktreeRemove")] == [1, 2]
    assert "hookbook.local.json. Where" in cli(stage, "disable", RECIPE)
    cli(stage, "disable", RECIPE, "--local")
    assert json.loads(settings.read_text()) == theirs


def test_nothing_is_registered_until_the_package_is_installed(stage):
    shutil.rmtree(stage.packages_dir)
    stage.env["PIP_NO_INDEX"] = "1"
    done = stage.cli("enable", RECIPE)
    assert done.returncode == 1 and "could not be installed" in done.stderr and not hooks(stage)
    assert not (stage.config_dir / "hookbook.json").exists()


def test_the_registered_copy_can_get_its_package_back_while_off(stage):
    cli(stage, "enable", RECIPE)
    stage.configure(RECIPE, enabled=False)
    shutil.rmtree(stage.packages_dir)
    own_cli = stage.state_dir / "worktree-hook/scripts/hookbook"
    assert "worktree-hook/scripts/hookbook" in registered_answer(stage, "w").stderr
    stage.env["PIP_NO_INDEX"] = "1"
    assert "GitPython>=3.1 could not be installed" in stage.cli("setup", program=own_cli).stderr


def test_a_rival_hook_is_refused_and_a_later_one_is_left_to_work_alone(stage):
    rival = json.dumps({"hooks": {"WorktreeCreate": hook("make-one")}})
    file = stage.write(".claude/settings.json", rival)
    assert "already has a WorktreeCreate hook" in stage.cli("enable", RECIPE).stderr
    assert not hooks(stage)
    file.unlink()
    cli(stage, "enable", RECIPE)
    file.write_text(rival)
    done = registered_answer(stage, "w")
    assert (done.returncode, done.stdout) == (0, "") and stage.git("branch") == "* main"


def test_another_project_gets_the_clients_location(stage):
    cli(stage, "enable", RECIPE, "--project")
    assert registered_answer(stage, "w").stdout == f"{stage.home}/shop.worktrees/w\n"
    stage.git("clone", "--quiet", ".", "../other")
    stage.cwd = stage.home / "other"
    stage.env["CLAUDE_PROJECT_DIR"] = str(stage.cwd)
    assert registered_answer(stage, "w").stdout == f"{stage.cwd}/.claude/worktrees/w\n"


def test_in_the_client_from_the_command_line(stage, client):
    cli(stage, "enable", RECIPE)
    stage.configure(RECIPE, ports={"PORT": 3000}, setup="exit 4")
    place = stage.home / "shop.worktrees/feat+login"
    work = tool("Bash", command="echo draft > notes")
    run = client.run(WHERE, work, LEAVE, "Done.", args=["--worktree", "feat/login"], allow=TOOLS)
    assert tool_outputs(run)[0] == f"{place} worktree-feat+login 3010"
    assert "could not remove" in tool_outputs(run)[2] and (place / "notes").exists()
    assert "status 4" in told_user(run) and run.model_saw("PORT=3010")
    (place / "notes").unlink()
    run = client.run(LEAVE, "Done.", args=["--worktree", "feat/login"], allow=TOOLS)
    assert not place.exists() and stage.git("branch") == "* main", tool_outputs(run)


def test_in_the_client_by_tool_and_subagent(stage, client):
    assert "Registered" in stage.slash(f"enable {RECIPE}")
    stage.configure(RECIPE, ports={"PORT": 3000})

    def prune_from_a_terminal(request):
        pruned.append(cli(stage, "worktrees", "--prune"))
        return WHERE

    pruned = []
    agent = {"description": "d", "prompt": "HELP", "subagent_type": "general-purpose"}
    run = client.run(
        tool("Agent", **agent, isolation="worktree", run_in_background=False),
        tool("EnterWorktree", name="w"),
        prune_from_a_terminal,
        LEAVE,
        WHERE,
        "Done.",
        lanes={"HELP": [prune_from_a_terminal, "Done."]},
        allow=TOOLS,
    )
    beside = stage.home / "shop.worktrees"
    [in_agent] = tool_outputs(run, "HELP")
    assert in_agent.startswith(f"{beside}/agent-") and in_agent.endswith(" 3010")
    assert tool_outputs(run)[2::2] == [f"{beside}/w worktree-w 3020", f"{stage.root} main 3000"]
    assert "an agent is working" in pruned[0] and "removed" not in pruned[0]
    assert "removed" in pruned[1] and "in use by claude" in pruned[1]
    assert list(beside.iterdir()) == [] and stage.git("branch") == "* main"


def test_in_the_client_off_is_as_if_it_were_not_there(stage, client):
    stage.commit({"a/x": "", "b/x": "", ".gitignore": ".env\nlib\n", ".worktreeinclude": ".env\n"})
    for name in (".env", "a/.env", "lib/m"):
        stage.write(name, "")
    ran = stage.home / "ran"
    stage.write(".git/hooks/post-checkout", f"#!/bin/sh\necho ran >> {ran}\n").chmod(0o755)
    worktree = {"sparsePaths": ["a"], "symlinkDirectories": ["lib"]}
    stage.write(".claude/settings.local.json", json.dumps({"worktree": worktree}))
    look = tool("Bash", command="pwd; git status -sb; find . -printf '%p %y\\n' | sort")

    def result(name):
        ran.write_text("")
        [seen] = tool_outputs(client.run(look, "Done.", args=["--worktree", f"{name}/x"]))
        assert f"/.claude/worktrees/{name}+x" in seen
        return seen.replace(f"{name}+x", "NAME"), ran.read_text()

    cli(stage, "enable", RECIPE)
    stage.configure(RECIPE, enabled=False)
    registered_but_off = result("first")
    cli(stage, "disable", RECIPE)
    assert not hooks(stage)
    assert result("second") == registered_but_off
    assert "locked claude session second/x" in stage.git("worktree", "list", "--porcelain")


def test_in_the_client_a_projects_copy_and_the_registration_make_one_worktree(stage, client):
    cli(stage, "enable", RECIPE)
    cli(stage, "copy", RECIPE)
    stage.configure(RECIPE, setup='echo once >> "$HOOKBOOK_MAIN_CHECKOUT/../setups"')
    stage.commit()
    run = client.run(WHERE, LEAVE, "Done.", args=["--worktree", "w"], allow=TOOLS)
    assert tool_outputs(run)[0] == f"{stage.home}/shop.worktrees/w worktree-w"
    assert "could not" not in tool_outputs(run)[1] and stage.read("../setups") == "once\n"
    assert stage.git("branch") == "* main"
