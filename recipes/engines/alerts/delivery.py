"""Sending an alert: through one channel on this machine, and to webhooks from another process."""

from __future__ import annotations

import os
import subprocess
import sys

from common import fastjson, installation
from recipes.engines.alerts import desktop, terminal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from typing import Any

    from common.events import Event
    from recipes.engines.alerts.alert import Alert

_NOTIFIER_SECONDS = 0.5  # enough to see it fail; a slower one finishes by itself
_MAX_SESSION_ID_CHARS = 200
_WEBHOOK_PROGRAM = (
    "import sys; sys.path.insert(0, sys.argv[1]); "
    f"from {__name__} import webhook_main; webhook_main()"
)


class ShownAlert:
    """The channel that an alert took, and the sequence that the caller must send the terminal."""

    def __init__(self, channel: str, sequence: str = "") -> None:
        self.channel = channel
        self.sequence = sequence


def show(alert: Alert, channel: str, timeout: float = _NOTIFIER_SECONDS) -> ShownAlert:
    """Show an alert on this machine. `channel` is a value of the option; the bell is the fallback.

    `timeout` is how long to wait for a desktop notifier to fail.
    """
    env = os.environ
    if channel == "none":
        return ShownAlert("none")
    if channel == "auto" and terminal.is_attached(env):
        channel = terminal.protocol(env) or "auto"
    if channel.startswith("osc"):
        return ShownAlert(channel, terminal.sequence(channel, alert))
    # Over SSH, this machine's desktop is not the one that the person sits at.
    try_desktop = channel == "desktop" or (channel == "auto" and not env.get("SSH_CONNECTION"))
    if try_desktop and _show_on_desktop(alert, timeout):
        return ShownAlert("desktop")
    return ShownAlert("bell", terminal.BELL)


def _show_on_desktop(alert: Alert, timeout: float) -> bool:
    """Start the desktop's notifier. False if there is none, or if it fails within the timeout."""
    command = desktop.notifier_command(alert, os.environ)
    if command is None:
        return False
    argv, env = command
    try:
        return _start_detached(argv, env=env).wait(timeout) == 0
    except subprocess.TimeoutExpired:
        return True
    except (OSError, ValueError):
        return False


def post_in_background(alert: Alert, options: Mapping[str, Any], event: Event, root: str) -> None:
    """Start a process that posts the alert to the webhooks, and return at once.

    `options` are those that `webhooks.post` takes. A failure goes to the log of the project `root`.
    """
    job = {
        "title": alert.title,
        "body": alert.body,
        "options": dict(options),
        "event": {
            "session_id": event.session_id[:_MAX_SESSION_ID_CHARS],
            "hook_event_name": event.hook_event_name,
        },
        "root": root,
    }
    argv = [sys.executable, "-I", "-S", "-c", _WEBHOOK_PROGRAM, installation.ROOT]
    read_end, write_end = os.pipe()  # `ps` would show an address in argv
    with open(read_end, "rb"), open(write_end, "wb") as pipe:
        _start_detached(argv, stdin=read_end)
        pipe.write(fastjson.dumps(job).encode())


def webhook_main() -> None:
    """Run the job of `post_in_background`. Only its process pays for importing an HTTP client."""
    from recipes.engines.alerts import webhooks

    webhooks.run_job(fastjson.loads(sys.stdin.buffer.read()))


def _start_detached(
    argv: Sequence[str], *, env: Mapping[str, str] | None = None, stdin: int = subprocess.DEVNULL
) -> subprocess.Popen[bytes]:
    """Start a process that holds none of the hook's pipes, which the client would wait on."""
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
