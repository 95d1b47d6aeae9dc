"""Tells you when the agent needs you, has finished, or has died on an API error.

One alert names the project, the branch and the cause. It goes through your terminal where that can
show it, else through the desktop's notifier, else as the bell; and to ntfy or a chat, if you give
an address. Short turns, subagents and turns that are not really over stay quiet.
"""

from __future__ import annotations

import os
import sys
import time

if __name__ == "__main__":  # run alone, from any folder
    sys.path.insert(0, os.path.join(os.path.dirname(__file__), ".."))

from common import jsonfile, reply, state
from common.events import Elicitation, Notification, Stop, StopFailure, UserPromptSubmit
from common.option import Option
from common.recipe import Recipe
from recipes.engines.alerts import alert, terminal, turn_state
from recipes.engines.client import pending_call

TYPE_CHECKING = False
if TYPE_CHECKING:
    from common.context import Context
    from common.events import ToolCall
    from common.reply import Reply
    from common.stage import Stage


def _check_url(url: str) -> str | None:
    if not url:
        return None
    scheme, _, rest = url.partition("://")
    host = rest.partition("/")[0]
    if scheme not in ("http", "https") or not host or not _is_printable_ascii(url):
        return "must be a whole address that starts with https:// or http://"
    if "@" in host or " " in url:
        return "must hold no space, user name or password"
    return None


def _check_token(token: str) -> str | None:
    if _is_printable_ascii(token):
        return None
    return "is no token"


def _is_printable_ascii(text: str) -> bool:
    return text.isascii() and text.isprintable()


recipe = Recipe(
    alert.RECIPE,
    __doc__,
    default=True,
    order=80,
    options={
        "min_seconds": Option(30.0, "A turn that is shorter than this ends without an alert."),
        "channel": alert.CHANNEL,  # watch-settings reads it too
        "details": Option(
            True,
            "Quote the waiting command, the question or the agent's last words, "
            "with secrets masked.",
            user_only=True,
        ),
        "ntfy_url": Option(
            "",
            "Also publish to this ntfy topic's address.",
            user_only=True,
            secret=True,
            check=_check_url,
        ),
        "ntfy_token": Option(
            "",
            "The access token of a protected topic.",
            user_only=True,
            secret=True,
            check=_check_token,
        ),
        "webhook_url": Option(
            "",
            "Also post to this Slack-style webhook.",
            user_only=True,
            secret=True,
            check=_check_url,
        ),
    },
)

TEST_TEXT = "This is a test."
TEST_TIMEOUT = 10  # a test waits to see whether the desktop's notifier fails
_MAX_TEST_PROMPT_CHARS = 1000
# A notification needs the person if its type holds one of these.
_INPUT_NEEDED_WORDS = ("permission", "prompt", "dialog", "needs_input")
_API_ERROR_CAUSES = {
    "authentication_failed": "you need to sign in again",
    "max_output_tokens": "the answer was too long",
    "unknown": "cause unknown",
}


@recipe.on(UserPromptSubmit)
def start_turn(event: UserPromptSubmit, context: Context) -> None:
    """Note when the turn began."""
    if event.agent_id or context.earlier.decision:
        return
    turn = turn_state.load(context.session)
    # A background agent's report goes on with the person's turn; it does not start a new one.
    is_continuation = turn.open and not event.from_person
    started = turn.started if is_continuation else time.time()
    turn_state.update(context.session, started=started, open=True, in_background=False, told=False)


@recipe.on(UserPromptSubmit)
def send_test_alert(event: UserPromptSubmit, context: Context) -> Reply | None:
    """Show the alert of /hookbook:notify-test.

    The client drops a sequence from the hook that answers a slash command, but not from this one.
    """
    command, _, text = event.prompt[:_MAX_TEST_PROMPT_CHARS].strip().partition(" ")
    if command != "/hookbook:notify-test" or text.startswith("-"):
        return None
    from recipes.engines.alerts import delivery

    test_alert = alert.for_project(context.project, text.strip("\"' ") or TEST_TEXT)
    shown = delivery.show(test_alert, context.options["channel"], TEST_TIMEOUT)
    turn_state.update(context.session, tested=shown.channel)
    return reply.terminal(shown.sequence)


@recipe.on(Stop)
def alert_on_finish(event: Stop, context: Context) -> Reply | None:
    """Alert when a long turn is really over."""
    was_sent_back = context.earlier.decision or "context" in context.earlier.parts
    if event.agent_id or was_sent_back:
        return None
    if event.working_agents:
        turn_state.update(context.session, in_background=True)
        return None
    now = time.time()
    started = turn_state.load(context.session).started or now
    seconds = max(now - started, 0)
    is_long = seconds >= context.options["min_seconds"]
    turn_state.update(context.session, started=now, open=False, in_background=False, told=is_long)
    if not is_long:
        return None
    # A recipe that gave up on the agent's work knows better than the agent's "all done".
    detail = context.earlier.parts.get("message") or event.last_assistant_message
    return _send_alert(context, f"Finished after {_format_duration(seconds)}", detail)


