import pytest

from recipes.engines.envfile import dotenv_file
from tests.support.env_files import AWKWARD, EXACT


def read(stage, content):
    return dotenv_file.read(str(stage.write(".env", content)), {})


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + AWKWARD,
        AWKWARD.replace("\n", "\r\n"),
        AWKWARD.replace("\n", "\r"),
        f"\n \n{AWKWARD}\n\t\n",
        AWKWARD.rstrip(),
    ],
    ids=["bom", "crlf", "cr", "blank lines", "no last newline"],
)
def test_everyday_spellings_give_the_same(stage, saved):
    assert read(stage, saved) == (EXACT, [])


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b"hunter2 hunter2", "not NAME=value"),
        (b"hunter2", "not NAME=value"),
        (b'B="hunter2', "quote is not closed"),
        (b"my-key=hunter2", "only letters"),
        (b"B=hunter2\xe9", "UTF-8"),
        (b"B=" + b"hunter2" * 15_000, "over 100 kB"),
    ],
    ids=range(6),
)
def test_a_bad_line_is_named_and_the_rest_loads(stage, line, cause):
    values, [problem] = read(stage, b"A=1\n\n" + line + b'\nC="3"\n')
    assert values == {"A": "1", "C": "3"}
    assert "line 3" in problem and cause in problem and "hunter2" not in problem


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("A=1\n".encode("utf-16"), "UTF-16"),
        ("A=1\n" * 70_000, "over 256 kB"),
        ("no good\n" * 30, "bad lines"),
        ("A=" + "x" * 90_000 + "\n" + "B=${A}\n" * 1000, "expands to over"),
    ],
    ids=range(4),
)
def test_an_unusable_file_is_refused_with_the_cause(stage, content, cause):
    values, [problem] = read(stage, content)
    assert not values and cause in problem
