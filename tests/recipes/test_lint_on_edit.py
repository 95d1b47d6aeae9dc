"""lint-on-edit on the record of changes, through the launcher and the real client."""

import pytest

from recipes.engines.linting import last_findings
from tests.support.client import told_user
from tests.support.harness import tool
from tests.support.toolchain import count_calls, need

OLD = "print(old)\n"


@pytest.fixture
def project(stage):
    need("ruff")
    files = {"ruff.toml": 'lint.select = ["F"]\n', ".gitignore": "node_modules\n", "a.py": OLD}
    stage.only("lint-on-edit").commit(files)
    return stage


def test_a_finding_is_told_once_and_an_unused_import_waits_for_the_stop(project):
    project.start()
    answer = project.agent_writes("a.py", "import os\n" + OLD + "print(new)\n")
    assert answer.context.splitlines()[1:] == ["a.py:3: Undefined name `new` [F821] (ruff)"]
    assert not project.agent_writes("a.py", "import os\n\n" + OLD + "print(new)\n").stdout
    assert project.stop().reason.splitlines()[1:] == [
        "a.py:1: `os` imported but unused [F401] (ruff)",
        "a.py:4: Undefined name `new` [F821] (ruff)",
    ]
    assert len(last_findings.load(str(project.root)).findings) == 2
    project.agent_writes("a.py", "import os\n\n" + OLD + "print(os)\n")
    assert not project.stop(again=True).stdout
    assert last_findings.load(str(project.root)).findings == []


def test_findings_are_capped_and_the_agent_is_let_go_in_the_end(project):
    project.configure("lint-on-edit", max_findings=2, max_blocks=1)
    project.start()
    answer = project.agent_writes("b.py", "print(a)\n" * 5)
    assert len(answer.context.splitlines()) == 4 and answer.context.endswith("and 3 more")
    assert project.stop().decision == "block"
    answer = project.stop(again=True)
    assert not answer.decision and "the agent left 5 lint findings" in answer.message


def test_no_linter_runs_without_a_change_of_the_agents_or_while_it_must_wait(project):
    calls = count_calls(project, "ruff")
    project.write("mine.py", OLD)
    project.start()
    assert not project.stop().stdout and calls() == 0
    project.agent_writes("b.py", OLD)
    busy = [{"id": "1", "type": "subagent", "status": "running"}]
    assert not project.stop(background_tasks=busy).stdout
    assert not project.stop(permission_mode="plan").stdout
    assert calls() == 1


def test_an_interrupted_turn_is_checked_at_the_next_stop_and_only_then(project):
    project.configure("lint-on-edit", max_blocks=0)
    project.start()
    project.agent_writes("b.py", "import os\n")
    project.send("Interrupt")
    project.prompt("Finish up.")
    assert "b.py:1: `os` imported but unused" in project.stop().message
    project.prompt("Just a question.")
    assert project.stop().silent


def test_with_the_formatter_lines_are_the_formatted_ones_and_a_syntax_error_is_told_once(project):
    project.configure("format-on-edit", enabled=True)
    project.start()
    assert "b.py:2: Undefined" in project.agent_writes("b.py", "x=1;print(y)\n").context
    answer = project.agent_writes("c.py", "def (\n")
    assert "could not format" in answer.context and "lint" not in answer.context


@pytest.mark.parametrize("option", ["commands", "slow_commands"])
def test_a_glob_with_two_stars_also_takes_a_file_at_the_top(stage, option):
    stage.only("lint-on-edit", **{option: {"**/*.ex": "grep -Hn TODO a.ex"}})
    stage.start()
    stage.agent_writes("a.ex", "# TODO\n")
    assert "a.ex:1: # TODO" in stage.stop().reason


def test_a_damaged_note_of_told_findings_is_survived(project):
    project.start()
    note = project.state_dir / "sessions" / project.session_id / "lint-told-main.json"
    note.write_text(f'{{"version": 1, "turn": "{project.prompt_id}", "told": [[], 3]}}')
    assert "b.py:1: " in project.agent_writes("b.py", OLD).context


def test_in_the_real_client_with_ruff_and_mypy(stage, client):
    config = '[tool.ruff.lint]\nselect = ["F"]\n[tool.mypy]\nfiles = ["."]\n'
    stage.only("lint-on-edit").commit(
        {
            "pyproject.toml": config,
            "lib.py": "def price(cents: int) -> int:\n    return 1\n",
            "app.py": "from lib import price\n\nprice(1)\nold: str = 1\n",
        }
    )
    run = client.run(
        tool("Bash", command="sed -i 's/cents: int/cents: str/; s/return 1/return totl/' lib.py"),
        tool("Bash", command="sed -i 's/totl/2/' lib.py"),
        "Done.",
        tool("Bash", command="sed -i 's/cents: str/cents: float/' lib.py"),
        "Done now.",
    )
    assert run.model_saw("lib.py:2: Undefined name `totl`")
    assert run.model_saw("app.py:3: Argument 1") and not run.model_saw("app.py:4")
    assert run.result["result"] == "Done now." and not told_user(run)
    assert stage.git("status", "--porcelain", "--ignored") == " M lib.py"


def test_safe_fixes_are_applied_and_formatted_at_the_stop_but_not_after_a_commit(project):
    project.configure("format-on-edit", enabled=True)
    project.configure("checkpoints", enabled=True)
    project.commit({"ruff.toml": 'fix = true\nlint.select = ["F"]\n[format]\n'})
    project.start()
    project.agent_writes("b.py", "import os\n\nb = 1\n")
    answer = project.stop()
    assert not answer.decision and answer.message == "lint-on-edit: applied safe fixes to b.py."
    assert project.read("b.py") == "b = 1\n"
    assert project.cli("undo", "--yes").returncode == 0 and not (project.root / "b.py").exists()
    project.prompt("Commit this one.")
    project.agent_runs("echo 'import os' > c.py; git add c.py; git commit -qm c")
    assert "c.py:1: `os` imported" in project.stop().reason and not project.git("status", "-s")


def test_a_finding_in_another_worktree_is_named_in_full(project):
    project.git("worktree", "add", "-q", "../tree")
    project.start()
    project.agent_writes("../tree/b.py", OLD)
    assert f"\n{project.home}/tree/b.py:1: Undefined" in project.stop().reason


def test_in_the_real_client_the_subagent_is_sent_back_and_not_its_parent(project, client):
    project.configure("lint-on-edit", max_blocks=1)
    task = {"description": "a", "prompt": "LANE-A", "subagent_type": "general-purpose"}
    run = client.run(
        tool("Agent", **task, isolation="worktree", run_in_background=False),
        "Done.",
        allow="Bash,Agent",
        lanes={"LANE-A": [tool("Bash", command="echo 'print(nope)' >> a.py"), "Done.", "No."]},
    )
    blocked = [hook["hook_name"] for hook in run.hook_responses if '"block"' in hook["output"]]
    assert blocked == ["SubagentStop"] and run.result["result"] == "Done."
    assert "worktrees/" in str(told_user(run)) and "a.py:2: Undefined" in str(told_user(run))
