"""Send one alert, the way notify would, and say where it went.

It waits for each webhook's answer, and fails if one is not delivered.

examples:
  hookbook notify-test
  hookbook notify-test "Lunch is ready"
"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from common import state
from hookbook.console import Console
from recipes import notify
from recipes.engines.alerts import alert, delivery, turn_state, webhooks
from recipes.engines.alerts.delivery import ShownAlert

RECIPES = (notify.recipe.name,)
RAW_ARGUMENT = True
_CHANNEL_DESCRIPTIONS = {
    "desktop": "handed to the desktop's notifier",
    "bell": "rang the bell",
    "none": 'nothing, as the option "channel" is "none"',
}


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("text", nargs="?", default=notify.TEST_TEXT, help="what the alert says")


def run(args: Namespace, console: Console) -> int:
    options = console.config.options(notify.recipe.name, notify.recipe.options)
    test_alert = alert.for_project(console.project, args.text)
    shown = _shown_by_hook(console)
    if shown is None:
        shown = delivery.show(test_alert, options["channel"], notify.TEST_TIMEOUT)
    arrived = not shown.sequence or console.send_to_terminal(shown.sequence)
    if arrived:
        outcome = _describe_channel(shown.channel, options["channel"])
    elif console.in_session:
        outcome = "not shown, as a slash command reaches the terminal only while notify is on"
    else:
        outcome = "not shown, as the output is no terminal and no desktop notifier took it"
    console.say(f"{test_alert.title}: {test_alert.body}", "bold")
    console.say(f"This machine: {outcome}.")

    webhook_errors = webhooks.post(test_alert, options)
    _report_webhooks(console, webhook_errors)
    _report_config(console, shown.channel)
    went_nowhere = not arrived and not webhook_errors
    if went_nowhere or any(webhook_errors.values()) or console.config.problems:
        return 1
    return 0


def _shown_by_hook(console: Console) -> ShownAlert | None:
    """The alert that notify has already shown on seeing the slash command, if it has."""
    if not console.in_session:
        return None
    session = state.session_store(console.session()[0])
    channel = turn_state.load(session).tested
    turn_state.update(session, tested="")
    return ShownAlert(channel) if channel else None


def _describe_channel(used: str, configured: str) -> str:
    if used not in _CHANNEL_DESCRIPTIONS:
        return f"sent to the terminal as OSC {used.removeprefix('osc')}"
    description = _CHANNEL_DESCRIPTIONS[used]
    if used == "bell" and configured != "bell":
        description += ", as neither the terminal nor a desktop notifier would show it"
    return description


def _report_webhooks(console: Console, errors: dict[str, str]) -> None:
    for name, error in errors.items():
        if error:
            console.say(f"{name}: not delivered: {error}.", "red")
        else:
            console.say(f"{name}: delivered.")


def _report_config(console: Console, channel: str) -> None:
    """Say what the person should change in their settings, if anything."""
    for problem in console.config.problems:
        console.say(problem, "red")
    advice = notify.double_alerts_advice() if channel.startswith("osc") else ""
    if advice:
        console.say(advice, "dim")
    if not console.config.enabled(notify.recipe.name, default=True):
        console.say(f"notify is off. To switch it on: {console.command('enable notify')}", "yellow")
