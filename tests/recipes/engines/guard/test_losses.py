"""Verdicts that depend on more state than the example project has. No command is run."""

import re

import pytest

from tests.support.guard import ExampleProject, outside_commands


def at_stake(project, command):
    return "; ".join(finding.at_stake for finding in project.judge(command).findings)


def test_judging_changes_nothing_in_the_repository(example):
    example.make_dirty()
    (example.root / "README.md").touch()  # a stale index is what git likes to refresh

    def contents():
        return {path: path.read_bytes() for path in example.home.rglob("*") if path.is_file()}

    before = contents()
    line = "git reset --hard main; git clean -fdx; git stash clear; git branch -D wip; rm -rf ."
    assert len(example.rules(line)) >= 5 and contents() == before


@pytest.mark.parametrize("above", [".cache", "build"])
def test_a_name_above_the_home_folder_frees_nothing_in_it(example, above):
    inner = ExampleProject(example.root / above)
    for cwd in (inner.root, inner.home):
        inner.root = cwd
        assert inner.rules("rm -rf ~/Documents") == ["files.delete"]
        assert inner.rules("rm -rf ~/.cache ~/project/dist") == []


def test_a_project_without_git_in_a_cache_folder_is_not_free(example):
    example.write({"../.cache/draft/plan.txt": "x\n", "../.cache/pip/wheel": "x\n"})
    example.root = example.home / ".cache/draft"
    assert example.rules("rm plan.txt", project_dir=str(example.root)) == ["files.delete"]
    assert example.rules("rm -r ../pip", project_dir=str(example.root)) == []


def test_a_stop_names_each_file_as_text(example):
    example.write({"src/app.py": "a\nb\n", "new\x1b[2J é.txt": "x\n", "-rf": "x\n"})
    reason = example.judge("rm -rf ./*").reason
    assert "src/app.py, +2 -1 uncommitted; -rf, untracked; new\\x1b[2J é.txt, untracked" in reason


@pytest.mark.parametrize(
    ("name", "kept"),
    [
        ("dev.sqlite3", True),
        ("config/master.key", True),
        ("config/database.yml", True),
        ("research/ideas.md", True),
        ("uploads/1.png", True),
        ("infra/terraform.tfstate", True),
        ("labels.csv", True),
        ("scratch/try.py", True),
        ("out/model.pt", True),
        ("bin/deploy.sh", False),
        ("lib/index.js", False),
        ("public/api/index.md", False),
        ("vendor/pkg/schema.sql", False),
        ("target/debug/app", False),
        ("logs/dev.log", False),
    ],
)
def test_an_ignored_file_is_free_only_if_it_is_output_or_small_and_copied(example, name, kept):
    top = name.partition("/")[0]
    example.commit({".gitignore": f"/{top}\n.env\n", "composer.json": "{}\n"})
    example.write({name: "content\n"})
    assert bool(example.rules(f"rm -rf {top}")) == kept
    assert bool(example.rules(f"git clean -fdX {top}")) == kept


def test_without_a_copy_neither_a_rewrite_nor_a_doubtful_folder_passes(example):
    example.commit({".gitignore": ".env\nout/\n"})
    example.write({"out/results.json": "[3]\n", "notes.md": "mine\n"})
    for line in ("rm -rf out", "cat > notes.md <<EOF\nnew\nEOF"):
        assert example.rules(line) == []
        assert example.rules(line, store_holds=lambda file: False)


def test_bytes_that_git_only_seems_to_hold_are_a_loss(example):
    example.git("config", "filter.strip.clean", "grep -v output")
    attributes = "*.nb filter=strip\n"
    example.commit({".gitattributes": attributes, "a.nb": "code\noutput\n", "b.nb": "code\n"})
    example.commit({"local.ini": "a\n"})
    example.git("update-index", "--assume-unchanged", "local.ini")
    example.write({"local.ini": "mine\n"})
    trusted = {"trusts": lambda root: True}
    assert example.rules("rm b.nb", **trusted) == []
    for line in ("rm a.nb", "rm local.ini", "echo > local.ini", "git checkout -- local.ini"):
        assert example.rules(line, **trusted), line


