import pytest

from common.assignments import assignments, start_of


@pytest.mark.parametrize(
    "text",
    [
        "KEY=blue heron",
        "export KEY = 'blue heron' # a bird",
        'KEY="blue heron"\t# a "bird"',
        "KEY=blue heron  # a bird",
        "# KEY=blue heron",
        "A='left open\nKEY=blue heron",
        "env:\n  - KEY=blue heron",
        "mail:\n  KEY: blue heron",
        "//registry.test/:KEY=blue heron",
        '{"mail": {"KEY": "blue heron"}}',
        '{\n  // a comment\n  "KEY": "blue heron",\n}',
    ],
)
@pytest.mark.parametrize(("encoding", "newline"), [("utf-8-sig", "\r\n"), ("utf-16", "\r")])
def test_a_value_is_read_however_it_was_saved(text, encoding, newline, tmp_path):
    file = tmp_path / ".env"
    file.write_bytes(f"{text}\n".replace("\n", newline).encode(encoding))
    assert ("KEY", "blue heron") in assignments(start_of(str(file)))


def test_quotes_hold_lines_and_escapes():
    text = 'A="one\nB=two"\nC="a\\"b\\\\n\\nc"\nD=\'a\\nb#c\'\nE=a=b: c'
    pairs = [("A", "one\nB=two"), ("C", 'a"b\\n\nc'), ("D", "a\\nb#c"), ("E", "a=b: c")]
    assert assignments(text) == pairs
