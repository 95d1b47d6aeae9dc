"""The hard cases of telling the agent from the person: prompts, Esc, subagents, odd trees."""

import time

import pytest

from recipes.engines.changes import call_events, calls, queries
from tests.recipes.engines.changes.session import Session, tree


@pytest.fixture(autouse=True)
def project(stage, session):
    stage.commit({"a.py": "a\n", "b.py": "b\n"})
    session.prompt()


def asked(session, call, agent_id=""):
    fields = {key: call[key] for key in ("tool_name", "tool_input")}
    session.send("PermissionRequest", agent_id=agent_id, **fields)


def written(changes):
    return sorted(path for path, change in changes.items() if change.written)


def test_a_save_at_a_permission_prompt_is_not_the_commands(stage, session, monkeypatch):
    monkeypatch.setattr(call_events, "_REPORT_SECONDS", 0.2)
    first = session.begin("Bash", command="./first")
    stage.write("first.py", "agent\n")
    second = session.begin("Bash", command="./second")
    asked(session, second)
    stage.write("b.py", "saved while deciding\n")
    time.sleep(0.3)
    began = time.monotonic()
    stage.write("a.py", "agent\n")
    session.send("PostToolUse", **second, duration_ms=(time.monotonic() - began) * 1000)
    assert written(session.end(first, second)) == ["a.py", "first.py"]
    session.undo()
    assert (stage.read("a.py"), stage.read("b.py")) == ("a\n", "saved while deciding\n")


def test_a_save_that_the_allowed_command_overwrites_is_kept(stage, session):
    call = session.begin("Bash", command="git reset -q --hard")
    asked(session, call)
    stage.write("a.py", "saved while deciding\n")
    call_events.at_shell_start(session.id, str(stage.root), "", "eval 'git reset -q --hard'")
    session.shell("git reset -q --hard")
    session.end(call)
    session.undo()
    assert stage.read("a.py") == "saved while deciding\n"


def test_another_agents_command_does_not_start_the_one_that_waits(stage, session):
    call = session.begin("Bash", command="sed -i s/a/b/ a.py")
    asked(session, call)
    call_events.at_shell_start(session.id, str(stage.root), "", "eval 'ls'")
    stage.write("a.py", "mine\n")
    session.send("Interrupt", reason="permission_denied")
    assert written(session.since_start()) == []


@pytest.mark.parametrize("command", ["pytest -q", "npm run build", "uv sync", "./slow"])
def test_a_save_during_a_job_or_a_long_command_stays_the_persons(
    stage, session, command, monkeypatch
):
    session.runs("echo 1 > earlier.py")
    if command == "./slow":
        monkeypatch.setattr(calls, "BRIEF_SECONDS", 0)
    call = session.begin("Bash", command=command)
    stage.write("a.py", "mine\n")
    stage.write("idea.md", "mine too\n")
    (stage.root / "b.py").unlink()
    assert not any(change.certain for change in session.end(call).values())
    assert session.is_stopped("git checkout -- a.py") and session.is_stopped("rm idea.md")
    assert "may be yours: a.py, b.py, idea.md" in session.undo()
    assert set(tree(stage.root)) == {"README.md", "a.py", "idea.md"}
    session.undo("--force")
    assert (stage.read("a.py"), stage.read("b.py")) == ("a\n", "b\n")


def test_what_a_long_command_names_is_the_agents(stage, session):
    call = session.begin("Bash", command="sed -i s/a/x/ a.py && pytest")
    stage.write("a.py", "x\n")
    stage.write("b.py", "mine\n")
    assert written(session.end(call)) == ["a.py"]


def test_a_save_between_two_edits_of_a_batch_is_marked_and_restorable(stage, session):
    batch = []
    for command, text in (("./edit", "1\n"), ("pytest", "1\nmine\n"), ("./edit again", "2\n")):
        batch.append(session.begin("Bash", command=command))
        stage.write("a.py", text)
    assert session.end(*batch)["a.py"].touched_since and not session.owns("a.py")
    assert any("mine" in stage.read("a.py") for _ in session.visit_checkpoints())


