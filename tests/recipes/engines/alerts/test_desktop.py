import base64

from recipes.engines.alerts import desktop
from recipes.engines.alerts.alert import Alert

TITLE = "Claude Code: shop (main)"


def test_macos_and_windows_get_the_text_as_data(stage):
    for name in ("osascript", "powershell.exe"):
        stage.write(f"bin/{name}", "").chmod(0o755)
    env = {"PATH": str(stage.root / "bin")}
    alert = Alert(TITLE, 'say "hi" & $(this)')
    argv, _ = desktop.notifier_command(alert, env, "darwin")
    assert argv[-2:] == [TITLE, alert.body] and "hi" not in "".join(argv[1:-2])
    argv, env = desktop.notifier_command(
        alert, {**env, "WSL_DISTRO_NAME": "x", "WSLENV": "A/p"}, "linux"
    )
    assert base64.b64decode(argv[-1]).decode("utf-16-le") == desktop.TOAST_SCRIPT
    assert (env["HOOKBOOK_BODY"], env["WSLENV"]) == (alert.body, "A/p:HOOKBOOK_TITLE:HOOKBOOK_BODY")
