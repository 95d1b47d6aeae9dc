import shutil
import sys
import time

import pytest

pytestmark = pytest.mark.once

FILE_CLOCK_TICK = 1.1 if sys.platform == "darwin" else 0.05


@pytest.fixture
def python_starts(stage):
    """A function that says how often the launcher has started Python."""
    python = stage.env["HOOKBOOK_PYTHON"]
    tally = stage.folder / "tally"
    wrapper = stage.write("../python", f"#!/bin/sh\necho >>'{tally}'\nexec '{python}' \"$@\"\n")
    wrapper.chmod(0o755)
    (stage.state_dir / "python.v1").write_text(f"{python}\n{wrapper}\n")
    return lambda: len(tally.read_text())


def test_no_python_starts_for_an_event_that_nothing_wants(stage, python_starts):
    stage.only()
    time.sleep(FILE_CLOCK_TICK)  # so that the config is older than the launcher's note
    for _ in range(3):
        assert stage.propose("rm -rf ~").silent
    assert python_starts() == 1
    stage.configure("block-dangerous-commands", "local", enabled=True)
    assert stage.propose("rm -rf ~").decision == "deny"
    stage.configure("block-dangerous-commands", "local", enabled=False)
    assert stage.propose("rm -rf ~").silent
    stage.configure("block-dangerous-commands", "local", enabled=True)
    assert stage.propose("rm -rf ~").decision == "deny"


def test_deleting_the_config_brings_the_guard_back(stage):
    stage.only().propose("ls")
    (stage.config_dir / "hookbook.json").unlink()
    assert stage.propose("rm -rf ~").decision == "deny"


def test_a_shim_is_asked_once_and_never_in_the_project(stage):
    python = stage.env.pop("HOOKBOOK_PYTHON")
    tally = stage.folder / "tally"
    shim = f"#!/bin/sh\necho >>'{tally}'\n[ ! -f .python-version ] && exec '{python}' \"$@\"\n"
    stage.write("../shims/python3", shim).chmod(0o755)
    stage.write(".python-version", "2.7\n")
    stage.env["PATH"] = f"{stage.home}/shims:{stage.env['PATH']}"
    assert [stage.propose("rm -rf ~").decision for _ in range(2)] == ["deny", "deny"]
    assert len(tally.read_text()) == 1


def test_a_stub_is_skipped_and_a_vanished_python_replaced(stage):
    python = stage.env.pop("HOOKBOOK_PYTHON")
    stage.write("../shims/python3", "#!/bin/sh\necho 'See the Store'; exit 49\n").chmod(0o755)
    (stage.home / "shims" / "python").symlink_to(python)
    stage.env["PATH"] = f"{stage.home}/shims:{stage.env['PATH']}"
    (stage.state_dir / "python.v1").write_text("\n/gone/python3\n")
    assert stage.python == python


def test_without_python_it_warns_at_the_start_and_blocks_nothing(stage):
    stage.env["HOOKBOOK_PYTHON"] = "/gone/python3"
    assert "no Python 3.9" in stage.send("SessionStart", source="startup").message
    assert stage.propose("ls").silent and stage.stop().silent


def test_a_missing_dispatcher_is_not_exit_2(stage):
    stage.launcher = shutil.copy(stage.launcher, stage.folder)
    answer = stage.propose("ls")
    assert answer.code == 1 and "missing" in answer.stderr
