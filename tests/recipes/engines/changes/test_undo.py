"""Taking changes back, through the commands."""

import errno
import json
import os
import random
import re
import shutil
import subprocess
import sys

import pytest

from recipes.engines.changes import scan
from tests.recipes.engines.changes.session import Session, tree
from tests.support.sandbox import ROOT

ENV = "TOKEN=hunter2-original\r\nPORT=1\r\n"


@pytest.fixture(autouse=True)
def project(stage):
    stage.commit(
        {"src/a.py": "a\n", "src/b.py": "b\n", ".gitignore": ".env\nlocal/\nnode_modules/\n"}
    )
    stage.write("src/a.py", "an hour of work\n").chmod(0o755)
    stage.write("notes/todo.txt", b"\xff\x00 not text")
    stage.write(".env", ENV).chmod(0o600)
    stage.write("local/settings.ini", "[mine]\n")


def ids(session, kind="agent"):
    """Oldest first."""
    listed = json.loads(session.cli("checkpoints", "--json", "--all")[1])
    return [one["id"] for one in reversed(listed) if one["kind"] == kind]


@pytest.mark.parametrize(
    "command",
    [
        "rm -rf src notes",
        "git reset -q --hard",
        "git clean -fdxq",
        "sed -i.bak s/./x/ src/*.py .env",
        "mv src lib && mv notes/todo.txt src",
        "rm -r src && mv notes src",
        "git stash -qa",
    ],
)
def test_everything_comes_back_and_git_is_not_touched(stage, session, command):
    before = tree(stage.root)
    session.prompt()
    session.runs(command)
    repository = tree(stage.root / ".git")
    assert tree(stage.root) != before
    session.undo()
    assert tree(stage.root) == before
    assert tree(stage.root / ".git") == repository


@pytest.mark.parametrize(
    "command",
    [
        "git reset -q --hard && git clean -fdq",
        "sh tidy.sh",
        'for f in src/*.py notes/*; do echo x > "$f"; done',
        "cp local/settings.ini 'notes/new one'",
    ],
)
def test_saves_since_the_last_snapshot_come_back_too(stage, session, command):
    stage.write("tidy.sh", "rm -r src notes\n")
    session.prompt()
    stage.write("src/b.py", "saved while the model thought\n")
    stage.write("notes/new one", "so was this\n" * 100_000)
    before = tree(stage.root)
    session.runs(command)
    session.undo()
    assert tree(stage.root) == before


def test_an_older_state_is_not_passed_off_as_a_save_that_has_no_copy(stage, session, monkeypatch):
    session.prompt()
    stage.write("src/b.py", "saved while the model thought\n")
    monkeypatch.setattr(scan, "MAX_COPIES", 0)
    session.runs("rm src/b.*")
    assert "src/b.py was replaced or deleted, and checkpoints hold no copy" in session.said[0]
    assert "src/b.py: there is no copy" in session.cli("undo", "--yes")[1]


def test_what_git_does_not_know_of_a_tracked_file_comes_back(stage, session):
    stage.commit({"etc/private": "p\n", "etc/shared": "s\n", "etc/local": "l\n"})
    stage.git("update-index", "--skip-worktree", "etc/local")
    stage.write("etc/local", "hidden from git status\n")
    (stage.root / "etc/private").chmod(0o600)
    (stage.root / "etc/shared").chmod(0o640)
    before = tree(stage.root)
    session.prompt()
    session.runs("rm -r etc")
    session.undo()
    assert tree(stage.root) == before


def test_a_file_that_was_moved_in_goes_back_or_stays(stage, session):
    thesis = stage.write("../thesis.tex", "three years\n")
    stage.write(stage.folder / "tmp/upload.csv", "not recorded there\n")
    session.prompt()
    session.runs("mv ../thesis.tex ../../tmp/upload.csv . && mv src/a.py c.py")
    assert "upload.csv: it may be your only copy" in session.undo()
    assert thesis.exists() and stage.read("upload.csv") and not (stage.root / "c.py").exists()


