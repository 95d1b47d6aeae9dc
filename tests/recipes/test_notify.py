import json
import re
import sys
import time
from urllib.parse import parse_qs, urlsplit

import pytest

from common import state
from recipes import notify
from recipes.engines.alerts import turn_state
from tests.support import made_up
from tests.support.harness import ApiError, tool
from tests.support.interactive import Interactive

TITLE = "Claude Code: shop (main)"
AGENT = [{"id": "a1", "type": "subagent", "status": "running"}]
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="it would raise a real alert")


@pytest.fixture
def on(stage):
    return stage.only("notify", channel="osc9")


def said(answer):
    assert answer.code == 0 and not answer.stderr, answer
    sequence = answer.data.get("terminalSequence", "")
    return sequence.removeprefix(f"\x1b]9;{TITLE}: ").removesuffix("\a")


def age(stage, seconds):
    session = state.session_store(stage.session_id)
    turn_state.update(session, started=turn_state.load(session).started - seconds)


def idle(stage):
    return said(stage.replay("Notification.idle_prompt"))


def test_a_long_turn_gets_one_alert(on):
    on.prompt("Go.")
    age(on, 240)
    assert said(on.stop()) == "Finished after 4 min: Done."
    assert not idle(on)


def test_a_short_turn_gets_only_one_idle_alert(on):
    on.prompt("Go.")
    assert on.stop().silent
    assert [idle(on), idle(on)] == ["Claude is waiting for your input", ""]


def test_background_agents_are_waited_for_and_timed_from_the_persons_prompt(on):
    on.prompt("Go.")
    age(on, 600)
    assert on.stop(agent_id="a1").silent
    assert on.stop(background_tasks=AGENT).silent
    assert not idle(on)
    on.replay("UserPromptSubmit.task-notification")
    dev_server = [{"id": "b1", "type": "shell", "status": "running"}]
    assert said(on.stop(background_tasks=dev_server)).startswith("Finished after 10 min")
    on.replay("UserPromptSubmit.task-notification")
    assert on.stop().silent


def test_a_gate_silences_the_stop_and_one_that_gave_up_is_quoted(on):
    on.configure("notify", min_seconds=0)
    on.configure("tests-must-pass", enabled=True, command="false")
    on.start()
    on.agent_writes("app.py", "broken\n")
    stop = on.stop()
    assert stop.decision or stop.context
    while stop.decision or stop.context:
        assert not said(stop)
        stop = on.stop(again=True)
    assert stop.message[:40] in said(stop) and "Done." not in said(stop)


def test_an_api_error_names_its_cause(on):
    expected = "Stopped by an API error (rate limit): Request rejected (429) · Rate limited"
    assert said(on.replay("StopFailure")) == expected
    assert not idle(on)


def test_a_form_gets_one_alert_and_an_answered_one_none(on):
    assert said(on.replay("Elicitation")) == "demo needs your input: Which colour?"
    assert on.send("Notification", notification_type="elicitation_dialog").silent
    assert on.replay("Notification.elicitation_response").silent
    on.configure("answer-forms", enabled=True, forms=[{"server": "demo", "decline": True}])
    assert not said(on.replay("Elicitation"))


def test_a_permission_prompt_names_the_call_unless_details_are_off(on):
    def row(kind, **part):
        return json.dumps({"type": kind, "message": {"content": [part]}}) + "\n"

    publish = {"command": f"npm publish --token {made_up.github_token()}"}
    on.transcript.write_text(
        row("assistant", type="tool_use", id="1", name="Read", input={"file_path": "a"})
        + row("user", type="tool_result", tool_use_id="1")
        + row("assistant", type="tool_use", id="2", name="Bash", input=publish)
    )
    expected = "Needs your permission for Bash: npm publish --token [masked GitHub token]"
    assert said(on.replay("Notification.permission_prompt")) == expected
    on.configure("notify", details=False)
    assert said(on.replay("Notification.permission_prompt")) == "Needs your permission for Bash"


@on_linux
def test_notify_send_gets_the_text_as_data_in_any_locale(stage, desktop):
    stage.only("notify").env.update(LANG="C", LC_ALL="C")
    stage.git("switch", "-qc", "größe")
    assert stage.send("Notification", message='-u <b>"é"</b> C:\\new & $(x)').silent
    body = '-u &lt;b&gt;"é"&lt;/b&gt; C:\\new &amp; $(x)'
    assert desktop.get(timeout=20) == ("Claude Code", "Claude Code: shop (größe)", body)