def test_a_folder_that_is_only_called_build_is_judged_by_git(example):
    example.commit({".gitignore": ".env\n", "build/release.sh": "one\n"})
    assert example.rules("rm -rf build") == []
    example.write({"build/release.sh": "two\n"})
    assert "build/release.sh" in at_stake(example, "rm -rf build")


def test_a_link_goes_without_its_target_unless_a_slash_follows_it(example):
    (example.root / "docs-link").symlink_to(example.home / "Documents")
    assert example.rules("rm -rf docs-link; ln -sfn README.md docs-link") == []
    assert "report.txt" in at_stake(example, "rm -rf docs-link/")
    assert "report.txt" in at_stake(example, "echo > docs-link/report.txt")


def test_another_clone_can_go_only_when_a_remote_has_it_all(example):
    example.git("clone", "-q", "../.origin.git", "../copy")
    assert example.rules("rm -rf ~/copy") == []
    example.git("-C", "../copy", "commit", "-q", "--allow-empty", "-m", "Local")
    assert "1 commit on no remote" in at_stake(example, "rm -rf ~/copy")


def test_worktrees_are_judged_even_in_a_temp_folder(example, tmp_path):
    tree = tmp_path.resolve() / "tree"
    example.git("worktree", "add", "-q", str(tree), "main")
    (tree / ".env").write_text("MODE=local\n")
    assert example.rules(f"git worktree remove --force {tree}") == []
    (tree / "README.md").write_text("edited\n")
    for line in ("git worktree remove -f tree", f"rm -rf {tree}", f"git -C {tree} checkout ."):
        assert "README.md" in at_stake(example, line)
    assert example.rules("git worktree remove tree") == []  # git itself refuses
    (tree / ".env").write_text("MODE=mine\n")
    assert ".env" in at_stake(example, "git worktree remove tree")


def test_submodules(example):
    line = "git submodule foreach --recursive git reset --hard"
    assert example.rules(line) == []
    origin = str(example.home / ".origin.git")
    example.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", origin, "lib")
    example.commit({})
    assert example.rules(line) == []
    example.write({"lib/README.md": "edited\n"})
    assert "lib/README.md" in at_stake(example, line)
    assert example.rules("git reset --hard") == []
    assert "lib/README.md" in at_stake(example, "git reset --hard --recurse-submodules")
    trusting = {"trusts": lambda root: True}
    assert example.rules("git submodule deinit -f lib", **trusting) == ["git.remove-worktree"]


def test_a_repository_without_a_commit(example):
    example.git("init", "-q", "../fresh")
    example.write({"../fresh/a.txt": "a\n"})
    example.git("-C", "../fresh", "add", ".")
    assert "a.txt, uncommitted" in at_stake(example, "cd ../fresh && git reset --hard")


def test_a_squashed_branch_can_go(example):
    example.make_dirty().git("stash", "-u")
    assert "wip, 1 commit found nowhere else" in at_stake(example, "git branch -D wip")
    example.git("checkout", "-q", "main")
    example.git("merge", "--squash", "wip")
    example.commit({})
    example.commit({"src/wip.py": "changed since\n"})
    assert example.rules("git branch -D wip") == []


def test_a_rebased_branch_can_go(example):
    example.make_dirty().git("stash", "-u")
    example.commit({"other.txt": "x\n"})
    example.git("cherry-pick", "wip")
    assert example.rules("git branch -D wip") == []


def test_a_reset_counts_unpushed_commits(example):
    assert example.rules("git reset --hard HEAD~1") == []
    example.commit({"a.txt": "a\n"}, "Local")
    assert '(latest: "Local")' in at_stake(example, "git reset --hard origin/feature")
    assert example.rules("git branch keep && git reset --hard origin/feature") == []


