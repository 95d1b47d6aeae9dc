import json
import shutil

import pytest

from recipes.mask_secrets import secret_values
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
    masked = "[masked GitHub token] [masked secret] [masked secret]"
    assert first.specific["updatedToolOutput"] == {"stdout": masked, "interrupted": False}
    assert "never write a mask" in first.context and not output(on, TOKEN)[0].context


def test_a_failed_calls_output_is_reported_once(on):
    assert on.replay("PostToolUseFailure.Bash").silent
    first, again = (on.replay("PostToolUseFailure.Bash", error=TOKEN) for _ in range(2))
    assert "has seen a credential (GitHub token)" in first.message and again.silent


def test_without_its_package_it_still_masks_by_shape(on):
    shutil.rmtree(on.packages_dir)
    answer, text = output(on, f"{TOKEN} blue heron")
    assert text == "[masked GitHub token] blue heron" and "/hookbook:setup" in answer.message


@pytest.mark.parametrize(
    "name, value, secret",
    [
        ("APP_KEY", "correcthorse", "correcthorse"),
        ("DB_PASSWORD", "$k9Tq2!xLm4", "$k9Tq2!xLm4"),
        ("SESSION_SECRET", HASH, HASH),
        ("COSMOS_PRIMARY_KEY", RANDOM, RANDOM),
        ("STRIPE", RANDOM, RANDOM),
        ("DATABASE_URL", "postgres://shop:hunter%21two@db/shop", "hunter!two"),
        ("SENTRY_DSN", f"https://{HASH}@errors.test/1", HASH),
        ("HOOK", f"https://chat.test/hooks/{RANDOM}", RANDOM),
    ],
)
def test_secret_values(name, value, secret):
    assert secret_values([(name, value)])[0] == secret


def test_ordinary_settings_are_no_secrets():
    settings = {
        "PORT": "300080",
        "MAX_TOKENS": "100000",
        "MODEL": "large-4-5-20250929",
        "DB_HOST": "db1a2b3c4d5e6f7a8b9c.internal",
        "API_URL": "https://a1b2c3d4e5f6a7b8c9.api.test/v1",
        "GIT_SHA": HASH,
        "TENANT": "3e8aac11-7008-4d28-968d-bc8525fede3c",
        "DB_PASSWORD": "postgres",
        "POSTGRES_USER": "storefront",
        "POSTGRES_PASSWORD": "storefront",
        "BROKER_URL": "amqp://warehouse:warehouse@localhost",
        "SORT_KEY": "created_at",
        "API_KEY": "your-key-here",
        "TLS_KEY": "./certs/dev.key",
        "USE_AUTH": "enabled",
        "NEXT_PUBLIC_MAPS_KEY": RANDOM,
    }
    assert secret_values(settings.items()) == []
    assert secret_values(settings.items(), ["MOD*"]) == [settings["MODEL"]]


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
    assert "NODE_ENV=development" in short and "[masked secret]" in short
    assert "[masked GitHub token]" in long and mcp.startswith("key [masked GitHub token]")
    assert TOKEN not in json.dumps(run.requests) and "blue heron" not in json.dumps(run.requests)
