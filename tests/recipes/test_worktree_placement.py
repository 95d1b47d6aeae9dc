import json
import os
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import pytest

from common.project import Project
from recipes.engines.worktrees import creation, naming, occupants, removal

RECIPE = "worktree-placement"
IGNORED = ".env\n*.db\nnode_modules/\nbuild/\ndata/\n.claude/\n*.local\n"


@pytest.fixture
def stage(stage):
    stage.commit({".gitignore": IGNORED, ".worktreeinclude": ".env\n", "app/main.py": "1\n"})
    stage.write(".env", "KEY=1\n")
    return stage.only(RECIPE)


def create(stage, name="w"):
    answer = stage.send("WorktreeCreate", name=name)
    assert answer.code == 0, answer
    return Path(answer.stdout.removesuffix("\n"))


def create_in_process(stage, name="w"):
    """A hook spends most of its time importing GitPython."""
    defaults = {key: option.default for key, option in naming.OPTIONS.items()}
    return Path(creation.create(Project(str(stage.root)), name, defaults))


def remove(stage, path):
    return stage.send("WorktreeRemove", worktree_path=str(path))


def git(stage, path, *words):
    return stage.git("-C", str(path), *words)


def branches(stage):
    return stage.git("branch", "--format=%(refname:short)").split()


def listed(stage, *flags):
    done = stage.cli("worktrees", "--json", *flags)
    assert done.returncode == 0, done.stderr
    return {Path(row["path"]).name: row for row in json.loads(done.stdout)}


def client_settings(stage, **worktree):
    stage.write(".claude/settings.json", json.dumps({"worktree": worktree}))


@contextmanager
def process_in(folder):
    with subprocess.Popen(["cat"], cwd=folder, stdin=subprocess.PIPE) as running:
        yield running


def test_names_do_not_collide_and_a_repeated_one_is_reused(stage):
    names = ["feat/login", "feat-login", "feat"]
    places = [create(stage, name) for name in names]
    beside = stage.home / "shop.worktrees"
    assert places == [beside / "feat+login", beside / "feat-login", beside / "feat"]
    assert git(stage, places[0], "status", "--short", "--branch") == "## worktree-feat+login"
    (places[0] / "app/main.py").write_text("edited\n")
    stage.configure(RECIPE, path="../elsewhere/{name}", branch="x-{name}")
    assert create(stage, "feat/login") == places[0]
    assert (places[0] / "app/main.py").read_text() == "edited\n"


def test_templates_are_anchored_at_the_main_checkout(stage):
    stage.configure(RECIPE, path="../trees/{repo} it's $HOME/{name}", branch="me/{name}")
    stage.cwd = create(stage, "one") / "app"
    place = create(stage, "fix/two")
    assert place == stage.home / "trees/shop it's $HOME/fix+two"
    assert git(stage, place, "branch", "--show-current") == "me/fix/two"
    assert remove(stage, place).silent and not place.exists()


def test_a_bad_name_is_refused(stage):
    for name in ("/x", "a/../b", "", "a+b", "$(x)", ".git"):
        with pytest.raises(naming.Refused, match="cannot name a worktree"):
            create_in_process(stage, name)
    for name in ("../x", "a.lock", 5):
        answer = stage.send("WorktreeCreate", name=name)
        assert answer.code == 1 and not answer.stdout and "name" in answer.reason
    assert branches(stage) == ["main"] and not (stage.home / "shop.worktrees").exists()


@pytest.mark.once
def test_refusals_name_the_cause(stage):
    mine = stage.write("../shop.worktrees/taken/notes", "mine")
    assert "is no worktree of" in stage.send("WorktreeCreate", name="taken").reason
    assert mine.read_text() == "mine"
    stage.configure(RECIPE, base="nowhere")
    assert '"nowhere" is no branch' in stage.send("WorktreeCreate", name="w").reason
    stage.configure(RECIPE, base="")
    stage.git("checkout", "--quiet", "--orphan", "new")
    assert "no commit yet" in stage.send("WorktreeCreate", name="w").reason
    stage.cwd = stage.home
    assert "not in a git repository" in stage.send("WorktreeCreate", name="w").reason