@pytest.mark.parametrize(
    ("away", "back"),
    [
        ("git stash -q", "git stash pop -q"),
        ("git stash -q", "git stash pop -q && echo more >> a.py"),
        ("git diff > ../p.diff; git checkout -q .", "git apply ../p.diff"),
        ("cp a.py ../saved; git checkout -q .", "sh -c 'cat ../saved > a.py'"),
    ],
)
def test_the_persons_work_stays_theirs_when_it_comes_back(stage, session, away, back):
    stage.write("a.py", "a\nmine\n")
    session.runs(away)
    assert written(session.runs(back)) == []
    assert session.is_stopped("git checkout -- a.py")
    session.cli("undo", "--yes")
    assert "mine" in stage.read("a.py")


@pytest.mark.parametrize("before_the_session", [True, False])
@pytest.mark.parametrize(
    "command",
    ["git checkout -- a.py", "git restore a.py", "git show :a.py > a.py", "git checkout -q ."],
)
def test_staged_work_stays_the_persons_when_it_comes_back(
    stage, session, command, before_the_session
):
    stage.write("a.py", "a\nstaged\n")
    session.shell("git add a.py")
    session.prompt()
    stage.write("a.py", "a\nunstaged\n")
    if before_the_session:
        session = Session(stage)
    session.prompt()
    assert written(session.runs(command)) == []
    assert stage.read("a.py") == "a\nstaged\n" and not session.owns("a.py")
    session.undo()
    assert stage.read("a.py") == "a\nunstaged\n"


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("git checkout side -- a.py", []),
        ("git restore --source side a.py", []),
        ("git checkout side -- a.py && echo more >> a.py", ["a.py"]),
    ],
)
def test_a_file_taken_from_another_branch_is_not_written(stage, session, command, expected):
    session.shell("git checkout -qb side && echo side > a.py && git commit -qam side")
    session.shell("git checkout -q -")
    session.prompt()
    assert written(session.runs(command)) == expected
    session.undo()
    assert stage.read("a.py") == "a\n"


def test_a_commit_that_is_unwound_and_edited_stays_the_persons(stage, session):
    stage.commit({"a.py": "a\nmine\n"})
    assert written(session.runs("git reset -q HEAD~1 && echo x >> a.py")) == []
    assert session.is_stopped("git checkout -- a.py")
    session.undo()
    assert stage.read("a.py") == "a\nmine\n"


def test_the_agents_work_stays_its_own_through_a_stash(session):
    session.writes("a.py", "agent\n")
    session.runs("git stash -q")
    session.runs("git stash pop -q")
    assert session.owns("a.py") and session.since_start()["a.py"].written and not session.said


def test_a_session_closed_in_mid_command_misleads_no_later_undo(stage, session):
    session.begin("Bash", command="sed -i s/b/x/ b.py && npm run dev")
    stage.write("b.py", "the person works on\n")
    later = Session(stage)
    later.send("SessionStart", source="startup")
    later.runs("sed -i s/a/broken/ a.py")
    later.undo()
    later.undo()
    assert (stage.read("a.py"), stage.read("b.py")) == ("a\n", "the person works on\n")


def test_another_sessions_record_hides_no_overwrite(stage, session):
    Session(stage).runs("echo generated | tee a.py")
    stage.write("a.py", "generated\nmine\n")
    session.runs("./generate 2>/dev/null || echo generated > a.py")
    session.undo()
    assert stage.read("a.py") == "generated\nmine\n"


@pytest.mark.parametrize("seconds", [-3600, 1, 3600])
def test_the_disks_clock_need_not_be_the_machines(stage, session, monkeypatch, seconds):
    real = time.time_ns
    monkeypatch.setattr(time, "time_ns", lambda: real() + seconds * 10**9)
    monkeypatch.setattr(time, "time", lambda: real() / 1e9 + seconds)
    call = session.begin("Bash", command="./edit")
    stage.write("a.py", "1\n")
    assert written(session.end(call)) == written(session.writes("a.py", "2\n")) == ["a.py"]


def test_an_edit_that_was_refused_claims_nothing(stage, session):
    call = session.begin("Edit", file_path=str(stage.root / "a.py"))
    asked(session, call)
    stage.write("a.py", "I will do it myself\n")
    session.send("Interrupt", reason="permission_denied")
    assert session.token == "" and not session.owns("a.py")
    assert "Nothing to undo" in session.undo()


