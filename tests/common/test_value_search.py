import html
import json
import shlex
from urllib.parse import quote, quote_plus

import pytest

from common.value_search import ValueSearch

VALUE = "k9/Tq2 \"x'&Lm4é\\7Rw"


def found(text, value):
    return [text[start:end] for start, end in ValueSearch(text).places(value)]


@pytest.mark.parametrize(
    "form",
    [
        VALUE,
        json.dumps(VALUE)[1:-1],
        json.dumps(json.dumps(VALUE, ensure_ascii=False))[3:-3],
        json.dumps(VALUE)[1:-1].replace("/", "\\/"),
        repr(VALUE)[1:-1],
        quote(VALUE),
        quote_plus(VALUE).replace("%2F", "%2f"),
        html.escape(VALUE),
        shlex.quote(VALUE)[1:-1],
        f"{VALUE[:4]}\r\n    {VALUE[4:]}",
        f"{VALUE[:4]}\\\n{VALUE[4:]}",
    ],
)
def test_a_value_is_found_in_any_spelling(form):
    assert found(f"a {VALUE} b={form}.", VALUE) == [VALUE, form]


def test_a_plain_word_or_number_is_not_found_inside_another():
    assert found("herons pheronomy -pheron a\\nheron (heron)", "heron") == ["heron"] * 3
    assert found("482913 14829130 pin=482913", "482913") == ["482913"] * 2


def test_a_value_full_of_backslashes_is_no_trap():
    value = "\\" * 30 + "ab1"
    assert found("\\" * 3000 + f"x ab1 {value}", value) == [value]
