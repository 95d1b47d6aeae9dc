"""The calls in inline code, and their values."""

import pytest

from recipes.engines.shell.inline.code_calls import calls_of
from recipes.engines.shell.syntax import LimitError
from recipes.engines.shell.walk import read_script
from tests.recipes.engines.shell.reading import commands


def test_each_call_keeps_the_values_of_its_moment():
    (command,) = commands("""python -c 'p = "a"; f(p); os.chdir("/x"); p = "b"; f(p)'""")
    assert [call.paths() for call in calls_of(command) if call.name == "f"] == [["a"], ["/x/b"]]
    assert calls_of(command) is calls_of(command)


@pytest.mark.parametrize("text", ["python a.py; echo 'f()' > a.py", "sh -c 'f a'", "ls"])
def test_only_inline_code_has_calls(text):
    assert calls_of(commands(text)[0]) == []


def test_huge_code_runs_into_the_time_limit():
    with pytest.raises(LimitError):
        read_script("python -c '" + "f(1);" * 50_000 + "'", "/", seconds=0.05)


@pytest.mark.parametrize(
    ("text", "mode"),
    [
        ("""python -c 'open("a")'""", "r"),
        ("""python -c 'Path("a").open(mode="w")'""", "w"),
        ("""node -e 'fs.appendFileSync("a", "text")'""", "a"),
        ("""perl -e 'open(F, ">>", "a")'""", "a"),
    ],
)
def test_a_call_tells_what_it_opens(text, mode):
    (command,) = commands(text)
    assert (mode, ["a"]) in [call.opened() for call in calls_of(command)]
