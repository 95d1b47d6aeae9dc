"""The families beyond files and git. No command is ever run."""

import random

import pytest

from recipes.engines.guard.families.table import FAMILIES, families_of, load_family
from tests.support import stored_commands


@pytest.mark.once
@pytest.mark.parametrize("module", FAMILIES)
def test_each_program_in_a_table_loads_its_family(module):
    family = load_family(module)
    constants = [value for name, value in vars(family).items() if name[1:].isupper()]
    tables = [t for c in constants for t in (c.values() if isinstance(c, dict) else [c])]
    lines = [line for t in tables if isinstance(t, str) and "\n" in t for line in t.split("\n")]
    programs = {program for line in lines if line.strip() for program in line.split()[0].split("|")}
    exact = [program for program in programs if "*" not in program]
    assert [program for program in exact if module not in families_of(program)] == []


def test_inline_code_is_judged_by_the_real_state(clean, dirty):
    command = "python3 -c \"import shutil; shutil.rmtree('src')\""
    assert clean.rules(command) == []
    assert "src/app.py, +1 -1 uncommitted" in dirty.judge(command).reason
    assert dirty.rules("perl -e 'unlink <notes/*>'") == ["files.delete"]


@pytest.mark.parametrize(
    "command, action",
    [
        ('mkfs.ext4 "$TARGET"', "ask"),
        ('mkfs.ext4 -L "$LABEL" build/disk.img', None),
        ('mkfs.ext4 -L "$LABEL" /dev/sdb1', "deny"),
        ("ps aux | fzf | awk '{print $2}' | xargs kill", "ask"),
        ("ps aux | sed -n /shop-api/p | cut -c9-15 | xargs kill", None),
        ("ps aux | sed /PID/d | cut -c9-15 | xargs kill", "ask"),
        ("kill $(ps -o ppid= 4242)", None),
    ],
)
def test_only_what_is_certain_is_denied(clean, command, action):
    assert clean.judge(command).action == action


def test_a_message_shows_no_value_from_the_environment(clean):
    command = "python3 -c \"import os, subprocess; subprocess.run(['dropdb', os.environ['DB']])\""
    reason = clean.judge(command, environment={**clean.env, "DB": "swordfish"}).reason
    assert "database.drop" in reason and "swordfish" not in reason


def test_mangled_commands_crash_no_family(clean):
    """`judge` raises what a family raises."""
    chance = random.Random(2)
    commands = stored_commands.all_commands()
    odd = ["", "-", "--", "''", "$X", "$(x)", "=", "é", "*", "²"]
    for _ in range(1500):
        words = chance.choice(commands).split(" ")
        at = chance.randrange(len(words))
        words[at : at + chance.randint(0, 2)] = [chance.choice(odd + words)]
        verdict = clean.judge(" ".join(words[: chance.randint(1, 40)]))
        assert verdict.action in (None, "ask", "deny")
