import json
import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.worktrees import (
    RECIPE,
    branches,
    create,
    git,
    listed,
    prepare,
    remove,
)


@pytest.fixture
def stage(stage):
    return prepare(stage)


@pytest.mark.once
def test_parallel_worktrees_get_distinct_ports_that_last(stage):
    stage.only(RECIPE, "env-file", ports={"PORT": 3000})
    stage.write(".env", "PORT=1\n")
    with ThreadPoolExecutor(6) as pool:
        places = list(pool.map(lambda name: create(stage, name), "abcdaa"))
    offsets = {name: row["port_offset"] for name, row in listed(stage).items()}
    assert sorted(offsets.values()) == [10, 20, 30, 40] and len(set(places)) == 4
    assert remove(stage, places[0]).silent
    stage.send("SessionStart", source="startup")
    assert stage.shell_output("echo $PORT $HOOKBOOK_PORT_OFFSET") == "3000 0"
    for folder, offset in [(places[1] / "app", offsets["b"]), (create(stage), offsets["a"])]:
        stage.cwd = folder
        assert stage.shell_output("echo $PORT $HOOKBOOK_PORT_OFFSET") == f"{3000 + offset} {offset}"


def test_off_or_paused_it_does_what_the_client_would(stage):
    stage.configure(RECIPE, setup="touch ran", branch="x/{name}", base="nowhere")
    stage.slash(f"pause {RECIPE}")
    paused = create(stage, "a/b")
    stage.slash("resume")
    stage.configure(RECIPE, enabled=False)
    off = create(stage, "c")
    assert [paused, off] == [stage.root / ".claude/worktrees" / name for name in ("a+b", "c")]
    assert branches(stage) == ["main", "worktree-a+b", "worktree-c"]
    assert (off / ".env").exists() and not (off / "ran").exists()
    assert remove(stage, off).silent and not off.exists()


def test_nothing_is_run_or_loaded_from_a_clone(stage):
    clone = stage.root / "clone"
    ran = stage.home / "ran"
    stage.commit({".gitattributes": "* filter=own\n"})
    stage.git("clone", "--quiet", ".", "clone")
    program = stage.write("clone/git", f"#!/bin/sh\necho $0 $@ >> {ran}\n")
    program.chmod(0o755)
    for hook in ("post-checkout", "reference-transaction", "post-index-change"):
        stage.write(f"clone/.git/hooks/{hook}", program.read_text()).chmod(0o755)
    filters = stage.write("../filters", f'[filter "own"]\nsmudge={program}\nclean={program}\n')
    for key, value in {
        "core.fsmonitor": program,
        "remote.origin.uploadpack": program,
        "includeIf.onbranch:worktree-*.path": filters,
    }.items():
        git(stage, clone, "config", key, str(value))
    stage.write("clone/.env", "THEIRS=1\n")
    stage.write(
        "clone/.claude/hookbook.json", json.dumps({"recipes": {RECIPE: {"path": "{name}"}}})
    )
    stage.configure(RECIPE, setup=str(program))
    stage.cwd = clone
    stage.env["PATH"] = f".:{stage.env['PATH']}"
    place = create(stage, "pr-1")
    assert place == stage.root / "clone.worktrees/pr-1" and not (place / ".env").exists()
    os.utime(place / "README.md", (1, 1))
    assert "nothing to lose" in stage.slash("worktrees")
    assert remove(stage, place).silent and not place.exists()
    assert not ran.exists(), ran.read_text()


@pytest.mark.once
def test_it_works_without_a_state_folder_and_whatever_git_dir_says(stage):
    (stage.state_dir / "projects").write_text("in the way")
    stage.env["GIT_DIR"] = str(stage.home / "elsewhere")
    place = create(stage)
    assert (place / ".env").exists() and create(stage) == place
    assert remove(stage, place).silent and not place.exists()