def test_taking_one_side_of_a_conflict_and_dropping_the_applied_stash_pass(example):
    example.write({"README.md": "mine\n"})
    example.git("stash", "-q")
    example.commit({"README.md": "theirs\n"})
    with pytest.raises(Exception, match="non-zero"):
        example.git("stash", "pop")
    assert example.rules("git checkout --theirs README.md") == []
    assert example.rules("git stash drop") == []
    example.git("reset", "-q", "--hard")
    assert example.rules("git stash drop") == ["git.drop-stash"]


def test_a_forced_push_asks_when_it_drops_somebody_elses_commits(example):
    example.git("commit", "-q", "--amend", "-m", "Reworded")
    assert example.rules("git push --force") == []
    example.write({"b.txt": "b\n"})
    example.git("add", "b.txt")
    example.git("commit", "-qm", "Theirs", "--author", "Other <other@example.com>")
    example.git("push", "-qf")
    example.git("reset", "-q", "--hard", "HEAD~1")
    assert "1 commit by other@example.com" in at_stake(example, "git push --force-with-lease")


def test_the_remotes_default_branch_is_protected_under_any_name(example):
    example.git("remote", "set-head", "origin", "feature")
    assert example.rules("git push -f") == ["git.force-push"]
    assert example.rules("git push -f", protected_branches=[]) == []


def test_aliases_are_followed(example):
    example.git("config", "alias.co", "checkout")
    example.git("config", "alias.wipe", "!git add -A && git reset --hard")
    assert example.rules("git co .; git wipe; git lg") == []
    example.write({"src/app.py": "edited\n"})
    assert example.rules("git co .") == example.rules("git wipe") == ["git.discard-changes"]


def test_a_list_of_names_in_a_file_is_read(example):
    example.write({"../list": "dist/app.js\n"})
    assert example.rules("xargs rm < ~/list; rm $(cat ~/list)") == []
    assert example.rules("ls -A > ~/list && xargs rm < ~/list")
    example.write({"../list": "dist/app.js\n.env\n"})
    assert ".env" in at_stake(example, "cat ~/list | xargs rm")


def test_the_agents_own_files_go_by_name_but_not_in_bulk(stage):
    stage.commit({"src/app.py": "saved\n", "src/old.py": "saved\n"})
    stage.write("src/old.py", "the person's\n")
    stage.start()
    stage.agent_writes("src/app.py", "the agent's\n")
    stage.agent_writes("src/old.py", "the person's\nand the agent's\n")
    stage.agent_runs("mkdir try && echo x > try/probe.py")
    ordinary = (
        "git restore src/app.py; echo y > try/probe.py; cp README.md src/app.py; rm try/p*.py"
    )
    assert stage.propose(ordinary.replace("p*", "probe")).silent
    for line in ("rm try/*.py", "git clean -fd", "git checkout -- src/old.py", "rm src/old.py"):
        assert stage.propose(line).decision == "ask", line
    stage.write("src/app.py", "the agent's\nand then the person's\n")
    assert stage.propose("git restore src/app.py").decision == "ask"


def test_without_a_stored_copy_the_agents_own_file_asks(stage):
    stage.start()
    stage.agent_writes("probe.py", "x = 1\n")
    assert stage.propose("rm probe.py").silent
    assert stage.cli("purge", "--yes").returncode == 0
    assert stage.propose("rm probe.py").decision == "ask"


def test_find_by_inode_takes_only_that_file(dirty):
    inodes = [(dirty.root / name).stat().st_ino for name in ("README.md", "notes/todo.txt")]
    assert [dirty.rules(f"find . -inum {n} -delete") for n in inodes] == [[], ["files.delete"]]


@pytest.mark.once
def test_few_of_a_real_agents_commands_are_interrupted(clean):
    commands = outside_commands("agent-commands.jsonl")
    at_home = [re.sub(r"/(Users|home)/user\b", str(clean.home), text) for text in commands]
    stopped = [text for text in at_home if clean.rules(text)]
    assert len(stopped) <= len(commands) / 200, stopped
