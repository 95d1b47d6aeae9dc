"""Formatters that can only rewrite files in place."""

import pytest

from tests.support.toolchain import make_edits, need, run_formatters, write_and_format

pytestmark = pytest.mark.once


def test_a_formatter_that_is_cut_off_halfway_loses_nothing(stage):
    commands = {"*.txt": 'f() { printf wo > "$1"; sleep 30; }; f'}
    outcome = run_formatters(stage, make_edits(stage, {"a.txt": "work\n"}), 0.5, commands=commands)
    assert stage.read("a.txt") == "work\n" and "did not finish" in outcome.notices[0]


def test_a_save_made_while_a_command_rewrote_in_place_is_kept(stage):
    stage.commit({"a.txt": "old  one\n"})
    formats_and_is_saved = """f() { printf 'old one\\nnew\\nmine\\n' > "$1"; }; f"""
    write_and_format(stage, {"a.txt": "old  one\nnew\n"}, commands={"*.txt": formats_and_is_saved})
    assert stage.read("a.txt").endswith("mine\n")


@pytest.mark.parametrize("commands", [{}, {"*.js": "biome format --write"}])
def test_a_namesake_of_a_broken_file_keeps_its_exclusion(stage, commands):
    need("biome")
    stage.commit({"biome.json": '{"files": {"includes": ["**", "!gen"]}}'})
    files = {"index.js": "let = (\n", "gen/index.js": "let a=1\n"}
    outcome = write_and_format(stage, files, commands=commands)
    assert str(stage.root / "index.js") in outcome.errors and not outcome.written