def test_esc_leaves_in_doubt_a_command_that_may_not_have_been_allowed(stage, session):
    asked(session, session.begin("Bash", command="touch a.py && ./fix"))
    session.shell("echo x | tee *.py")
    session.send("Interrupt", reason="stop")
    assert "maybe yours: a.py, b.py" in session.cli("checkpoints")[1]


def test_a_prompt_that_is_queued_does_not_end_the_call(stage, session):
    call = session.begin("Bash", command="./slow")
    stage.write("a.py", "agent\n")
    session.prompt("And then this.")
    stage.write("b.py", "agent\n")
    assert written(session.end(call)) == ["a.py", "b.py"]


def test_the_token_sees_an_edit_earlier_in_the_batch(stage, session):
    call = session.begin("Edit", file_path=str(stage.root / "a.py"))
    stage.write("a.py", "agent\n")
    assert queries.token(session.send("TaskCompleted"))
    assert written(session.end(call)) == ["a.py"]


def test_the_persons_rename_is_not_the_commands(stage, session):
    (stage.root / "b.py").rename(stage.root / "renamed.py")
    assert list(session.runs("touch new.py")) == ["new.py"]


def test_esc_ends_the_call_and_keeps_its_changes(stage, session):
    session.begin("Bash", command="./slow")
    stage.write("a.py", "half done\n")
    session.send("Interrupt")
    token = session.token
    stage.write("b.py", "person\n")
    session.prompt()
    assert list(session.since_start()) == ["a.py"] and session.token == token != ""


def test_a_call_whose_end_nobody_saw_counts_but_is_not_claimed(stage, session):
    session.begin("Bash", command="./slow")
    stage.write("a.py", "whose?\n")
    (stage.root / "b.py").unlink()
    session.prompt()
    assert session.token and written(session.since_start()) == []
    assert "may be yours: a.py, b.py" in session.undo()
    assert stage.read("a.py") == "whose?\n"


def test_undo_finds_what_a_killed_client_never_reported(stage, session):
    session.begin("Bash", command="rm a.py")
    session.shell("rm a.py")
    session.undo()
    assert stage.read("a.py") == "a\n"


def test_each_agents_batch_has_its_own_changes(stage, session):
    slow = session.begin("Bash", "helper", command="./slow")
    stage.write("b.py", "helper\n")
    assert list(session.writes("a.py", "main\n")) == ["a.py"]
    session.prompt()
    stage.write("c.py", "helper\n")
    assert sorted(session.end(slow, agent_id="helper")) == ["b.py", "c.py"]


def test_a_subagent_that_esc_may_have_ended_claims_no_more(stage, session):
    session.begin("Bash", "helper", command="./slow")
    session.send("Interrupt")
    stage.write("a.py", "person\n")
    session.prompt()
    assert written(session.since_start()) == []


def test_a_command_is_over_once_its_agent_waits_for_a_subagent(stage, session):
    command = session.begin("Bash", command="./quick")
    agent = session.begin("Agent", prompt="Look around.")
    stage.write("a.py", "person\n")
    assert session.end(command, agent) == {}


def test_a_worktree_has_a_record_of_its_own(stage, session):
    stage.git("worktree", "add", "-q", ".claude/worktrees/w")
    stage.write(".claude/worktrees/w/b.py", "there before\n")
    changes = session.runs("cd .claude/worktrees/w && echo x | tee -a *.py")
    assert {c.root for c in changes.values()} == {str(stage.root / ".claude/worktrees/w")}
    assert changes["b.py"].before() == b"there before\n" and session.token == ""
    session.cwd = stage.root / ".claude/worktrees/w"
    assert session.token
    session.undo()
    assert stage.read(".claude/worktrees/w/b.py") == "there before\n"


def test_a_submodules_files_belong_to_the_project(stage, session):
    stage.git("clone", "-q", ".", "../library")
    stage.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", "../library", "lib")
    stage.commit()
    before = tree(stage.root)
    session.prompt()
    assert session.runs("echo x | tee lib/*.py")["lib/b.py"].before() == b"b\n"
    changes = session.runs("cd lib && echo y > README.md && git commit -qam y")
    assert written(changes) == ["lib/README.md"]
    session.undo()
    session.undo()
    assert tree(stage.root) == before


