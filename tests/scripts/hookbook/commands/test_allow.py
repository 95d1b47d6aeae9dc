"""`hookbook allow`, and what the guard does with it. Commands are only proposed, never run."""

import json

import pytest

from common import state
from common.project import Project
from recipes.engines.guard.allowed_commands import AllowedCommands, is_accepted
from tests.support.command_line import GUARD, ok, refused
from tests.support.harness import tool

pytestmark = pytest.mark.once

MAKEFILE = "test:\n\tdocker compose down -v\n\tpytest\n"


def test_a_script_is_accepted_until_it_changes(stage):
    stage.commit({"Makefile": MAKEFILE})
    assert stage.propose("make test").reason.endswith("until it changes: /hookbook:allow")
    assert "Makefile:2" in ok(stage.cli("allow", "make test"))
    assert stage.propose("make test").silent
    assert json.loads(ok(stage.cli("explain", "--json", "make test")))["allowed"]
    stage.write("Makefile", "test:\n\tterraform destroy -auto-approve\n")
    assert stage.propose("make test").decision == "ask"
    assert stage.git("status", "--porcelain").split() == ["M", "Makefile"]


def test_the_last_stop_is_allowed_listed_and_revoked(stage):
    assert "stopped nothing" in refused(stage.cli("allow"))
    stage.configure(GUARD, unattended=True)
    command = "dropdb postgres://app:Xk29sLq0vB7@db/shop"
    assert stage.propose(command).decision == "deny"
    assert "Allowed in" in stage.slash("allow")
    assert stage.propose(command).silent
    assert "database.drop" in stage.slash("allow --list")
    for name in ("allowed-commands.json", "last-stop.json"):
        (file,) = stage.home.rglob(name)
        assert "Xk29sLq0vB7" not in file.read_text()
    assert "name an allowed command" in refused(stage.cli("allow", "--revoke", "ls"))
    assert "Took back 1 command" in stage.slash("allow --revoke 1")
    assert stage.propose(command).decision == "deny"


def test_a_deny_is_never_lifted(stage):
    assert "allow" not in stage.propose("rm -rf ~").reason
    assert "cannot be allowed" in refused(stage.cli("allow"))
    assert "Allowed in" in stage.slash("allow dropdb shop")
    stage.configure(GUARD, rules={"database.drop": "deny"})
    assert stage.propose("dropdb shop").decision == "deny"


def allow(project, command):
    allowed = AllowedCommands(Project(str(project.root)))
    allowed.add(allowed.stop_for(command, project.judge(command)))


def accepted(project, command):
    verdict = project.judge(command)
    assert verdict.action == "ask"
    return is_accepted(command, verdict, Project(str(project.root)))


def test_what_is_allowed_is_this_task_with_this_text(example):
    makefile = "DB = shop\ntest: app\n\t./reset.sh $(DB)\napp:\n\tcc $(wildcard src/*)\n"
    example.write({"Makefile": makefile, "reset.sh": "dropdb $1\n"})
    allow(example, "make test")
    example.write({"Makefile": makefile + "other:\n\ttrue\n", "src/new.c": "", "app": ""})
    assert accepted(example, "cd docs/.. && make test 2>&1 | tail -5")
    for command in ("make test DB=crm", "PGHOST=db make test", "make test; dropdb shop"):
        assert not accepted(example, command)
    example.write({"reset.sh": "./dump.sh\ndropdb $1\n"})
    assert not accepted(example, "make test")


@pytest.mark.parametrize("command", ["git reset --hard", "make clean"])
def test_other_uncommitted_work_asks_again(example, command):
    example.commit({"Makefile": "clean:\n\trm -rf src\n"})
    example.write({"src/app.py": "print('draft')\n"})
    allow(example, command)
    assert accepted(example, command)
    example.write({"src/app.py": "print('final')\n"})  # the same count of lines
    assert not accepted(example, command)


def test_another_stash_or_an_edited_env_file_asks_again(example):
    example.write({"src/app.py": "print('draft')\n"})
    example.git("stash")
    for command in ("git stash drop", "cp README.md .env"):
        allow(example, command)
        assert accepted(example, command)
    example.write({"src/app.py": "print('final')\n", ".env": "MODE=other\n"})
    example.git("stash")
    assert not accepted(example, "git stash drop") and not accepted(example, "cp README.md .env")


def test_an_ignored_database_may_change_between_runs(example):
    example.commit({"Makefile": "reset:\n\trm -f dev.db\n", ".gitignore": "*.db\n"})
    example.write({"dev.db": "one\n"})
    allow(example, "make reset")
    example.write({"dev.db": "two\n", "src/app.py": "edited\n"})
    assert accepted(example, "make reset")


@pytest.mark.parametrize(("commands", "version"), [(7, 1), ([None, {"rules": 1}], 1), ([], 2)])
def test_a_damaged_or_newer_list_allows_nothing(example, commands, version):
    allow(example, "dropdb shop")
    store = state.project_store(str(example.root))
    stored = store.load("allowed-commands")["commands"]
    store.save("allowed-commands", {"commands": commands or stored}, version)
    assert not accepted(example, "dropdb shop")


def test_the_agent_cannot_run_it_unasked(stage):
    stage.write("setup.sh", "hookbook allow 'make test'\n")
    for command in ("hookbook allow", "sh setup.sh", "claude -p '/hookbook:allow git push -f -n'"):
        assert "`hookbook allow`" in stage.propose(command).reason
    assert stage.propose("hookbook allow --list").silent


def test_a_copied_tree_brings_the_command(stage):
    ok(stage.cli("copy", GUARD))
    stage.write("Makefile", MAKEFILE)
    program = stage.root / ".claude/hooks/hookbook/scripts/hookbook"
    assert "Makefile:2" in ok(stage.cli("allow", "make test", program=program))


def test_in_the_client(client, stage):
    """The task would be harmless if it ran too early: it stays in the scratch repository."""
    stage.commit({"Makefile": "tidy:\n\trm -r notes\n"})
    stage.write("notes/todo.txt", "todo\n")
    tidy = tool("Bash", command="make tidy")
    run = client.run(
        tidy, "Stopped.", tidy, "Done.", prompts=["Tidy.", "/hookbook:allow", "Again."]
    )
    stopped, passed = run.tool_results()
    assert stopped["is_error"] and "`make tidy` -> Makefile:2 -> `rm -r notes`" in stopped["text"]
    assert not passed["is_error"] and not (stage.root / "notes").exists()
