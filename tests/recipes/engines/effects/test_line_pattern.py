import subprocess

import pytest

from recipes.engines.effects.line_pattern import LinePattern
from recipes.engines.shell.arguments import Arguments


@pytest.mark.once
@pytest.mark.parametrize("options", ["-G", "-E", "-F", "-Ei", "-w", "-Ev"])
def test_a_pattern_selects_the_lines_that_real_grep_does(options):
    lines = ["DB_URL=pg://u:p@h/a", "key=a+b (x)", "N=12 ", "a|b"]
    texts = ["key", "DB", "a|b", r"a\|N", "a+b", r"(x)", r"\(x\)", "[0-9]{2}", r"[0-9]\{2\}"]
    for text in [*texts, r"\<N\>", "^[[:upper:]_]*=", r"\s$", "[^ -~]", "u:.*@", "N=1?2"]:
        found = subprocess.run(
            ["grep", options, text], input="\n".join(lines), capture_output=True, text=True
        )
        pattern = LinePattern.of_search("grep", Arguments([options, text]))
        assert list(filter(pattern.may_match, lines)) == found.stdout.splitlines(), text