@pytest.mark.once
def test_the_base_is_the_clients_unless_configured(stage):
    origin = str(stage.home / "origin.git")
    stage.git("clone", "--quiet", "--bare", ".", origin)
    stage.git("remote", "add", "origin", origin)
    stage.git("fetch", "--quiet")
    for subject, ref in [("pushed", "main"), ("proposed", "refs/pull/7/head"), ("local", "")]:
        stage.commit(message=subject)
        if ref:
            stage.git("push", "--quiet", "../origin.git", f"HEAD:{ref}")

    def start_of(name):
        return git(stage, create(stage, name), "log", "-1", "--format=%s")

    assert start_of("recently-fetched") == "Work"
    os.utime(stage.root / ".git/FETCH_HEAD", (0, 0))
    assert [start_of(name) for name in ("a", "pr-7", "pr-8")] == ["pushed", "proposed", "pushed"]
    assert "branch" not in stage.read(".git/config")  # so that no push goes to main
    client_settings(stage, baseRef="head")
    assert start_of("b") == "local"
    stage.configure(RECIPE, base="main~1")
    assert start_of("c") == "proposed"
    shutil.rmtree(origin)
    assert "could not be fetched" in stage.send("WorktreeCreate", name="pr-9").reason


@pytest.mark.once
def test_started_in_a_subfolder_it_reads_the_settings_that_the_client_does(stage):
    stage.commit({"docs/page": "", "lib/code": ""})
    client_settings(stage, sparsePaths=["docs"])
    stage.write(".claude/settings.local.json", json.dumps({"worktree": {"sparsePaths": ["lib"]}}))
    stage.env["CLAUDE_PROJECT_DIR"] = str(stage.root / "app")
    assert [folder.name for folder in create(stage).iterdir() if folder.is_dir()] == ["lib"]


def test_worktreeinclude_copies_ignored_files_only(stage):
    stage.write(".worktreeinclude", "\ufeff.env\r\n\r\ndata/\r\n!data/big\r\nplain\r\nbuild/k\r\n")
    for name in ("app/.env", "data/é a", "plain", "node_modules/m/.env", "build/k", "other.db"):
        stage.write(name, "1").chmod(0o600)
    place = create(stage)
    copied = git(stage, place, "ls-files", "-z", "--others").strip("\0").split("\0")
    assert copied == [".env", "app/.env", "build/k", "data/é a"]
    assert (place / "app/.env").stat().st_mode & 0o777 == 0o600


def test_a_shared_folder_is_linked_and_survives_removal(stage):
    shared = stage.write("node_modules/m/index.js", "1")
    client_settings(stage, symlinkDirectories=["node_modules", "../home", "absent"])
    place = create(stage)
    assert (place / "node_modules").readlink() == stage.root / "node_modules"
    assert remove(stage, place).silent and not place.exists() and shared.exists()


def test_setup_runs_once_with_the_ports_and_what_it_made_can_go(stage):
    setup = 'echo "$HOOKBOOK_WORKTREE_NAME $PORT" | tee -a .env "$HOOKBOOK_MAIN_CHECKOUT/ran" >a.db'
    stage.configure(RECIPE, setup=setup, ports={"PORT": 3000})
    place = create(stage)
    assert create(stage) == place and stage.read("ran") == "w 3010\n"
    assert remove(stage, place).silent and not place.exists()


@pytest.mark.once
@pytest.mark.parametrize(("setup", "told"), [("echo no; exit 3", "status 3"), ("sleep 9", "1 s")])
def test_a_failed_setup_is_told_and_tried_again(stage, setup, told):
    stage.configure(RECIPE, setup=setup, setup_timeout=1)
    stage.cwd = create(stage)
    answer = stage.propose("true")
    assert told in answer.message and told in answer.context and stage.propose("true").silent
    (stage.cwd / ".env").write_text("KEY=edited\n")
    stage.configure(RECIPE, setup="touch a.db")
    assert (create(stage) / "a.db").exists()
    place, stage.cwd = stage.cwd, stage.root
    assert remove(stage, place).reason.endswith("rebuilt: .env.")


def test_a_creation_that_was_cut_short_is_finished(stage):
    stage.git("worktree", "add", "--quiet", "--no-checkout", "../shop.worktrees/w")
    place = create(stage)
    assert git(stage, place, "status", "--short") == "" and (place / ".env").exists()
    shutil.rmtree(place)
    assert (create(stage) / "app/main.py").exists()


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


