import json
import shutil

import pytest

from tests.support import made_up, mcp_server
from tests.support.harness import tool

TOKEN = made_up.github_token()
RANDOM = made_up.noise(32)
HASH = made_up.noise(40, "0123456789abcdef")


@pytest.fixture
def on(stage):
    stage.write(".env", b'\xef\xbb\xbfNODE_ENV=development\r\nMAIL_PASSWORD="blue heron"\r\n')
    return stage.only("mask-secrets")


def output(stage, text):
    answer = stage.replay("PostToolUse.Bash", tool_response={"stdout": text, "interrupted": False})
    return answer, answer.specific.get("updatedToolOutput", {}).get("stdout")


def test_a_prompt_is_held_back_without_repeating_the_secret(on):
    answer = on.prompt(f"Use this:\n{TOKEN}")
    assert "GitHub token on line 2" in answer.reason and TOKEN not in answer.stdout
    assert answer.specific["suppressOriginalPrompt"]
    assert on.prompt("It is blue heron.").decision == "block"
    assert on.prompt(f"{TOKEN} [Send anyway]").silent


def test_ordinary_text_and_the_clients_own_prompts_pass(on):
    text = f"development at {HASH}, id 3e8aac11-7008-4d28-968d-bc8525fede3c, API_KEY=your_key_here"
    assert on.prompt(text).silent and output(on, text)[0].silent
    assert on.prompt(f"<task-notification>{TOKEN}").silent


def test_output_keeps_its_shape_and_is_explained_once(on):
    first, _ = output(on, f"{TOKEN} blue heron blue%20heron")
    masked = "[masked GitHub token] [masked MAIL_PASSWORD] [masked MAIL_PASSWORD]"
    assert first.specific["updatedToolOutput"] == {"stdout": masked, "interrupted": False}
    assert "never write a mask" in first.context and not output(on, TOKEN)[0].context


def test_a_failed_calls_output_is_reported_once(on):
    assert on.replay("PostToolUseFailure.Bash").silent
    first, again = (on.replay("PostToolUseFailure.Bash", error=TOKEN) for _ in range(2))
    assert "Rotate: the GitHub token" in first.message and again.silent


def test_it_adds_to_protect_secrets_and_nothing_is_masked_twice(on):
    on.only("mask-secrets", "protect-secrets", names=["NODE_*"])
    shutil.rmtree(on.packages_dir)
    answer, text = output(on, f"{TOKEN} blue heron, development, mysql -p{RANDOM}")
    masks = "[masked GitHub token] [masked MAIL_PASSWORD], [masked NODE_ENV]"
    assert text == f"{masks}, mysql -p[masked password]"
    assert answer.context.count("Hookbook") == 1 and not answer.message
    assert on.replay("PostToolUseFailure.Bash", error=TOKEN).message.count("Rotate") == 1
    assert on.propose("echo '[masked password]' > a.txt").reason.count("Hookbook") == 1


def test_it_takes_values_from_the_files_that_env_file_loads(on):
    on.write("config/vars", "SHOP_TOKEN=green-finch-sings\n")
    on.configure("env-file", files=["config/vars"])
    assert output(on, "green-finch-sings")[1] == "[masked SHOP_TOKEN]"


def test_in_the_client_no_secret_reaches_the_model(client, on):
    on.write("token.txt", TOKEN)
    on.write("long.txt", f"{TOKEN} and so on\n" * 2000)
    run = client.run(
        tool("Bash", command="cat token.txt .env"),
        tool("Bash", command="cat long.txt"),
        tool("mcp__demo__echo", text=f"key {made_up.github_token(1)}"),
        "Done.",
        prompts=(f"use {TOKEN}", "go"),
        allow="Bash,mcp__demo__echo",
        args=mcp_server.config(),
    )
    short, long, mcp = (result["text"] for result in run.tool_results())
    assert "NODE_ENV=development" in short and "[masked MAIL_PASSWORD]" in short
    assert "[masked GitHub token]" in long and mcp.startswith("key [masked GitHub token]")
    assert TOKEN not in json.dumps(run.requests) and "blue heron" not in json.dumps(run.requests)