def test_a_copy_stays_if_its_original_has_gone(stage, session):
    session.prompt()
    session.runs("cp src/a.py copy.py")
    stage.git("checkout", "src")
    assert "copy.py: it may be your only copy" in session.cli("undo", "--yes")[1]


def test_a_named_file_outside_the_project_comes_back(stage, session):
    plan = stage.write("../Documents/plan.md", "the only copy\n")
    stage.git("init", "--quiet", "..")  # dotfiles
    session.prompt()
    session.writes("../Documents/plan.md", "new\n")
    session.undo()
    assert plan.read_text() == "the only copy\n"
    session.runs("rm -r ../Documents")
    session.undo("../Documents/plan.md")
    assert plan.read_text() == "the only copy\n"


def test_content_that_was_only_staged_can_be_had_back(stage, session):
    stage.write("src/b.py", "staged\n")
    stage.git("add", "src/b.py")
    stage.write("src/b.py", "later\n")
    session.prompt()
    session.runs("git reset -q --hard")
    text = session.undo()
    assert stage.read("src/b.py") == "later\n"
    session.undo("--force", re.search(r"is checkpoint (\w+)", text)[1])
    assert stage.read("src/b.py") == "staged\n"


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give files away")
def test_files_keep_their_owner(stage, session):
    for path in ("src/a.py", ""):
        os.chown(stage.root / path, 1000, 1000)
    stage.git("config", "--global", "safe.directory", "*")
    session.prompt()
    session.runs("echo x >> src/a.py; rm -r notes")
    session.undo()
    owners = {(stage.root / path).stat().st_uid for path in ("src/a.py", "notes", "notes/todo.txt")}
    assert owners == {1000}


def test_a_nested_clone_has_its_own_checkpoints_and_its_loss_is_said(stage, session):
    stage.git("init", "--quiet", "inner")
    stage.write("inner/w.txt", "work\n")
    session.prompt()
    session.runs("echo x > inner/w.txt")
    assert "Nothing to undo" in session.undo()
    session.undo(str(stage.root / "inner/w.txt"))
    assert stage.read("inner/w.txt") == "work\n"
    session.runs("rm -rf inner")
    assert "inner/ was replaced or deleted" in session.said[0]


def test_a_commit_is_taken_back_in_the_files_but_not_in_the_branch(stage, session):
    before = tree(stage.root)
    session.prompt()
    session.runs("echo x | tee src/*.py && git commit -qam x")
    head = stage.git("rev-parse", "HEAD")
    session.undo()
    assert tree(stage.root) == before and stage.git("rev-parse", "HEAD") == head


def test_again_goes_further_back_and_an_undo_can_be_undone(stage, session):
    session.prompt()
    for text in ("1\n", "2\n", "1\n"):
        session.writes("src/b.py", text)
    seen = []
    for _ in range(4):
        text = session.undo()
        seen.append(stage.read("src/b.py"))
    assert seen == ["2\n", "1\n", "b\n", "b\n"] and "Nothing to undo" in text
    session.undo(ids(session, "undo")[1])
    assert stage.read("src/b.py") == "2\n"
    session.undo()
    assert stage.read("src/b.py") == "1\n"


def test_a_command_that_ends_where_an_undo_did_is_still_the_agents(stage, session):
    session.prompt()
    session.writes("src/b.py", "1\n")
    session.undo()
    stage.write("src/b.py", "mine\n")
    session.runs("git checkout -q src")
    session.undo()
    assert stage.read("src/b.py") == "mine\n"


def test_an_id_goes_back_to_then_or_takes_only_that_batch(stage, session):
    session.prompt("First.")
    session.writes("one", "1")
    session.prompt("Second.")
    session.writes("two", "2")
    session.writes("three", "3")
    session.writes("four", "4")

    def there():
        return [name for name in ("one", "two", "three", "four") if (stage.root / name).exists()]

    session.undo("--only", ids(session)[2])
    assert there() == ["one", "two", "four"]
    session.undo(ids(session, "prompt")[1])
    assert there() == ["one"]


