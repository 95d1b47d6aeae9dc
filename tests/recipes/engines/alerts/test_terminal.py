import re

import pytest

from recipes.engines.alerts import terminal
from recipes.engines.alerts.alert import Alert


@pytest.mark.parametrize(
    "env, expected",
    [
        ({"TERM_PROGRAM": "iTerm.app"}, "osc9"),
        ({"LC_TERMINAL": "iTerm2", "TERM": "xterm-256color"}, "osc9"),
        ({"TERM": "xterm-kitty"}, "osc99"),
        ({"TERM": "xterm-ghostty"}, "osc777"),
        ({"TERM_PROGRAM": "WezTerm"}, "osc777"),
        ({"TERM_PROGRAM": "vscode", "LC_TERMINAL": "iTerm2"}, ""),
        ({"TERM_PROGRAM": "iTerm.app", "STY": "1"}, ""),
        ({"TERM_PROGRAM": "Apple_Terminal"}, ""),
    ],
)
def test_each_terminals_protocol(env, expected):
    assert terminal.protocol(env) == expected


def test_tmux_is_believed_only_if_it_would_pass_the_sequence_on():
    answers = ["1|1|kitty", "on|1|kitty", "all|0|kitty", "|1|kitty", "0|1|kitty", "on|0|kitty", ""]
    assert list(map(terminal.terminal_outside_tmux, answers)) == ["kitty"] * 4 + [""] * 3


def test_text_cannot_end_a_sequence_or_add_a_field():
    alert = Alert("Claude Code: a;b\x9c", "one\x07\x1b]0;two\nthree \ud800" + "x" * 500)
    assert len(alert.body) == 200
    sequence = terminal.sequence("osc777", alert)
    assert sequence.startswith("\x1b]777;notify;Claude Code: a,b;one]0,two three ?x")
    assert (sequence.count("\a"), sequence.count("\x1b"), sequence.count(";")) == (1, 1, 3)
    kitty = terminal.sequence("osc99", Alert("T", "B"))
    assert re.fullmatch(r"\x1b]99;i=(\w+):d=0;T\x1b\\\x1b]99;i=\1:p=body;B\x1b\\", kitty)
