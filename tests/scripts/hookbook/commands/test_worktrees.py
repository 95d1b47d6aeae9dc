import shutil
import sys
from pathlib import Path

import pytest

from tests.support.worktrees import (
    RECIPE,
    branches,
    create,
    create_in_process,
    git,
    listed,
    prepare,
    process_in,
)


@pytest.fixture
def stage(stage):
    return prepare(stage)


def test_prune_removes_what_sessions_left_with_nothing_to_lose(stage):
    assert "no linked worktree" in stage.cli("worktrees").stdout
    with process_in(stage.home) as client:
        stage.env["CLAUDE_PID"] = str(client.pid)
        places = {name: create(stage, name) for name in ("agent-1", "agent-2")}
        places |= {name: create_in_process(stage, name) for name in ("dirty", "done", "gone")}
        stage.send("SubagentStop", agent_id="1", agent_type="x", cwd=str(places["agent-1"]))
        (places["dirty"] / "new").touch()
        git(stage, places["done"], "commit", "--quiet", "--allow-empty", "--message", "x")
        shutil.rmtree(places["gone"])
        stage.git("worktree", "add", "--quiet", "../by-hand")
        lock = ("--lock", "--reason", f"claude session old (pid {client.pid} start 1)")
        stage.git("worktree", "add", "-q", *lock, "-b", "worktree-old", ".claude/worktrees/old")
        shown = stage.cli("worktrees").stdout
        assert "3 worktrees can go" in shown and "stays: it has uncommitted changes in new" in shown
        rows = listed(stage, "--prune")
        assert {name for name in rows if rows[name]["removed"]} == {"agent-1", "done", "gone"}
        assert rows["agent-2"]["keep"] == ["an agent is working in it"]
    assert stage.slash("worktrees --prune").count("removed") == 2
    assert set(listed(stage)) == {"dirty", "by-hand"}
    assert branches(stage) == ["by-hand", "main", "worktree-dirty", "worktree-done"]


def test_the_command_says_how_to_get_gitpython(stage):
    shutil.rmtree(stage.packages_dir)
    script = str(Path(stage.launcher).parent / "hookbook")
    done = stage.run(sys.executable, "-I", "-S", script, "worktrees", check=False)
    assert done.code == 1 and f"enable {RECIPE}" in done.text
