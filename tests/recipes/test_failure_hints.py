import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from common.events import from_payload
from common.project import Project
from hookbook import catalog
from recipes import failure_hints
from tests.support.harness import ApiError, tool
from tests.support.log_lines import logged_lines
from tests.support.sandbox import captured


@pytest.fixture
def on(stage):
    return stage.only("failure-hints")


def fail(stage, **fields):
    return stage.replay("PostToolUseFailure.Bash", **fields).context


def count(error="no", **fields):
    return failure_hints.count_failure(
        from_payload({**captured("PostToolUseFailure.Bash"), **fields}), error
    )


def test_default_recipes_here_never_run_on_a_successful_call():
    around_a_call = {"PreToolUse", "PermissionRequest", "PostToolUse", "PostToolBatch"}
    ours = [r for r in catalog.recipes() if r.name in ("notify", "failure-hints", "watch-settings")]
    assert len(ours) == 3 and not any(around_a_call & set(recipe.events) for recipe in ours)


def test_only_the_third_gets_a_hint(on):
    assert not fail(on, is_interrupt=True)
    assert [bool(fail(on)) for _ in range(4)] == [False, False, True, False]


def test_failures_at_once_get_one_hint(on):
    with ThreadPoolExecutor(6) as pool:
        assert sum(map(bool, pool.map(lambda _: fail(on), range(6)))) == 1


def test_what_counts_as_the_same(stage):
    assert count("2 failed in 0.31s at 10:01:02") == 1
    reworded = {"command": "echo oops >&2; exit 3", "description": "Try again"}
    assert count("2 failed in 1.20s at 10:05:40", tool_input=reworded) == 2
    assert count("1 failed in 0.31s at 10:01:02") == 1
    others = [{}, {"agent_id": "a"}, {"prompt_id": "next"}, {"tool_input": {"command": "x"}}]
    assert [count(**fields) for fields in others] == [1, 1, 1, 1]


def test_without_a_state_folder_it_is_silent(on):
    (on.state_dir / "sessions").write_text("in the way")
    assert on.replay("PostToolUseFailure.Bash").silent


@pytest.mark.parametrize("line", ["bash -c {}", "sh -c {}", "env {}", "timeout 5 {}", "xargs {}"])
def test_real_messages_name_the_missing_program(stage, line):
    if line.startswith(("timeout", "xargs")) and not stage.run("uname").text.startswith("Linux"):
        pytest.skip("GNU's messages")
    error = stage.run("sh", "-c", line.format("no-such.tool"), check=False).text
    assert failure_hints.missing_programs(error) == ["no-such.tool"]


def test_other_shells_messages():
    errors = {
        "(eval):1: command not found: tsc": ["tsc"],
        "tsc: The term 'tsc' is not recognized as a name of a cmdlet": ["tsc"],
        "make: tsc: No such file or directory": ["tsc"],
        "cat: tsc: No such file or directory": [],
    }
    assert {error: failure_hints.missing_programs(error) for error in errors} == errors


def test_the_projects_own_copy_is_found(stage):
    for path in ("node_modules/.bin/tsc", "gradlew", "bin/rails", "clone/node_modules/.bin/tsc"):
        stage.write(path, "").chmod(0o755)
    stage.git("init", "-q", "clone")

    def copy(name, folder="."):
        return failure_hints.project_copy(name, Project(str(stage.root / folder), str(stage.root)))

    assert [copy("gradle"), copy("rails"), copy("jq"), copy("bin")] == [
        "./gradlew",
        "bin/rails",
        "",
        "",
    ]
    assert copy("tsc", "src") == "../node_modules/.bin/tsc" and not copy("tsc", "clone")


def test_a_denial_is_recorded_and_retried_once_only_by_option(on):
    assert on.replay("PermissionDenied.Bash").silent
    assert "Classifier unavailable" in on.slash("log --stops")
    on.configure("failure-hints", retry_unavailable=True)
    assert on.replay("PermissionDenied.Bash", reason="It makes the classifier unavailable").silent
    assert on.replay("PermissionDenied.Bash").specific["retry"] is True
    assert on.replay("PermissionDenied.Bash").silent


def test_a_denial_is_logged_as_audit_log_would_log_it(on):
    on.replay("PermissionDenied.Bash")
    on.only("audit-log").replay("PermissionDenied.Bash")
    by_hints, by_audit_log = (line["details"] for line in logged_lines())
    assert by_hints == by_audit_log
    assert by_hints["outcome"] == "denied"


def test_in_the_client(client, on):
    on.write("node_modules/.bin/shoplint", "").chmod(0o755)
    run = client.run(*[tool("Bash", command="shoplint")] * 3, "Done.")
    assert run.model_saw("run node_modules/.bin/shoplint instead")
    hinted = ["Change approach" in json.dumps(body["messages"]) for body in run.bodies()]
    assert hinted == [False, False, False, True]


def test_a_denial_in_the_client(client, on):
    on.configure("failure-hints", retry_unavailable=True)
    call = tool("Bash", command='python3 -c "print(1)" > ../outside.txt')
    run = client.run(call, "Done.", allow="", args=["--permission-mode", "auto"], side=ApiError())
    replies = [r["stdout"] for r in run.hook_responses if r["hook_event"] == "PermissionDenied"]
    assert '"retry":true' in "".join(replies) and not (on.home / "outside.txt").exists()
    assert "outcome" in on.cli("log", "--stops", "--json").stdout
