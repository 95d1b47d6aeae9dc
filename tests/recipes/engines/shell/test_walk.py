"""Reading a whole command line."""

import subprocess
import sys

import pytest

from recipes.engines.shell.walk import read_once
from tests.recipes.engines.shell.reading import commands, probes
from tests.support.sandbox import ROOT


@pytest.mark.parametrize(
    "text",
    [
        "git commit -m 'see `probe` and $(probe)'",
        "cat <<'E'\n$(probe)\nE",
        "cat <<\\E\n`probe`\nE",
        "cat <<E\n\\$(probe)\nprobe\nE",
        "echo a # ; probe",
        "grep -r 'a; probe' .",
        "command -v probe",
        "bash -n -c probe",
        "f() { probe; }",
        "awk '{ print \"probe\" }' a.txt",
    ],
)
def test_data_is_not_a_command(text, folder):
    assert probes(text, folder) == []


def test_recipes_share_one_reading(folder):
    shared = {}
    first = read_once("ls", str(folder), shared)
    assert read_once("ls", str(folder), shared) is first
    assert read_once("pwd", str(folder), shared).commands[0].name == "pwd"


def test_powershell_text_is_translated_and_cached_apart():
    shared = {}
    assert read_once("gc a", "/", shared, powershell=True).commands[0].name == "cat"
    assert read_once("gc a", "/", shared).commands[0].name == "gc"


@pytest.mark.parametrize("test", ["grep a b", "git diff --quiet", "git -C src diff --quiet"])
def test_what_follows_a_test_may_not_run(test):
    _, step, last = commands(f"{test} && step; last")
    assert not last.follows(step)


@pytest.mark.parametrize(
    "text", ["git status", "npm test", "python -m pytest", "python a.py", "node a.js", "awk 1 a"]
)
def test_an_everyday_command_loads_nothing_slow(text):
    code = (
        "import sys; from recipes.engines.shell.walk import read_script;"
        "read_script(sys.argv[1], '/'); print(*sys.modules)"
    )
    output = subprocess.check_output([sys.executable, "-S", "-c", code, text], cwd=ROOT, text=True)
    assert not {"re", "typing", "subprocess", "common.git"} & set(output.split())
