"""Formatters that can only rewrite files, and so are given copies."""

import pytest

from tests.support.toolchain import make_edits, need, run_formatters, write_and_format

pytestmark = pytest.mark.once


def test_a_formatter_that_is_cut_off_halfway_loses_nothing(stage):
    commands = {"*.txt": 'f() { printf wo > "$1"; sleep 30; }; f'}
    outcome = run_formatters(stage, make_edits(stage, {"a.txt": "work\n"}), 0.5, commands=commands)
    assert stage.read("a.txt") == "work\n" and "did not finish" in outcome.notices[0]


def test_a_save_that_only_deletes_a_line_while_a_command_runs_is_kept(stage):
    stage.commit({"a.txt": "one  \ntwo\n"})
    formats_and_is_saved = """f() { echo tidy > "$1"; printf 'one  \\nnew\\n' > a.txt; }; f"""
    write_and_format(
        stage, {"a.txt": "one  \ntwo\nnew\n"}, commands={"*.txt": formats_and_is_saved}
    )
    assert stage.read("a.txt") == "one  \nnew\n"
    assert stage.git("status", "--porcelain") == " M a.txt"


def test_a_command_finds_the_config_of_the_files_folder_and_of_the_top(stage):
    need("prettier")
    stage.commit({"web/.prettierrc": '{"semi": false}', ".prettierignore": "web/gen\n"})
    files = {"web/a.js": "let a=1;\n", "web/gen/a.js": "let a=1;\n"}
    write_and_format(stage, files, commands={"*.js": "prettier --write"})
    assert [stage.read(name) for name in files] == ["let a = 1\n", "let a=1;\n"]


def test_biome_never_gets_the_real_file_and_keeps_an_exclusion_by_path(stage):
    stage.commit({"biome.json": '{"files": {"includes": ["**", "!src/b.js"]}}', "src/c.js": "c;\n"})
    script = f'#!/bin/sh\n"{need("biome")}" "$@"\ncp "{stage.root}/src/a.js" "{stage.root}/seen"\n'
    stage.write("node_modules/.bin/biome", script).chmod(0o755)
    write_and_format(stage, {"src/a.js": "let a=1\n", "src/b.js": "let b=1\n"})
    assert (stage.read("src/a.js"), stage.read("src/b.js")) == ("let a = 1;\n", "let b=1\n")
    assert stage.read("seen") == "let a=1\n"


@pytest.mark.parametrize("commands", [{}, {"*.js": "biome format --write"}])
def test_a_namesake_of_a_broken_file_keeps_its_exclusion(stage, commands):
    need("biome")
    stage.commit({"biome.json": '{"files": {"includes": ["**", "!gen"]}}'})
    files = {"index.js": "let = (\n", "gen/index.js": "let a=1\n"}
    outcome = write_and_format(stage, files, commands=commands)
    assert str(stage.root / "index.js") in outcome.errors and not outcome.written
