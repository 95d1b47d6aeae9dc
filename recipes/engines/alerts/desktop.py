"""The desktop's own notifier. The alert's text is an argument or a variable, never code."""

from __future__ import annotations

import base64
import os
import sys

from common import process

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from recipes.engines.alerts.alert import Alert

    ArgvAndEnv = tuple[list[str], dict[str, str]]

_APPLESCRIPT = (
    "on run argv",
    "display notification (item 2 of argv) with title (item 1 of argv)",
    "end run",
)
# Windows shows a toast only from a registered application, so it comes from PowerShell's own id.
# A type's name must stand on one line, so `replace` joins the two that it takes here.
TOAST_SCRIPT = r"""
$ErrorActionPreference = 'Stop'
$manager = [Windows.UI.Notifications.ToastNotificationManager, Windows.UI.Notifications,
    ContentType = WindowsRuntime]
$xml = $manager::GetTemplateContent('ToastText02')
$lines = $xml.GetElementsByTagName('text')
$null = $lines.Item(0).AppendChild($xml.CreateTextNode($env:HOOKBOOK_TITLE))
$null = $lines.Item(1).AppendChild($xml.CreateTextNode($env:HOOKBOOK_BODY))
$app = '{1AC14E77-02E7-4E5D-B744-2EB1AE5198B7}\WindowsPowerShell\v1.0\powershell.exe'
$manager::CreateToastNotifier($app).Show([Windows.UI.Notifications.ToastNotification]::new($xml))
""".replace(",\n    ", ", ")
_WSL_POWERSHELL_FOLDER = "/mnt/c/Windows/System32/WindowsPowerShell/v1.0"


def notifier_command(
    alert: Alert, env: Mapping[str, str], platform: str = sys.platform
) -> ArgvAndEnv | None:
    """The command that shows an alert on the desktop. None without a desktop or a notifier."""
    if platform == "darwin":
        return _osascript_command(alert, env)
    if platform == "win32" or env.get("WSL_DISTRO_NAME"):
        return _toast_command(alert, env) or _notify_send_command(alert, env)
    return _notify_send_command(alert, env)


def escape_markup(text: str) -> str:
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def _osascript_command(alert: Alert, env: Mapping[str, str]) -> ArgvAndEnv | None:
    program = process.which("osascript", _search_path(env))
    if not program:
        return None
    argv = [program]
    for line in _APPLESCRIPT:
        argv += ["-e", line]
    return [*argv, alert.title, alert.body], dict(env)


def _toast_command(alert: Alert, env: Mapping[str, str]) -> ArgvAndEnv | None:
    search_path = _search_path(env) + os.pathsep + _WSL_POWERSHELL_FOLDER
    program = process.which("powershell.exe", search_path)
    if not program:
        return None
    script = base64.b64encode(TOAST_SCRIPT.encode("utf-16-le")).decode()
    argv = [program, "-NoProfile", "-NonInteractive", "-EncodedCommand", script]
    texts = {"HOOKBOOK_TITLE": alert.title, "HOOKBOOK_BODY": alert.body}
    passed_to_windows = ":".join(texts)  # WSL passes on only the variables that WSLENV names
    if env.get("WSLENV"):
        passed_to_windows = f"{env['WSLENV']}:{passed_to_windows}"
    return argv, {**env, **texts, "WSLENV": passed_to_windows}


def _notify_send_command(alert: Alert, env: Mapping[str, str]) -> ArgvAndEnv | None:
    program = process.which("notify-send", _search_path(env))
    if not program or not _has_session_bus(env):
        return None
    # notify-send reads backslash escapes in the body, and the desktop then reads it as markup.
    body = escape_markup(alert.body).replace("\\", "\\\\")
    argv = [program, "--app-name=Claude Code", "--", alert.title, body]
    # In another locale it refuses arguments that are not ASCII.
    return argv, {**env, "LC_ALL": "C.UTF-8"}


def _search_path(env: Mapping[str, str]) -> str:
    return env.get("PATH", os.defpath)


def _has_session_bus(env: Mapping[str, str]) -> bool:
    if any(env.get(name) for name in ("DBUS_SESSION_BUS_ADDRESS", "DISPLAY", "WAYLAND_DISPLAY")):
        return True
    runtime_folder = env.get("XDG_RUNTIME_DIR", "")
    return bool(runtime_folder) and os.path.exists(os.path.join(runtime_folder, "bus"))