@on_linux
def test_each_occasion_takes_one_way(stage, desktop):
    def sequence(**env):
        stage.env.update(env)
        return stage.replay("Notification.permission_prompt").data.get("terminalSequence")

    stage.only("notify")
    assert sequence(SSH_CONNECTION="yes") == "\a"
    assert sequence(SSH_CONNECTION="", TERM="xterm-kitty").startswith("\x1b]99;")
    assert desktop.empty()
    assert sequence(CLAUDE_CODE_ENTRYPOINT="claude-vscode") is None
    assert desktop.get(timeout=20)[1] == TITLE


def test_the_clients_own_alerts_are_mentioned_once(on):
    on.configure("notify", min_seconds=0)
    on.env["TERM_PROGRAM"] = "ghostty"
    assert "preferredNotifChannel" in on.stop().message
    assert not on.stop().message


def test_webhooks(on, server):
    ntfy = {"ntfy_url": f"{server.url}/topic?priority=4", "ntfy_token": "tk_1"}
    on.configure("notify", **ntfy, webhook_url=f"{server.url}/chat")
    on.send("Notification", message="Größe <!channel>")
    chat, topic = sorted(server.received.get(timeout=30) for _ in range(2))
    assert json.loads(chat[2])["text"] == f"{TITLE}\nGröße &lt;!channel&gt;"
    assert "Authorization" not in chat[1] and topic[1]["Authorization"] == "Bearer tk_1"
    assert parse_qs(urlsplit(topic[0]).query) == {"priority": ["4"], "title": [TITLE]}
    assert topic[2] == "Größe <!channel>"


def test_a_project_cannot_give_an_address(on, server):
    on.configure("notify", "project", webhook_url=server.url)
    assert "counts only in" in on.slash("notify-test")
    assert server.received.empty()


def test_a_dead_endpoint_is_not_waited_for(on, server):
    on.configure("notify", webhook_url=f"{server.url}/hang")
    assert said(on.send("Notification", message="Hello")) == "Hello"
    assert server.received.get(timeout=30)
    assert on.cli("log", "--errors").stdout == "No recipe has failed.\n"  # it is still waiting


def test_a_failure_is_logged_without_the_address_and_no_redirect_is_followed(on, server):
    on.configure("notify", webhook_url=f"{server.url}/moved")
    on.send("Notification", message="Hello")
    deadline = time.monotonic() + 30
    while "302" not in (logged := on.cli("log", "--errors").stdout):
        assert time.monotonic() < deadline
    assert "not delivered to webhook_url" in logged and server.url not in logged
    assert server.received.qsize() == 1


@pytest.mark.parametrize("url", ["ntfy.sh/x", "file:///x", "https://a:b@h/x", "https://h/x y"])
def test_a_bad_address_is_refused(url):
    assert notify.recipe.options["ntfy_url"].fault(url)


def test_a_headless_client_reaches_the_desktop_and_the_webhook(client, stage, desktop, server):
    stage.only("notify", min_seconds=0, webhook_url=server.url)
    env = {"DBUS_SESSION_BUS_ADDRESS": stage.env["DBUS_SESSION_BUS_ADDRESS"], "TERM": "xterm-kitty"}
    client.run("All green.", env=env)
    assert re.fullmatch(r"Finished after \d+ s: All green.", desktop.get(timeout=20)[2])
    assert "All green." in server.received.get(timeout=30)[2]


def test_an_interactive_client_passes_each_alert_to_the_terminal(client, stage):
    stage.only("notify", "watch-settings", min_seconds=0)
    stage.write(".claude/settings.json", "{}")
    turns = [tool("Bash", command="touch marker"), "All green.", ApiError(402, "billing_error")]
    with Interactive(client, *turns, env={"TERM_PROGRAM": "WezTerm"}) as session:

        def alerted(text):
            session.until(lambda: f"\x1b]777;notify;{TITLE};{text}" in session.raw)

        session.submit("first prompt")
        alerted("Needs your permission for Bash: touch marker\a")
        stage.write(".claude/settings.json", '{"permissions": {"allow": ["WebFetch"]}}')
        alerted(".claude/settings.json now allows `WebFetch`.\a")
        session.press("\r")
        alerted("Finished after")
        session.see("hookbook: .claude/settings.json now allows `WebFetch`.")
        session.submit("second prompt")
        alerted("Stopped by an API error")
        session.submit("/hookbook:notify-test Ping")
        alerted("Ping\a")
        session.see("sent to the terminal as OSC 777")
        assert session.raw.count("\x1b]777;") == 5
