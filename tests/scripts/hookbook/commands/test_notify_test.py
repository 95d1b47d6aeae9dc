import sys

import pytest

TITLE = "Claude Code: shop (main)"


@pytest.mark.skipif(sys.platform != "linux", reason="it would raise a real alert")
def test_it_says_where_the_alert_went(stage, bus, request):
    stage.only("notify")
    assert stage.prompt("/hookbook:notify-test").data["terminalSequence"] == "\a"
    assert "rang the bell, as neither" in stage.slash("notify-test")  # nobody is on the bus yet
    assert stage.cli("notify-test").returncode == 1
    desktop = request.getfixturevalue("desktop")
    done = stage.cli("notify-test", "Hello")
    assert done.returncode == 0 and "desktop's notifier" in done.stdout
    assert desktop.get(timeout=20)[1:] == (TITLE, "Hello")