def test_paths_count_from_the_current_folder(stage, session):
    session.prompt()
    session.runs("rm -r src/* notes")
    session.writes("later.txt", "x")
    session.cwd = stage.root / "src"
    session.undo("a.py", "../notes")
    assert sorted(os.listdir(stage.root / "src")) == ["a.py"]
    assert (stage.root / "notes/todo.txt").exists() and (stage.root / "later.txt").exists()
    assert "outside the project" in session.cli("undo", "../../x")[1]
    assert "no change to src/c.py" in session.cli("undo", "c.py")[1]
    assert "no checkpoint abc123" in session.cli("undo", "abc123")[1]


def test_the_persons_later_save_stays_unless_forced(stage, session):
    session.prompt()
    session.runs("echo x | tee src/*.py")
    stage.write("src/b.py", "my fix\n")
    assert "src/b.py: it was changed afterwards" in session.undo()
    assert (stage.read("src/a.py"), stage.read("src/b.py")) == ("an hour of work\n", "my fix\n")
    text = session.undo("--force", ids(session)[0])
    assert stage.read("src/b.py") == "b\n"
    session.undo(re.search(r"undo (\w+)$", text)[1])
    assert stage.read("src/b.py") == "my fix\n"


def test_going_back_stops_at_the_persons_save_in_between(stage, session):
    session.prompt()
    session.writes("src/b.py", "1\n")
    stage.write("src/b.py", "mine\n")
    session.writes("src/b.py", "2\n")
    assert "as far as" in session.undo(ids(session)[0])
    assert stage.read("src/b.py") == "mine\n"


def test_another_sessions_work_stays(stage, session):
    other = Session(stage)
    session.prompt()
    other.prompt()
    session.writes("ours", "1")
    other.writes("theirs", "2")
    session.undo(ids(session)[0])
    assert not (stage.root / "ours").exists() and (stage.root / "theirs").exists()


def test_committed_files_go_through_the_checkouts_filters(stage, session):
    stage.git("config", "filter.shout.clean", "tr A-Z a-z")
    stage.git("config", "filter.shout.smudge", "tr a-z A-Z")
    attributes = "*.big filter=shout\n*.bat text eol=crlf\n"
    stage.commit({"x/.gitattributes": attributes, "x/a.big": "LOUD\n", "x/-.bat": "1\r\n2\r\n"})
    assert stage.git("show", "HEAD:x/a.big") == "loud"
    before = tree(stage.root)
    session.prompt()
    session.runs("rm -r x")
    session.undo()
    assert tree(stage.root) == before


def test_a_file_that_cannot_be_copied_is_never_removed(stage, session):
    stage.configure("checkpoints", max_file_mb=1)
    session.prompt()
    session.runs("head -c 1500000 /dev/zero > big.bin; echo x > small.txt")
    assert "No copy is kept of: big.bin" in session.cli("checkpoints")[1]
    assert "big.bin: no copy of it can be kept" in session.undo("--force")
    assert (stage.root / "big.bin").exists() and not (stage.root / "small.txt").exists()
    session.prompt()
    session.runs("rm big.bin")
    status, text = session.cli("undo", "--yes")
    assert status == 1 and "big.bin: there is no copy" in text


def test_a_commit_that_converts_line_ends_is_taken_back(stage, session):
    stage.commit({".gitattributes": "*.txt text eol=crlf\n", "list.txt": "1\r\n"})
    session.prompt()
    session.runs("echo 2 | tee -a *.txt && git commit -qam two")
    session.undo()
    assert stage.read("list.txt") == "1\r\n"


def test_a_file_too_large_to_copy_comes_back_from_git(stage, session):
    stage.configure("checkpoints", max_file_mb=1)
    stage.write("big.txt", "x" * 1_500_000)
    session.prompt()
    stage.commit()
    session.prompt()
    session.writes("big.txt", "gone")
    session.undo()
    assert stage.read("big.txt") == "x" * 1_500_000


