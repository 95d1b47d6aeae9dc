"""Where an interpreter gets its program."""

import pytest

from tests.recipes.engines.shell.reading import commands


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("python3.12 -c code", "code"),
        ("python <<< code", "code\n"),
        ("echo code > a.rb; ruby a.rb", "code\n"),
        ("deno eval code", "code"),
        ("rails runner code", "code"),
        ("rails7 runner code", "code"),
        ("python a.py", ""),
        ("perl -c -e code", ""),
    ],
)
def test_inline_code(text, code):
    assert commands(text)[-1].inline_code == code
