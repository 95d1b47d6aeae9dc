"""Which lines are formatted, and which of a formatter's answers are thrown away."""

import ast
import random

import pytest

from tests.support import made_up
from tests.support.toolchain import (
    make_edits,
    need,
    run_formatters,
    write_and_format,
)

pytestmark = pytest.mark.once

RUFF = {"ruff.toml": "[format]\n"}
PRETTIER = {".prettierrc": "{}"}


def test_a_formatted_file_is_formatted_beyond_the_edited_line(stage):
    stage.commit({**RUFF, "a.py": "call(\n    one,\n    two,\n)\n"})
    write_and_format(stage, {"a.py": "call(\n    one,\n    two\n)\n"})
    assert stage.read("a.py") == "call(one, two)\n"


def test_a_long_legacy_statement_is_not_restyled_for_one_of_its_lines(stage):
    rows = [f"  '{number}':{number},\n" for number in range(200)]
    stage.commit({**RUFF, "a.py": "".join(["x = {\n", *rows, "}\n"])})
    outcome = write_and_format(stage, {"a.py": "".join(["x = {\n", *rows, "  'a':1\n}\n"])})
    assert not outcome.written and "was not formatted before" in outcome.notices[0]


@pytest.mark.parametrize("seed", range(8))
def test_random_edits_to_legacy_code_keep_every_other_line_and_the_meaning(stage, seed):
    chance = random.Random(seed)
    shapes = ["v{}=[ 1,2 ]\n", "def f{}( a ):\n    return  a\n", "\n", "g( {},\n  2 )\n"]
    parts = [chance.choice(shapes).format(number) for number in range(40)]
    stage.commit({**RUFF, "a.py": "".join(parts)})
    for number in range(3):
        del parts[chance.randrange(len(parts))]
        parts.insert(chance.randrange(len(parts)), f"new{number}=( 1,2 )\n")
    write_and_format(stage, {"a.py": "".join(parts)})
    text = stage.read("a.py")
    assert ast.dump(ast.parse(text)) == ast.dump(ast.parse("".join(parts)))
    assert [line for line in text.split("\n") if line and "new" not in line] == [
        line for line in "".join(parts).split("\n") if line and "new" not in line
    ]
    assert "=( 1,2 )" not in text


def test_a_just_added_import_survives_even_a_command_that_fixes(stage):
    stage.commit({"ruff.toml": 'fix = true\nlint.select = ["F"]\n'})
    write_and_format(stage, {"a.py": "import os\nx=1\n"})
    assert stage.read("a.py") == "import os\n\nx = 1\n"
    fixer = {"*.py": "ruff check --no-cache --fix"}
    write_and_format(stage, {"b.py": "from os import (\n    path,\n)\n"}, commands=fixer)
    assert "path" in stage.read("b.py")


def test_what_a_config_file_prints_never_lands_in_the_code(stage):
    stage.commit({"prettier.config.mjs": "console.log('loading secrets'); export default {}\n"})
    outcome = write_and_format(stage, {"a.js": "let a=1\n"})
    assert stage.read("a.js") == "let a=1\n" and "printed more" in outcome.notices[0]


def test_the_lines_that_a_syntax_error_quotes_are_masked(stage):
    stage.commit(PRETTIER)
    outcome = write_and_format(stage, {"a.js": f'let a = "{made_up.github_token()}" +;\n'})
    assert "[masked GitHub token]" in outcome.errors[str(stage.root / "a.js")]


def test_a_template_that_never_parsed_is_no_news(stage):
    stage.commit({**RUFF, "a.py": "{% if a %}\n"})
    outcome = write_and_format(stage, {"a.py": "{% if b %}\n"})
    assert (outcome.errors, outcome.notices) == ({}, [])


@pytest.mark.parametrize(
    ("config", "file"),
    [({"ruff.toml": "line-length = [\n"}, "a.py"), ({".prettierrc": "{ a: ["}, "a.js")],
)
def test_a_broken_config_goes_to_the_person_and_is_no_syntax_error(stage, config, file):
    stage.commit(config)
    outcome = write_and_format(stage, {file: "x=1\n"})
    assert not outcome.errors and not outcome.written and next(iter(config)) in outcome.notices[0]


def test_a_command_from_config_formats_new_files_and_spares_legacy_ones(stage):
    stage.commit({"old.txt": "a = 1\n", "legacy.txt": "a=1\n"})
    commands = {"*.txt": "ruff format --no-cache --extension txt:python"}
    files = {"new $(x).txt": "b=2\n", "old.txt": "a = 1\nb=2\n", "legacy.txt": "a=1\nb=2\n"}
    outcome = write_and_format(stage, files, commands=commands)
    assert [stage.read(name) for name in files] == ["b = 2\n", "a = 1\nb = 2\n", "a=1\nb=2\n"]
    assert len(outcome.notices) == 1


def test_a_save_made_while_the_formatter_ran_is_kept(stage):
    stage.commit(RUFF)
    edits = make_edits(stage, {"a.py": "x=1\n"})
    stage.write("a.py", "x=1\nmine=2\n")
    assert not run_formatters(stage, edits).written and stage.read("a.py") == "x=1\nmine=2\n"


def test_shfmt_does_not_get_to_change_an_array_key(stage):
    need("shfmt")
    stage.commit({".editorconfig": "[*.sh]\nindent_size = 2\n"})
    script = "#!/bin/bash\ndeclare -A port=([web-app]=80)\necho   done\n"
    write_and_format(stage, {"a.sh": script})
    assert "[web-app]=80" in stage.read("a.sh")


def test_a_result_that_alters_more_than_layout_is_discarded_and_told(stage):
    stage.commit(PRETTIER)
    stage.write("node_modules/.bin/prettier", "#!/bin/sh\nsed 's/ == / === /'\n").chmod(0o755)
    outcome = write_and_format(stage, {"a.js": "a == b;\n"})
    assert stage.read("a.js") == "a == b;\n" and "more than the layout" in outcome.notices[0]


def test_a_new_template_has_no_syntax_error_but_broken_code_with_braces_has(stage):
    stage.commit(RUFF)
    files = {"a.py": "def {{name}}(): pass\n", "b.py": "%time f()\n", "c.py": 'f"{{a}}" +\n'}
    assert list(write_and_format(stage, files).errors) == [str(stage.root / "c.py")]
