"""Choosing one way to the person on this machine, and handing webhooks to another process."""

from __future__ import annotations

import os
import subprocess
import sys

from common import fastjson, installation, jsonfile, state
from recipes.engines.alerts import desktop, terminal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from typing import Any

    from common.events import Event
    from recipes.engines.alerts.alert import Alert

_NOTIFIER_SECONDS = 0.5  # enough to see it fail; a slower one finishes by itself
TEST_SECONDS = 10
_SENDER = f"import sys; sys.path.insert(0, sys.argv[1]); from {__name__} import send; send()"


def show(alert: Alert, channel: str, patience: float = _NOTIFIER_SECONDS) -> tuple[str, str]:
    """The channel that was taken, and the sequence that is still to be sent to the terminal."""
    env = os.environ
    if channel == "auto" and terminal.attached(env):
        channel = terminal.protocol(env) or channel
    if channel.startswith("osc"):
        return channel, terminal.sequence(channel, alert)
    # Over SSH, this machine's desktop is not the one that the person sits at.
    if channel == "desktop" or (channel == "auto" and not env.get("SSH_CONNECTION")):
        notifier = desktop.command(alert, env)
        if notifier and _succeeds(*notifier, patience):
            return "desktop", ""
    return ("none", "") if channel == "none" else ("bell", terminal.BELL)


def post_later(alert: Alert, options: Mapping[str, Any], event: Event, root: str) -> None:
    """Returns at once, whatever becomes of the request. A failure goes to the log."""
    if not (options["ntfy_url"] or options["webhook_url"]):
        return
    about = {"session_id": event.session_id[:200], "hook_event_name": event.hook_event_name}
    job = {**vars(alert), "options": dict(options), "event": about, "root": root}
    argv = [sys.executable, "-I", "-S", "-c", _SENDER, installation.ROOT]
    reading, writing = os.pipe()  # `ps` would show an address in argv
    with open(reading, "rb"), open(writing, "wb") as pipe:
        _detached(argv, None, reading)
        pipe.write(fastjson.dumps(job).encode())


def send() -> None:
    """What the process of `post_later` runs. Only it pays for importing an HTTP client."""
    from recipes.engines.alerts import webhooks

    webhooks.run_job(fastjson.loads(sys.stdin.buffer.read()))


def advice(once: bool) -> str:
    """How to be rid of the client's own alerts, where they double ours. No hook can stop them."""
    settings = os.path.join(state.client_dir(), "settings.json")
    try:
        chosen = "preferredNotifChannel" in jsonfile.read(settings)
        if chosen or not terminal.client_alerts_too(os.environ):
            return ""
        if once and not state.Store("notify").claim("advice"):
            return ""
    except (OSError, jsonfile.BadFile):
        return ""
    return (
        "hookbook: Claude Code sends alerts of its own in this terminal. To get only notify's, "
        f"which name the project, put this in {settings}: "
        '"preferredNotifChannel": "notifications_disabled"'
    )


def _succeeds(argv: Sequence[str], env: Mapping[str, str], patience: float) -> bool:
    try:
        return _detached(argv, env, subprocess.DEVNULL).wait(patience) == 0
    except subprocess.TimeoutExpired:
        return True
    except (OSError, ValueError):
        return False


def _detached(
    argv: Sequence[str], env: Mapping[str, str] | None, stdin: int
) -> subprocess.Popen[bytes]:
    """It holds none of the hook's pipes, which the client would wait on."""
    return subprocess.Popen(
        argv,
        env=env,
        cwd=installation.ROOT,
        stdin=stdin,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )
