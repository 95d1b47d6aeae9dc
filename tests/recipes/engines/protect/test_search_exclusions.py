import json
from functools import partial

import pytest

from tests.support.harness import tool

NAME = "protect-secrets"
VALUE = "correct-horse-battery"


@pytest.fixture
def judge(stage, decide):
    stage.commit({".gitignore": ".env*\n", "web/app.py": "TOKEN = load()\n"})
    stage.write(".env", f"SHOP_TOKEN={VALUE}\n")
    stage.write("web/.env.local", f"WEB_TOKEN={VALUE}\n")
    return partial(decide, NAME)


@pytest.mark.parametrize(
    "command",
    [
        "grep -r TOKEN .",
        "grep -rn TOKEN",
        "grep -r TOKEN . --label",  # which takes the first --exclude for its value
        "grep -r TOKEN web missing",
        "cd web && grep -rA2 TOKEN . 2>&1 | head; false",
        "grep -r TOKEN . --include='*'",
        "grep -rZ -- TOKEN .  # all of them",
        "echo é; grep -r TOKEN * && grep -r TOKEN .",
        'for word in SHOP TOKEN; do echo "$(grep -r $word .)"; done',
    ],
)
def test_the_systems_grep_finds_the_code_and_no_secret(judge, stage, command):
    answer = judge({"command": command, "timeout": 5})
    narrowed = answer.parts["updated_input"]
    assert not answer.decision and narrowed["timeout"] == 5 and ".env" in answer.parts["context"]
    output = stage.run("sh", "-c", narrowed["command"], check=False).text
    assert "TOKEN = load()" in output and VALUE not in output


def test_a_search_that_finds_no_secret_stays_as_it_is(judge):
    assert not judge("grep -r load .; grep -rl TOKEN .")


def test_a_search_that_is_meant_to_read_the_file_is_refused(judge, stage):
    stage.write("secrets.yml", f"mail: {VALUE}\n")
    stage.write(".env.$(id)", f"ODD_KEY={VALUE}\n")
    refused = [
        "grep -r mail .",  # git does not ignore that file
        "grep -r ODD .",
        "grep -r TOKEN . .env",
        "grep -r TOKEN . --no-ignore-files",
        "grep -r TOKEN . $(cat options)",
        "POSIXLY_CORRECT=1 grep -r TOKEN .",
        "command grep -r TOKEN .",
        "/usr/bin/grep -r TOKEN .",
        "sh -c 'grep -r TOKEN .'",
        "echo `grep -r TOKEN .`",
        'find_it() { grep "$@"; }; find_it -r -- TOKEN .',
    ]
    assert [command for command in refused if judge(command).decision != "deny"] == []


def test_another_leak_in_the_line_is_still_stopped(judge, stage):
    assert judge("grep -r TOKEN .; env").parts["rule"] == "secrets.environment"
    stage.configure(NAME, action="ask")
    answer = judge("grep -r SHOP .; env")
    assert answer.decision == "ask"
    assert answer.parts["updated_input"]["command"] == "grep -r SHOP . --exclude=.env; env"


def test_where_a_rewritten_call_may_not_run_it_is_refused(judge, stage):
    search = {"command": "grep -r TOKEN ."}
    assert judge(search, event="PreSkillShellCommand").decision == "deny"
    assert judge(search, transcript_path="").decision == "deny"
    unknown_host = stage.payload("PreToolUse", tool_name="Shell", tool_input=search)
    assert stage.send_bytes("PreToolUse", json.dumps(unknown_host).encode()).code == 2


@pytest.mark.parametrize("allow", ["", "Grep"], ids=["its own grep", "the system's grep"])
def test_in_the_client_even_a_failed_search_shows_no_secret(client, judge, allow):
    run = client.run(tool("Bash", command="grep -r TOKEN . web missing"), "Done.", allow=allow)
    [result] = run.tool_results()
    assert result["is_error"] and "TOKEN = load()" in result["text"]
    assert not run.model_saw(VALUE) and run.model_saw("out of this search: .env")