@recipe.on(StopFailure)
def alert_on_api_error(event: StopFailure, context: Context) -> Reply | None:
    if event.agent_id:
        return None
    turn_state.update(context.session, open=False, told=True)
    error = event.error or "unknown"
    cause = _API_ERROR_CAUSES.get(error, error.replace("_", " "))
    detail = (event.last_assistant_message or event.error_details).removeprefix("API Error: ")
    return _send_alert(context, f"Stopped by an API error ({cause})", detail)


@recipe.on(Elicitation)
def alert_on_form(event: Elicitation, context: Context) -> Reply | None:
    """Alert when an MCP server opens a form that no earlier recipe has answered."""
    if "form" in context.earlier.parts:
        return None
    turn_state.update(context.session, form=True)
    server = event.mcp_server_name or "A server"
    return _send_alert(context, f"{server} needs your input", event.message)


@recipe.on(Notification)
def alert_on_waiting(event: Notification, context: Context) -> Reply | None:
    """Alert when the client waits for the person, unless they have been told already."""
    kind = event.notification_type
    if kind and not any(word in kind for word in _INPUT_NEEDED_WORDS):
        return None
    turn = turn_state.load(context.session)
    if kind.startswith("elicitation") and turn.form:
        return None
    if kind == "idle_prompt":
        if turn.told or turn.in_background or event.agent_id:
            return None
        turn_state.update(context.session, told=True)
    return _send_alert(context, *_describe_wait(event))


def _describe_wait(event: Notification) -> tuple[str, str]:
    """The headline and the detail of an alert about what the client waits for."""
    if event.notification_type == "permission_prompt":
        call = pending_call.find(event.transcript_path)
        if call is not None:
            return _describe_call(call)
    return event.message or "Claude needs you", ""


def _describe_call(call: ToolCall) -> tuple[str, str]:
    if call.tool_name == "ExitPlanMode":
        return "Has a plan for you to approve", ""
    questions = call.tool_input.get("questions")
    if call.tool_name == "AskUserQuestion" and isinstance(questions, list) and questions:
        first = questions[0] if isinstance(questions[0], dict) else {}
        return "Has a question", str(first.get("question", ""))
    subject = call.command or call.file_path or str(call.tool_input.get("url", ""))
    return f"Needs your permission for {call.tool_name}", subject


def _format_duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} s"
    minutes = round(seconds / 60)
    if minutes < 120:
        return f"{minutes} min"
    return f"{minutes // 60} h {minutes % 60} min"


def _send_alert(context: Context, headline: str, detail: str) -> Reply:
    """Send an alert on this machine and to the webhooks. The option `details` may drop `detail`."""
    from recipes.engines.alerts import delivery

    options = context.options
    body = headline
    if options["details"] and detail.strip():
        body = f"{headline}: {detail}"
    message = alert.for_project(context.project, body)
    if options["ntfy_url"] or options["webhook_url"]:
        delivery.post_in_background(message, options, context.event, context.project.root)
    shown = delivery.show(message, options["channel"])
    answer = reply.terminal(shown.sequence)
    if shown.channel.startswith("osc") and isinstance(context.event, Stop):
        answer += reply.message(double_alerts_advice(only_once=True))
    return answer


def double_alerts_advice(*, only_once: bool = False) -> str:
    """Say how to switch off the client's own alerts, if they double ours. No hook can stop them."""
    settings_file = os.path.join(state.client_dir(), "settings.json")
    try:
        has_chosen = "preferredNotifChannel" in jsonfile.read(settings_file)
        if has_chosen or not terminal.client_alerts_too(os.environ):
            return ""
        if only_once and not state.Store("notify").claim("advice"):
            return ""
    except (OSError, jsonfile.BadFile):
        return ""
    return (
        "hookbook: Claude Code sends alerts of its own in this terminal. To get only notify's, "
        f"which name the project, put this in {settings_file}: "
        '"preferredNotifChannel": "notifications_disabled"'
    )


@recipe.scenario
def scenario(stage: Stage) -> None:
    stage.configure(recipe.name, channel="osc9")  # the sequence is only shown, never sent
    stage.start("Rename the cart module.")
    stage.show("The turn takes a second.")
    stage.expect(stage.stop().silent, "silence after a short turn")
    stage.prompt("Now migrate the database.")
    story = "the agent has been waiting for your approval"
    asks = {"notification_type": "permission_prompt", "message": "Claude needs your permission"}
    answer = stage.send("Notification", story, **asks)
    stage.expect("shop (main)" in answer.data.get("terminalSequence", ""), "project and branch")
    answer = stage.send("StopFailure", "the API turns the agent away", error="rate_limit")
    stage.expect("rate limit" in answer.data.get("terminalSequence", ""), "the cause")
    answer = stage.send("Notification", "a minute goes by", notification_type="idle_prompt")
    stage.expect(answer.silent, "no second alert")


if __name__ == "__main__":
    recipe.main()