@pytest.mark.once
@pytest.mark.parametrize(
    ("work", "reason"),
    [
        ("echo 2 > app/main.py", "uncommitted changes in app/main.py"),
        ("git config status.showUntrackedFiles no; touch new", "uncommitted changes in new"),
        ("git update-index --assume-unchanged README.md; echo > README.md", "in README.md"),
        ("git update-index --skip-worktree README.md; echo > README.md", "in README.md"),
        ("echo KEY=2 > .env", "cannot be rebuilt: .env"),
        ("rm ../../shop/.env", "cannot be rebuilt: .env"),
        ("mkdir build; touch build/a.js build/dev.db", "cannot be rebuilt: build/dev.db"),
        ("mkdir data; touch data/upload.csv", "cannot be rebuilt: data/upload.csv"),
        ("mkdir -p data/target; touch data/target/y.csv", "cannot be rebuilt: data/target/y.csv"),
        ("mkdir bin; touch bin/a bin/a.local; git add bin; git commit -qm x", ": bin/a.local"),
        ("git init -q build/clone", "cannot be rebuilt: build/clone/"),
        ("git init -q build/src/lib; touch build/pyvenv.cfg", "rebuilt: build/src/lib/"),
        ("git checkout -q --detach; git commit -qm x --allow-empty", "detached HEAD"),
        ("git bisect start", "bisect is in progress"),
        ("git worktree lock --reason mine .", "locked (mine)"),
        ("git clone -q . lib; git add lib; git commit -qm x", "submodules"),
        ("echo damaged > $(git rev-parse --git-dir)/index", "could not be checked"),
    ],
)
def test_removal_keeps_work(stage, work, reason):
    place = create_in_process(stage)
    stage.run("sh", "-ec", f'cd "$0"; {work}', str(place))
    before = sorted(place.rglob("*"))
    with pytest.raises(removal.Kept, match=re.escape(reason)):
        removal.remove_for_client(Project(str(stage.root)), str(place))
    assert sorted(place.rglob("*")) == before and "worktree-w" in branches(stage)


def test_build_output_and_an_outdated_copy_are_no_reason_to_stay(stage):
    place = create(stage)
    stage.write(".env", "KEY=newer\n")
    for name in ("build/a.js", "node_modules/m/test.key", "build/c/CACHEDIR.TAG", "build/c/x.db"):
        stage.write(str(place / name), "")
    for name in ("app/build/lib/a.js", "removed-package/build/a.js", "data/.ruff_cache/a"):
        stage.write(str(place / name), "")
    assert remove(stage, place).silent and not place.exists() and branches(stage) == ["main"]
    assert remove(stage, place).silent


def test_a_worktree_in_use_stays(stage):
    place = create(stage)
    with process_in(place / "app") as running:
        assert f"in use by cat (pid {running.pid})" in remove(stage, place).reason
    stage.cwd = place  # as the client starts the hook
    assert remove(stage, place).silent and not place.exists()


def test_lsof_is_understood():
    output = "p7\nczsh\nfcwd\nn/Users/a b\np12\ncnode\nfcwd\nn/\n"
    assert list(occupants.parse_lsof(output)) == [(7, "zsh", "/Users/a b"), (12, "node", "/")]


def test_a_branch_with_its_own_commits_stays_and_is_picked_up_again(stage):
    place = create(stage)
    git(stage, place, "commit", "--quiet", "--allow-empty", "--message", "only here")
    assert remove(stage, place).silent and not place.exists()
    assert git(stage, create(stage), "log", "-1", "--format=%s") == "only here"


def test_only_a_branch_that_it_made_is_deleted(stage):
    stage.git("branch", "release")
    stage.configure(RECIPE, branch="{name}")
    assert remove(stage, create(stage, "release")).silent
    assert branches(stage) == ["main", "release"]


def test_nothing_but_a_linked_worktree_is_removed(stage):
    for path in (stage.root, stage.root / "app", stage.home, "", "app"):
        assert remove(stage, path).code == 1
    assert (stage.root / "app/main.py").exists()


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
    clone, ran = stage.root / "clone", stage.home / "ran"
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
    stage.cwd, stage.env["PATH"] = clone, f".:{stage.env['PATH']}"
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


@pytest.mark.once
def test_a_bare_repository_with_worktrees(stage):
    stage.git("clone", "--quiet", "--bare", ".", "../store.git")
    git(stage, "../store.git", "worktree", "add", "--quiet", "../main", "main")
    stage.cwd = stage.home / "main"
    stage.env["CLAUDE_PROJECT_DIR"] = str(stage.cwd)
    stage.write("../main/.env", "KEY=1\n")
    place = create(stage)
    assert place == stage.home / "store.worktrees/w" and (place / ".env").exists()
    assert remove(stage, place).silent and not place.exists()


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