def test_a_repository_with_no_commit(stage, session):
    session.shell("rm -rf .git && git init -q && git add a.py")
    session.id = "../another/id"
    session.prompt()
    changes = session.runs("echo x | tee *.py && git add -A && git commit -qm first")
    assert written(changes) == ["a.py", "b.py"] and changes["a.py"].before() == b"a\n"


def test_outside_git_all_files_are_recorded(stage, session):
    session.shell("rm -rf .git")
    session.id = "plain"
    session.prompt()
    assert session.writes("a.py", "x\n")["a.py"].before() == b"a\n"
    assert not session.writes("new.py", "n\n")["new.py"].existed
    assert session.owns("new.py") and not session.owns("a.py")
    assert session.writes("../elsewhere.txt", "x\n") == {}
    token = session.token
    assert sorted(session.runs("ls | grep ^[bn] | xargs rm")) == ["b.py", "new.py"]
    assert session.token != token
    session.undo()
    assert stage.read("b.py") == "b\n"


def test_a_folder_of_repositories_is_recorded_and_undone_as_one(stage, session):
    session.shell("rm -rf .git; mkdir api; cd api; git init -q; echo 1 > x; git add x; echo 2 >> x")
    session.id = "several"
    session.prompt()
    before = tree(stage.root)
    call = session.begin("Bash", command="./edit")
    session.shell("echo 3 | tee a.py api/x")
    assert written(session.end(call)) == ["a.py", "x"]
    assert queries.changed_during_calls(session.context()) == ["a.py", "api/x"]
    session.undo()
    assert tree(stage.root) == before


def test_files_that_were_there_when_git_went_are_not_taken_for_new(stage, session):
    session.runs("rm -rf .git; echo 1 > a.py")
    session.undo()
    assert (stage.read("a.py"), stage.read("b.py")) == ("a\n", "b\n")


def test_an_edit_in_an_ignored_folder_is_recorded(stage, session):
    stage.commit({".gitignore": "build/\n"})
    stage.write("build/x.js", "built\n")
    session.prompt()
    assert session.writes("build/x.js", "patched\n")["build/x.js"].before() == b"built\n"
    assert not session.writes("build/y.js", "new\n")["build/y.js"].existed
    assert session.owns("build/y.js") and not session.owns("build/x.js")


def test_a_batch_alone_is_enough_for_a_named_file(stage, session):
    session.id = "no earlier event"
    stage.write("a.py", "x\n")
    stage.write("b.py", "person\n")
    call = {"tool_name": "Write", "tool_input": {"file_path": str(stage.root / "a.py")}}
    changes = session.end(call)
    assert written(changes) == ["a.py"] and changes["a.py"].before() == b"a\n"
    assert not session.owns("a.py")


def test_the_agent_owns_what_only_it_wrote_while_the_store_has_it(stage, session):
    session.runs("echo x >> a.py; echo n > new.py")
    assert session.owns("a.py") and session.owns("new.py") and not session.owns("b.py")
    stage.write("a.py", "a\nx\nmine\n")
    assert not session.owns("a.py")
    session.writes("a.py", "a\nx\nmine\nmore\n")
    assert not session.owns("a.py")
    stage.git("commit", "-qam", "Mine is safe now")
    session.prompt()
    session.writes("a.py", "again\n")
    assert session.owns("a.py")
    for copy in stage.state_dir.glob("changes/v1/*/copies/*"):
        copy.write_text("damaged")
    assert not session.owns("a.py")


@pytest.mark.parametrize(
    "command", ["mv notes moved", "cp notes moved", "cat notes b.py > moved; rm notes"]
)
def test_moving_the_persons_work_does_not_make_it_the_agents(stage, session, command):
    stage.write("notes", "mine\n")
    session.prompt()
    session.runs(command)
    assert not session.owns("moved")


def test_the_agent_owns_what_it_wrote_earlier_in_the_batch(stage, session):
    call = session.begin("Write", file_path=str(stage.root / "scratch.py"))
    stage.write("scratch.py", "x\n")
    assert not session.is_stopped("rm scratch.py")
    assert written(session.end(call)) == ["scratch.py"]


def test_the_agent_may_remove_a_folder_that_holds_only_its_own_files(stage, session):
    session.runs("mkdir scratch; cd scratch; echo 1 > x; echo 2 > y")
    assert not session.is_stopped("rm -rf scratch")
    stage.write("scratch/z", "mine\n")
    assert session.is_stopped("rm -rf scratch")
