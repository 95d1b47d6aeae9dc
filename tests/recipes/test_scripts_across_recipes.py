"""Which recipes look inside a script or a task. Commands are only proposed, never run."""

import pytest

pytestmark = pytest.mark.once

MAKEFILE = """
generate:
\techo generated > schema.ts
\tpip install codegen
test:
\tpytest
reset:
\tdropdb shop
"""


@pytest.fixture
def project(stage):
    stage.commit({"Makefile": MAKEFILE, "schema.ts": "old\n"})
    return stage


def test_a_task_may_change_a_protected_file_and_break_a_project_rule(project):
    project.configure("protect-paths", paths={"schema.ts": "Run make generate."})
    rule = {"match": "pip install", "message": "Use uv."}
    project.configure("project-rules", enabled=True, rules={"uv": rule})
    assert project.propose("make generate").silent
    assert project.propose("echo generated > schema.ts").decision
    assert project.propose("pip install codegen").decision


def test_a_listed_task_is_approved_unless_a_guard_would_stop_it(project):
    def decision(command):
        call = {"tool_name": "Bash", "tool_input": {"command": command}}
        return project.send("PermissionRequest", **call).decision

    project.configure("approve-commands", enabled=True, commands=["make"])
    assert decision("make test") == "allow"
    assert not decision("make reset")


def test_a_task_that_is_sure_to_print_a_secret_file_is_refused(stage):
    stage.write(".env", "PORT=3000\nMAIL_PASSWORD=Xk29sLq0vB7\n")
    stage.write("show.sh", "echo Settings\ncat .env\n")
    uses = (
        "export $(cat .env | xargs); grep PORT .env; { cat .env; } > /dev/null\n"
        'settings() { cat .env; }; settings > /dev/null; [ "$DEBUG" = 1 ] && cat .env\n'
    )
    stage.write("use.sh", uses)
    answer = stage.propose("sh show.sh")
    assert answer.decision == "deny" and "show.sh:2" in answer.reason
    assert stage.propose("sh use.sh; sh show.sh > /dev/null").silent