def test_a_file_that_only_came_into_view_is_not_removed(stage, session):
    for number in range(210):
        stage.write(f"local/{number}", "x")
    session.prompt()
    session.runs("echo > .gitignore; touch local/new")
    session.undo()
    assert len(os.listdir(stage.root / "local")) >= 211


def test_it_never_writes_outside_the_project(stage, session):
    outside = stage.folder / "outside"
    outside.mkdir()
    session.prompt()
    session.runs("rm -r notes src/b.py")
    (stage.root / "notes").symlink_to(outside)
    (log,) = stage.state_dir.glob("changes/v1/*/sessions/*.steps")
    log.write_text(log.read_text().replace('"src/b.py"', '"../../outside/b.py"'))
    status, text = session.cli("undo", "--yes", "--force")
    assert status == 1 and "notes is no longer a folder" in text and "not a file of the" in text
    assert not os.listdir(outside)


def test_a_full_disk_stops_it_without_loss(stage, session, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    before = tree(stage.root)
    session.prompt()
    session.runs("mv notes moved")
    for step, said in (("replace", "Nothing is lost"), ("write", "nothing was changed")):
        with monkeypatch.context() as patch:
            patch.setattr(os, step, full)
            status, text = session.cli("undo", "--yes")
        assert status == 1 and said in text and "No space left" in text
    session.undo()
    assert tree(stage.root) == before


def test_a_damaged_copy_is_not_restored(stage, session):
    session.prompt()
    session.writes("src/a.py", "agent\n")
    for copy in stage.state_dir.glob("changes/v1/*/copies/*"):
        copy.write_bytes(copy.read_bytes()[::-1])
    assert "no copy of what it held" in session.cli("undo", "--yes")[1]
    assert stage.read("src/a.py") == "agent\n"


def test_a_preview_changes_nothing_and_shows_no_secret(stage, session):
    stage.write("deploy.pem", "private words\n")
    session.prompt()
    session.runs("sh -c 'echo TOKEN=hunter2-new; echo EXTRA=1' > .env; rm deploy.pem src/b.py")
    after = tree(stage.root)
    status, text = session.cli("undo", "--dry-run", "--diff")
    assert status == 0 and "hunter2-original" not in text and "private words" not in text
    assert {"~ TOKEN", "- EXTRA", "+ PORT", "+b"} <= set(text.splitlines())
    status, text = session.cli("undo")
    assert status == 1 and f"undo --yes --only {ids(session)[0]}" in text
    assert tree(stage.root) == after


def test_the_listing_masks_what_was_typed(session):
    token = "ghp_" + "a1B2c3D4e5F6" * 3
    session.prompt(f"Use {token}\x1b[2J")
    (log,) = session.stage.state_dir.glob("changes/v1/*/sessions/*.steps")
    assert token not in log.read_text()
    session.runs(f"echo {token} > 'odd\nname'")
    text = session.cli("checkpoints")[1] + session.cli("checkpoints", "--json")[1]
    assert "a1B2c3D4e5F6" not in text and "\x1b" not in text and r"'odd\nname'" in text


def test_the_store_is_private_and_purge_deletes_it(stage, session):
    session.prompt()
    session.runs("rm .env")
    store = stage.state_dir / "changes"
    assert {path.stat().st_mode & 0o777 for path in [store, *store.rglob("*")]} == {0o600, 0o700}
    assert "To do it: /hookbook:purge --yes" in stage.slash("purge") and store.exists()
    assert stage.cli("purge").returncode == 1 and store.exists()
    assert "Deleted" in stage.slash("purge --yes") and not store.exists()
    assert "Nothing to undo" in session.undo()
    session.prompt()
    assert session.token, "the agent's change must not be forgotten"


KILLED = """
import os, signal, sys
sys.path[:0] = sys.argv[1:3]
from hookbook import cli
left = int(sys.argv[3])
def watch(event, arguments):
    global left
    if event in ("os.rename", "os.remove", "os.chmod", "os.mkdir"):
        left -= 1
        if not left:
            os.kill(os.getpid(), signal.SIGKILL)
sys.addaudithook(watch)
sys.exit(cli.in_terminal(["undo", "--yes"]))
"""


@pytest.mark.once
def test_killed_at_any_write_it_loses_nothing_and_can_be_run_again(stage, session):
    before = tree(stage.root)
    session.prompt()
    for moment in range(1, 50):
        session.runs("rm -r notes; echo 1 > src/a.py; echo 2 > new.py")
        after = tree(stage.root)
        argv = [sys.executable, "-c", KILLED, ROOT, ROOT / "scripts", str(moment)]
        if subprocess.run(argv, cwd=stage.root, env=stage.env).returncode == 0:
            break
        halfway = tree(stage.root)
        assert all(halfway.get(path) in (before.get(path), after.get(path)) for path in after)
        session.undo()
        assert tree(stage.root) == before
    assert moment > 5 and tree(stage.root) == before


NAMES = ["a", "b.py", "d/a", "d/e/f", "d", "ü ñ", "-x", "new\nline", "\udcff", "*", 'q"', ".env"]


def disturb(root, chance):
    def place():
        path = root / chance.choice(NAMES)
        for parent in reversed(path.parents):
            if root in parent.parents and (parent.is_symlink() or parent.is_file()):
                parent.unlink()
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        path.parent.mkdir(parents=True, exist_ok=True)
        return path

    present = [root / path for path in sorted(tree(root)) if path != ".gitignore"]
    file = chance.choice(present) if present else None
    action = chance.choice(["write", "write", "delete", "rename", "folder", "mode", "link"])
    if action == "delete" and file:
        file.unlink()
    elif action == "rename" and file:
        file.rename(root / "in transit")
        (root / "in transit").replace(place())
    elif action == "folder" and file and file.parent != root:
        file.parent.rename(root / f"moved{chance.randrange(10**6)}")
    elif action == "mode" and file and not file.is_symlink():
        file.chmod(0o644 if file.stat().st_mode & 0o100 else 0o755)
    else:
        path = place()
        if path.is_symlink() or (action == "link" and path.exists()):
            path.unlink()
        if action == "link":
            path.symlink_to(chance.choice(["a", "d", "nowhere", ".."]))
        else:
            path.write_bytes(chance.choice([b"", b"same\n", chance.randbytes(40)]))


@pytest.mark.parametrize("seed", range(int(os.environ.get("HOOKBOOK_TEST_SEEDS", "10"))))
def test_after_any_changes_undo_gives_back_the_same_tree(stage, session, seed):
    chance = random.Random(seed)
    (stage.root / ".env").chmod(0o644)  # it may get a tracked name, and git keeps no other mode
    for _ in range(8):
        disturb(stage.root, chance)
    stage.commit()
    for _ in range(4):
        disturb(stage.root, chance)
    stage.git("add", "--update")
    disturb(stage.root, chance)
    trees, repository = [tree(stage.root)], tree(stage.root / ".git")
    session.prompt()
    for _ in range(4):
        call = session.begin("Bash", command="./anything")
        for _ in range(chance.randint(1, 6)):
            disturb(stage.root, chance)
        session.end(call)
        trees += [tree(stage.root)] if tree(stage.root) != trees[-1] else []
    for expected in reversed(trees[:-1]):
        session.undo()
        assert tree(stage.root) == expected
    session.undo(ids(session, "undo")[0])
    assert tree(stage.root) == trees[-1]
    session.undo(ids(session, "prompt")[0])
    assert tree(stage.root) == trees[0]
    assert tree(stage.root / ".git") == repository


def test_the_model_hears_of_an_undo_once_at_the_next_real_prompt(stage):
    stage.only("checkpoints").start()
    stage.agent_runs("rm src/b.py")
    assert "recreate  src/b.py" in stage.slash("undo --yes")
    assert stage.prompt("/hookbook:undo --yes").silent
    assert "src/b.py" in stage.prompt("Try another way.").context
    assert stage.prompt("Go on.").silent
