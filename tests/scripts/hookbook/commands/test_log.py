import json
import subprocess
import sys

import pytest

from common import reply
from common.runtime import log
from tests.support.log_lines import write_line
from tests.support.sandbox import ROOT


@pytest.mark.once
def test_filters(stage):
    write_line(stage, said=reply.deny("No.", rule="git.push"), tool="Bash", n=0)
    write_line(stage, "Stop", error="Traceback\nValueError: boom", n=1)
    write_line(stage, "PostToolUse", "s2", tool="mcp__a__b", details={"outcome": "ok"}, n=2)
    write_line(stage, tool="Read", n=3)
    write_line(stage, root=stage.home / "other", said=reply.ask("Sure?"), n=4)

    def found(words):
        shown = stage.cli("log", "--json", *words.split()).stdout
        return [json.loads(line)["n"] for line in shown.splitlines()]

    expected = {
        "": [0, 1, 2],
        "--all -n 2 --since 5m": [2, 3],
        "--stops --all-projects": [0, 4],
        "--event stop --recipe guard": [1],
        "--tool mcp__ --session s2": [2],
        "--grep GIT.push": [0],
        "--since 2999-01-01": [],
    }
    assert {words: found(words) for words in expected} == expected
    assert "      Traceback\n      ValueError: boom" in stage.slash("log --errors")
    assert "Did you mean Stop?" in stage.slash("log --event Stpo")
    assert "is no time" in stage.slash("log --since yesterday")
    assert "only in a terminal" in stage.slash("log -f")


def test_damaged_and_foreign_lines_are_skipped_and_counted(stage):
    write_line(stage, details={"input": "first\x1b[2J"})
    with open(log.files()[0], "ab") as file:
        file.write(b'\xff\n[]\n{"version":2,"details":{"input":"new"}}\n{"version":1,"ti')
    write_line(stage, details={"input": "second"})
    shown = stage.cli("log").stdout
    assert "first[2J" in shown and "second" in shown and "new" not in shown
    assert "Skipped 3 lines" in shown


def test_follow(stage):
    write_line(stage, details={"input": "first"})
    argv = [sys.executable, ROOT / "scripts" / "hookbook", "log", "--follow"]
    with subprocess.Popen(argv, cwd=stage.root, stdout=subprocess.PIPE, text=True) as follower:
        try:
            assert "first" in follower.stdout.readline()
            write_line(stage, details={"input": "second"})
            assert "second" in follower.stdout.readline()
        finally:
            follower.terminate()
