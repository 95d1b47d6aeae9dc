"""Locations, bounds, and what stays out of the plain reading."""

import subprocess
import sys

import pytest

from recipes.engines.shell.walk import read_script
from tests.support.sandbox import ROOT


def test_each_command_has_its_line_and_its_starter(scripts):
    scripts.write({"a.sh": ". ./lib.sh\n\nf\n", "lib.sh": "# Helpers\nf() {\n  probe x\n}\n"})
    (command,) = scripts.probe_commands("ls && sh a.sh")
    assert (command.location.file, command.location.line) == (f"{scripts.root}/lib.sh", 3)
    assert command.starter().argv == ["sh", "a.sh"] and command.starter().is_fully_read


def test_the_plain_reading_stays_outside(scripts):
    scripts.write({"Makefile": "a:\n\tprobe a\n"})
    plain = read_script("make a", str(scripts.root), scripts.env)
    assert [command.argv for command in plain.commands] == [["make", "a"]] and not plain.gaps


@pytest.mark.parametrize(
    "text",
    [
        "probe a\nif true; then",
        "probe a\n" + "# padding\n" * 20_000,
        "probe a\0",
        "a=x; for i in {1..30}; do a=$a$a; done; probe a",
        "for a in {1..30}; do for b in {1..30}; do for c in {1..9}; do :; done; done; done"
        + "; :" * 3000
        + "; probe a",
        "sh x.sh x$1",
        "sh x.sh",
    ],
    ids=["syntax", "size", "binary", "work", "commands", "depth", "circle"],
)
def test_past_a_bound_a_file_says_nothing_and_the_line_is_still_read(scripts, text):
    scripts.write({"x.sh": text})
    assert scripts.probes("sh x.sh; probe after") == ["after"]
    assert not scripts.read("sh x.sh").commands[0].is_fully_read


def test_the_values_of_an_env_file_are_never_read(scripts):
    files = {"x.sh": ". ./.env; probe $PASS", "Makefile": "include .env\na:\n\tprobe $(PASS)\n"}
    scripts.write({".env": "PASS=swordfish\n", **files})
    assert scripts.probes("sh x.sh; make") == ["${PASS}", "${PASS}"]


def test_a_file_on_another_machine_is_not_taken_for_ours(scripts):
    scripts.write({"x.sh": "probe a"})
    assert scripts.probes("ssh web sh x.sh; docker exec app sh x.sh") == []


def test_only_a_command_that_starts_a_file_loads_the_reader(scripts):
    scripts.write(
        {"package.json": '{"scripts": {"test": "jest"}}', "Makefile": "test:\n\tpytest\n"}
    )
    code = (
        "import sys; from recipes.engines.guard.check import judge_text\n"
        "for line in sys.argv[2:]: judge_text(line, sys.argv[1]); print(*sys.modules)"
    )
    lines = ["source .venv/bin/activate && python -m pytest; pytest", "npm test; make test"]
    argv = [sys.executable, "-S", "-c", code, scripts.root, *lines]
    done = subprocess.run(argv, cwd=ROOT, capture_output=True, text=True)
    plain, with_tasks = done.stdout.splitlines()
    assert ".tasks" not in plain and ".tasks.make" in with_tasks
    assert not {"re", "json"} & set(with_tasks.split())
