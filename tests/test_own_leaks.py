"""Hookbook's own messages and files give no secret away, whichever recipes are on."""

import sys

import pytest

from tests.support import made_up

pytestmark = pytest.mark.once

VALUE = "blue-heron-dances"
FORMATTER = """\
import pathlib, sys
file = pathlib.Path(sys.argv[1])
text = file.read_text()
if "bad" in text:
    sys.exit(f"{file}: syntax error in {text}")
file.write_text(text.replace("  ", " "))
"""


@pytest.fixture
def shop(stage):
    stage.commit({".gitignore": ".env\n", "tidy.py": FORMATTER})
    stage.write(".env", f"ADMIN_PASSWORD={VALUE}\n")
    return stage


def holders(stage, folder):
    files = (stage.state_dir / folder).rglob("*")
    return [file for file in files if file.is_file() and VALUE.encode() in file.read_bytes()]


def test_a_reply_and_the_log_hold_no_value(shop):
    shop.only("block-dangerous-commands", "audit-log")
    answer = shop.propose(f"psql shop -c 'DROP TABLE orders' -v admin={VALUE}")
    assert "[masked ADMIN_PASSWORD]" in answer.reason and VALUE not in answer.stdout
    assert "masked ADMIN_PASSWORD" in shop.cli("log", "--json").stdout
    assert holders(shop, "log") == []


def test_an_alert_holds_no_value(shop):
    shop.only("notify", channel="osc9", min_seconds=0).start()
    answer = shop.stop(last_assistant_message=f"Log in as admin / {VALUE}.")
    assert "admin / [masked ADMIN_PASSWORD]" in answer.stdout


def test_a_checkpoints_label_holds_no_value(shop):
    shop.only("checkpoints").start(f"Log in with {VALUE}")
    shop.agent_runs(f"echo a > a.txt # {VALUE}")
    assert "[masked ADMIN_PASSWORD]" in shop.cli("checkpoints", "--json").stdout
    assert [file for file in holders(shop, ".") if file.read_text() != shop.read(".env")] == []


def test_a_formatter_neither_quotes_nor_rewrites_a_secret(shop):
    shop.only("format-on-edit", commands={"*.yml": f"{sys.executable} tidy.py"}).start()
    told = shop.agent_writes("secrets.yml", "db: swordfish\nbad: [\n").context
    assert "could not format secrets.yml" in told and "swordfish" not in told
    untidy = f"token:  {made_up.github_token()}\n"
    assert "holds a secret" in shop.agent_writes("ci.yml", untidy).message
    assert shop.read("ci.yml") == untidy


def test_config_shows_no_token_or_secret_address(shop):
    shop.configure("notify", ntfy_token=f"tk_{VALUE}", ntfy_url=f"https://ntfy.test/{VALUE}")
    shop.configure("tests-must-pass", command=f"PASS={VALUE} pytest")
    for words in (["config"], ["config", "--json"]):
        shown = shop.cli(*words).stdout
        assert "[masked ntfy_token]" in shown and VALUE not in shown


def test_a_dotfiles_repository_does_not_take_in_the_state_folder(shop):
    shop.start()
    shop.git("-C", str(shop.config_dir), "init", "-q")
    assert "hookbook/" not in shop.git("-C", str(shop.config_dir), "status", "--porcelain")
