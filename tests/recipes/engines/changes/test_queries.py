"""What the record says was changed, by whom, and from what."""

import pytest

from recipes.engines.changes import attribution, queries
from tests.recipes.engines.changes.session import Session, by_path, tree


@pytest.fixture(autouse=True)
def project(stage):
    stage.commit({"a.py": "a\n", "b.py": "b\n", ".gitignore": ".env\n*.db\nbuild/\nlocal/\n"})


def test_shell_edits_come_with_what_the_files_held(stage, session):
    stage.write("notes.txt", "mine\n")
    session.prompt()
    changes = session.runs("echo x >> a.py; rm b.py; echo n > new.py; echo more >> notes.txt")
    assert {path: (c.before(), c.exists, c.had_persons_work) for path, c in changes.items()} == {
        "a.py": (b"a\n", True, False),
        "b.py": (b"b\n", False, False),
        "new.py": (None, True, False),
        "notes.txt": (b"mine\n", True, True),
    }
    assert all(change.written for change in changes.values())


def test_batch_prompt_and_session_with_a_commit_in_between(session):
    session.prompt()
    session.writes("a.py", "1\n")
    assert session.runs("git commit -qam one") == {}
    session.prompt()
    session.writes("a.py", "2\n")
    assert session.writes("a.py", "3\n")["a.py"].before() == b"2\n"
    assert by_path(queries.since_prompt(session.context()))["a.py"].before() == b"1\n"
    assert session.since_start()["a.py"].before() == b"a\n"
    assert [change.path for change in queries.changed_files(session.id)] == ["a.py"]


def test_a_save_between_calls_is_the_persons(stage, session):
    session.prompt()
    stage.write("b.py", "saved\n")
    stage.write("mine.py", "saved\n")
    assert list(session.runs("echo x >> a.py")) == ["a.py"]
    assert list(session.since_start()) == ["a.py"]


@pytest.mark.parametrize("how", ["writes", "runs"])
def test_a_save_just_before_the_agent_changes_the_same_file(stage, session, how):
    session.prompt()
    stage.write("a.py", "saved\n")
    changes = session.writes("a.py", "x\n") if how == "writes" else session.runs("echo x > a.py")
    assert changes["a.py"].before() == b"saved\n" and changes["a.py"].had_persons_work
    assert not session.owns("a.py")


def test_an_edit_claims_only_the_file_that_it_names(stage, session):
    session.prompt()
    call = session.begin("Edit", file_path=str(stage.root / "a.py"))
    stage.write("a.py", "agent\n")
    stage.write("b.py", "person\n")
    assert list(session.end(call)) == ["a.py"]


def test_what_git_brings_in_is_not_written(stage, session):
    stage.git("checkout", "-qb", "other")
    stage.commit({"a.py": "other\n", "c.py": "c\n"})
    stage.git("checkout", "-q", "main")
    stage.write("b.py", "stashed\n")
    stage.write("loose.py", "stashed too\n")
    stage.git("stash", "-qu")
    session.prompt()
    changes = session.runs("git merge -q other")
    changes.update(session.runs("echo more >> c.py"))
    changes.update(session.runs("git stash pop -q"))
    assert {path: change.written for path, change in changes.items()} == {
        "a.py": False,
        "b.py": False,
        "loose.py": False,
        "c.py": True,
    }
    assert changes["c.py"].before() == b"c\n"
    assert session.owns("c.py") and not session.owns("b.py")


def test_what_is_written_and_committed_in_one_command_is_written(session):
    session.prompt()
    changes = session.runs("git checkout -qb f && echo x | tee -a *.py && git commit -qam x")
    assert changes["a.py"].written and changes["a.py"].before() == b"a\n"


def test_the_token_follows_the_changes_during_writing_calls(stage, session):
    session.prompt()
    stage.write("b.py", "person\n")
    session.runs("mkdir -p __pycache__ build; touch __pycache__/a.pyc build/x test.db")
    assert session.token == ""
    session.runs("echo x >> a.py")
    first = session.token
    session.prompt()
    session.runs("true")
    assert session.token == first != ""
    session.writes("c.py", "c\n", agent_id="helper")
    assert session.token != first


def test_a_rewrite_belongs_to_the_batch(stage, session):
    session.prompt()
    session.writes("a.py", "x=1\n")
    with queries.Rewriting(session.batch, [str(stage.root / "a.py")]):
        stage.write("a.py", "x = 1\n")
    assert by_path(queries.in_batch(session.batch))["a.py"].before() == b"a\n"
    token = session.token
    session.prompt()
    assert session.owns("a.py") and session.token == token
    assert not session.since_start()["a.py"].touched_since


def test_two_sessions_keep_separate_records(stage, session):
    other = Session(stage)
    session.prompt()
    other.prompt()
    slow = session.begin("Bash", command="./edit")
    other.writes("b.py", "the other session\n")
    stage.write("a.py", "made\n")
    assert list(session.end(slow)) == ["a.py"]
    other.prompt()
    assert list(other.since_start()) == ["b.py"]
    assert other.owns("b.py") and not session.owns("b.py")


def test_output_built_earlier_in_the_batch_is_no_change(stage, session):
    stage.commit({".gitignore": "dist/\n"})
    session.prompt()
    build = session.begin("Bash", command="npm run build")
    stage.write("dist/app.js", "built\n")
    assert not session.end(build, session.begin("Bash", command="node dist/app.js"))


def test_the_gate_hears_of_changes_whoever_is_credited(stage, session):
    session.prompt()
    stage.write("b.py", "saved while nothing ran\n")
    call = session.begin("Bash", command="pytest")
    stage.write("a.py", "saved while tests ran\n")
    stage.write("test.db", "a by-product\n")
    session.end(call)
    assert session.token and queries.changed_during_calls(session.context()) == ["a.py"]


def test_a_background_command_counts_until_the_client_lists_it_no_more(stage, session):
    session.prompt()
    session.end(session.begin("Bash", command="./codemod", run_in_background=True))
    session.send("Stop", background_tasks=[{"type": "shell", "status": "running"}])
    stage.write("a.py", "later\n")
    token = session.token
    assert token and not session.since_start()["a.py"].certain
    stage.write("b.py", "the person's\n")
    session.prompt()
    assert session.token == token


def test_the_tree_is_laid_out_as_the_session_found_it(stage, session):
    stage.write("a.py", "uncommitted\n").chmod(0o755)
    stage.write(".env", "A=1\n")
    (stage.root / "link").symlink_to("a.py")
    (stage.root / "README.md").unlink()
    before = tree(stage.root)
    session.prompt()
    session.runs("echo x | tee *.py new .env && git add -A && git commit -qm x")
    assert queries.lay_out_initial_tree(session.context(), str(stage.folder / "then"))
    assert tree(stage.folder / "then") == before
    assert not queries.lay_out_initial_tree(Session(stage).context(), str(stage.folder / "other"))


def test_a_large_branch_switch_adds_little_to_the_log(stage, session):
    stage.git("checkout", "-qb", "side")
    stage.commit({f"lib/{number}": "1\n" for number in range(300)})
    session.prompt()
    assert len(session.runs("git checkout -q main")) == attribution.MAX_FOLLOWERS
    assert session.token and queries.changed_during_calls(session.context()) is None
    assert "HEAD has moved" in session.undo() and not stage.git("status", "--short")
